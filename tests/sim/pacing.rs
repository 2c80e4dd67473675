//! Pacing against an origin that cannot take the rate. `--nocapture` prints the figures.

use anteroom::engine::base::{MINUTE, Millis, SECOND};
use anteroom::sim::{Action, Crowd, Habit, Scenario, SimulatedOrigin};
use serde_json::json;

use crate::{play, settings};

const CAPACITY: u32 = 100;

/// The rate is five times what the origin can take, and the queue outlasts the sale.
fn overloading(stay: Millis, page_every: Millis) -> Scenario {
    let lasting_rate = (u64::from(CAPACITY) * page_every * 60 / stay) as u32;
    let crowd = Crowd {
        stays: stay / 2..=stay * 3 / 2,
        ..Crowd::new(25 * lasting_rate, Habit::Prompt, 10 * SECOND)
    };
    let settings = settings(json!({ "ratePerMinute": 5 * lasting_rate, "pacing": {} }));
    Scenario {
        origin: Some(SimulatedOrigin { capacity: CAPACITY, page_every }),
        ..Scenario::new(settings, vec![crowd.on_the_page()], 15 * MINUTE)
    }
}

#[test]
fn errors_stay_low_and_the_origin_busy_for_stays_short_and_long() {
    let figures = [(10, 1), (30, 1), (60, 3), (180, 10), (400, 10)].map(|(stay, page_every)| {
        let mut sale = overloading(stay * SECOND, page_every * SECOND);
        // Those who only poll take seconds longer to collect a slot.
        sale.crowds[0].uses_page = stay != 30;
        let measures = play(&sale);
        let (failed, served) = measures.origin_from(2 * MINUTE);
        let (used, eta_error) =
            (served / f64::from(CAPACITY), measures.median_eta_error(4 * MINUTE).unwrap());
        let [a, b, c] = [failed, used, eta_error].map(|it| 100.0 * it);
        println!("stays of {stay} s: {a:.1}% failed, {b:.0}% used, median ETA error {c:.0}%");
        (failed, used, eta_error)
    });
    assert!(
        figures
            .iter()
            .all(|&(failed, used, eta_error)| failed < 0.02 && used > 0.7 && eta_error < 0.5)
    );
}

#[test]
fn without_pacing_most_requests_fail() {
    let mut sale = overloading(MINUTE, 3 * SECOND);
    (sale.settings.pacing, sale.duration) = (None, 4 * MINUTE);
    assert!(play(&sale).origin_from(2 * MINUTE).0 > 0.7);
}

#[test]
fn an_origin_that_has_grown_gets_the_whole_rate_again() {
    let sale = Scenario {
        actions: vec![(3 * MINUTE, Action::Resize(10 * CAPACITY))],
        ..overloading(MINUTE, 3 * SECOND)
    };
    assert_eq!(play(&sale).seconds[9 * 60].effective_rate, sale.settings.rate());
}
