//! A visitor's steps, shared by the API and the gate: poll, renew and leave.

use std::rc::Rc;

use super::Edge;
use crate::engine::base::ids::{Generation, Place, Subject, TicketId};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::credentials::ticket::Ticket;
use crate::engine::edge::cookies::{self, Credential};
use crate::engine::edge::gate::GateRequest as _;
use crate::engine::protocol::batch::{Admission, Op, Outcome};
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::settings::event::Event;
use crate::engine::standing::body::Standing;
use crate::engine::standing::status::Status;
use crate::platform::runtime::{now, rng};
use crate::platform::tokens::Token;

impl Edge {
    /// The request's ticket, and its text. Of several, the one with the best claim.
    pub(super) fn ticket(&self, event: &Event) -> Result<(Ticket, String), Problem> {
        let keys = self.isolate.keys()?;
        let offered = self.request.offered(Credential::Ticket, &event.id).values;
        let checked = offered
            .into_iter()
            .map(|text| Ticket::verify(keys, &event.id, &text).map(|ticket| (ticket, text)));
        let latest = checked.max_by_key(|it| {
            it.as_ref().ok().map(|(ticket, _)| (ticket.generation(), ticket.number()))
        });
        latest.unwrap_or_else(|| {
            Err(Code::InvalidTicket.because("send a ticket in Anteroom-Ticket or its cookie"))
        })
    }

    /// The request's token, whether or not it is still in force, and whether it came in a cookie.
    pub(super) async fn token(&self, event: &Event) -> Result<(Rc<Token>, bool), Problem> {
        let keys = self.isolate.keys()?;
        let offered = self.request.offered(Credential::Token, &event.id);
        let mut latest: Option<Result<Rc<Token>, Problem>> = None;
        for text in offered.values {
            let token = self.isolate.signer.verify(keys, &event.id, text).await;
            latest = latest
                .into_iter()
                .chain([token])
                .max_by_key(|it| it.as_ref().ok().map(|token| token.claims.iat));
        }
        let missing =
            || Err(Code::InvalidToken.because("send a token in Anteroom-Token or its cookie"));
        Ok((latest.unwrap_or_else(missing)?, offered.in_cookie))
    }

    pub(super) async fn poll(
        self: &Rc<Self>,
        event: &Rc<Event>,
        ticket: &Ticket,
    ) -> Result<Standing, Problem> {
        let (line, poll) = (self.isolate.line(event), TicketId::from(ticket));
        self.snapshot(event).await;
        let alone = poll.answer_alone(&line.link.borrow(), now(), &mut rng());
        let answer = match alone {
            Some(answer) => answer,
            None => match self.ask(event, poll.op()).await {
                Ok((outcome, snapshot)) => {
                    return Box::pin(self.standing_of(event, ticket, outcome, &snapshot)).await;
                }
                Err(_) => poll.answer_in_outage(&line.link.borrow(), now(), &mut rng()),
            },
        };
        let (status, snapshot) = answer?;
        self.address(status, event, ticket, &snapshot)
    }

    /// What the Room's answer means to the ticket's holder.
    async fn standing_of(
        &self,
        event: &Event,
        ticket: &Ticket,
        outcome: Outcome,
        snapshot: &Snapshot,
    ) -> Result<Standing, Problem> {
        let status = match outcome {
            Outcome::Admitted(admission) => {
                let member = ticket.subject().map(Subject::as_str);
                self.isolate
                    .signer
                    .admit(self.isolate.keys()?, event, snapshot, &admission, member)
                    .await?
            }
            outcome => Status::from_outcome(&outcome, ticket.number(), snapshot, &mut rng())?,
        };
        self.address(status, event, ticket, snapshot)
    }

    fn address(
        &self,
        status: Status,
        event: &Event,
        ticket: &Ticket,
        snapshot: &Snapshot,
    ) -> Result<Standing, Problem> {
        let standing = Standing::new(status, event, snapshot, now()).for_entrant(
            ticket.number(),
            event,
            snapshot,
        );
        Ok(Standing { ticket: ticket.reissue(self.isolate.keys()?, &event.id), ..standing })
    }

    /// Asks the Room about the token's session. Fails if the session has ended.
    pub(super) async fn ask_session(
        &self,
        event: &Event,
        token: &Token,
        op: fn(Generation, Place) -> Op,
    ) -> Result<(Admission, Rc<Snapshot>), Problem> {
        match self.ask(event, op(token.claims.sid.generation, token.claims.sid.place)).await? {
            (Outcome::Admitted(admission), snapshot) => Ok((admission, snapshot)),
            _ => Err(Problem::session_ended()),
        }
    }

    pub(super) async fn renew(&self, event: &Event, token: &Token) -> Result<Standing, Problem> {
        let (admission, snapshot) = self.ask_session(event, token, Op::Renew).await?;
        let (keys, sub) = (self.isolate.keys()?, Some(&*token.claims.sub));
        let status = self.isolate.signer.admit(keys, event, &snapshot, &admission, sub).await?;
        Ok(Standing::new(status, event, &snapshot, now()))
    }

    pub(super) async fn leave(&self, event: &Event, token: &Token) -> Result<(), Problem> {
        self.ask(event, Op::Leave(token.claims.sid.generation, token.claims.sid.place))
            .await
            .map(drop)
    }

    pub(super) fn cookies_for(&self, event: &Event, standing: &Standing) -> Vec<String> {
        cookies::handed_over(standing, event, self.request.host(), self.request.is_https())
    }

    pub(super) fn cookie(&self, event: &Event, credential: Credential, value: &str) -> String {
        credential.set_cookie(event, value, self.request.host(), self.request.is_https())
    }
}
