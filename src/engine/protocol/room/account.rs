//! The one account of a ticket: what is true of it, and why.
//!
//! Polls, held connections, support's lookups and the Notifier all start from [`Account::of`], so they cannot
//! disagree. The Room knows every fact. A snapshot knows enough of them for most tickets, and says when it does not.

use serde::{Deserialize, Serialize};

use crate::engine::base::{Number, Place, Places};
use crate::engine::settings::{Closure, Phase};

/// What the Room, or a snapshot, knows of one ticket.
#[derive(Clone, Copy, Debug)]
pub struct TicketFacts {
    /// Why its place has ended for good, if it has.
    pub expiry: Option<Expiry>,
    /// Its place has moved to another device since this ticket was issued.
    pub has_moved_on: bool,
    pub has_session: bool,
    pub has_pass: bool,
    pub is_from_swept_network: bool,
    pub phase: Phase,
    pub is_pre_queue: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Account {
    /// The ticket will never work again.
    Expired(Expiry),
    Admitted,
    /// Its holder is told `blocked`, but the ticket works again if the sweep is lifted.
    Swept,
    Closed(Closure),
    Prequeue,
    Queued,
}

impl Account {
    /// Decides what is true of a ticket. Where several things are, the first here is the one that counts.
    pub fn of(facts: TicketFacts) -> Self {
        match (facts.expiry, facts.phase) {
            (Some(reason @ (Expiry::Reset | Expiry::Blocked)), _) => Self::Expired(reason),
            // Whatever has become of the place since then has happened on the other device.
            _ if facts.has_moved_on => Self::Expired(Expiry::Moved),
            (Some(reason), _) => Self::Expired(reason),
            _ if facts.has_session => Self::Admitted,
            _ if facts.is_from_swept_network && !facts.has_pass => Self::Swept,
            (_, Phase::Closed(closure)) => Self::Closed(closure),
            _ if facts.is_pre_queue => Self::Prequeue,
            _ => Self::Queued,
        }
    }

    /// The `status` of its holder's standing.
    pub fn status(self) -> &'static str {
        match self {
            Self::Expired(_) | Self::Swept => "EXPIRED",
            Self::Admitted => "ADMITTED",
            Self::Closed(_) => "CLOSED",
            Self::Prequeue => "PREQUEUE",
            Self::Queued => "QUEUED",
        }
    }

    /// The `reason` of its holder's standing.
    pub fn reason(self) -> Option<StatusReason> {
        match self {
            Self::Expired(reason) => Some(StatusReason::Expired(reason)),
            Self::Swept => Some(StatusReason::Expired(Expiry::Blocked)),
            Self::Closed(reason) => Some(StatusReason::Closed(reason)),
            Self::Admitted | Self::Prequeue | Self::Queued => None,
        }
    }
}

/// Why a ticket no longer works.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Expiry {
    Late,
    SessionEnded,
    Reset,
    Blocked,
    Moved,
    /// The session was copied, and goes on in another browser.
    Forked,
}

impl Expiry {
    /// Says why a ticket is void, if it is. Both sets hold numbers, and the second is a part of the first.
    pub fn of_voided(number: Number, voided: &Places, superseded: &Places) -> Option<Self> {
        let reason = if superseded.contains(Place(number.0)) { Self::Moved } else { Self::Blocked };
        voided.contains(Place(number.0)).then_some(reason)
    }
}

/// Why a ticket is `EXPIRED`, or its event is `CLOSED`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum StatusReason {
    Expired(Expiry),
    Closed(Closure),
}
