//! Whether a token still opens the gate.

use crate::engine::base::networks::Network;
use crate::engine::base::time::Instant;
use crate::engine::credentials::token::Claims;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::settings::event::Event;
use crate::engine::settings::limits::CHAINED_TOKEN_LIFE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenState {
    Good,
    /// It may be a copy. The Room is asked, and if that cannot say, the token works until its `exp`.
    Suspect,
    /// Past its `exp`, but the session may live on. Only the Room knows.
    Lapsed,
    Ended,
}

/// Judges a token whose signature holds, and which has come `from` that network. With no snapshot to be had, it
/// works until `exp`.
pub fn token_state(
    claims: &Claims,
    from: Network,
    event: &Event,
    snapshot: Option<&Snapshot>,
    now: Instant,
) -> TokenState {
    let (session, browser) = (&claims.sid, claims.browser);
    let is_ended = |snapshot: &Snapshot| {
        session.generation < snapshot.generation
            || snapshot.has_ended(session)
            || (session.generation == snapshot.generation
                && snapshot.moved.has_moved_on(session.place, browser.moves))
    };
    let may_be_copy = || {
        if browser.is_chained() {
            now >= browser.made_at + CHAINED_TOKEN_LIFE
        } else {
            (from.is_known() && from != browser.network) || rotates(claims, event, snapshot)
        }
    };
    if session.generation < event.generation || snapshot.is_some_and(is_ended) {
        TokenState::Ended
    } else if now >= claims.expires_at() {
        TokenState::Lapsed
    } else if may_be_copy() {
        TokenState::Suspect
    } else {
        TokenState::Good
    }
}

/// Whether each renewal replaces the session's token. No two requests may then be given the same one, since they
/// may be from two browsers.
pub fn rotates(claims: &Claims, event: &Event, snapshot: Option<&Snapshot>) -> bool {
    let is_listed = |snapshot: &Snapshot| {
        snapshot.generation == claims.sid.generation && snapshot.rotating.contains(claims.sid.place)
    };
    event.settings.one_browser || claims.browser.is_chained() || snapshot.is_some_and(is_listed)
}

/// What the Room last said of a token that was not [`TokenState::Good`], which spares asking it for each request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RoomsWord {
    #[default]
    None,
    /// For a client that sends the token in a header, and so cannot be handed the next.
    Live {
        from: Network,
        at: Instant,
    },
    Over {
        from: Network,
    },
}

impl RoomsWord {
    /// Whether the token works from this network, if that is known.
    pub fn is_live(self, network: Network, now: Instant) -> Option<bool> {
        match self {
            Self::Live { from, at } if from == network && now - at < CHAINED_TOKEN_LIFE / 2 => {
                Some(true)
            }
            Self::Over { from } if from == network => Some(false),
            _ => None,
        }
    }
}
