//! Which language a visitor gets, and where each of its lines comes from.

use serde_json::{Value, json};

use crate::host::{FILES_READ, Sent, Site, public_file};
use crate::steps::assert_problem;

const HEADING: &str = "queued.heading";

fn site_with(page: Value) -> Site {
    let site = Site::new();
    let settings = json!({ "routes": ["/tickets/*"], "ratePerMinute": 0, "page": page });
    site.create_event("sale", settings);
    site
}

/// What the element is told, for a visitor with these languages.
fn look(site: &Site, languages: &str) -> Value {
    let query: String = form_urlencoded::byte_serialize(languages.as_bytes()).collect();
    site.visitor("sale").call("GET", &format!("page?lang={query}")).ok()
}

/// The waiting page as a browser without scripts shows it.
fn load(site: &Site, languages: &str) -> String {
    let visitor = site.visitor("sale");
    visitor.join();
    site.run(visitor.follow(Sent::page("/tickets/a").with("accept-language", languages))).body
}

fn built_in(tag: &str, key: &str) -> Value {
    let lines = public_file(&format!("locales/{tag}.json")).unwrap();
    serde_json::from_str::<Value>(&lines).unwrap()[key].take()
}

#[test]
fn a_visitor_gets_the_built_in_language_that_is_closest_by_region_and_script() {
    let site = site_with(json!({}));
    for (wanted, tag) in [
        ("pt-PT", "pt"),
        ("pt_BR", "pt"),
        ("es-419", "es"),
        ("DE-ch-1996", "de"),
        ("ar-EG-u-nu-arab", "ar"),
        ("zh", "zh-Hans"),
        ("zh-CN", "zh-Hans"),
        ("zh-SG", "zh-Hans"),
        ("zh-Hans-HK", "zh-Hans"),
        ("zh-TW,zh;q=0.9", "zh-Hant"),
        ("zh-HK", "zh-Hant"),
        ("zh-MO", "zh-Hant"),
        ("zh-Hant-CN", "zh-Hant"),
        ("iw-IL", "he"),
        ("in", "id"),
        ("cmn-TW", "zh-Hant"),
        ("hi-Latn", "en"),
        ("cy, it;q=0.2", "it"),
        ("cy", "en"),
        ("*", "en"),
        ("und", "en"),
        ("", "en"),
    ] {
        let page = look(&site, wanted);
        assert_eq!(page["lang"], tag, "{wanted}");
        assert_eq!(page["strings"][HEADING], built_in(tag, HEADING), "{wanted}");
    }
}

#[test]
fn the_language_is_the_best_liked_and_a_weight_that_is_no_weight_counts_for_nothing() {
    let site = site_with(json!({}));
    let unsortable = "a;q=nan,a;q=0,a,a;q=nan,a,a;q=0,".repeat(8);
    for (wanted, tag) in [
        ("cy-GB, de;q=0.5, FR-ca ; Q=0.8", "fr"),
        ("ko, ja", "ko"),
        ("de;q=0", "en"),
        ("de;q=nan, es;q=inf, fr;q=-1, ko;q=, ja;q=0.001", "ja"),
        (&unsortable, "en"),
    ] {
        assert_eq!(look(&site, wanted)["lang"], tag, "{wanted}");
    }
}

#[test]
fn an_operator_adds_a_language_and_english_fills_its_gaps() {
    let strings = json!({
        HEADING: { "cy-GB": "Rydych yn y ciw", "sr-Latn": "U redu ste", "no": "Du står i kø" },
        "hint": { "en": "Stay here" },
    });
    let site = site_with(json!({ "strings": strings }));
    for (wanted, tag, heading) in [
        ("cy-GB, de", "cy-GB", "Rydych yn y ciw"),
        ("cy-AR", "cy-GB", "Rydych yn y ciw"),
        ("sr-ME", "sr-Latn", "U redu ste"),
        ("nb-NO", "no", "Du står i kø"),
    ] {
        let page = look(&site, wanted);
        assert_eq!([&page["lang"], &page["strings"][HEADING]], [tag, heading]);
        assert_eq!(page["strings"]["hint"], "Stay here");
        assert_eq!(page["strings"]["label.eta"], built_in("en", "label.eta"));
    }
    // Serbian is in Cyrillic unless its tag says otherwise.
    assert_eq!(look(&site, "sr, fr;q=0.1")["lang"], "fr");
    assert_eq!(look(&site, "de")["strings"]["hint"], built_in("de", "hint"));
}

#[test]
fn a_correction_reaches_the_regions_and_the_script_that_it_is_for() {
    let texts =
        json!({ "pt-br": "Brazil", "es-419": "America", "zh-TW": "Taiwan", "fr": "French" });
    let site = site_with(json!({ "strings": { HEADING: texts, "hint": { "pt": "Portuguese" } } }));
    for (wanted, heading) in [
        ("pt-BR", json!("Brazil")),
        ("pt-PT", built_in("pt", HEADING)),
        ("es-MX", json!("America")),
        ("es-ES", built_in("es", HEADING)),
        ("zh-Hant", json!("Taiwan")),
        ("zh-CN", built_in("zh-Hans", HEADING)),
        ("fr-CA", json!("French")),
    ] {
        assert_eq!(look(&site, wanted)["strings"][HEADING], heading, "{wanted}");
    }
    let brazil = look(&site, "pt-BR");
    assert_eq!([&brazil["lang"], &brazil["strings"]["hint"]], ["pt-BR", "Portuguese"]);
    assert_eq!(brazil["strings"]["label.eta"], built_in("pt", "label.eta"));
}

#[test]
fn a_fixed_language_is_for_everyone_and_has_its_own_direction() {
    for (tag, dir, lines) in [
        ("ar-EG", "rtl", "ar"),
        ("iw", "rtl", "he"),
        ("fa", "rtl", "en"),
        ("dv", "rtl", "en"),
        ("az-Arab", "rtl", "en"),
        ("az", "ltr", "en"),
        ("zh-HK", "ltr", "zh-Hant"),
        ("qaa-x-ours", "ltr", "en"),
    ] {
        let site = site_with(json!({ "lang": tag }));
        let page = look(&site, "de");
        assert_eq!([&page["lang"], &page["dir"]], [tag, dir]);
        assert_eq!(page["strings"][HEADING], built_in(lines, HEADING), "{tag}");
        assert!(load(&site, "de").contains(&format!("<html lang=\"{tag}\" dir=\"{dir}\">")));
    }
    let site = site_with(json!({ "lang": "de", "strings": { HEADING: { "de-DE": "Gleich" } } }));
    assert_eq!(look(&site, "fr")["strings"][HEADING], "Gleich");
}

#[test]
fn a_count_takes_the_plural_form_and_the_digits_of_its_language() {
    let forms = json!({
        "stock": { "pl": "{stock} biletu" },
        "stock.one": { "pl": "ostatni bilet" },
        "stock.few": { "pl": "{stock} bilety" },
        "stock.many": { "pl": "{stock} biletów" },
    });
    for (stock, text) in [(1, "ostatni bilet"), (22, "22 bilety"), (12_000, "12\u{a0}000 biletów")]
    {
        let site = site_with(json!({ "strings": forms }));
        site.patch("sale", json!({ "stock": stock }));
        assert!(load(&site, "pl").contains(&format!(">{text}</p>")), "{text}");
    }
}

#[test]
fn an_operators_line_replaces_the_built_in_plural_forms_too() {
    assert!(look(&site_with(json!({})), "he")["strings"]["stock.one"].is_string());
    let strings = json!({ "stock": "{stock} 🎟", "eta.minutes.one": { "en": "A minute" } });
    let page = look(&site_with(json!({ "strings": strings })), "he");
    assert_eq!(page["strings"]["stock.one"], Value::Null);
    assert_eq!(page["strings"]["eta.minutes.one"], Value::Null);
}

#[test]
fn an_english_plural_form_is_never_chosen_by_the_rules_of_another_language() {
    let strings = json!({
        "stock": { "en": "{stock} tickets left" },
        "stock.one": { "en": "Last ticket!" },
        HEADING: { "hr": "U redu ste" },
    });
    let site = site_with(json!({ "strings": strings }));
    site.patch("sale", json!({ "stock": 21 }));
    assert!(load(&site, "hr").contains(">21 tickets left</p>"));
    assert_eq!(look(&site, "hr")["strings"]["stock.one"], Value::Null);
    assert_eq!(look(&site, "en-GB")["strings"]["stock.one"], "Last ticket!");
}

#[test]
fn a_page_carries_no_language_but_its_own() {
    let site = site_with(json!({ "strings": { "hint": { "cy": "Arhoswch", "nl": "Blijf" } } }));
    let html = load(&site, "nl");
    assert!(html.contains("Blijf") && !html.contains("Arhoswch"));
    for other in ["en", "de", "ar"] {
        assert!(!html.contains(built_in(other, "queued.detail").as_str().unwrap()), "{other}");
    }
}

#[test]
fn an_isolate_reads_each_language_that_it_serves_once_and_no_other() {
    let site = site_with(json!({}));
    for wanted in ["ar", "zh-TW", "ar-EG", "zh-HK"] {
        load(&site, wanted);
    }
    let mut read = FILES_READ.take();
    read.retain(|name| name.starts_with("locales/"));
    assert_eq!(read, ["locales/ar.json", "locales/zh-Hant.json"]);
}

#[test]
fn a_tag_or_a_form_that_could_never_be_used_is_refused_with_its_cause() {
    let site = site_with(json!({}));
    let tags = ('a'..='z').flat_map(|letter| ["qa", "qb"].map(|start| format!("{start}{letter}")));
    let too_many = Value::from_iter(tags.map(|tag| (tag, "x")));
    for (page, cause) in [
        (json!({ "lang": "en_US" }), "page.lang: \"en_US\" is not a language tag"),
        (json!({ "lang": "" }), "page.lang: \"\" is not a language tag"),
        (json!({ "lang": "\"><b>" }), "is not a language tag"),
        (json!({ "strings": { "hint": { "German": "x" } } }), "hint: \"German\" is not"),
        (json!({ "strings": { "hint": { "pt-BR": "x", "pt-br": "y" } } }), "pt-br twice"),
        (json!({ "strings": { "hint": { "cy": "x".repeat(1_001) } } }), "page.strings.hint"),
        (json!({ "strings": { "hint": too_many } }), "the limit is 50"),
        (json!({ "strings": { "stock.one": "x" } }), "stock.one: needs a language tag"),
        (json!({ "strings": { "hint.one": "x" } }), "hint.one: is not a key"),
        (json!({ "strings": { "stock.several": "x" } }), "stock.several: is not a key"),
    ] {
        let refusal = site.admin("PATCH", "/events/sale", json!({ "page": page }));
        assert_problem(&refusal, 422, "invalid_settings");
        assert!(refusal.json()["detail"].as_str().unwrap().contains(cause), "{refusal:?}");
    }
}
