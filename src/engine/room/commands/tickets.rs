//! What every feature does with a ticket: find out how it stands, issue it, check it in and void it.

use super::{Moment, Room};
use crate::engine::base::{Generation, Millis, Number, Place, TicketId};
use crate::engine::protocol::{Account, Expiry, TicketFacts};
use crate::engine::room::door::admissions::Session;
use crate::engine::room::limits::MAX_PRESENT;

impl Room {
    /// Says what is true of a ticket, and which place it is for.
    pub(super) fn account(&self, ticket: TicketId) -> (Account, Place) {
        let (facts, place) = self.facts(ticket);
        (Account::of(facts), place)
    }

    pub(super) fn facts(&self, ticket: TicketId) -> (TicketFacts, Place) {
        let found = self.place_of(ticket.generation, ticket.number);
        let place = found.unwrap_or_else(|_| self.placing().place_of(ticket.number));
        let facts = TicketFacts {
            expiry: found.err(),
            has_moved_on: ticket.moves < self.moves.times(place),
            has_session: self.door.session(place).is_some(),
            has_pass: self.line.queue.has_pass(place),
            is_from_swept_network: self.sweeps.cover_ticket(ticket.number, ticket.networks),
            phase: self.phase(),
            is_pre_queue: self.line.queue.is_pre_queue(),
        };
        (facts, place)
    }

    /// Finds the ticket's place, or says why the ticket is no longer good for anything.
    pub(super) fn place_of(&self, generation: Generation, number: Number) -> Result<Place, Expiry> {
        let queue = &self.line.queue;
        let is_unclaimed = self.line.ranks.is_unclaimed(Place(number.0));
        if generation != self.event.generation || number > queue.issued() || is_unclaimed {
            return Err(Expiry::Reset);
        }
        if let Some(reason) = Expiry::of_voided(number, queue.voided(), queue.superseded()) {
            return Err(reason);
        }
        let place = queue.placing().place_of(number);
        let is_too_late = queue.is_expired(place) && self.door.state(place).is_none();
        let expiry = self.door.admissions().expiry(place);
        expiry.or(is_too_late.then_some(Expiry::Late)).map_or(Ok(place), Err)
    }

    /// Whether the ticket is still good, or will be once its sweep is lifted.
    pub(super) fn is_live(&self, ticket: TicketId) -> bool {
        !matches!(self.account(ticket).0, Account::Expired(_))
    }

    /// The ticket that the visitor with this number should have now.
    pub(super) fn ticket_of(&self, number: Number) -> TicketId {
        let place = self.placing().place_of(number);
        TicketId {
            moves: self.moves.times(place),
            has_pass: self.line.queue.has_pass(place),
            ..TicketId::new(self.event.generation, number)
        }
    }

    /// Finds the place's live session, or says why there is none.
    pub(super) fn session(&self, generation: Generation, place: Place) -> Result<Session, Expiry> {
        if generation != self.event.generation {
            return Err(Expiry::Reset);
        }
        self.door.session(place).ok_or(Expiry::SessionEnded)
    }

    /// Whether new tickets have to wait. Either the ranks are still being read, or a change is on its way
    /// that was allowed only because nobody had joined, or because the draw had not been made.
    pub(super) fn is_order_pending(&self) -> bool {
        let awaits_change = self.entry.awaited_version.is_some();
        self.frozen_ranks().is_some_and(|ranks| ranks.members().is_none())
            || (awaits_change && (self.line.joined() == 0 || self.are_places_due()))
    }

    /// Hands out the next number, unless there are none left.
    pub(super) fn issue(&mut self, must_wait: bool, at: &Moment) -> Option<Number> {
        let number = self.line.queue.issue()?;
        self.figures.arrivals.note_number(number, must_wait, at.now);
        Some(number)
    }

    /// Notes that a visitor is here, and will be heard again within `silence`.
    pub(super) fn check_in(&mut self, number: Number, silence: Millis, at: &Moment) {
        let Ok(place) = self.place_of(self.event.generation, number) else { return };
        let queue = &mut self.line.queue;
        // Anyone who checks in may become a missed turn, so those that the door has no space for count here.
        let taken = queue.present().len() + self.door.excess_admissions();
        let has_space = taken < MAX_PRESENT || queue.has_pass(place);
        if self.door.needs_slot(place) && has_space && queue.check_in(place) {
            self.door.clear(place);
            self.door.estimates.saw_check_in();
        }
        if queue.is_checked_in(place) {
            self.door.hear(place, silence, at);
        }
    }

    /// Ends a ticket, and frees its slot or its session.
    pub(super) fn void(&mut self, number: Number, reason: Expiry, at: &Moment) {
        let place = self.line.queue.void(number, reason);
        self.door.release(place, at);
        self.door.clear(place);
    }
}
