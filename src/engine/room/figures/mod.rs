//! The figures that the Room keeps for operators: each minute's counts, waits, and the edge's telemetry.

mod arrivals;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::arrivals::Arrivals;
use super::changes::RoomChanges;
use super::clock::HEARTBEAT;
use crate::engine::base::{Instant, Millis, Number, StorageError, Table};
use crate::engine::protocol::history::Minute;
use crate::engine::protocol::{
    MinuteDetail, RELAY_NAP, RoomWork, SaleTotals, Stats, Telemetry, WaitCounts, add_refusals,
};
use crate::engine::settings::Settings;

/// A longer value of a setting is cut to this in the history.
const MAX_CHANGE_BYTES: usize = 200;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Figures {
    /// The minute that is running.
    minute: Minute,
    /// Joined, admitted, missed and released, when the minute's counts were last brought up to date.
    #[serde(rename = "totals")]
    counted: [u32; 4],
    detail: MinuteDetail,
    /// A minute that has ended, and is yet to be stored.
    #[serde(skip)]
    finished: Option<Minute>,
    /// The totals of the minutes before the running one.
    #[serde(skip)]
    totals: SaleTotals,
    #[serde(skip)]
    pub arrivals: Arrivals,
    #[serde(skip)]
    pub work_at_start: RoomWork,
    #[serde(skip)]
    live: SinceLoad,
}

/// What is counted only since the Room was last loaded, which is all that a Prometheus counter needs.
#[derive(Debug, Default)]
struct SinceLoad {
    telemetry: Telemetry,
    waits: WaitCounts,
    /// Each relay's count of held connections, and when that count goes stale.
    connections: BTreeMap<u32, (u32, Instant)>,
    gate_heard_at: Option<Instant>,
}

impl Figures {
    pub fn totals_so_far(&self) -> SaleTotals {
        let mut totals = self.totals.clone();
        totals.add(&self.minute, &self.detail);
        totals
    }

    pub fn work_since_start(&self, in_all: RoomWork) -> RoomWork {
        RoomWork {
            room_calls: in_all.room_calls - self.work_at_start.room_calls,
            rows_written: in_all.rows_written - self.work_at_start.rows_written,
        }
    }

    pub fn telemetry(&self) -> &Telemetry {
        &self.live.telemetry
    }

    pub fn waits(&self) -> WaitCounts {
        self.live.waits
    }

    pub fn held_connections(&self, now: Instant) -> u32 {
        let fresh = self.live.connections.values().filter(|(_, until)| now < *until);
        fresh.map(|(count, _)| count).sum()
    }

    pub fn has_fresh_gate_news(&self, now: Instant) -> bool {
        self.live.gate_heard_at.is_some_and(|at| now - at < HEARTBEAT)
    }

    pub fn running_minute(&self) -> &Minute {
        &self.minute
    }

    /// Starts a new minute, if the running one is over.
    pub fn close_minute(&mut self, now: Instant) {
        let next = Minute::around(now);
        if next.start > self.minute.start {
            let last = std::mem::replace(&mut self.minute, next);
            self.totals.add(&last, &std::mem::take(&mut self.detail));
            self.finished = Some(last).filter(|last| !last.is_empty());
        }
    }

    /// Adds to the running minute whatever the stats have gained since the last call.
    pub fn note_stats(&mut self, stats: Stats) {
        let Self { minute, counted, detail, .. } = self;
        let counts =
            [&mut minute.joined, &mut minute.admitted, &mut minute.missed, &mut minute.released];
        let latest = [stats.joined, stats.admitted, stats.missed, stats.released];
        for ((count, total), latest) in counts.into_iter().zip(counted).zip(latest) {
            *count += latest.saturating_sub(std::mem::replace(total, latest));
        }
        minute.waiting = stats.waiting;
        minute.active = stats.active;
        detail.most_waiting = detail.most_waiting.max(stats.waiting);
        detail.most_active = detail.most_active.max(stats.active);
        minute.browsing = stats.browsing.unwrap_or(0);
        let paced_rate = stats.slowed_since.and(stats.effective_rate_per_minute);
        minute.paced_rate = minute.paced_rate.into_iter().chain(paced_rate).min();
    }

    /// Counts the wait of a visitor who has just been admitted.
    pub fn note_wait(&mut self, number: Number, now: Instant) {
        if let Some((wait, visitors)) = self.arrivals.end_wait(number, now) {
            let Self { minute, detail, live, .. } = self;
            minute.waits += visitors;
            minute.wait_total += wait * Millis::from(visitors);
            minute.wait_max = minute.wait_max.max(wait);
            detail.waits.add(wait, visitors);
            live.waits.add(wait, visitors);
        }
    }

    /// Notes the new value of each setting that differs. A replaced secret counts, and is not shown.
    pub fn note_changes(&mut self, current: &Settings, next: &Settings) {
        let before = json!(current);
        let after = json!(next);
        let shown = next.view();
        let names = [&before, &after].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
        for name in names.filter(|&name| before[name] != after[name]) {
            let text = shown[name].to_string();
            let value = if text.len() > MAX_CHANGE_BYTES {
                json!(format!("{text:.MAX_CHANGE_BYTES$}…"))
            } else {
                shown[name].clone()
            };
            self.minute.changes.insert(name.clone(), value);
        }
    }

    pub fn note_telemetry(&mut self, telemetry: &Telemetry, now: Instant) {
        let Telemetry { refusals, latency, relay_calls, held, gate } = telemetry;
        add_refusals(&mut self.live.telemetry.refusals, refusals);
        self.live.telemetry.latency.absorb(latency);
        self.live.telemetry.relay_calls += relay_calls;
        if let Some(gate) = gate {
            self.live.telemetry.gate_mut().origin.absorb(&gate.origin);
            self.minute.origin.absorb(&gate.origin);
            self.live.gate_heard_at = Some(now);
        }
        let until = now + 2 * RELAY_NAP;
        self.live.connections.retain(|_, (_, until)| now < *until);
        self.live.connections.extend(held.iter().map(|(&relay, &count)| (relay, (count, until))));
        add_refusals(&mut self.minute.refusals, refusals);
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        let Self {
            minute,
            finished,
            totals,
            arrivals,
            counted: _,
            detail: _,
            work_at_start: _,
            live: _,
        } = self;
        changes.watch("refusals", &minute.refusals);
        arrivals.store(changes);
        if let Some(finished) = finished.take() {
            changes.set(Minute::key(finished.start), Some(finished));
            changes.set("totals", Some(totals.clone()));
        }
    }

    pub fn restore(&mut self, table: &impl Table, work: RoomWork) -> Result<(), StorageError> {
        self.arrivals = table.get("arrivals")?.unwrap_or_default();
        self.totals = table.get("totals")?.unwrap_or_default();
        self.work_at_start = work;
        Ok(())
    }
}
