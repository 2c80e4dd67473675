//! A Room's parts, and what can be read from them together.

use std::rc::Rc;

use super::addresses::JoinsByAddress;
use super::admissions::{Admissions, PlaceState, Session};
use super::call_line::{Demand, countdown, timetable};
use super::claimed_ranks::ClaimedRanks;
use super::clock::Clock;
use super::door::Door;
use super::estimates::Estimates;
use super::frozen_ranks::FrozenRanks;
use super::head::{Announcement, Essentials, RoomHead};
use super::logbook::{Arrivals, Logbook};
use super::members::{Member, Members};
use super::moment::Moment;
use super::queue::Queue;
use super::receipts::Receipts;
use super::sleepers::Sleepers;
use crate::engine::base::draw::Placing;
use crate::engine::base::ids::{Generation, Number, Place, Revision, Version};
use crate::engine::base::time::Instant;
use crate::engine::protocol::batch::Expiry;
use crate::engine::protocol::room::{RoomWork, Stats};
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::settings::event::Event;
use crate::engine::settings::state::Phase;

#[derive(Debug)]
pub struct Room {
    pub(super) event: Rc<Event>,
    pub(super) clock: Clock,
    pub(super) queue: Queue,
    pub(super) door: Door,
    pub(super) sleepers: Sleepers,
    pub(super) estimates: Estimates,
    pub(super) frozen_ranks: Option<FrozenRanks>,
    pub(super) claimed_ranks: ClaimedRanks,
    pub(super) members: Members,
    pub(super) addresses: JoinsByAddress,
    pub(super) receipts: Receipts,
    pub(super) logbook: Logbook,
    pub(super) revision: Revision,
    pub(super) announcement: Announcement,
    /// The version of a change that the Room has consented to, and that has not arrived yet.
    pub(super) awaited_version: Option<Version>,
    /// In all, and when the Room was loaded.
    pub(super) work: RoomWork,
    pub(super) work_at_start: RoomWork,
    /// What storage holds: the version of the event, and the head. `None` if it holds nothing yet.
    pub(super) stored: Option<(Version, Essentials)>,
}

impl Room {
    pub fn new(event: Rc<Event>, now: Instant) -> Self {
        let head = RoomHead::new(&event, now);
        Self::assemble(event, head, Admissions::default(), Arrivals::default())
    }

    pub(super) fn assemble(
        event: Rc<Event>,
        head: RoomHead,
        admissions: Admissions,
        arrivals: Arrivals,
    ) -> Self {
        Self {
            event,
            clock: head.clock,
            queue: head.queue,
            door: Door::new(admissions, head.allowance, head.tally.door),
            sleepers: head.sleepers,
            estimates: head.estimates,
            frozen_ranks: head.frozen_ranks,
            claimed_ranks: ClaimedRanks::default(),
            members: Members::default(),
            addresses: JoinsByAddress::default(),
            receipts: Receipts::default(),
            logbook: Logbook::restore(head.logbook, arrivals),
            revision: head.revision,
            announcement: head.announcement,
            awaited_version: head.awaited_version,
            work: head.tally.work,
            work_at_start: head.tally.work,
            stored: None,
        }
    }

    /// Keeps the first numbers for the board's members, once all of them are known.
    pub(super) fn reserve_ranks(&mut self) {
        let ranks = self.frozen_ranks.as_ref().and_then(FrozenRanks::members).unwrap_or(0);
        self.claimed_ranks.set_ranks(ranks);
        self.queue.reserve(ranks);
    }

    pub fn event(&self) -> &Event {
        &self.event
    }

    pub fn frozen_ranks(&self) -> Option<&FrozenRanks> {
        self.frozen_ranks.as_ref()
    }

    pub fn placing(&self) -> &Placing {
        self.queue.placing()
    }

    pub fn phase(&self) -> Phase {
        self.event.settings.phase(self.clock.now())
    }

    pub(super) fn is_checked_in(&self, place: Place) -> bool {
        self.queue.present().contains(place)
    }

    pub fn stats(&self) -> Stats {
        let (admissions, counts) = (self.door.admissions(), self.door.counts());
        Stats {
            joined: self.joined(),
            waiting: self.waiting(),
            active: admissions.sessions(),
            admitted: counts.admitted,
            missed: counts.missed,
            released: counts.released,
            gave_up: (self.joined() + counts.unused)
                .saturating_sub(self.waiting() + counts.admitted),
            offered: admissions.slots(),
            available: self.door.allowance().credits.left(),
            held: self.logbook.held_connections(self.clock.now()),
            ranked: self.frozen_ranks().and_then(FrozenRanks::members),
            room_calls: self.work.room_calls,
            rows_written: self.work.rows_written,
        }
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let (at, queue, admissions) = (&self.moment(), &self.queue, self.door.admissions());
        let pace = self.door.pace(&self.estimates, at);
        Snapshot {
            generation: self.event.generation,
            version: self.event.version,
            revision: self.revision,
            changed_at: self.announcement.revision,
            phase: at.phase(),
            countdown: countdown(self.joined(), at),
            opens_in: at.opens_in(),
            placing: *queue.placing(),
            issued: queue.issued(),
            served: queue.served(),
            waiting: self.waiting(),
            spare_slots: self.door.free_slots(at).saturating_sub(queue.present().len()),
            timetable: timetable(queue, self.demand(at), at),
            pace,
            ended: admissions.ended().clone(),
            offered: admissions.offered().clone(),
            voided: queue.voided().clone(),
        }
    }

    pub(super) fn demand(&self, at: &Moment) -> Demand {
        Demand::new(
            self.door.pace(&self.estimates, at),
            self.door.free_slots(at),
            &self.queue,
            &self.estimates,
            at,
        )
    }

    pub(super) fn moment(&self) -> Moment {
        Moment {
            event: self.event.clone(),
            now: self.clock.now(),
            turn_time: self.clock.turn_time(),
        }
    }

    pub(super) fn joined(&self) -> u32 {
        self.queue.issued().0 - self.claimed_ranks.unclaimed_after(Place(0))
    }

    /// Everyone who is yet to start a session: those without a slot, and those who have one.
    pub(super) fn waiting(&self) -> u32 {
        self.queue.without_slot(&self.claimed_ranks) + self.door.admissions().slots()
    }

    pub(super) fn state_of(&self, place: Place) -> Option<PlaceState> {
        self.door.admissions().state(place)
    }

    /// The ticket's place, if the ticket is still good for something.
    pub(super) fn place_of(&self, generation: Generation, number: Number) -> Result<Place, Expiry> {
        let is_unclaimed = self.claimed_ranks.is_unclaimed(Place(number.0));
        if generation != self.event.generation || number > self.queue.issued() || is_unclaimed {
            return Err(Expiry::Reset);
        }
        if self.queue.voided().contains(Place(number.0)) {
            return Err(Expiry::Blocked);
        }
        let place = self.queue.placing().place_of(number);
        let too_late = self.queue.is_expired(place) && self.state_of(place).is_none();
        let expiry = self.door.admissions().expiry(place);
        expiry.or(too_late.then_some(Expiry::Late)).map_or(Ok(place), Err)
    }

    /// The place's session, if it is live.
    pub(super) fn session(&self, generation: Generation, place: Place) -> Result<Session, Expiry> {
        match self.state_of(place) {
            _ if generation != self.event.generation => Err(Expiry::Reset),
            Some(PlaceState::Session(session)) => Ok(session),
            _ => Err(Expiry::SessionEnded),
        }
    }

    /// How many sessions the member's tickets have bought, the latest included.
    pub(super) fn sessions_of(&self, member: Member) -> u32 {
        let has_had_session = member.number.is_some_and(|number| {
            let place = self.queue.placing().place_of(number);
            matches!(self.state_of(place), Some(PlaceState::Session(_)))
                || self.door.admissions().expiry(place) == Some(Expiry::SessionEnded)
        });
        member.earlier_sessions + u32::from(has_had_session)
    }

    pub(super) fn rank_of(&self, member: Member) -> Option<Place> {
        self.frozen_ranks()?.place_of(member.rank?, &self.event)
    }
}
