//! Builds a standing from the Room's answer. The edge and the relays both use it, so that their standings agree.

use std::rc::Rc;

use fastrand::Rng;

use super::body::Standing;
use super::recipient::Recipient;
use super::status::{SignedToken, Status};
use crate::engine::base::{
    Failure, Instant, Networks, Number, Problem, Subject, TicketId, Timestamp,
};
use crate::engine::credentials::Claims;
use crate::engine::protocol::{Admission, Outcome, RoomAnswer, Snapshot};
use crate::engine::settings::Event;

/// A status whose token is not signed yet, and the snapshot that it was worked out from.
#[derive(Debug)]
pub struct Draft {
    pub status: Status<Admission>,
    pub snapshot: Rc<Snapshot>,
}

impl Draft {
    /// What the Room's outcome means to the holder of `number`.
    pub fn of(
        outcome: Outcome,
        number: Number,
        snapshot: Rc<Snapshot>,
        rng: &mut Rng,
    ) -> Result<Self, Problem> {
        let status = Status::from_outcome(outcome, snapshot.place_of(number), &snapshot, rng)?;
        Ok(Self { status, snapshot })
    }

    /// Answers a poll from a snapshot, or returns `None` if only the Room can.
    pub fn of_snapshot(ticket: TicketId, snapshot: &Rc<Snapshot>, rng: &mut Rng) -> Option<Self> {
        let place = snapshot.place_of(ticket.number);
        let outcome = Outcome::of_snapshot(snapshot, ticket, place)?;
        let status = Status::from_outcome(outcome, place, snapshot, rng);
        Some(Self { status: status.ok()?, snapshot: snapshot.clone() })
    }

    /// Answers a join from a snapshot alone, if the snapshot shows that the event is not taking joins.
    pub fn turned_away(snapshot: Rc<Snapshot>, rng: &mut Rng) -> Option<Self> {
        Some(Self { status: Status::turned_away(&snapshot, rng)?, snapshot })
    }

    /// Reads the Room's answer to a join from these networks. It also returns the ticket to sign, if a place was given.
    pub fn of_join(
        RoomAnswer { outcome, snapshot }: RoomAnswer,
        networks: Networks,
        rng: &mut Rng,
    ) -> Result<(Option<TicketId>, Self), Problem> {
        let ticket = outcome.ticket(snapshot.generation).map(|id| TicketId { networks, ..id });
        Ok((ticket, Self::of(outcome, ticket.unwrap_or_default().number, snapshot, rng)?))
    }

    /// Reads the Room's answer to a token's holder, who has asked about their session. Fails if that has ended.
    pub fn of_session(RoomAnswer { outcome, snapshot }: RoomAnswer) -> Result<Self, Problem> {
        match outcome {
            Outcome::Admitted(admission) => {
                Ok(Self { status: Status::Admitted(admission), snapshot })
            }
            Outcome::Refused(refusal) => Err(refusal.into()),
            _ => Err(Problem::session_ended()),
        }
    }

    /// Adds the event's details and the recipient's own. For an admission, `sign` makes the token.
    pub async fn finish(
        self,
        recipient: Recipient,
        event: &Event,
        now: Instant,
        sign: impl AsyncFnOnce(&Claims) -> Result<String, Failure>,
    ) -> Result<Standing, Failure> {
        let Self { status, snapshot } = self;
        let status = match status.without_admission() {
            Ok(status) => status,
            Err(admission) => {
                let sub = recipient.subject.as_ref().map(Subject::as_str);
                let claims =
                    Claims::new(&event.id, snapshot.generation, &admission, sub).in_pool_of(event);
                let expires_at = Timestamp(claims.expires_at());
                Status::Admitted(SignedToken {
                    token: sign(&claims).await?,
                    expires_at,
                    token_cookie: admission.token_cookie,
                })
            }
        };
        let ticket = recipient.new_ticket;
        let standing = Standing { ticket, ..Standing::new(status, event, &snapshot, now) };
        Ok(match recipient.ticket {
            Some(ticket) => {
                standing.for_holder(ticket, recipient.subject.is_some(), event, &snapshot)
            }
            None => standing,
        })
    }
}
