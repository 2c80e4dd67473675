//! Looking at a Room changes nothing for its visitors, and its counters never fall.

use anteroom::engine::base::{Number, SECOND};
use anteroom::engine::protocol::{AdmitRequest, Batch, MemberAction, Outcome};
use serde_json::json;

use crate::support::ops;
use crate::support::sale::Sale;

#[test]
fn no_kind_of_read_ends_a_turn_while_visitors_cannot_get_through() {
    let reads: [fn(&mut Sale); 3] = [
        |sale| assert_eq!(sale.stats().missed, 0),
        |sale| drop(sale.inspect(&[Number(1)])),
        |sale| drop(sale.manage("member", MemberAction::LookUp)),
    ];
    for read in reads {
        let mut sale = Sale::new(json!({ "turnSeconds": 4, "lateSeconds": 4 }));
        sale.join_as("member");
        sale.poll(1);
        sale.admit(AdmitRequest::Count(1));
        for _ in 0..20 {
            sale.pass(SECOND);
            read(&mut sale);
        }
        let ops = vec![ops::poll(sale.generation(), Number(1))];
        let reply = sale.handle(&Batch { ops, outage: 20 * SECOND, ..Batch::default() });
        assert!(matches!(reply.outcomes[0], Outcome::Admitted(_)), "{:?}", reply.outcomes);
    }
}

#[test]
fn a_pushed_session_that_lapses_is_not_taken_off_the_count_or_counted_twice() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 600, "turnSeconds": 4 }));
    sale.join(1);
    sale.send([ops::push(sale.generation(), Number(1))]);
    for _ in 0..10 {
        assert_eq!(sale.stats().admitted, 1);
        sale.pass(SECOND);
        sale.send([]);
    }
    assert_eq!(sale.stats().active, 0);
    assert_eq!(sale.poll_all([1]), [1]);
    assert_eq!(sale.stats().admitted, 1);
}
