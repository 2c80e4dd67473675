//! A Room with what the platform gives it: storage, an alarm, a Directory and a clock.

use std::collections::BTreeMap;
use std::rc::Rc;

use anteroom::engine::base::{
    Generation, Instant, MemoryTable, Millis, Number, Place, Problem, Revision, SECOND, Stored,
    Subject, Table, TicketId, open_table,
};
use anteroom::engine::protocol::{
    AdmitRequest, Batch, MemberAction, MemberStatus, Op, Operation, Outcome, RelaySetup, Reply,
    Report, RoomView, Stats, Subscription,
};
use anteroom::engine::room::{Room, RoomStep};
use anteroom::engine::settings::{Catalog, Change, Event};
use serde_json::Value;

use super::league::League;
use super::{START, catalog_with, changed, ops, with_boards};

/// Visitors are named by the numbers on their tickets.
pub struct Sale {
    pub room: Room,
    pub now: Instant,
    pub alarm: Option<Instant>,
    pub table: MemoryTable,
    /// How many rows the last command put or deleted.
    pub written: usize,
    catalog: Catalog,
}

impl Sale {
    pub fn new(settings: Value) -> Self {
        Self::of(catalog_with(settings).event("sale").unwrap().clone())
    }

    pub fn of(event: Rc<Event>) -> Self {
        let mut sale = Self::around(Room::new(event.clone(), START), MemoryTable::default(), START);
        sale.run(|room, _, now| room.configure(event, now));
        sale
    }

    pub fn from_rows(rows: BTreeMap<String, String>, now: Instant) -> Self {
        let table = MemoryTable::from(rows);
        open_table(&table, &Room::migrations()).unwrap();
        Self::around(Room::restore(&table).unwrap().unwrap(), table, now)
    }

    fn around(room: Room, table: MemoryTable, now: Instant) -> Self {
        let catalog =
            with_boards(Catalog::new(room.event().version, [Rc::new(room.event().clone())], []));
        Self { room, now, alarm: None, table, written: 0, catalog }
    }

    pub fn rows(&self) -> BTreeMap<String, String> {
        self.table.rows.borrow().clone()
    }

    pub fn generation(&self) -> Generation {
        self.room.event().generation
    }

    /// What a member is told who has that number already.
    pub fn returned(&self, number: u32) -> Outcome {
        Outcome::Returned(TicketId::new(self.generation(), Number(number)))
    }

    pub fn subscription(&self, visitor: u32) -> Subscription {
        let event = self.room.event();
        Subscription {
            id: 0,
            event: event.id.clone(),
            setup: RelaySetup::of(event),
            ticket_id: TicketId::new(event.generation, Number(visitor)),
            subject: None,
            new_ticket: None,
            seen: Revision(0),
            opened_at: self.now,
        }
    }

    pub fn stats(&mut self) -> Stats {
        self.operate(Operation::Stats).unwrap().stats
    }

    pub fn send(&mut self, ops: impl IntoIterator<Item = Op>) -> Reply {
        self.handle(&Batch { ops: ops.into_iter().collect(), ..Batch::default() })
    }

    pub fn handle(&mut self, batch: &Batch) -> Reply {
        self.run(|room, table, now| room.handle(batch, table, now).unwrap())
    }

    pub fn join_as(&mut self, subject: &str) -> Outcome {
        self.send([ops::join_as(Subject::new(subject), None)]).outcomes.remove(0)
    }

    pub fn manage(&mut self, subject: &str, action: MemberAction) -> MemberStatus {
        let subject = Subject::new(subject).unwrap();
        self.run(|room, table, now| room.manage(&subject, action, table, now).unwrap())
            .unwrap()
            .member
    }

    /// Books the copy of the board, and reads it if it is due.
    pub fn read_ranks(&mut self, league: &mut League) {
        let booking = self.room.frozen_ranks().unwrap().booking.clone();
        league.run(|board, _, _| Ok(board.book(&booking))).unwrap();
        while let Some(asked) = self.room.frozen_ranks().filter(|it| it.is_due(self.now)).cloned() {
            let page =
                league.run(|board, table, _| board.page(&booking, asked.pages, table)).unwrap();
            if page.is_last {
                league.run(|board, _, _| Ok(board.cancel(&booking))).unwrap();
            }
            self.run(|room, table, now| room.take_ranks(&asked, page, table, now).unwrap());
        }
    }

    pub fn operate(&mut self, operation: Operation) -> Result<Report, Problem> {
        self.run(|room, _, now| room.operate(operation, now))
    }

    pub fn inspect(&mut self, visitors: &[Number]) -> RoomView {
        self.run(|room, _, now| room.inspect(visitors, now))
    }

    pub fn join(&mut self, visitors: usize) {
        self.send(vec![ops::join(); visitors]);
    }

    pub fn poll(&mut self, visitor: u32) -> Outcome {
        self.send([ops::poll(self.generation(), Number(visitor))]).outcomes.remove(0)
    }

    pub fn leave(&mut self, visitor: u32) {
        self.send([ops::leave(self.generation(), Place(visitor))]);
    }

    pub fn admit(&mut self, request: AdmitRequest) {
        self.operate(Operation::Admit { request, idempotency_key: None }).unwrap();
    }

    /// Polls in one batch, and returns those who are in.
    pub fn poll_all(&mut self, visitors: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let generation = self.generation();
        let reply = self.send(visitors.into_iter().map(|it| ops::poll(generation, Number(it))));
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
        self.run(|room, _, now| room.wake(now));
    }

    /// The Room is gone for that long, and comes back with only what it stored.
    pub fn crash_for(&mut self, duration: Millis) {
        self.now = self.now + duration;
        self.room = Self::from_rows(self.rows(), self.now).room;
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
            self.run(|room, _, now| room.configure(event, now));
        }
    }

    pub fn run<T>(
        &mut self,
        command: impl FnOnce(&mut Room, &MemoryTable, Instant) -> RoomStep<T>,
    ) -> T {
        let step = command(&mut self.room, &self.table, self.now);
        self.written = self.table.write(&self.room.writes(step.changes)).unwrap() as usize;
        self.alarm = self.alarm.into_iter().chain(step.wake_at).min();
        step.reply
    }
}
