//! Anteroom's own routes: the table of them, and the checks that each kind gets before its handler runs.

use std::rc::Rc;
use std::sync::LazyLock;

use super::admin::access::{Caller, Parameters, Permit};
use super::admin::{codes, monitoring, operations, pools, readiness, settings, team};
use super::boards;
use super::exchange::Edge;
use super::gate::{keepalive, pooled, welcome};
use super::http::locations::V1;
use super::http::other_sites::CrossSite::{Allowed, Any};
use super::http::other_sites::{CrossSite, allowed_origin, require_allowed_origin};
use super::http::{Answer, ROOT};
use super::pages::files;
use super::refusals::{explain, refuse};
use super::visitor::codes::take_form;
use super::visitor::{held, join, links, reminders, session, summary};
use crate::engine::base::{Code, Failure, Problem};
use crate::engine::settings::Role::{Admin, Operator, Reader, Support};
use crate::engine::settings::{BoardListing, Event, Role};
use crate::host::Pending;

/// Every route, under [`ROOT`]. A `HEAD` is served as a `GET`.
#[rustfmt::skip]
pub static ROUTES: &[Route] = &[
    anyone("GET", "{*name}", &files::serve),
    anyone("GET", "v1/jwks.json", &session::jwks),
    shopper("POST", "v1/keepalive", Allowed, &keepalive::serve),

    visitor("GET",    "v1/events/{event}",         Any,     &summary::summary),
    visitor("GET",    "v1/events/{event}/page",    Any,     &summary::appearance),
    visitor("POST",   "v1/events/{event}/join",    Allowed, &join::join),
    visitor("GET",    "v1/events/{event}/status",  Any,     &held::status),
    visitor("GET",    "v1/events/{event}/stream",  Any,     &held::stream),
    visitor("GET",    "v1/events/{event}/socket",  Allowed, &held::socket),
    visitor("GET",    "v1/events/{event}/notify",  Any,     &reminders::contact),
    visitor("POST",   "v1/events/{event}/notify",  Allowed, &reminders::notify),
    visitor("POST",   "v1/events/{event}/renew",   Allowed, &session::renew),
    visitor("GET",    "v1/events/{event}/session", Any,     &session::check),
    visitor("POST",   "v1/events/{event}/leave",   Allowed, &session::leave),
    visitor("POST",   "v1/events/{event}/move",    Allowed, &links::offer_move),
    visitor("GET",    "v1/events/{event}/link",    Any,     &links::open),
    visitor("POST",   "v1/events/{event}/link",    Allowed, &links::open),
    visitor("POST",   "v1/events/{event}/code",    Allowed, &take_form),
    visitor("GET",    "v1/events/{event}/wait",    Any,     &welcome::wait),
    visitor("GET",    "v1/events/{event}/choose",  Any,     &pooled::choose),
    visitor("GET",    "v1/events/{event}/enter",   Any,     &welcome::enter),
    visitor("POST",   "v1/events/{event}/enter",   Any,     &welcome::enter),
    visitor("PUT",    "v1/events/{event}/enter",   Any,     &welcome::enter),
    visitor("PATCH",  "v1/events/{event}/enter",   Any,     &welcome::enter),
    visitor("DELETE", "v1/events/{event}/enter",   Any,     &welcome::enter),

    viewer("GET", "v1/boards/{board}",        &boards::top),
    viewer("GET", "v1/boards/{board}/socket", &boards::socket),
    viewer("GET", "v1/boards/{board}/page",   &boards::page),

    staff("GET",    "v1/admin/me",              Reader,   &team::me),
    staff("GET",    "v1/admin/tokens",          Admin,    &team::tokens),
    staff("POST",   "v1/admin/tokens",          Admin,    &team::create_token),
    staff("DELETE", "v1/admin/tokens/{name}",   Admin,    &team::revoke_token),
    staff("GET",    "v1/admin/staff",           Admin,    &team::staff),
    staff("PUT",    "v1/admin/staff/{name}",    Admin,    &team::put_staff),
    staff("DELETE", "v1/admin/staff/{name}",    Admin,    &team::remove_staff),
    staff("DELETE", "v1/admin/subjects/{name}", Admin,    &team::erase),
    staff("GET",    "v1/admin/audit",           Reader,   &team::audit),
    staff("GET",    "v1/admin/stats",           Reader,   &monitoring::all_stats),
    staff("GET",    "v1/admin/metrics",         Reader,   &monitoring::metrics),
    staff("GET",    "v1/admin/guard",           Reader,   &settings::guard).for_all_events(),
    staff("POST",   "v1/admin/routes/check",    Operator, &settings::check_routes),

    staff("GET",    "v1/admin/events",                                 Reader,   &settings::list),
    staff("GET",    "v1/admin/events/{event}",                         Reader,   &settings::get),
    staff("PUT",    "v1/admin/events/{event}",                         Operator, &settings::put).with_dry_run(),
    staff("PATCH",  "v1/admin/events/{event}",                         Operator, &settings::patch).with_dry_run().or_origin(),
    staff("DELETE", "v1/admin/events/{event}",                         Operator, &settings::delete).with_dry_run(),
    staff("POST",   "v1/admin/events/{event}/reset",                   Operator, &settings::reset).with_dry_run(),
    staff("POST",   "v1/admin/events/{event}/preview",                 Operator, &settings::preview),
    staff("GET",    "v1/admin/events/{event}/readiness",               Reader,   &readiness::of_event),
    staff("POST",   "v1/admin/events/{event}/readiness",               Operator, &readiness::of_draft),
    staff("GET",    "v1/admin/events/{event}/stats",                   Reader,   &operations::stats).or_origin(),
    staff("GET",    "v1/admin/events/{event}/history",                 Reader,   &monitoring::history),
    staff("GET",    "v1/admin/events/{event}/report",                  Reader,   &monitoring::report),
    staff("POST",   "v1/admin/events/{event}/admit",                   Operator, &operations::admit).or_origin(),
    staff("POST",   "v1/admin/events/{event}/sessions/{name}/release", Support,  &operations::release).or_origin(),
    staff("POST",   "v1/admin/events/{event}/sessions/{name}/hold",    Operator, &operations::hold).or_origin(),
    staff("GET",    "v1/admin/events/{event}/subjects/{name}",         Reader,   &operations::member),
    staff("POST",   "v1/admin/events/{event}/subjects/{name}/block",   Operator, &operations::block),
    staff("DELETE", "v1/admin/events/{event}/subjects/{name}/block",   Operator, &operations::unblock),
    staff("GET",    "v1/admin/events/{event}/visitors/{name}",         Support,  &operations::visitor),
    staff("POST",   "v1/admin/events/{event}/passes",                  Support,  &links::issue_pass),
    staff("GET",    "v1/admin/events/{event}/networks",                Reader,   &operations::networks),
    staff("POST",   "v1/admin/events/{event}/sweeps",                  Operator, &operations::sweep).with_dry_run(),
    staff("DELETE", "v1/admin/events/{event}/sweeps/{name}",           Operator, &operations::lift_sweep),
    staff("GET",    "v1/admin/events/{event}/codes",                   Operator, &codes::export),
    staff("POST",   "v1/admin/events/{event}/codes",                   Operator, &codes::add).with_dry_run(),
    staff("GET",    "v1/admin/events/{event}/codes/stats",             Reader,   &codes::count),
    staff("POST",   "v1/admin/events/{event}/codes/lookup",            Support,  &codes::look_up),
    staff("POST",   "v1/admin/events/{event}/codes/revoke",            Support,  &codes::revoke),
    staff("POST",   "v1/admin/events/{event}/codes/restore",           Operator, &codes::restore),
    staff("POST",   "v1/admin/events/{event}/codes/refund",            Support,  &codes::refund),
    staff("GET",    "v1/admin/events/{event}/deliveries",              Reader,   &operations::deliveries),
    staff("POST",   "v1/admin/events/{event}/deliveries/test",         Operator, &operations::test_delivery),
    staff("POST",   "v1/admin/events/{event}/deliveries/resume",       Operator, &operations::resume_deliveries),
    staff("POST",   "v1/admin/events/{event}/deliveries/{name}/retry", Operator, &operations::retry_delivery),

    staff("GET",    "v1/admin/pools",               Reader,   &pools::list).for_all_events(),
    staff("GET",    "v1/admin/pools/{pool}",        Reader,   &pools::get).for_all_events(),
    staff("PUT",    "v1/admin/pools/{pool}",        Operator, &pools::put).for_all_events().with_dry_run(),
    staff("PATCH",  "v1/admin/pools/{pool}",        Operator, &pools::patch).for_all_events().with_dry_run().or_origin(),
    staff("DELETE", "v1/admin/pools/{pool}",        Operator, &pools::delete).for_all_events().with_dry_run(),
    staff("GET",    "v1/admin/pools/{pool}/stats",  Reader,   &pools::stats).for_all_events().or_origin(),
    staff("GET",    "v1/admin/pools/{pool}/report", Reader,   &pools::report).for_all_events(),

    staff("GET",    "v1/admin/boards",                        Reader,   &boards::list).for_all_events(),
    staff("GET",    "v1/admin/boards/{board}",                Reader,   &boards::get).for_all_events(),
    staff("PUT",    "v1/admin/boards/{board}",                Operator, &boards::put).for_all_events().with_dry_run(),
    staff("PATCH",  "v1/admin/boards/{board}",                Operator, &boards::patch).for_all_events().with_dry_run(),
    staff("DELETE", "v1/admin/boards/{board}",                Operator, &boards::delete).for_all_events().with_dry_run(),
    staff("GET",    "v1/admin/boards/{board}/stats",          Reader,   &boards::stats).for_all_events().or_origin(),
    staff("GET",    "v1/admin/boards/{board}/scores",         Reader,   &boards::export).for_all_events(),
    staff("POST",   "v1/admin/boards/{board}/scores",         Operator, &boards::score).for_all_events().with_dry_run().or_origin(),
    staff("GET",    "v1/admin/boards/{board}/members",        Reader,   &boards::members).for_all_events(),
    staff("GET",    "v1/admin/boards/{board}/members/{name}", Reader,   &boards::member).for_all_events().or_origin(),
    staff("DELETE", "v1/admin/boards/{board}/members/{name}", Operator, &boards::remove).for_all_events(),
];

type Text = &'static str;
type Handles<T> = &'static dyn Handler<T>;

pub struct Route {
    pub method: Text,
    pub path: Text,
    pub kind: Kind,
}

/// Who a route is for, which decides what is checked first and what its handler is given.
pub enum Kind {
    /// It heeds no credential. Its handler is given the path's `{name}`.
    Anyone(Handles<str>),
    /// It heeds the cookies of several events, so its handler applies the rule to each.
    Shopper(CrossSite, Handles<CrossSite>),
    /// It heeds one event's cookies.
    Visitor(CrossSite, Handles<Rc<Event>>),
    /// It is about a board. Boards are public, so any site may ask.
    Viewer(Handles<Rc<BoardListing>>),
    /// It takes a bearer token, or a sign-in through Access, which has its own rule for other sites.
    Staff(Permit, Handles<Caller>),
}

/// Any `async fn(&Edge, &T) -> Result<Answer, Failure>`.
pub trait Handler<T: ?Sized>: Sync {
    fn run<'a>(&'a self, edge: &'a Edge, given: &'a T) -> Pending<'a, Result<Answer, Failure>>;
}

impl<T: ?Sized, F: AsyncFn(&Edge, &T) -> Result<Answer, Failure> + Sync> Handler<T> for F {
    fn run<'a>(&'a self, edge: &'a Edge, given: &'a T) -> Pending<'a, Result<Answer, Failure>> {
        Box::pin(self(edge, given))
    }
}

/// Finds a request's route, makes the checks that its kind needs, and runs its handler.
pub async fn serve(edge: &Edge) -> Result<Answer, Failure> {
    let request = edge.request();
    let (routes, path) = find(request.path())?;
    let method = if request.method() == "HEAD" { "GET" } else { request.method() };
    let Some(route) = routes.iter().find(|route| route.method == method) else {
        return Box::pin(answer_other_method(edge, routes, path)).await;
    };
    match route.kind {
        // Visitors' pages can hold an operator's own HTML, and their cookies and links are of no use on this host.
        Kind::Shopper(..) | Kind::Visitor(..) if edge.is_on_admin_host() => {
            Code::NotFound.refuse("this host is for staff, and has no routes for visitors")
        }
        Kind::Anyone(handler) => handler.run(edge, path.name).await,
        Kind::Shopper(rule, handler) => handler.run(edge, &rule).await,
        Kind::Visitor(rule, handler) => serve_visitor(edge, path.event, rule, handler).await,
        Kind::Viewer(handler) => {
            let answer = async {
                let board = edge.catalog().find_for_visitor(|all| all.board(path.board)).await?;
                handler.run(edge, &board).await
            };
            let answer = Box::pin(answer).await;
            Ok(answer.unwrap_or_else(|failure| refuse(edge, failure, None).shared_with_all()))
        }
        Kind::Staff(permit, handler) => {
            let caller = Box::pin(Caller::sign_in(edge, permit, path)).await?;
            handler.run(edge, &caller).await
        }
    }
}

async fn serve_visitor(
    edge: &Edge,
    id: &str,
    rule: CrossSite,
    handler: &dyn Handler<Rc<Event>>,
) -> Result<Answer, Failure> {
    let request = edge.request();
    edge.secrets()?;
    let event = &match edge.catalog().find_for_visitor(|catalog| catalog.event(id)).await {
        Ok(event) => event,
        // Any site may learn that there is no such event. Otherwise its page would take this for an outage, and wait.
        Err(gone) => return Ok(refuse(edge, gone, None).shared_with(request.header("origin"))),
    };
    let answer = match rule.check(request, event) {
        Ok(()) => handler.run(edge, event).await,
        Err(refusal) => Err(refusal.into()),
    };
    let answer = answer.unwrap_or_else(|failure| refuse(edge, failure, Some(event)));
    Ok(answer.shared_with(allowed_origin(request, event)))
}

/// Answers a browser's preflight, or else refuses a method that the path does not take.
async fn answer_other_method(
    edge: &Edge,
    routes: &[Route],
    path: Parameters<'_>,
) -> Result<Answer, Failure> {
    const VISITORS_HEADERS: &str =
        "Anteroom-Ticket, Anteroom-Token, Content-Type, Idempotency-Key, Last-Event-ID";
    let request = edge.request();
    let methods = Vec::from_iter(routes.iter().map(|route| route.method)).join(", ");
    let preflight = |headers, seconds| {
        let answer = Answer::empty(204).header("access-control-allow-headers", headers);
        answer.header("access-control-max-age", seconds)
    };
    Ok(match routes.first().map(|route| &route.kind).filter(|_| request.method() == "OPTIONS") {
        Some(Kind::Visitor(..)) => {
            let (origin, seconds) = match edge.catalog().recent().await?.event(path.event) {
                Ok(event) => (Some(require_allowed_origin(request, event)?), "7200"),
                // The request itself is allowed, so that it can be told that there is no such event.
                Err(_) => (request.header("origin"), "0"),
            };
            let answer = preflight(VISITORS_HEADERS, seconds).shared_with(origin);
            answer.header("access-control-allow-methods", methods)
        }
        Some(Kind::Viewer(_)) => preflight("Anteroom-Invite", "7200").shared_with_all(),
        _ => {
            let problem = Code::MethodNotAllowed.because(format!("this route takes {methods}"));
            explain(edge, problem, None).header("allow", methods)
        }
    })
}

/// Returns a path's routes, one for each method.
pub fn find(path: &str) -> Result<(&'static [Route], Parameters<'_>), Problem> {
    static ROUTER: LazyLock<matchit::Router<&[Route]>> = LazyLock::new(|| {
        let mut router = matchit::Router::new();
        for routes in ROUTES.chunk_by(|a, b| a.path == b.path) {
            let added = router.insert(format!("{ROOT}{}", routes[0].path), routes);
            debug_assert!(added.is_ok(), "{} conflicts with another route", routes[0].path);
        }
        router
    });
    // The route for files matches anything, but no file is under the API's prefix.
    let is_meant = |routes: &[Route]| !path.starts_with(V1) || routes[0].path.starts_with("v1");
    let found = ROUTER.at(path).ok().filter(|found| is_meant(found.value));
    let found = found.ok_or_else(Problem::no_such_route)?;
    let [event, board, pool, name] =
        ["event", "board", "pool", "name"].map(|key| found.params.get(key).unwrap_or(""));
    Ok((found.value, Parameters { event, board, pool, name }))
}

const fn anyone(method: Text, path: Text, handler: Handles<str>) -> Route {
    Route { method, path, kind: Kind::Anyone(handler) }
}

const fn shopper(method: Text, path: Text, rule: CrossSite, handler: Handles<CrossSite>) -> Route {
    Route { method, path, kind: Kind::Shopper(rule, handler) }
}

const fn visitor(method: Text, path: Text, rule: CrossSite, handler: Handles<Rc<Event>>) -> Route {
    Route { method, path, kind: Kind::Visitor(rule, handler) }
}

const fn viewer(method: Text, path: Text, handler: Handles<Rc<BoardListing>>) -> Route {
    Route { method, path, kind: Kind::Viewer(handler) }
}

const fn staff(method: Text, path: Text, role: Role, handler: Handles<Caller>) -> Route {
    let permit = Permit { role, or_origin: false, for_all_events: false, has_dry_run: false };
    Route { method, path, kind: Kind::Staff(permit, handler) }
}

/// Each of these sets one field of a staff route's [`Permit`].
impl Route {
    const fn or_origin(mut self) -> Self {
        if let Kind::Staff(permit, _) = &mut self.kind {
            permit.or_origin = true;
        }
        self
    }

    const fn for_all_events(mut self) -> Self {
        if let Kind::Staff(permit, _) = &mut self.kind {
            permit.for_all_events = true;
        }
        self
    }

    const fn with_dry_run(mut self) -> Self {
        if let Kind::Staff(permit, _) = &mut self.kind {
            permit.has_dry_run = true;
        }
        self
    }
}
