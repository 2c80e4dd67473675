//! Gathers the figures of many Rooms, Pools and Boards, for a scrape of metrics.

use futures_util::{StreamExt, stream};

use super::calls::Stub;
use super::messages::{ToBoard, ToPool, ToRelay, ToRoom};
use crate::engine::base::{Instant, Millis, SECOND};
use crate::engine::protocol::{OBJECT_TIMEOUT, Operation, RELAY_TIMEOUT, Reports, RoomReport};
use crate::engine::relay::DIRECTORY_RELAYS;
use crate::engine::settings::CatalogItem;
use crate::host::Host;
use crate::host::log::OrLog;

/// The platform lets a Worker have six connections open at once.
pub const AT_ONCE: usize = 6;

/// The most objects that one caller asks. From the far side of the world, this many take under 3 s.
const MAX_PER_CALLER: usize = 48;

/// Prometheus gives up after ten seconds.
const PATIENCE: Millis = 8 * SECOND;

/// Gathers them at the edge. A long list is shared out among relays, which are near the objects.
pub async fn gather(host: &dyn Host, items: &[CatalogItem]) -> Reports {
    let deadline = host.now() + PATIENCE;
    if items.len() <= MAX_PER_CALLER {
        return ask_each(host, items, deadline).await;
    }
    let parts = items.chunks(MAX_PER_CALLER).map(|part| ask_relay(host, part, deadline));
    stream::iter(parts).buffered(AT_ONCE).collect().await
}

pub async fn ask_each(host: &dyn Host, items: &[CatalogItem], deadline: Instant) -> Reports {
    let calls = items.iter().map(|item| ask_one(host, item, deadline));
    stream::iter(calls).buffer_unordered(AT_ONCE).collect().await
}

async fn ask_relay(host: &dyn Host, items: &[CatalogItem], deadline: Instant) -> Reports {
    let relay = Stub::directory_relay(host.rng().u32(..DIRECTORY_RELAYS));
    let timeout = RELAY_TIMEOUT.min(deadline - host.now());
    let reports = relay.call(host, |reply| ToRelay::Reports(items.to_vec(), reply), timeout).await;
    match reports.or_log(host, "reading metrics through a relay") {
        Some(reports) => reports,
        None => ask_each(host, items, deadline).await,
    }
}

async fn ask_one(host: &dyn Host, item: &CatalogItem, deadline: Instant) -> Reports {
    let mut reports = Reports::default();
    let timeout = OBJECT_TIMEOUT.min(deadline - host.now());
    match item {
        CatalogItem::Event(id) => {
            let message = |reply| ToRoom::Operate(Operation::Stats, None, reply);
            let report = Stub::room(id).call(host, message, timeout).await.map(RoomReport::from);
            reports.rooms.insert(id.clone(), report.or_log(host, "reading a Room's metrics"));
        }
        CatalogItem::Board(id) => {
            let report = Stub::board(id).call(host, ToBoard::Stats, timeout).await;
            reports.boards.insert(id.clone(), report.or_log(host, "reading a Board's metrics"));
        }
        CatalogItem::Pool(id) => {
            let report = Stub::pool(id).call(host, ToPool::Pacing, timeout).await;
            reports.pools.insert(id.clone(), report.or_log(host, "reading a Pool's metrics"));
        }
    }
    reports
}
