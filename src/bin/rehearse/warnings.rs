//! Where a sale would pass a limit of production, and what to change.

use anteroom::engine::protocol::relays_for;
use anteroom::engine::settings::MAX_COUNT;
use anteroom::sim::{Scenario, Second};

use crate::Rehearsal;
use crate::words::{count, time};

/// Cloudflare's soft limit on requests a second to one object.
pub const RELAY_REQUESTS: u32 = 1_000;

/// An object that writes manages 200 to 500 requests a second.
pub const ROOM_CALLS: u32 = 300;

/// Check-ins, renewals and leaves a second. Cloudflare names no such limit, so this one is assumed:
/// it gives each of them 0.2 ms of the Room's one thread.
pub const ROOM_OPS: u32 = 5_000;

/// Worker requests a day.
const FREE_PLAN: u64 = 100_000;
const SECONDS_A_DAY: usize = 86_400;

pub fn all(rehearsal: &Rehearsal) -> Vec<String> {
    let checks =
        [relays, crowd, room_calls, room_ops, refusals, origin, promises, time_limit, free_plan];
    checks.iter().filter_map(|check| check(rehearsal)).collect()
}

fn relays(rehearsal: &Rehearsal) -> Option<String> {
    let peak = rehearsal.measures.peak(|second| second.busiest_relay);
    (peak > RELAY_REQUESTS).then(|| {
        // Half as many again as would just do, because requests do not fall evenly.
        let needed = (rehearsal.relays() * 3 / 2 + 1).saturating_mul(peak) / RELAY_REQUESTS;
        let mut crowds = (0..=MAX_COUNT).step_by(25_000);
        let remedy = match crowds.find(|&crowd| relays_for(crowd) >= needed) {
            Some(crowd) => format!("Raise expectedCrowd to {}.", count(crowd)),
            None => format!(
                "Raise expectedCrowd to {} for the most relays, and spread the arrivals out.",
                count(MAX_COUNT)
            ),
        };
        format!("A relay gets {} {remedy}", excess(peak, "requests", RELAY_REQUESTS))
    })
}

fn crowd(rehearsal: &Rehearsal) -> Option<String> {
    let crowd = |event: &Scenario| {
        (event.crowds.iter().map(|crowd| crowd.size).sum::<u32>(), event.settings.expected_crowd)
    };
    let crowds = rehearsal.sale.events().iter().map(crowd);
    let too_large =
        crowds.filter(|&(visitors, expected)| relays_for(visitors) > relays_for(expected));
    too_large.max().map(|(visitors, expected)| {
        format!(
            "expectedCrowd is {}, which sizes the relays for a smaller crowd. Make it at least {}.",
            count(expected),
            count(visitors)
        )
    })
}

fn room_calls(rehearsal: &Rehearsal) -> Option<String> {
    let peak = rehearsal.measures.peak(|second| second.room_calls);
    (peak > ROOM_CALLS).then(|| {
        format!("The Room gets {} Lower ratePerMinute.", excess(peak, "calls", ROOM_CALLS))
    })
}

fn room_ops(rehearsal: &Rehearsal) -> Option<String> {
    let peak = rehearsal.measures.peak(Second::room_ops);
    (peak > ROOM_OPS).then(|| {
        format!(
            "The Room gets {} Lower ratePerMinute, or raise poll.minMs for fewer check-ins and \
             tokenSeconds for fewer renewals.",
            excess(peak, "ops", ROOM_OPS)
        )
    })
}

fn refusals(rehearsal: &Rehearsal) -> Option<String> {
    let refused = rehearsal.measures.total(|second| second.failures);
    let has_most = rehearsal.relays() == relays_for(MAX_COUNT);
    let remedy = if has_most { "Spread the arrivals out" } else { "Raise expectedCrowd" };
    (refused > 0)
        .then(|| format!("Full relays refuse {} requests with a 503. {remedy}.", count(refused)))
}

fn origin(rehearsal: &Rehearsal) -> Option<String> {
    let (failed, _) = rehearsal.measures.origin_from(0);
    let remedy = if rehearsal.sale.is_paced() { "" } else { ", or set pacing" };
    (failed > 0.02).then(|| {
        format!(
            "The origin fails {:.0}% of its requests. Lower ratePerMinute{remedy}.",
            100.0 * failed
        )
    })
}

fn promises(rehearsal: &Rehearsal) -> Option<String> {
    let violation = rehearsal.violation.as_ref()?;
    Some(format!("A promise is not kept: {violation}. Deal with any overload first."))
}

fn time_limit(rehearsal: &Rehearsal) -> Option<String> {
    rehearsal.was_cut_short().then(|| {
        format!(
            "The rehearsal stops after {} with {} waiting, so waits and the bill are too low. \
             Raise ratePerMinute or maxActive, or play longer with UNTIL.",
            time(rehearsal.options.until),
            count(rehearsal.measures.stats.waiting)
        )
    })
}

fn free_plan(rehearsal: &Rehearsal) -> Option<String> {
    let requests =
        |day: &[Second]| day.iter().map(|second| u64::from(second.edge_requests())).sum::<u64>();
    let busiest = rehearsal.measures.seconds.chunks(SECONDS_A_DAY).map(requests).max()?;
    (busiest > FREE_PLAN).then(|| {
        format!(
            "{} Worker requests in a day are past the free plan's {}, after which a route set to \
             fail open skips the waiting room. Use the paid plan; a higher poll.maxMs cuts polls.",
            count(busiest),
            count(FREE_PLAN)
        )
    })
}

fn excess(peak: u32, things: &str, limit: u32) -> String {
    format!("{} {things} a second, past its limit of {}.", count(peak), count(limit))
}
