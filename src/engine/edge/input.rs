//! Reads the bodies, queries and headers that Anteroom's own routes take.

use serde::Deserialize;
use serde_json::Value;

use super::request::Request;
use crate::engine::base::ids::Revision;
use crate::engine::base::json;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Millis, SECOND, seconds};
use crate::engine::protocol::history::MINUTES_KEPT;
use crate::engine::protocol::notifier::Contact;
use crate::engine::protocol::room::AdmitOrder;
use crate::engine::relay::held_connection::MAX_WAIT;
use crate::engine::settings::limits::{DURATION_SECONDS, MAX_COUNT, MAX_HOLD_SECONDS};

/// Several times the largest valid settings. Past it: 413, without reading further.
pub const MAX_BODY_BYTES: usize = 512 << 10;

/// Offered beside a ticket, so that the server has a subprotocol to choose that is not a secret.
const SUBPROTOCOL: &str = "anteroom";

/// A socket's `Sec-WebSocket-Protocol`: the credential in it, and the protocol to answer with.
pub fn subprotocols(offered: &str) -> (Option<&str>, Option<&str>) {
    let protocols = || offered.split(',').map(str::trim).filter(|it| !it.is_empty());
    let credential = protocols().find(|&it| it != SUBPROTOCOL);
    (credential, protocols().find(|&it| it == SUBPROTOCOL).or(credential))
}

/// The charset of a body, if its `Content-Type` says that it is a table.
pub fn table_charset(content_type: &str) -> Option<String> {
    // Windows gives .csv files the last of these.
    const TABLES: [&str; 3] = ["text/csv", "text/tab-separated-values", "application/vnd.ms-excel"];
    let content_type = content_type.to_ascii_lowercase();
    let mut parts = content_type.split(';').map(str::trim);
    parts.next().filter(|kind| TABLES.contains(kind))?;
    let charset = parts.find_map(|part| part.strip_prefix("charset="));
    Some(charset.map_or("utf-8", |it| it.trim_matches('"')).into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LongPoll {
    pub cursor: Option<Revision>,
    pub wait: Millis,
}

impl LongPoll {
    /// `None` for a plain poll.
    pub fn of(request: &Request) -> Result<Option<Self>, Problem> {
        let number = |name| {
            let invalid = |_| {
                Code::InvalidRequest
                    .because(format!("{name}: must be a whole number, not negative"))
            };
            request.query(name).map(|text| text.parse::<u64>().map_err(invalid)).transpose()
        };
        let (cursor, wait) = (number("cursor")?.map(Revision), number("waitMs")?);
        let is_long = cursor.is_some() || wait.is_some();
        Ok(is_long.then(|| Self { cursor, wait: wait.unwrap_or(20 * SECOND).min(MAX_WAIT) }))
    }
}

/// The body of a join.
#[derive(Default, Deserialize)]
pub struct JoinBody {
    pub invite: Option<String>,
    pub turnstile: Option<String>,
}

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

pub fn idempotency_key(request: &Request) -> Result<Option<String>, Problem> {
    match request.header("idempotency-key") {
        Some(key) if !(1..=255).contains(&key.len()) => {
            Err(Code::InvalidRequest.because("Idempotency-Key: must be 1 to 255 bytes long"))
        }
        key => Ok(key),
    }
}

pub fn contact(body: Value) -> Result<Contact, Problem> {
    #[derive(Deserialize)]
    struct Body {
        contact: Option<String>,
    }
    let Body { contact } = json::fields(body, Code::InvalidRequest)?;
    Contact::new(&contact.ok_or_else(|| Code::InvalidRequest.because("contact: is required"))?)
}

/// The revision that a stream's reader has seen.
pub fn last_event_id(request: &Request) -> Revision {
    request.header("last-event-id").and_then(|id| id.parse().ok()).map(Revision).unwrap_or_default()
}

pub struct HistoryQuery {
    pub minutes: u32,
    pub is_csv: bool,
}

impl HistoryQuery {
    pub fn of(request: &Request) -> Result<Self, Problem> {
        let minutes = request.query("minutes").map_or(Some(180), |text| text.parse().ok());
        let invalid =
            || Code::InvalidRequest.because(format!("minutes: must be from 1 to {MINUTES_KEPT}"));
        let minutes = minutes.filter(|it| (1..=MINUTES_KEPT).contains(it)).ok_or_else(invalid)?;
        let is_csv = match request.query("format").as_deref() {
            None => request.header("accept").is_some_and(|accept| accept.contains("text/csv")),
            Some("csv") => true,
            Some("json") => false,
            Some(_) => return Err(Code::InvalidRequest.because("format: must be json or csv")),
        };
        Ok(Self { minutes, is_csv })
    }
}
