//! The report of a sale, as JSON and as CSV.

use serde_json::{Value, json};

use crate::engine::base::spreadsheet::to_csv;
use crate::engine::base::{AuditEntry, Instant, Timestamp, differences};
use crate::engine::protocol::{
    AuditPage, AuditQuery, MAX_PAGE, SaleFigures, SaleTotals, describe_changes,
};
use crate::engine::settings::{CatalogItem, Event};

/// Waits come from sampled times of joining, and someone who seems to have given up may come back. The edge
/// counts the other two, and a count that is lost on its way is not sent again.
const ESTIMATES: [&str; 4] = ["gaveUp", "waitMs", "origin", "refusals"];

pub struct SaleReport {
    figures: Value,
    /// Oldest first.
    timeline: Vec<AuditEntry>,
    is_timeline_cut: bool,
}

impl SaleReport {
    /// Asks for what people have done since the event was made or last reset.
    pub fn timeline_query(event: &Event) -> AuditQuery {
        let items = Some(vec![CatalogItem::Event(event.id.clone())]);
        let since = Some(began(event));
        AuditQuery { items, with_origins: false, since, before: None, limit: MAX_PAGE }
    }

    pub fn new(
        event: &Event,
        SaleFigures { stats, totals }: SaleFigures,
        mut log: AuditPage,
        now: Instant,
    ) -> Self {
        let SaleTotals { waits, peaks, origin, slowed_minutes, lowest_rate, refusals } = totals;
        let figures = json!({
            "event": event.id,
            "title": event.settings.title,
            "from": began(event),
            "to": Timestamp(now),
            "joined": stats.joined,
            "admitted": stats.admitted,
            "waiting": stats.waiting,
            "gaveUp": stats.gave_up,
            "released": stats.released,
            "forks": stats.forks,
            "waitMs": { "p50": waits.at(0.5), "p90": waits.at(0.9), "p99": waits.at(0.99), "max": waits.longest() },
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
        log.entries.reverse();
        Self { figures, timeline: log.entries, is_timeline_cut: log.next.is_some() }
    }

    pub fn view(&self) -> Value {
        let mut view = self.figures.clone();
        view["estimates"] = json!(ESTIMATES);
        view["timeline"] = json!(self.timeline);
        view["timelineCut"] = json!(self.is_timeline_cut);
        view
    }

    /// A row for each figure, and then one for each entry of the timeline.
    pub fn to_csv(&self) -> String {
        let header = ["figure", "value", "estimate", "time", "actor", "action"].map(String::from);
        let figures = differences(&Value::Null, &self.figures).into_iter().map(|(path, change)| {
            let is_estimate = path.split('.').next().is_some_and(|name| ESTIMATES.contains(&name));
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

/// Generations follow the clock.
fn began(event: &Event) -> Timestamp {
    Timestamp(Instant(event.generation.0))
}
