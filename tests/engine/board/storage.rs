//! A Board whose storage fails keeps all of a change, or none of it.

use anteroom::engine::base::Code;
use serde_json::json;

use crate::support::league::League;

#[test]
fn an_import_that_fails_at_any_write_leaves_no_trace() {
    let mut league = League::new(json!({}));
    league.set("a", 1);
    let (before, rows) = (league.rows(), (0..20_001).map(|it| format!("m{it},5\n")));
    let text = format!("member,score\n{}", String::from_iter(rows));
    for writes in 0..3 {
        league.table.writes_left.set(Some(writes));
        assert_eq!(league.import(&text).unwrap_err().code, Code::Unavailable);
        assert_eq!((league.rows(), league.top()), (before.clone(), vec![("a".into(), 1)]));
    }
    league.table.writes_left.set(Some(3));
    assert_eq!(league.import(&text).unwrap()["members"], 20_002);
}

#[test]
fn a_write_that_fails_can_be_retried_under_its_key() {
    let (mut league, add) = (League::new(json!({})), json!({ "member": "a", "add": 1 }));
    league.table.writes_left.set(Some(0));
    assert_eq!(league.write(add.clone(), Some("key")).unwrap_err().code, Code::Unavailable);
    league.table.writes_left.set(None);
    assert_eq!(league.write(add, Some("key")).unwrap()["score"], 1);
}
