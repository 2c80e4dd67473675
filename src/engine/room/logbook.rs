//! What the Room notes down for operators: the minute in progress, waits, and others' telemetry.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::engine::base::ids::Number;
use crate::engine::base::storage::{Record, StorageError, Table};
use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND};
use crate::engine::protocol::history::Minute;
use crate::engine::protocol::room::Stats;
use crate::engine::protocol::telemetry::{Telemetry, add_refusals};
use crate::engine::protocol::timing::RELAY_NAP;
use crate::engine::settings::event_settings::Settings;

/// With more marks than this, every other one is dropped. So a wait is right to about 1% of the
/// time for which people have been joining.
const MAX_MARKS: usize = 200;

/// A longer value of a setting is cut to this in the history.
const MAX_CHANGE_BYTES: usize = 200;

#[derive(Debug, Default)]
pub struct Logbook {
    running: RunningMinute,
    /// A minute that has ended, and is yet to be stored.
    finished: Option<Minute>,
    arrivals: Arrivals,
    have_arrivals_changed: bool,
    /// Totals since the Room was last loaded, which is all that a Prometheus counter needs.
    telemetry: Telemetry,
    /// Each relay's count of held connections, and until when it holds.
    held: BTreeMap<u32, (u32, Instant)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunningMinute {
    pub minute: Minute,
    /// Joined, admitted, missed and released, when the minute's counts were last brought up to date.
    totals: [u32; 4],
}

/// When numbers were handed out, roughly, since the Room keeps no row for each.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Arrivals {
    marks: Vec<(Number, Instant)>,
    step: Millis,
}

impl Logbook {
    pub fn restore(running: RunningMinute, arrivals: Arrivals) -> Self {
        Self { running, arrivals, ..Self::default() }
    }

    pub fn running(&self) -> &RunningMinute {
        &self.running
    }

    pub fn arrivals(&self) -> &Arrivals {
        &self.arrivals
    }

    pub fn telemetry(&self) -> &Telemetry {
        &self.telemetry
    }

    pub fn held_connections(&self, now: Instant) -> u32 {
        self.held.values().filter(|(_, until)| now < *until).map(|(count, _)| count).sum()
    }

    /// A minute that has ended since the last call, and whether the arrivals have changed.
    pub fn take_changes(&mut self) -> (Option<Minute>, bool) {
        (self.finished.take(), std::mem::take(&mut self.have_arrivals_changed))
    }

    /// The last `count` minutes in which anything happened, oldest first.
    pub fn history(
        &self,
        count: u32,
        table: &impl Table,
        now: Instant,
    ) -> Result<Vec<Minute>, StorageError> {
        let ago = |minutes| now.earlier_by(Millis::from(minutes) * MINUTE);
        let keys: Vec<_> = (0..count).map(|minutes| Minute::key(ago(minutes))).collect();
        let stored = table.find(&keys)?;
        let mut minutes = stored.iter().map(Record::read).collect::<Result<Vec<Minute>, _>>()?;
        minutes.push(self.running.minute.clone());
        minutes.retain(|minute| minute.start > ago(count) && !minute.is_empty());
        minutes.sort_by_key(|minute| minute.start);
        Ok(minutes)
    }

    /// Starts a new minute, if the running one is over.
    pub fn close_minute(&mut self, now: Instant) {
        let next = Minute::around(now);
        if next.start > self.running.minute.start {
            let last = std::mem::replace(&mut self.running.minute, next);
            self.finished = Some(last).filter(|last| !last.is_empty());
        }
    }

    /// Adds to the running minute whatever the stats have gained since the last call.
    pub fn note_stats(&mut self, stats: Stats) {
        let RunningMinute { minute, totals } = &mut self.running;
        let counts =
            [&mut minute.joined, &mut minute.admitted, &mut minute.missed, &mut minute.released];
        let latest = [stats.joined, stats.admitted, stats.missed, stats.released];
        for ((count, total), latest) in counts.into_iter().zip(totals).zip(latest) {
            *count += latest.saturating_sub(std::mem::replace(total, latest));
        }
        (minute.waiting, minute.active) = (stats.waiting, stats.active);
    }

    /// Marks when a number was handed out. `is_alone` says that nobody else is waiting, so that the
    /// earlier marks are no longer needed.
    pub fn note_arrival(&mut self, number: Number, is_alone: bool, now: Instant) {
        let Arrivals { marks, step } = &mut self.arrivals;
        if marks.last().is_some_and(|(_, at)| now - *at < (*step).max(SECOND)) && !is_alone {
            return;
        }
        if is_alone {
            (*marks, *step) = (Vec::new(), 0);
        } else if marks.len() >= MAX_MARKS {
            *marks = marks.iter().copied().step_by(2).collect();
            *step = (*step).max(SECOND) * 2;
        }
        marks.push((number, now));
        // A lone mark is for someone who will hardly wait, and is not worth a row.
        self.have_arrivals_changed |= marks.len() > 1;
    }

    /// Counts the wait of a visitor who has just been admitted.
    pub fn note_wait(&mut self, number: Number, now: Instant) {
        let marks = &self.arrivals.marks;
        let earlier = &marks[..marks.partition_point(|(first, _)| *first <= number)];
        if let Some((_, joined_at)) = earlier.last() {
            let (wait, minute) = (now - *joined_at, &mut self.running.minute);
            minute.waits += 1;
            minute.wait_total += wait;
            minute.wait_max = minute.wait_max.max(wait);
        }
    }

    /// Notes the new value of each setting that differs. A replaced secret counts, and is not shown.
    pub fn note_changes(&mut self, current: &Settings, next: &Settings) {
        let (before, after, shown) = (json!(current), json!(next), next.view());
        let names = [&before, &after]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|fields| fields.keys());
        for name in names.filter(|&name| before[name] != after[name]) {
            let text = shown[name].to_string();
            let value = if text.len() > MAX_CHANGE_BYTES {
                json!(format!("{text:.MAX_CHANGE_BYTES$}…"))
            } else {
                shown[name].clone()
            };
            self.running.minute.changes.insert(name.clone(), value);
        }
    }

    pub fn note_telemetry(&mut self, telemetry: &Telemetry, now: Instant) {
        self.telemetry.absorb(telemetry);
        let counts = std::mem::take(&mut self.telemetry.held).into_iter();
        self.held.retain(|_, (_, until)| now < *until);
        self.held.extend(counts.map(|(relay, count)| (relay, (count, now + 2 * RELAY_NAP))));
        add_refusals(&mut self.running.minute.refusals, &telemetry.refusals);
    }
}
