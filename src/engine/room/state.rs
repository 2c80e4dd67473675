//! A Room's parts, and what can be read from them together.

use std::rc::Rc;

use super::addresses::JoinsByAddress;
use super::admissions::{Admissions, PlaceState, Session};
use super::call_line::{Demand, countdown, timetable};
use super::claimed_ranks::ClaimedRanks;
use super::clock::Clock;
use super::code_uses::CodeUses;
use super::door::Door;
use super::estimates::Estimates;
use super::frozen_ranks::FrozenRanks;
use super::head::{Announcement, Essentials, RoomHead};
use super::logbook::Logbook;
use super::members::{Member, Members};
use super::moment::Moment;
use super::moves::Moves;
use super::network_counts::NetworkCounts;
use super::pacer::Pacer;
use super::passes::Passes;
use super::peak::Peak;
use super::queue::Queue;
use super::receipts::Receipts;
use super::sleepers::Sleepers;
use super::sweeps::Sweeps;
use crate::engine::base::draw::Placing;
use crate::engine::base::ids::{Browser, Generation, Number, Place, Revision, TicketId, Version};
use crate::engine::base::places::Places;
use crate::engine::base::time::{Instant, Timestamp};
use crate::engine::protocol::batch::Expiry;
use crate::engine::protocol::room::{RoomWork, Stats};
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::timetable::NEAR;
use crate::engine::protocol::vacancies::Vacancies;
use crate::engine::settings::event::Event;
use crate::engine::settings::pacing::Queueing;
use crate::engine::settings::state::Phase;

#[derive(Debug)]
pub struct Room {
    pub(super) event: Rc<Event>,
    pub(super) clock: Clock,
    pub(super) queue: Queue,
    pub(super) door: Door,
    pub(super) pacer: Pacer,
    pub(super) peak: Peak,
    pub(super) sleepers: Sleepers,
    pub(super) estimates: Estimates,
    pub(super) frozen_ranks: Option<FrozenRanks>,
    pub(super) claimed_ranks: ClaimedRanks,
    pub(super) members: Members,
    pub(super) moves: Moves,
    pub(super) passes: Passes,
    pub(super) code_uses: CodeUses,
    pub(super) network_counts: NetworkCounts,
    pub(super) sweeps: Sweeps,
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
        Self::assemble(event, head, Admissions::default())
    }

    pub(super) fn assemble(event: Rc<Event>, head: RoomHead, admissions: Admissions) -> Self {
        Self {
            event,
            pacer: Pacer::restore(head.slowed, head.clock.now()),
            peak: head.peak,
            clock: head.clock,
            queue: head.queue,
            door: Door::new(admissions, head.allowance, head.tally.door),
            sleepers: head.sleepers,
            estimates: head.estimates,
            frozen_ranks: head.frozen_ranks,
            claimed_ranks: ClaimedRanks::default(),
            members: Members::default(),
            moves: Moves::default(),
            passes: Passes::default(),
            code_uses: CodeUses::default(),
            network_counts: NetworkCounts::default(),
            sweeps: head.sweeps,
            addresses: JoinsByAddress::default(),
            receipts: Receipts::default(),
            logbook: Logbook::new(head.logbook),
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

    /// Whether pacing holds the rate down.
    pub fn is_slowed(&self) -> bool {
        self.pacer.slowed.is_some()
    }

    pub fn stats(&self) -> Stats {
        let (admissions, counts) = (self.door.admissions(), self.door.counts());
        let (joined, waiting) = (self.joined(), self.waiting());
        let (at, is_at_peak_only) =
            (&self.moment(), self.event.settings.queueing == Queueing::AtPeak);
        Stats {
            joined,
            waiting,
            active: admissions.sessions(),
            admitted: counts.admitted,
            missed: counts.missed,
            released: counts.released,
            gave_up: (joined + counts.unused).saturating_sub(waiting + counts.admitted),
            offered: admissions.slots(),
            available: self.door.allowance().credits.left(),
            held: self.logbook.held_connections(self.clock.now()),
            ranked: self.frozen_ranks().and_then(FrozenRanks::members),
            effective_rate_per_minute: Some(at.rate),
            slowed_since: self.pacer.slowed.map(|it| Timestamp(it.since)),
            at_peak: is_at_peak_only.then(|| !self.peak.is_quiet(at)),
            browsing: is_at_peak_only.then_some(at.browsing),
            forks: counts.forks,
            room_calls: self.work.room_calls,
            rows_written: self.work.rows_written,
        }
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let (at, queue, admissions) = (&self.moment(), &self.queue, self.door.admissions());
        let (ranks, served) = (&self.claimed_ranks, Place(queue.served_in_turn()));
        let (pace, free_slots) = (self.door.pace(&self.estimates, at), self.door.free_slots(at));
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
            ranks: ranks.ranks_after(Place(0)),
            served: served.0,
            waiting: self.waiting(),
            spare_slots: free_slots.saturating_sub(queue.present().len()),
            timetable: timetable(
                queue,
                ranks,
                Demand::new(pace, free_slots, queue, &self.estimates, at),
                at,
            ),
            pace,
            vacancies: Vacancies {
                ranks: ranks.ranks_after(served),
                unclaimed: ranks.unclaimed_after(served),
                no_shows: self.block_of_no_shows(at),
            },
            ended: admissions.ended().clone(),
            offered: admissions.offered().clone(),
            with_pass: queue.uncalled_with_pass(),
            voided: queue.voided().clone(),
            moved: self.moves.published().clone(),
            // Under `oneBrowser` that is all of them, as the edge knows.
            rotating: if at.settings().one_browser {
                Places::default()
            } else {
                admissions.rotating().clone()
            },
            swept: self.sweeps.networks().collect(),
            is_quiet: self.peak.is_quiet(at),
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

    /// How many tickets at the head of the queue an ETA can leave out. A block of no-shows takes only as
    /// long as finding it overdue does, however many it holds.
    pub(super) fn block_of_no_shows(&self, at: &Moment) -> u32 {
        // Those who poll early say nothing of those who have not had time to.
        if self.estimates.stalled_for(at.now) < NEAR {
            return 0;
        }
        let Some(first_here) = self.queue.first_after_odd_silence(&self.claimed_ranks) else {
            return 0;
        };
        let silent = self.queue.silent_before(first_here, &self.claimed_ranks);
        let pace = self.door.pace(&self.estimates, at);
        let stall = self.sleepers.awake_by(first_here) - at.now;
        silent.saturating_sub((pace.admitted_within(stall) / pace.turnout) as u32)
    }

    pub(super) fn moment(&self) -> Moment {
        let (rate, usual_rate) = self.pacer.rates(&self.event.settings);
        Moment {
            rate,
            usual_rate,
            browsing: self.peak.browsing(),
            kept_slots: self.queue.leapfrogged(&self.claimed_ranks),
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

    pub(super) fn has_moved_from(&self, place: Place, browser: Browser) -> bool {
        browser.moves < self.moves.times(place)
    }

    pub(super) fn is_live(&self, ticket: TicketId) -> bool {
        self.place_of(ticket.generation, ticket.number)
            .is_ok_and(|it| !self.has_moved_from(it, ticket.browser()))
    }

    /// The ticket that a number's holder should have now.
    pub(super) fn ticket_of(&self, number: Number) -> TicketId {
        let place = self.placing().place_of(number);
        TicketId {
            moves: self.moves.times(place),
            has_pass: self.queue.has_pass(place),
            ..TicketId::new(self.event.generation, number)
        }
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
