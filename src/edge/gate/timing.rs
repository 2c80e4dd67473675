//! Tells pacing what kind of request is going to the origin, so that it times only what the origin is to blame for.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::edge::http::{Request, Requester};
use crate::engine::relay::RequestKind;
use crate::engine::settings::Event;

/// A body of this many bytes arrives along with its headers, even on a slow connection.
const SMALL_BODY: u64 = 2_048;

pub fn kind_of(request: &Request, event: &Event) -> RequestKind {
    if event.settings.pacing.is_none() || is_upload(request) || asks_to_be_held(request) {
        RequestKind::Untimed
    } else if !request.is_write() && Requester::is_person(request) {
        RequestKind::Page
    } else {
        RequestKind::Call(route_of(request))
    }
}

/// Whether it has a body that is large, or whose length is not declared.
fn is_upload(request: &Request) -> bool {
    let is_small = |length: String| length.parse().is_ok_and(|bytes: u64| bytes <= SMALL_BODY);
    request.is_write() && !request.header("content-length").is_some_and(is_small)
}

/// Whether it opens a socket or a stream of events, or says that it will wait.
fn asks_to_be_held(request: &Request) -> bool {
    let has = |name, part| request.header(name).is_some_and(|value| value.contains(part));
    has("upgrade", "") || has("accept", "text/event-stream") || has("prefer", "wait=")
}

/// Hashes the method, the path and the query. A part that has a digit is left out, since it is likely to be an id.
fn route_of(request: &Request) -> u64 {
    let mut hasher = DefaultHasher::new();
    request.method().hash(&mut hasher);
    for part in request.path_and_query().split(['/', '?', '&', '=']) {
        let is_id = part.bytes().any(|byte| byte.is_ascii_digit());
        if is_id { "" } else { part }.hash(&mut hasher);
    }
    hasher.finish()
}
