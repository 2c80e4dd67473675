//! The log: refusals, failures and changes, each as one line of JSON.
//!
//! A line is made only of codes, ids, counts and Anteroom's own words, so no ticket, token or contact
//! can reach one.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::runtime::Host;
use crate::engine::base::json::without_quotes;
use crate::engine::base::{Code, EventId, Failure, Instant, Millis, SECOND};
use crate::engine::settings::CatalogItem;

/// An isolate logs each kind of refusal or failure this often at most, with a count of those in between.
const LOG_EVERY: Millis = 10 * SECOND;

/// Logs the error that a request was answered with.
pub fn refused(host: &dyn Host, failure: &Failure, event: Option<&EventId>) {
    let (code, status) = (failure.code(), failure.code().status());
    let Some(count) = sample("", code, host.now()) else { return };
    let line = json!({ "level": "info", "message": "refused", "code": code, "status": status, "event": event, "count": count });
    // Only a 4xx can quote what was sent.
    write(host, if status >= 500 { as_error(line, failure) } else { line });
}

/// Logs a failure that nobody is told of. `during` says what was being done.
pub fn failed(host: &dyn Host, during: &'static str, failure: &Failure) {
    if failure.code().status() >= 500
        && let Some(count) = sample(during, failure.code(), host.now())
    {
        write(
            host,
            as_error(json!({ "message": "failed", "during": during, "count": count }), failure),
        );
    }
}

pub fn changed(host: &dyn Host, item: &CatalogItem, action: &str) {
    let (kind, id) = item.kind_and_id();
    write(host, json!({ "level": "info", "message": "changed", kind: id, "action": action }));
}

pub trait OrLog<T> {
    /// Carries on without the value if there is none, and logs why. A 4xx is no failure, and is not logged.
    fn or_log(self, host: &dyn Host, during: &'static str) -> Option<T>;
}

impl<T, E: Into<Failure>> OrLog<T> for Result<T, E> {
    fn or_log(self, host: &dyn Host, during: &'static str) -> Option<T> {
        self.map_err(|error| failed(host, during, &error.into())).ok()
    }
}

/// Counts one more of a kind. If a line is due, returns how many it stands for.
fn sample(during: &'static str, code: Code, now: Instant) -> Option<u64> {
    type Kind = (&'static str, Code);
    thread_local! {
        static SEEN: RefCell<BTreeMap<Kind, (u64, Instant)>> = RefCell::default();
    }
    SEEN.with_borrow_mut(|seen| {
        let (count, next_at) = seen.entry((during, code)).or_default();
        *count += 1;
        (now >= *next_at).then(|| {
            *next_at = now + LOG_EVERY;
            std::mem::take(count)
        })
    })
}

fn as_error(mut line: Value, failure: &Failure) -> Value {
    line["level"] = json!("error");
    line["detail"] = json!(failure.to_string());
    if let Some(cause) = failure.cause() {
        line["cause"] = json!(without_quotes(cause));
    }
    line
}

fn write(host: &dyn Host, line: Value) {
    host.log(&line.to_string());
}
