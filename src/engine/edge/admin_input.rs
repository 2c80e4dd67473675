//! Reads the bodies, queries and headers that operators send.

use serde::Deserialize;
use serde_json::Value;

use super::access::Access;
use super::request::Request;
use crate::engine::base::json;
use crate::engine::base::networks::Network;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{HOUR, Millis, seconds};
use crate::engine::protocol::audit::{AuditQuery, MAX_PAGE};
use crate::engine::protocol::history::MINUTES_KEPT;
use crate::engine::protocol::room::AdmitOrder;
use crate::engine::settings::catalog::{CatalogItem, PlannedRoutes};
use crate::engine::settings::limits::{DURATION_SECONDS, MAX_COUNT, MAX_HOLD_SECONDS};
use crate::engine::settings::precondition::Precondition;

const PASS_LIFE: Millis = HOUR;

pub fn hold_duration(body: Value) -> Result<Millis, Problem> {
    #[derive(Deserialize)]
    struct Body {
        seconds: Option<u32>,
    }
    match json::fields(body, Code::InvalidRequest)? {
        Body { seconds: Some(count @ 1..=MAX_HOLD_SECONDS) } => Ok(seconds(count)),
        _ => {
            Err(Code::InvalidRequest
                .because(format!("seconds: must be from 1 to {MAX_HOLD_SECONDS}")))
        }
    }
}

pub fn admit_order(body: Value) -> Result<AdmitOrder, Problem> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Body {
        count: Option<u32>,
        available: Option<u32>,
        ttl_seconds: Option<u32>,
    }
    let refuse = |detail: String| Err(Code::InvalidRequest.because(detail));
    let Body { count, available, ttl_seconds } = json::fields(body, Code::InvalidRequest)?;
    let longest = *DURATION_SECONDS.end();
    match (count, available, ttl_seconds) {
        (Some(count @ ..=MAX_COUNT), None, None) => Ok(AdmitOrder::Count(count)),
        (Some(_), None, None) => refuse(format!("count: must be at most {MAX_COUNT}")),
        (Some(_), None, Some(_)) => refuse("ttlSeconds: goes with `available`, not `count`".into()),
        (None, Some(count), _) if count > MAX_COUNT => {
            refuse(format!("available: must be at most {MAX_COUNT}"))
        }
        (None, Some(_), Some(ttl)) if !(1..=longest).contains(&ttl) => {
            refuse(format!("ttlSeconds: must be from 1 to {longest}"))
        }
        (None, Some(count), ttl) => Ok(AdmitOrder::Available { count, ttl: ttl.map(seconds) }),
        _ => refuse("send either `count` or `available`".into()),
    }
}

pub fn precondition(request: &Request) -> Option<Precondition> {
    Precondition::of(
        request.header("if-match").as_deref(),
        request.header("if-none-match").as_deref(),
    )
}

pub fn is_dry_run(request: &Request) -> Result<bool, Problem> {
    Ok(flag(request, "dryRun")?.unwrap_or(false))
}

/// For an action that has no dry run, and so must not be carried out in place of one.
pub fn refuse_dry_run(request: &Request) -> Result<(), Problem> {
    if request.is_form() && is_dry_run(request)? {
        return Err(invalid("dryRun: this route has none, so nothing was done".into()));
    }
    Ok(())
}

pub fn wants_csv(request: &Request) -> Result<bool, Problem> {
    match request.query("format").as_deref() {
        None => Ok(request.header("accept").is_some_and(|accept| accept.contains("text/csv"))),
        Some("csv") => Ok(true),
        Some("json") => Ok(false),
        Some(_) => Err(invalid("format: must be json or csv".into())),
    }
}

pub fn history_minutes(request: &Request) -> Result<u32, Problem> {
    Ok(count(request, "minutes", MINUTES_KEPT)?.unwrap_or(180))
}

pub fn audit_query(request: &Request, access: &Access) -> Result<AuditQuery, Problem> {
    let named = |name| request.query(name).filter(|id| !id.is_empty());
    let mut items = Vec::new();
    if let Some(id) = named("event") {
        access.require_event(&id)?;
        items.push(CatalogItem::Event(id.parse()?));
    }
    if let Some(id) = named("board") {
        access.require_all()?;
        items.push(CatalogItem::Board(id.parse()?));
    }
    if items.is_empty() {
        items.extend(access.events().into_iter().flatten().cloned().map(CatalogItem::Event));
    }
    let before = named("before");
    if before.as_ref().is_some_and(|id| !id.bytes().all(|byte| byte.is_ascii_digit())) {
        return Err(invalid("before: must be the `next` of an earlier page".into()));
    }
    let usual = if wants_csv(request)? { MAX_PAGE } else { 100 };
    Ok(AuditQuery {
        items: Some(items).filter(|it| !it.is_empty()),
        with_origins: flag(request, "origins")?.unwrap_or(true),
        since: None,
        before,
        limit: count(request, "limit", MAX_PAGE as u32)?.map_or(usual, |it| it as usize),
    })
}

pub fn network_to_sweep(body: Value) -> Result<Network, Problem> {
    #[derive(Deserialize)]
    struct Body {
        network: String,
    }
    json::fields::<Body>(body, Code::InvalidRequest)?.network.parse()
}

pub fn planned_routes(body: Value) -> Result<Vec<PlannedRoutes>, Problem> {
    #[derive(Deserialize)]
    struct Body {
        events: Vec<PlannedRoutes>,
    }
    Ok(json::fields::<Body>(body, Code::InvalidRequest)?.events)
}

/// A request for a pass.
pub struct PassOrder {
    pub reference: Option<String>,
    pub wanted: Option<String>,
    pub life: Millis,
}

impl PassOrder {
    pub fn parse(body: Value) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Body {
            reference: Option<String>,
            r#return: Option<String>,
            ttl_seconds: Option<u32>,
        }
        let Body { reference, r#return, ttl_seconds } = json::fields(body, Code::InvalidRequest)?;
        if ttl_seconds.is_some_and(|it| !DURATION_SECONDS.contains(&it)) {
            let (least, most) = DURATION_SECONDS.into_inner();
            return Err(invalid(format!("ttlSeconds: must be from {least} to {most}")));
        }
        if reference.as_ref().is_some_and(|it| it.len() > 64) {
            return Err(invalid("reference: is too long to be one".into()));
        }
        Ok(Self { reference, wanted: r#return, life: ttl_seconds.map_or(PASS_LIFE, seconds) })
    }
}

fn flag(request: &Request, name: &str) -> Result<Option<bool>, Problem> {
    let parse =
        |text: String| text.parse().map_err(|_| invalid(format!("{name}: must be true or false")));
    request.query(name).map(parse).transpose()
}

fn count(request: &Request, name: &str, most: u32) -> Result<Option<u32>, Problem> {
    let parse = |text: String| {
        let count = text.parse().ok().filter(|it| (1..=most).contains(it));
        count.ok_or_else(|| invalid(format!("{name}: must be from 1 to {most}")))
    };
    request.query(name).map(parse).transpose()
}

fn invalid(detail: String) -> Problem {
    Code::InvalidRequest.because(detail)
}
