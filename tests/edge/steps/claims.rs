//! Claims that many tests make about a reply, a value or a wait.

use anteroom::engine::base::{Millis, SECOND};
use anteroom::host::Received;
use serde_json::Value;

use crate::host::{Fault, Reply, Site};

/// The longest nap that the edge takes. Any wait for an object lasts longer before it is given up.
const LONGEST_NAP: Millis = SECOND / 4;

#[track_caller]
pub fn assert_from_origin(reply: &Reply) {
    assert!(reply.status == 200 && reply.is_from_origin(), "{reply:?}");
}

#[track_caller]
pub fn assert_waiting_page(reply: &Reply) {
    assert!(reply.is_waiting_page(), "{reply:?}");
    assert!(reply.header("content-type").unwrap().starts_with("text/html"));
    assert!(reply.header("retry-after").unwrap().parse::<u32>().is_ok());
}

/// The reply is a problem with this status and code, and it has a detail.
#[track_caller]
pub fn assert_problem(reply: &Reply, status: u16, code: &str) {
    assert_eq!(reply.problem(), (status, code.into()));
    assert!(!reply.json()["detail"].as_str().unwrap().is_empty());
}

/// The reply is the gate's refusal of a script.
#[track_caller]
pub fn assert_kept_out(reply: &Reply) {
    assert_problem(reply, 429, "admission_required");
}

/// Whether an object has these fields, whatever others it has.
pub fn has(object: &Value, fields: &Value) -> bool {
    fields.as_object().unwrap().iter().all(|(name, value)| object.get(name) == Some(value))
}

#[track_caller]
pub fn assert_has(object: &Value, fields: Value) {
    assert!(has(object, &fields), "{object} does not have {fields}");
}

/// Checks ten times a second, and claims that the check holds within half a minute.
#[track_caller]
pub fn eventually(site: &Site, check: impl FnMut() -> bool) {
    within(site, 30 * SECOND, check);
}

#[track_caller]
pub fn within(site: &Site, limit: Millis, mut check: impl FnMut() -> bool) {
    let deadline = site.now() + limit;
    while !check() {
        assert!(site.now() < deadline, "still not so after {limit} ms");
        site.pass(SECOND / 10);
    }
}

/// Runs `work` while the objects hang, and claims that it ends too soon to have waited for one.
#[track_caller]
pub fn assert_waits_for_no_object(site: &Site, work: impl FnOnce()) {
    site.world().inject(&["Directory", "Relay", "Room"].map(|class| (class, Fault::Hangs)));
    let began = site.now();
    work();
    assert!(site.now() - began <= LONGEST_NAP, "it took {} ms", site.now() - began);
    site.world().inject(&[]);
}
