//! Every event's, pool's and board's figures in Prometheus's text format.

use std::collections::BTreeMap;

use crate::engine::base::{Code, EventId, Millis, SECOND};
use crate::engine::protocol::{
    BoardReport, LATENCY_BOUNDS, Latency, PoolStats, Reports, RoomReport, SaleState, WAIT_BOUNDS,
};
use crate::engine::settings::{Catalog, PoolSettings};

pub const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

/// A name, its help, and its value. One that ends in `_total` is a counter.
type Figure<T> = (&'static str, &'static str, fn(&T) -> u64);

/// A gauge that has no series while it does not apply, as a cap that is not set.
type OptionalFigure<T> = (&'static str, &'static str, fn(&T) -> Option<u64>);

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
    ("slowed", "Whether pacing has lowered the rate, or that of the event's pool.", |of| {
        of.stats.slowed_since.is_some().into()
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

const OPTIONAL_ROOM_FIGURES: &[OptionalFigure<RoomReport>] = &[
    ("max_active", "The cap on live sessions.", |of| of.conditions.max_active.map(u64::from)),
    ("stock", "Items left.", |of| of.conditions.stock.map(u64::from)),
    ("expected_wait_seconds", "The wait that a newcomer would be told.", |of| {
        of.conditions.expected_wait.map(|wait| wait / SECOND)
    }),
    ("webhook_up", "Whether the webhook is switched on.", |of| {
        of.conditions.has_webhook.then(|| of.stats.webhook_off_since.is_none().into())
    }),
];

const POOL_FIGURES: &[Figure<PoolStats>] = &[
    ("pool_waiting", "Visitors who are waiting, in all of a pool's events.", |of| of.waiting),
    ("pool_active", "Live sessions, in all of a pool's events.", |of| of.active),
    ("pool_effective_rate_per_minute", "A pool's rate, as pacing has set it.", |of| {
        of.effective_rate_per_minute.unwrap_or(0).into()
    }),
    ("pool_slowed", "Whether pacing has lowered a pool's rate.", |of| {
        of.slowed_since.is_some().into()
    }),
];

const OPTIONAL_POOL_FIGURES: &[OptionalFigure<PoolSettings>] = &[
    ("pool_max_active", "A pool's cap on live sessions.", |of| of.max_active.map(u64::from)),
    ("pool_stock", "Items left in a pool.", |of| of.stock.map(u64::from)),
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
    page.optional(OPTIONAL_ROOM_FIGURES, &rooms);
    page.family("state", "gauge", "1 for the state that an event is in, and 0 for the others.");
    for (event, report) in &rooms {
        page.states(event, SaleState::OF_EVENTS, report.conditions.state);
    }
    page.family("wait_seconds", "histogram", "The waits of those who have been admitted.");
    for (event, RoomReport { waits, .. }) in &rooms {
        page.histogram(event, &WAIT_BOUNDS, &waits.counts, waits.total);
    }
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
    rooms.iter().for_each(|(event, report)| page.latency(event, &report.telemetry.latency));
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
        .for_each(|(event, report)| page.latency(event, &report.telemetry.origin().latency));

    let totals = |(id, pacing): (&EventId, &Option<_>)| {
        (id.clone(), pacing.as_ref().map(|_| PoolStats::of(id, catalog, reports)))
    };
    let totals = pools.iter().map(totals).collect();
    page.objects("pool", ("pool_up", "Whether the Pool answered."), POOL_FIGURES, &totals);
    let settings = pools.keys().filter_map(|id| catalog.pool(id.as_str()).ok());
    let settings =
        Vec::from_iter(settings.map(|pool| (format!("pool=\"{}\"", pool.id), &pool.settings)));
    page.optional(OPTIONAL_POOL_FIGURES, &settings);
    page.family("pool_state", "gauge", "1 for the state that a pool is in, and 0 for the others.");
    for (pool, settings) in &settings {
        page.states(pool, SaleState::OF_POOLS, SaleState::of_pool(settings));
    }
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
    boards.iter().for_each(|(board, report)| page.latency(board, &report.write_latency));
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

    fn optional<T>(&mut self, figures: &[OptionalFigure<T>], objects: &[(String, &T)]) {
        for (name, help, value) in figures {
            self.family(name, "gauge", help);
            for (label, object) in objects {
                if let Some(value) = value(object) {
                    self.sample("", label, &value);
                }
            }
        }
    }

    fn states(&mut self, label: &str, all: &[SaleState], current: SaleState) {
        for &state in all {
            let labels = format!("{label},state=\"{}\"", state.name());
            self.sample("", &labels, &u8::from(state == current));
        }
    }

    fn family(&mut self, name: &'static str, kind: &str, help: &str) {
        self.family = name;
        self.text += &format!("# HELP anteroom_{name} {help}\n# TYPE anteroom_{name} {kind}\n");
    }

    fn latency(&mut self, label: &str, latency: &Latency) {
        let counts = [&latency.counts[..], &[latency.longer]].concat();
        self.histogram(label, &LATENCY_BOUNDS, &counts, latency.total);
    }

    /// `counts` has one more than `bounds`, for what is past the last of them.
    fn histogram(&mut self, label: &str, bounds: &[Millis], counts: &[u64], sum: Millis) {
        let mut so_far = 0;
        for (&bound, count) in bounds.iter().zip(counts) {
            so_far += count;
            self.sample("_bucket", &format!("{label},le=\"{}\"", bound as f64 / 1e3), &so_far);
        }
        let total: u64 = counts.iter().sum();
        self.sample("_bucket", &format!("{label},le=\"+Inf\""), &total);
        self.sample("_sum", label, &(sum as f64 / 1e3));
        self.sample("_count", label, &total);
    }

    fn sample(&mut self, suffix: &str, labels: &str, value: &dyn std::fmt::Display) {
        self.text += &format!("anteroom_{}{suffix}{{{labels}}} {value}\n", self.family);
    }
}
