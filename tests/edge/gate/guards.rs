//! Several events on one site: which guards a request, and whose sessions pass.

use anteroom::edge::admin::guard_report::guard_report;
use anteroom::edge::gate::guards::Guards;
use anteroom::edge::http::Request;
use anteroom::engine::base::{Code, DAY, Instant, MINUTE, Timestamp};
use anteroom::engine::settings::routes::{Pattern, PatternIndex, Target};
use anteroom::engine::settings::{Catalog, Change};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::get;
use crate::support::arbitrary::repeatable;
use crate::support::{START, changed};

const HANDOVER: Instant = Instant(START.0 + DAY);
const SECRET: &str = "not-a-real-secret-not-a-real-secret";

fn put(catalog: &Catalog, id: &str, mut settings: Value) -> Result<Catalog, Code> {
    settings["ratePerMinute"] = json!(60);
    changed(catalog, id, Change::Put(settings)).map_err(|problem| problem.code)
}

fn site_with(events: Value) -> Catalog {
    let events = events.as_object().unwrap().iter();
    events.fold(Catalog::default(), |catalog, (id, it)| put(&catalog, id, it.clone()).unwrap())
}

fn season() -> Catalog {
    site_with(json!({
        "presale": { "routes": ["/tickets/*"], "priority": 2, "guardUntil": Timestamp(HANDOVER) },
        "general": { "routes": ["/tickets/*"], "priority": 1, "bypass": { "routes": ["/tickets/faq"] } },
        "site": { "routes": ["/*"] },
    }))
}

/// The guard, and after a `+` each finished event whose sessions pass.
fn guards_of(catalog: &Catalog, request: &Request, now: Instant) -> String {
    let Ok(Guards { current, finished, .. }) = Guards::of(catalog, request, now) else {
        return "400".into();
    };
    let finished = finished.iter().map(|it| format!("+{}", it.id));
    current.map(|it| it.id.to_string()).into_iter().chain(finished).collect()
}

fn guards_at(catalog: &Catalog, path: &str, now: Instant) -> String {
    guards_of(catalog, &get(&format!("https://shop.test{path}"), &[]), now)
}

#[track_caller]
fn assert_guards(catalog: &Catalog, expected: &str, paths: &[&str]) {
    for path in paths {
        assert_eq!(guards_at(catalog, path, START), expected, "{path}");
    }
}

#[test]
fn overlapping_events_must_differ_in_priority() {
    let (catalog, rival) =
        (season(), |priority| json!({ "routes": ["/*/7"], "priority": priority }));
    assert_eq!(put(&catalog, "rival", rival(1)).unwrap_err(), Code::RoutesOverlap);
    let catalog = put(&catalog, "rival", rival(3)).unwrap();
    assert_eq!(put(&catalog, "rival", rival(0)).unwrap_err(), Code::RoutesOverlap);
}

#[test]
fn a_handover_has_no_gap_and_sessions_outlast_it() {
    let at = |now| guards_at(&season(), "/tickets/buy", now);
    assert_eq!(at(HANDOVER.earlier_by(1)), "presale");
    assert_eq!(at(HANDOVER), "general+presale");
    assert_eq!(at(HANDOVER + DAY), "general");
}

#[test]
fn what_an_event_bypasses_or_does_not_guard_yet_falls_to_the_next() {
    assert_eq!(guards_at(&season(), "/tickets/faq", HANDOVER), "site+presale");
    for patch in [json!({ "state": "off" }), json!({ "guardFrom": Timestamp(START + MINUTE) })] {
        assert_guards(
            &changed(&season(), "presale", Change::Patch(patch)).unwrap(),
            "general",
            &["/tickets"],
        );
    }
}

#[test]
fn a_finished_events_sessions_pass_only_where_it_was_the_guard() {
    let finish = Change::Patch(json!({ "guardUntil": Timestamp(START) }));
    let catalog = changed(&season(), "site", finish).unwrap();
    assert_guards(&catalog, "+site", &["/about"]);
    assert_guards(&catalog, "presale", &["/tickets/buy"]);
}

#[test]
fn an_odd_spelling_goes_to_the_sale_and_a_way_out_of_it_is_refused() {
    assert_guards(
        &season(),
        "presale",
        &["/%74ickets/a", "//tickets/a", "/tickets;jsessionid=1", "/tickets/a/..%2Fb"],
    );
    assert_guards(&season(), "400", &["/tickets/..%2Faccount", "/a/..;/tickets/buy"]);
}

#[test]
fn a_wildcard_is_one_segment() {
    let catalog = site_with(json!({ "tour": { "routes": ["/tour/*/checkout/*"] } }));
    assert_guards(
        &catalog,
        "tour",
        &[
            "/tour/oslo/checkout",
            "/Tour/a/checkout/pay",
            "/tour/a%2Fb/checkout",
            "/tour/a%2Fcheckout",
        ],
    );
    assert_guards(&catalog, "", &["/tour/checkout", "/tour/a/b/checkout", "/tour/a/checkouts"]);
}

#[test]
fn a_parameter_is_guarded_however_an_origin_might_read_it() {
    let event = |id| json!({ "routes": [format!("/event.php?id={id}")] });
    let catalog = site_with(json!({ "seven": event(7), "eight": event(8) }));
    let paths =
        |queries: &[&str]| queries.iter().map(|it| format!("/event.php{it}")).collect::<Vec<_>>();
    for (expected, queries) in [
        (
            "seven",
            &[
                "?id=7",
                "?a=1&id=7",
                "?ID=7",
                "?%69d=%37",
                "?id=07",
                "?id=+7",
                "?id=7abc",
                "?id=0.7e1",
            ][..],
        ),
        ("seven", &["?id[]=7", "?a=1;id=7", "?id=9&id=7", "%3Fid=7", "?id=70e-1x", "?id=0x7"]),
        ("", &["", "?id=70", "?id=", "?uid=7", "?next=%3Fid%3D7"]),
        ("400", &["?id=7&id=8", "?id=7.999999999999999999"]),
    ] {
        paths(queries).iter().for_each(|path| assert_guards(&catalog, expected, &[path]));
    }
}

#[test]
fn parameters_that_an_origin_might_confuse_overlap() {
    let catalog = site_with(json!({ "sale": { "routes": ["/e.php?event_id=7"] } }));
    assert_guards(&catalog, "sale", &["/e.php?event[id=7", "/e.php?event.id=7"]);
    let rival = json!({ "routes": ["/e.php?event_id=7-vip"] });
    assert_eq!(put(&catalog, "vip", rival).unwrap_err(), Code::RoutesOverlap);
}

#[test]
fn a_parameter_bypasses_only_as_it_is_written() {
    let catalog = site_with(
        json!({ "sale": { "routes": ["/*"], "bypass": { "routes": ["/api?op=ping"] } } }),
    );
    assert_guards(&catalog, "", &["/api?op=ping", "/api?n=1&op=%70ing"]);
    assert_guards(
        &catalog,
        "sale",
        &["/api?op=ping&op=buy", "/api?op=ping&OP=buy", "/api?op=PING", "/api?a;op=ping"],
    );
}

#[test]
fn an_extension_bypasses_only_what_is_surely_read_as_a_file() {
    let catalog = site_with(
        json!({ "sale": { "routes": ["/*"], "bypass": { "extensions": ["css", ".PNG"] } } }),
    );
    assert_guards(&catalog, "", &["/a.css", "/v1.2/a.CSS?v=3", "/my%20logo.png"]);
    assert_guards(
        &catalog,
        "sale",
        &[
            "/buy;.css",
            "/buy%3F.css",
            "/buy%00.css",
            "/buy?.css",
            "/buy.php/a.css",
            "/a.css/..%2Fbuy",
            "/css",
        ],
    );
    assert_eq!(
        guards_of(&catalog, &crate::request("POST", "https://shop.test/a.css", &[]), START),
        "sale"
    );
}

#[test]
fn a_bypass_headers_secret_is_checked_kept_and_never_shown() {
    let with = |header| json!({ "routes": ["/*"], "bypass": { "header": header } });
    let catalog = site_with(json!({ "sale": with(json!({ "name": "X-Key", "secret": SECRET })) }));
    let catalog = put(&catalog, "sale", with(json!({ "name": "X-Key" }))).unwrap();
    let guard = |value| guards_of(&catalog, &get("https://shop.test/", &[("x-key", value)]), START);
    assert_eq!([SECRET, "guess", ""].map(guard), ["", "sale", "sale"]);
    assert_eq!(
        catalog.event("sale").unwrap().view()["bypass"]["header"],
        json!({ "name": "X-Key" })
    );
    assert!(put(&catalog, "sale", with(json!({ "name": "Authorization" }))).is_err());
}

#[test]
fn the_report_says_why_each_event_does_or_does_not_guard() {
    let asked =
        get(&format!("https://shop.test/?url=/tickets/a&time={}", Timestamp(HANDOVER)), &[]);
    let report = guard_report(&season(), &asked, START).unwrap();
    let verdicts = report["covering"].as_array().unwrap().iter();
    let verdicts: Value =
        verdicts.map(|it| json!([it["event"], it["verdict"], it["sessionsGoOn"]])).collect();
    assert_eq!(report["event"], "general");
    assert_eq!(
        verdicts,
        json!([
            ["presale", "finished", true],
            ["general", "guards", false],
            ["site", "outranked", false]
        ])
    );
}

fn index_of(texts: impl IntoIterator<Item = String>) -> PatternIndex<usize> {
    let patterns = Vec::from_iter(texts.into_iter().map(|text| Pattern::try_from(text).unwrap()));
    PatternIndex::of(&Vec::from_iter(patterns.iter().zip(0..)))
}

#[test]
fn a_request_is_tried_against_few_of_a_thousand_patterns() {
    for (pattern, host, path) in [
        ("/show/N/*", "a.test", "/show/1007/buy"),
        ("/tour/*/N/*", "a.test", "/tour/oslo/1007/buy"),
        ("/event.php?id=N", "a.test", "/event.php?id=1007"),
        ("shopN.test/*", "shop1007.test", "/buy"),
    ] {
        let index = index_of((1_000..2_000).map(|it| pattern.replace('N', &it.to_string())));
        let tried: Vec<_> = index.candidates(&Target::new(host, path).unwrap()).collect();
        assert_eq!(tried, [7], "{pattern}");
    }
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn the_index_misses_no_pattern_that_covers(
        texts in prop::collection::vec(r"(|a\.test|\*\.a\.test)(/[aB]{1,2}|/\*){0,2}(/|/\*|/a|/a\*)(\?id(=0?7|=x)?)?", 1..30),
        host in r"(b\.)?a\.test",
        path in r"(/([abB]|%61){0,2}){1,3}(\?(id|ID)=(7|07z|X))?",
    ) {
        let (index, target) = (index_of(texts.clone()), Target::new(&host, &path).unwrap());
        for (nth, text) in texts.into_iter().enumerate() {
            let covers = target.coverage_by(&Pattern::try_from(text).unwrap()).is_some();
            prop_assert!(!covers || index.candidates(&target).any(|found| found == nth));
        }
    }
}
