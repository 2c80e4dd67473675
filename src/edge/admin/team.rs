//! The routes of the staff's tokens and roles, of the audit log, and of erasure.

use serde_json::json;

use super::access::Caller;
use super::single_sign_on;
use crate::edge::exchange::Edge;
use crate::edge::gate::origin::Origin;
use crate::edge::http::locations::with_parameter;
use crate::edge::http::{Answer, Request};
use crate::edge::upstream::{Stub, ToDirectory};
use crate::engine::base::{Code, Failure, Problem};
use crate::engine::protocol::{AuditPage, AuditQuery, MAX_PAGE, OPERATOR_TIMEOUT};
use crate::engine::settings::{CatalogItem, Grant, Role, staff_address};

pub async fn me(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let mut view = match caller.grant() {
        Some(grant) => json!(grant),
        None => json!({ "name": caller.actor(), "role": caller.role() }),
    };
    view["version"] = env!("CARGO_PKG_VERSION").into();
    if single_sign_on::application(edge).is_ok_and(|application| application.is_some()) {
        view["access"] = json!({ "signedIn": caller.has_signed_in_through_access() });
    }
    if let Some(jurisdiction) = edge.isolate().placement.clone()?.jurisdiction.name() {
        view["jurisdiction"] = jurisdiction.into();
    }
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

pub async fn staff(edge: &Edge, _: &Caller) -> Result<Answer, Failure> {
    let catalog = edge.catalog().latest().await?;
    let staff = Vec::from_iter(catalog.team().staff().values().map(Grant::staff_view));
    Ok(Answer::json(&json!({ "staff": staff })))
}

pub async fn put_staff(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let grant = Grant::parse_for_staff(&caller.decoded_name(), edge.json().await?, edge.now())?;
    let view = grant.staff_view();
    set_staff(edge, caller, Some(grant)).await.map(|()| Answer::json(&view))
}

pub async fn remove_staff(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    set_staff(edge, caller, None).await.map(|()| Answer::empty(204))
}

async fn set_staff(edge: &Edge, caller: &Caller, grant: Option<Grant>) -> Result<(), Failure> {
    let email = staff_address(&caller.decoded_name())?;
    let message = |reply| ToDirectory::SetStaff { email, grant, actor: caller.actor(), reply };
    edge.catalog().change_team(message).await
}

/// Erases a member everywhere. It answers 202 if the erasure is stored, and some object has yet to carry it out.
pub async fn erase(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let unfit =
        || Code::InvalidRequest.because("sub: must be 1 to 256 bytes, with no control characters");
    let member = caller.member().ok_or_else(unfit)?;
    let message = |reply| ToDirectory::Erase { member, actor: caller.actor(), reply };
    let is_done = Stub::directory().call(edge.host(), message, OPERATOR_TIMEOUT).await?;
    Ok(Answer::empty(if is_done { 204 } else { 202 }))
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
