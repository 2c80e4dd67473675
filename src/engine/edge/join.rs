//! Who may join, and in what order that is checked: a place that they have already, the schedule,
//! the invite, the bot check, and then the Room's own limits.

use std::rc::Rc;

use fastrand::Rng;

use super::cookies::Credential;
use super::request::Request;
use crate::engine::base::ids::{Subject, TicketId};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Instant;
use crate::engine::credentials::invite::invited_member;
use crate::engine::credentials::ticket::Ticket;
use crate::engine::protocol::batch::{Address, Op, RoomAnswer};
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::settings::event::Event;
use crate::engine::standing::draft::Draft;
use crate::engine::standing::status::Status;

/// One request for a place.
#[derive(Debug)]
pub struct Join {
    /// The member whom their invite names, or why it will not do.
    member: Result<Option<Subject>, Problem>,
    address: Option<Address>,
    /// Whether it is a page load by a client that may keep no cookies, and so no ticket.
    is_unproven: bool,
    /// As far as the snapshot says, if one has been read.
    is_slot_free: bool,
    has_read_snapshot: bool,
    has_been_challenged: bool,
}

/// What the edge has to do next. After the first two, it asks for another step.
pub enum JoinStep {
    ReadSnapshot,
    /// If it is not passed, that ends the join.
    CheckChallenge,
    TurnAway(Draft),
    /// Send the client to `enter` with a cookie. It joins there, if it brings that back.
    ProveCookies,
    /// [`Join::finish`] reads the answer.
    AskRoom(Op),
}

impl Join {
    pub fn new(member: Option<Subject>) -> Self {
        Self {
            member: Ok(member),
            address: None,
            is_unproven: false,
            is_slot_free: false,
            has_read_snapshot: false,
            has_been_challenged: false,
        }
    }

    /// `invite` is one that came in the request's body.
    pub fn of_request(
        request: &Request,
        invite: Option<&str>,
        event: &Event,
        now: Instant,
    ) -> Self {
        let address = event.settings.joins_per_minute_per_ip.map(|_| request.address().into());
        Self { member: member_of(request, invite, event, now), address, ..Self::new(None) }
    }

    /// Marks it as a page load by a client that has shown no cookie of ours. While a slot is free, such
    /// a client takes no place until it has, so crawlers and link previews cannot make a queue.
    pub fn unproven(self) -> Self {
        Self { is_unproven: self.member().is_none(), ..self }
    }

    pub fn member(&self) -> Option<&Subject> {
        self.member.as_ref().ok()?.as_ref()
    }

    /// Whether the joiner may go on with this ticket. On a shared computer it may be another member's.
    pub fn may_use(&self, ticket: &Ticket) -> bool {
        self.member().zip(ticket.subject()).is_none_or(|(member, holder)| member == holder)
    }

    /// `snapshot` is what the last step read, if it read one.
    pub fn next_step(
        &mut self,
        event: &Event,
        snapshot: Option<Rc<Snapshot>>,
        now: Instant,
        rng: &mut Rng,
    ) -> Result<JoinStep, Problem> {
        // A crowd that comes too early or too late is answered from the snapshot, which spares the Room.
        if let Some(snapshot) = snapshot {
            self.is_slot_free = snapshot.spare_slots > 0;
            if let Some(status) = Status::turned_away(&snapshot, rng) {
                return Ok(JoinStep::TurnAway(Draft { status, snapshot }));
            }
        }
        if !std::mem::replace(&mut self.has_read_snapshot, true)
            && (self.is_unproven || !event.settings.phase(now).takes_joins())
        {
            return Ok(JoinStep::ReadSnapshot);
        }
        let member = self.member.clone()?;
        if !std::mem::replace(&mut self.has_been_challenged, true)
            && event.settings.turnstile.is_some()
        {
            return Ok(JoinStep::CheckChallenge);
        }
        if self.is_unproven && self.is_slot_free {
            return Ok(JoinStep::ProveCookies);
        }
        Ok(JoinStep::AskRoom(Op::join(member, self.address)))
    }

    /// Returns the ticket to sign, if the Room has given a place, and what to tell the joiner.
    pub fn finish(
        RoomAnswer { outcome, snapshot }: RoomAnswer,
        rng: &mut Rng,
    ) -> Result<(Option<TicketId>, Draft), Problem> {
        let (number, generation) = (outcome.number(), snapshot.generation);
        let draft = Draft::of(outcome, number.unwrap_or_default(), snapshot, rng)?;
        Ok((number.map(|number| TicketId { generation, number }), draft))
    }
}

fn member_of(
    request: &Request,
    in_body: Option<&str>,
    event: &Event,
    now: Instant,
) -> Result<Option<Subject>, Problem> {
    let Some(invites) = &event.settings.invites else { return Ok(None) };
    let read = |invite: &str| invited_member(invite, &invites.secret, event.id.as_str(), now);
    if let Some(invite) = in_body {
        return read(invite).map(Some);
    }
    match request.offered(Credential::Invite, &event.id).values.first().map(|it| read(it)) {
        None if invites.required => {
            Err(Code::InviteRequired.because("invite: this event is for invited members"))
        }
        // A visitor cannot see a stale cookie, and it should not bar them where none is needed.
        Some(Err(problem)) if !invites.required && problem.code == Code::ExpiredInvite => Ok(None),
        member => member.transpose(),
    }
}
