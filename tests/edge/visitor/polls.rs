//! When a crowd is told to poll, and what its polls cost.

use anteroom::engine::base::{MINUTE, SECOND};
use serde_json::{Value, json};

use crate::host::{Reply, Site, Visitor};
use crate::steps::still;

fn poll_together(site: &Site, crowd: &[Visitor]) -> Vec<Value> {
    let polls = crowd.iter().map(|visitor| visitor.fetch(visitor.request_to("GET", "status")));
    site.together(polls).iter().map(Reply::ok).collect()
}

#[test]
fn two_thousand_polls_from_behind_the_call_line_cost_the_room_only_its_snapshot_reads() {
    let site = Site::with_sale(still(json!({})));
    let crowd = site.queue("sale", 300);
    // The line reaches further back until the front has filled.
    poll_together(&site, &crowd[..100]);

    let room_calls = || site.stats("sale")["roomCalls"].as_u64().unwrap();
    let (began, before) = (site.now(), room_calls());
    for _ in 0..100 {
        assert_eq!(poll_together(&site, &crowd[280..])[19]["position"], 300);
        site.pass(SECOND / 25);
    }
    let (calls, seconds) = (room_calls() - before, (site.now() - began).div_ceil(SECOND));

    // Snapshots are about a second old, and reading the stats is a call too.
    assert!(calls <= 2 * seconds + 3, "{calls} Room calls in {seconds} s");
}

#[test]
fn the_stats_count_the_calls_that_reach_relays() {
    let site = Site::with_sale(still(json!({ "expectedCrowd": 1 })));
    let relay_calls = || site.stats("sale")["relayCalls"].as_u64().unwrap();
    assert_eq!(relay_calls(), 0);
    // One after another, each join is a batch of its own. It may read the snapshot first.
    site.queue("sale", 20);
    assert!((20..=40).contains(&relay_calls()), "{}", relay_calls());
}

#[test]
fn a_crowd_that_arrives_together_is_told_to_poll_at_different_times_within_bounds() {
    let settings = json!({ "ratePerMinute": 60, "poll": { "minMs": 1_000, "maxMs": 20_000 } });
    let site = Site::with_sale(settings);
    let standings = poll_together(&site, &site.queue("sale", 200)[150..]);
    let sleeps = || standings.iter().map(|standing| standing["nextPollMs"].as_u64().unwrap());
    let (shortest, longest) = (sleeps().min().unwrap(), sleeps().max().unwrap());

    assert!(shortest >= 1_000 && longest <= 20_000, "{shortest} to {longest}");
    assert!(longest - shortest > SECOND, "{shortest} to {longest}");
    assert!(standings.iter().all(|standing| standing["etaMs"].as_u64().unwrap() > MINUTE));
}
