//! A Room at its limits: how much memory it takes, and what visitors then find.
//!
//! This is a binary of its own because it replaces the allocator. Pointers here are twice as long as in Wasm, so the
//! figures are a little high.

mod heap;
mod stored_room;
#[path = "../engine/support/mod.rs"]
#[allow(dead_code, reason = "the engine's tests use the rest of it")]
mod support;

use std::net::{IpAddr, Ipv4Addr};

use anteroom::engine::base::budget::{JOB, MIB, OBJECTS};
use anteroom::engine::base::{Claimant, DAY, HOUR, MINUTE, Number, Place, SECOND};
use anteroom::engine::protocol::{
    Batch, FormId, Joiner, MAX_CONFIRMATION_BYTES, Op, OrderState, OrderStep, Outcome, Refusal,
    Sender, VisitChange, VisitId,
};
use anteroom::engine::relay::MAX_BATCH;
use anteroom::engine::room::limits::*;
use serde_json::json;

use self::stored_room::{StoredRoom, released, set_of};
use self::support::{START, ops};

/// The tickets that are left for the joins which fill two minutes' counts of addresses.
const LAST_JOINS: u32 = 2 * MAX_ADDRESSES;

/// Each kind of place is spread over all the tickets, since its sets are largest then.
fn spread(kind: u32, count: u32) -> impl Iterator<Item = u32> {
    (0..count).map(move |nth| nth * 75 + kind)
}

/// Every session rotates its tokens and has an end of its own, and every text is as long as it may be.
fn with_every_stored_limit_reached() -> StoredRoom {
    let settings = json!({ "queueing": "atPeak", "ratePerMinute": 60, "joinsPerMinutePerIp": 5, "turnSeconds": 600 });
    let stored = StoredRoom::new(settings, MAX_TICKETS - LAST_JOINS);
    let (start, later) = (START.0, START + HOUR);
    stored.put(spread(3, MAX_SESSIONS).zip(0..).map(|(place, nth): (u32, u64)| {
        let end = later.0 + nth * SECOND;
        let session = format!(r#""startedAt":{start},"endsAt":{end},"chain":{{"latest":1}}"#);
        (format!("place/{place}"), format!(r#"{{"session":{{{session}}}}}"#))
    }));
    stored.put(spread(4, MAX_ADMISSIONS - MAX_SESSIONS).map(|place| released(place, later)));
    stored.patch_queue(json!({ "present": set_of(spread(5, MAX_PRESENT)) }));
    stored.put((0..MAX_TICKETS / 4_096).map(|chunk| {
        // One in 15 is enough to make a set take a bit for every ticket.
        let share = |kind| set_of((chunk * 4_096..(chunk + 1) * 4_096).filter(|n| n % 15 == kind));
        let (used, forfeited) = (share(1), share(2));
        let spent = json!({ "used": used, "forfeited": forfeited, "reprieved": used });
        (format!("spent/{chunk}"), spent.to_string())
    }));
    let order = json!({ "until": later, "confirmation": "u".repeat(MAX_CONFIRMATION_BYTES) });
    stored.put(spread(4, MAX_RELEASED).map(|place| (format!("order/{place}"), order.to_string())));
    let receipt = json!({ "order": { "count": 1 }, "until": later });
    stored.put((0..MAX_RECEIPTS).map(|nth| (format!("receipt/{nth:0255}"), receipt.to_string())));
    stored.put(spread(3, MAX_MOVED).map(|number| {
        let row = json!({ "number": number, "times": 1, "by": 1, "at": START });
        (format!("moved/{number}"), row.to_string())
    }));
    stored.put(
        (1..=MAX_PASSES)
            .map(|id| (format!("pass/{id}"), json!({ "id": id, "issuedAt": START }).to_string())),
    );
    stored
}

fn in_batches(stored: &mut StoredRoom, ops: impl Iterator<Item = Op>) {
    let mut ops = ops.peekable();
    while ops.peek().is_some() {
        stored.send(ops.by_ref().take(MAX_BATCH));
    }
}

fn join_from(nth: u32) -> Op {
    let address = Some(IpAddr::from(Ipv4Addr::from_bits(nth)).into());
    Joiner { address, shared_ids: vec![Claimant(nth.into())], ..Joiner::default() }.into()
}

fn order_step(stored: &StoredRoom, step: OrderStep) -> impl Fn(u32) -> Op + use<> {
    let generation = stored.generation;
    move |place| Op::Order(generation, Place(place), Sender::default(), step.clone())
}

/// Fills what a Room keeps only in memory: addresses and ids on both sides of a minute's end, visits, and forms.
fn reach_every_other_limit(stored: &mut StoredRoom) {
    stored.pass(MINUTE - SECOND);
    in_batches(stored, (0..MAX_ADDRESSES).map(join_from));
    stored.pass(SECOND);
    in_batches(stored, (MAX_ADDRESSES..LAST_JOINS).map(join_from));
    for first in (0..MAX_VISITS).step_by(10_000) {
        let started = VisitChange::Started { until: START + HOUR };
        let mut news = Batch::default();
        news.telemetry.gate_mut().walk_ins.0 =
            (first..first + 10_000).map(|group| (VisitId::new(group, 1), started)).collect();
        stored.handle(&news);
    }
    let send_form = order_step(stored, OrderStep::Send(FormId(1)));
    in_batches(stored, spread(3, MAX_FORMS).map(send_form));
}

#[test]
fn a_room_at_every_limit_fits_its_share_even_when_all_that_it_holds_runs_out_at_once() {
    let mut stored = with_every_stored_limit_reached();
    reach_every_other_limit(&mut stored);
    let one_more_form = order_step(&stored, OrderStep::Send(FormId(1)))(6);
    assert_eq!(
        stored.send([ops::join(), one_more_form]),
        [Outcome::Refused(Refusal::OutOfTickets), Outcome::Order(OrderState::Busy)]
    );
    let (held, estimate) = (heap::held(), stored.room().memory());
    assert!(estimate.abs_diff(held) < held / 5, "{estimate} of {held}");

    let longest = OrderStep::Released(Some("u".repeat(MAX_CONFIRMATION_BYTES)));
    let release = order_step(&stored, longest);
    stored.send(spread(3, MAX_BATCH as u32).map(release));
    stored.pass(7 * DAY);
    let stats = stored.room().stats();
    assert_eq!((stats.active, stored.count_rows("place/")), (0, stats.offered as usize));

    let [held, estimate, peak] = [held, estimate, heap::peak()].map(|n| n as f64 / MIB as f64);
    println!("held {held:.1} MiB, estimated {estimate:.1} MiB, at the peak {peak:.1} MiB");
    assert!(heap::peak() <= OBJECTS + JOB, "{peak} MiB");
}

#[test]
fn a_room_that_was_stored_over_its_limits_opens_and_visitors_wait_until_it_has_space() {
    let tickets = 5 * MAX_TICKETS;
    let mut stored = StoredRoom::new(json!({ "ratePerMinute": 600 }), tickets);
    stored.put((1..=MAX_ADMISSIONS + 1).map(|place| released(place, START + 2 * SECOND)));
    let poll = ops::poll(stored.generation, Number(tickets));
    stored.pass(SECOND);
    assert!(matches!(stored.send([poll.clone()])[..], [Outcome::CheckedIn { .. }]));
    stored.pass(SECOND);
    assert!(matches!(stored.send([poll])[..], [Outcome::Admitted(_)]));

    stored.restart();
    let last_released = ops::poll(stored.generation, Number(MAX_ADMISSIONS + 1));
    assert!(matches!(stored.send([last_released])[..], [Outcome::Expired(_)]));
    assert_eq!(stored.count_rows("place/"), 1);
}

#[test]
fn spent_tickets_take_a_bit_each_after_a_restart_too() {
    const TICKETS: u32 = 1 << 20;
    let mut stored = StoredRoom::new(json!({}), TICKETS);
    stored.put((0..TICKETS / 4_096).map(|chunk| {
        let used = set_of((chunk * 4_096..(chunk + 1) * 4_096).filter(|place| place % 5 > 0));
        (format!("spent/{chunk}"), json!({ "used": used, "forfeited": "" }).to_string())
    }));
    let before = heap::held();
    stored.room();
    let taken = heap::held() - before;
    assert!(taken < 2 * TICKETS as usize / 8, "{taken}");
}
