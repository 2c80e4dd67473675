//! Every event's, pool's and board's figures in Prometheus's text format.

use std::collections::BTreeMap;

use crate::engine::base::{Code, EventId};
use crate::engine::protocol::{
    BoardReport, LATENCY_BOUNDS, Latency, PoolStats, Reports, RoomReport,
};
use crate::engine::settings::Catalog;

pub const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// A name, its help, and its value. One that ends in `_total` is a counter.
type Figure<T> = (&'static str, &'static str, fn(&T) -> u64);

const ROOM_FIGURES: &[Figure<RoomReport>] = &[
    ("waiting", "Visitors who are neither admitted nor passed over.", |of| of.stats.waiting.into()),
    ("active", "Live sessions.", |of| of.stats.active.into()),
    ("offered", "Slots not yet collected.", |of| of.stats.offered.into()),
    ("gave_up", "Visitors whose turn went by, and who have not come back.", |of| {
        of.stats.gave_up.into()
    }),
    ("held_connections", "Long polls, streams and sockets.", |of| of.stats.held.into()),
    ("browsing", "Visitors who came in while an atPeak event had no queue.", |of| {
        of.stats.browsing.unwrap_or(0).into()
    }),
    ("at_peak", "Whether an atPeak event has a queue.", |of| {
        (of.stats.at_peak == Some(true)).into()
    }),
    ("effective_rate_per_minute", "The rate, as pacing has set it.", |of| {
        of.stats.effective_rate_per_minute.unwrap_or(0).into()
    }),
    ("joined_total", "Tickets issued.", |of| of.stats.joined.into()),
    ("admitted_total", "Sessions started.", |of| of.stats.admitted.into()),
    ("missed_total", "Places passed over and slots that lapsed.", |of| of.stats.missed.into()),
    ("released_total", "Sessions ended early.", |of| of.stats.released.into()),
    ("forks_total", "Sessions whose cookies turned up in a second browser.", |of| {
        of.stats.forks.into()
    }),
    ("room_calls_total", "Requests that reached the Room.", |of| of.work_since_start.room_calls),
    ("rows_written_total", "Rows that the Room wrote.", |of| of.work_since_start.rows_written),
];

const POOL_FIGURES: &[Figure<PoolStats>] = &[
    ("pool_waiting", "Visitors who are waiting, in all of a pool's events.", |of| of.waiting),
    ("pool_active", "Live sessions, in all of a pool's events.", |of| of.active),
    ("pool_effective_rate_per_minute", "A pool's rate, as pacing has set it.", |of| {
        of.effective_rate_per_minute.unwrap_or(0).into()
    }),
];

const BOARD_FIGURES: &[Figure<BoardReport>] = &[
    ("board_members", "Members on the board.", |of| of.stats.members.into()),
    ("board_viewers", "Open sockets.", |of| of.stats.viewers.into()),
    ("board_writes_total", "Writes that were taken.", |of| of.stats.writes),
    ("board_messages_total", "Snapshots and updates sent to viewers.", |of| of.stats.messages),
    ("board_snapshots_total", "Snapshots sent to viewers.", |of| of.stats.snapshots),
    ("board_resyncs_total", "Snapshots asked for after a gap or a drop.", |of| of.stats.resyncs),
    ("board_calls_total", "Requests that reached the Board.", |of| of.stats.board_calls),
    ("board_rows_written_total", "Rows that the Board wrote.", |of| of.stats.rows_written),
];

/// Writes the page. Ids and codes need no escaping.
pub fn exposition(reports: &Reports, catalog: &Catalog) -> String {
    let Reports { rooms, boards, pools } = reports;
    let mut page = MetricsText::default();

    let rooms =
        page.objects("event", ("room_up", "Whether the Room answered."), ROOM_FIGURES, rooms);
    page.family("refusals_total", "counter", "Visitors' requests that were refused.");
    for (event, report) in &rooms {
        // Prometheus sees no rise in a counter that first appears above zero, and an alert watches this one.
        let mut refusals = report.telemetry.refusals.clone();
        refusals.entry(Code::OriginUnreachable.name()).or_default();
        for (code, count) in &refusals {
            page.sample("", &format!("{event},code=\"{code}\""), count);
        }
    }
    page.family("room_latency_seconds", "histogram", "Room calls, as relays time them.");
    rooms.iter().for_each(|(event, report)| page.histogram(event, &report.telemetry.latency));
    let help = "The origin's answers to those who were let through.";
    page.family("origin_responses_total", "counter", help);
    for (event, report) in &rooms {
        for (class, count) in (1..).zip(report.telemetry.origin().by_class) {
            page.sample("", &format!("{event},class=\"{class}xx\""), &count);
        }
    }
    page.family("origin_latency_seconds", "histogram", "Those answers, until their headers.");
    rooms
        .iter()
        .for_each(|(event, report)| page.histogram(event, &report.telemetry.origin().latency));

    let totals = |(id, pacing): (&EventId, &Option<_>)| {
        (id.clone(), pacing.as_ref().map(|_| PoolStats::of(id, catalog, reports)))
    };
    let totals = pools.iter().map(totals).collect();
    page.objects("pool", ("pool_up", "Whether the Pool answered."), POOL_FIGURES, &totals);
    page.family("pool_share", "gauge", "An event's weight in its pool.");
    for (pool, event) in pools.keys().flat_map(|id| catalog.events_in(id).map(move |it| (id, it))) {
        page.sample(
            "",
            &format!("pool=\"{pool}\",event=\"{}\"", event.id),
            &event.settings.share(),
        );
    }

    let boards =
        page.objects("board", ("board_up", "Whether the Board answered."), BOARD_FIGURES, boards);
    page.family("board_write_latency_seconds", "histogram", "Writes, until they are durable.");
    boards.iter().for_each(|(board, report)| page.histogram(board, &report.write_latency));
    page.text
}

#[derive(Default)]
struct MetricsText {
    text: String,
    family: &'static str,
}

impl MetricsText {
    /// Writes the figures of one kind of object. Returns those that answered, each with its label.
    fn objects<'a, T>(
        &mut self,
        kind: &str,
        (up, help): (&'static str, &str),
        figures: &[Figure<T>],
        objects: &'a BTreeMap<EventId, Option<T>>,
    ) -> Vec<(String, &'a T)> {
        let mut answered = Vec::new();
        self.family(up, "gauge", help);
        for (id, report) in objects {
            let label = format!("{kind}=\"{id}\"");
            self.sample("", &label, &u8::from(report.is_some()));
            answered.extend(report.as_ref().map(|report| (label, report)));
        }
        for (name, help, value) in figures {
            self.family(name, if name.ends_with("_total") { "counter" } else { "gauge" }, help);
            answered.iter().for_each(|(label, report)| self.sample("", label, &value(report)));
        }
        answered
    }

    fn family(&mut self, name: &'static str, kind: &str, help: &str) {
        self.family = name;
        self.text += &format!("# HELP anteroom_{name} {help}\n# TYPE anteroom_{name} {kind}\n");
    }

    fn histogram(&mut self, label: &str, latency: &Latency) {
        let mut total = 0;
        for (bound, count) in LATENCY_BOUNDS.into_iter().zip(latency.counts) {
            total += count;
            self.sample("_bucket", &format!("{label},le=\"{}\"", bound as f64 / 1e3), &total);
        }
        total += latency.longer;
        self.sample("_bucket", &format!("{label},le=\"+Inf\""), &total);
        self.sample("_sum", label, &(latency.total as f64 / 1e3));
        self.sample("_count", label, &total);
    }

    fn sample(&mut self, suffix: &str, labels: &str, value: &dyn std::fmt::Display) {
        self.text += &format!("anteroom_{}{suffix}{{{labels}}} {value}\n", self.family);
    }
}
