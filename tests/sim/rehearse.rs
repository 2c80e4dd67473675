//! A rehearsal's rules: what it refuses, and what it reports. `tests/e2e/command/rehearse.test.js` runs the command.

use anteroom::rehearsal::{self, Outcome};
use serde_json::{Value, json};

const MODEST: &str = r#"{"ratePerMinute": 600}"#;
const UNSET: &str = "not set";

/// What the command sends for the files at `path`.
fn source(path: &str, files: &[(&str, &str)]) -> Value {
    let file =
        |(id, text): &(&str, &str)| json!({ "path": format!("{id}.json"), "id": id, "text": text });
    json!({ "path": path, "files": Vec::from_iter(files.iter().map(file)), "unset": UNSET })
}

fn event(settings: &str, options: Value) -> Value {
    let mut request = json!({
        "settings": source("event.json", &[("event", settings)]),
        "options": options,
    });
    request["options"].as_object_mut().unwrap().entry("visitors").or_insert(json!(500));
    request
}

fn try_request(request: Value) -> Result<Outcome, String> {
    rehearsal::rehearse(serde_json::from_value(request).unwrap(), drop)
}

fn report(settings: &str, options: Value) -> String {
    try_request(event(settings, options)).unwrap().report
}

pub fn figures(settings: &str, options: Value) -> Value {
    json!(try_request(event(settings, options)).unwrap().figures)
}

fn refusal(request: Value) -> String {
    try_request(request).err().expect("a refusal")
}

pub fn quantity(bill: &Value, name: &str) -> u64 {
    let item = bill["items"].as_array().unwrap().iter().find(|item| item["name"] == name);
    item.unwrap()["quantity"].as_u64().unwrap()
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}

#[test]
fn the_sample_event_gets_a_report_and_a_plot_both_labelled_as_simulated() {
    let sample = event(include_str!("../../examples/event.json"), json!({}));
    let Outcome { report, plot, figures } = try_request(sample).unwrap();
    assert_says(&report, &["Simulated", "p95", "Time to drain", "This sale", "No warnings"]);
    assert_says(&plot, &["<svg", "Simulated"]);
    assert_eq!(json!(figures)["simulated"], true);
}

#[test]
fn bad_settings_are_refused_with_the_file_and_the_field() {
    for (settings, fault) in [
        (r#"{"ratePerMinute": 0}"#, "ratePerMinute: at 0 only `admit`"),
        (r#"{"ratePerMinute": 9, "maxActiv": 1}"#, "maxActiv: there is no such field"),
        (r#"{"ratePerMinute": 9, "state": "paused"}"#, "state: "),
        ("{", "the file is not JSON"),
    ] {
        assert_says(&refusal(event(settings, json!({}))), &[&format!("event.json: {fault}")]);
    }
}

#[test]
fn each_of_several_mistakes_has_a_line_with_the_files_name() {
    let refusal = refusal(event(r#"{"ratePerMinute": -1, "maxActiv": 1, "order": 3}"#, json!({})));
    let lines = refusal.lines().filter(|line| line.starts_with("event.json: "));
    assert_eq!(lines.count(), 3, "{refusal}");
}

#[test]
fn a_setting_that_no_stand_in_suits_says_that_its_variable_is_not_set() {
    let settings = json!({ "ratePerMinute": 9, "routes": [UNSET] }).to_string();
    assert_says(&refusal(event(&settings, json!({}))), &["routes has a variable that is not set"]);
}

#[test]
fn no_secret_or_url_needs_its_variable_to_be_set() {
    let secret = json!({ "secret": UNSET });
    let settings = json!({
        "ratePerMinute": 600,
        "routes": ["/*"],
        "allowedOrigins": [UNSET, UNSET],
        "invites": { "secret": UNSET, "loginUrl": UNSET },
        "turnstile": { "siteKey": UNSET, "secret": UNSET },
        "webhook": { "url": UNSET, "secret": UNSET },
        "bypass": { "header": { "name": "X-Monitor", "secret": UNSET } },
        "originAccess": secret,
        "trustedProxy": { "secret": UNSET, "ipHeader": "X-Client" },
    });
    assert_eq!(figures(&settings.to_string(), json!({}))["joined"], 500);
}

#[test]
fn a_bad_option_is_refused_by_name() {
    for (name, value, flag) in [
        ("visitors", "0", "--visitors"),
        ("visitors", "10000001", "--visitors"),
        ("arrival", "wave", "--arrival"),
        ("within", "60", "--within"),
        ("leave", "NaN", "--leave"),
        ("checkOut", "101%", "--check-out"),
        ("stay", "0s", "--stay"),
        ("until", "8d", "--until"),
        ("dataCentres", "0", "--data-centres"),
        ("seed", "-1", "--seed"),
        ("capacity", "0", "--capacity"),
        ("assets", "inf", "--assets"),
        ("pageLoads", "maybe", "--page-loads"),
        ("monthlyPages", "1,000", "--monthly-pages"),
        ("storedGb", "-1", "--stored-gb"),
        ("demand", "oslo", "--demand"),
        ("demand", "oslo=1", "needs --pool"),
        ("vistors", "5", "--vistors: there is no such option"),
    ] {
        assert_says(&refusal(event(MODEST, json!({ name: value }))), &[flag]);
    }
}

#[test]
fn options_at_their_limits_give_a_report() {
    let at_peak = r#"{"ratePerMinute": 600, "queueing": "atPeak", "addScript": true}"#;
    let most = json!({
        "visitors": 1, "stay": "7d", "pageEvery": "1s", "until": "1s", "assets": 1000,
        "monthlyPages": 100_000_000_000_u64, "storedGb": 100_000, "seed": u64::MAX,
    });
    assert_says(&report(at_peak, most), &["nobody got in", "100,200,000,000,000"]);
    let least = json!({ "visitors": 1, "assets": 0, "monthlyPages": 0, "storedGb": 0 });
    assert_eq!(figures(at_peak, least)["quietMonth"]["dollars"], 5.0);
}

#[test]
fn the_advice_for_an_overloaded_relay_cures_it() {
    let overload = |crowd: &str| {
        let settings = format!(r#"{{"ratePerMinute": 600, "expectedCrowd": {crowd}}}"#);
        report(&settings, json!({ "visitors": 60_000, "within": "10s", "until": "1m" }))
    };
    let report = overload("1000");
    assert_says(&report, &["A relay gets", "expectedCrowd is 1,000", "free plan"]);

    let (_, advice) = report.split_once("Raise expectedCrowd to ").unwrap();
    let crowd = advice.split_once('.').unwrap().0.replace(',', "");
    assert!(!overload(&crowd).contains("expectedCrowd"));
}

#[test]
fn a_rate_that_swamps_the_room_is_warned_of() {
    let settings = r#"{"ratePerMinute": 1000000, "expectedCrowd": 500000}"#;
    let options = json!({ "visitors": 30_000, "within": "4s", "until": "10s" });
    assert_says(&report(settings, options), &["ops a second"]);
}

#[test]
fn a_sale_that_outlasts_the_time_limit_says_so() {
    let report = report(r#"{"ratePerMinute": 1}"#, json!({ "until": "5m" }));
    assert_says(&report, &["more than 5 min", "--until"]);
}

#[test]
fn a_sale_that_closes_on_its_queue_says_so_and_is_billed_for_no_later_polls() {
    for end in ["closesAt", "guardUntil"] {
        let settings = json!({
            "ratePerMinute": 60,
            "opensAt": "2030-01-01T10:00:00Z",
            end: "2030-01-01T10:02:00Z",
        });
        let figures = figures(&settings.to_string(), json!({ "visitors": 3000, "leave": 0 }));
        assert_says(&figures["warnings"].to_string(), &["The event ends before 2,8"]);
        assert_eq!(figures["isCutShort"], false);
        assert!(figures["drainMs"].as_u64().unwrap() <= 181_000, "{figures}");
        assert!(quantity(&figures["bill"], "Worker requests") < 3000 * 20, "{figures}");
    }
}

#[test]
fn with_an_origins_capacity_it_shows_the_sale_with_pacing_and_without() {
    let options = json!({ "visitors": 2000, "capacity": 20, "pageEvery": "5s", "stay": "1m" });
    let Outcome { report, plot, .. } = try_request(event(MODEST, options)).unwrap();
    assert_says(&report, &["Without pacing", "With pacing", "Lower ratePerMinute, or set pacing."]);
    let line = report.lines().find(|line| line.contains("Requests that fail")).unwrap();
    let shares: Vec<f64> = line.split([' ', '%']).filter_map(|word| word.parse().ok()).collect();
    assert!(shares[0] > 50.0 && shares[1] < 10.0, "{line}");
    assert_says(&plot, &["with pacing", "without pacing"]);
}

#[test]
fn a_pool_is_rehearsed_with_all_of_its_events() {
    let lone = r#"{"pool": "tour"}"#;
    let fans = json!({ "pool": "tour", "share": 3, "originAccess": { "secret": UNSET } });
    let folder = source(".", &[("event", lone), ("fans", &fans.to_string()), ("tour", MODEST)]);
    let in_pool = |settings: &Value, options: Value| {
        let mut request = event(lone, options);
        request["pool"] = source("tour.json", &[("tour", MODEST)]);
        request["settings"] = settings.clone();
        request
    };

    let options = json!({ "demand": "fans=4", "capacity": 50 });
    let report = try_request(in_pool(&folder, options)).unwrap().report;
    assert_says(&report, &["tour.json, admitting 600 a minute", "Pool calls", "With pacing"]);
    let row = |id: &str| {
        let line = report.lines().find(|line| line.starts_with(&format!("  {id} "))).unwrap();
        Vec::from_iter(line.split_whitespace().skip(1).take(2))
    };
    assert_eq!([row("event"), row("fans")], [["1", "100"], ["3", "400"]]);

    let file = source("event.json", &[("event", lone)]);
    assert_says(&refusal(event(lone, json!({}))), &["give its file as --pool"]);
    assert_says(&refusal(in_pool(&file, json!({}))), &["must be the folder"]);
    assert_says(&refusal(in_pool(&folder, json!({ "demand": "oslo=2" }))), &["oslo is not"]);
    assert_says(&refusal(json!({ "settings": folder, "options": {} })), &["has 3 files"]);
}

#[test]
fn progress_rises_from_nothing_to_all_over_both_sales() {
    let request = serde_json::from_value(event(MODEST, json!({ "capacity": 20 }))).unwrap();
    let mut shares = Vec::new();
    rehearsal::rehearse(request, |progress| shares.push(progress.done)).unwrap();
    assert!(shares.is_sorted() && shares.contains(&0.5));
    assert_eq!((shares[0], shares[shares.len() - 1]), (0.0, 1.0));
}

/// Returns the page loads of 100 visitors who all have to wait, and who each then load 4 pages with 2 assets.
fn page_loads(mut settings: Value) -> u64 {
    settings["ratePerMinute"] = json!(600);
    settings["preQueueAt"] = json!("2030-01-01T10:00:00Z");
    settings["opensAt"] = json!("2030-01-01T10:02:00Z");
    let options =
        json!({ "visitors": 100, "leave": 0, "stay": "30s", "pageEvery": "10s", "assets": 2 });
    quantity(&figures(&settings.to_string(), options)["bill"], "Page loads")
}

#[test]
fn the_bill_has_the_waiting_pages_script_and_each_page_of_a_stay_with_its_assets() {
    assert_eq!(page_loads(json!({})), 100 * (1 + 4 * 3));
}

#[test]
fn settings_that_make_a_browser_ask_for_more_add_to_the_page_loads() {
    let plain = page_loads(json!({}));
    for (settings, more) in [
        (json!({ "addScript": true }), 4),
        (json!({ "page": { "logoUrl": "/logo.png" } }), 1),
        (json!({ "page": { "logoUrl": "https://cdn.example/logo.png" } }), 0),
        (json!({ "page": { "template": "<p>Wait" } }), 1),
        (json!({ "codes": { "required": true } }), 1),
    ] {
        assert_eq!(page_loads(settings.clone()), plain + 100 * more, "{settings}");
    }
}

#[test]
fn a_visitor_who_goes_straight_in_loads_no_waiting_page() {
    let options = json!({ "visitors": 1, "stay": "10s", "pageEvery": "10s", "assets": 0 });
    assert_eq!(quantity(&figures(MODEST, options)["bill"], "Page loads"), 2);
}

#[test]
fn without_page_loads_the_bill_and_the_free_plans_warning_have_only_the_queues_requests() {
    let [with, without] =
        [true, false].map(|is_on| figures(MODEST, json!({ "pageLoads": is_on, "assets": 50 })));
    let requests = quantity(&with["bill"], "Worker requests");
    assert_eq!(quantity(&without["bill"], "Page loads"), 0);
    assert_eq!(quantity(&without["bill"], "Worker requests"), requests);
    assert_eq!(quantity(&without["bill"], "Worker CPU, ms"), requests);
    assert_says(&with["warnings"].to_string(), &["free plan"]);
    assert_eq!(without["warnings"], json!([]));
}

#[test]
fn a_month_costs_the_fee_and_what_is_past_the_included_usage() {
    let options = json!({ "monthlyPages": 4_000_000, "assets": 9, "storedGb": 6.5 });
    let figures = figures(MODEST, options);
    let (quiet, with_sale) = (&figures["quietMonth"], &figures["monthWithSale"]);
    let items = quiet["items"].as_array().unwrap().iter();
    let dollars =
        Vec::from_iter(items.map(|item| format!("{:.2}", item["dollars"].as_f64().unwrap())));
    // The objects' 6.6 million extra requests count as 7, and the 1.5 extra gigabytes as 2.
    assert_eq!(dollars, ["5.00", "9.00", "0.20", "1.05", "0.00", "0.00", "0.40"]);

    let of_sale = ["Worker requests", "Page loads"].map(|name| quantity(&figures["bill"], name));
    assert_eq!(quantity(with_sale, "Worker requests"), 40_000_000 + of_sale[0] + of_sale[1]);
}
