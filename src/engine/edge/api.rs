//! Anteroom's own routes.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;

use super::other_sites::CrossSite;
use crate::engine::base::ids::{SessionId, Subject};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::protocol::room::MemberAction;

/// Every path under this is Anteroom's, and every other is the origin's.
pub const ROOT: &str = "/_anteroom/";
pub const V1: &str = "/_anteroom/v1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    Asset,
    Jwks,
    Keepalive(CrossSite),
    Visitor(Visitor, CrossSite),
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
    Move,
    Link,
    CodeForm,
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
    Guard,
    CheckRoutes,
    Preview,
    Deliveries,
    TestDelivery,
    RetryDelivery,
    Admit,
    Release,
    Hold,
    Reset,
    Member(MemberAction),
    LookUpVisitor,
    IssuePass,
    Report,
    AllStats,
    Me,
    Tokens,
    CreateToken,
    RevokeToken,
    Audit,
    AddCodes,
    ExportCodes,
    CountCodes,
    LookUpCode,
    RevokeCode,
    Networks,
    Sweep,
    LiftSweep,
}

impl Admin {
    pub fn has_dry_run(self) -> bool {
        matches!(self, Self::Put | Self::Patch | Self::Delete | Self::Reset | Self::Sweep)
    }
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

impl BoardAdmin {
    pub fn has_dry_run(self) -> bool {
        matches!(self, Self::Put | Self::Patch | Self::Delete)
    }
}

type Methods = &'static [(&'static str, Endpoint)];

/// Paths are under [`ROOT`]. Operators' routes heed no cookie and boards are public, so those need no [`CrossSite`].
pub const ROUTES: &[(&str, Methods)] = {
    use self::BoardAdmin as Board;
    use self::{Admin::*, CrossSite::*, Visitor::*};
    use Endpoint::{Admin as A, BoardAdmin as B, Viewer as W, Visitor as V};
    &[
        ("{*name}", &[("GET", Endpoint::Asset)]),
        ("v1/jwks.json", &[("GET", Endpoint::Jwks)]),
        ("v1/keepalive", &[("POST", Endpoint::Keepalive(Allowed))]),
        ("v1/events/{event}", &[("GET", V(Summary, Any))]),
        ("v1/events/{event}/join", &[("POST", V(Join, Allowed))]),
        ("v1/events/{event}/status", &[("GET", V(Status, Any))]),
        ("v1/events/{event}/stream", &[("GET", V(Stream, Any))]),
        ("v1/events/{event}/socket", &[("GET", V(Socket, Allowed))]),
        (
            "v1/events/{event}/enter",
            &[
                ("GET", V(Enter, Any)),
                ("POST", V(Enter, Any)),
                ("PUT", V(Enter, Any)),
                ("PATCH", V(Enter, Any)),
                ("DELETE", V(Enter, Any)),
            ],
        ),
        ("v1/events/{event}/wait", &[("GET", V(Wait, Any))]),
        ("v1/events/{event}/page", &[("GET", V(Page, Any))]),
        ("v1/events/{event}/renew", &[("POST", V(Renew, Allowed))]),
        ("v1/events/{event}/session", &[("GET", V(Session, Any))]),
        ("v1/events/{event}/leave", &[("POST", V(Leave, Allowed))]),
        ("v1/events/{event}/notify", &[("POST", V(Notify, Allowed))]),
        ("v1/events/{event}/move", &[("POST", V(Move, Allowed))]),
        ("v1/events/{event}/link", &[("GET", V(Link, Any)), ("POST", V(Link, Allowed))]),
        ("v1/events/{event}/code", &[("POST", V(CodeForm, Allowed))]),
        ("v1/admin/me", &[("GET", A(Me))]),
        ("v1/admin/tokens", &[("GET", A(Tokens)), ("POST", A(CreateToken))]),
        ("v1/admin/tokens/{name}", &[("DELETE", A(RevokeToken))]),
        ("v1/admin/audit", &[("GET", A(Audit))]),
        ("v1/admin/stats", &[("GET", A(AllStats))]),
        ("v1/admin/events", &[("GET", A(List))]),
        (
            "v1/admin/events/{event}",
            &[("GET", A(Get)), ("PUT", A(Put)), ("PATCH", A(Patch)), ("DELETE", A(Delete))],
        ),
        ("v1/admin/events/{event}/stats", &[("GET", A(Stats))]),
        ("v1/admin/events/{event}/history", &[("GET", A(History))]),
        ("v1/admin/events/{event}/report", &[("GET", A(Report))]),
        ("v1/admin/events/{event}/visitors/{name}", &[("GET", A(LookUpVisitor))]),
        ("v1/admin/events/{event}/passes", &[("POST", A(IssuePass))]),
        ("v1/admin/events/{event}/codes", &[("GET", A(ExportCodes)), ("POST", A(AddCodes))]),
        ("v1/admin/events/{event}/codes/stats", &[("GET", A(CountCodes))]),
        ("v1/admin/events/{event}/codes/lookup", &[("POST", A(LookUpCode))]),
        ("v1/admin/events/{event}/codes/revoke", &[("POST", A(RevokeCode))]),
        ("v1/admin/events/{event}/networks", &[("GET", A(Networks))]),
        ("v1/admin/events/{event}/sweeps", &[("POST", A(Sweep))]),
        ("v1/admin/events/{event}/sweeps/{name}", &[("DELETE", A(LiftSweep))]),
        ("v1/admin/events/{event}/preview", &[("POST", A(Preview))]),
        ("v1/admin/events/{event}/deliveries", &[("GET", A(Deliveries))]),
        ("v1/admin/events/{event}/deliveries/test", &[("POST", A(TestDelivery))]),
        ("v1/admin/events/{event}/deliveries/{name}/retry", &[("POST", A(RetryDelivery))]),
        ("v1/admin/guard", &[("GET", A(Guard))]),
        ("v1/admin/routes/check", &[("POST", A(CheckRoutes))]),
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
        let found = found.ok_or_else(Problem::no_such_route)?;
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

    pub fn decoded_name(&self) -> String {
        percent_decode_str(self.name).decode_utf8_lossy().into()
    }

    /// The member whom the path names, if it can be one.
    pub fn subject(&self) -> Option<Subject> {
        Subject::new(&percent_decode_str(self.name).decode_utf8().ok()?)
    }

    /// The session that the path names.
    pub fn session(&self) -> Result<SessionId, Problem> {
        let session = SessionId::try_from(self.name.to_owned())?;
        let foreign = || Code::UnknownSession.because("that `sid` is from another event");
        Some(session).filter(|it| it.event.as_str() == self.event).ok_or_else(foreign)
    }

    pub fn is_for_visitors(&self) -> bool {
        matches!(self.methods, [(_, Endpoint::Visitor(..)), ..])
    }

    pub fn is_for_viewers(&self) -> bool {
        matches!(self.methods, [(_, Endpoint::Viewer(_)), ..])
    }

    pub fn allow(&self) -> String {
        self.methods.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ")
    }
}
