//! How a data centre's isolates agree on which of them makes the next call.
//!
//! They share a cache, in which a write simply replaces the last. An isolate that finds the note there
//! stale writes its claim into it, pauses until every rival's write must have landed, and reads it
//! again. The one whose claim stands makes the call and leaves a new note (Fischer's protocol).
//!
//! Cloudflare does not say how soon a write is seen, and the cache may be absent. So this only ever saves calls. It runs
//! while the isolate's copy is still good, and once requests are waiting, it gives way to calling at once.

use super::cached::Cached;
use super::note::{Claim, Note};
use crate::engine::base::{Instant, Millis, SECOND};

/// Longer than a call from the far side of the world takes.
const CLAIM_LASTS: Millis = 1_500;

/// As long as such a call usually takes. Requests that are waiting give another isolate's claim no longer than this.
const CLAIM_LASTS_IN_A_HURRY: Millis = 600;

/// A read or a write of the cache that takes longer than this counts as a miss.
pub const CACHE_TIMEOUT: Millis = SECOND / 4;

/// How often an isolate looks whether another's call is over. Each look is a subrequest.
const NAP: Millis = 200;

const SHORTEST_PAUSE: Millis = 20;

/// An isolate that has had no news for this long stops relying on the others.
const PATIENCE: Millis = 2 * SECOND;

/// One isolate's effort to refresh one copy.
#[derive(Debug)]
pub struct Refresh {
    id: u32,
    began_at: Instant,
    /// When it last set out to read the note.
    reads_at: Instant,
    has_claimed: bool,
}

/// What to do after reading the note.
#[derive(Debug)]
pub enum RefreshStep {
    Done,
    /// Write the note back with this claim, and read it again after [`Refresh::pause`].
    Claim(Claim),
    /// Read it again after this long.
    Wait(Millis),
    /// Call the source, and leave a new note. With a claim, write that meanwhile, for those who come during the call.
    Call(Option<Claim>),
}

impl Refresh {
    /// `id` is random.
    pub fn new(id: u32, now: Instant) -> Self {
        Self { id, began_at: now, reads_at: now, has_claimed: false }
    }

    /// Decides what to do after reading `note`. The caller must first offer the note's copy to `cached`.
    pub fn next_step<T, C>(
        &mut self,
        cached: &mut Cached<T>,
        note: &Note<C>,
        now: Instant,
    ) -> RefreshStep {
        cached.read_note(note, now);
        if cached.is_fresh(self.began_at) {
            return RefreshStep::Done;
        }
        let is_awaited = !cached.is_current(now) && !cached.is_last_good(now);
        let claim_lasts = if is_awaited { CLAIM_LASTS_IN_A_HURRY } else { CLAIM_LASTS };
        let own = Claim { by: self.id, at: now };
        match note.claim.filter(|claim| now - claim.at < claim_lasts) {
            Some(claim) if claim.by == self.id => RefreshStep::Call(None),
            Some(_) if now - self.began_at < PATIENCE => {
                (self.has_claimed, self.reads_at) = (false, now + NAP);
                RefreshStep::Wait(NAP)
            }
            // The source is down, so leave the call to the isolate that has claimed it.
            Some(_) if cached.is_last_good(now) => RefreshStep::Done,
            None if is_awaited => RefreshStep::Call(Some(own)),
            None if !self.has_claimed => {
                self.has_claimed = true;
                RefreshStep::Claim(own)
            }
            Some(_) | None => RefreshStep::Call(None),
        }
    }

    /// Returns how long to wait after writing the claim: as long as the read and the write just took, since a rival may
    /// have begun its own a moment ago.
    pub fn pause(&self, now: Instant) -> Millis {
        (now - self.reads_at).clamp(SHORTEST_PAUSE, NAP)
    }
}
