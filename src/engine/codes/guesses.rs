//! Slows down an address that keeps sending wrong codes.

use std::collections::BTreeMap;

use super::random::looks_random;
use crate::engine::base::{Address, Code, Instant, Millis, Problem, SECOND};
use crate::engine::protocol::AccessCode;

/// Each wrong code adds to its address's debt, which runs down with time. Twenty are free, and then one a second.
const COST: Millis = SECOND;
const MAX_DEBT: Millis = 20 * SECOND;

/// The cost for the debt that all unknown addresses share, and for a guess that looks like a generated code.
const LOW_COST: Millis = SECOND / 20;

/// About 3 MB. Past it, further addresses count as not known.
const MAX_ADDRESSES: usize = 100_000;

/// Whose debt a wrong code adds to. Guesses that look like generated codes are hopeless, and have their own debt, so
/// that a visitor with a generated code is not refused for a neighbour's guesses at simpler ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Guesser {
    address: Option<Address>,
    is_hopeless: bool,
}

impl Guesser {
    pub fn of(address: Option<Address>, code: &AccessCode) -> Self {
        Self { address, is_hopeless: looks_random(code) }
    }
}

#[derive(Debug, Default)]
pub struct Guesses {
    /// When each debt will have run down.
    paid_at: BTreeMap<Guesser, Instant>,
    tidied_at: Instant,
}

impl Guesses {
    /// Refuses a guesser with too much debt even if their code is right, or a refusal would show that it is wrong.
    pub fn check(&self, guesser: Guesser, now: Instant) -> Result<(), Problem> {
        if self
            .paid_at
            .get(&self.account(guesser))
            .is_some_and(|paid_at| *paid_at - now >= MAX_DEBT)
        {
            return Code::TooManyGuesses
                .refuse("code: many wrong ones have come from this address; try again");
        }
        Ok(())
    }

    pub fn note_wrong(&mut self, guesser: Guesser, now: Instant) {
        if now - self.tidied_at >= MAX_DEBT {
            self.paid_at.retain(|_, paid_at| *paid_at > now);
            self.tidied_at = now;
        }
        let account = self.account(guesser);
        let paid_at = self.paid_at.entry(account).or_default();
        let cost = if account.address.is_none() || account.is_hopeless { LOW_COST } else { COST };
        *paid_at = ((*paid_at).max(now) + cost).min(now + MAX_DEBT + cost);
    }

    fn account(&self, guesser: Guesser) -> Guesser {
        let has_space = self.paid_at.len() < MAX_ADDRESSES || self.paid_at.contains_key(&guesser);
        Guesser { address: guesser.address.filter(|_| has_space), ..guesser }
    }
}
