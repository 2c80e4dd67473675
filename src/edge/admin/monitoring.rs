//! The routes that show how events are going, or how they went: stats, metrics, history and the report.

use std::collections::BTreeMap;

use serde_json::json;

use super::access::Caller;
use super::sale_report::SaleReport;
use super::{metrics, pools, team};
use crate::edge::exchange::Edge;
use crate::edge::http::{Answer, JSON};
use crate::edge::upstream::{ToRoom, reports};
use crate::engine::base::Failure;
use crate::engine::protocol::history::{self, MINUTES_KEPT, Minute};
use crate::engine::settings::CatalogItem;

/// Answers with the stats of the events that the query's `events` lists, or of all.
pub async fn all_stats(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let catalog = edge.catalog().usable().await?;
    let wanted = edge.request().query("events");
    let is_wanted =
        |id: &str| wanted.as_ref().is_none_or(|list| list.split(',').any(|listed| listed == id));
    let ids = catalog.events().map(|event| event.id.clone());
    let ids = ids.filter(|id| caller.covers(id.as_str()) && is_wanted(id.as_str()));
    let reports = reports::gather(edge.host(), &Vec::from_iter(ids.map(CatalogItem::Event))).await;
    let stats =
        reports.rooms.into_iter().map(|(id, report)| (id, report.map(|report| report.stats)));
    Ok(Answer::json(&json!({ "stats": BTreeMap::from_iter(stats) })))
}

/// Answers with the metrics of the query's `event`, `pool` and `board`, or of all that the caller may see.
pub async fn metrics(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let mut items = Vec::new();
    if let Some(id) = edge.request().query("event") {
        caller.require_event(&id)?;
        items.push(CatalogItem::Event(edge.catalog().find(|all| all.event(&id)).await?.id.clone()));
    }
    if let Some(id) = edge.request().query("board") {
        caller.require_all_events()?;
        items.push(CatalogItem::Board(edge.catalog().find(|all| all.board(&id)).await?.id.clone()));
    }
    if let Some(id) = edge.request().query("pool") {
        caller.require_all_events()?;
        let pool = edge.catalog().find(|all| all.pool(&id)).await?;
        items.extend(pools::with_its_events(&*edge.catalog().at_hand()?, &pool));
    }
    if items.is_empty() {
        let catalog = edge.catalog().recent().await?;
        let events = catalog.events().filter(|event| caller.covers(event.id.as_str()));
        let boards = catalog.boards().filter(|_| caller.own_events().is_none());
        items.extend(events.map(|event| CatalogItem::Event(event.id.clone())));
        items.extend(boards.map(|board| CatalogItem::Board(board.id.clone())));
        let pools = catalog.pools().filter(|_| caller.own_events().is_none());
        items.extend(pools.map(|pool| CatalogItem::Pool(pool.id.clone())));
    }
    let reports = reports::gather(edge.host(), &items).await;
    Ok(Answer::text(
        metrics::CONTENT_TYPE,
        metrics::exposition(&reports, &*edge.catalog().at_hand()?),
    ))
}

pub async fn history(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let count = edge.request().query_count("minutes", MINUTES_KEPT)?.unwrap_or(180);
    let is_csv = edge.request().wants_csv()?;
    let room = edge.room(&caller.event(edge).await?);
    let mut minutes = room.call(|reply| ToRoom::History(count, reply)).await?;
    if !caller.sees_webhook_urls() {
        minutes.iter_mut().for_each(Minute::hide_webhook);
    }
    if is_csv {
        return Ok(Answer::csv(history::to_csv(&minutes)));
    }
    Ok(Answer::text(JSON, history::to_json(&minutes)))
}

pub async fn report(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let is_csv = edge.request().wants_csv()?;
    let event = caller.latest_event(edge).await?;
    let figures = edge.room(&event).call(ToRoom::Figures).await?;
    let sees_pool = caller.own_events().is_none();
    let timeline = team::read_audit(
        edge,
        SaleReport::timeline_query(event.settings.pool.as_ref().filter(|_| sees_pool), &[&event]),
    )
    .await?;
    let report = SaleReport::new(&event, figures, timeline, edge.now());
    Ok(if is_csv { Answer::csv(report.to_csv()) } else { Answer::json(&report.view()) })
}
