//! What a rehearsal has found. This is the document that `--json` prints, and the report is written from it.

use serde::Serialize;

use super::bill::{Bill, Usage};
use super::played::Played;
use super::sale::Sale;
use super::{month, warnings};
use crate::engine::base::{MINUTE, Millis};
use crate::sim::{Measures, Second};

/// The time that pacing is given to find the origin's capacity.
const SETTLING: Millis = 2 * MINUTE;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    /// Always true, so that nobody takes the document for a measurement.
    simulated: bool,
    visitors: u32,
    #[serde(flatten)]
    pub waits: Waits,
    pub is_cut_short: bool,
    pub most_inside: u32,
    /// Those of a pool.
    pub events: Vec<EventFigures>,
    pub origin: Option<BothWays>,
    pub peaks: Peaks,
    pub bill: Bill,
    pub quiet_month: Bill,
    pub month_with_sale: Bill,
    pub warnings: Vec<String>,
}

/// The waits are `None` if nobody got in.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Waits {
    pub joined: u32,
    pub admitted: u32,
    pub median_wait_ms: Option<Millis>,
    pub p95_wait_ms: Option<Millis>,
    pub longest_wait_ms: Option<Millis>,
    pub drain_ms: Millis,
}

#[derive(Serialize)]
pub struct EventFigures {
    pub id: String,
    pub share: u32,
    #[serde(flatten)]
    pub waits: Waits,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BothWays {
    pub capacity: u32,
    pub without_pacing: OriginFigures,
    pub with_pacing: OriginFigures,
}

/// Shares, from 0 to 1. The last two leave out the first two minutes.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OriginFigures {
    pub failed: f64,
    pub failed_once_settled: f64,
    pub capacity_used: f64,
    #[serde(flatten)]
    pub waits: Waits,
}

/// Each is the count in its own busiest second.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Peaks {
    pub edge_requests: u32,
    pub relay_requests: u32,
    pub room_calls: u32,
    pub room_ops: u32,
    pub pool_calls: u32,
    pub code_list_calls: u32,
    pub directory_relay_requests: u32,
    pub directory_calls: u32,
    pub rows_written: u32,
}

impl Figures {
    pub(super) fn of(played: &Played) -> Self {
        let Played { options, measures, .. } = played;
        let sale = Usage::of_sale(played);
        let quiet = month::quiet_usage(played.sale.events(), options);
        Self {
            simulated: true,
            visitors: options.visitors,
            waits: Waits::of(measures),
            is_cut_short: played.was_cut_short(),
            most_inside: measures.peak(|second| second.active),
            events: events(played),
            origin: both_ways(played),
            peaks: Peaks::of(measures),
            bill: Bill::of_sale(sale),
            quiet_month: month::bill(quiet, options),
            month_with_sale: month::bill(quiet + sale, options),
            warnings: warnings::all(played),
        }
    }
}

impl Waits {
    fn of(measures: &Measures) -> Self {
        Self {
            joined: measures.stats.joined,
            admitted: measures.stats.admitted,
            median_wait_ms: measures.wait_at(0.5),
            p95_wait_ms: measures.wait_at(0.95),
            longest_wait_ms: measures.wait_at(1.0),
            drain_ms: measures.time_to_drain(),
        }
    }
}

impl Peaks {
    fn of(measures: &Measures) -> Self {
        Self {
            edge_requests: measures.peak(Second::edge_requests),
            relay_requests: measures.peak(|second| second.busiest_relay),
            room_calls: measures.peak(|second| second.room_calls),
            room_ops: measures.peak(Second::room_ops),
            pool_calls: measures.peak(|second| second.pool_calls),
            code_list_calls: measures.peak(|second| second.code_list_calls),
            directory_relay_requests: measures.peak(|second| second.busiest_directory_relay),
            directory_calls: measures.peak(|second| second.directory_calls),
            rows_written: measures.peak(|second| second.rows_written),
        }
    }
}

fn events(played: &Played) -> Vec<EventFigures> {
    let Sale::Pool(_, ids) = &played.sale else { return Vec::new() };
    let events = ids.iter().zip(played.each_event()).map(|(id, (event, measures))| EventFigures {
        id: id.clone(),
        share: event.settings.share(),
        waits: Waits::of(measures),
    });
    events.collect()
}

fn both_ways(played: &Played) -> Option<BothWays> {
    let capacity = played.options.capacity?;
    let [without_pacing, with_pacing] = played.both_ways()?.map(|measures| {
        let (failed, _) = measures.origin_from(0);
        let (failed_once_settled, served) = measures.origin_from(SETTLING);
        let capacity_used = served / f64::from(capacity);
        OriginFigures { failed, failed_once_settled, capacity_used, waits: Waits::of(measures) }
    });
    Some(BothWays { capacity, without_pacing, with_pacing })
}
