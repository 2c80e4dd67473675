//! The set-ups and the claims that tests of several subjects share.

mod claims;
pub mod desk;
pub mod notifying;
pub mod receiver;
pub mod sale;
pub mod tour;

use anteroom::engine::base::{Instant, MINUTE, Millis, SECOND, Timestamp};
use anteroom::host::Received;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

pub use self::claims::*;
use crate::host::{Place, Reply, SITE, Sent, Site};

/// Longer than any isolate uses its own copy without a look at the cache.
pub const UNTIL_IDLE: Millis = 3 * SECOND;

/// Settings under which visitors go in quickly and poll often, but for what `settings` say.
pub fn brisk(settings: Value) -> Value {
    over(json!({ "ratePerMinute": 6_000, "poll": { "minMs": 200, "maxMs": 1_000 } }), settings)
}

/// Settings under which nobody is let in or passed over during a test, so positions stand still.
pub fn still(settings: Value) -> Value {
    over(json!({ "ratePerMinute": 0, "poll": { "minMs": 100_000, "maxMs": 120_000 } }), settings)
}

fn over(mut defaults: Value, settings: Value) -> Value {
    json_patch::merge(&mut defaults, &settings);
    defaults
}

pub fn at(centre: u32, isolate: u32) -> Place {
    Place { centre, isolate }
}

pub fn in_seconds(site: &Site, seconds: u64) -> Timestamp {
    Timestamp(site.now() + seconds * SECOND)
}

pub fn a_second_ago(site: &Site) -> Timestamp {
    Timestamp(site.now().earlier_by(SECOND))
}

pub fn pass_a_second_beyond(site: &Site, Timestamp(time): Timestamp) {
    site.pass(time + SECOND - site.now());
}

/// Reads a time as the API writes it.
#[track_caller]
pub fn instant(time: &Value) -> Instant {
    serde_json::from_value::<Timestamp>(time.clone()).unwrap().0
}

pub fn claims_of(token: &str) -> Value {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1).unwrap()).unwrap();
    serde_json::from_slice(&claims).unwrap()
}

/// The requests for exactly this path that have reached the origin.
pub fn seen_by_origin(site: &Site, path: &str) -> Vec<Sent> {
    let url = format!("{SITE}{path}");
    site.world().requests.borrow().iter().filter(|request| request.url == url).cloned().collect()
}

/// Makes a named token, and returns its secret.
pub fn add_colleague(site: &Site, name: &str, role: &str) -> String {
    let made = site.admin("POST", "/tokens", json!({ "name": name, "role": role })).ok();
    made["token"].as_str().unwrap().into()
}

#[track_caller]
pub fn location(reply: &Reply) -> String {
    reply.header("location").expect("a redirect")
}

/// Repeats a step for a minute, with a pause after each.
pub fn for_a_minute(site: &Site, pause: Millis, mut step: impl FnMut()) {
    let end = site.now() + MINUTE;
    while site.now() < end {
        step();
        site.pass(pause);
    }
}
