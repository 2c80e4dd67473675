//! A Room stores little, writes seldom, and tidies up after everyone.

use anteroom::engine::base::{DAY, HOUR, MINUTE, MemoryTable, SECOND, Stored};
use anteroom::engine::protocol::{AdmitRequest, Operation};
use anteroom::engine::room::Room;
use serde_json::json;

use crate::support::sale::Sale;

/// Of 30 visitors, one leaves, nine stay until their sessions run out, ten check in and then
/// vanish, and ten never poll.
fn abandoned_sale() -> Sale {
    let mut sale = Sale::new(json!({ "ratePerMinute": 600, "maxActive": 10 }));
    sale.join(30);
    assert_eq!(sale.play(1..=20, 10 * SECOND).len(), 10);
    sale.leave(1);
    sale
}

#[test]
fn once_everyone_has_entered_or_left_the_counts_are_zero_and_no_alarm_is_set() {
    let mut sale = abandoned_sale();
    sale.pass(HOUR);
    let stats = sale.stats();
    assert_eq!((stats.waiting, stats.active, sale.alarm), (0, 0, None));
}

#[test]
fn rows_of_ended_sessions_expired_tickets_and_old_orders_are_removed() {
    let mut sale = abandoned_sale();
    let idempotency_key = Some("key".into());
    sale.operate(Operation::Admit { request: AdmitRequest::Count(1), idempotency_key }).unwrap();
    assert!(sale.rows().len() > 10);
    sale.pass(DAY + HOUR);
    let rows = sale.rows().into_keys().filter(|key| !key.starts_with("~history/"));
    assert_eq!(Vec::from_iter(rows), ["arrivals", "event", "head", "spent/0", "totals"]);
}

#[test]
fn a_batch_of_joins_writes_one_row_and_once_a_second_their_times() {
    let mut sale = Sale::new(json!({ "ratePerMinute": 600 }));
    for rows in [2, 1, 1, 1, 2] {
        sale.join(1_000);
        assert_eq!(sale.written, rows);
        sale.pass(250);
    }
}

#[test]
fn reading_an_idle_room_writes_nothing() {
    for mut sale in [Sale::new(json!({ "ratePerMinute": 600 })), abandoned_sale()] {
        sale.pass(HOUR);
        for _ in 0..3 {
            sale.send([]);
            assert_eq!(sale.written, 0);
            sale.stats();
            assert_eq!(sale.written, 0);
            sale.crash_for(MINUTE);
        }
    }
}

#[test]
fn a_million_tickets_take_no_more_rows_to_store_or_to_count_than_a_hundred() {
    let [few, many] = [(2, 50), (1_000, 1_000)].map(|(batches, size)| {
        let mut sale = Sale::new(json!({ "ratePerMinute": 600 }));
        (0..batches).for_each(|_| sale.join(size));
        assert_eq!(sale.stats().joined as usize, batches * size);
        sale
    });
    let bytes = |sale: &Sale| sale.rows().values().map(String::len).sum::<usize>();
    assert_eq!(many.rows().len(), few.rows().len());
    assert!(many.written <= few.written);
    assert!(bytes(&many) < bytes(&few) + 256, "only longer numbers and a timetable are added");
}

#[test]
fn a_row_that_cannot_be_read_is_reported_without_its_key_or_its_text() {
    let mut rows = Sale::new(json!({})).rows();
    rows.insert("receipt/private-key".into(), json!({ "until": "private text" }).to_string());
    let error = Room::restore(&MemoryTable::from(rows)).unwrap_err().to_string();
    assert!(
        error.starts_with("the stored row receipt cannot") && !error.contains("private"),
        "{error}"
    );
}
