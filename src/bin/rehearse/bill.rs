//! What Cloudflare would charge for a sale, at the Workers Paid plan's prices of December 2026.

use anteroom::engine::protocol::relays_for;
use anteroom::engine::relay::DIRECTORY_RELAYS;
use anteroom::sim::{Measures, Scenario, Second};

/// An assumption: the simulator does not run the Wasm, so it cannot time it.
pub const CPU_MS_PER_REQUEST: u64 = 1;

/// An object is billed for 128 MB, whatever it uses.
const OBJECT_MEGABYTES: u64 = 128;

pub struct Item {
    pub name: &'static str,
    pub quantity: u64,
    pub dollars_per_million: f64,
}

impl Item {
    pub fn dollars(&self) -> f64 {
        self.quantity as f64 / 1e6 * self.dollars_per_million
    }
}

/// Adds up the bills of a sale's events. Each pays for the Directory and the Pool as if it had them to itself.
pub fn items(events: &[Scenario], measures: &[Measures]) -> [Item; 5] {
    let mut all = of_event(&Measures::default(), 0);
    for (event, measures) in events.iter().zip(measures) {
        let own = of_event(measures, relays_for(event.settings.expected_crowd));
        all.iter_mut().zip(own).for_each(|(item, own)| item.quantity += own.quantity);
    }
    all
}

fn of_event(measures: &Measures, relays: u32) -> [Item; 5] {
    let requests = measures.total(Second::edge_requests);
    let calls = measures.total(|second| {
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
    let awake = measures.total(|second| {
        let directory = second.directory_calls.min(1) + second.catalog_reads.min(DIRECTORY_RELAYS);
        let codes = second.code_list_calls.min(1) + second.code_relay_requests.min(relays);
        1 + second.relay_requests.min(relays).max(second.holding_relays)
            + codes
            + directory
            + second.pool_calls.min(1)
    });
    [
        ("Worker requests", requests, 0.30),
        ("Worker CPU, ms", requests * CPU_MS_PER_REQUEST, 0.02),
        ("Object requests", calls, 0.15),
        ("Object duration, GB-s", awake * OBJECT_MEGABYTES / 1_000, 12.50),
        ("Rows written", measures.total(|second| second.rows_written), 1.00),
    ]
    .map(|(name, quantity, dollars_per_million)| Item { name, quantity, dollars_per_million })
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
        let dollars = of_event(&measures, 4).map(|item| format!("{:.3}", item.dollars()));
        assert_eq!(dollars, ["3.000", "0.200", "0.300", "0.022", "0.500"]);
    }
}
