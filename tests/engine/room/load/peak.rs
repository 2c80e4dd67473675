//! An `atPeak` event has a queue only while it is past a limit. A finished event has none.

use std::cell::Cell;

use anteroom::engine::base::{MINUTE, SECOND, Timestamp};
use anteroom::engine::credentials::Visit;
use anteroom::engine::protocol::{Batch, Outcome, VisitId};
use anteroom::engine::relay::Reporter;
use anteroom::engine::settings::{Change, Closure};
use serde_json::{Value, json};

use crate::support::START;
use crate::support::keys::fake_keys;
use crate::support::sale::Sale;

fn site(mut settings: Value) -> Sale {
    json_patch::merge(&mut settings, &json!({ "queueing": "atPeak", "ratePerMinute": 60 }));
    Sale::new(settings)
}

fn report(
    sale: &mut Sale,
    changes: impl IntoIterator<Item = (Option<Visit>, Option<Visit>)>,
) -> bool {
    let mut reporter = Reporter::default();
    changes.into_iter().for_each(|(from, to)| reporter.note_visit(from, to, sale.now));
    sale.handle(&Batch { telemetry: reporter.take(sale.now), ..Batch::default() }).snapshot.is_quiet
}

/// A visit from a browser of its own.
fn visit(sale: &Sale) -> Visit {
    thread_local!(static BROWSERS: Cell<u32> = const { Cell::new(0) });
    let id = VisitId::new(BROWSERS.replace(BROWSERS.get() + 1), 1);
    Visit::start(id, sale.room.event(), sale.now)
}

/// Returns whether the event is quiet after that.
fn walk_in(sale: &mut Sale, count: u32) -> bool {
    let visits: Vec<_> = (0..count).map(|_| (None, Some(visit(sale)))).collect();
    report(sale, visits)
}

#[test]
fn it_stays_quiet_at_the_rate_and_queues_above_it() {
    let mut sale = site(json!({}));
    for _ in 0..100 {
        assert!(walk_in(&mut sale, 2));
        sale.pass(2 * SECOND);
    }
    assert!(!walk_in(&mut sale, 8));
}

#[test]
fn it_stands_down_only_after_the_queue_has_been_empty_for_a_while() {
    let mut sale = site(json!({}));
    walk_in(&mut sale, 50);
    sale.join(40);
    assert_eq!(sale.play(1..=40, 45 * SECOND).len(), 40);
    assert!(!walk_in(&mut sale, 0));
    sale.crash_for(0);
    assert!(!walk_in(&mut sale, 0));
    sale.pass(20 * SECOND);
    assert!(walk_in(&mut sale, 0));
}

#[test]
fn those_who_walked_in_count_towards_the_cap_until_they_go() {
    let mut sale = site(json!({ "maxActive": 3, "sessionSeconds": 60 }));
    let first = visit(&sale);
    assert!(walk_in(&mut sale, 2));
    assert!(!report(&mut sale, [(None, Some(first))]));
    sale.join(3);
    assert_eq!(sale.play(1..=3, 30 * SECOND), [0; 0]);

    // A page's requests each renew it.
    let renewed = first.renewed(sale.room.event(), sale.now);
    report(&mut sale, [(Some(first), renewed); 5]);
    assert_eq!(sale.stats().browsing, Some(3));
    assert_eq!(sale.play(1..=3, 40 * SECOND), [1, 2]);
    report(&mut sale, [(renewed, None)]);
    assert_eq!(sale.poll_all([3]), [3]);
}

#[test]
fn a_visit_lasts_as_a_session_would_and_not_past_a_reset() {
    let (mut sale, keys) =
        (site(json!({ "sessionSeconds": 60, "maxSessionSeconds": 100 })), fake_keys(&["k"]));
    let (event, mut kept) = (sale.room.event().clone(), visit(&sale));
    let holds = |visit: Visit, after| {
        Visit::verify(&keys, &event, &visit.sign(&keys, &event), START + after).is_some()
    };
    assert!(holds(kept, 59 * SECOND) && !holds(kept, MINUTE));
    for second in 1..100 {
        kept = kept.renewed(&event, START + second * SECOND).unwrap_or(kept);
    }
    assert!(holds(kept, 99 * SECOND) && !holds(kept, 100 * SECOND));

    let text = kept.sign(&keys, &event);
    assert_eq!(
        Visit::verify(&keys, &event, &text.replacen(&kept.id.0.to_string(), "2", 1), START),
        None
    );
    sale.change(Change::Reset);
    assert_eq!(Visit::verify(&keys, sale.room.event(), &text, START), None);
}

#[test]
fn after_guard_until_sessions_go_on_and_none_starts() {
    let mut sale =
        Sale::new(json!({ "ratePerMinute": 60, "guardUntil": Timestamp(START + MINUTE) }));
    sale.join(2);
    assert_eq!(sale.poll_all([1]), [1]);
    sale.pass(MINUTE);
    assert_eq!(sale.poll_all([1]), [1]);
    assert_eq!(sale.poll(2), Outcome::Closed(Closure::Ended));
}

#[test]
fn a_renewal_or_a_release_that_overtakes_its_start_takes_nobody_else_off_the_count() {
    for (is_released, count) in [(true, 3), (false, 4)] {
        let mut sale = site(json!({}));
        walk_in(&mut sale, 3);
        let started = visit(&sale);
        let mut renewed = started;
        renewed.ends_at = started.ends_at + MINUTE;
        report(&mut sale, [(Some(started), (!is_released).then_some(renewed))]);
        report(&mut sale, [(None, Some(started))]);
        assert_eq!(sale.room.stats().browsing, Some(count));
    }
}
