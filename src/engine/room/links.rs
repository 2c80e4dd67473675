//! The Room's answers to links: a pass, and a move to another device.
//!
//! Each works once. The browser that used one gets the same answer again, in case the first was lost.

use super::admissions::PlaceState;
use super::members::Member;
use super::moment::Moment;
use super::moves::Move;
use super::passes::{IssuedPass, PassUse};
use super::state::Room;
use crate::engine::base::ids::{Claimant, Number, TicketId};
use crate::engine::base::networks::Network;
use crate::engine::protocol::batch::{Expiry, Outcome, PassHolder, Refusal};
use crate::engine::settings::state::Phase;

impl Room {
    pub(super) fn move_place(&mut self, from: TicketId, by: Claimant, at: &Moment) -> Outcome {
        let place = match self.place_of(from.generation, from.number) {
            Ok(place) => place,
            Err(reason) => return Outcome::Expired(reason),
        };
        let next =
            Move { number: from.number, times: from.moves.saturating_add(1), by, at: at.now };
        match self.moves.latest(place).copied() {
            Some(last) if (last.times, last.by) == (next.times, by) => {}
            Some(last) if last.times != from.moves => return Outcome::Refused(Refusal::LinkUsed),
            _ if self.moves.try_add(place, next) => {
                if let Some(PlaceState::Session(session)) = self.state_of(place) {
                    self.door.set_holder(place, session.chain.restarted(), Network::default());
                }
            }
            _ => return Outcome::Refused(Refusal::TooManyMoves),
        }
        Outcome::Holds(self.ticket_of(from.number))
    }

    /// Puts the holder's own ticket first, or a new one if they have none that is live.
    pub(super) fn use_pass(&mut self, holder: &PassHolder, at: &Moment) -> Outcome {
        let issued =
            self.passes.get(holder.pass).filter(|_| holder.generation == self.event.generation);
        let Some(pass) = issued else { return Outcome::Expired(Expiry::Reset) };
        let member = holder.subject.as_ref().map(|it| self.members.get(it).unwrap_or_default());
        match (pass.used, at.phase()) {
            (Some(used), _) if self.is_repeat(used, holder.claimant, member) => {
                return Outcome::Holds(used.ticket);
            }
            (Some(_), _) => return Outcome::Refused(Refusal::LinkUsed),
            (_, Phase::Closed(closure)) => return Outcome::Closed(closure),
            _ if !at.phase().takes_joins() || self.queue.is_pre_queue() => {
                return Outcome::TooEarly;
            }
            _ if self.is_order_pending() => return Outcome::Refused(Refusal::OrderPending),
            _ if member.is_some_and(|it| it.blocked) => return Outcome::Refused(Refusal::Blocked),
            _ => {}
        }
        let of_member = member.and_then(|it| it.number).map(|it| self.ticket_of(it));
        let own = of_member.into_iter().chain(holder.ticket).find(|it| self.is_live(*it));
        let Some(number) = own.map(|it| it.number).or_else(|| self.issue(true, at)) else {
            return Outcome::Refused(Refusal::OutOfTickets);
        };
        if let Some((subject, member)) =
            holder.subject.clone().zip(member).filter(|(_, it)| it.number != Some(number))
        {
            let earlier_sessions = self.sessions_of(member);
            self.members.set(subject, Member { number: Some(number), earlier_sessions, ..member });
        }
        if self.put_first(number, at) {
            let used = PassUse { by: holder.claimant, ticket: self.ticket_of(number), at: at.now };
            self.passes.set(IssuedPass { used: Some(used), ..pass });
        }
        Outcome::Holds(self.ticket_of(number))
    }

    /// Whether the pass's own user asks again, and the ticket is still of use to them.
    fn is_repeat(&self, used: PassUse, by: Claimant, member: Option<Member>) -> bool {
        used.by == by
            && member.is_none_or(|it| it.number == Some(used.ticket.number))
            && self.is_live(used.ticket)
    }

    /// Returns false for someone who has no need of a pass, since they are in or are first already.
    fn put_first(&mut self, number: Number, at: &Moment) -> bool {
        let place = self.placing().place_of(number);
        let is_waiting = matches!(self.state_of(place), None | Some(PlaceState::Missed { .. }));
        let is_helped = is_waiting && self.queue.give_pass(place);
        self.check_in(self.event.generation, number, at.settings().poll.soon().longest, at);
        is_helped
    }
}
