//! Events that share a pool: its limits hold for all of them together, and its capacity follows demand.

use std::ops::Range;
use std::panic;

use anteroom::engine::base::{MINUTE, Millis, SECOND, Timestamp};
use anteroom::engine::settings::PoolLimits;
use anteroom::sim::{
    self, Action, Crowd, Habit, Measures, PoolAction, Promise, START, Scenario, Second,
    SimulatedOrigin, Tour,
};
use serde_json::{Value, json};

use crate::many_seeds::{STUCK_AFTER, chosen, faults_of};
use crate::settings;

/// The crowd and the share of each of twelve dates. The largest has 200 times the crowd of the smallest.
const DATES: [(u32, u32); 12] = [
    (40_000, 3),
    (20_000, 1),
    (12_000, 2),
    (8_000, 1),
    (5_000, 1),
    (3_000, 2),
    (2_000, 1),
    (1_200, 1),
    (800, 1),
    (500, 1),
    (300, 1),
    (200, 1),
];

fn tour(pool: Value, events: impl IntoIterator<Item = Scenario>) -> Tour {
    Tour::new(&"tour".parse().unwrap(), pool, events.into_iter().collect()).unwrap()
}

fn date(mut event: Value, crowds: Vec<Crowd>, duration: Millis) -> Scenario {
    event["pool"] = json!("tour");
    Scenario { abridged: true, ..Scenario::new(settings(event), crowds, duration) }
}

/// A fifth of each crowd leaves the queue. Everyone comes in the first minute, at whose end the places are fixed. The
/// dates open together after 3 minutes, by when everyone knows their place.
fn twelve_dates(pool: Value, duration: Millis) -> Tour {
    let sale = |(seed, (size, share)): (u64, (u32, u32))| {
        let stayers = Crowd::new(size * 4 / 5, Habit::Prompt, MINUTE).on_the_page();
        let leavers = Crowd::new(size / 5, Habit::Leaves(0, 10 * MINUTE), MINUTE).on_the_page();
        let event = json!({ "share": share, "sessionSeconds": 60, "drawAt": Timestamp(START + MINUTE), "opensAt": Timestamp(START + 3 * MINUTE) });
        Scenario { seed, ..date(event, vec![stayers, leavers], duration) }
    };
    tour(pool, (0..).zip(DATES).map(sale))
}

fn play(tour: &Tour) -> Vec<Measures> {
    let (measures, violation) = sim::play_tour(tour, |_| ());
    violation.inspect(|violation| panic!("{violation}"));
    measures
}

fn minutes(range: Range<usize>) -> Range<usize> {
    60 * range.start..60 * range.end
}

fn sum(events: &[Measures], seconds: Range<usize>, of: fn(&Second) -> u32) -> f64 {
    events.iter().flat_map(|it| &it.seconds[seconds.clone()]).map(|it| f64::from(of(it))).sum()
}

fn started(events: &[Measures], seconds: Range<usize>) -> f64 {
    sum(events, seconds, |second| second.starts)
}

/// Returns the most by which a date's admissions in a minute differ from its share of those of the dates that had a queue
/// all through that minute.
fn worst_share_error(events: &[Measures], range: Range<usize>) -> f64 {
    let errors = range.flat_map(|minute| {
        let seconds = minutes(minute..minute + 1);
        // The last tickets in a queue may all be those of people who have left.
        let has_queue = |nth: &usize| events[*nth].seconds[seconds.end].waiting > 100;
        let rivals = Vec::from_iter((0..events.len()).filter(has_queue));
        let of = |nth: usize| started(&events[nth..=nth], seconds.clone());
        let shares: u32 = rivals.iter().map(|&nth| DATES[nth].1).sum();
        let for_a_share = rivals.iter().map(|&nth| of(nth)).sum::<f64>() / f64::from(shares);
        let error = |&nth: &usize| (of(nth) / (for_a_share * f64::from(DATES[nth].1)) - 1.0).abs();
        Vec::from_iter(rivals.iter().map(error))
    });
    errors.fold(0.0, f64::max)
}

fn median_eta_error(events: &[Measures]) -> f64 {
    let each = events.iter().filter_map(|event| event.median_eta_error(4 * MINUTE));
    each.fold(0.0, f64::max)
}

#[test]
fn twelve_unequal_dates_use_the_rate_and_divide_it_by_share() {
    let events = play(&twelve_dates(json!({ "ratePerMinute": 3000 }), 40 * MINUTE));
    let used = started(&events, minutes(3..23)) / (20.0 * 3000.0);
    let (shares, eta) = (worst_share_error(&events, 3..23), median_eta_error(&events));
    println!("{used:.3} of the rate, shares within {shares:.3}, worst median ETA error {eta:.3}");
    assert!(used >= 0.95 && shares <= 0.05 && eta <= 0.15);
}

#[test]
fn twelve_unequal_dates_fill_the_cap_and_divide_it_by_share() {
    let pool = json!({ "ratePerMinute": 10_000, "maxActive": 1500 });
    let events = play(&twelve_dates(pool, 40 * MINUTE));
    let used = sum(&events, minutes(4..24), |second| second.active) / (20.0 * 60.0 * 1500.0);
    let (shares, eta) = (worst_share_error(&events, 3..23), median_eta_error(&events));
    println!("{used:.3} of the cap, shares within {shares:.3}, worst median ETA error {eta:.3}");
    assert!(used >= 0.95 && shares <= 0.05 && eta <= 0.15);
}

#[test]
fn when_a_date_sells_out_the_other_takes_its_capacity_at_once() {
    let crowd = || vec![Crowd::new(10_000, Habit::Prompt, 10 * SECOND).on_the_page()];
    let mut sells_out = date(json!({ "share": 3 }), crowd(), 4 * MINUTE);
    sells_out.actions.push((2 * MINUTE, Action::Patch(json!({ "stock": 0 }))));
    let other = date(json!({}), crowd(), 4 * MINUTE);
    let events = play(&tour(json!({ "ratePerMinute": 1200 }), [sells_out, other]));
    let [before, after] = [1..2, 2..3].map(|range| started(&events[1..], minutes(range)));
    println!("{before} in the minute before, and {after} in the minute after");
    assert!((285.0..315.0).contains(&before) && after >= 0.95 * 1200.0);
}

#[test]
fn what_an_events_own_limit_leaves_goes_to_the_others() {
    let crowd = || vec![Crowd::new(5_000, Habit::Prompt, 10 * SECOND)];
    let slow = date(json!({ "share": 10, "ratePerMinute": 120 }), crowd(), 3 * MINUTE);
    let other = date(json!({}), crowd(), 3 * MINUTE);
    let events = play(&tour(json!({ "ratePerMinute": 600 }), [slow, other]));
    let [slow, other] = [0, 1].map(|nth| started(&events[nth..=nth], minutes(1..3)) / 2.0);
    assert!(slow >= 114.0 && other >= 456.0, "{slow} and {other} a minute");
}

#[test]
fn nobody_waits_while_the_pool_has_room() {
    let crowd = || vec![Crowd::new(100, Habit::Prompt, 5 * MINUTE).on_the_page()];
    let sale = |seed| Scenario { seed, ..date(json!({}), crowd(), 7 * MINUTE) };
    let events = play(&tour(json!({ "ratePerMinute": 1200, "maxActive": 500 }), (0..12).map(sale)));
    assert!(events.iter().all(|event| event.stats.admitted == 100));
    assert_eq!(events.iter().map(|event| event.saw_the_page).sum::<u32>(), 0);
}

#[test]
fn a_pool_that_is_down_admits_only_what_it_has_granted_and_then_goes_on() {
    let crowd = || vec![Crowd::new(2_000, Habit::Prompt, 10 * SECOND)];
    let sale = |seed| Scenario { seed, ..date(json!({}), crowd(), 4 * MINUTE) };
    let mut tour = tour(json!({ "ratePerMinute": 600 }), (0..3).map(sale));
    tour.actions.push((MINUTE, PoolAction::Crash { down_for: MINUTE, skew: 0 }));
    let events = play(&tour);
    assert!(started(&events, 60..63) <= 30.0);
    assert_eq!(started(&events, 63..120), 0.0);
    assert!(started(&events, 122..182) >= 0.95 * 600.0);
}

#[test]
fn one_pacer_protects_the_origin_that_all_events_share() {
    let origin = Some(SimulatedOrigin { capacity: 100, page_every: 5 * SECOND });
    let crowd = || vec![Crowd::new(4_000, Habit::Prompt, 10 * SECOND)];
    let sale = |seed| Scenario { seed, origin, ..date(json!({}), crowd(), 10 * MINUTE) };
    let outcome = |pacing: Value| {
        let pool = json!({ "ratePerMinute": 2400, "pacing": pacing });
        let events = play(&tour(pool, (0..6).map(sale)));
        let asked = sum(&events, minutes(2..9), |second| second.origin_requests);
        let failed = sum(&events, minutes(2..9), |second| second.origin_failures);
        (failed / asked, (asked - failed) / (7.0 * 60.0 * 100.0))
    };
    let ((unpaced, _), (failed, used)) = (outcome(Value::Null), outcome(json!({})));
    println!("{unpaced:.3} fail without pacing, and {failed:.3} with it, at {used:.3} of capacity");
    assert!(unpaced > 0.4 && failed < 0.03 && used > 0.7);
}

#[test]
fn a_million_in_a_hundred_events_keep_every_object_under_its_limit() {
    // The nth event has an nth of the largest crowd.
    let weights: f64 = (1..=100).map(|nth| 1.0 / f64::from(nth)).sum();
    let sale = |nth: u32| {
        let size = (1e6 / weights / f64::from(nth)).ceil() as u32;
        let crowd = Crowd::new(size, Habit::Prompt, MINUTE).on_the_page();
        let sale = date(json!({ "expectedCrowd": size.max(100_000) }), vec![crowd], 2 * MINUTE);
        Scenario { seed: nth.into(), data_centres: 300, isolates: 4, ..sale }
    };
    let events = play(&tour(json!({ "ratePerMinute": 6000 }), (1..=100).map(sale)));
    let peak = |of: fn(&Second) -> u32| events.iter().map(|it| it.peak(of)).max().unwrap();
    let pool = (0..120).map(|at| sum(&events, at..at + 1, |second| second.pool_calls) as u32).max();
    let peaks = [
        ("the Pool", pool.unwrap(), 300),
        ("a Room", peak(|second| second.room_calls), 300),
        ("a relay", peak(|second| second.busiest_relay), 1_000),
    ];
    let used = started(&events, minutes(1..2)) / 6000.0;
    println!("the most requests in a second: {peaks:?}, with {used:.3} of the rate used");
    assert!(events.iter().map(|event| event.stats.joined).sum::<u32>() >= 1_000_000);
    assert_eq!(sum(&events, minutes(0..2), |second| second.failures), 0.0);
    assert!(peaks.iter().all(|(_, peak, limit)| peak < limit) && used >= 0.95);
}

#[test]
fn the_pools_checker_notices_a_cap_or_a_rate_that_is_a_little_too_high() {
    let crowd = || vec![Crowd::new(1_000, Habit::Prompt, 10 * SECOND)];
    let broken = |pool, tighten: fn(PoolLimits) -> PoolLimits| {
        let tour = tour(pool, (0..3).map(|_| date(json!({}), crowd(), 3 * MINUTE)));
        let tour = Tour { promised: Some(tighten(tour.pool.limits)), ..tour };
        sim::play_tour(&tour, |_| ()).1.map(|violation| violation.promise)
    };
    let slower = |limits| PoolLimits { rate_per_minute: 570, ..limits };
    assert_eq!(broken(json!({ "ratePerMinute": 600 }), slower), Some(Promise::Rate));
    let smaller = |limits| PoolLimits { max_active: Some(19), ..limits };
    let capped = json!({ "ratePerMinute": 600, "maxActive": 20 });
    assert_eq!(broken(capped, smaller), Some(Promise::Cap));
}

#[test]
fn every_random_tour_keeps_every_promise() {
    let fault_of = |seed| match panic::catch_unwind(|| sim::play_tour(&Tour::random(seed), |_| ()))
    {
        Ok((_, violation)) => violation.map(|violation| format!("tour {seed}: {violation}")),
        Err(_) => Some(format!("tour {seed} panicked")),
    };
    let seeds = Vec::from_iter(chosen(200));
    if let [seed] = seeds[..] {
        println!("{:?}", Tour::random(seed));
    }
    let faults = faults_of(seeds, fault_of, STUCK_AFTER);
    assert!(faults.is_empty(), "replay one with SEED=n:\n{}", faults.join("\n"));
}
