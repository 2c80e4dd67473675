//! The waiting page is rendered once for many visitors. Each must get what a render of their own gives.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::faults::strangers::TEXT;
use crate::get;
use crate::host::Site;
use crate::support::arbitrary::repeatable;
use crate::support::{START, catalog_with};
use anteroom::edge::http::locations::return_location;
use anteroom::edge::pages::preview;
use anteroom::edge::pages::renderer::PageRenderer;
use anteroom::edge::pages::theme::Theme;
use anteroom::edge::pages::waiting::{Reader, WaitingPage};
use anteroom::engine::base::{Number, Place, Version};
use anteroom::engine::settings::Event;
use anteroom::engine::standing::{Standing, Status};

thread_local! {
    static PAGES: PageRenderer = PageRenderer::new(Theme::new(&*Site::new().host()));
}

fn event_with(version: u64, settings: Value) -> Event {
    Event {
        version: Version(version),
        ..Event::clone(catalog_with(settings).event("sale").unwrap())
    }
}

fn body(html: &str) -> &str {
    let (_, body) = html.split_once("<body>").unwrap();
    body.split_once("</body>").unwrap().0
}

fn render(page: &WaitingPage, event: &Event, language: &str) -> (String, String) {
    let request = get("https://shop.example/a", &[("accept-language", language)]);
    let visit = Reader::new(&request, event, "/a".into(), None);
    PAGES.with(|pages| {
        let shared = pages.render(page, event, &visit, || panic!()).unwrap().html;
        (shared, pages.preview(page, event, &visit).unwrap())
    })
}

fn previewed_standings(event: &Event) -> Vec<Standing> {
    let standing = |state| match preview::page(state, event, START).unwrap() {
        WaitingPage::Standing { standing, .. } => Some(*standing),
        _ => None,
    };
    preview::STATES.into_iter().filter_map(standing).collect()
}

prop_compose! {
    fn any_standing(event: Event)(
        standing in prop::sample::select(previewed_standings(&event)),
        position in 1..2_000_000u32,
        eta_ms in prop::option::of(0..20_000_000u64),
        message in prop::option::of("(<\\?>|[0-9<>&\"'{}é])*"),
        stock in prop::option::of(0..3u32),
        (rank, place) in (prop::option::of(1..99u32), prop::option::of(1..99u32)),
        (paused, ranked, guest) in any::<(bool, bool, bool)>(),
    ) -> Standing {
        let status = match standing.status {
            Status::Queued { next_poll_ms, .. } => Status::Queued { position, eta_ms, next_poll_ms },
            status => status,
        };
        let (number, place) = (Some(Number(position)), place.map(Place));
        Standing { status, message, stock, rank, number, place, paused, ranked, guest, ..standing }
    }
}

fn sale() -> Event {
    let invites = json!({ "secret": "s".repeat(32), "loginUrl": "/login?to={return}" });
    event_with(1, json!({ "title": "<?>1<?>", "invites": invites }))
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn a_shared_page_is_the_visitors_own(standing in any_standing(sale()), language in "en|fr") {
        let (shared, own) = render(&WaitingPage::of_standing(standing, None), &sale(), &language);
        prop_assert_eq!(body(&shared), body(&own));
    }

    #[test]
    fn the_place_that_a_visitor_wants_stays_text(wanted in TEXT) {
        let (event, request) = (sale(), get("https://shop.test/", &[]));
        let marks = |location: String| {
            let reader = Reader::new(&request, &event, location, None);
            let page = PAGES.with(|pages| pages.render(&WaitingPage::CookiesBlocked, &event, &reader, || ()));
            page.unwrap().html.matches(['<', '"']).count()
        };
        if let Ok(location) = return_location(&format!("/{wanted}"), request.site(), &event) {
            prop_assert_eq!(marks(location), marks("/".into()));
        }
    }
}

#[test]
fn a_change_of_settings_shows_at_once() {
    for (version, title) in [(2, "Spring"), (3, "Autumn")] {
        let event = event_with(version, json!({ "title": title }));
        let (html, _) = render(&preview::page("queued", &event, START).unwrap(), &event, "de");
        assert!(html.contains(title) && html.contains("1.284"), "{html}");
    }
}
