//! Keeps a session in one browser, by replacing its token at each renewal.
//!
//! Each token names the one that it follows, and the first follow the ticket. The current one may be answered
//! any number of times, each time with a different token, since answers get lost and requests run in parallel. A
//! browser keeps just one of those. When that comes back it becomes the current one, and the others are dead.
//! Copies of a browser's cookies each keep a different one, so only the first to come back goes on.

use serde::{Deserialize, Serialize};

use crate::engine::base::ids::Browser;
use crate::engine::base::json::is_default;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::sender::{Handover, Sender};

/// A request that left before its browser had the current token can take this long to reach the Room.
const IN_FLIGHT: Millis = 20 * SECOND;

/// A client that is sent new tokens in this many rounds, and keeps none, may be replaying a copy.
const ROUND: Millis = 5 * SECOND;
const MAX_ROUNDS: u8 = 2;

/// No one browser shows a token from so many networks in turn while it keeps none of the replacements.
const MAX_STRAYS: u8 = 16;

/// Milliseconds since the session started. A token is known by when it was made, and the ticket is 0.
type Age = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TokenChain {
    current: Age,
    previous: Age,
    current_since: Age,
    latest: Age,
    /// Of tokens that follow the current one.
    rounds: u8,
    round_began: Age,
    /// How often the current one has come from another network than the time before.
    #[serde(skip_serializing_if = "is_default")]
    strays: u8,
    /// When a doubted token was first used. That ends the current one, before it is known which takes its place.
    spent_at: Option<Age>,
    pub has_forked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenStanding {
    Live,
    /// It was live a moment ago. It gets no token, and proves no copy.
    JustReplaced,
    Dead,
}

/// Why a sender who shows a token yet again may be a copy, and not a browser whose answers get lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspicion {
    None,
    /// The sender before was in another network.
    OtherNetwork,
    /// The event has `oneBrowser`.
    Always,
}

impl TokenChain {
    pub fn has_begun(&self) -> bool {
        self.latest > 0
    }

    pub fn judge(&self, browser: Browser, started_at: Instant, now: Instant) -> TokenStanding {
        let links = [browser.made_at, browser.follows].map(|time| age(time, started_at));
        let replaced_at = match self.spent_at {
            Some(spent_at) if links[0] == self.current => spent_at,
            _ if links.contains(&self.current) => return TokenStanding::Live,
            _ if links.contains(&self.previous) => self.current_since,
            _ => return TokenStanding::Dead,
        };
        let since = Millis::from(age(now, started_at).saturating_sub(replaced_at));
        if since < IN_FLIGHT { TokenStanding::JustReplaced } else { TokenStanding::Dead }
    }

    /// What the next token for a sender who has been accepted is to say, and how it is handed over.
    pub fn advance(
        &mut self,
        sender: Sender,
        suspicion: Suspicion,
        started_at: Instant,
        now: Instant,
    ) -> (Browser, Handover) {
        // One who was accepted for their network, and not for their token, goes on from the current one.
        let is_live = self.judge(sender.browser, started_at, now) == TokenStanding::Live;
        let shown = if is_live { age(sender.browser.made_at, started_at) } else { self.current };
        let now = age(now, started_at);
        if shown != self.current {
            if !sender.is_settled {
                self.spent_at = self.spent_at.or(sender.browser.is_doubted.then_some(now));
                return (sender.browser, Handover::Needless);
            }
            *self = Self {
                previous: self.current,
                current: shown,
                current_since: now,
                rounds: 0,
                strays: 0,
                spent_at: None,
                ..*self
            };
        }
        let is_round_over = Millis::from(now.saturating_sub(self.round_began)) >= ROUND;
        if self.rounds == 0 || (is_round_over && suspicion != Suspicion::None) {
            (self.rounds, self.round_began) = (self.rounds.saturating_add(1), now);
        }
        self.latest = now.max(self.latest.saturating_add(1));
        let [made_at, follows] = [self.latest, self.current].map(|age| started_at + age.into());
        let is_doubted = self.rounds > MAX_ROUNDS;
        self.strays = self.strays.saturating_add((suspicion == Suspicion::OtherNetwork).into());
        // Copies that all keep to one old token never show a dead one, so they are counted here.
        self.has_forked |= is_doubted && self.strays > MAX_STRAYS;
        let handover = if is_doubted { Handover::Required } else { Handover::Usual };
        (Browser { made_at, follows, is_doubted, ..sender.browser }, handover)
    }

    pub fn forked(self) -> Self {
        Self { has_forked: true, ..self }
    }

    /// Starts again from the ticket, for a session that has moved to another device.
    pub fn restarted(self) -> Self {
        Self { has_forked: self.has_forked, ..Self::default() }
    }
}

fn age(time: Instant, started_at: Instant) -> Age {
    (time - started_at).try_into().unwrap_or(Age::MAX)
}
