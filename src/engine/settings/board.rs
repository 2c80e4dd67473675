//! A board's settings.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::document;
use super::limits::{MAX_COUNT, at_most, strong, within};
use super::site::SecretSection;
use crate::engine::base::json;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Instant, Timestamp};

/// Every viewer is sent this many rows at first, and again when a newcomer takes the lead.
const MAX_TOP: u32 = 100;

/// Half of what a relay can hold, since viewers are shared out at random.
const VIEWERS_PER_RELAY: u32 = 2_500;

/// Their 60 relays call the Board 240 times a second, which leaves it time for writes.
const MAX_VIEWERS: u32 = 150_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct BoardSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub top: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invites: Option<SecretSection>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin_access: Option<SecretSection>,
    pub writes_per_minute: u32,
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
        let it: Self = json::fields(document::patch::<Self>(base, patch)?, Code::InvalidSettings)?;
        let title = it.title.as_deref().unwrap_or_default();
        at_most("title", title.chars().count(), 200, "characters")?;
        within("top", it.top, 1..=MAX_TOP)?;
        within("writesPerMinute", it.writes_per_minute, 1..=MAX_COUNT)?;
        within("expectedViewers", it.expected_viewers, 1..=MAX_VIEWERS)?;
        for (field, section) in
            [("invites.secret", &it.invites), ("originAccess.secret", &it.origin_access)]
        {
            section.iter().try_for_each(|section| strong(field, &section.secret))?;
        }
        Ok(it)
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
