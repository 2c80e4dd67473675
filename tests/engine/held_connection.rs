//! What a relay asks and tells on behalf of one held connection.

use anteroom::engine::base::{Millis, Networks, Number, Place, SECOND, Timestamp};
use anteroom::engine::protocol::{AdmitRequest, Outcome, Subscription, SweepAction};
use anteroom::engine::relay::{HeldConnection, News, ROUND, Urgency};
use anteroom::engine::settings::Change;
use serde_json::json;

use crate::room::entry::sweeps::{join_from, sweep};
use crate::support::START;
use crate::support::sale::Sale;

fn hold(sale: &Sale, number: u32) -> HeldConnection {
    HeldConnection::new(sale.subscription(number), sale.now)
}

/// Plays rounds as a relay does. Returns the news, and how often the Room was asked about the visitor.
fn rounds(sale: &mut Sale, held: &mut HeldConnection, duration: Millis) -> (Vec<News>, u32) {
    let (mut told, mut asked) = (Vec::new(), 0);
    for _ in 0..duration / ROUND {
        let mut snapshot = sale.send([]).snapshot;
        if held.urgency(&snapshot, sale.now) > Urgency::None {
            let mut reply = sale.send([held.op(&snapshot)]);
            held.hear(reply.outcomes.remove(0), sale.now);
            (snapshot, asked) = (reply.snapshot, asked + 1);
        }
        told.push(held.news(&snapshot, sale.now));
        sale.pass(ROUND);
    }
    told.retain(|news| *news != News::Nothing);
    (told, asked)
}

#[test]
fn far_back_it_costs_the_room_nothing_and_gets_only_heartbeats() {
    let mut sale = Sale::new(json!({}));
    sale.join(10_000);
    sale.poll_all(1..=50);
    let mut held = hold(&sale, 10_000);
    assert_eq!(
        rounds(&mut sale, &mut held, 25 * SECOND),
        (vec![News::Change, News::Heartbeat, News::Heartbeat], 0)
    );
}

#[test]
fn a_sweep_is_told_in_the_next_round_and_only_the_front_asks_the_room() {
    for (number, times_asked) in [(1, 1), (10_000, 0)] {
        let mut sale = Sale::new(json!({}));
        let address = [192, 0, 2, 9].into();
        sale.send(vec![join_from(address, 64_496); 10_000]);
        let networks = Networks::new(Some(address), None);
        let mut subscription = sale.subscription(number);
        subscription.ticket_id.networks = networks;
        let mut held = HeldConnection::new(subscription, sale.now);
        rounds(&mut sale, &mut held, ROUND);

        sweep(&mut sale, SweepAction::Start(networks.0[0]));
        assert_eq!(rounds(&mut sale, &mut held, ROUND), (vec![News::Final], times_asked));
        assert_eq!(held.outcome(&sale.send([]).snapshot), Outcome::Swept(None));
    }
}

#[test]
fn a_pause_and_an_admission_are_told_in_the_next_round() {
    let mut sale = Sale::new(json!({}));
    sale.join(1);
    let mut held = hold(&sale, 1);
    assert_eq!(rounds(&mut sale, &mut held, 2 * SECOND), (vec![News::Change], 1));
    sale.patch(json!({ "state": "paused" }));
    assert_eq!(rounds(&mut sale, &mut held, ROUND).0, [News::Change]);
    sale.patch(json!({ "state": "open" }));
    sale.admit(AdmitRequest::Count(1));
    assert_eq!(rounds(&mut sale, &mut held, ROUND).0, [News::Final]);
}

#[test]
fn a_draw_from_before_a_reset_does_not_send_a_new_ticket_to_the_back() {
    let mut sale = Sale::new(json!({ "order": "draw", "opensAt": Timestamp(START + SECOND) }));
    sale.join(100_000);
    sale.pass(2 * SECOND);
    let before_reset = sale.send([]).snapshot;
    let is_far_back = |number: &u32| before_reset.place_of(Number(*number)) > Place(50_000);
    let number = (1..10).find(is_far_back).unwrap();

    sale.change(Change::Reset);
    sale.join(10);
    let mut held = hold(&sale, number);
    held.urgency(&before_reset, sale.now);
    sale.admit(AdmitRequest::Count(10));
    assert_eq!(rounds(&mut sale, &mut held, ROUND), (vec![News::Final], 1));
}

#[test]
fn a_long_poll_is_told_nothing_until_its_wait_is_over() {
    let mut sale = Sale::new(json!({}));
    sale.join(1);
    let seen = sale.send([]).snapshot.revision;
    let subscription = Subscription { seen, ..sale.subscription(1) };
    let mut held = HeldConnection::for_one_answer(subscription, 20 * SECOND, sale.now);
    assert_eq!(rounds(&mut sale, &mut held, 20 * SECOND).0, []);
    assert_eq!(rounds(&mut sale, &mut held, ROUND).0, [News::Progress]);
}

#[test]
fn a_connection_is_recycled_after_500_messages() {
    let mut sale = Sale::new(json!({}));
    sale.join(1);
    let mut held = hold(&sale, 1);
    let mut change = |nth| {
        sale.patch(json!({ "message": format!("{nth}") }));
        rounds(&mut sale, &mut held, ROUND).0
    };
    assert!((0..500).all(|nth| change(nth) == [News::Change]));
    assert_eq!(change(500), [News::Recycle]);
}
