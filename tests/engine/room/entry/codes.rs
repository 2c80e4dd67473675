//! What the Room makes of access codes, which is a count of their uses.

use anteroom::engine::base::{Claimant, Number, SECOND};
use anteroom::engine::protocol::{AccessCode, CodeId, GoodCode, Joiner, Op, Outcome, Refusal};
use serde_json::json;

use crate::support::ops;
use crate::support::sale::Sale;

const USED_UP: Outcome = Outcome::Refused(Refusal::CodeUsedUp);

pub fn join_with(code: &str, uses: u32, browser: &str) -> Op {
    let (id, claimant) =
        (CodeId::of(AccessCode::new(code).unwrap().as_str()), Some(Claimant::of(browser)));
    Joiner { code: Some(GoodCode { id, uses, claimant }), ..Joiner::default() }.into()
}

fn sale() -> Sale {
    Sale::new(json!({ "codes": { "required": true }, "ratePerMinute": 0 }))
}

#[test]
fn a_code_has_exactly_its_uses_within_a_batch_and_across_a_restart() {
    let mut sale = sale();
    let crowd = |from: u32| (from..from + 4).map(|it| join_with("FANS", 5, &it.to_string()));
    let mut outcomes = sale.send(crowd(0)).outcomes;
    sale.crash_for(SECOND);
    outcomes.extend(sale.send(crowd(4)).outcomes);
    assert_eq!(outcomes[5..], [USED_UP; 3]);
    assert_eq!(sale.stats().joined, 5);
}

#[test]
fn a_browser_that_asks_again_gets_the_same_place_and_spends_nothing() {
    let mut sale = sale();
    let mut outcomes = sale.send(vec![join_with("ab-12", 1, "fan"); 2]).outcomes;
    sale.crash_for(SECOND);
    outcomes.extend(
        sale.send([join_with(" A B12", 1, "fan"), join_with("AB12", 1, "friend")]).outcomes,
    );
    assert_eq!(outcomes.pop(), Some(USED_UP));
    assert_eq!(Vec::from_iter(outcomes.iter().map(Outcome::number)), [Some(Number(1)); 3]);
}

#[test]
fn a_join_that_is_turned_away_spends_nothing() {
    let mut sale = sale();
    sale.patch(json!({ "state": "closed" }));
    assert!(matches!(sale.send([join_with("ONE", 1, "fan")]).outcomes[0], Outcome::Closed(_)));
    sale.patch(json!({ "state": "open" }));
    assert_eq!(sale.send([join_with("ONE", 1, "friend")]).outcomes[0].number(), Some(Number(1)));
}

#[test]
fn an_edge_that_has_not_heard_of_the_setting_gets_nobody_in_without_a_code() {
    assert_eq!(sale().send([ops::join()]).outcomes, [Outcome::Refused(Refusal::CodeRequired)]);
}
