//! What the Room notes down for operators: the minute in progress, waits, and others' telemetry.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Room;
use crate::engine::base::ids::Number;
use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND};
use crate::engine::protocol::history::Minute;
use crate::engine::protocol::telemetry::{Telemetry, add_refusals};
use crate::engine::protocol::timing::RELAY_NAP;
use crate::engine::settings::event_settings::Settings;

/// With more marks than this, every other one is dropped. So a wait is right to about 1% of the
/// time for which people have been joining.
const MAX_MARKS: usize = 200;

/// A longer value of a setting is cut to this in the history.
const MAX_CHANGE_BYTES: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Logbook {
    minute: Minute,
    /// Joined, admitted, missed and released, as of the last entry.
    totals: [u32; 4],
}

/// When numbers were handed out, since the Room keeps no row for each.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Arrivals {
    marks: Vec<(Number, Instant)>,
    step: Millis,
}

/// Totals since the Room was last loaded, which is all that a Prometheus counter needs.
#[derive(Debug, Default)]
pub struct Observed {
    pub totals: Telemetry,
    held: BTreeMap<u32, (u32, Instant)>,
}

impl Observed {
    pub fn held(&self, now: Instant) -> u32 {
        self.held.values().filter(|(_, until)| now < *until).map(|(count, _)| count).sum()
    }
}

impl Room {
    /// The last `count` minutes, oldest first. `stored` holds the rows that [`Room::history_keys`] names.
    pub fn history(
        &self,
        stored: impl IntoIterator<Item = Minute>,
        count: u32,
        now: Instant,
    ) -> Vec<Minute> {
        let (running, since) =
            (&self.head.logbook.minute, now.earlier_by(Millis::from(count) * MINUTE));
        let all = stored.into_iter().chain([running.clone()]);
        let mut minutes: Vec<_> = all.filter(|it| it.start > since && !it.is_empty()).collect();
        minutes.sort_by_key(|minute| minute.start);
        minutes
    }

    pub fn history_keys(count: u32, now: Instant) -> impl Iterator<Item = String> {
        (0..count).map(move |ago| Minute::key(now.earlier_by(Millis::from(ago) * MINUTE)))
    }

    pub(super) fn close_history_minute(&mut self) {
        let next = Minute::around(self.now());
        if next.start > self.head.logbook.minute.start {
            let last = std::mem::replace(&mut self.head.logbook.minute, next);
            self.finished_minute = Some(last).filter(|last| !last.is_empty());
        }
    }

    pub(super) fn note_counts(&mut self) {
        let stats = self.stats();
        let Logbook { minute, totals } = &mut self.head.logbook;
        let counts =
            [&mut minute.joined, &mut minute.admitted, &mut minute.missed, &mut minute.released];
        for ((count, before), now) in counts.into_iter().zip(totals).zip([
            stats.joined,
            stats.admitted,
            stats.missed,
            stats.released,
        ]) {
            *count += now.saturating_sub(std::mem::replace(before, now));
        }
        (minute.waiting, minute.active) = (stats.waiting, stats.active);
    }

    pub(super) fn note_arrival(&mut self, number: Number, is_alone: bool) {
        let (now, Arrivals { marks, step }) = (self.now(), &mut self.arrivals);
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
        self.saved.arrivals &= marks.len() == 1;
    }

    pub(super) fn note_wait(&mut self, number: Number) {
        let marks = &self.arrivals.marks;
        if let Some((_, joined_at)) =
            marks[..marks.partition_point(|(first, _)| *first <= number)].last()
        {
            let (wait, minute) = (self.now() - *joined_at, &mut self.head.logbook.minute);
            (minute.waits, minute.wait_total, minute.wait_max) =
                (minute.waits + 1, minute.wait_total + wait, minute.wait_max.max(wait));
        }
    }

    pub(super) fn note_changes(&mut self, next: &Settings) {
        // A secret that is replaced counts as a change, and is not shown.
        let (before, after, shown) = (json!(self.settings()), json!(next), next.view());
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
            self.head.logbook.minute.changes.insert(name.clone(), value);
        }
    }

    pub(super) fn note_telemetry(&mut self, telemetry: &Telemetry) {
        let (now, Observed { totals, held }) = (self.now(), &mut self.observed);
        totals.absorb(telemetry);
        held.retain(|_, (_, until)| now < *until);
        held.extend(
            std::mem::take(&mut totals.held)
                .into_iter()
                .map(|(relay, count)| (relay, (count, now + 2 * RELAY_NAP))),
        );
        if !telemetry.refusals.is_empty() {
            add_refusals(&mut self.head.logbook.minute.refusals, &telemetry.refusals);
            self.saved.expire_head();
        }
    }
}
