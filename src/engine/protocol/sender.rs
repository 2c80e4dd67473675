//! What the edge says of the browser that an op comes from, and what the Room asks it to do with a token.

use serde::{Deserialize, Serialize};

use crate::engine::base::ids::Browser;
use crate::engine::base::json::is_default;
use crate::engine::base::networks::Network;
use crate::engine::base::time::{Instant, Millis, SECOND};

/// In a session that rotates, the answers to a browser's parallel requests have all arrived this long after one has.
pub const SETTLING: Millis = 10 * SECOND;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Sender {
    #[serde(flatten)]
    pub browser: Browser,
    /// The network that the request has come from. It is not known for a held connection, nor for an origin's check.
    #[serde(skip_serializing_if = "is_default")]
    pub from: Network,
    /// Its token is old enough to be the one that the browser has kept. The edge judges that, since an op can be
    /// held up on its way.
    #[serde(skip_serializing_if = "is_default")]
    pub is_settled: bool,
    /// Its ticket is from a network that has been swept.
    #[serde(skip_serializing_if = "is_default")]
    pub is_swept: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Handover {
    #[default]
    Usual,
    /// The browser has this one already. Setting its cookie again could overwrite a later one.
    Needless,
    /// It has been sent several and has kept none, so it goes on only by bringing this one back.
    Required,
}

impl Sender {
    pub fn of_token(browser: Browser, from: Network, now: Instant) -> Self {
        Self {
            from,
            is_settled: browser.is_chained() && now - browser.made_at >= SETTLING,
            ..browser.into()
        }
    }
}

impl From<Browser> for Sender {
    fn from(browser: Browser) -> Self {
        Self { browser, ..Self::default() }
    }
}
