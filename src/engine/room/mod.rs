//! The Room: the one authority on an event's order, slots and sessions.
//!
//! Every command runs the same way. The Room catches up with the time that has passed, does what
//! it was asked, gives out the slots that it can, moves the call line, and says what to store.

mod addresses;
mod admissions;
mod allowance;
mod call_line;
mod clock;
mod deadlines;
mod estimates;
mod logbook;
mod members;
mod opening;
mod operations;
mod queue;
mod ranks;
mod records;
mod sleepers;
mod slots;
mod view;
mod visits;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use self::addresses::JoinsByAddress;
use self::admissions::Admissions;
use self::allowance::Allowance;
use self::clock::{Clock, HEARTBEAT};
use self::deadlines::Deadlines;
use self::estimates::Estimates;
use self::logbook::{Arrivals, Logbook, Observed};
use self::members::Member;
pub use self::members::Recalled;
use self::operations::AdmitReceipt;
use self::queue::Queue;
use self::ranks::ClaimedRanks;
pub use self::ranks::FrozenRanks;
pub use self::records::RoomChanges;
use self::records::Saved;
use self::sleepers::Sleepers;
use crate::engine::base::ids::{Place, Revision, Subject};
use crate::engine::base::time::{Instant, MINUTE, Millis, seconds};
use crate::engine::protocol::batch::{Batch, Op, Reply};
use crate::engine::protocol::history::Minute;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::timetable::GRACE;
use crate::engine::protocol::timing::MAX_SNAPSHOT_AGE;
use crate::engine::settings::event::Event;
use crate::engine::settings::event_settings::Settings;
use crate::engine::settings::state::Phase;

#[derive(Debug)]
pub struct Room {
    event: Rc<Event>,
    head: RoomHead,
    admissions: Admissions,
    claims: ClaimedRanks,
    /// `admit` orders already carried out, by idempotency key.
    receipts: Deadlines<String, AdmitReceipt>,
    /// Slot holders whom the rate keeps from starting, and when each is due back.
    held_back: BTreeMap<Place, Instant>,
    addresses: JoinsByAddress,
    /// Members whom the current command has changed.
    changed_members: BTreeMap<Subject, Member>,
    arrivals: Arrivals,
    observed: Observed,
    /// A minute of history that the current command has closed.
    finished_minute: Option<Minute>,
    saved: Saved,
}

/// The part of a Room that is stored as one row, so that a batch of joins costs one write.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RoomHead {
    revision: Revision,
    announcement: Announcement,
    clock: Clock,
    queue: Queue,
    sleepers: Sleepers,
    allowance: Allowance,
    estimates: Estimates,
    tally: Tally,
    logbook: Logbook,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    roll: Option<FrozenRanks>,
}

/// The last thing that every waiter had to be told, and at which revision.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Announcement {
    /// The phase, and whether places were pending. `None` after a change that is yet to be announced.
    stage: Option<(Phase, bool)>,
    revision: Revision,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Tally {
    admitted: u32,
    missed: u32,
    released: u32,
    room_calls: u64,
    rows_written: u64,
}

/// What came of a command. The changes must be durable before anyone sees the reply.
#[derive(Debug)]
#[must_use]
pub struct Step<T> {
    pub reply: T,
    pub changes: RoomChanges,
    /// The latest time at which [`Room::wake`] should be called, if nothing else happens.
    pub wake_at: Option<Instant>,
}

impl Room {
    pub fn new(event: Rc<Event>, now: Instant) -> Self {
        let head = RoomHead {
            // Generations follow the clock, so revisions keep rising when an event is made again.
            revision: Revision(event.generation.0),
            announcement: Announcement::default(),
            clock: Clock::new(now),
            queue: Queue::default(),
            sleepers: Sleepers::default(),
            allowance: Allowance::full(event.settings.burst()),
            estimates: Estimates::default(),
            tally: Tally::default(),
            logbook: Logbook::default(),
            roll: FrozenRanks::of(&event, now),
        };
        Self::assemble(event, head, Saved::nothing())
    }

    fn assemble(event: Rc<Event>, head: RoomHead, saved: Saved) -> Self {
        let (admissions, receipts, held_back, addresses, changed_members) = Default::default();
        let (claims, arrivals, observed, finished_minute) = Default::default();
        Self {
            event,
            head,
            admissions,
            claims,
            receipts,
            held_back,
            addresses,
            changed_members,
            arrivals,
            observed,
            finished_minute,
            saved,
        }
    }

    pub fn event(&self) -> &Event {
        &self.event
    }

    /// `recalled` holds the rows that [`Room::keys_for`] names.
    pub fn handle(&mut self, batch: &Batch, recalled: &Recalled, now: Instant) -> Step<Reply> {
        self.head.tally.room_calls += 1;
        self.catch_up(now, batch.outage);
        self.head.clock.note_visitors();
        self.note_telemetry(&batch.telemetry);
        self.review();
        // Everyone in the batch is seen before any slot is given, so its order does not matter.
        for op in &batch.ops {
            match *op {
                Op::Poll(generation, number) | Op::Push(generation, number) => {
                    self.check_in(generation, number)
                }
                Op::Leave(generation, place) => self.release(generation, place),
                _ => {}
            }
        }
        self.give_slots();
        let issued = self.head.queue.last();
        let outcomes = batch.ops.iter().map(|op| self.answer(op, recalled)).collect();
        self.move_line();
        self.note_sleepers(issued);
        self.finish(|room| Reply { outcomes, snapshot: room.snapshot(), age: 0 })
    }

    /// Takes new settings, or starts afresh for a new generation. A delayed, older one is ignored.
    pub fn configure(&mut self, event: Rc<Event>, now: Instant) -> Step<()> {
        self.head.tally.room_calls += 1;
        self.catch_up(now, 0);
        if event.version > self.event.version {
            if event.generation == self.event.generation {
                self.change_settings(event);
            } else {
                let RoomHead { revision, tally: Tally { room_calls, rows_written, .. }, .. } =
                    self.head;
                *self = Self::new(event, self.now());
                self.head.revision = self.head.revision.max(revision);
                self.head.tally = Tally { room_calls, rows_written, ..Tally::default() };
            }
        }
        self.carry_on();
        self.finish(|_| ())
    }

    /// The alarm. It may come late, or twice.
    ///
    /// Silence may mean that visitors cannot get through. So until all of them have had time to
    /// poll, the alarm only shows that the Room is alive, and judges nobody.
    pub fn wake(&mut self, now: Instant) -> Step<()> {
        self.catch_up(now, 0);
        if self.is_deserted() {
            self.carry_on();
        }
        self.saved.expire_head();
        self.finish(|_| ())
    }

    /// Storage knows best what a write cost.
    pub fn count_rows_written(&mut self, rows: u64) {
        self.head.tally.rows_written += rows;
    }

    fn settings(&self) -> &Settings {
        &self.event.settings
    }

    fn now(&self) -> Instant {
        self.head.clock.now()
    }

    pub fn phase(&self) -> Phase {
        self.settings().phase(self.now())
    }

    fn joined(&self) -> u32 {
        self.head.queue.issued().0 - self.claims.unclaimed_after(Place(0))
    }

    fn waiting(&self) -> u32 {
        self.head.queue.waiting(&self.claims) + self.admissions.slots()
    }

    /// Whether everyone who polls when told would have been heard from by now.
    fn is_deserted(&self) -> bool {
        let longest_silence = self.settings().poll.max_ms + MAX_SNAPSHOT_AGE + GRACE;
        self.head.clock.silence() > longest_silence
    }

    /// Moves every clock and meter up to `now`. Nothing here depends on how often it runs.
    fn catch_up(&mut self, now: Instant, reported_outage: Millis) {
        let is_open = self.phase() == Phase::Open;
        let passage = self.head.clock.advance(now, is_open, reported_outage);
        let RoomHead { clock, queue, sleepers, allowance, estimates, .. } = &mut self.head;
        if let Some(outage) = passage.outage {
            sleepers.excuse(queue.judged() + 1, outage, clock.now());
            estimates.forget_shortage();
        }
        allowance.refill(&self.event.settings, passage.elapsed, clock.now());
        estimates.decay(passage.elapsed);
        self.close_history_minute();
        self.fix_places_if_due();
    }

    /// Ends whatever has run out, and works out who is overdue.
    fn review(&mut self) {
        let now = self.now();
        self.end_expired_sessions();
        self.admissions.forget_ended(now);
        while self.receipts.pop_due(now.0).is_some() {}
        self.held_back.retain(|_, due| *due > now);

        if let Some(turn) = self.head.clock.running_turn_time() {
            let late = seconds(self.settings().late_seconds);
            self.head.tally.missed += self.admissions.lapse_slots(turn, late);
            self.admissions.forfeit_missed(turn);
            self.head.queue.expire_late(turn, late);
        }
        let first_asleep = self.head.sleepers.first_asleep(now);
        if !self.is_pre_queue() {
            self.head.queue.judge(first_asleep, &self.claims);
        }
    }

    /// A turn of the Room with no visitor in it.
    fn carry_on(&mut self) {
        self.fix_places_if_due();
        self.review();
        self.give_slots();
        self.move_line();
    }

    fn snapshot(&self) -> Rc<Snapshot> {
        let queue = &self.head.queue;
        Rc::new(Snapshot {
            generation: self.event.generation,
            version: self.event.version,
            revision: self.head.revision,
            changed_at: self.head.announcement.revision,
            phase: self.phase(),
            countdown: self.countdown(),
            opens_in: self.opens_in(),
            placing: *queue.placing(),
            issued: queue.issued(),
            served: queue.served(),
            waiting: self.waiting(),
            timetable: self.timetable(),
            pace: self.pace(),
            ended: self.admissions.ended().clone(),
            offered: self.admissions.offered().clone(),
            voided: queue.voided().clone(),
        })
    }

    fn finish<T>(&mut self, reply: impl FnOnce(&Self) -> T) -> Step<T> {
        self.close_history_minute();
        self.note_counts();
        let beating = self.needs_heartbeat();
        if self.head.clock.set_beating(beating) {
            self.saved.expire_head();
        }
        let stage = Some((self.phase(), self.is_pre_queue()));
        if self.head.announcement.stage != stage {
            self.head.announcement =
                Announcement { stage, revision: Revision(self.head.revision.0 + 1) };
            self.saved.expire_head();
        }
        let changes = self.take_changes();
        let wake_at = if beating {
            Some(self.now() + HEARTBEAT)
        } else {
            // Only tidying is left, which can wait until there is a minute's worth.
            let due = [self.admissions.next_expiry(), self.receipts.next_deadline().map(Instant)];
            due.into_iter().flatten().min().map(|due| due + MINUTE)
        };
        let wake_at =
            wake_at.into_iter().chain(self.roll().and_then(|roll| roll.wake_at(self.now()))).min();
        Step { reply: reply(self), changes, wake_at }
    }

    /// While someone could lose a turn, the Room has to be able to tell that it was down.
    fn needs_heartbeat(&self) -> bool {
        let can_admit =
            self.settings().rate_per_minute > 0 || self.head.allowance.credits.left() > 0;
        let turns_run = self.admissions.has_turns_running()
            || self.head.queue.has_late_places()
            || (self.waiting() > 0 && can_admit);
        (self.phase() == Phase::Open && turns_run) || (self.waiting() > 0 && !self.is_deserted())
    }
}
