//! Where a sale would pass a limit of production, and what to change.

use crate::engine::base::grouped;
use crate::engine::protocol::relays_for;
use crate::engine::settings::MAX_COUNT;
use crate::sim::{Scenario, Second};

use super::page_loads::PageLoads;
use super::played::Played;
use super::words::time;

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

pub fn all(played: &Played) -> Vec<String> {
    let checks = [
        relays, crowd, room_calls, room_ops, refusals, origin, promises, closing, time_limit,
        free_plan,
    ];
    checks.iter().filter_map(|check| check(played)).collect()
}

fn relays(played: &Played) -> Option<String> {
    let peak = played.measures.peak(|second| second.busiest_relay);
    (peak > RELAY_REQUESTS).then(|| {
        // Half as many again as would just do, because requests do not fall evenly.
        let needed = (played.relays() * 3 / 2 + 1).saturating_mul(peak) / RELAY_REQUESTS;
        let mut crowds = (0..=MAX_COUNT).step_by(25_000);
        let remedy = match crowds.find(|&crowd| relays_for(crowd) >= needed) {
            Some(crowd) => format!("Raise expectedCrowd to {}.", grouped(crowd)),
            None => format!(
                "Raise expectedCrowd to {} for the most relays, and spread the arrivals out.",
                grouped(MAX_COUNT)
            ),
        };
        format!("A relay gets {} {remedy}", excess(peak, "requests", RELAY_REQUESTS))
    })
}

fn crowd(played: &Played) -> Option<String> {
    let crowd = |event: &Scenario| (event.size(), event.settings.expected_crowd);
    let crowds = played.sale.events().iter().map(crowd);
    let too_large =
        crowds.filter(|&(visitors, expected)| relays_for(visitors) > relays_for(expected));
    too_large.max().map(|(visitors, expected)| {
        format!(
            "expectedCrowd is {}, which sizes the relays for a smaller crowd. Make it at least {}.",
            grouped(expected),
            grouped(visitors)
        )
    })
}

fn room_calls(played: &Played) -> Option<String> {
    let peak = played.measures.peak(|second| second.room_calls);
    (peak > ROOM_CALLS).then(|| {
        format!("The Room gets {} Lower ratePerMinute.", excess(peak, "calls", ROOM_CALLS))
    })
}

fn room_ops(played: &Played) -> Option<String> {
    let peak = played.measures.peak(Second::room_ops);
    (peak > ROOM_OPS).then(|| {
        format!(
            "The Room gets {} Lower ratePerMinute, or raise poll.minMs for fewer check-ins and \
             tokenSeconds for fewer renewals.",
            excess(peak, "ops", ROOM_OPS)
        )
    })
}

fn refusals(played: &Played) -> Option<String> {
    let refused = played.measures.total(|second| second.failures);
    let has_most = played.relays() == relays_for(MAX_COUNT);
    let remedy = if has_most { "Spread the arrivals out" } else { "Raise expectedCrowd" };
    (refused > 0)
        .then(|| format!("Full relays refuse {} requests with a 503. {remedy}.", grouped(refused)))
}

fn origin(played: &Played) -> Option<String> {
    let (failed, _) = played.measures.origin_from(0);
    let remedy = if played.sale.is_paced() { "" } else { ", or set pacing" };
    (failed > 0.02).then(|| {
        format!(
            "The origin fails {:.0}% of its requests. Lower ratePerMinute{remedy}.",
            100.0 * failed
        )
    })
}

fn promises(played: &Played) -> Option<String> {
    let violation = played.violation.as_ref()?;
    Some(format!("A promise is not kept: {violation}. Deal with any overload first."))
}

fn closing(played: &Played) -> Option<String> {
    let shut_out: u32 = played.each_event().filter_map(|(_, measures)| measures.shut_out).sum();
    (shut_out > 0).then(|| {
        format!(
            "The event ends before {} visitors have had their turn. Raise ratePerMinute or \
             maxActive, or make closesAt or guardUntil later.",
            grouped(shut_out)
        )
    })
}

fn time_limit(played: &Played) -> Option<String> {
    played.was_cut_short().then(|| {
        format!(
            "The rehearsal stops after {} with {} waiting, so waits and the bill are too low. \
             Raise ratePerMinute or maxActive, or play longer with --until.",
            time(played.options.until),
            grouped(played.measures.stats.waiting)
        )
    })
}

fn free_plan(played: &Played) -> Option<String> {
    let mut days = vec![0; played.measures.seconds.len().div_ceil(SECONDS_A_DAY)];
    for (event, measures) in played.each_event() {
        for (total, day) in days.iter_mut().zip(measures.seconds.chunks(SECONDS_A_DAY)) {
            *total += day.iter().map(|second| u64::from(second.edge_requests())).sum::<u64>();
            *total += PageLoads::during(day, &event.settings, &played.options).requests;
        }
    }
    let busiest = days.into_iter().max()?;
    (busiest > FREE_PLAN).then(|| {
        format!(
            "This sale needs the paid plan. With its page loads, it makes {} requests in a day, and \
             the free plan allows {}. After that, a route set to fail open skips the waiting room.",
            grouped(busiest),
            grouped(FREE_PLAN)
        )
    })
}

fn excess(peak: u32, things: &str, limit: u32) -> String {
    format!("{} {things} a second, past its limit of {}.", grouped(peak), grouped(limit))
}
