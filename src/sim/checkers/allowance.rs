//! Rate: how many sessions may start.
//!
//! From outside, nobody can tell whether the rate or a credit paid for a session. So there are two balances: the most
//! that can be left, for the Rate promise, and the least, for the Order and Flow promises.

use super::violation::{Checked, Promise, require};
use crate::engine::base::{Instant, MINUTE, Millis, Place, SECOND};
use crate::engine::protocol::AdmitRequest;
use crate::engine::settings::Settings;

#[derive(Clone, Copy, Default)]
struct Balance {
    /// In 60,000ths of a session, so that a rate per minute earns whole units each millisecond.
    by_rate: u64,
    lasting: u32,
    expiring: u32,
}

#[derive(Default)]
pub struct AllowedStarts {
    /// Charges a session to the rate if it can, since unused rate is lost and unused credits are not.
    most: Balance,
    /// Charges each session to both the rate and the credits.
    least: Balance,
    expire_at: Option<Instant>,
    /// Sessions that `most` charged to the rate while there were credits, which may have paid instead.
    in_doubt: u32,
    has_had_credits: bool,
}

impl Balance {
    fn credits(self) -> u32 {
        self.lasting + self.expiring
    }

    fn take_by_rate(&mut self, settings: &Settings) -> bool {
        let left = self.by_rate.checked_sub(MINUTE).filter(|_| settings.rate() > 0);
        left.map(|left| self.by_rate = left).is_some()
    }

    fn take_credit(&mut self) -> bool {
        let pool = if self.expiring > 0 { &mut self.expiring } else { &mut self.lasting };
        pool.checked_sub(1).map(|left| *pool = left).is_some()
    }
}

impl AllowedStarts {
    pub fn full(settings: &Settings) -> Self {
        let full = Balance { by_rate: u64::from(settings.burst()) * MINUTE, ..Balance::default() };
        Self { most: full, least: full, ..Self::default() }
    }

    /// Lets time pass, and returns whether credits have lapsed in it.
    pub fn advance(&mut self, settings: &Settings, elapsed: Millis, now: Instant) -> bool {
        let has_lapsed = self.expire_at.take_if(|at| *at <= now).is_some();
        if has_lapsed {
            self.withdraw(self.most.expiring);
            (self.most.expiring, self.least.expiring) = (0, 0);
        }
        let bounds = [(settings.rate(), settings.burst()), surely_allowed(settings)];
        for (balance, (rate, burst)) in [&mut self.most, &mut self.least].into_iter().zip(bounds) {
            balance.by_rate =
                (balance.by_rate + u64::from(rate) * elapsed).min(u64::from(burst) * MINUTE);
        }
        has_lapsed
    }

    pub fn grant(&mut self, request: AdmitRequest, now: Instant) {
        self.has_had_credits = true;
        if let AdmitRequest::Available { ttl, .. } = request {
            self.withdraw(self.most.credits());
            self.expire_at = ttl.map(|ttl| now + ttl);
        }
        for Balance { lasting, expiring, .. } in [&mut self.most, &mut self.least] {
            (*lasting, *expiring) = match request {
                AdmitRequest::Count(count) => (*lasting + count, *expiring),
                AdmitRequest::Available { count, ttl: None } => (count, 0),
                AdmitRequest::Available { count, ttl: Some(_) } => (0, count),
            };
        }
    }

    /// Refunds the rate for sessions that the credits now being withdrawn may really have paid for.
    fn withdraw(&mut self, unspent: u32) {
        let paid = unspent.min(self.in_doubt);
        self.in_doubt -= paid;
        self.most.by_rate += u64::from(paid) * MINUTE;
    }

    pub fn start(&mut self, place: Place, settings: &Settings) -> Checked {
        self.least.by_rate = self.least.by_rate.saturating_sub(MINUTE);
        self.least.take_credit();
        let by_rate = self.most.take_by_rate(settings);
        self.in_doubt += u32::from(by_rate && self.in_doubt < self.most.credits());
        require(by_rate || self.most.take_credit(), Promise::Rate, || {
            format!("{place:?} started too soon")
        })
    }

    /// Returns the credit that may have paid for a pushed session which nobody used.
    pub fn refund(&mut self) {
        self.most.lasting += u32::from(self.has_had_credits);
    }

    /// A Room that restarts on a slower clock has earned up to a second less.
    pub fn saw_restart(&mut self, settings: &Settings) {
        let lost = u64::from(settings.rate()) * SECOND;
        self.least.by_rate = self.least.by_rate.saturating_sub(lost);
    }

    /// Whether the rate is sure to let a visitor who has a slot start their session.
    pub fn lets_holder_start(&self, settings: &Settings) -> bool {
        settings.rate() == 0 || self.least.by_rate >= MINUTE
    }

    pub fn surely_allows_one(&self, settings: &Settings) -> bool {
        let by_rate = settings.rate() > 0 && self.least.by_rate >= MINUTE;
        settings.pool.is_none() && (by_rate || self.least.credits() > 0)
    }
}

/// The rate and the burst that neither pacing nor a pool can take away.
pub fn surely_allowed(settings: &Settings) -> (u32, u32) {
    if settings.pool.is_some() {
        return (0, 0);
    }
    let rate = settings.rate();
    settings.pacing.map_or((rate, settings.burst()), |pacing| (pacing.least_rate(rate), 1))
}
