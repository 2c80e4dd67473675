//! What the edge says of the browser that an op comes from, and what the Room asks it to do with a token.

use serde::{Deserialize, Serialize};

use crate::engine::base::json::is_default;
use crate::engine::base::{Browser, Instant, Millis, Network, SECOND};

/// In a session that rotates: once a browser has one answer to its parallel requests, it has them all within this time.
pub const SETTLING: Millis = 10 * SECOND;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Sender {
    #[serde(flatten)]
    pub browser: Browser,
    /// The network that the request has come from. It is not known for a held connection, nor for an origin's check.
    #[serde(skip_serializing_if = "is_default")]
    pub from: Network,
    /// The token is at least [`SETTLING`] old, so no answer to a parallel request can still replace it in the browser.
    /// The edge works this out, because an op can be delayed on its way to the Room.
    #[serde(skip_serializing_if = "is_default")]
    pub is_settled: bool,
    /// The network of its ticket that the edge has found to be swept, if there is one.
    #[serde(skip_serializing_if = "is_default")]
    pub swept_network: Network,
}

/// What the edge is to do about the cookie of a token that it has signed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TokenCookie {
    #[default]
    Set,
    /// The browser has this one already. Setting its cookie again could overwrite a later one.
    Keep,
    /// The browser has dropped every new token that it was sent. It may go on only if it returns with this one.
    MustComeBack,
}

impl Sender {
    pub fn of_token(browser: Browser, from: Network, now: Instant) -> Self {
        let is_settled = browser.is_chained() && now - browser.made_at >= SETTLING;
        Self { from, is_settled, ..browser.into() }
    }
}

impl From<Browser> for Sender {
    fn from(browser: Browser) -> Self {
        Self { browser, ..Self::default() }
    }
}
