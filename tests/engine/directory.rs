//! The Directory's protocol: what it asks before a change, and how it gets a change to its object.

use std::collections::BTreeMap;
use std::rc::Rc;

use anteroom::engine::base::{
    Code, HOUR, MINUTE, Millis, Number, Placing, Problem, SECOND, Seed, Timestamp, Version,
};
use anteroom::engine::directory::{Directory, PendingChange, Question};
use anteroom::engine::protocol::{BoardStats, Outcome, Refusal};
use anteroom::engine::settings::{CatalogItem, Change, Event, Order};
use serde_json::{Value, json};

use crate::support::league::League;
use crate::support::object::Object;
use crate::support::ops;
use crate::support::sale::Sale;
use crate::support::{START, id, plain_edit};

/// A Directory, and the Room of its one event, with calls between them made by hand.
struct Deployment {
    directory: Object<Directory>,
    sale: Sale,
    board_members: u32,
    seeds: u8,
}

fn sale_item() -> CatalogItem {
    CatalogItem::Event(id("sale"))
}

fn pending(item: CatalogItem, change: Change) -> PendingChange {
    PendingChange::new(plain_edit(item, change))
}

fn patch(patch: Value) -> PendingChange {
    pending(sale_item(), Change::Patch(patch))
}

fn ranked() -> Value {
    json!({ "order": "ranked", "board": "club", "invites": { "secret": "not a real secret ".repeat(2) }, "opensAt": Timestamp(START + HOUR) })
}

fn draw_in(delay: Millis) -> Value {
    json!({ "order": "draw", "opensAt": Timestamp(START + delay) })
}

impl Deployment {
    fn new(mut settings: Value) -> Self {
        settings["ratePerMinute"] = json!(0);
        let directory = Object::from_rows(BTreeMap::new(), START);
        let mut this = Self { directory, sale: Sale::new(json!({})), board_members: 1, seeds: 100 };
        let board = CatalogItem::Board(id("club"));
        this.store(&mut pending(board.clone(), Change::Put(json!({})))).unwrap();
        this.update(&board);
        this.change(pending(sale_item(), Change::Put(settings))).unwrap();
        this
    }

    fn event(&mut self) -> Rc<Event> {
        self.directory.read(|it, _, _| it.catalog().event("sale").unwrap().clone())
    }

    /// Takes a change one step on. Returns whether it is stored.
    fn step(&mut self, change: &mut PendingChange) -> Result<bool, Problem> {
        (self.directory.now, self.seeds) = (self.sale.now, self.seeds + 1);
        let seed = Seed([self.seeds; 32]);
        match self.directory.run(|it, _, now| Ok(it.advance(change, seed, now)?))? {
            None => return Ok(true),
            Some(Question::Room(_, operation)) => {
                change.hear_room(&self.sale.operate(operation)?)?
            }
            Some(Question::BoardStats(id)) => change.hear_board(
                id,
                &BoardStats { members: self.board_members, ..BoardStats::default() },
            )?,
        }
        Ok(false)
    }

    /// Returns how many questions it took.
    fn store(&mut self, change: &mut PendingChange) -> Result<usize, Problem> {
        let mut questions = 0;
        while !self.step(change)? {
            questions += 1;
        }
        Ok(questions)
    }

    fn change(&mut self, mut change: PendingChange) -> Result<usize, Problem> {
        self.store(&mut change).inspect(|_| self.update(&sale_item()))
    }

    fn update(&mut self, item: &CatalogItem) {
        let catalog = self.directory.read(|it, _, _| it.catalog().clone());
        let version = catalog.version_of(item);
        if let CatalogItem::Event(id) = item
            && let Ok(event) = catalog.event(id.as_str())
        {
            self.sale.run(|room, _, now| room.configure(event.clone(), now));
        }
        self.directory.run(|it, _, _| Ok(it.confirm(item, version))).unwrap();
        self.unshared().into_iter().for_each(|version| self.confirm_shared(version));
    }

    fn unshared(&mut self) -> Option<Version> {
        self.directory.read(|it, _, _| it.unshared())
    }

    fn confirm_shared(&mut self, version: Version) {
        self.directory.run(|it, _, _| Ok(it.confirm_shared(version))).unwrap();
    }

    /// Rings the Directory's alarm when it is due, and returns the items that it wants to send again.
    fn ring(&mut self) -> Vec<CatalogItem> {
        let at = self.directory.alarm.take().unwrap();
        self.sale.pass(at - self.sale.now);
        self.directory.now = self.sale.now;
        self.directory.run(|it, _, now| Ok(it.wake(now))).unwrap()
    }

    fn join(&mut self) -> Outcome {
        self.sale.send([ops::join()]).outcomes.remove(0)
    }
}

#[test]
fn a_change_that_cannot_reorder_anyone_asks_nobody() {
    let mut it = Deployment::new(json!({}));
    assert_eq!(it.change(patch(json!({ "state": "off" }))), Ok(0));
    assert_eq!(it.ring(), []);
    assert_eq!(it.directory.alarm, None);
}

#[test]
fn a_change_is_sent_again_until_it_is_confirmed_even_after_a_restart() {
    let mut it = Deployment::new(json!({}));
    it.store(&mut patch(json!({ "stock": 5 }))).unwrap();
    assert_eq!(it.ring(), [sale_item()]);
    it.directory.restart();
    assert_eq!(it.ring(), [sale_item()]);
    it.update(&sale_item());
    assert_eq!((it.ring(), it.sale.room.event().settings.stock), (vec![], Some(5)));
}

#[test]
fn a_late_confirmation_does_not_cover_a_newer_change() {
    let mut it = Deployment::new(json!({}));
    it.store(&mut patch(json!({ "stock": 5 }))).unwrap();
    let sent = it.directory.read(|it, _, _| it.catalog().version_of(&sale_item()));
    it.store(&mut patch(json!({ "stock": 4 }))).unwrap();
    it.directory.run(|it, _, _| Ok(it.confirm(&sale_item(), sent))).unwrap();
    assert_eq!(it.ring(), [sale_item()]);
}

#[test]
fn the_relays_are_told_of_every_change_but_stock_until_all_have_the_latest() {
    let mut it = Deployment::new(json!({}));
    it.store(&mut patch(json!({ "stock": 5 }))).unwrap();
    assert_eq!(it.unshared(), None);

    it.store(&mut patch(json!({ "routes": ["/a"] }))).unwrap();
    let first = it.unshared().unwrap();
    it.store(&mut pending(sale_item(), Change::Reset)).unwrap();
    it.confirm_shared(first);
    it.directory.restart();
    assert_eq!(it.unshared(), Some(it.event().version));
    it.update(&sale_item());
    assert_eq!((it.ring(), it.directory.alarm), (vec![], None));
}

#[test]
fn a_change_that_storage_refuses_is_not_in_the_catalog() {
    let mut it = Deployment::new(json!({}));
    it.directory.table.writes_left.set(Some(0));
    assert_eq!(it.change(patch(json!({ "stock": 5 }))).unwrap_err().code, Code::Unavailable);
    assert_eq!(it.event().settings.stock, None);
}

#[test]
fn the_order_cannot_change_once_someone_has_joined() {
    let mut it = Deployment::new(json!({}));
    it.join();
    assert_eq!(it.change(patch(ranked())).unwrap_err().code, Code::WouldReorder);
    assert_eq!(it.event().settings.order, Order::Fifo);
    assert_eq!(it.join().number(), Some(Number(2)));
}

#[test]
fn nobody_joins_between_a_rooms_consent_and_the_change() {
    let (mut it, mut change) = (Deployment::new(json!({})), patch(draw_in(HOUR)));
    assert_eq!(it.step(&mut change), Ok(false));
    assert_eq!(it.join(), Outcome::Refused(Refusal::OrderPending));
    it.sale.crash_for(SECOND);
    assert_eq!(it.join(), Outcome::Refused(Refusal::OrderPending));

    assert_eq!(it.change(change), Ok(0));
    assert_eq!(it.join().number(), Some(Number(1)));
    assert_eq!(*it.sale.room.placing(), Placing::Pending);
}

#[test]
fn a_room_takes_joins_again_if_the_change_that_it_consented_to_is_lost() {
    let mut it = Deployment::new(json!({}));
    it.ring();
    it.step(&mut patch(draw_in(HOUR))).unwrap();
    it.directory.restart();
    assert_eq!(it.ring(), []);
    assert_eq!(it.ring(), [sale_item()]);
    it.update(&sale_item());
    assert_eq!(it.join().number(), Some(Number(1)));
    assert_eq!(it.event().settings.order, Order::Fifo);
}

#[test]
fn consent_is_asked_again_if_another_change_comes_first() {
    let (mut it, mut change) = (Deployment::new(json!({})), patch(draw_in(HOUR)));
    it.step(&mut change).unwrap();
    it.change(patch(json!({ "stock": 5 }))).unwrap();
    assert_eq!(it.join().number(), Some(Number(1)));
    assert_eq!(it.change(change).unwrap_err().code, Code::WouldReorder);
}

#[test]
fn a_change_that_is_overtaken_three_times_is_given_up() {
    let (mut it, mut change) = (Deployment::new(json!({})), patch(draw_in(HOUR)));
    for stock in 1..=3 {
        it.step(&mut change).unwrap();
        it.change(patch(json!({ "stock": stock }))).unwrap();
    }
    assert_eq!(it.change(change).unwrap_err().code, Code::Unavailable);
}

#[test]
fn a_published_seed_outlives_every_edit_before_the_draw() {
    let edits =
        [json!({ "stock": 99 }), draw_in(HOUR), draw_in(MINUTE - 100), json!({ "order": "fifo" })];
    for (edit, joiners) in edits.into_iter().zip([3, 3, 3, 0]) {
        let mut it = Deployment::new(draw_in(MINUTE));
        let published = it.event().seed;
        it.sale.join(joiners);
        it.sale.pass(MINUTE - 700);
        it.change(patch(edit.clone())).unwrap();
        assert_eq!(it.event().seed, published, "{edit}");
    }
}

#[test]
fn a_draw_that_is_put_off_at_the_last_moment_is_not_made_meanwhile() {
    let (mut it, mut change) = (Deployment::new(draw_in(MINUTE)), patch(draw_in(HOUR)));
    it.sale.join(3);
    it.sale.pass(MINUTE - 1);
    it.step(&mut change).unwrap();
    it.sale.pass(SECOND);
    assert_eq!(it.sale.send([]).snapshot.placing, Placing::Pending);
    it.change(change).unwrap();
    assert_eq!(it.join().number(), Some(Number(4)));
    assert_eq!(*it.sale.room.placing(), Placing::Pending);
}

#[test]
fn a_seed_that_has_been_revealed_is_never_used_for_another_draw() {
    for change in [patch(draw_in(HOUR)), pending(sale_item(), Change::Reset)] {
        let mut it = Deployment::new(draw_in(MINUTE));
        let revealed = it.event().seed;
        it.sale.pass(MINUTE);
        it.change(change).unwrap();
        assert_ne!(it.event().seed, revealed);
    }
}

#[test]
fn an_event_cannot_be_ranked_by_an_empty_board() {
    let mut it = Deployment { board_members: 0, ..Deployment::new(json!({})) };
    assert_eq!(it.change(patch(ranked())).unwrap_err().detail, "board: club has no members");
}

#[test]
fn a_board_is_deleted_only_once_its_events_have_their_ranks() {
    let mut it = Deployment::new(ranked());
    let delete = || pending(CatalogItem::Board(id("club")), Change::Delete);
    assert_eq!(it.store(&mut delete()).unwrap_err().code, Code::BoardInUse);
    it.sale.read_ranks(&mut League::new(json!({})));
    assert_eq!(it.store(&mut delete()), Ok(1));
}

#[test]
fn a_reset_that_arrives_after_a_rooms_consent_does_not_let_anyone_join() {
    let mut it = Deployment::new(json!({}));
    it.store(&mut pending(sale_item(), Change::Reset)).unwrap();
    it.step(&mut patch(draw_in(HOUR))).unwrap();
    it.update(&sale_item());
    assert_eq!(it.join(), Outcome::Refused(Refusal::OrderPending));
}

#[test]
fn a_room_that_never_hears_from_the_directory_again_waits_ten_minutes() {
    let mut it = Deployment::new(json!({}));
    it.step(&mut patch(draw_in(HOUR))).unwrap();
    it.sale.pass(10 * MINUTE + SECOND);
    assert_eq!(it.join().number(), Some(Number(1)));
}

/// For the golden file: an event and a board, an unconfirmed change, and a promise to a Room.
pub fn directory_with_every_kind_of_row() -> BTreeMap<String, String> {
    let mut it = Deployment::new(json!({}));
    it.store(&mut patch(json!({ "stock": 5 }))).unwrap();
    it.step(&mut patch(draw_in(HOUR))).unwrap();
    it.directory.rows()
}
