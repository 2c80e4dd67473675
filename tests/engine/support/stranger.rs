//! Puts a request through everything at the edge that reads what a stranger can send. The fuzz target
//! `request` shares this file.

use std::fs;
use std::rc::Rc;

use anteroom::engine::base::draw::Seed;
use anteroom::engine::base::ids::Version;
use anteroom::engine::base::json::{fields, object};
use anteroom::engine::base::problem::{Code, Problem};
use anteroom::engine::base::reference::Reference;
use anteroom::engine::base::time::Instant;
use anteroom::engine::base::urls::is_host;
use anteroom::engine::credentials::keys::Keys;
use anteroom::engine::credentials::link::Link;
use anteroom::engine::credentials::ticket::Ticket;
use anteroom::engine::credentials::token::UnverifiedToken;
use anteroom::engine::edge::access::Access;
use anteroom::engine::edge::admin_input;
use anteroom::engine::edge::api::Route;
use anteroom::engine::edge::arrival::{Arrival, FormFate};
use anteroom::engine::edge::cookies::Credential;
use anteroom::engine::edge::guard_report::guard_report;
use anteroom::engine::edge::guards::Guards;
use anteroom::engine::edge::join::Join;
use anteroom::engine::edge::notice::NoticePage;
use anteroom::engine::edge::origin::RequestChanges;
use anteroom::engine::edge::page::{PageVisit, WaitingPage};
use anteroom::engine::edge::page_renderer::PageRenderer;
use anteroom::engine::edge::request::Request;
use anteroom::engine::edge::summary::appearance;
use anteroom::engine::edge::theme::Theme;
use anteroom::engine::edge::{
    cookie_budget, identity, input, keepalive, locations, markers, other_sites, turnstile,
};
use anteroom::engine::settings::board_listing::BoardListing;
use anteroom::engine::settings::catalog::Catalog;
use anteroom::engine::settings::change::Change;
use anteroom::engine::settings::event::Event;
use serde_json::json;

use super::keys::fake_keys;
use super::request::Sent;

const NOW: Instant = Instant(1_803_891_600_000);
pub const SECRET: &str = "not-a-real-secret-not-a-real-secret";

thread_local! {
    static CATALOG: Catalog = catalog();
    static KEYS: Keys = fake_keys(&["k"]);
    pub static PAGES: PageRenderer = PageRenderer::new(Theme::new(public_file, |_, _| Err("there is no sandbox".into())));
}

/// `text` is a method and a path, a line for each header, an empty line and a body.
pub fn read_as_the_edge_does(text: &str) {
    let (head, body) = text.split_once("\n\n").unwrap_or((text, ""));
    let (first, headers) = head.split_once('\n').unwrap_or((head, ""));
    let (method, path) = first.split_once(" /").unwrap_or(("GET", first));
    let headers: Vec<_> = headers.lines().filter_map(|line| line.split_once(": ")).collect();
    let request = &Request::new(Sent::new(method, &format!("https://shop.test/{path}"), &headers));

    CATALOG.with(|catalog| {
        let event = catalog.event("sale").unwrap();
        request.trust_proxies(catalog);
        assert!(is_host(request.host()), "{:?} would go into a header", request.host());
        refusal(Guards::of(catalog, request, NOW));
        refusal(guard_report(catalog, request, NOW));
        meet_without_token(request, event, catalog);
        read_route(request, catalog);
        read_credentials(request, event, catalog.board("club").unwrap());
        read_body(request, body, event);
        show_page(request, event);
    });
}

fn meet_without_token(request: &Request, event: &Event, catalog: &Catalog) {
    let arrival = Arrival::new(request, event);
    let detour = arrival.detour(FormFate::LeftBehind).and_then(|it| it.header);
    let changes = RequestChanges::new(request, Some(event), Some("token"));
    let round = markers::count_round(request, event, "/").ok();
    let removals = KEYS.with(|keys| cookie_budget::make_room(request, event, catalog, keys));
    let headers =
        [detour.map(|it| it.1), changes.referrer, round, markers::keep_referrer(request, event)];
    for header in headers.into_iter().flatten().chain(removals) {
        assert!(header.is_ascii() && !header.contains(char::is_control), "{header:?}");
    }
    keepalive::candidates(request, catalog, NOW);
    let notice = arrival.obstacle(false).unwrap_or(NoticePage::Problem(Problem::unknown_event()));
    PAGES.with(|pages| {
        notice.render(&pages.theme, request, Some(event), &mut fastrand::Rng::with_seed(0)).unwrap()
    });
}

fn read_route(request: &Request, catalog: &Catalog) {
    if let Some(route) = refusal(Route::find(request.path())) {
        refusal(route.endpoint(request.method()));
        refusal(route.session());
        route.subject();
        refusal(Access::in_catalog(
            catalog,
            &route,
            &request.header("authorization").unwrap_or_default(),
            NOW,
        ));
        refusal(Reference::read(&route.decoded_name(), Default::default()));
    }
    refusal(input::LongPoll::of(request));
    input::last_event_id(request);
    refusal(admin_input::audit_query(request, &Access::AdminToken));
    admin_input::precondition(request);
}

fn read_credentials(request: &Request, event: &Event, board: &BoardListing) {
    let protocols = refusal(request.subprotocols()).unwrap_or_default();
    let (offered, _) = input::subprotocols(&protocols);
    KEYS.with(|keys| {
        assert!(refusal(identity::ticket_of(request, keys, &event.id)).is_none());
        assert!(refusal(Ticket::verify(keys, &event.id, offered.unwrap_or_default())).is_none());
        assert!(
            refusal(Link::verify(keys, &event.id, &request.query("key").unwrap_or_default(), NOW))
                .is_none()
        );
        for token in request.offered(Credential::Token, &event.id).values {
            refusal(UnverifiedToken::parse(keys, &event.id, &token));
        }
    });
    assert!(refusal(identity::viewer_of(request, offered, board, NOW)).flatten().is_none());
    refusal(other_sites::CrossSite::Allowed.check(request, event));
}

fn read_body(request: &Request, body: &str, event: &Event) {
    let Some(body) = refusal(object(body)) else { return };
    refusal(input::contact(body.clone()));
    if let Some(body) = refusal(fields::<input::JoinBody>(body, Code::InvalidRequest)) {
        assert_eq!(Join::of_request(request, &body, event, NOW).member(), None);
        let settings = event.settings.turnstile.as_ref().unwrap();
        refusal(turnstile::question(settings, body.turnstile.as_deref(), request.address(), "key"));
    }
}

fn show_page(request: &Request, event: &Event) {
    let wanted = request.query("return").unwrap_or_else(|| request.path_and_query().into());
    let Some(location) = refusal(locations::return_location(&wanted, request.site(), event)) else {
        return;
    };
    let login = locations::login_location(event, request).unwrap();
    let cookie = Credential::Ticket.set_cookie(event, "a", request.host(), request.is_https());
    for header in [&location, &login, &cookie, &locations::enter_location(event, &wanted)] {
        assert!(header.is_ascii() && !header.contains(char::is_control), "{header:?}");
    }

    PAGES.with(|pages| {
        appearance(request, event, &pages.theme);
        let render = |location: &str| {
            let visit = PageVisit::new(request, event, location.into(), None);
            pages.render(&WaitingPage::CookiesBlocked, event, &visit, || ()).unwrap().html
        };
        assert_eq!(
            render(&location).matches(['<', '"']).count(),
            render("/").matches(['<', '"']).count()
        );
    });
}

/// Whatever is refused is the sender's fault.
fn refusal<T>(result: Result<T, Problem>) -> Option<T> {
    result.inspect_err(|problem| assert!(problem.code.status() < 500, "{problem}")).ok()
}

fn public_file(path: &str) -> Option<String> {
    let public = std::path::Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .map(|it| it.join("public"))
        .find(|it| it.is_dir())?;
    ["", "waiting"]
        .into_iter()
        .find_map(|folder| fs::read_to_string(public.join(folder).join(path)).ok())
}

/// An event and a board with every setting that makes the edge read more of a request.
fn catalog() -> Catalog {
    let (secret, version) = (json!({ "secret": SECRET }), Version(1));
    let event = json!({
        "ratePerMinute": 1, "routes": ["/tickets/*"], "joinsPerMinutePerIp": 1, "originAccess": secret,
        "bypass": { "routes": ["/tickets/img/*"], "cidrs": ["192.0.2.0/24"] },
        "allowedOrigins": ["https://*.shop.test"], "cookie": { "domain": "shop.test" },
        "trustedProxy": { "secret": SECRET, "ipHeader": "x-real-ip", "hostHeader": "x-forwarded-host" },
        "invites": { "secret": SECRET, "loginUrl": "/login?next={return}" },
        "turnstile": { "siteKey": "key", "secret": SECRET },
    });
    let (blank, club) = (Catalog::default(), Change::Put(json!({ "invites": secret })));
    let event =
        blank.plan(&"sale".parse().unwrap(), Change::Put(event), None, version, Seed::default());
    let board = blank.plan_board(&"club".parse().unwrap(), club, version);
    Catalog::new(version, event.unwrap().map(Rc::new), board.unwrap().map(Rc::new))
}
