//! One turn of the Room. Every command runs through [`Room::turn`], which alone knows the order of steps.

use std::rc::Rc;

use super::call_line::move_line;
use super::clock::HEARTBEAT;
use super::frozen_ranks::FrozenRanks;
use super::head::Announcement;
use super::moment::Moment;
use super::peak::Peak;
use super::queue::Queue;
use super::records::RoomChanges;
use super::state::Room;
use crate::engine::base::draw::{Draw, Placing};
use crate::engine::base::durable::Step;
use crate::engine::base::ids::Revision;
use crate::engine::base::time::{Instant, MINUTE, Millis};
use crate::engine::protocol::batch::Batch;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::telemetry::GateNews;
use crate::engine::protocol::timetable::GRACE;
use crate::engine::protocol::timing::MAX_SNAPSHOT_AGE;
use crate::engine::settings::event::Event;
use crate::engine::settings::event_settings::Settings;
use crate::engine::settings::order::Order;
use crate::engine::settings::pacing::Queueing;
use crate::engine::settings::state::Phase;

/// The Directory sends a change within seconds of the Room's consent. After this long it has been
/// lost for good, as in a rollback, and the Room takes joins again.
const LONGEST_WAIT_FOR_CHANGE: Millis = 10 * MINUTE;

/// What came of a turn.
pub type RoomStep<T> = Step<T, RoomChanges>;

/// Who has started a turn, which decides how much of it is run.
pub(super) enum Caller<'a> {
    Visitors(&'a Batch),
    /// An operator who changes something.
    Operator,
    /// The Directory, with the event's settings.
    Directory(Rc<Event>),
    /// An operator, a scrape or the Notifier, which only looks.
    Reader,
    /// The Room itself, with a page of ranks that it has fetched.
    Board,
    Alarm,
}

impl Room {
    /// Runs one turn. `prepare` comes before slots are given, and `answer` after. Returns what
    /// `answer` does, and the snapshot at the end of the turn.
    pub(super) fn turn<P, T>(
        &mut self,
        caller: Caller,
        now: Instant,
        prepare: impl FnOnce(&mut Self, &Moment) -> P,
        answer: impl FnOnce(&mut Self, P, &Moment) -> T,
    ) -> RoomStep<(T, Rc<Snapshot>)> {
        self.catch_up(&caller, now);
        self.hear(&caller);
        self.pacer.advance(&self.event.settings, self.clock.now());
        let at = &self.moment();
        self.door.refill(0, at);

        // Silence may mean that visitors cannot get through. So people are found absent only while others
        // are being heard, or by the alarm once every visitor has had time to poll.
        let (finds_absent, moves_queue) = match caller {
            Caller::Visitors(_) => (true, true),
            Caller::Alarm => (self.is_deserted(), self.is_deserted()),
            Caller::Operator | Caller::Directory(_) => (false, true),
            Caller::Reader | Caller::Board => (false, false),
        };
        self.door.end_expired_sessions(&mut self.estimates, at);
        self.receipts.forget_old(at.now);
        if finds_absent {
            self.find_absent(at);
        }

        let prepared = prepare(self, at);
        if moves_queue {
            self.door.give_slots(&mut self.queue, &self.claimed_ranks, &mut self.estimates, at);
        }
        let known = self.queue.last();
        let reply = answer(self, prepared, at);
        if moves_queue {
            self.move_call_line(at);
        }

        self.watch_limits(at);

        // Only these callers' snapshots reach the edge, which tells visitors to sleep by them.
        let snapshot = self.snapshot();
        if matches!(caller, Caller::Visitors(_) | Caller::Operator) {
            self.sleepers.note_reply(&snapshot, known, at.now);
        }
        self.logbook.note_stats(self.stats());
        self.clock.set_beating(self.needs_heartbeat());
        self.announce();
        // The alarm always writes, so that after a crash the stored clock shows how long it lasted.
        let changes = self.take_changes(matches!(caller, Caller::Alarm));
        let snapshot = Snapshot {
            revision: self.revision,
            changed_at: self.announcement.revision,
            ..snapshot
        };
        Step { reply: (reply, Rc::new(snapshot)), changes, wake_at: self.wake_at() }
    }

    /// Moves every clock and meter up to `now`. Nothing here depends on how often it runs.
    fn catch_up(&mut self, caller: &Caller, now: Instant) {
        let reported_outage = if let Caller::Visitors(batch) = caller { batch.outage } else { 0 };
        let passed = self.clock.advance(now, self.phase() == Phase::Open, reported_outage);
        let at = &self.moment();
        if let Some(outage) = passed.outage {
            let shortest = at.settings().poll.min_ms;
            self.sleepers.excuse(self.queue.judged() + 1, outage, shortest, at.now);
            self.estimates.forget_shortage();
        }
        self.door.refill(passed.elapsed, at);
        self.peak.advance(passed.elapsed, at);
        self.door.count_silence(passed.reachable);
        self.estimates.decay(passed.elapsed);
        self.logbook.close_minute(at.now);
        // Versions follow the clock.
        self.awaited_version.take_if(|it| at.now - Instant(it.0) >= LONGEST_WAIT_FOR_CHANGE);
        self.fix_places_if_due();
    }

    /// Takes in what the caller has brought: signs of life and telemetry, or settings.
    fn hear(&mut self, caller: &Caller) {
        self.work.room_calls += u64::from(!matches!(caller, Caller::Board | Caller::Alarm));
        match caller {
            Caller::Visitors(batch) => {
                self.clock.note_visitors();
                self.logbook.note_telemetry(&batch.telemetry, self.clock.now());
                batch.telemetry.gate.iter().for_each(|news| self.hear_gate(news));
            }
            // A delayed, older version is ignored.
            Caller::Directory(event) if event.version > self.event.version => {
                if event.generation == self.event.generation {
                    self.change_settings(event.clone());
                } else {
                    self.start_afresh(event.clone());
                }
                self.fix_places_if_due();
            }
            _ => {}
        }
    }

    fn hear_gate(&mut self, GateNews { sample, walk_ins, .. }: &GateNews) {
        self.pacer.hear(sample);
        if self.event.settings.queueing == Queueing::AtPeak {
            self.peak.hear(walk_ins, &self.moment());
            self.door.count_walk_ins(walk_ins.started);
        }
    }

    fn change_settings(&mut self, event: Rc<Event>) {
        let at = &self.moment();
        let (current, next) = (at.settings(), &event.settings);
        // Slots given at a higher rate might never be able to start at the new one.
        if next.rate_per_minute < current.rate_per_minute {
            self.door.take_back_rate_slots(&mut self.queue, at);
        }
        self.logbook.note_changes(current, next);
        let shown = |it: &Settings| {
            (it.state, it.is_paused(), it.opening(), it.draw_at, it.message.clone())
        };
        if shown(next) != shown(current) {
            self.announcement.stage = None;
        }
        // With nobody in it, an event can be scheduled and ordered afresh.
        if self.joined() == 0 {
            if next.ranks_from() != current.ranks_from() {
                self.frozen_ranks = FrozenRanks::of(&event, self.clock.now());
            }
            self.queue = Queue::default();
            self.reserve_ranks();
        }
        self.awaited_version.take_if(|awaited| *awaited <= event.version);
        if next.queueing == Queueing::Always {
            self.peak = Peak::default();
        }
        self.event = event;
    }

    /// Forgets everyone, for a new generation. Revisions and the count of work go on rising.
    fn start_afresh(&mut self, event: Rc<Event>) {
        let mut fresh = Self::new(event, self.clock.now());
        fresh.revision = fresh.revision.max(self.revision);
        (fresh.work, fresh.work_at_start) = (self.work, self.work_at_start);
        fresh.awaited_version = self.awaited_version.filter(|it| *it > fresh.event.version);
        fresh.logbook.close_minute(self.clock.now());
        *self = fresh;
    }

    /// Ends the pre-queue, and makes the draw if there is one. It runs before any join is taken,
    /// so the draw is exact even if nothing ran at its time. An awaited change may move that time.
    fn fix_places_if_due(&mut self) {
        if self.are_places_due() && self.awaited_version.is_none() {
            let draw = Draw { seed: self.event.seed, entrants: self.queue.issued().0 };
            let is_draw = self.event.settings.order == Order::Draw;
            self.queue.fix(if is_draw { Placing::Drawn(draw) } else { Placing::InOrder });
            self.moves.follow_draw(self.queue.placing());
        }
    }

    pub(super) fn are_places_due(&self) -> bool {
        self.queue.is_pre_queue() && self.clock.now() >= self.event.settings.places_fixed_at()
    }

    /// Ends the turns and late windows that have run out, and works out who is overdue.
    fn find_absent(&mut self, at: &Moment) {
        if !self.clock.is_excusing_an_outage() {
            self.door.end_expired_turns(&mut self.queue, at);
            self.queue.expire_late(at.turn_time, at.late_window());
        }
        let first_asleep = self.sleepers.first_asleep(at.now);
        if !self.queue.is_pre_queue() {
            self.queue.judge(first_asleep, &self.claimed_ranks);
        }
    }

    fn move_call_line(&mut self, at: &Moment) {
        if !self.queue.is_pre_queue() {
            let demand = self.demand(at);
            let Self { queue, claimed_ranks, estimates, sleepers, .. } = self;
            move_line(queue, claimed_ranks, estimates, sleepers, demand, at);
        }
    }

    /// An `atPeak` event has a queue while it is full, or anyone has to wait.
    fn watch_limits(&mut self, at: &Moment) {
        let must_wait = || self.queue.without_slot(&self.claimed_ranks) > self.door.free_slots(at);
        if at.settings().queueing == Queueing::AtPeak
            && (self.door.free_under_cap(at) == 0 || must_wait())
        {
            self.peak.note_limit_reached(at);
        }
    }

    /// Notes a new phase, or the fixing of places, as something that every waiter is to be told.
    fn announce(&mut self) {
        let stage = Some((self.phase(), self.queue.is_pre_queue()));
        if self.announcement.stage != stage {
            self.announcement = Announcement { stage, revision: Revision(self.revision.0 + 1) };
        }
    }

    /// Whether everyone who polls when told would have been heard from by now.
    fn is_deserted(&self) -> bool {
        self.clock.silence() > self.event.settings.poll.max_ms + MAX_SNAPSHOT_AGE + GRACE
    }

    /// Whether someone could lose a turn, in which case the Room has to be able to tell that it was down, or
    /// the gate's figures are coming in, which the heartbeat stores.
    fn needs_heartbeat(&self) -> bool {
        let can_admit =
            self.event.settings.rate_per_minute > 0 || self.door.allowance().credits.left() > 0;
        let turns_run = self.door.admissions().has_turns_running()
            || self.queue.has_late_places()
            || (self.waiting() > 0 && can_admit);
        (self.phase() == Phase::Open && turns_run)
            || !self.queue.present().is_empty()
            || (self.waiting() > 0 && !self.is_deserted())
            || self.logbook.has_fresh_figures(self.clock.now())
    }

    fn wake_at(&self) -> Option<Instant> {
        let now = self.clock.now();
        let own = if self.clock.is_beating() {
            Some(now + HEARTBEAT)
        } else {
            // Only tidying is left, which can wait until there is a minute's worth.
            let due = [self.door.admissions().next_expiry(), self.receipts.next_expiry()];
            due.into_iter().flatten().min().map(|due| due + MINUTE)
        };
        own.into_iter().chain(self.frozen_ranks().and_then(|ranks| ranks.wake_at(now))).min()
    }
}
