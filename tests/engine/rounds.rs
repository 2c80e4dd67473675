//! A relay's rounds: one call to the Room for all of its connections.

use anteroom::engine::base::{HOUR, MINUTE, Millis, Number, SECOND, Timestamp};
use anteroom::engine::protocol::{Batch, Subscription};
use anteroom::engine::relay::{
    Connection, HeldConnection, HeldConnections, News, ROUND, RoomLink, Tier,
};
use serde_json::json;

use crate::support::START;
use crate::support::ops;
use crate::support::sale::Sale;

#[derive(Debug, PartialEq)]
enum Kind {
    Socket,
    Stream,
    UnreadStream,
}

impl Connection for Kind {
    fn survives_hibernation(&self) -> bool {
        *self == Self::Socket
    }

    fn is_lost(&self) -> bool {
        *self == Self::UnreadStream
    }
}

fn holding(
    sale: &Sale,
    connections: impl IntoIterator<Item = (u32, Kind)>,
) -> HeldConnections<Kind> {
    let mut held = HeldConnections::new(7);
    for (id, (number, kind)) in (0..).zip(connections) {
        held.add(
            HeldConnection::new(Subscription { id, ..sale.subscription(number) }, sale.now),
            kind,
        );
    }
    assert!(held.start_rounds(sale.now));
    held
}

/// Plays a round. Returns what the Room was sent, and how long it is until the next.
fn play(held: &mut HeldConnections<Kind>, sale: &mut Sale) -> (Batch, Option<Millis>) {
    let known = sale.send([]).snapshot;
    let (round, batch) = held.begin_round(Some(&known), sale.now).unwrap();
    let reply = sale.handle(&batch);
    held.hear(&round, reply.outcomes, sale.now);
    (batch, held.end_round(round, &reply.snapshot, sale.now).map(|next| next - sale.now))
}

#[test]
fn a_round_asks_only_about_those_who_are_called() {
    let mut sale = Sale::new(json!({}));
    sale.join(10_000);
    let mut held = holding(&sale, [(1, Kind::Stream), (10_000, Kind::Stream)]);
    let (batch, _) = play(&mut held, &mut sale);
    assert_eq!(batch.ops, [ops::push(sale.generation(), Number(1))]);
    assert_eq!(batch.telemetry.held[&7], 2);
}

#[test]
fn one_more_round_tells_the_room_that_the_last_connection_has_gone() {
    let mut sale = Sale::new(json!({}));
    let mut held = holding(&sale, [(1, Kind::Stream)]);
    play(&mut held, &mut sale);
    assert!(!held.start_rounds(sale.now));
    held.remove((Number(1), 0));
    assert_eq!(play(&mut held, &mut sale).0.telemetry.held[&7], 0);
    assert!(held.begin_round(None, sale.now).is_none());
    assert!(held.start_rounds(sale.now));
}

#[test]
fn relays_take_turns_to_call_the_room() {
    let mut sale = Sale::new(json!({ "expectedCrowd": 68_000 }));
    sale.join(5);
    let mut waits = [1, 2, 3, 4, 5]
        .map(|number| play(&mut holding(&sale, [(number, Kind::Stream)]), &mut sale).1.unwrap());
    waits.sort_unstable();
    assert_eq!(waits, [50, 100, 150, 200, ROUND]);
}

#[test]
fn a_relay_hibernates_only_with_sockets_and_until_a_minute_before_the_draw() {
    let mut sale = Sale::new(json!({ "opensAt": Timestamp(START + HOUR) }));
    sale.join(1);
    let hibernates =
        |sale: &mut Sale, kind| play(&mut holding(sale, [(1, kind)]), sale).1.is_none();
    assert!(hibernates(&mut sale, Kind::Socket));
    assert!(!hibernates(&mut sale, Kind::Stream));
    sale.pass(HOUR - MINUTE);
    assert!(!hibernates(&mut sale, Kind::Socket));
}

#[test]
fn visitors_go_back_to_polling_after_five_seconds_without_the_room() {
    let mut held = holding(&Sale::new(json!({})), [(1, Kind::Socket)]);
    let mut fail_at = |now| {
        let (round, _) = held.begin_round(None, now).unwrap();
        held.fail_round(round, now).1
    };
    assert_eq!(fail_at(START + (5 * SECOND - 1)), []);
    assert_eq!(fail_at(START + 5 * SECOND), [Kind::Socket]);
}

#[test]
fn a_connection_that_is_not_being_read_is_recycled() {
    let mut sale = Sale::new(json!({}));
    let mut held = holding(&sale, [(1, Kind::UnreadStream)]);
    assert_eq!(held.news(&sale.send([]).snapshot, sale.now), [((Number(1), 0), News::Recycle)]);
}

#[test]
fn a_ticket_may_hold_8_connections_and_a_relay_5_000() {
    let sale = Sale::new(json!({}));
    let refusal = |numbers: Vec<u32>| {
        let held = holding(&sale, numbers.into_iter().map(|number| (number, Kind::Socket)));
        held.check_space(&sale.subscription(1)).err().map(|problem| problem.detail)
    };
    assert_eq!((refusal(vec![1; 7]), refusal((1..5_000).collect())), (None, None));
    assert_eq!(refusal(vec![1; 8]).unwrap(), "this ticket has too many connections; poll instead");
    assert_eq!(
        refusal((1..=5_000).collect()).unwrap(),
        "this event has too many connections; poll instead"
    );
}

#[test]
fn a_relay_that_has_been_idle_asks_about_nobody_until_it_has_a_new_snapshot() {
    let (mut sale, mut link) = (Sale::new(json!({})), RoomLink::<()>::new(Tier::Relay));
    sale.join(1);
    link.remember(sale.send([]).snapshot, START);
    for (idle, asked) in [(SECOND, 1), (MINUTE, 0)] {
        let known = link.recent_snapshot(START + idle);
        let round = holding(&sale, [(1, Kind::Socket)]).begin_round(known.as_deref(), START + idle);
        assert_eq!(round.unwrap().1.ops.len(), asked);
    }
}
