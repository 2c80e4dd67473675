//! The figures of many Rooms, Pools and Boards.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::conditions::Conditions;
use super::latency::WaitCounts;
use super::telemetry::Telemetry;
use crate::engine::base::{BoardId, EventId, PoolId, Timestamp};
use crate::engine::protocol::boards::copies::BoardReport;
use crate::engine::protocol::pool::PoolPacing;
use crate::engine::protocol::room::operations::{Report, RoomWork, Stats};
use crate::engine::settings::{Catalog, Event};

/// An object that did not answer has `None`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reports {
    pub rooms: BTreeMap<EventId, Option<RoomReport>>,
    pub boards: BTreeMap<BoardId, Option<BoardReport>>,
    pub pools: BTreeMap<PoolId, Option<PoolPacing>>,
}

/// A Room's [`Report`] without its snapshot, which can take a megabyte. A scrape holds up to a thousand of these.
#[derive(Debug, Serialize, Deserialize)]
pub struct RoomReport {
    pub stats: Stats,
    pub telemetry: Telemetry,
    pub conditions: Conditions,
    pub waits: WaitCounts,
    pub work_since_start: RoomWork,
}

/// The totals of a pool's events, and the stats of each.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct PoolStats {
    pub joined: u64,
    pub waiting: u64,
    pub active: u64,
    pub admitted: u64,
    /// `ratePerMinute`, or less while pacing has slowed the pool. It is null if the Pool did not answer.
    pub effective_rate_per_minute: Option<u32>,
    /// Since when pacing has slowed the pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slowed_since: Option<Timestamp>,
    /// By id. An event whose Room did not answer has null, and is not in the totals.
    pub events: BTreeMap<String, Option<Stats>>,
}

impl PoolStats {
    pub fn of(pool: &PoolId, catalog: &Catalog, reports: &Reports) -> Self {
        let stats_of = |event: &Event| Some(reports.rooms.get(&event.id)?.as_ref()?.stats);
        let events = catalog.events_in(pool).map(|event| (event.id.to_string(), stats_of(event)));
        let events = BTreeMap::from_iter(events);
        let total = |of: fn(&Stats) -> u32| events.values().flatten().map(of).map(u64::from).sum();
        let pacing = reports.pools.get(pool).copied().flatten();
        Self {
            joined: total(|stats| stats.joined),
            waiting: total(|stats| stats.waiting),
            active: total(|stats| stats.active),
            admitted: total(|stats| stats.admitted),
            effective_rate_per_minute: pacing.map(|pacing| pacing.rate_per_minute),
            slowed_since: pacing.and_then(|pacing| pacing.slowed_since),
            events,
        }
    }
}

impl From<Report> for RoomReport {
    fn from(Report { stats, telemetry, conditions, waits, work_since_start, .. }: Report) -> Self {
        Self { stats, telemetry, conditions, waits, work_since_start }
    }
}

impl Extend<Self> for Reports {
    fn extend<I: IntoIterator<Item = Self>>(&mut self, parts: I) {
        for Self { rooms, boards, pools } in parts {
            self.rooms.extend(rooms);
            self.boards.extend(boards);
            self.pools.extend(pools);
        }
    }
}
