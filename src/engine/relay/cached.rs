//! The last good copy of something that lives elsewhere, and when to fetch it again.

use std::rc::Rc;

use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::outage::Outage;

/// A cancelled request runs no destructors, so the claim to refresh has to run out by itself.
const LEASE: Millis = SECOND;

#[derive(Clone, Copy, Debug)]
pub struct CachePolicy {
    /// Up to this age a copy is simply used.
    pub fresh: Millis,
    /// Up to this age it is used while one request refreshes it. After that, requests wait.
    pub usable: Millis,
}

#[derive(Debug)]
pub enum Lookup<T> {
    Ready(Rc<T>),
    /// Use it, and refresh it in the background: nobody else is doing so.
    Refresh(Rc<T>),
    /// Wait for a new copy.
    Fetch,
}

#[derive(Debug)]
pub struct Cached<T> {
    copy: Option<(Rc<T>, Instant)>,
    leased_until: Instant,
    pub outage: Outage,
}

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self { copy: None, leased_until: Instant(0), outage: Outage::default() }
    }
}

impl<T> Cached<T> {
    pub fn last(&self) -> Option<&Rc<T>> {
        self.copy.as_ref().map(|(value, _)| value)
    }

    pub fn age(&self, now: Instant) -> Millis {
        self.copy.as_ref().map_or(Millis::MAX, |(_, as_of)| now - *as_of)
    }

    /// Says whether the copy can be used. During an outage any will do, so that no request waits
    /// for a source that is down.
    pub fn look_up(
        &mut self,
        cache_policy: CachePolicy,
        now: Instant,
        is_current: impl Fn(&T) -> bool,
    ) -> Lookup<T> {
        let Some(value) = self.last().cloned() else { return Lookup::Fetch };
        let age = if is_current(&value) { self.age(now) } else { Millis::MAX };
        if age > cache_policy.usable && !self.outage.is_ongoing(now) {
            Lookup::Fetch
        } else if age > cache_policy.fresh && self.lease(now) {
            Lookup::Refresh(value)
        } else {
            Lookup::Ready(value)
        }
    }

    /// Claims the job of refreshing, unless another request has it.
    pub fn lease(&mut self, now: Instant) -> bool {
        let free = now >= self.leased_until;
        if free {
            self.leased_until = now + LEASE;
        }
        free
    }

    /// Takes a copy that was true at `as_of`. Replies overtake each other, so `order` ranks them.
    pub fn store<K: Ord>(&mut self, value: Rc<T>, as_of: Instant, order: impl Fn(&T) -> K) {
        let newer = |(held, at): &(Rc<T>, Instant)| (order(&value), as_of) >= (order(held), *at);
        if self.copy.as_ref().is_none_or(newer) {
            self.copy = Some((value, as_of));
        }
        self.leased_until = Instant(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const POLICY: CachePolicy = CachePolicy { fresh: 1_000, usable: 5_000 };
    const START: Instant = Instant(1_000_000);

    fn holding(value: u32) -> Cached<u32> {
        let mut cached = Cached::default();
        cached.store(Rc::new(value), START, |value| *value);
        cached
    }

    #[test]
    fn one_request_refreshes_a_stale_copy_until_its_lease_runs_out() {
        let mut cached = holding(1);
        let mut look = |after| cached.look_up(POLICY, START + after, |_| true);
        assert!(matches!(look(900), Lookup::Ready(_)));
        assert!(matches!(look(1_100), Lookup::Refresh(_)));
        assert!(matches!(look(1_200), Lookup::Ready(_)));
        assert!(matches!(look(1_100 + LEASE), Lookup::Refresh(_)));
    }

    #[test]
    fn an_old_copy_is_used_only_during_an_outage() {
        let (mut cached, later) = (holding(1), START + 6_000);
        assert!(matches!(cached.look_up(POLICY, later, |_| true), Lookup::Fetch));
        cached.outage.failed(later, later);
        assert!(matches!(cached.look_up(POLICY, later, |_| true), Lookup::Refresh(_)));
    }

    #[test]
    fn a_delayed_reply_does_not_replace_a_newer_one() {
        let mut cached = holding(2);
        cached.store(Rc::new(1), START + 10, |value| *value);
        assert_eq!(cached.last(), Some(&Rc::new(2)));
    }
}
