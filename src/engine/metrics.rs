//! Every event's figures in Prometheus's text format.

use super::ids::EventId;
use super::message::{Report, Stats};
use super::telemetry::LATENCY_BOUNDS;

pub const CONTENT_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

type Figure = (&'static str, &'static str, fn(&Stats) -> u64);

const FIGURES: &[Figure] = &[
    ("waiting", "Visitors who are neither admitted nor passed over.", |it| it.waiting.into()),
    ("active", "Live sessions.", |it| it.active.into()),
    ("offered", "Slots not yet collected.", |it| it.offered.into()),
    ("held_connections", "Long polls, streams and sockets.", |it| it.held.into()),
    ("joined_total", "Tickets issued.", |it| it.joined.into()),
    ("admitted_total", "Sessions started.", |it| it.admitted.into()),
    ("missed_total", "Places passed over and slots that lapsed.", |it| it.missed.into()),
    ("released_total", "Sessions ended early.", |it| it.released.into()),
    ("room_calls_total", "Requests that reached the Room.", |it| it.room_calls),
    ("rows_written_total", "Rows that the Room wrote.", |it| it.rows_written),
];

/// A Room that did not answer has no report. Event ids and problem codes need no escaping.
pub fn exposition(rooms: &[(EventId, Option<Report>)]) -> String {
    let reports = || {
        rooms.iter().filter_map(|(id, report)| Some((format!("event=\"{id}\""), report.as_ref()?)))
    };
    let mut text = String::new();
    let mut family = |name: &str, kind: &str, help: &str, samples: Vec<String>| {
        text += &format!("# HELP anteroom_{name} {help}\n# TYPE anteroom_{name} {kind}\n");
        text.extend(samples.iter().map(|sample| format!("anteroom_{name}{sample}\n")));
    };

    let up = rooms
        .iter()
        .map(|(id, report)| format!("{{event=\"{id}\"}} {}", u8::from(report.is_some())));
    family("room_up", "gauge", "Whether the Room answered.", up.collect());
    for (name, help, value) in FIGURES {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        family(
            name,
            kind,
            help,
            reports().map(|(event, it)| format!("{{{event}}} {}", value(&it.stats))).collect(),
        );
    }

    let (mut refusals, mut latencies) = (Vec::new(), Vec::new());
    for (event, Report { telemetry, .. }) in reports() {
        refusals.extend(
            telemetry
                .refusals
                .iter()
                .map(|(code, count)| format!("{{{event},code=\"{code}\"}} {count}")),
        );
        let mut calls = 0;
        for (bound, count) in LATENCY_BOUNDS.into_iter().zip(telemetry.latency.counts) {
            calls += count;
            latencies.push(format!("_bucket{{{event},le=\"{}\"}} {calls}", bound as f64 / 1e3));
        }
        latencies.push(format!("_bucket{{{event},le=\"+Inf\"}} {calls}"));
        latencies.push(format!("_sum{{{event}}} {}", telemetry.latency.total as f64 / 1e3));
        latencies.push(format!("_count{{{event}}} {calls}"));
    }
    family("refusals_total", "counter", "Visitors' requests that were refused.", refusals);
    family("room_latency_seconds", "histogram", "Room calls, as relays time them.", latencies);
    text
}
