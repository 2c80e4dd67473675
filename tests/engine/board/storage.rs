//! A Board whose storage fails keeps all of a change, or none of it.

use anteroom::engine::base::Code;
use anteroom::engine::board::Board;
use serde_json::json;

use crate::support::league::League;

#[test]
fn an_import_that_fails_at_any_write_leaves_no_trace_or_shows_nothing_until_it_is_finished() {
    let rows = (0..10_001).map(|it| format!("m{it},5\n"));
    let text = format!("member,score\n{}", String::from_iter(rows));
    let mut finished_later = 0;
    for writes in 0..8 {
        let mut league = League::new(json!({}));
        league.set("a", 1);
        league.table.writes_left.set(Some(writes));
        assert_eq!(league.import(&text).unwrap_err().code, Code::Unavailable);
        league.table.writes_left.set(None);
        assert_eq!(league.stats().members, 1);
        if league.read(|board, _, _| board.is_importing()) {
            assert_eq!(league.member("m0"), None);
            assert_eq!(league.write(json!({ "member": "b", "add": 1 }), None), Err(Board::busy()));
            assert_eq!(league.finish_import().unwrap()["members"], 10_002);
            assert_eq!(league.member("m10000").unwrap().rank, 10_001);
            finished_later += 1;
        } else {
            assert_eq!(league.top(), [("a".into(), 1)]);
        }
    }
    assert_eq!(finished_later, 4);
}

#[test]
fn a_write_that_fails_can_be_retried_under_its_key() {
    let (mut league, add) = (League::new(json!({})), json!({ "member": "a", "add": 1 }));
    league.table.writes_left.set(Some(0));
    assert_eq!(league.write(add.clone(), Some("key")).unwrap_err().code, Code::Unavailable);
    league.table.writes_left.set(None);
    assert_eq!(league.write(add, Some("key")).unwrap()["score"], 1);
}
