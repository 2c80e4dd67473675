//! The routes of the staff's tokens, and of the audit log.

use serde_json::json;

use super::access::Caller;
use crate::edge::exchange::Edge;
use crate::edge::gate::origin::Origin;
use crate::edge::http::locations::with_parameter;
use crate::edge::http::{Answer, Request};
use crate::edge::upstream::{Stub, ToDirectory};
use crate::engine::base::{Code, Failure, Problem};
use crate::engine::protocol::{AuditPage, AuditQuery, MAX_PAGE, OPERATOR_TIMEOUT};
use crate::engine::settings::{CatalogItem, Grant, Role};

pub async fn me(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let mut view = match caller.grant() {
        Some(grant) => json!(grant),
        None => json!({ "name": caller.actor(), "role": caller.role() }),
    };
    // Whoever knows the origin's address may be able to go round the gate, as an operator can anyway.
    if caller.role() >= Some(Role::Operator) {
        view["origin"] = json!(edge.origin().ok().and_then(Origin::site));
    }
    Ok(Answer::json(&view))
}

pub async fn tokens(edge: &Edge, _: &Caller) -> Result<Answer, Failure> {
    Ok(Answer::json(&edge.catalog().latest().await?.team().view()))
}

pub async fn create_token(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let grant = Grant::parse(edge.json().await?, edge.now())?;
    let mut view = json!(grant);
    let message = |reply| ToDirectory::AddToken { grant, actor: caller.actor(), reply };
    view["token"] = edge.catalog().change_team(message).await?.into();
    Ok(Answer::json(&view))
}

pub async fn revoke_token(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let (name, actor) = (caller.decoded_name(), caller.actor());
    let message = |reply| ToDirectory::RevokeToken { name, actor, reply };
    edge.catalog().change_team(message).await.map(|()| Answer::empty(204))
}

pub async fn audit(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let request = edge.request();
    let page = read_audit(edge, audit_query(request, caller)?).await?;
    let answer =
        if request.wants_csv()? { Answer::csv(page.to_csv()) } else { Answer::json(&page) };
    let next =
        page.next.map(|id| format!("<{}>; rel=\"next\"", with_parameter(request, "before", &id)));
    Ok(answer.header_if_any("link", next))
}

pub async fn read_audit(edge: &Edge, query: AuditQuery) -> Result<AuditPage, Failure> {
    let message = |reply| ToDirectory::Audit(query, reply);
    Stub::directory().call(edge.host(), message, OPERATOR_TIMEOUT).await
}

fn audit_query(request: &Request, caller: &Caller) -> Result<AuditQuery, Problem> {
    let named = |name| request.query(name).filter(|id| !id.is_empty());
    let mut items = Vec::new();
    if let Some(id) = named("event") {
        caller.require_event(&id)?;
        items.push(CatalogItem::Event(id.parse()?));
    }
    if let Some(id) = named("board") {
        caller.require_all_events()?;
        items.push(CatalogItem::Board(id.parse()?));
    }
    if let Some(id) = named("pool") {
        caller.require_all_events()?;
        items.push(CatalogItem::Pool(id.parse()?));
    }
    if items.is_empty() {
        items.extend(caller.own_events().into_iter().flatten().cloned().map(CatalogItem::Event));
    }
    let before = named("before");
    if before.as_ref().is_some_and(|id| !id.bytes().all(|byte| byte.is_ascii_digit())) {
        return Code::InvalidRequest.refuse("before: must be the `next` of an earlier page");
    }
    let usual = if request.wants_csv()? { MAX_PAGE } else { 100 };
    Ok(AuditQuery {
        items: Some(items).filter(|items| !items.is_empty()),
        with_origins: request.query_flag("origins")?.unwrap_or(true),
        since: None,
        before,
        limit: request.query_count("limit", MAX_PAGE as u32)?.map_or(usual, |limit| limit as usize),
    })
}
