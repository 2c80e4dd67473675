//! The `rehearse` program, run as an operator would run it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const MODEST: &str = r#"{"ratePerMinute": 600}"#;

/// A folder with a settings file in it.
struct Desk(PathBuf);

impl Desk {
    fn new(name: &str, settings: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("rehearse").join(name);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("event.json"), settings).unwrap();
        Self(folder)
    }

    fn run(&self, flags: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_rehearse"))
            .current_dir(&self.0)
            .env_clear()
            .envs([("SETTINGS", "event.json"), ("VISITORS", "500"), ("PLOT", "plot.svg")])
            .args(flags.split_whitespace())
            .output()
            .unwrap()
    }

    fn report(&self, flags: &str) -> String {
        let output = self.run(flags);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn refusal(&self, flags: &str) -> String {
        let output = self.run(flags);
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && message.starts_with("error: "), "{flags}: {message}");
        message
    }
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}

#[test]
fn the_sample_event_gets_a_report_and_a_plot_both_labelled_as_simulated() {
    let desk = Desk::new("sample", include_str!("../../examples/event.json"));
    assert_says(&desk.report(""), &["Simulated", "p95", "Time to drain", "Total", "No warnings"]);
    assert_says(&fs::read_to_string(desk.0.join("plot.svg")).unwrap(), &["<svg", "Simulated"]);
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let marked = Desk::new("marked", &format!("\u{feff}{MODEST}"));
    assert_eq!(marked.report(""), Desk::new("unmarked", MODEST).report(""));
}

#[test]
fn bad_settings_are_refused_with_the_file_and_the_field() {
    for (settings, fault) in [
        (r#"{"ratePerMinute": 0}"#, "ratePerMinute: at 0 only `admit`"),
        (r#"{"ratePerMinute": 9, "maxActiv": 1}"#, "maxActiv: there is no such field"),
        (r#"{"ratePerMinute": 9, "state": "paused"}"#, "state: "),
        ("{", "the file is not JSON"),
    ] {
        assert_says(&Desk::new("bad", settings).refusal(""), &[&format!("event.json: {fault}")]);
    }
}

#[test]
fn a_bad_option_is_refused_by_name() {
    let desk = Desk::new("options", MODEST);
    let flags = "--visitors=0 --visitors=10000001 --arrival=wave --within=60 --leave=NaN \
                 --check-out=101% --stay=0s --until=8d --data-centres=0 --seed=-1";
    for flag in flags.split_whitespace() {
        assert_says(&desk.refusal(flag), &[flag.split_once('=').unwrap().0]);
    }
    assert_says(&desk.refusal("--settings=absent.json"), &["absent.json: cannot be read"]);
    assert_says(&desk.refusal("--plot=event.json/plot.svg"), &["cannot write the plot"]);
}

#[test]
fn the_advice_for_an_overloaded_relay_cures_it() {
    let flags = "--visitors=60000 --within=10s --until=1m";
    let event = |crowd: &str| format!(r#"{{"ratePerMinute": 600, "expectedCrowd": {crowd}}}"#);
    let report = Desk::new("overload", &event("1000")).report(flags);
    assert_says(&report, &["A relay gets", "expectedCrowd is 1,000", "free plan"]);

    let (_, advice) = report.split_once("Raise expectedCrowd to ").unwrap();
    let crowd = advice.split_once('.').unwrap().0.replace(',', "");
    assert!(!Desk::new("overload", &event(&crowd)).report(flags).contains("expectedCrowd"));
}

#[test]
fn a_rate_that_swamps_the_room_is_warned_of() {
    let desk = Desk::new("swamped", r#"{"ratePerMinute": 1000000, "expectedCrowd": 500000}"#);
    assert_says(&desk.report("--visitors=30000 --within=4s --until=10s"), &["ops a second"]);
}

#[test]
fn a_sale_that_outlasts_the_time_limit_says_so() {
    let report = Desk::new("slow", r#"{"ratePerMinute": 1}"#).report("--until=5m");
    assert_says(&report, &["more than 5 min", "UNTIL"]);
}

#[test]
fn with_an_origins_capacity_it_shows_the_sale_with_pacing_and_without() {
    let desk = Desk::new("capacity", MODEST);
    let report = desk.report("--visitors 2000 --capacity 20 --page-every 5s --stay 1m");
    assert_says(&report, &["Without pacing", "With pacing", "Lower ratePerMinute, or set pacing."]);
    let line = report.lines().find(|line| line.contains("Requests that fail")).unwrap();
    let shares: Vec<f64> = line.split([' ', '%']).filter_map(|word| word.parse().ok()).collect();
    assert!(shares[0] > 50.0 && shares[1] < 10.0, "{line}");
    assert_says(
        &fs::read_to_string(desk.0.join("plot.svg")).unwrap(),
        &["with pacing", "without pacing"],
    );
}

#[test]
fn a_pool_is_rehearsed_with_all_of_its_events() {
    let desk = Desk::new("pool", r#"{"pool": "tour"}"#);
    let write = |name: &str, text: &str| fs::write(desk.0.join(name), text).unwrap();
    write("tour.json", MODEST);
    let secret = r#"{"secret": {"env": "UNSET"}}"#;
    write(
        "fans.json",
        &format!(r#"{{"$schema": "x", "pool": "tour", "share": 3, "originAccess": {secret}}}"#),
    );
    let report = desk.report("--pool tour.json --settings . --demand fans=4 --capacity 50");
    assert_says(&report, &["tour.json, admitting 600 a minute", "Pool calls", "With pacing"]);
    let row = |id: &str| {
        let line = report.lines().find(|line| line.starts_with(&format!("  {id} "))).unwrap();
        Vec::from_iter(line.split_whitespace().skip(1).take(2))
    };
    assert_eq!([row("event"), row("fans")], [["1", "100"], ["3", "400"]]);

    assert_says(&desk.refusal(""), &["give its file as POOL"]);
    assert_says(&desk.refusal("--pool tour.json"), &["must be the folder"]);
    assert_says(&desk.refusal("--pool tour.json --settings . --demand oslo=2"), &["oslo is not"]);
}
