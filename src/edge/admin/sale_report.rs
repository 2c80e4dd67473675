//! The report of a sale, as JSON and as CSV.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::engine::base::spreadsheet::to_csv;
use crate::engine::base::{AuditEntry, EventId, Instant, PoolId, Timestamp, differences};
use crate::engine::protocol::{
    AuditPage, AuditQuery, MAX_PAGE, SaleFigures, SaleTotals, Stats, Waits, describe_changes,
};
use crate::engine::settings::{CatalogItem, Event, PoolListing};

/// Waits come from sampled times of joining, and someone who seems to have given up may come back. The edge
/// counts the others, and a count that is lost on its way is not sent again.
const ESTIMATES: [&str; 5] = ["gaveUp", "waitMs", "origin", "refusals", "visits"];

pub struct SaleReport {
    figures: Value,
    /// Oldest first.
    timeline: Vec<AuditEntry>,
    is_timeline_cut: bool,
}

impl SaleReport {
    /// Asks for what people have done to these events and to their pool, since the first was made or last reset.
    pub fn timeline_query(pool: Option<&PoolId>, events: &[&Rc<Event>]) -> AuditQuery {
        let items = events.iter().map(|event| CatalogItem::Event(event.id.clone()));
        let items = Some(items.chain(pool.cloned().map(CatalogItem::Pool)).collect());
        let since = events.iter().map(|event| began(event)).min();
        AuditQuery { items, with_origins: false, since, before: None, limit: MAX_PAGE }
    }

    pub fn new(event: &Event, sale: SaleFigures, log: AuditPage, now: Instant) -> Self {
        let SaleTotals { peaks, origin, slowed_minutes, lowest_rate, refusals, .. } = &sale.totals;
        let mut figures = json!({
            "event": event.id,
            "title": event.settings.title,
            "from": began(event),
            "to": Timestamp(now),
            "peaks": peaks,
            "origin": {
                "responses": origin.total(),
                "errors": origin.errors(),
                "meanMs": origin.mean_time(),
                "slowedMinutes": slowed_minutes,
                "lowestRatePerMinute": lowest_rate,
            },
            "refusals": refusals,
        });
        add_visitors(&mut figures, &[&sale]);
        Self::with_timeline(figures, log)
    }

    /// Makes a pool's report. It has no peaks, since those of its events need not have come together.
    pub fn of_pool(
        pool: &PoolListing,
        sales: BTreeMap<EventId, SaleFigures>,
        log: AuditPage,
        now: Instant,
    ) -> Self {
        let mut figures = json!({ "pool": pool.id, "title": pool.settings.title, "to": Timestamp(now), "events": {} });
        add_visitors(&mut figures, &Vec::from_iter(sales.values()));
        for (id, sale) in &sales {
            add_visitors(&mut figures["events"][id.as_str()], &[sale]);
        }
        Self::with_timeline(figures, log)
    }

    fn with_timeline(figures: Value, mut log: AuditPage) -> Self {
        log.entries.reverse();
        Self { figures, timeline: log.entries, is_timeline_cut: log.next.is_some() }
    }

    pub fn view(&self) -> Value {
        let mut view = self.figures.clone();
        let has_visits = view.get("visits").is_some();
        view["estimates"] =
            json!(Vec::from_iter(ESTIMATES.iter().filter(|name| **name != "visits" || has_visits)));
        view["timeline"] = json!(self.timeline);
        view["timelineCut"] = json!(self.is_timeline_cut);
        view
    }

    /// A row for each figure, and then one for each entry of the timeline.
    pub fn to_csv(&self) -> String {
        let header = ["figure", "value", "estimate", "time", "actor", "action"].map(String::from);
        let figures = differences(&Value::Null, &self.figures).into_iter().map(|(path, change)| {
            let is_estimate = {
                let name = path.split('.').nth(if path.starts_with("events.") { 2 } else { 0 });
                name.is_some_and(|name| ESTIMATES.contains(&name))
            };
            let value =
                change.after.as_str().map_or_else(|| change.after.to_string(), String::from);
            [path.as_str(), &value, if is_estimate { "yes" } else { "no" }, "", "", ""]
                .map(String::from)
        });
        let timeline = self.timeline.iter().map(|entry| {
            let (time, act) = (entry.time.to_string(), &entry.act);
            ["timeline", &describe_changes(entry), "no", &time, &act.actor, &act.action]
                .map(String::from)
        });
        to_csv(std::iter::once(header).chain(figures).chain(timeline))
    }
}

/// Adds the figures that say what has become of the visitors to these sales.
fn add_visitors(figures: &mut Value, sales: &[&SaleFigures]) {
    let total = |of: fn(&Stats) -> u32| -> u64 {
        sales.iter().map(|sale| u64::from(of(&sale.stats))).sum()
    };
    figures["joined"] = total(|stats| stats.joined).into();
    figures["admitted"] = total(|stats| stats.admitted).into();
    if sales.iter().any(|sale| sale.stats.visits.is_some()) {
        figures["visits"] = total(|stats| stats.visits.unwrap_or(0)).into();
    }
    figures["waiting"] = total(|stats| stats.waiting).into();
    figures["gaveUp"] = total(|stats| stats.gave_up).into();
    figures["released"] = total(|stats| stats.released).into();
    figures["forks"] = total(|stats| stats.forks).into();
    let mut waits = Waits::default();
    sales.iter().for_each(|sale| waits.absorb(&sale.totals.waits));
    figures["waitMs"] = json!({ "p50": waits.at(0.5), "p90": waits.at(0.9), "p99": waits.at(0.99), "max": waits.longest() });
}

/// Generations follow the clock.
fn began(event: &Event) -> Timestamp {
    Timestamp(Instant(event.generation.0))
}
