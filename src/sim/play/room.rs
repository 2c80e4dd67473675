//! Runs the Room on its machine: batches, alarms, operators' actions and crashes.

use std::cell::RefCell;
use std::rc::Rc;

use serde_json::{Value, json};

use super::senders::network;
use crate::engine::base::{
    CallError, Failure, Generation, Instant, MINUTE, MemoryTable, Millis, Number, SECOND, Stored,
    Table, Version,
};
use crate::engine::protocol::{
    Batch, Collection, MemberAction, OBJECT_TIMEOUT, Op, Operation, Rank, RankPage, Reply,
    SweepAction,
};
use crate::engine::room::{FrozenRanks, Room, RoomChanges, RoomStep};
use crate::engine::settings::{Change, Event, Phase, Settings};
use crate::sim::club;
use crate::sim::pool_machine::PoolMachine;
use crate::sim::scenario::{Action, START, Sabotage};
use crate::sim::world::{Happening, World};

impl World<'_> {
    pub(super) fn create_room(&mut self) {
        let event = self.event_for_room();
        self.machine.room = Some(Room::new(event.clone(), self.now));
        self.run(|room, _, now| room.configure(event, now));
    }

    /// The Room's answer to a batch, and how long it takes to give it.
    pub(super) fn reach_room(&mut self, mut batch: Batch) -> (Result<Reply, Failure>, Millis) {
        if self.now < self.machine.down_until {
            let takes = if self.machine.hangs { OBJECT_TIMEOUT } else { 0 };
            return (Err(CallError::TimedOut { object: "room" }.into()), takes);
        }
        let second = &mut self.measures.current;
        second.room_calls += 1;
        for op in &batch.ops {
            match op {
                Op::Join(_) => {}
                Op::Poll(..) | Op::Push(..) => second.room_polls += 1,
                _ => second.room_session_ops += 1,
            }
        }
        if self.is_sabotaged(Sabotage::UnnoticedOutage) {
            batch.outage = 0;
        }
        self.deliver_ranks();
        let mut reply = self.handle(&batch);
        if let Some(collection) = Collection::after(&batch, &reply) {
            self.measures.current.room_polls += collection.polls.ops.len() as u32;
            let polled = self.handle(&collection.polls);
            reply = collection.merge(reply, polled);
        }
        (Ok(reply), 0)
    }

    fn handle(&mut self, batch: &Batch) -> Reply {
        let loose = self.is_sabotaged(Sabotage::LooseCodes).then(|| with_more_uses(batch.clone()));
        let given = loose.as_ref().unwrap_or(batch);
        let reply =
            self.run(|room, table, now| room.handle(given, table, now).expect("readable rows"));
        let started = self.checkers.saw_batch(batch, &reply);
        self.measures.current.starts += started;
        self.started_in_pool += self.event.pool().map_or(0, |_| started);
        self.machine.timetable = Some(reply.snapshot.timetable);
        reply
    }

    pub(super) fn ring_alarm(&mut self, set_for: Instant) {
        if self.now < self.machine.down_until {
            return self
                .after(self.machine.down_until - self.now + SECOND, Happening::Alarm(set_for));
        }
        // An alarm that was replaced does not ring, unless alarms are misbehaving.
        if self.machine.alarm.take_if(|alarm| *alarm == set_for).is_some()
            || self.chance(self.scenario.faults.bad_alarms)
        {
            self.measures.current.alarms += 1;
            self.run(|room, _, now| room.wake(now));
            self.deliver_ranks();
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        // The Directory, like a careful operator, tries again until the Room is back.
        if self.now < self.machine.down_until {
            return self.after(self.machine.down_until - self.now, Happening::Action(action));
        }
        match action {
            Action::Patch(patch) => self.change(Change::Patch(patch)),
            Action::Reset => self.change(Change::Reset),
            Action::Admit(request) => {
                let operation = Operation::Admit { request, idempotency_key: None };
                self.run(|room, _, now| room.operate(operation, now)).expect("a valid request");
                self.checkers.saw_admit_request(request);
            }
            Action::Resize(capacity) => {
                self.origin.iter_mut().for_each(|origin| origin.capacity = capacity)
            }
            Action::Sweep(number) => {
                let action = SweepAction::Start(network(number));
                drop(
                    self.run(|room, table, now| {
                        room.sweep(action, table, now).expect("readable rows")
                    }),
                )
            }
            Action::Read => drop(self.run(|room, _, now| room.operate(Operation::Stats, now))),
            Action::Inspect(number) => drop(self.run(|room, _, now| room.inspect(&[number], now))),
            Action::Manage(rank, action) => {
                let member = club::member(rank).expect("a member's id");
                let _ = self.run(|room, table, now| {
                    room.manage(&member, action, table, now).expect("readable rows")
                });
                if action == MemberAction::Block {
                    self.checkers.saw_block(rank);
                }
            }
            Action::Crash { down_for, hangs } => {
                self.machine.stats = self.machine.stats();
                (self.machine.room, self.machine.awaited) = (None, None);
                (self.machine.down_until, self.machine.hangs) = (self.now + down_for, hangs);
                // It comes back on another machine.
                self.machine.skew = self.rng.u64(..=self.scenario.faults.skew);
                self.checkers.saw_outage(down_for);
                self.tamper_with_storage();
            }
        }
    }

    fn change(&mut self, change: Change) {
        let next = self.pool.map(|pool| pool.borrow_mut().next_version());
        let version = next.unwrap_or(Version(self.event.version.0 + 1));
        let mut event = Event { version, ..Event::clone(&self.event) };
        if let Change::Patch(patch) = change {
            let settings = event.own_settings().patched(&patch).expect("a valid patch");
            event = with_settings(&event, settings, self.pool);
        } else {
            (event.generation, event.seed) = (Generation(event.version.0), event.seed.for_part(1));
        }
        self.event = Rc::new(event);
        self.measures.current.directory_calls += 1;
        let event = &self.event;
        Rc::make_mut(&mut self.catalog).set_event(&event.id, Some(event.clone()), event.version);
        let event = self.event_for_room();
        self.run(|room, _, now| room.configure(event, now));
        self.checkers.saw_event(self.event.clone());
        self.follow_placing();
    }

    /// Gives the visitors their places, once the checkers have worked them out.
    fn follow_placing(&mut self) {
        if self.machine.placing != self.checkers.placing() {
            self.machine.placing = self.checkers.placing();
            self.visitors.take_places(self.event.generation, &self.machine.placing);
        }
    }

    /// Whether the Room could be admitting people now, had it anyone to admit.
    pub(super) fn room_is_open(&self) -> bool {
        self.machine.room.as_ref().is_some_and(|room| room.phase() == Phase::Open)
    }

    fn ranks_due(&self) -> Option<FrozenRanks> {
        let ranks = self.machine.room.as_ref()?.frozen_ranks()?;
        ranks.is_due(self.now + self.machine.skew).then(|| ranks.clone())
    }

    pub(super) fn run<T>(
        &mut self,
        command: impl FnOnce(&mut Room, &MemoryTable, Instant) -> RoomStep<T>,
    ) -> T {
        let now = self.now + self.machine.skew;
        let has_restarted = self.machine.room.is_none();
        let mut room = self.machine.room.take().unwrap_or_else(|| self.restore());
        let step = command(&mut room, &self.machine.table, now);
        if let Some(late) =
            self.machine.alarm_wanted.map(|at| now - at).filter(|late| *late > SECOND)
        {
            // The Room cannot tell an alarm that is late from an outage.
            self.checkers.saw_outage(late);
        }
        self.machine.alarm_wanted = step.wake_at;
        self.checkers.advance(now);
        if has_restarted {
            self.checkers.saw_restart();
        }
        self.follow_placing();
        self.store(&room, step.changes);
        self.machine.room = Some(room);
        if let Some(at) = step.wake_at.filter(|&at| self.machine.alarm.is_none_or(|set| at < set)) {
            self.set_alarm(at, at - now);
        }
        self.plan_pool_request();
        step.reply
    }

    fn restore(&self) -> Room {
        Room::restore(&self.machine.table).expect("readable rows").expect("a stored room")
    }

    /// Stores a command's changes. If the Room never crashes, only the rows that it reads back are written,
    /// since writing the others would take most of a large sale's time.
    fn store(&mut self, room: &Room, changes: RoomChanges) {
        self.measures.current.rows_written += changes.rows() as u32;
        let may_crash =
            self.scenario.actions.iter().any(|(_, action)| matches!(action, Action::Crash { .. }));
        let is_lost = self.is_sabotaged(Sabotage::LostWrites) && self.now - START > 10 * SECOND;
        let writes = if may_crash && !is_lost {
            room.writes(changes)
        } else {
            changes.writes_to_read_back()
        };
        self.machine.table.write(&writes).expect("a table in memory");
    }

    fn set_alarm(&mut self, at: Instant, delay: Millis) {
        self.measures.current.rows_written += 1;
        self.machine.alarm = Some(at);
        self.after(delay, Happening::Alarm(at));
        if self.chance(self.scenario.faults.bad_alarms) {
            let late = self.rng.u64(..MINUTE);
            self.after(delay + late, Happening::Alarm(at));
            // Half the time the first ring is lost, so that the alarm is late instead of double.
            if self.rng.bool() {
                self.machine.alarm = Some(at + late);
                self.after(delay + late, Happening::Alarm(at + late));
            }
        }
    }

    fn event_for_room(&self) -> Rc<Event> {
        let settings = &self.event.settings;
        let loosened = match self.scenario.sabotage {
            Some(Sabotage::LooseCap) => {
                json!({ "maxActive": settings.max_active.map(|cap| cap + 1) })
            }
            Some(Sabotage::LooseRate) => {
                json!({ "ratePerMinute": settings.rate() * 21 / 20 })
            }
            Some(Sabotage::LongTurns) => json!({ "turnSeconds": settings.turn_seconds * 10 }),
            _ => return self.event.clone(),
        };
        Rc::new(Event {
            settings: settings.patched(&loosened).expect("a valid patch"),
            ..(*self.event).clone()
        })
    }

    fn tamper_with_storage(&mut self) {
        let storage = self.machine.table.rows.get_mut();
        match self.scenario.sabotage {
            Some(Sabotage::ForgottenSessions) => storage
                .retain(|key, value| !key.starts_with("spent/") && !value.contains("tokensUntil")),
            Some(Sabotage::UnnoticedOutage) => {
                let mut head: Value =
                    serde_json::from_str(&storage["head"]).expect("a stored head");
                head["clock"]["beating"] = json!(false);
                storage.insert("head".into(), head.to_string());
            }
            _ => {}
        }
    }

    /// Gives the Room its copy of the board, if that is due. No two scores are equal.
    fn deliver_ranks(&mut self) {
        let Some(asked) = self.ranks_due() else { return };
        let ranks = self.scenario.members();
        let line = |rank| (club::member(Number(rank)), Rank { rank, higher: rank - 1, equal: 1 });
        let page =
            RankPage { members: (1..=ranks).map(line).collect(), is_last: true, revision: None };
        self.checkers.saw_ranks(ranks);
        self.run(|room, table, now| {
            room.take_ranks(&asked, page, table, now).expect("readable rows")
        });
    }
}

/// Gives an event these settings of its own, and works in those of its pool if they name one.
pub(super) fn with_settings(
    event: &Event,
    settings: Settings,
    pool: Option<&RefCell<PoolMachine>>,
) -> Event {
    let mut pool = pool.map(RefCell::borrow_mut);
    let listing = pool.as_ref().map(|pool| &pool.listing).filter(|_| settings.pool.is_some());
    let event = event.with_settings(settings, listing);
    pool.iter_mut().for_each(|pool| pool.note_event(&event));
    event
}

fn with_more_uses(mut batch: Batch) -> Batch {
    for op in &mut batch.ops {
        if let Op::Join(joiner) = op
            && let Some(code) = &mut joiner.code
        {
            code.uses += 1;
        }
    }
    batch
}
