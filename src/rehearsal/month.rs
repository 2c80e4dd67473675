//! What Cloudflare would charge for a whole month, with the plan's fee and its included usage.
//!
//! A month is too long to simulate, so its usage is calculated. Pages come at random, evenly over the month and the data
//! centres. `tests/sim/quiet_month.rs` checks the result against the real edge and objects.

use super::bill::{
    Bill, CPU, DURATION, Item, MILLION, OBJECT_REQUESTS, Price, REQUESTS, ROWS, STORAGE, Usage,
};
use super::options::Options;
use super::page_loads;
use crate::engine::base::{DAY, MINUTE, Millis, SECOND};
use crate::engine::protocol::relays_for;
use crate::engine::relay::{DIRECTORY_RELAYS, EDGE_CACHE};
use crate::engine::settings::{Queueing, Settings};
use crate::sim::Scenario;

const MONTH: Millis = 30 * DAY;
const FEE: f64 = 5.0;

/// About how long a relay uses its copy of the catalog, or of a snapshot, before it asks again.
const RELAY_COPY: Millis = SECOND / 2;

/// While the gate's reports come in, a Room's alarm rings this often.
const HEARTBEAT: Millis = 5 * SECOND;

/// An assumption: how long one request keeps an object awake. It is the time of a call between continents.
const AWAKE_FOR_A_REQUEST: Millis = 150;

/// Works out the usage of a month with no sale. An `atPeak` event is taken to guard every page, and any other event none.
pub fn quiet_usage(events: &[Scenario], options: &Options) -> Usage {
    let mut settings = events.iter().map(|event| &event.settings);
    let guard = settings.find(|settings| settings.queueing == Queueing::AtPeak);
    let pages = options.monthly_pages as f64;
    let has_script = guard.is_some_and(|guard| guard.add_script);
    let page_loads = (pages * page_loads::for_each_page(has_script, options)) as u64;

    // Every page needs the catalog. Its assets come in the same second, and find that copy fresh.
    let reads = refreshes(pages, options.data_centres, EDGE_CACHE.fresh);
    let from_relays = refreshes(reads, DIRECTORY_RELAYS, RELAY_COPY);
    Usage { page_loads, ..Usage::default() }
        + calls(reads, DIRECTORY_RELAYS)
        + calls(from_relays, 1)
        + guard.map_or_else(Usage::default, |guard| of_guard(guard, pages, reads))
}

/// A guarded page also needs a snapshot, which is read as often as the catalog is, and it is reported to the Room.
fn of_guard(settings: &Settings, pages: f64, reads: f64) -> Usage {
    let relays = relays_for(settings.expected_crowd);
    let alarms = pages.min((MONTH / HEARTBEAT) as f64);
    let busy_minutes = pages.min((MONTH / MINUTE) as f64);
    // Each alarm is set, and writes the head. Each minute's figures are written, and later deleted.
    let rows_written = (2.0 * (alarms + busy_minutes)) as u64;
    Usage { rows_written, ..Usage::default() }
        + calls(reads + pages, relays)
        + calls(refreshes(reads, relays, RELAY_COPY) + pages + alarms, 1)
}

/// Returns how many of a month's requests find a copy stale, if they are spread over `holders` that each keep theirs for
/// `fresh`. After each refresh a holder rests for that long, and then waits for its next request.
fn refreshes(requests: f64, holders: u32, fresh: Millis) -> f64 {
    let while_fresh = requests / f64::from(holders) * fresh as f64 / MONTH as f64;
    requests / (1.0 + while_fresh)
}

/// Returns the usage of requests that are shared among some objects. An idle object is not billed.
fn calls(requests: f64, objects: u32) -> Usage {
    let awake = (requests as u64 * AWAKE_FOR_A_REQUEST).min(u64::from(objects) * MONTH);
    Usage { object_requests: requests as u64, object_seconds: awake / SECOND, ..Usage::default() }
}

/// Charges the fee, and whatever is past the included usage. Cloudflare rounds the objects' share up to a whole unit.
pub fn bill(usage: Usage, options: &Options) -> Bill {
    let item = |price: Price, quantity: u64, unit: u64| {
        price.item(quantity, quantity.saturating_sub(price.included).next_multiple_of(unit))
    };
    Bill::new(vec![
        Item { name: "Workers Paid plan", quantity: 1, dollars: FEE },
        item(REQUESTS, usage.requests(), 1),
        item(CPU, usage.cpu_ms(), 1),
        item(OBJECT_REQUESTS, usage.object_requests, MILLION),
        item(DURATION, usage.gigabyte_seconds(), MILLION),
        item(ROWS, usage.rows_written, MILLION),
        item(STORAGE, (options.stored_gb * 1_000.0) as u64, 1_000),
    ])
}
