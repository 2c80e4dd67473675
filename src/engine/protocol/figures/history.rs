//! An event's history, as one row of figures for each minute.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::origin_news::OriginCounts;
use super::telemetry::Refusals;
use crate::engine::base::json::is_default;
use crate::engine::base::json::list_to_json;
use crate::engine::base::{Instant, MINUTE, Millis, Record, Timestamp, spreadsheet};

/// A week. Rows form a ring, so an old minute is overwritten and nothing has to be deleted.
pub const MINUTES_KEPT: u32 = 7 * 24 * 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Minute {
    pub start: Instant,
    pub joined: u32,
    pub admitted: u32,
    pub missed: u32,
    pub released: u32,
    /// As last seen in the minute.
    pub waiting: u32,
    pub active: u32,
    pub waits: u32,
    pub wait_total: Millis,
    pub wait_max: Millis,
    pub refusals: Refusals,
    /// The new value of each setting that changed.
    pub changes: BTreeMap<String, Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub origin: OriginCounts,
    /// The lowest rate that pacing set in this minute, if it lowered the rate at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paced_rate: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub browsing: u32,
}

const COLUMNS: [&str; 16] = [
    "time",
    "joined",
    "admitted",
    "missed",
    "released",
    "waiting",
    "active",
    "waitMeanMs",
    "waitMaxMs",
    "refusals",
    "changes",
    "originResponses",
    "originErrors",
    "originMeanMs",
    "pacedRatePerMinute",
    "browsing",
];

impl Minute {
    pub fn around(now: Instant) -> Self {
        Self { start: now.earlier_by(now.0 % MINUTE), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::around(self.start)
    }

    pub fn key(time: Instant) -> String {
        format!("{}history/{}", Record::ON_DEMAND, time.0 / MINUTE % u64::from(MINUTES_KEPT))
    }

    /// Hides any change to the webhook. All of it is hidden, since a long value is stored as truncated text, from which
    /// the URL alone cannot be removed.
    pub fn hide_webhook(&mut self) {
        self.changes
            .get_mut("webhook")
            .into_iter()
            .filter(|value| !value.is_null())
            .for_each(|value| *value = json!("(hidden)"));
    }

    /// The minute's figures, in the order of [`COLUMNS`].
    fn cells(&self) -> [Value; COLUMNS.len()] {
        let mean = self.wait_total.checked_div(self.waits.into());
        let Self { joined, admitted, missed, released, waiting, active, .. } = self;
        [
            json!(Timestamp(self.start)),
            json!(joined),
            json!(admitted),
            json!(missed),
            json!(released),
            json!(waiting),
            json!(active),
            json!(mean),
            json!(mean.and(Some(self.wait_max))),
            json!(self.refusals),
            json!(self.changes),
            json!(self.origin.total()),
            json!(self.origin.errors()),
            json!(self.origin.mean_time()),
            json!(self.paced_rate),
            json!(self.browsing),
        ]
    }
}

pub fn to_json(minutes: &[Minute]) -> String {
    let view = |minute: &Minute| COLUMNS.into_iter().zip(minute.cells()).collect();
    list_to_json("minutes", minutes.iter().map(view))
}

pub fn to_csv(minutes: &[Minute]) -> String {
    let text = |cell: Value| match cell {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect::<Vec<_>>()
            .join("; "),
        number => number.to_string(),
    };
    let rows = minutes.iter().map(|minute| minute.cells().map(text));
    spreadsheet::to_csv(std::iter::once(COLUMNS.map(String::from)).chain(rows))
}
