//! Keeps a session in one browser, by replacing its token at each renewal.
//!
//! Each token names the one that it replaces, and the first ones name the ticket. Answers get lost and requests
//! run in parallel, so the current token may be renewed any number of times, each time with a different
//! replacement. A browser keeps just one of those. When that one comes back it becomes the current token, and the
//! others are dead. Copies of a browser's cookies each keep a different one, so only the first to come back goes on.

use serde::{Deserialize, Serialize};

use crate::engine::base::json::is_default;
use crate::engine::base::{Browser, Instant, Millis, SECOND};
use crate::engine::protocol::{Sender, TokenCookie};

/// A request that left before its browser had the current token can take this long to reach the Room.
const IN_FLIGHT: Millis = 20 * SECOND;

/// The replacements that are sent within this time count as one attempt to deliver a new token.
const ATTEMPT: Millis = 5 * SECOND;

/// A client that keeps no token from more attempts than this may be replaying a copy, and is *doubted*.
const MAX_ATTEMPTS: u8 = 2;

/// A doubted token that changes network more often than this is in several browsers.
const MAX_STRAYS: u8 = 16;

/// Milliseconds since the session started. A token is known by when it was made, and the ticket is 0.
type Age = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TokenChain {
    current: Age,
    previous: Age,
    current_since: Age,
    /// The newest replacement that has been made.
    latest: Age,
    /// How many attempts there have been to replace the current token, and when the last one began.
    #[serde(rename = "rounds")]
    attempts: u8,
    #[serde(rename = "roundBegan")]
    attempt_began: Age,
    /// How often the current token has come from another network than the time before.
    #[serde(skip_serializing_if = "is_default")]
    strays: u8,
    /// When a doubted client first used a replacement. That ends the current token, even before it is known
    /// which replacement the browser has kept.
    spent_at: Option<Age>,
    pub has_forked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Live,
    /// It was live a moment ago. Its sender gets no new token, but is not taken for a copy.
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

    /// Says whether a browser's token is still good: it has to be the current one, or a replacement for that.
    pub fn check(&self, browser: Browser, started_at: Instant, now: Instant) -> Verdict {
        let made_at = age(browser.made_at, started_at);
        let links = [made_at, age(browser.follows, started_at)];
        let replaced_at = match self.spent_at {
            Some(spent_at) if made_at == self.current => spent_at,
            _ if links.contains(&self.current) => return Verdict::Live,
            _ if links.contains(&self.previous) => self.current_since,
            _ => return Verdict::Dead,
        };
        let since = Millis::from(age(now, started_at).saturating_sub(replaced_at));
        if since < IN_FLIGHT { Verdict::JustReplaced } else { Verdict::Dead }
    }

    /// Makes the next token for a sender who has been accepted, and says how to hand it over.
    pub fn advance(
        &mut self,
        sender: Sender,
        suspicion: Suspicion,
        started_at: Instant,
        now: Instant,
    ) -> (Browser, TokenCookie) {
        // A sender whose token is dead was accepted for their network, and goes on from the current token.
        let is_live = self.check(sender.browser, started_at, now) == Verdict::Live;
        let shown = if is_live { age(sender.browser.made_at, started_at) } else { self.current };
        let now = age(now, started_at);
        if shown != self.current {
            // The browser may yet overwrite this replacement with one from a parallel request.
            if !sender.is_settled {
                self.spent_at = self.spent_at.or(sender.browser.is_doubted.then_some(now));
                return (sender.browser, TokenCookie::Keep);
            }
            *self = Self {
                previous: self.current,
                current: shown,
                current_since: now,
                attempts: 0,
                strays: 0,
                spent_at: None,
                ..*self
            };
        }
        let is_attempt_over = Millis::from(now.saturating_sub(self.attempt_began)) >= ATTEMPT;
        if self.attempts == 0 || (is_attempt_over && suspicion != Suspicion::None) {
            self.attempts = self.attempts.saturating_add(1);
            self.attempt_began = now;
        }
        self.latest = now.max(self.latest.saturating_add(1));
        let [made_at, follows] = [self.latest, self.current].map(|age| started_at + age.into());
        let is_doubted = self.attempts > MAX_ATTEMPTS;
        self.strays = self.strays.saturating_add((suspicion == Suspicion::OtherNetwork).into());
        // Copies that all keep to one old token never show a dead one, so they are counted here.
        self.has_forked |= is_doubted && self.strays > MAX_STRAYS;
        let token_cookie = if is_doubted { TokenCookie::MustComeBack } else { TokenCookie::Set };
        (Browser { made_at, follows, is_doubted, ..sender.browser }, token_cookie)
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
