//! Times are kept to the millisecond, though nothing runs when they pass.

use anteroom::engine::base::{Code, MINUTE, Number, Place, Placing, Timestamp};
use anteroom::engine::protocol::{Operation, Outcome, Proposal};
use anteroom::engine::settings::Closure;
use serde_json::{Value, json};

use crate::support::START;
use crate::support::ops;
use crate::support::sale::Sale;

fn minute(count: u64) -> Timestamp {
    Timestamp(START + count * MINUTE)
}

fn drop_sale() -> Sale {
    Sale::new(json!({
        "ratePerMinute": 600, "order": "draw",
        "preQueueAt": minute(1), "drawAt": minute(2), "opensAt": minute(4), "closesAt": minute(9),
    }))
}

fn join(sale: &mut Sale) -> Outcome {
    sale.send([ops::join()]).outcomes.remove(0)
}

fn consider(sale: &mut Sale, patch: Value) -> Option<Code> {
    let settings = sale.room.event().settings.patched(&patch).unwrap();
    sale.operate(Operation::Consider(Box::new(Proposal { settings, version: None })))
        .err()
        .map(|problem| problem.code)
}

#[test]
fn each_time_holds_across_a_restart() {
    let mut sale = drop_sale();
    sale.crash_for(MINUTE - 1);
    assert_eq!(join(&mut sale), Outcome::TooEarly);
    sale.crash_for(1);
    assert_eq!(join(&mut sale), Outcome::Joined(Number(1)));
    sale.crash_for(MINUTE - 1);
    assert_eq!(sale.send([]).snapshot.placing, Placing::Pending);
    sale.crash_for(1);
    let after_the_draw = sale.send([ops::join()]).snapshot;
    assert!(matches!(after_the_draw.placing, Placing::Drawn(draw) if draw.entrants == 1));
    assert_eq!(after_the_draw.place_of(Number(2)), Place(2));
    sale.crash_for(2 * MINUTE - 1);
    assert_eq!(sale.poll_all([1]), [0; 0]);
    sale.crash_for(1);
    assert_eq!(sale.poll_all([1]), [1]);
    sale.crash_for(5 * MINUTE);
    assert_eq!(sale.poll(2), Outcome::Closed(Closure::Ended));
}

#[test]
fn entrants_are_let_in_by_their_drawn_places() {
    let mut sale = drop_sale();
    sale.patch(json!({ "ratePerMinute": 60, "burst": 1 }));
    sale.pass(MINUTE);
    sale.join(30);
    assert_eq!(sale.play(1..=30, 3 * MINUTE), [0; 0]);
    let snapshot = sale.send([]).snapshot;
    let first = (1..=30).find(|&number| snapshot.place_of(Number(number)) == Place(1)).unwrap();
    assert_ne!(first, 1, "this seed shuffles");
    assert!(matches!(sale.poll(1), Outcome::CheckedIn { .. } | Outcome::Uncalled));
    assert_eq!(sale.poll_all([first]), [1]);
}

#[test]
fn only_changes_that_would_reorder_people_are_refused() {
    let mut sale = drop_sale();
    assert_eq!(consider(&mut sale, json!({ "order": "fifo" })), None);
    sale.pass(MINUTE);
    sale.join(2);
    assert_eq!(consider(&mut sale, json!({ "order": "fifo" })), Some(Code::WouldReorder));
    assert_eq!(consider(&mut sale, json!({ "drawAt": minute(3) })), None);
    sale.pass(MINUTE);
    assert_eq!(consider(&mut sale, json!({ "drawAt": minute(3) })), Some(Code::WouldReorder));
    assert_eq!(consider(&mut sale, json!({ "opensAt": minute(8) })), None);
}
