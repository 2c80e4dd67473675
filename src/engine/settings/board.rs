//! A board's settings.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::document;
use super::event::site::SecretSection;
use super::limits::{COUNT, MAX_TITLE_CHARACTERS, short, strong, within};
use crate::engine::base::{Instant, Problem, Timestamp, all_of};

/// The bounds on `top`. Every viewer is sent that many rows at first, and again when a newcomer takes the lead.
const TOP: RangeInclusive<u32> = 1..=100;

/// Half of what a relay can hold, since viewers are shared out at random.
const VIEWERS_PER_RELAY: u32 = 2_500;

/// The most viewers need 60 relays, whose 240 calls a second still leave the Board time for writes.
const VIEWERS: RangeInclusive<u32> = 1..=150_000;

/// A board's settings. An unknown field is refused.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct BoardSettings {
    /// The board's name, as plain text.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_TITLE_CHARACTERS)))]
    pub title: Option<String>,
    /// How many of the top rows anyone can see.
    #[cfg_attr(feature = "schema", schemars(extend("range" = TOP)))]
    pub top: u32,
    /// When the board stops taking scores and becomes an [archive](boards.md#export-and-archive). By default it
    /// never ends.
    pub ends_at: Option<Timestamp>,
    /// The key with which your shop signs [invites](sales.md#invites). An invite's `aud` must be the board's id,
    /// and its `sub` is the member's id.
    pub invites: Option<SecretSection>,
    /// A bearer token with which your server can write scores.
    pub origin_access: Option<SecretSection>,
    /// How many writes the board accepts each minute. After a time with few writes, it accepts a sixth of this number
    /// at once, or 5 writes if that is more.
    #[cfg_attr(feature = "schema", schemars(extend("range" = COUNT)))]
    pub writes_per_minute: u32,
    /// The most viewers that you expect at once. For every 2,500, the board gets one relay, which is a Durable Object
    /// that holds viewers' connections.
    #[cfg_attr(feature = "schema", schemars(extend("range" = VIEWERS)))]
    pub expected_viewers: u32,
}

impl Default for BoardSettings {
    fn default() -> Self {
        Self {
            title: None,
            top: 10,
            ends_at: None,
            invites: None,
            origin_access: None,
            writes_per_minute: 30_000,
            expected_viewers: 10_000,
        }
    }
}

impl BoardSettings {
    /// The settings after a `PUT`. A section that leaves out its secret keeps the one that it has.
    pub fn replaced(&self, next: &Value) -> Result<Self, Problem> {
        Self::merged(document::kept_secrets(&json!(self), next), next)
    }

    pub fn patched(&self, patch: &Value) -> Result<Self, Problem> {
        Self::merged(json!(self), patch)
    }

    pub fn view(&self) -> Value {
        document::without_secrets(json!(self))
    }

    fn merged(base: Value, patch: &Value) -> Result<Self, Problem> {
        document::merged(base, patch, |board: &Self, _| {
            all_of([
                short("title", board.title.as_ref(), MAX_TITLE_CHARACTERS),
                within("top", board.top, TOP),
                within("writesPerMinute", board.writes_per_minute, COUNT),
                within("expectedViewers", board.expected_viewers, VIEWERS),
                board.invites.iter().try_for_each(|own| strong("invites.secret", &own.secret)),
                board
                    .origin_access
                    .iter()
                    .try_for_each(|own| strong("originAccess.secret", &own.secret)),
            ])
        })
    }

    pub fn has_ended(&self, now: Instant) -> bool {
        self.ends_at.is_some_and(|time| now >= time.0)
    }

    /// How many writes may come at once: ten seconds of the rate, and at least 5.
    pub fn write_burst(&self) -> u32 {
        (self.writes_per_minute / 6).max(5)
    }

    pub fn relays(&self) -> u32 {
        self.expected_viewers.div_ceil(VIEWERS_PER_RELAY).max(1)
    }
}
