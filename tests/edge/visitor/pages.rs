//! The waiting page's one template, as the Worker has compiled it and as MiniJinja runs an operator's copy.

use std::rc::Rc;

use futures_executor::block_on;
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
use anteroom::edge::pages::shared_parts::{KeptParts, MAX_KEPT_BYTES};
use anteroom::edge::pages::theme::Theme;
use anteroom::edge::pages::waiting::{FormFate, Reader, UnsentForm, WaitingPage};
use anteroom::engine::base::{Number, Place, Version};
use anteroom::engine::protocol::Expiry;
use anteroom::engine::settings::Event;
use anteroom::engine::standing::{Standing, Status};

const TEMPLATE: &str = include_str!("../../../public/waiting/waiting.html");

thread_local! {
    static PAGES: PageRenderer = PageRenderer::new(Theme::new(&*Site::new().host()));
}

fn event_with(version: u64, settings: Value) -> Event {
    Event {
        version: Version(version),
        ..Event::clone(catalog_with(settings).event("sale").unwrap())
    }
}

fn render(page: &WaitingPage, event: &Event, reader: &Reader) -> String {
    PAGES.with(|pages| block_on(pages.render(page, event, reader, || panic!()))).unwrap().html
}

/// Returns the built-in page, and the page that an operator's copy of its template gives.
fn by_both_engines(page: &WaitingPage, event: &Event, reader: &Reader) -> [String; 2] {
    let mut with_copy = event.clone();
    with_copy.settings.page.template = Some(TEMPLATE.into());
    [event, &with_copy]
        .map(|event| PAGES.with(|pages| block_on(pages.preview(page, event, reader))).unwrap())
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
        message in prop::option::of("[0-9<>&\"'/{}é]*"),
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
    let settings = json!({
        "title": "<b>Tom & Jerry's</b>",
        "invites": { "secret": "s".repeat(32), "loginUrl": "/login?to={return}" },
        "turnstile": { "siteKey": "site", "secret": "secret" },
        "page": { "logoUrl": "/logo.png", "color": "#087", "strings": { "hint": "<i>\"Wait\"</i>" } },
    });
    event_with(1, settings)
}

#[test]
fn a_copy_of_the_template_gives_the_built_in_page_in_every_state() {
    let request = get("https://shop.example/_anteroom/wait?return=/b", &[]);
    let fates = [None, Some(FormFate::LeftBehind), Some(FormFate::Held), Some(FormFate::Stopped)];
    for event in [sale(), event_with(1, json!({}))] {
        for state in preview::STATES {
            let page = preview::page(state, &event, START).unwrap();
            for fate in fates {
                let mut reader =
                    Reader::new(&request, "/a".into(), fate.map(UnsentForm::Elsewhere));
                reader.is_handed_over = fate.is_some();
                let [built_in, copy] = by_both_engines(&page, &event, &reader);
                assert_eq!(built_in, copy, "{state}, {fate:?}");
            }
        }
    }
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn a_copy_of_the_template_gives_the_built_in_page_for_any_standing(
        standing in any_standing(sale()),
        rejoined in prop::option::of(Just(Expiry::Late)),
        language in "en|fr|ar",
    ) {
        let event = sale();
        let request = get("https://shop.example/a", &[("accept-language", &language)]);
        let reader = Reader::new(&request, "/a".into(), None);
        let page = WaitingPage::of_standing(standing, rejoined);
        let [built_in, copy] = by_both_engines(&page, &event, &reader);
        prop_assert_eq!(built_in, copy);
    }

    #[test]
    fn the_place_that_a_visitor_wants_stays_text(wanted in TEXT) {
        let (event, request) = (sale(), get("https://shop.test/", &[]));
        let marks = |location: String| {
            let reader = Reader::new(&request, location, None);
            render(&WaitingPage::CookiesBlocked, &event, &reader).matches(['<', '"']).count()
        };
        if let Ok(location) = return_location(&format!("/{wanted}"), request.site(), &event) {
            prop_assert_eq!(marks(location), marks("/".into()));
        }
    }
}

#[test]
fn a_change_of_settings_shows_at_once() {
    let request = get("https://shop.example/a", &[("accept-language", "de")]);
    for (version, word) in [(2, "Spring"), (3, "Autumn")] {
        let event = event_with(version, json!({ "page": { "strings": { "move.how": word } } }));
        let reader = Reader::new(&request, "/a".into(), None);
        let html = render(&preview::page("queued", &event, START).unwrap(), &event, &reader);
        assert!(html.contains(word) && html.contains("1.284"), "{html}");
    }
}

#[test]
fn an_isolate_keeps_the_newest_strings_that_fit_in_its_budget() {
    let (theme, kept) = (Theme::new(&*Site::new().host()), KeptParts::default());
    let long = |nth| (format!("own.{nth}"), json!("\"".repeat(1_000)));
    let strings = Value::from_iter((0..100).map(long));
    let event = event_with(1, json!({ "page": { "template": "", "strings": strings } }));
    let parts = |language| kept.get_or_make(&theme, &event, language);

    let oldest = parts("en");
    for language in ["en", "ko", "ja", "es", "fr", "de"] {
        assert!(Rc::ptr_eq(&parts(language), &parts(language)));
        assert!((700_000..=MAX_KEPT_BYTES).contains(&kept.bytes()), "{}", kept.bytes());
    }
    assert!(!Rc::ptr_eq(&oldest, &parts("en")));
}
