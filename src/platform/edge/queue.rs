//! A visitor's steps, shared by the API and the gate: join, poll, and renew.

use std::rc::Rc;

use super::Edge;
use super::tokens::Token;
use crate::engine::credentials::{Claims, Ticket};
use crate::engine::directory::Event;
use crate::engine::edge::cookies::Carried;
use crate::engine::edge::poll::Poll;
use crate::engine::edge::standing::{Standing, Status};
use crate::engine::ids::{Generation, Number, Place};
use crate::engine::message::{Admission, Expiry, Op, Outcome};
use crate::engine::problem::{Code, Problem};
use crate::engine::snapshot::Snapshot;
use crate::engine::time::Timestamp;
use crate::platform::runtime::{now, rng};

impl Edge {
    /// The request's ticket, and its text. Of several, the one with the best claim.
    pub(super) fn ticket(&self, event: &Event) -> Result<(Ticket, String), Problem> {
        let keys = self.isolate.keys()?;
        let offered = self.request.offered(Carried::Ticket, &event.id).values;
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
        let offered = self.request.offered(Carried::Token, &event.id);
        let mut latest: Option<Result<Rc<Token>, Problem>> = None;
        for text in offered.values {
            let token = self.isolate.notary.verify(keys, &event.id, text).await;
            latest = latest
                .into_iter()
                .chain([token])
                .max_by_key(|it| it.as_ref().ok().map(|token| token.claims.iat));
        }
        let missing =
            || Err(Code::InvalidToken.because("send a token in Anteroom-Token or its cookie"));
        Ok((latest.unwrap_or_else(missing)?, offered.in_cookie))
    }

    /// Takes a new place.
    pub(super) async fn join(&self, event: &Event) -> Result<Standing, Problem> {
        let keys = self.isolate.keys()?;
        let (outcome, snapshot) = self.ask(event, Op::Join).await?;
        let number = outcome.number();
        let ticket =
            number.map(|number| Ticket::sign(keys, &event.id, snapshot.generation, number).1);
        let status = self.status(event, outcome, number.unwrap_or_default(), &snapshot).await?;
        Ok(Standing { ticket, ..Standing::new(status, event, &snapshot, now()) })
    }

    /// The request's own place if it has a live one, and otherwise why not, if that is known.
    pub(super) async fn resume(
        self: &Rc<Self>,
        event: &Rc<Event>,
    ) -> Result<Result<Standing, Option<Expiry>>, Problem> {
        let Ok((ticket, text)) = self.ticket(event) else { return Ok(Err(None)) };
        let mut standing = self.poll(event, ticket).await?;
        if let Status::Expired { reason } = standing.status {
            return Ok(Err(Some(reason)));
        }
        standing.ticket.get_or_insert(text);
        Ok(Ok(standing))
    }

    pub(super) async fn poll(
        self: &Rc<Self>,
        event: &Rc<Event>,
        ticket: Ticket,
    ) -> Result<Standing, Problem> {
        let (line, poll) = (self.isolate.line(event), Poll::from(ticket));
        self.snapshot(event).await;
        let alone = poll.answer_alone(&line.hop.borrow(), now(), &mut rng());
        let answer = match alone {
            Some(answer) => answer,
            None => match self.ask(event, poll.op()).await {
                Ok((outcome, snapshot)) => {
                    let status = Box::pin(self.status(event, outcome, ticket.number(), &snapshot));
                    Ok((status.await?, snapshot))
                }
                Err(_) => poll.answer_in_outage(&line.hop.borrow(), now(), &mut rng()),
            },
        };
        let (status, snapshot) = answer?;
        let ticket = ticket.reissue(self.isolate.keys()?, &event.id);
        Ok(Standing { ticket, ..Standing::new(status, event, &snapshot, now()) })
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
        let status = self.admitted(event, &admission, &snapshot).await?;
        Ok(Standing::new(status, event, &snapshot, now()))
    }

    pub(super) async fn leave(&self, event: &Event, token: &Token) -> Result<(), Problem> {
        self.ask(event, Op::Leave(token.claims.sid.generation, token.claims.sid.place))
            .await
            .map(drop)
    }

    async fn status(
        &self,
        event: &Event,
        outcome: Outcome,
        number: Number,
        snapshot: &Snapshot,
    ) -> Result<Status, Problem> {
        if let Outcome::Admitted(admission) = outcome {
            return self.admitted(event, &admission, snapshot).await;
        }
        let full =
            || Code::LimitReached.because("the event has handed out its last ticket; reset it");
        Status::from_outcome(&outcome, number, snapshot, &mut rng()).ok_or_else(full)
    }

    async fn admitted(
        &self,
        event: &Event,
        admission: &Admission,
        snapshot: &Snapshot,
    ) -> Result<Status, Problem> {
        let claims = Claims::new(&event.id, snapshot.generation, admission);
        let token = self.isolate.notary.sign(self.isolate.keys()?, &claims).await?;
        Ok(Status::Admitted { token, expires_at: Timestamp(claims.expires_at()) })
    }

    /// The `Set-Cookie` values for whatever a standing hands over.
    pub(super) fn cookies_for(&self, event: &Event, standing: &Standing) -> Vec<String> {
        let handed = [
            (Carried::Ticket, standing.ticket.as_deref()),
            (Carried::Token, standing.status.token()),
        ];
        handed
            .into_iter()
            .filter_map(|(carried, value)| Some(self.cookie(event, carried, value?)))
            .collect()
    }

    pub(super) fn cookie(&self, event: &Event, carried: Carried, value: &str) -> String {
        carried.set_cookie(event, value, self.request.is_https())
    }
}
