//! A Room with what the platform gives it: storage, an alarm, a Directory and a clock.

use std::collections::BTreeMap;
use std::rc::Rc;

use anteroom::engine::base::ids::{Generation, Number, Place, Subject};
use anteroom::engine::base::problem::Problem;
use anteroom::engine::base::storage::Record;
use anteroom::engine::base::time::{Instant, Millis, SECOND};
use anteroom::engine::protocol::batch::{Batch, Op, Outcome, Reply};
use anteroom::engine::protocol::room::{
    AdmitOrder, MemberAction, MemberStatus, Operation, Report, RoomView, Stats,
};
use anteroom::engine::room::{Recalled, Room, Step};
use anteroom::engine::settings::catalog::Catalog;
use anteroom::engine::settings::change::Change;
use serde_json::Value;

use super::league::League;
use super::{START, catalog_with, changed, with_boards};

/// Visitors are named by the numbers on their tickets.
pub struct Sale {
    pub room: Room,
    pub now: Instant,
    pub alarm: Option<Instant>,
    pub rows: BTreeMap<String, String>,
    /// How many rows the last command put or deleted.
    pub written: usize,
    catalog: Catalog,
}

impl Sale {
    pub fn new(settings: Value) -> Self {
        let catalog = catalog_with(settings);
        let room = Room::new(catalog.event("sale").unwrap().clone(), START);
        let mut sale = Self::around(room, BTreeMap::new(), START);
        sale.tell_room();
        sale
    }

    pub fn from_rows(rows: BTreeMap<String, String>, now: Instant) -> Self {
        let record = |(key, value)| Record { key, value };
        let records: Vec<_> = rows.clone().into_iter().map(record).collect();
        Self::around(Room::restore(&records).unwrap().unwrap(), rows, now)
    }

    fn around(room: Room, rows: BTreeMap<String, String>, now: Instant) -> Self {
        let catalog =
            with_boards(Catalog::new(room.event().version, [Rc::new(room.event().clone())], []));
        Self { room, now, alarm: None, rows, written: 0, catalog }
    }

    pub fn generation(&self) -> Generation {
        self.room.event().generation
    }

    pub fn stats(&mut self) -> Stats {
        self.operate(Operation::Stats).unwrap().stats
    }

    pub fn send(&mut self, ops: impl IntoIterator<Item = Op>) -> Reply {
        self.handle(&Batch { ops: ops.into_iter().collect(), ..Batch::default() })
    }

    pub fn handle(&mut self, batch: &Batch) -> Reply {
        let recalled = self.recall(Room::keys_for(batch));
        self.run(|room, now| room.handle(batch, &recalled, now))
    }

    pub fn join_as(&mut self, subject: &str) -> Outcome {
        self.send([Op::join(Subject::new(subject), None)]).outcomes.remove(0)
    }

    pub fn manage(&mut self, subject: &str, action: MemberAction) -> MemberStatus {
        let subject = Subject::new(subject).unwrap();
        let recalled = self.recall([Room::member_key(&subject)]);
        self.run(|room, now| room.manage(&subject, action, &recalled, now)).unwrap().member
    }

    /// Books the copy of the board, and reads it if it is due.
    pub fn enrol(&mut self, League { board, table, .. }: &mut League) {
        board.book(&self.room.roll().unwrap().booking, table).unwrap();
        while let Some(roll) = self.room.roll().filter(|roll| roll.is_due(self.now)).cloned() {
            let page = board.page(&roll.booking, roll.pages, table).unwrap();
            if page.is_last {
                board.cancel(&roll.booking, table).unwrap();
            }
            let recalled = self.recall(page.members.iter().map(|(it, _)| Room::member_key(it)));
            self.run(|room, now| room.enrol(&roll, page, &recalled, now));
        }
    }

    fn recall(&self, keys: impl IntoIterator<Item = String>) -> Recalled {
        let read = |key| self.rows.get(&key).map(|row| (key, serde_json::from_str(row).unwrap()));
        keys.into_iter().filter_map(read).collect()
    }

    pub fn operate(&mut self, operation: Operation) -> Result<Report, Problem> {
        self.run(|room, now| room.operate(operation, now))
    }

    pub fn inspect(&mut self, visitors: &[Number]) -> RoomView {
        self.run(|room, now| room.inspect(visitors, now))
    }

    pub fn join(&mut self, visitors: usize) {
        self.send(vec![Op::Join; visitors]);
    }

    pub fn poll(&mut self, visitor: u32) -> Outcome {
        self.send([Op::Poll(self.generation(), Number(visitor))]).outcomes.remove(0)
    }

    pub fn leave(&mut self, visitor: u32) {
        self.send([Op::Leave(self.generation(), Place(visitor))]);
    }

    pub fn admit(&mut self, order: AdmitOrder) {
        self.operate(Operation::Admit { order, idempotency_key: None }).unwrap();
    }

    /// Polls in one batch, and returns those who are in.
    pub fn poll_all(&mut self, visitors: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let generation = self.generation();
        let reply = self.send(visitors.into_iter().map(|it| Op::Poll(generation, Number(it))));
        let admitted = |outcome| match outcome {
            Outcome::Admitted(admission) => Some(admission.place.0),
            _ => None,
        };
        reply.outcomes.into_iter().filter_map(admitted).collect()
    }

    /// The visitors poll each second until they are in. Returns them in the order that they got in.
    pub fn play(&mut self, visitors: impl IntoIterator<Item = u32>, duration: Millis) -> Vec<u32> {
        let (mut waiting, mut inside) = (Vec::from_iter(visitors), Vec::new());
        for _ in 0..duration / SECOND {
            let admitted = self.poll_all(waiting.clone());
            waiting.retain(|visitor| !admitted.contains(visitor));
            inside.extend(admitted);
            self.pass(SECOND);
        }
        inside
    }

    /// Time passes, and alarms ring when they are due.
    pub fn pass(&mut self, duration: Millis) {
        let until = self.now + duration;
        while let Some(at) = self.alarm.filter(|at| *at <= until) {
            self.now = self.now.max(at);
            self.ring();
        }
        self.now = until;
    }

    pub fn ring(&mut self) {
        self.alarm = None;
        self.run(Room::wake);
    }

    /// The Room is gone for that long, and comes back with only what it stored.
    pub fn crash_for(&mut self, duration: Millis) {
        self.now = self.now + duration;
        self.room = Self::from_rows(self.rows.clone(), self.now).room;
    }

    pub fn patch(&mut self, patch: Value) {
        self.change(Change::Patch(patch));
    }

    pub fn change(&mut self, change: Change) {
        self.catalog = changed(&self.catalog, "sale", change).unwrap();
        self.tell_room();
    }

    fn tell_room(&mut self) {
        if let Ok(event) = self.catalog.event("sale").cloned() {
            self.run(|room, now| room.configure(event, now));
        }
    }

    fn run<T>(&mut self, command: impl FnOnce(&mut Room, Instant) -> Step<T>) -> T {
        let step = command(&mut self.room, self.now);
        let writes = self.room.writes(&step.changes);
        self.written = writes.put.len() + writes.delete.len();
        self.rows.retain(|key, _| !writes.delete_all && !writes.delete.contains(key));
        self.rows.extend(writes.put.into_iter().map(|record| (record.key, record.value)));
        self.alarm = self.alarm.into_iter().chain(step.wake_at).min();
        step.reply
    }
}
