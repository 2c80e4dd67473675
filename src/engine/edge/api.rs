//! Anteroom's own routes, and the request bodies that they take.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use crate::engine::base::ids::{Revision, Subject};
use crate::engine::base::input;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Millis, SECOND, seconds};
use crate::engine::protocol::room::{AdmitOrder, MemberAction};
use crate::engine::relay::held_connection::MAX_WAIT;
use crate::engine::settings::limits::{DURATION_SECONDS, MAX_COUNT};

/// Every path under this is Anteroom's, and every other is the origin's.
pub const ROOT: &str = "/_anteroom/";
pub const V1: &str = "/_anteroom/v1";

/// Several times the largest valid settings. Past it: 413, without reading further.
pub const MAX_BODY_BYTES: usize = 512 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    Asset,
    Jwks,
    Visitor(Visitor),
    Admin(Admin),
    Viewer(Viewer),
    BoardAdmin(BoardAdmin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visitor {
    Summary,
    Join,
    Status,
    Stream,
    Socket,
    Enter,
    Wait,
    Page,
    Renew,
    Session,
    Leave,
    Notify,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admin {
    List,
    Get,
    Put,
    Patch,
    Delete,
    Stats,
    History,
    Metrics,
    Preview,
    Deliveries,
    TestDelivery,
    RetryDelivery,
    Admit,
    Release,
    Hold,
    Reset,
    Member(MemberAction),
}

/// A board's public routes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    Top,
    Socket,
    Page,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoardAdmin {
    List,
    Get,
    Put,
    Patch,
    Delete,
    Stats,
    Score,
    Export,
    Member,
    Remove,
}

type Methods = &'static [(&'static str, Endpoint)];

/// Paths are under [`ROOT`].
pub const ROUTES: &[(&str, Methods)] = {
    use self::BoardAdmin as Board;
    use self::{Admin::*, Visitor::*};
    use Endpoint::{Admin as A, BoardAdmin as B, Viewer as W, Visitor as V};
    &[
        ("{*name}", &[("GET", Endpoint::Asset)]),
        ("v1/jwks.json", &[("GET", Endpoint::Jwks)]),
        ("v1/events/{event}", &[("GET", V(Summary))]),
        ("v1/events/{event}/join", &[("POST", V(Join))]),
        ("v1/events/{event}/status", &[("GET", V(Status))]),
        ("v1/events/{event}/stream", &[("GET", V(Stream))]),
        ("v1/events/{event}/socket", &[("GET", V(Socket))]),
        ("v1/events/{event}/enter", &[("GET", V(Enter))]),
        ("v1/events/{event}/wait", &[("GET", V(Wait))]),
        ("v1/events/{event}/page", &[("GET", V(Page))]),
        ("v1/events/{event}/renew", &[("POST", V(Renew))]),
        ("v1/events/{event}/session", &[("GET", V(Session))]),
        ("v1/events/{event}/leave", &[("POST", V(Leave))]),
        ("v1/events/{event}/notify", &[("POST", V(Notify))]),
        ("v1/admin/events", &[("GET", A(List))]),
        (
            "v1/admin/events/{event}",
            &[("GET", A(Get)), ("PUT", A(Put)), ("PATCH", A(Patch)), ("DELETE", A(Delete))],
        ),
        ("v1/admin/events/{event}/stats", &[("GET", A(Stats))]),
        ("v1/admin/events/{event}/history", &[("GET", A(History))]),
        ("v1/admin/events/{event}/preview", &[("POST", A(Preview))]),
        ("v1/admin/events/{event}/deliveries", &[("GET", A(Deliveries))]),
        ("v1/admin/events/{event}/deliveries/test", &[("POST", A(TestDelivery))]),
        ("v1/admin/events/{event}/deliveries/{name}/retry", &[("POST", A(RetryDelivery))]),
        ("v1/admin/metrics", &[("GET", A(Metrics))]),
        ("v1/admin/events/{event}/admit", &[("POST", A(Admit))]),
        ("v1/admin/events/{event}/sessions/{name}/release", &[("POST", A(Release))]),
        ("v1/admin/events/{event}/sessions/{name}/hold", &[("POST", A(Hold))]),
        ("v1/admin/events/{event}/subjects/{name}", &[("GET", A(Member(MemberAction::LookUp)))]),
        (
            "v1/admin/events/{event}/subjects/{name}/block",
            &[
                ("POST", A(Member(MemberAction::Block))),
                ("DELETE", A(Member(MemberAction::Unblock))),
            ],
        ),
        ("v1/admin/events/{event}/reset", &[("POST", A(Reset))]),
        ("v1/boards/{board}", &[("GET", W(Viewer::Top))]),
        ("v1/boards/{board}/socket", &[("GET", W(Viewer::Socket))]),
        ("v1/boards/{board}/page", &[("GET", W(Viewer::Page))]),
        ("v1/admin/boards", &[("GET", B(Board::List))]),
        (
            "v1/admin/boards/{board}",
            &[
                ("GET", B(Board::Get)),
                ("PUT", B(Board::Put)),
                ("PATCH", B(Board::Patch)),
                ("DELETE", B(Board::Delete)),
            ],
        ),
        ("v1/admin/boards/{board}/stats", &[("GET", B(Board::Stats))]),
        ("v1/admin/boards/{board}/scores", &[("GET", B(Board::Export)), ("POST", B(Board::Score))]),
        (
            "v1/admin/boards/{board}/members/{name}",
            &[("GET", B(Board::Member)), ("DELETE", B(Board::Remove))],
        ),
    ]
};

static ROUTER: LazyLock<matchit::Router<Methods>> = LazyLock::new(|| {
    let mut router = matchit::Router::new();
    for &(path, methods) in ROUTES {
        let added = router.insert(format!("{ROOT}{path}"), methods);
        debug_assert!(added.is_ok(), "{path} conflicts with another route");
    }
    router
});

#[derive(Debug)]
pub struct Route<'a> {
    methods: Methods,
    /// The path's parameters, or `""` where it has none.
    pub event: &'a str,
    pub board: &'a str,
    pub name: &'a str,
}

impl<'a> Route<'a> {
    pub fn find(path: &'a str) -> Result<Self, Problem> {
        let found = ROUTER
            .at(path)
            .ok()
            .filter(|found| !path.starts_with(V1) || found.value[0].1 != Endpoint::Asset);
        let found = found.ok_or_else(|| Code::NotFound.because("Anteroom has no such route"))?;
        let parameter = |name| found.params.get(name).unwrap_or_default();
        Ok(Self {
            methods: found.value,
            event: parameter("event"),
            board: parameter("board"),
            name: parameter("name"),
        })
    }

    pub fn endpoint(&self, method: &str) -> Result<Endpoint, Problem> {
        let method = if method == "HEAD" { "GET" } else { method };
        let found = self.methods.iter().find(|(name, _)| *name == method);
        let refusal =
            || Code::MethodNotAllowed.because(format!("this route takes {}", self.allow()));
        found.map(|&(_, endpoint)| endpoint).ok_or_else(refusal)
    }

    /// The member whom the path names, if it can be one.
    pub fn subject(&self) -> Option<Subject> {
        Subject::new(&percent_decode_str(self.name).decode_utf8().ok()?)
    }

    pub fn is_for_visitors(&self) -> bool {
        matches!(self.methods, [(_, Endpoint::Visitor(_)), ..])
    }

    pub fn is_for_viewers(&self) -> bool {
        matches!(self.methods, [(_, Endpoint::Viewer(_)), ..])
    }

    pub fn allow(&self) -> String {
        self.methods.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ")
    }
}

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
    pub fn from_query(query: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, Problem> {
        let number = |name| {
            let invalid = |_| {
                Code::InvalidRequest
                    .because(format!("{name}: must be a whole number, not negative"))
            };
            query(name).map(|text| text.parse::<u64>().map_err(invalid)).transpose()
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

/// Longer than any payment takes.
pub const MAX_HOLD_SECONDS: u32 = 3_600;

pub fn hold_duration(body: Value) -> Result<Millis, Problem> {
    #[derive(Deserialize)]
    struct Body {
        seconds: Option<u32>,
    }
    match input::fields(body, Code::InvalidRequest)? {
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
    let Body { count, available, ttl_seconds } = input::fields(body, Code::InvalidRequest)?;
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

pub fn idempotency_key(header: Option<String>) -> Result<Option<String>, Problem> {
    match header {
        Some(key) if !(1..=255).contains(&key.len()) => {
            Err(Code::InvalidRequest.because("Idempotency-Key: must be 1 to 255 bytes long"))
        }
        key => Ok(key),
    }
}
