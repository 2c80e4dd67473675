//! What a Board and a ranked Room store, and what is said to a Board.

use anteroom::engine::base::{MINUTE, Number, Timestamp};
use anteroom::engine::board::Board;
use anteroom::engine::room::Room;
use serde_json::{Value, json};

use super::stored_rows;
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
    let mut league = League::from_rows(stored_rows::<Board>("board", built.rows()), START);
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
    let mut sale = Sale::from_rows(stored_rows::<Room>("ranked-room", built.rows()), START);
    assert_eq!(sale.join_as("b"), sale.returned(2));
    assert_eq!(["a", "d"].map(|it| sale.join_as(it).number().unwrap().0), [1, 4]);
    assert_eq!(sale.stats().joined, 3);
}
