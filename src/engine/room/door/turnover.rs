//! Forecasts when slots will come free under a full cap, from the ends of sessions and the pace of releases.
//!
//! The mean stay alone cannot tell that. Sessions that started together and are idle also end together.

use std::collections::BTreeSet;

use super::{Door, cap};
use crate::engine::base::{Instant, Millis, SECOND, seconds};
use crate::engine::protocol::Turnover;
use crate::engine::room::clock::Moment;

/// Sessions end on whole seconds, so this covers any `sessionSeconds` of up to an hour. Those that end at further
/// instants count as ending with the last.
const ENDS_READ: usize = 4_096;

impl Door {
    /// Brings the forecast up to date. `visits` says how many visits end at each instant.
    pub fn forecast_turnover(&mut self, visits: impl Iterator<Item = (Instant, u32)>, at: &Moment) {
        // With no cap set, it takes so many sessions to fill the Room that their mean stay is good enough.
        let has_cap = at.settings().max_active.is_some() && cap(at) > 0;
        self.turnover = if has_cap { self.forecast(visits, at) } else { Turnover::default() };
    }

    /// How long a session is expected to last.
    pub fn usual_stay(&self, at: &Moment) -> f64 {
        self.estimates.stay().unwrap_or(longest_idle(at) as f64)
    }

    fn forecast(&self, visits: impl Iterator<Item = (Instant, u32)>, at: &Moment) -> Turnover {
        let cap = cap(at);
        let taken = self.admissions.sessions() + self.admissions.slots() + at.browsing;
        let ends = self.session_ends().into_iter().chain(visits);
        let mut ends = Vec::from_iter(ends.map(|(end, count)| (end - at.now, count)));
        ends.sort();
        // Those beyond the cap have to go before any slot is free.
        let excess = taken.saturating_sub(cap);
        let points = points_to_forecast(&ends, excess, cap);

        let mut ends = ends.into_iter().map(|(end, count)| (end as f64, count)).peekable();
        let releases = self.estimates.releases.pace(at.now);
        let mut freed = -f64::from(excess);
        let mut time = 0.0_f64;
        let time_to_free = |slots: u32| {
            while freed + releases * time < f64::from(slots) {
                let by_releases = (f64::from(slots) - freed) / releases;
                let Some((end, count)) = ends.next_if(|(end, _)| *end <= by_releases) else {
                    // After the last end, the slots are those whose sessions have yet to start.
                    let latest = if ends.peek().is_some() { f64::MAX } else { self.usual_stay(at) };
                    time = time.max(by_releases.min(latest));
                    break;
                };
                time = time.max(end);
                freed += f64::from(count);
            }
            // A session that was renewed only lately may be in use, and so go on for as long as others have.
            let by_stay = self.estimates.stay().unwrap_or(0.0) * f64::from(slots) / f64::from(cap);
            let may_be_in_use = time > 0.75 * longest_idle(at) as f64;
            (slots, if may_be_in_use { time.max(by_stay) } else { time } as Millis)
        };
        Turnover(points.into_iter().map(time_to_free).collect())
    }

    fn session_ends(&self) -> Vec<(Instant, u32)> {
        let all = self.admissions.session_ends();
        let mut ends =
            Vec::from_iter(all.iter().take(ENDS_READ).map(|(&end, &count)| (end, count)));
        let rest = self.admissions.sessions() - ends.iter().map(|(_, count)| count).sum::<u32>();
        ends.extend(all.iter().next_back().map(|(&end, _)| (end, rest)));
        ends
    }
}

/// Picks the numbers of slots whose times are published: 1, 2, 4 and so on, the cap, and both sides of each long gap
/// between two ends. Such gaps grow by a quarter each, so there are a few dozen at most.
fn points_to_forecast(ends: &[(Millis, u32)], excess: u32, cap: u32) -> BTreeSet<u32> {
    let mut points = BTreeSet::from_iter((0..u32::BITS).map(|power| 1 << power).chain([cap]));
    let mut ended = 0;
    for (nth, &(end, count)) in ends.iter().enumerate() {
        ended += count;
        if ends.get(nth + 1).is_none_or(|&(next, _)| next > end + end / 4 + 2 * SECOND) {
            points.extend([ended, ended + 1].map(|ended| ended.saturating_sub(excess)));
        }
    }
    points.retain(|slots| (1..=cap).contains(slots));
    points
}

/// How long a session lasts if its visitor does nothing.
fn longest_idle(at: &Moment) -> Millis {
    seconds(at.settings().session_seconds.min(at.settings().max_session_seconds))
}
