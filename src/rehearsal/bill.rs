//! What Cloudflare would charge for a sale, at the Workers Paid plan's prices of December 2026.

use std::ops::Add;

use serde::Serialize;

use super::page_loads::PageLoads;
use super::played::Played;
use crate::engine::protocol::relays_for;
use crate::engine::relay::DIRECTORY_RELAYS;
use crate::sim::{Measures, Second};

/// An assumption: the simulator does not run the Worker, so it cannot time it.
pub const CPU_MS_PER_REQUEST: u64 = 1;

/// An object is billed for 128 MB, whatever it uses.
const OBJECT_MEGABYTES: u64 = 128;

pub const MILLION: u64 = 1_000_000;

/// The dollars for a million of something, and how many of it the plan's monthly fee includes.
pub struct Price {
    name: &'static str,
    per_million: f64,
    pub included: u64,
}

const fn price(name: &'static str, per_million: f64, included: u64) -> Price {
    Price { name, per_million, included }
}

pub const REQUESTS: Price = price("Worker requests", 0.30, 10 * MILLION);
pub const CPU: Price = price("Worker CPU, ms", 0.02, 30 * MILLION);
pub const OBJECT_REQUESTS: Price = price("Object requests", 0.15, MILLION);
pub const DURATION: Price = price("Object duration, GB-s", 12.50, 400_000);
pub const ROWS: Price = price("Rows written", 1.00, 50 * MILLION);
/// That is $0.20 for a gigabyte that is kept for a month.
pub const STORAGE: Price = price("Stored data, MB", 200.0, 5_000);

#[derive(Serialize)]
pub struct Item {
    pub name: &'static str,
    pub quantity: u64,
    pub dollars: f64,
}

impl Price {
    /// Returns the item for a quantity, of which `charged` has to be paid for.
    pub fn item(&self, quantity: u64, charged: u64) -> Item {
        Item { name: self.name, quantity, dollars: charged as f64 / 1e6 * self.per_million }
    }
}

#[derive(Serialize)]
pub struct Bill {
    pub items: Vec<Item>,
    pub dollars: f64,
}

impl Bill {
    pub fn new(items: Vec<Item>) -> Self {
        Self { dollars: items.iter().map(|item| item.dollars).sum(), items }
    }

    /// Prices every unit, as if the month's included usage were already spent.
    pub fn of_sale(usage: Usage) -> Self {
        let in_full = |price: Price, quantity| price.item(quantity, quantity);
        Self::new(vec![
            in_full(REQUESTS, usage.queue_requests),
            Item { name: "Page loads", ..in_full(REQUESTS, usage.page_loads) },
            in_full(CPU, usage.cpu_ms()),
            in_full(OBJECT_REQUESTS, usage.object_requests),
            in_full(DURATION, usage.gigabyte_seconds()),
            in_full(ROWS, usage.rows_written),
        ])
    }
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Requests to the Worker: joins, polls and so on, and those for pages and files.
    pub queue_requests: u64,
    pub page_loads: u64,
    pub object_requests: u64,
    /// The time for which objects are awake, added up.
    pub object_seconds: u64,
    pub rows_written: u64,
}

impl Usage {
    /// Adds up the events of a sale. Each pays for the Directory and the Pool as if it had them to itself.
    pub fn of_sale(played: &Played) -> Self {
        let events = played.each_event().map(|(event, measures)| {
            let loads = PageLoads::during(&measures.seconds, &event.settings, &played.options);
            // The gate reports each guarded page to a relay. With an origin, the simulator has played those reports.
            let reports = if event.origin.is_some() { 0 } else { loads.pages };
            Self::simulated(measures, relays_for(event.settings.expected_crowd))
                + Self { page_loads: loads.requests, object_requests: reports, ..Self::default() }
        });
        events.fold(Self::default(), Add::add)
    }

    fn simulated(measures: &Measures, relays: u32) -> Self {
        let object_requests = measures.total(|second| {
            second.relay_requests
                + second.room_calls
                + second.pool_calls
                + second.code_relay_requests
                + second.code_list_calls
                + second.alarms
                + second.catalog_reads
                + second.directory_calls
        });
        // In each second, the Room, and each other object that holds connections or can have had a request.
        let object_seconds = measures.total(|second| {
            let directory =
                second.directory_calls.min(1) + second.catalog_reads.min(DIRECTORY_RELAYS);
            let codes = second.code_list_calls.min(1) + second.code_relay_requests.min(relays);
            1 + second.relay_requests.min(relays).max(second.holding_relays)
                + codes
                + directory
                + second.pool_calls.min(1)
        });
        Self {
            queue_requests: measures.total(Second::edge_requests),
            page_loads: 0,
            object_requests,
            object_seconds,
            rows_written: measures.total(|second| second.rows_written),
        }
    }

    pub fn requests(&self) -> u64 {
        self.queue_requests + self.page_loads
    }

    pub fn cpu_ms(&self) -> u64 {
        self.requests() * CPU_MS_PER_REQUEST
    }

    pub fn gigabyte_seconds(&self) -> u64 {
        self.object_seconds * OBJECT_MEGABYTES / 1_000
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            queue_requests: self.queue_requests + other.queue_requests,
            page_loads: self.page_loads + other.page_loads,
            object_requests: self.object_requests + other.object_requests,
            object_seconds: self.object_seconds + other.object_seconds,
            rows_written: self.rows_written + other.rows_written,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_its_quantity_at_its_price() {
        let second = Second {
            joins: 1_000,
            polls: 9_000,
            relay_requests: 1_490,
            catalog_reads: 300,
            directory_calls: 10,
            room_calls: 200,
            rows_written: 500,
            ..Second::default()
        };
        let mut measures = Measures::default();
        measures.seconds = vec![second; 1_000];
        let bill =
            Bill::of_sale(Usage { page_loads: 5 * MILLION, ..Usage::simulated(&measures, 4) });
        let dollars = Vec::from_iter(bill.items.iter().map(|item| format!("{:.3}", item.dollars)));
        assert_eq!(dollars, ["3.000", "1.500", "0.300", "0.300", "0.022", "0.500"]);
    }
}
