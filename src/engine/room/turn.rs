//! Every command runs through [`Room::turn`], which alone knows the sequence of steps.
//!
//! Everywhere but in the name of that function, a *turn* is how long a visitor at the front is waited for.

use std::rc::Rc;

use super::changes::RoomChanges;
use super::clock::{HEARTBEAT, Moment};
use super::door::admissions::PaidBy;
use super::entry::members::FrozenRanks;
use super::line::head_start::HeadStart;
use super::line::queue::Queue;
use super::load::peak::Peak;
use super::state::{Announcement, Room};
use crate::engine::base::{Draw, Instant, MINUTE, Placing, Revision, Step};
use crate::engine::protocol::{Batch, GRACE, GateNews, MAX_SNAPSHOT_AGE, Snapshot};
use crate::engine::settings::{Event, Order, Phase, Queueing, Settings};

/// What came of a command.
pub type RoomStep<T> = Step<T, RoomChanges>;

/// Who has sent a command, which decides how many of the steps are run.
pub(super) enum Caller<'a> {
    Visitors(&'a Batch),
    /// An operator who changes something.
    Operator,
    /// The Directory, with the event's settings.
    Directory(Rc<Event>),
    /// An operator, a scrape of metrics or the Notifier, who leaves the queue as it is.
    Reader,
    /// The Room itself, with a page of ranks that it has fetched from a Board.
    Board,
    /// The Room itself, with a request to its Pool or the answer to one.
    Pool,
    Alarm,
}

impl Caller<'_> {
    pub fn operator(only_reads: bool) -> Self {
        if only_reads { Self::Reader } else { Self::Operator }
    }
}

impl Room {
    /// Runs one command. `prepare` comes before slots are given, and `answer` after. Returns what `answer`
    /// does, and the snapshot at the end.
    pub(super) fn turn<P, T>(
        &mut self,
        caller: Caller,
        now: Instant,
        prepare: impl FnOnce(&mut Self, &Moment) -> P,
        answer: impl FnOnce(&mut Self, P, &Moment) -> T,
    ) -> RoomStep<(T, Rc<Snapshot>)> {
        let was_open = self.phase() == Phase::Open;
        self.catch_up(&caller, now);
        let has_stayed_open = was_open && self.phase() == Phase::Open;
        self.hear(&caller);
        let settings = &self.event.settings;
        self.pacer.advance(settings.rate(), settings.own_pacing(), self.clock.now());
        let at = &self.moment();
        self.door.fit_limits(at);
        if !has_stayed_open && at.phase() == Phase::Open {
            let last = self.line.queue.last();
            self.line.head_start = (self.waiting() > 0).then(|| HeadStart::new(last, at));
        }

        // Silence may mean that visitors cannot get through. So people are found absent only while others
        // are being heard, or by the alarm once every visitor has had time to poll.
        let (finds_absent, moves_queue) = match caller {
            Caller::Visitors(_) => (true, true),
            Caller::Alarm => (self.is_deserted(), self.is_deserted()),
            Caller::Operator | Caller::Directory(_) | Caller::Pool => (false, true),
            Caller::Reader | Caller::Board => (false, false),
        };
        self.door.end_expired_sessions(at);
        if finds_absent {
            self.find_absent(at);
        }

        let prepared = prepare(self, at);
        if moves_queue {
            self.door.give_slots(&mut self.line, at);
        }
        self.door.forecast_turnover(self.peak.visits.ends(), at);
        let last_before_joins = self.line.queue.last();
        let reply = answer(self, prepared, at);
        if moves_queue && !self.line.queue.is_pre_queue() {
            self.move_call_line(at);
        }
        self.watch_limits(at);

        // Only these callers' snapshots reach the edge, which tells visitors to sleep by them.
        let mut snapshot = self.snapshot();
        if matches!(caller, Caller::Visitors(_) | Caller::Operator) {
            self.line.sleepers.note_reply(&snapshot, last_before_joins, at.now);
        }
        self.figures.note_stats(self.stats());
        self.clock.beating = self.needs_heartbeat();
        self.announce();
        // The alarm always writes, so that after a crash the stored clock shows how long it lasted.
        let changes = self.take_changes(matches!(caller, Caller::Alarm));
        self.revision.0 += u64::from(changes.writes_head);
        snapshot.revision = self.revision;
        snapshot.changed_at = self.announcement.revision;
        Step { reply: (reply, Rc::new(snapshot)), changes, wake_at: self.wake_at() }
    }

    /// Runs a command that does all of its work before slots are given.
    pub(super) fn run<T>(
        &mut self,
        caller: Caller,
        now: Instant,
        work: impl FnOnce(&mut Self, &Moment) -> T,
    ) -> RoomStep<(T, Rc<Snapshot>)> {
        self.turn(caller, now, work, |_, done, _| done)
    }

    /// Runs a command that has no work of its own, and returns the snapshot.
    pub(super) fn refresh(&mut self, caller: Caller, now: Instant) -> RoomStep<Rc<Snapshot>> {
        self.run(caller, now, |_, _| ()).map(|((), snapshot)| snapshot)
    }

    /// Takes new settings, or starts afresh for a new generation.
    pub fn configure(&mut self, event: Rc<Event>, now: Instant) -> RoomStep<()> {
        self.refresh(Caller::Directory(event), now).map(drop)
    }

    /// Runs the alarm, which may come late, or twice.
    pub fn wake(&mut self, now: Instant) -> RoomStep<()> {
        self.refresh(Caller::Alarm, now).map(drop)
    }

    /// Moves every clock and meter up to `now`. Nothing here depends on how often it runs.
    fn catch_up(&mut self, caller: &Caller, now: Instant) {
        let reported_outage = if let Caller::Visitors(batch) = caller { batch.outage } else { 0 };
        let elapsed = self.clock.advance(now, self.phase() == Phase::Open, reported_outage);
        let at = &self.moment();
        if let Some(outage) = elapsed.outage {
            let first = self.line.queue.judged() + 1;
            self.line.sleepers.excuse(first, outage, at.settings().poll.min_ms, at.now);
            self.door.estimates.forget_shortage();
        }
        self.door.advance(&elapsed, at);
        self.peak.advance(elapsed.total, at);
        self.figures.close_minute(at.now);
        self.entry.give_up_on_lost_change(at.now);
        self.fix_places_if_due();
    }

    /// Takes in what the caller has brought: signs of life and telemetry, or settings.
    fn hear(&mut self, caller: &Caller) {
        let is_call = !matches!(
            caller,
            Caller::Board
                | Caller::Pool
                | Caller::Alarm
                | Caller::Visitors(Batch { is_collection: true, .. })
        );
        self.door.tally.work.room_calls += u64::from(is_call);
        match caller {
            Caller::Visitors(batch) => {
                self.clock.note_visitors();
                self.door.grant.iter_mut().for_each(|grant| grant.note_joins(batch.joins()));
                self.figures.note_telemetry(&batch.telemetry, self.clock.now());
                if let Some(news) = &batch.telemetry.gate {
                    self.hear_gate(news);
                }
            }
            // A delayed, older version is ignored.
            Caller::Directory(event) if event.version > self.event.version => {
                let [current, next] = [&self.event, event].map(|of| of.settings.webhook.as_ref());
                self.webhook.follow(current, next, self.clock.now());
                if event.generation == self.event.generation {
                    self.change_settings(event.clone());
                } else {
                    self.start_afresh(event.clone());
                }
                self.entry.awaited_version.take_if(|awaited| *awaited <= event.version);
                self.fix_places_if_due();
            }
            _ => {}
        }
    }

    fn hear_gate(&mut self, GateNews { sample, walk_ins, .. }: &GateNews) {
        match &mut self.door.grant {
            Some(grant) if self.event.settings.pacing.is_some() => grant.sample.absorb(sample),
            _ => self.pacer.hear(sample),
        }
        if self.event.settings.queueing == Queueing::AtPeak {
            let arrivals = self.peak.hear(walk_ins, &self.moment());
            self.door.count_walk_ins(arrivals);
        }
    }

    fn change_settings(&mut self, event: Rc<Event>) {
        let at = &self.moment();
        let current = at.settings();
        let next = &event.settings;
        // Slots given at a higher rate might never be able to start at the new one.
        if next.rate() < current.rate() {
            self.door.take_back_slots(&[PaidBy::Rate], &mut self.line.queue, at);
        }
        self.follow_pool(&event, at);
        self.figures.note_changes(current, next);
        if shown_to_visitors(next) != shown_to_visitors(current) {
            self.announcement.stage = None;
        }
        // With nobody in it, an event can be scheduled and ordered afresh.
        if self.line.joined() == 0 {
            if next.ranks_from() != current.ranks_from() {
                self.entry.frozen_ranks = FrozenRanks::of(&event, at.now);
            }
            self.line.queue = Queue::default();
            self.reserve_ranks();
        }
        if next.queueing == Queueing::Always {
            self.peak = Peak::default();
        }
        self.event = event;
    }

    /// Forgets everyone, for a new generation. Revisions and the count of work go on rising.
    fn start_afresh(&mut self, event: Rc<Event>) {
        self.follow_pool(&event, &self.moment());
        let old = std::mem::replace(self, Self::new(event, self.clock.now()));
        self.revision = self.revision.max(old.revision);
        self.entry.awaited_version = old.entry.awaited_version;
        self.door.tally.work = old.door.tally.work;
        self.door.grant = old.door.grant;
        self.webhook = old.webhook;
        self.figures.work_at_start = old.figures.work_at_start;
        self.figures.close_minute(self.clock.now());
    }

    /// Ends the pre-queue, and makes the draw if there is one. It runs before any join is taken,
    /// so the draw is exact even if nothing ran at its time. An awaited change may move that time.
    fn fix_places_if_due(&mut self) {
        if self.are_places_due() && self.entry.awaited_version.is_none() {
            let draw = Draw { seed: self.event.seed, entrants: self.line.queue.issued().0 };
            let is_draw = self.event.settings.order == Order::Draw;
            self.line.queue.fix(if is_draw { Placing::Drawn(draw) } else { Placing::InOrder });
            self.moves.follow_draw(self.line.queue.placing());
        }
    }

    /// Ends the turns and late windows that have run out, and works out who is overdue.
    fn find_absent(&mut self, at: &Moment) {
        if !self.clock.is_excusing_an_outage() {
            self.door.end_expired_turns(&mut self.line.queue, at);
            self.line.queue.expire_late(at.turn_time, at.late_window());
        }
        self.line.find_overdue(at.now);
    }

    /// Keeps up the queue of an `atPeak` event for as long as the event is full, or anyone has to wait.
    fn watch_limits(&mut self, at: &Moment) {
        let must_wait = || {
            self.line.head_start.is_some() || self.line.without_slot() > self.door.free_slots(at)
        };
        if at.settings().queueing == Queueing::AtPeak
            && (self.door.free_under_cap(at) == 0 || must_wait())
        {
            self.peak.note_limit_reached(at);
        }
    }

    /// Notes a new phase, or the end of the pre-queue, as something that every waiting visitor is told.
    fn announce(&mut self) {
        let stage = Some((self.phase(), self.line.queue.is_pre_queue()));
        if self.announcement.stage != stage {
            self.announcement = Announcement { stage, revision: Revision(self.revision.0 + 1) };
        }
    }

    /// Whether nobody has been heard for so long that every visitor who is still there would have polled.
    fn is_deserted(&self) -> bool {
        self.clock.silence() > self.event.settings.poll.max_ms + MAX_SNAPSHOT_AGE + GRACE
    }

    /// Whether the alarm has to ring every few seconds. While someone could lose a turn, a missed heartbeat
    /// is how the Room tells that it was down. The heartbeat also stores the figures that the gate sends.
    fn needs_heartbeat(&self) -> bool {
        let can_admit = self.event.settings.rate() > 0 || self.door.credits().left() > 0;
        let turns_run = self.door.admissions().has_turns_running()
            || self.line.queue.has_late_places()
            || (self.waiting() > 0 && can_admit);
        (self.phase() == Phase::Open && turns_run)
            || !self.line.queue.present().is_empty()
            || (self.waiting() > 0 && !self.is_deserted())
            || self.figures.has_fresh_gate_news(self.clock.now())
    }

    fn wake_at(&self) -> Option<Instant> {
        let now = self.clock.now();
        let own = if self.clock.beating {
            Some(now + HEARTBEAT)
        } else {
            // Only tidying is left, which can wait until there is a minute's worth.
            self.door.next_expiry().map(|due| due + MINUTE)
        };
        let for_ranks = self.frozen_ranks().and_then(|ranks| ranks.wake_at(now));
        [own, for_ranks, self.wake_for_pool_at()].into_iter().flatten().min()
    }
}

/// The settings that a waiting visitor can see.
fn shown_to_visitors(settings: &Settings) -> impl PartialEq {
    (settings.state, settings.is_paused(), settings.opening(), settings.draw_at, &settings.message)
}
