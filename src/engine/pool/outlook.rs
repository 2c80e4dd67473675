//! Foresees how fast one event of a pool will be served. It shapes ETAs and the call line, never a limit.

use crate::engine::base::{Instant, MINUTE, Millis, SECOND};
use crate::engine::protocol::{Demand, Outlook};

/// The waits that are published: that of the event's last visitor, and then each of this share of the one before.
const WAITS: i32 = 12;
const BETWEEN_WAITS: f64 = 0.6;

/// A queue that would be gone within this time counts only for the visitors that it has, and not for its whole share.
const SHORT_QUEUE: Millis = 20 * SECOND;

/// What the pool as a whole can admit.
pub struct Capacity {
    /// In visitors a millisecond.
    pub rate: f64,
    /// The cap, and how much of it is free.
    pub seats: Option<(u32, u32)>,
    /// How long a session usually lasts.
    pub stay: f64,
}

impl Capacity {
    /// Returns the outlook for one event beside the others. One that opens much later is no rival of it.
    pub fn outlook(&self, own: &Demand, others: &[Demand], now: Instant) -> Outlook {
        let total = self.seats.map_or(self.rate, |(cap, _)| self.rate.min(self.turnover(cap)));
        if total <= 0.0 {
            return Outlook::default();
        }
        let is_rival =
            |it: &&Demand| it.visitors > 0 && it.opens_at <= own.opens_at.max(now) + MINUTE;
        let rivals = Vec::from_iter(others.iter().filter(is_rival));
        let for_a_share = pace_of_one_share(total, own.share, &rivals);
        let pace = for_a_share * f64::from(own.share);

        // While this event admits some visitors, each rival goes on at its own pace until it has nobody left.
        let wait = |visitors: f64| {
            let meanwhile = |rival: &&Demand| {
                let theirs = (for_a_share * f64::from(rival.share)).min(limit(rival));
                (visitors * theirs / pace).min(rival.visitors.into())
            };
            (visitors, self.time_to_admit(visitors + rivals.iter().map(meanwhile).sum::<f64>()))
        };
        let counts =
            (0..WAITS).map(|nth| (f64::from(own.visitors) + 1.0) * BETWEEN_WAITS.powi(nth));
        Outlook { pace, waits: counts.rev().filter(|count| *count >= 1.0).map(wait).collect() }
    }

    fn time_to_admit(&self, visitors: f64) -> Millis {
        let by_cap = |(cap, free)| (visitors - f64::from(free)) / self.turnover(cap);
        (visitors / self.rate).max(self.seats.map_or(0.0, by_cap)) as Millis
    }

    fn turnover(&self, cap: u32) -> f64 {
        f64::from(cap) / self.stay
    }
}

/// Divides `total` by share, and returns what one share gets. What a rival cannot use is divided among the rest.
fn pace_of_one_share(total: f64, own_share: u32, rivals: &[&Demand]) -> f64 {
    let mut limits = Vec::from_iter(rivals.iter().map(|it| (limit(it), f64::from(it.share))));
    limits.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let mut left = total;
    let mut shares = f64::from(own_share) + limits.iter().map(|(_, share)| share).sum::<f64>();
    for (limit, share) in limits {
        if limit / share < left / shares {
            (left, shares) = (left - limit, shares - share);
        }
    }
    left / shares
}

/// The most that an event can use, in visitors a millisecond.
fn limit(demand: &Demand) -> f64 {
    demand.fastest.min(f64::from(demand.visitors) / SHORT_QUEUE as f64)
}
