//! The cookie in which a browser that has no session keeps its `sid`: `sid1.{key id}.{event}.{sid}.{MAC}`. It opens nothing.

use super::keys::Keys;
use crate::engine::base::{EventId, SessionId};

const FORMAT: &str = "sid1";

pub fn seal_sid(keys: &Keys, sid: &SessionId) -> String {
    keys.seal(FORMAT, &sid.event, String::from(sid.clone()))
}

/// `None` unless this event has issued it. Otherwise a visitor could spend someone else's one order.
pub fn sealed_sid(keys: &Keys, event: &EventId, text: &str) -> Option<SessionId> {
    let (_, mut fields) = keys.open(FORMAT, event, text)?;
    fields.next()?.to_owned().try_into().ok()
}
