//! Passes: support issues one as a link, and whoever opens that link goes first.
//!
//! A pass works once. The browser that used it gets the same answer again, in case the first was lost.

use super::{Caller, Moment, Room, RoomStep};
use crate::engine::base::{Generation, Instant, Number, PassId, Problem};
use crate::engine::protocol::{Expiry, Outcome, PassHolder, Refusal};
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
                && member.is_none_or(|member| member.number == Some(used.ticket.number))
                && self.is_live(used.ticket)
        };
        match (pass.used, at.phase()) {
            (Some(used), _) if is_repeat(used) => return Outcome::Returned(used.ticket),
            (Some(_), _) => return Outcome::Refused(Refusal::LinkUsed),
            (_, Phase::Closed(closure)) => return Outcome::Closed(closure),
            _ if !at.phase().takes_joins() || self.line.queue.is_pre_queue() => {
                return Outcome::TooEarly;
            }
            _ if self.is_order_pending() => return Outcome::Refused(Refusal::OrderPending),
            _ if member.unwrap_or_default().blocked => return Outcome::Refused(Refusal::Blocked),
            _ => {}
        }

        let as_member =
            member.and_then(|member| member.number).map(|number| self.ticket_of(number));
        let own = as_member.into_iter().chain(visitor.ticket).find(|&ticket| self.is_live(ticket));
        let Some(number) = own.map(|ticket| ticket.number).or_else(|| self.issue(true, at)) else {
            return Outcome::Refused(Refusal::OutOfTickets);
        };
        if let Some((subject, member)) = subject.zip(member)
            && member.number != Some(number)
        {
            self.entry.members.set(subject, member.with_ticket(number, self.sessions_of(member)));
        }
        if self.put_first(number, at) {
            let used = PassUse { by: visitor.claimant, ticket: self.ticket_of(number), at: at.now };
            self.entry.passes.set(Pass { used: Some(used), ..pass });
        }
        Outcome::Returned(self.ticket_of(number))
    }

    /// Takes the ticket to the front. Returns false if it needs no pass, since it is in or first already.
    fn put_first(&mut self, number: Number, at: &Moment) -> bool {
        let place = self.placing().place_of(number);
        let is_helped = self.door.needs_slot(place) && self.line.queue.give_pass(place);
        self.check_in(number, at.short_sleep(), at);
        is_helped
    }
}
