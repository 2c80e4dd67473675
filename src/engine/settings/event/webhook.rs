//! Where an event's notifications go, and when they are due.

use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{NaiveTime, Timelike};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use crate::engine::base::urls::{is_loopback, web_url};
use crate::engine::base::{DAY, Instant, Millis, Problem, Secret, all_of, seconds};
use crate::engine::settings::limits::{DURATION_SECONDS, MAX_URL_BYTES, at_most, require, within};

const SECONDS: RangeInclusive<u32> = 1..=*DURATION_SECONDS.end();

/// Sends reminders for visitors, and notices about the event, to your server as [webhooks](webhooks.md).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, expecting = "an object with url and secret")]
pub struct Webhook {
    /// The URL that receives the webhooks. It must use https, or http on a loopback address.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = 0..=MAX_URL_BYTES)))]
    pub url: String,
    /// The key that signs webhooks: `whsec_` followed by 24 to 64 random bytes in base64. After you change it,
    /// webhooks are [also signed with the old key](webhooks.md#change-the-secret) for 24 hours.
    pub secret: Secret,
    /// How long before `opensAt` to send `event.opening_soon`.
    #[cfg_attr(feature = "schema", schemars(extend("range" = SECONDS)))]
    pub opening_soon_seconds: u32,
    /// A `visitor.turn_soon` webhook is sent when a visitor's estimated wait falls to this time.
    #[cfg_attr(feature = "schema", schemars(extend("range" = SECONDS)))]
    pub turn_soon_seconds: u32,
    /// How long after a visitor's turn came to send `visitor.missed`. Keep it below `lateSeconds`, so that the
    /// visitor still has time to come back.
    #[cfg_attr(feature = "schema", schemars(extend("range" = SECONDS)))]
    pub missed_seconds: u32,
    /// How long the queue may go without admitting anyone before `event.stalled` is sent.
    #[cfg_attr(feature = "schema", schemars(extend("range" = SECONDS)))]
    pub stalled_seconds: u32,
    /// The time of day at which to send `event.daily_summary`, as `HH:MM` or `HH:MM:SS` in UTC.
    pub summary_time: String,
}

impl Default for Webhook {
    fn default() -> Self {
        Self {
            url: String::new(),
            secret: Secret::default(),
            opening_soon_seconds: 600,
            turn_soon_seconds: 600,
            missed_seconds: 300,
            stalled_seconds: 300,
            summary_time: "00:00:00".into(),
        }
    }
}

impl Webhook {
    pub fn first_summary_after(&self, time: Instant) -> Instant {
        let offset = self.summary_offset().unwrap_or(0);
        (time.earlier_by(offset) + 1).rounded_up_to(DAY) + offset
    }

    fn summary_offset(&self) -> Option<Millis> {
        self.summary_time
            .parse::<NaiveTime>()
            .ok()
            .map(|time| seconds(time.num_seconds_from_midnight()))
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        all_of([
            at_most("webhook.url", self.url.len(), MAX_URL_BYTES, "bytes"),
            require(
                self.has_safe_url(),
                "webhook.url",
                "must be an https URL, or http on loopback, with no user name or spaces",
            ),
            require(
                signing_key(&self.secret).is_some(),
                "webhook.secret",
                "is missing or too weak; it must be whsec_ and then 24 to 64 random bytes in base64",
            ),
            require(
                self.summary_offset().is_some(),
                "webhook.summaryTime",
                "must be a time of day in UTC, like 06:00",
            ),
            within("webhook.openingSoonSeconds", self.opening_soon_seconds, SECONDS),
            within("webhook.turnSoonSeconds", self.turn_soon_seconds, SECONDS),
            within("webhook.missedSeconds", self.missed_seconds, SECONDS),
            within("webhook.stalledSeconds", self.stalled_seconds, SECONDS),
        ])
    }

    fn has_safe_url(&self) -> bool {
        let is_safe = |url: Url| url.scheme() == "https" || is_loopback(&url);
        !self.url.contains(char::is_whitespace) && web_url(&self.url).is_some_and(is_safe)
    }
}

/// The bytes of a Standard Webhooks secret.
pub fn signing_key(secret: &Secret) -> Option<Vec<u8>> {
    BASE64_STANDARD
        .decode(secret.0.strip_prefix("whsec_")?)
        .ok()
        .filter(|key| (24..=64).contains(&key.len()))
}

/// Cuts a webhook's URL down to its scheme and host, since the rest may contain a key.
pub fn without_path(url: &Value) -> Value {
    json!(url.as_str().and_then(web_url).map(|url| url.origin().ascii_serialization()))
}
