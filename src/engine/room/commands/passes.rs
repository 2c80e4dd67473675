//! Passes: support issues one as a link, and whoever opens that link goes first.
//!
//! A pass works once. The browser that used it gets the same answer again, in case the first was lost.

use super::{Caller, Moment, Room, RoomStep};
use crate::engine::base::{Generation, Instant, PassId, Problem, TicketId};
use crate::engine::protocol::{Account, Expiry, Outcome, PassHolder, Refusal};
use crate::engine::room::entry::passes::{Pass, PassUse};
use crate::engine::settings::Phase;

impl Room {
    /// Issues a pass. `reference` names the visitor whom it is meant for, if they have a ticket.
    pub fn issue_pass(
        &mut self,
        reference: Option<&str>,
        now: Instant,
    ) -> RoomStep<Result<(Generation, PassId), Problem>> {
        let step = self.run(Caller::Reader, now, |room, at| {
            let meant_for = reference.map(|reference| room.number_in(reference)).transpose()?;
            Ok((room.event.generation, room.entry.passes.issue(meant_for, at.now)?))
        });
        step.map(|(issued, _)| issued)
    }

    /// Puts the visitor's own ticket first, or a new one if they have none that is live.
    pub(super) fn use_pass(&mut self, visitor: &PassHolder, at: &Moment) -> Outcome {
        let is_current = visitor.generation == self.event.generation;
        let Some(pass) = self.entry.passes.get(visitor.pass).filter(|_| is_current) else {
            return Outcome::Expired(Expiry::Reset);
        };
        let subject = visitor.subject.as_ref();
        let member = subject.map(|subject| self.entry.members.get(subject).unwrap_or_default());
        let is_repeat = |used: PassUse| {
            used.by == visitor.claimant
                && member.as_ref().is_none_or(|member| member.number == Some(used.ticket.number))
                && self.is_live(used.ticket)
        };
        match pass.used {
            Some(used) if is_repeat(used) => return Outcome::Returned(used.ticket),
            Some(_) => return Outcome::Refused(Refusal::LinkUsed),
            None => {}
        }
        if let Some(refusal) = self.refuse_any_pass() {
            return refusal;
        }
        if member.as_ref().is_some_and(|member| member.blocked) {
            return Outcome::Refused(Refusal::Blocked);
        }

        let as_member =
            member.as_ref().and_then(|member| member.number).map(|number| self.ticket_of(number));
        let own = as_member.into_iter().chain(visitor.ticket).find(|&ticket| self.is_live(ticket));
        let Some(number) = own.map(|ticket| ticket.number).or_else(|| self.issue(true, at)) else {
            return Outcome::Refused(Refusal::OutOfTickets);
        };
        if let Some((subject, member)) = subject.zip(member)
            && member.number != Some(number)
        {
            self.entry.members.set(subject, member.with_ticket(number, self.sessions_of(&member)));
        }
        let networks =
            visitor.ticket.filter(|ticket| ticket.number == number).unwrap_or_default().networks;
        if self.put_first(TicketId { networks, ..self.ticket_of(number) }, at) {
            let used = PassUse { by: visitor.claimant, ticket: self.ticket_of(number), at: at.now };
            self.entry.passes.set(Pass { used: Some(used), ..pass });
        }
        Outcome::Returned(self.ticket_of(number))
    }

    /// Says why no pass works now, if none does.
    fn refuse_any_pass(&self) -> Option<Outcome> {
        match self.phase() {
            Phase::Closed(closure) => Some(Outcome::Closed(closure)),
            phase if !phase.takes_joins() || self.line.queue.is_pre_queue() => {
                Some(Outcome::TooEarly)
            }
            _ => self.is_order_pending().then_some(Outcome::Refused(Refusal::OrderPending)),
        }
    }

    /// Whether a pass would work now for this ticket's holder, and would get them in sooner.
    pub(super) fn would_pass_help(&self, ticket: TicketId) -> bool {
        let is_better_off = match self.account(ticket) {
            // Only a member's ticket is blocked for good, and a pass refuses a blocked member.
            (Account::Expired(reason), _) => reason != Expiry::Blocked,
            (Account::Swept, _) => true,
            (_, place) => self.door.needs_slot(place) && !self.line.queue.has_pass(place),
        };
        let is_guarding = !self.event.settings.has_stood_down(self.clock.now());
        is_better_off && is_guarding && self.refuse_any_pass().is_none()
    }

    /// Takes the ticket to the front. Returns false if it needs no pass, since it is in or first already.
    fn put_first(&mut self, ticket: TicketId, at: &Moment) -> bool {
        let (account, place) = self.account(ticket);
        let needs_pass = account == Account::Swept || self.door.needs_slot(place);
        let is_helped = needs_pass && self.line.queue.give_pass(place);
        self.check_in(ticket.number, at.short_sleep(), at);
        is_helped
    }
}
