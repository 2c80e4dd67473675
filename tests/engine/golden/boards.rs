//! What a Board and a ranked Room store, and what is said to a Board.

use anteroom::engine::base::ids::Number;
use anteroom::engine::base::time::{MINUTE, Timestamp};
use anteroom::engine::protocol::batch::Outcome;
use anteroom::engine::protocol::board::{BoardReport, RankPage, ToBoard, Transfer};
use anteroom::engine::protocol::board_feed::{BoardQuery, BoardView, ViewerRequest};
use serde_json::{Value, json};

use super::messages::file;
use super::{assert_stable, stored_rows};
use crate::support::START;
use crate::support::league::League;
use crate::support::sale::Sale;

fn keyed_add() -> Value {
    json!({ "member": "b", "add": -1 })
}

/// The sale's copy has been frozen, and not read. Since then `c` has gone from last to first.
fn league_and_sale() -> (League, Sale) {
    let secret = json!({ "secret": "not a real secret ".repeat(2) });
    let mut league = League::new(json!({ "title": "Club", "invites": secret }));
    let sale = Sale::new(json!({
        "order": "ranked", "board": "club", "invites": secret, "opensAt": Timestamp(START + MINUTE),
    }));
    league.import("member,name,score\na,A,5\nb,,6\nc,,-1").unwrap();
    league.write(keyed_add(), Some("key")).unwrap();
    league.run(|board, _, _| Ok(board.book(&sale.room.frozen_ranks().unwrap().booking))).unwrap();
    league.set("c", 9);
    (league, sale)
}

#[test]
fn a_stored_board_keeps_its_format_and_carries_on() {
    let (built, mut sale) = league_and_sale();
    let mut league = League::from_rows(stored_rows("board", built.rows()), START);
    assert_eq!(league.write(keyed_add(), Some("key")).unwrap()["revision"], 2);
    assert_eq!(league.set("d", 5), json!({ "score": 5, "rank": 4, "revision": 4 }));
    sale.read_ranks(&mut league);
    assert_eq!(sale.join_as("c").number(), Some(Number(3)));
}

#[test]
fn a_stored_ranked_room_keeps_its_format_and_carries_on() {
    let (mut league, mut built) = league_and_sale();
    built.read_ranks(&mut league);
    built.join_as("b");
    let mut sale = Sale::from_rows(stored_rows("ranked-room", built.rows()), START);
    assert_eq!(sale.join_as("b"), Outcome::Returned(Number(2)));
    assert_eq!(["a", "d"].map(|it| sale.join_as(it).number().unwrap().0), [1, 4]);
    assert_eq!(sale.stats().joined, 3);
}

#[test]
fn messages_to_and_from_a_board_keep_their_format() {
    let (mut league, sale) = league_and_sale();
    let (listing, booking) = (json!(league.listing()), &sale.room.frozen_ranks().unwrap().booking);
    let generation = &listing["generation"];
    let look = json!({ "generation": generation, "since": 2, "members": ["a", "x"], "usage": {} });
    let asked = json!([
        { "configure": listing }, { "delete": 8 }, "stats", { "member": "a" }, { "look": look },
        { "write": [{ "member": "a", "name": "A", "scoring": { "add": 1 } }, "key"] },
        { "write": [{ "member": "a", "scoring": { "set": 1 } }, null] },
        { "write": [{ "member": "a", "scoring": "remove" }, null] },
        { "book": booking }, { "page": [booking, 0] }, { "cancel": booking },
    ]);
    let transfers =
        json!([{ "import": { "charset": "utf-8", "idempotencyKey": "key" } }, "export"]);
    let viewing = json!({ "board": "club", "generation": 7, "relays": 4, "member": "a", "follows": true, "isResync": false });
    assert_stable::<(Vec<ToBoard>, Vec<Transfer>, ViewerRequest)>(
        &file("to-board"),
        json!([asked, transfers, viewing]),
    );

    let view = league.view(&serde_json::from_value::<BoardQuery>(look).unwrap());
    let page = league.run(|board, table, _| board.page(booking, 0, table)).unwrap();
    let answers = json!([view, page, league.read(|board, _, now| board.report(now))]);
    assert_stable::<(BoardView, RankPage, BoardReport)>(&file("from-board"), answers);
}
