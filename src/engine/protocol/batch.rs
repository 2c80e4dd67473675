//! Visitors' requests on their way to the Room, in batches, and the Room's answers.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::codes::GoodCode;
use super::sender::{Handover, Sender};
use super::snapshot::Snapshot;
use super::telemetry::Telemetry;
use crate::engine::base::ids::{
    Address, Browser, Claimant, Generation, Number, PassId, Place, Subject, TicketId,
};
use crate::engine::base::json::is_default;
use crate::engine::base::networks::Networks;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Instant, Millis};
use crate::engine::settings::poll::Sleep;
use crate::engine::settings::state::Closure;

/// One visitor's request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Op {
    Join,
    JoinAs(Box<Joiner>),
    /// Checks the visitor in, and starts their session if they have a slot.
    Poll(Generation, Number),
    /// A poll made by a relay for a held connection, which is no proof that anyone is there.
    Push(Generation, Number),
    Renew(Generation, Place),
    Check(Generation, Place),
    Leave(Generation, Place),
    /// Any of the five above, with what has to be known of its sender.
    From(Sender, Box<Op>),
    UsePass(Box<PassHolder>),
    Move(TicketId, Claimant),
}

impl Op {
    pub fn join(subject: Option<Subject>, address: Option<Address>) -> Self {
        Joiner { subject, address, ..Joiner::default() }.into()
    }

    pub fn sign_in(member: Subject, guest_ticket: TicketId) -> Self {
        Joiner { subject: Some(member), guest_ticket: Some(guest_ticket), ..Joiner::default() }
            .into()
    }

    pub fn sent_from(self, sender: impl Into<Sender>) -> Self {
        let sender = sender.into();
        if sender == Sender::default() { self } else { Self::From(sender, Box::new(self)) }
    }

    /// Undoes [`Self::sent_from`].
    pub fn parts(&self) -> (Sender, &Self) {
        if let Self::From(sender, op) = self { (*sender, op) } else { (Sender::default(), self) }
    }

    pub fn code(&self) -> Option<&GoodCode> {
        if let Self::JoinAs(joiner) = self { joiner.code.as_ref() } else { None }
    }

    /// The member who is joining, if it is one.
    pub fn member(&self) -> Option<&Subject> {
        match self {
            Self::JoinAs(joiner) => joiner.subject.as_ref(),
            Self::UsePass(holder) => holder.subject.as_ref(),
            _ => None,
        }
    }
}

/// Someone who has opened a pass, and who they are already.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassHolder {
    pub generation: Generation,
    pub pass: PassId,
    pub claimant: Claimant,
    pub subject: Option<Subject>,
    pub ticket: Option<TicketId>,
}

/// What is known of someone who joins, where the event cares.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Joiner {
    pub subject: Option<Subject>,
    pub address: Option<Address>,
    /// The ticket that a member took before they signed in.
    #[serde(default, rename = "guestTicket", skip_serializing_if = "Option::is_none")]
    pub guest_ticket: Option<TicketId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub networks: Networks,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<GoodCode>,
}

impl From<Joiner> for Op {
    fn from(joiner: Joiner) -> Self {
        if joiner == Joiner::default() { Self::Join } else { Self::JoinAs(Box::new(joiner)) }
    }
}

/// The Room's answer to one [`Op`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Outcome {
    Joined(Number),
    /// Joined with a slot free: presenting the ticket is all that is left.
    JoinedAtFront(Number),
    /// A member already had this live ticket.
    Returned(Number),
    /// The same, for a ticket that has moved or has a pass.
    Holds(TicketId),
    /// Behind the call line, where the snapshot says all there is to say.
    Uncalled,
    CheckedIn {
        eta: Option<Millis>,
        sleep: Sleep,
    },
    /// Checked in with a pass, so their place does not say where they stand.
    First {
        position: u32,
        eta: Option<Millis>,
        sleep: Sleep,
    },
    Admitted(Admission),
    Expired(Expiry),
    Closed(Closure),
    TooEarly,
    Refused(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Refusal {
    /// The last ticket number has been handed out.
    #[serde(rename = "full")]
    OutOfTickets,
    Blocked,
    SessionLimit,
    TooManyJoins,
    /// The Room is still reading its board, or is waiting for a change of order to arrive.
    #[serde(rename = "ranksPending")]
    OrderPending,
    LinkUsed,
    TooManyMoves,
    Swept,
    CodeRequired,
    CodeUsedUp,
    /// In a session that rotates, a request has been overtaken by a later one's token.
    TokenReplaced,
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::OutOfTickets => {
                Code::LimitReached.because("the event has handed out its last ticket; reset it")
            }
            Refusal::Blocked => Code::Blocked.because("this member may not join"),
            Refusal::SessionLimit => {
                Code::SessionLimit.because("this member has had all their sessions")
            }
            Refusal::OrderPending => {
                Code::Unavailable.because("the order of places is being fixed")
            }
            Refusal::Swept => Code::Blocked.because("no new places are given to this network"),
            Refusal::CodeRequired => Problem::code_required(),
            Refusal::CodeUsedUp => Code::CodeUsedUp.because("code: has been used up"),
            Refusal::TokenReplaced => {
                Code::Unavailable.because("a newer token has been issued; ask again with that")
            }
            Refusal::LinkUsed => Code::LinkUsed.because("the link has been used"),
            Refusal::TooManyMoves => Code::LimitReached
                .because("the place cannot be moved any more; it is still where it was"),
            Refusal::TooManyJoins => Code::TooManyJoins
                .because("too many have joined from this address in the last minute"),
        }
    }
}

impl Outcome {
    /// The number that a join was given.
    pub fn number(&self) -> Option<Number> {
        match *self {
            Self::Joined(number) | Self::JoinedAtFront(number) | Self::Returned(number) => {
                Some(number)
            }
            Self::Holds(ticket) => Some(ticket.number),
            _ => None,
        }
    }

    /// The ticket for that number.
    pub fn ticket(&self, generation: Generation) -> Option<TicketId> {
        match *self {
            Self::Holds(ticket) => Some(ticket),
            _ => self.number().map(|number| TicketId::new(generation, number)),
        }
    }
}

/// A live session, and the times to put in its token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Admission {
    pub place: Place,
    pub issued_at: Instant,
    pub expires_at: Instant,
    /// The session ends after one turn unless its holder shows up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pushed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub browser: Browser,
    #[serde(default, skip_serializing_if = "is_default")]
    pub handover: Handover,
}

/// Why a ticket is no longer any use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// Ops for one Room. With none, it only asks for a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    pub ops: Vec<Op>,
    /// For how long the sender has been failing to reach the Room; 0 if it has not.
    pub outage: Millis,
    #[serde(default, skip_serializing_if = "Telemetry::is_empty")]
    pub telemetry: Telemetry,
}

impl Batch {
    pub fn of(ops: Vec<Op>) -> Self {
        Self { ops, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// One for each op, in order.
    pub outcomes: Vec<Outcome>,
    pub snapshot: Rc<Snapshot>,
    /// How much older than the request the snapshot may be. An age means the same on every clock.
    pub age: Millis,
}

/// The answer to a batch of one op.
#[derive(Debug)]
pub struct RoomAnswer {
    pub outcome: Outcome,
    pub snapshot: Rc<Snapshot>,
}

impl Reply {
    /// Refuses the answer of a Room that has yet to start `generation`, since its tickets would be void.
    pub fn into_answer(mut self, generation: Generation) -> Result<RoomAnswer, Problem> {
        let outcome = self.outcomes.pop().filter(|_| self.snapshot.generation >= generation);
        let outcome =
            outcome.ok_or_else(|| Code::Unavailable.because("the event is being reset"))?;
        Ok(RoomAnswer { outcome, snapshot: self.snapshot })
    }
}
