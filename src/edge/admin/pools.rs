//! The routes of pools. A pool's figures are those of its events' Rooms, added up.

use std::collections::BTreeMap;
use std::rc::Rc;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::json;

use super::access::Caller;
use super::sale_report::SaleReport;
use super::settings::{self, answer_settings, settings_in_body};
use super::team;
use crate::edge::exchange::Edge;
use crate::edge::http::Answer;
use crate::edge::upstream::{ToRoom, reports};
use crate::engine::base::{Failure, Problem};
use crate::engine::protocol::PoolStats;
use crate::engine::settings::{Catalog, CatalogItem, Change, Event, PoolListing};

pub async fn list(edge: &Edge, _: &Caller) -> Result<Answer, Failure> {
    let pools = Vec::from_iter(edge.catalog().latest().await?.pools().map(|pool| pool.view()));
    Ok(Answer::json(&json!({ "pools": pools })))
}

pub async fn get(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let pool = edge.catalog().latest().await?.pool(&caller.pool_id)?.clone();
    Ok(answer_settings(caller, pool.view(), Some(pool.version)))
}

pub async fn put(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let item = CatalogItem::Pool(caller.pool_id.parse()?);
    settings::change(edge, caller, item, Change::Put(edge.json().await?)).await
}

pub async fn patch(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let patch = settings_in_body(edge, caller).await?;
    settings::change(edge, caller, existing_pool(caller)?, Change::Patch(patch)).await
}

pub async fn delete(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    settings::change(edge, caller, existing_pool(caller)?, Change::Delete).await
}

pub async fn stats(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let catalog = edge.catalog().latest().await?;
    Ok(Answer::json(&gather_stats(edge, &catalog, catalog.pool(&caller.pool_id)?).await))
}

pub async fn gather_stats(edge: &Edge, catalog: &Catalog, pool: &PoolListing) -> PoolStats {
    let reports = reports::gather(edge.host(), &with_its_events(catalog, pool)).await;
    PoolStats::of(&pool.id, catalog, &reports)
}

/// A report is a record, so it fails if any Room cannot be reached.
pub async fn report(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let is_csv = edge.request().wants_csv()?;
    let catalog = edge.catalog().latest().await?;
    let pool = catalog.pool(&caller.pool_id)?;
    let events = Vec::from_iter(catalog.events_in(&pool.id));
    let figures_of = async |event: &&Rc<Event>| {
        edge.room(event).call(ToRoom::Figures).await.map(|figures| (event.id.clone(), figures))
    };
    let calls = stream::iter(&events).map(&figures_of).buffer_unordered(reports::AT_ONCE);
    let figures: BTreeMap<_, _> = calls.try_collect().await?;
    let query = SaleReport::timeline_query(Some(&pool.id), &events);
    let report =
        SaleReport::of_pool(pool, figures, team::read_audit(edge, query).await?, edge.now());
    Ok(if is_csv { Answer::csv(report.to_csv()) } else { Answer::json(&report.view()) })
}

/// Returns the items whose objects have a pool's figures.
pub fn with_its_events(catalog: &Catalog, pool: &PoolListing) -> Vec<CatalogItem> {
    let events = catalog.events_in(&pool.id).map(|event| CatalogItem::Event(event.id.clone()));
    events.chain([CatalogItem::Pool(pool.id.clone())]).collect()
}

fn existing_pool(caller: &Caller) -> Result<CatalogItem, Problem> {
    caller.pool_id.parse().map(CatalogItem::Pool).map_err(|_| Problem::unknown_pool())
}
