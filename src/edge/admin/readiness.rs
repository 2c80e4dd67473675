//! The routes that say how a sale stands. They gather the facts, and the engine's `readiness` judges them.

use futures_util::future::try_join;
use serde_json::json;

use super::access::Caller;
use super::{codes, pools, settings};
use crate::edge::exchange::Edge;
use crate::edge::http::Answer;
use crate::edge::upstream::{Stub, ToBoard, ToRoom};
use crate::engine::base::{Failure, Revision};
use crate::engine::protocol::{OPERATOR_TIMEOUT, Operation, Report, Stats};
use crate::engine::readiness::Sale;
use crate::engine::settings::{Catalog, Event};

pub async fn of_event(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let catalog = &edge.catalog().latest().await?;
    let event = catalog.event(&caller.event_id)?;
    let room = edge.room(event);
    let report = room.call(|reply| ToRoom::Operate(Operation::Stats, None, reply));
    let (Report { stats, ranks_revision, .. }, codes) =
        try_join(report, codes::total(edge, event)).await?;
    let sale = Sale {
        event,
        catalog,
        stats,
        codes: Some(codes),
        has_stale_ranks: has_stale_ranks(edge, catalog, event, ranks_revision).await?,
        active_in_pool: active_in_pool(edge, catalog, event, stats).await,
        may_name: &|id| caller.covers(id),
        now: edge.now(),
    };
    Ok(Answer::json(&sale.readiness()))
}

/// Lists what looks wrong with settings that have not been saved. It asks no object of the event's.
pub async fn of_draft(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let event = &settings::draft(edge, caller).await?;
    let catalog = &edge.catalog().at_hand()?;
    let (stats, codes, has_stale_ranks, active_in_pool) = Default::default();
    let may_name = &|id: &str| caller.covers(id);
    let sale = Sale {
        event,
        catalog,
        stats,
        codes,
        has_stale_ranks,
        active_in_pool,
        may_name,
        now: edge.now(),
    };
    Ok(Answer::json(&json!({ "findings": sale.findings() })))
}

/// `copied` is the revision that the event's Room has. A board may be deleted once it has been copied.
async fn has_stale_ranks(
    edge: &Edge,
    catalog: &Catalog,
    event: &Event,
    copied: Option<Revision>,
) -> Result<bool, Failure> {
    let board = event.settings.board.as_ref().filter(|id| catalog.board(id.as_str()).is_ok());
    let Some((board, copied)) = board.zip(copied) else { return Ok(false) };
    Ok(Stub::board(board).call(edge.host(), ToBoard::Stats, OPERATOR_TIMEOUT).await?.stats.revision
        != copied)
}

/// Counts the sessions in the event's pool, if its cap could be what people are waiting for. That asks each of its Rooms.
async fn active_in_pool(
    edge: &Edge,
    catalog: &Catalog,
    event: &Event,
    stats: Stats,
) -> Option<u64> {
    let (id, _) =
        event.pool().filter(|(_, limits)| limits.max_active.is_some() && stats.waiting > 0)?;
    Some(pools::gather_stats(edge, catalog, catalog.pool(id.as_str()).ok()?).await.active)
}
