//! The last good copy of something that lives elsewhere: when to fetch it again, and who waits for that.

use std::rc::Rc;

use super::note::Note;
use crate::engine::base::{Instant, Millis, SECOND};
use crate::engine::protocol::{MAX_SNAPSHOT_AGE, Outage};

/// How long one request has the job of refreshing. The job has to expire, as a cancelled request runs no destructors.
const LEASE: Millis = SECOND;

#[derive(Clone, Copy, Debug)]
pub struct CachePolicy {
    /// The source is asked this often at most, however it answers.
    pub fresh: Millis,
    /// No request waits while the copy is this young.
    pub usable: Millis,
}

pub const EDGE_CACHE: CachePolicy = CachePolicy { fresh: SECOND, usable: MAX_SNAPSHOT_AGE };

/// How good a copy a request needs. If there is none that good, the request waits for a refresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// A usable copy that is not known to be out of date. Visitors' sleeps are worked out from it, so a request accepts
    /// an older copy only once an outage is established.
    Current,
    /// A usable copy.
    Usable,
    /// The best copy in the data centre, if that is no older than this.
    AtHand(Millis),
}

#[derive(Debug)]
pub struct Cached<T> {
    policy: CachePolicy,
    /// The copy, and the time at which it matched its source.
    copy: Option<(Rc<T>, Instant)>,
    /// When the latest finished call was sent, by this isolate or by another in the data centre.
    asked_at: Instant,
    /// When the latest answered call was sent, even if its answer was no newer than this copy.
    pub answered_at: Instant,
    /// From when the copy is known to be wrong.
    pub outdated_at: Option<Instant>,
    pub outage: Outage,
    /// Until when a busy source has asked not to be called for requests that can do with the copy at hand.
    pub rests_until: Instant,
    leased_until: Instant,
    note_read_at: Instant,
}

impl<T> Cached<T> {
    pub fn new(policy: CachePolicy) -> Self {
        Self {
            policy,
            copy: None,
            asked_at: Instant(0),
            answered_at: Instant(0),
            outdated_at: None,
            outage: Outage::default(),
            rests_until: Instant(0),
            leased_until: Instant(0),
            note_read_at: Instant(0),
        }
    }

    pub fn last(&self) -> Option<&Rc<T>> {
        self.copy.as_ref().map(|(value, _)| value)
    }

    pub fn as_of(&self) -> Option<Instant> {
        self.copy.as_ref().map(|(_, as_of)| *as_of)
    }

    pub fn age(&self, now: Instant) -> Millis {
        self.as_of().map_or(Millis::MAX, |as_of| now - as_of)
    }

    pub fn is_usable(&self, now: Instant) -> bool {
        self.age(now) <= self.policy.usable
    }

    /// Whether the copy is usable, and not known to be out of date.
    pub fn is_current(&self, now: Instant) -> bool {
        self.is_usable(now) && self.due_at().is_none_or(|at| now < at)
    }

    /// Whether it is too soon to ask again.
    pub fn is_fresh(&self, now: Instant) -> bool {
        self.copy.is_some() && now < self.stale_at()
    }

    pub fn stale_at(&self) -> Instant {
        let by_age = self.asked_at + self.policy.fresh;
        self.due_at().map_or(by_age, |at| at.min(by_age))
    }

    /// Whether a request that arrived at `since` can go on with the copy as it is. No request waits for a source that
    /// is down, or for a second call after one has finished.
    pub fn will_do(&self, need: Need, since: Instant, now: Instant) -> bool {
        let is_good = match need {
            Need::Current => self.is_current(now),
            Need::Usable => self.is_usable(now),
            Need::AtHand(oldest) => {
                self.is_usable(now) || (now < self.note_read_at + LEASE && self.age(now) <= oldest)
            }
        };
        let is_down =
            self.is_last_good(now) && (need != Need::Current || self.outage.is_established(now));
        is_good
            || self.is_fresh(now)
            || self.may_rest(need, now)
            || is_down
            || self.asked_at >= since
    }

    /// Whether the copy stands in for a source that is down.
    pub fn is_last_good(&self, now: Instant) -> bool {
        self.copy.is_some() && self.outage.is_ongoing(now)
    }

    /// Gives this request the job of refreshing, if that is due and free. If it returns true, call
    /// [`Self::end_refresh`].
    pub fn begin_refresh(&mut self, need: Need, now: Instant) -> bool {
        let is_due = !self.is_fresh(now) && !self.may_rest(need, now) && now >= self.leased_until;
        if is_due {
            self.leased_until = now + LEASE;
        }
        is_due
    }

    pub fn end_refresh(&mut self) {
        self.leased_until = Instant(0);
    }

    /// Stores a copy that was right at `as_of`, unless the present one is newer by `order`, as replies can overtake.
    pub fn store<K: Ord>(&mut self, value: Rc<T>, as_of: Instant, order: impl Fn(&T) -> K) {
        let newer =
            |(stored, at): &(Rc<T>, Instant)| (order(&value), as_of) >= (order(stored), *at);
        if self.copy.as_ref().is_none_or(newer) {
            self.copy = Some((value, as_of));
        }
    }

    /// The copy and its date, for changing them in place.
    pub fn edit(&mut self) -> Option<&mut (Rc<T>, Instant)> {
        self.copy.as_mut()
    }

    pub fn call_succeeded(&mut self, sent_at: Instant) {
        self.asked_at = self.asked_at.max(sent_at);
        self.outage.succeeded();
    }

    pub fn call_failed(&mut self, sent_at: Instant, now: Instant) {
        self.asked_at = self.asked_at.max(sent_at);
        self.outage.failed(sent_at, now);
    }

    /// Makes the note to leave for the data centre's other isolates. `copy` is the form in which they get the copy.
    pub fn note<C>(&self, copy: Option<C>) -> Note<C> {
        let Self { asked_at, answered_at, outage, .. } = *self;
        Note { copy: copy.zip(self.as_of()), asked_at, answered_at, outage, claim: None }
    }

    /// Treats the call in another isolate's note as this isolate's own, if the note's copy has been stored.
    pub(super) fn read_note<C>(&mut self, note: &Note<C>, now: Instant) {
        (self.note_read_at, self.leased_until) = (now, now + LEASE);
        if note.asked_at > self.asked_at && self.as_of() >= note.copy.as_ref().map(|copy| copy.1) {
            (self.asked_at, self.outage) = (note.asked_at, note.outage);
            self.answered_at = self.answered_at.max(note.answered_at);
        }
    }

    fn may_rest(&self, need: Need, now: Instant) -> bool {
        matches!(need, Need::AtHand(oldest) if now < self.rests_until && self.age(now) <= oldest)
    }

    /// When the copy goes out of date, unless the source has been asked since.
    fn due_at(&self) -> Option<Instant> {
        self.outdated_at.filter(|&at| self.asked_at < at)
    }
}
