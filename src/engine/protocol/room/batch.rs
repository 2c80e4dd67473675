//! Visitors' requests on their way to the Room, in batches, and the Room's answers.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::account::{Account, Expiry};
use super::orders::{OrderState, OrderStep};
use super::sender::{Sender, TokenCookie};
use super::snapshot::Snapshot;
use crate::engine::base::json::is_default;
use crate::engine::base::{
    Address, Browser, Claimant, Code, Generation, Instant, LostRank, Millis, Networks, Number,
    PassId, Place, Problem, SECOND, Subject, TicketId,
};
use crate::engine::protocol::codes::GoodCode;
use crate::engine::protocol::figures::telemetry::Telemetry;
use crate::engine::settings::{Closure, Sleep};

/// One visitor's request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Op {
    Join(Box<Joiner>),
    /// Checks the visitor in, and starts their session if they have a slot.
    Poll(Generation, Number, Sender),
    /// A poll that a relay makes for a held connection, which is no proof that anyone is there.
    Push(Generation, Number, Sender),
    Renew(Generation, Place, Sender),
    Check(Generation, Place, Sender),
    Leave(Generation, Place, Sender),
    /// A step of a form on its way to the origin, or of the answer on its way back.
    Order(Generation, Place, Sender, OrderStep),
    UsePass(Box<PassHolder>),
    Move(TicketId, Claimant),
}

impl Op {
    pub fn sign_in(member: Subject, guest_ticket: TicketId) -> Self {
        Joiner { subject: Some(member), guest_ticket: Some(guest_ticket), ..Joiner::default() }
            .into()
    }

    /// The browser that the op is from. Nothing is known of it in a join, or in the use of a link.
    pub fn sender(&self) -> Sender {
        use Op::*;
        match *self {
            Poll(.., sender)
            | Push(.., sender)
            | Renew(.., sender)
            | Check(.., sender)
            | Leave(.., sender)
            | Order(_, _, sender, _) => sender,
            Join(_) | UsePass(_) | Move(..) => Sender::default(),
        }
    }

    pub fn code(&self) -> Option<&GoodCode> {
        if let Self::Join(joiner) = self { joiner.code.as_ref() } else { None }
    }

    /// The member who is joining, if it is one.
    pub fn member(&self) -> Option<&Subject> {
        match self {
            Self::Join(joiner) => joiner.subject.as_ref(),
            Self::UsePass(holder) => holder.subject.as_ref(),
            _ => None,
        }
    }
}

/// A visitor who has opened a pass link, with any subject and ticket that they already have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassHolder {
    pub generation: Generation,
    pub pass: PassId,
    pub claimant: Claimant,
    pub subject: Option<Subject>,
    pub ticket: Option<TicketId>,
}

/// What is known of a visitor who joins. A field is filled in only if the event has a use for it.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Joiner {
    pub subject: Option<Subject>,
    pub address: Option<Address>,
    /// The ticket that a member took before they signed in.
    pub guest_ticket: Option<TicketId>,
    pub networks: Networks,
    pub code: Option<GoodCode>,
    /// Ids that the other requests which this browser makes at the same time have too, or at least one of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shared_ids: Vec<Claimant>,
    /// It is a script's, which takes no place unless it can go straight in.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cannot_wait: bool,
    /// The sender of the poll that collects their slot at once, if one is free.
    pub collects: Option<Sender>,
}

/// The Room remembers a join's `shared_ids` for at least this long, and at most twice as long.
pub const PARALLEL_JOINS_WITHIN: Millis = 30 * SECOND;

impl Joiner {
    /// The networks that the edge will sign into their ticket. A guest who signs in keeps those that they had.
    pub fn tickets_networks(&self) -> Networks {
        self.guest_ticket.map_or(self.networks, |ticket| ticket.networks)
    }
}

impl From<Joiner> for Op {
    fn from(joiner: Joiner) -> Self {
        Self::Join(Box::new(joiner))
    }
}

/// The Room's answer to one [`Op`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Outcome {
    Joined(Number),
    /// Like `Joined`, for a member who has lost their rank.
    JoinedWithoutRank(Number, LostRank),
    /// Joined while a slot was free, so the visitor only has to poll with the ticket to go in.
    JoinedAtFront(Number),
    /// The same, and the visitor has collected the slot.
    JoinedAndAdmitted(Number, Admission),
    /// The visitor already had this live ticket, or has just got it by using a link.
    Returned(TicketId),
    /// Behind the call line, where the snapshot says all there is to say.
    Uncalled,
    CheckedIn {
        eta: Option<Millis>,
        sleep: Sleep,
        /// The position of a pass's holder. Any other visitor's position follows from their place.
        position: Option<u32>,
    },
    Admitted(Admission),
    Expired(Expiry),
    /// With no sleep, the visitor sleeps as they would if they were queueing.
    Swept(Option<Sleep>),
    Closed(Closure),
    TooEarly,
    Refused(Refusal),
    /// The answer to an [`Op::Order`].
    Order(OrderState),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Refusal {
    /// The joiner would have had to wait, and cannot.
    NoFreeSlot,
    /// The last ticket number has been handed out.
    OutOfTickets,
    Blocked,
    SessionLimit,
    TooManyJoins,
    /// The Room is still reading its board, or is waiting for a change of order to arrive.
    OrderPending,
    LinkUsed,
    TooManyMoves,
    Swept,
    CodeRequired,
    CodeUsedUp,
    /// The same, and it is this very browser that has had a place for the code, which is over.
    CodeSpent,
    /// In a session that rotates, this request's token was replaced while the request was on its way.
    TokenReplaced,
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::NoFreeSlot => Problem::admission_required(),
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
            Refusal::CodeSpent => {
                Code::CodeSpent.because("code: has been used here, and that place or visit is over")
            }
            Refusal::TokenReplaced => {
                Code::TokenReplaced.because("a newer token has been issued; ask again with that")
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
    /// Answers a poll by the ticket for this place from a snapshot, or returns `None` if only the Room can.
    pub fn of_snapshot(snapshot: &Snapshot, ticket: TicketId, place: Place) -> Option<Self> {
        match snapshot.account(ticket, place)? {
            Account::Expired(reason) => Some(Self::Expired(reason)),
            Account::Admitted => None,
            Account::Swept => Some(Self::Swept(None)),
            Account::Closed(closure) => Some(Self::Closed(closure)),
            Account::Prequeue | Account::Queued => Some(Self::Uncalled),
        }
    }

    /// The number that a join was given.
    pub fn number(&self) -> Option<Number> {
        match *self {
            Self::Joined(number)
            | Self::JoinedWithoutRank(number, _)
            | Self::JoinedAtFront(number)
            | Self::JoinedAndAdmitted(number, _) => Some(number),
            Self::Returned(ticket) => Some(ticket.number),
            _ => None,
        }
    }

    /// The ticket for that number.
    pub fn ticket(&self, generation: Generation) -> Option<TicketId> {
        match *self {
            Self::Returned(ticket) => Some(ticket),
            Self::JoinedWithoutRank(number, why) => {
                Some(TicketId { lost_rank: Some(why), ..TicketId::new(generation, number) })
            }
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
    /// The token goes over a held connection, and the session ends after `turnSeconds` unless the visitor uses it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pushed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub browser: Browser,
    #[serde(default, skip_serializing_if = "is_default")]
    pub token_cookie: TokenCookie,
}

impl Admission {
    /// An admission that the edge makes up by itself, for a token that has no live session in the Room.
    pub fn bare(place: Place, issued_at: Instant, expires_at: Instant) -> Self {
        let (browser, token_cookie) = Default::default();
        Self { place, issued_at, expires_at, pushed: false, browser, token_cookie }
    }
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
    /// It is a `Collection`, and so is part of the same call as the batch before.
    #[serde(skip)]
    pub is_collection: bool,
}

impl Batch {
    pub fn joins(&self) -> u32 {
        self.ops.iter().filter(|op| matches!(op, Op::Join(_))).count() as u32
    }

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
    /// Takes the one outcome. Fails if the Room has yet to start `generation`, since its tickets would be void.
    pub fn into_answer(mut self, generation: Generation) -> Result<RoomAnswer, Problem> {
        let outcome = self.outcomes.pop().filter(|_| self.snapshot.generation >= generation);
        let outcome =
            outcome.ok_or_else(|| Code::Unavailable.because("the event is being reset"))?;
        Ok(RoomAnswer { outcome, snapshot: self.snapshot })
    }
}
