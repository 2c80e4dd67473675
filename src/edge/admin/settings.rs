//! Reading, trying out and changing an event's settings.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::access::Caller;
use super::guard_report::guard_report;
use super::operations;
use crate::edge::exchange::Edge;
use crate::edge::http::{Answer, JSON};
use crate::edge::pages::preview;
use crate::edge::pages::waiting::Reader;
use crate::engine::base::json::list_to_json;
use crate::engine::base::{Failure, Problem, Version};
use crate::engine::protocol::{Edit, Edited};
use crate::engine::settings::{
    CatalogItem, Change, Event, Expected, PlannedRoutes, Precondition, Remit, Role, Settings,
    check_planned, etag, is_stock_only,
};
use crate::host::log::OrLog;

pub async fn list(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let catalog = edge.catalog().latest().await?;
    let own = catalog.events().filter(|event| caller.covers(event.id.as_str()));
    let views = own.map(|event| caller.may_see(event.view()));
    Ok(Answer::text(JSON, list_to_json("events", views)))
}

pub async fn get(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let event = caller.latest_event(edge).await?;
    Ok(answer_settings(caller, event.view(), Some(event.version)))
}

pub async fn put(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let item = CatalogItem::Event(caller.event_id.parse()?);
    change(edge, caller, item, Change::Put(settings_in_body(edge, caller).await?)).await
}

pub async fn patch(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let patch = settings_in_body(edge, caller).await?;
    change(edge, caller, existing_event(caller)?, Change::Patch(patch)).await
}

pub async fn delete(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    change(edge, caller, existing_event(caller)?, Change::Delete).await
}

/// Answers with the emptied event's stats, or with its settings if the Room cannot be reached.
pub async fn reset(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let changed = change(edge, caller, existing_event(caller)?, Change::Reset).await?;
    let stats = operations::stats(edge, caller).await;
    Ok(stats.or_log(edge.host(), "reading stats after a reset").unwrap_or(changed))
}

/// Renders a waiting page with the body's changes to the settings, and stores nothing.
pub async fn preview(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let request = edge.request();
    let event = draft(edge, caller).await?;
    let page =
        preview::page(request.query("state").as_deref().unwrap_or("queued"), &event, edge.now())?;
    let html = edge.pages().preview(&page, &event, &Reader::of_preview(request)).await?;
    Ok(Answer::json(&json!({ "html": html })))
}

/// Returns the event as it would be after the body's changes. With `new=true` the body has all the settings of an event
/// that is yet to be made.
pub async fn draft(edge: &Edge, caller: &Caller) -> Result<Event, Failure> {
    let (saved, settings) = if edge.request().query_flag("new")? == Some(true) {
        let settings = Settings::parse(&edge.json().await?)?;
        (Rc::new(Event::blank(caller.event_id.parse()?, edge.now())), settings)
    } else {
        let saved = caller.event(edge).await?;
        let settings = saved.own_settings().patched(&edge.json().await?)?;
        (saved, settings)
    };
    // An operator who is limited to some events may learn nothing of other pools.
    if settings.pool != saved.settings.pool && settings.pool.is_some() {
        caller.require_all_events()?;
    }
    let catalog = edge.catalog().latest().await?;
    let pool = catalog.pool_for(&saved.id, &settings)?;
    let draft = saved.with_settings(settings, pool);
    // Nor may they try routes that are not theirs, which would show where other events are.
    if let Some((events, grant)) = caller.own_events().zip(caller.grant()) {
        Remit { events, routes: &grant.routes }.check(&catalog, &draft)?;
    }
    Ok(draft)
}

/// Says which event guards a URL, and why.
pub async fn guard(edge: &Edge, _: &Caller) -> Result<Answer, Failure> {
    Ok(Answer::json(&guard_report(&*edge.catalog().latest().await?, edge.request(), edge.now())?))
}

/// Checks that the routes of several planned events can stand together.
pub async fn check_routes(edge: &Edge, _: &Caller) -> Result<Answer, Failure> {
    #[derive(Deserialize)]
    struct Body {
        events: Vec<PlannedRoutes>,
    }
    check_planned(&edge.fields::<Body>().await?.events)?;
    Ok(Answer::empty(204))
}

/// Has the Directory change an item. It answers 202 if the change is stored and its object has yet to hear.
pub async fn change(
    edge: &Edge,
    caller: &Caller,
    item: CatalogItem,
    mut change: Change,
) -> Result<Answer, Failure> {
    let request = edge.request();
    let edit = Edit {
        item,
        expected: Expected::take_from(&mut change)?,
        change,
        actor: caller.actor(),
        own_events: caller.own_events().cloned(),
        own_routes: caller.grant().map(|grant| grant.routes.clone()).unwrap_or_default(),
        precondition: Precondition::of(
            request.header("if-match").as_deref(),
            request.header("if-none-match").as_deref(),
        ),
        is_dry_run: request.is_dry_run()?,
    };
    let Edited { view, version, in_force } = edge.catalog().change(edit).await?;
    Ok(match view {
        Some(view) => {
            answer_settings(caller, view, version).status(if in_force { 200 } else { 202 })
        }
        None => Answer::empty(204),
    })
}

pub fn answer_settings(caller: &Caller, view: Value, version: Option<Version>) -> Answer {
    Answer::json(&caller.may_see(view)).header_if_any("etag", version.map(etag))
}

/// An id that no event could have is answered like any other that none has.
fn existing_event(caller: &Caller) -> Result<CatalogItem, Problem> {
    caller.event_id.parse().map(CatalogItem::Event).map_err(|_| Problem::unknown_event())
}

/// Reads settings, or a patch of them, and makes the checks that the Directory cannot.
pub async fn settings_in_body(edge: &Edge, caller: &Caller) -> Result<Value, Problem> {
    let body = edge.json().await?;
    caller.require_role(Role::Operator, is_stock_only(&body))?;
    edge.pages().theme.check_template(&body).await?;
    Ok(body)
}
