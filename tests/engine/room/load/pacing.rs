//! The rate follows the origin's health, as the edge reports it.

use anteroom::engine::base::{MINUTE, Millis, SECOND};
use anteroom::engine::protocol::Batch;
use anteroom::engine::relay::{Reporter, RequestKind};
use serde_json::{Value, json};

use crate::support::sale::Sale;
use crate::support::webhooks::Webhooks;

fn paced() -> Value {
    json!({ "ratePerMinute": 600, "pacing": {} })
}

fn rate(sale: &mut Sale) -> u32 {
    sale.stats().effective_rate_per_minute.unwrap()
}

/// Twenty visitors each make a request a second, and the first makes `extra` more. `answer` gives a visitor's
/// status and latency, or nothing if the origin hangs.
fn browse(
    sale: &mut Sale,
    duration: Millis,
    extra: usize,
    answer: impl Fn(u32) -> Option<(u16, Millis)>,
) {
    let mut reporter = Reporter::default();
    reporter.pacing = sale.room.event().settings.pacing;
    for _ in 0..duration / SECOND {
        for visitor in (1..=20).chain(vec![1; extra]) {
            let (status, latency) = answer(visitor).unzip();
            let sent = reporter.note_forwarding(
                Some(visitor),
                RequestKind::Page,
                sale.now.earlier_by(latency.unwrap_or(0)),
            );
            status.into_iter().for_each(|status| reporter.note_response(sent, status, sale.now));
        }
        sale.handle(&Batch { telemetry: reporter.take(sale.now), ..Batch::default() });
        sale.pass(SECOND);
    }
}

fn is_well(_: u32) -> Option<(u16, Millis)> {
    Some((200, 50))
}

#[test]
fn an_origin_that_fails_is_slow_or_hangs_has_the_rate_cut_and_then_restored() {
    for trouble in [Some((503, 50)), Some((429, 50)), Some((200, 3_000)), None] {
        let mut sale = Sale::new(paced());
        browse(&mut sale, 30 * SECOND, 0, is_well);
        assert_eq!(rate(&mut sale), 600);
        browse(&mut sale, 15 * SECOND, 0, |_| trouble);
        assert_eq!(rate(&mut sale), 6, "{trouble:?}");
        browse(&mut sale, 100 * SECOND, 0, is_well);
        assert_eq!((rate(&mut sale), sale.stats().slowed_since), (600, None), "{trouble:?}");
    }
}

#[test]
fn one_visitor_who_hammers_a_failing_url_changes_nothing() {
    for trouble in [Some((500, 50)), Some((200, 9_000)), None] {
        let mut sale = Sale::new(paced());
        browse(
            &mut sale,
            MINUTE,
            100,
            |visitor| if visitor == 1 { trouble } else { is_well(visitor) },
        );
        assert_eq!((rate(&mut sale), sale.stats().slowed_since), (600, None), "{trouble:?}");
    }
}

#[test]
fn without_pacing_the_origin_is_only_measured() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 600 }));
    browse(&mut sale, 10 * SECOND, 0, |_| Some((503, 50)));
    assert_eq!(rate(&mut sale), 600);
    sale.pass(MINUTE);
    sale.crash_for(0);
    let minutes = sale.room.history(5, &sale.table, sale.now).unwrap();
    assert_eq!(minutes.iter().map(|it| it.origin.errors()).sum::<u64>(), 200);
}

#[test]
fn a_lowered_rate_binds_admissions_shows_in_etas_and_outlasts_a_restart() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 600, "pacing": { "minRatePerMinute": 60 } }));
    let eta = |sale: &mut Sale| sale.send([]).snapshot.eta(600).unwrap();
    let before = eta(&mut sale);
    browse(&mut sale, MINUTE, 0, |_| Some((503, 50)));
    assert!(eta(&mut sale) > 6 * before);

    sale.crash_for(0);
    sale.join(30);
    assert_eq!(rate(&mut sale), 60);
    assert_eq!(sale.poll_all(1..=30).len(), 3);
}

#[test]
fn the_rate_stays_within_new_settings_and_an_idle_event_recovers() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 600, "pacing": { "minRatePerMinute": 60 } }));
    browse(&mut sale, 10 * SECOND, 0, |_| Some((503, 50)));
    sale.patch(json!({ "ratePerMinute": 20 }));
    assert_eq!(rate(&mut sale), 20);
    sale.patch(json!({ "ratePerMinute": 900 }));
    sale.pass(10 * MINUTE);
    assert_eq!(rate(&mut sale), 900);
}

#[test]
fn operators_hear_once_of_a_slowing_and_once_of_its_end() {
    let mut webhooks = Webhooks::new(paced());
    browse(&mut webhooks.sale, 10 * SECOND, 0, |_| Some((503, 50)));
    assert_eq!(webhooks.pass(5 * SECOND), ["event.slowed"]);
    assert_eq!(webhooks.pass(5 * MINUTE), ["event.recovered"]);
}

#[test]
fn a_slot_that_is_kept_for_a_sleeper_outlasts_a_cut_in_the_rate() {
    let mut sale =
        Sale::new(json!({ "ratePerMinute": 600, "pacing": {}, "poll": { "minMs": 20_000 } }));
    sale.join(10);
    assert_eq!(sale.poll_all([10]), [10]);

    browse(&mut sale, 10 * SECOND, 0, |_| Some((503, 50)));
    assert_eq!(rate(&mut sale), 6);
    assert_eq!(sale.poll_all(1..=9), Vec::from_iter(1..=9));
}
