//! What a relay asks and tells on behalf of one held connection.

use anteroom::engine::base::ids::{Number, Revision, TicketId};
use anteroom::engine::base::time::{HOUR, MINUTE, Millis, SECOND, Timestamp};
use anteroom::engine::protocol::relay::{RelaySetup, Subscription};
use anteroom::engine::protocol::room::AdmitOrder;
use anteroom::engine::relay::held_connection::{
    self, HeldConnection, Need, News, ROUND, next_round,
};
use serde_json::json;

use crate::support::START;
use crate::support::sale::Sale;

fn watch(sale: &Sale, number: u32) -> HeldConnection {
    let event = sale.room.event();
    let subscription = Subscription {
        id: 0,
        event: event.id.clone(),
        setup: RelaySetup::of(&event),
        ticket_id: TicketId { generation: event.generation, number: Number(number) },
        subject: None,
        new_ticket: None,
        seen: Revision(0),
        opened_at: sale.now,
    };
    HeldConnection::new(subscription, sale.now)
}

/// Plays rounds as a relay does. Returns the news, and how often the Room was asked about the visitor.
fn rounds(sale: &mut Sale, watch: &mut HeldConnection, duration: Millis) -> (Vec<News>, u32) {
    let (mut told, mut asked) = (Vec::new(), 0);
    for _ in 0..duration / ROUND {
        let mut snapshot = sale.send([]).snapshot;
        if watch.need(&snapshot, sale.now) > Need::Nothing {
            let mut reply = sale.send([watch.op()]);
            watch.hear(reply.outcomes.remove(0), sale.now);
            (snapshot, asked) = (reply.snapshot, asked + 1);
        }
        told.push(watch.news(&snapshot, sale.now));
        sale.pass(ROUND);
    }
    told.retain(|news| *news != News::Nothing);
    (told, asked)
}

#[test]
fn far_back_it_costs_the_room_nothing_and_gets_only_heartbeats() {
    let mut sale = Sale::new(json!({}));
    sale.join(10_000);
    let mut watch = watch(&sale, 10_000);
    assert_eq!(
        rounds(&mut sale, &mut watch, 25 * SECOND),
        (vec![News::Change, News::Heartbeat, News::Heartbeat], 0)
    );
}

#[test]
fn a_pause_and_an_admission_are_told_in_the_next_round() {
    let mut sale = Sale::new(json!({}));
    sale.join(1);
    let mut watch = watch(&sale, 1);
    assert_eq!(rounds(&mut sale, &mut watch, 2 * SECOND), (vec![News::Change], 1));
    sale.patch(json!({ "state": "paused" }));
    assert_eq!(rounds(&mut sale, &mut watch, ROUND).0, [News::Change]);
    sale.patch(json!({ "state": "open" }));
    sale.admit(AdmitOrder::Count(1));
    assert_eq!(rounds(&mut sale, &mut watch, ROUND).0, [News::Final]);
}

#[test]
fn a_long_poll_is_told_nothing_until_its_wait_is_over() {
    let mut sale = Sale::new(json!({}));
    sale.join(1);
    let seen = sale.send([]).snapshot.revision;
    let subscription = Subscription { seen, ..watch(&sale, 1).subscription };
    let mut watch = HeldConnection::for_one_answer(subscription, 20 * SECOND, sale.now);
    assert_eq!(rounds(&mut sale, &mut watch, 20 * SECOND).0, []);
    assert_eq!(rounds(&mut sale, &mut watch, ROUND).0, [News::Progress]);
}

#[test]
fn relays_take_turns_to_call_the_room() {
    let sale = Sale::new(json!({ "expectedCrowd": 68_000 }));
    let next = |number, now| next_round(&watch(&sale, number).subscription, now);
    let mut waits = [1, 2, 3, 4, 5].map(|number| next(number, START) - START);
    waits.sort_unstable();
    assert_eq!(waits, [50, 100, 150, 200, 250]);
    assert_eq!(next(1, next(1, START)) - next(1, START), ROUND);
}

#[test]
fn a_full_relay_sends_visitors_back_to_polling() {
    assert_eq!(held_connection::check_space(7, 4_999), Ok(()));
    let refusal = held_connection::check_space(0, 5_000).unwrap_err();
    assert_eq!(refusal.detail, "this event has too many connections; poll instead");
}

#[test]
fn a_connection_is_recycled_after_500_messages() {
    let mut sale = Sale::new(json!({}));
    sale.join(1);
    let mut watch = watch(&sale, 1);
    let mut change = |nth| {
        sale.patch(json!({ "message": format!("{nth}") }));
        rounds(&mut sale, &mut watch, ROUND).0
    };
    assert!((0..500).all(|nth| change(nth) == [News::Change]));
    assert_eq!(change(500), [News::Recycle]);
}

#[test]
fn a_relay_naps_only_until_a_minute_before_the_draw() {
    let mut sale = Sale::new(json!({ "opensAt": Timestamp(START + HOUR) }));
    assert!(held_connection::may_nap(&sale.send([]).snapshot));
    sale.pass(HOUR - MINUTE);
    assert!(!held_connection::may_nap(&sale.send([]).snapshot));
}
