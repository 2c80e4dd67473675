//! One notice on its way to the receiver: its signature, and its retries.

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::DateTime;
use fastrand::Rng;
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::engine::base::{
    DAY, EventId, HOUR, Instant, MINUTE, Millis, Number, SECOND, Secret, Timestamp,
};
use crate::engine::settings::{Webhook, signing_key};

pub const NEVER: Instant = Instant(u64::MAX);

const FIRST_RETRY: Millis = 2 * SECOND;

/// Reminders go stale within minutes, so a receiver that is back should not wait long for them.
const LONGEST_RETRY: Millis = 5 * MINUTE;
const LONGEST_RETRY_AFTER: Millis = HOUR;
const GIVE_UP_AFTER: Millis = DAY;

/// With this status the receiver says that it wants no more messages.
const GONE: u16 = 410;

/// Something to tell the receiver. It has only what is needed to check that it is still true, since the body
/// is written afresh for each attempt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Notice {
    OpeningSoon {
        opens_at: Instant,
    },
    Opened {
        at: Instant,
    },
    Closed {
        at: Instant,
    },
    Stalled {
        since: Instant,
    },
    Slowed {
        since: Instant,
    },
    Recovered {
        at: Instant,
    },
    DailySummary(Counts),
    TurnSoon(Number),
    Called(Number),
    Missed(Number),
    /// This is never sent. It deletes the contact once the ticket has ended, and knows when `Missed` is due.
    Tidy(Number, Instant),
    Test,
}

/// What a daily summary counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub joined: u32,
    pub admitted: u32,
    pub missed: u32,
    pub released: u32,
}

impl Notice {
    pub fn visitor(self) -> Option<Number> {
        match self {
            Self::TurnSoon(number)
            | Self::Called(number)
            | Self::Missed(number)
            | Self::Tidy(number, _) => Some(number),
            _ => None,
        }
    }

    fn kind(self) -> &'static str {
        match self {
            Self::OpeningSoon { .. } => "event.opening_soon",
            Self::Opened { .. } => "event.opened",
            Self::Closed { .. } => "event.closed",
            Self::Stalled { .. } => "event.stalled",
            Self::Slowed { .. } => "event.slowed",
            Self::Recovered { .. } => "event.recovered",
            Self::DailySummary(_) => "event.daily_summary",
            Self::TurnSoon(_) => "visitor.turn_soon",
            Self::Called(_) => "visitor.called",
            Self::Missed(_) | Self::Tidy(..) => "visitor.missed",
            Self::Test => "webhook.test",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum DeliveryState {
    Pending,
    Delivered,
    Failed,
    Stale,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    pub notice: Notice,
    pub due: Instant,
    pub(super) created_at: Instant,
    pub(super) attempts: u32,
    /// Whether the visitor's next notice has been queued.
    #[serde(rename = "hasHandedOn")]
    pub(super) has_queued_next: bool,
    pub(super) serial: u64,
    /// When it first came due, which is when the thing happened.
    happened_at: Instant,
    state: DeliveryState,
    last_status: Option<u16>,
    last_error: Option<String>,
}

/// A request, signed by the Standard Webhooks specification.
pub struct WebhookRequest {
    pub url: String,
    pub headers: [(&'static str, String); 4],
    pub body: String,
}

pub enum Attempt {
    Answered { status: u16, retry_after: Option<String> },
    TimedOut,
    Unreachable,
}

/// What follows from an attempt.
pub(super) enum Next {
    Nothing,
    RetryAt(Instant),
    SwitchOff,
}

impl Delivery {
    pub(super) fn new(notice: Notice, serial: u64, due: Instant, now: Instant) -> Self {
        Self {
            notice,
            due,
            created_at: now,
            attempts: 0,
            has_queued_next: false,
            serial,
            happened_at: due,
            state: DeliveryState::Pending,
            last_status: None,
            last_error: None,
        }
    }

    /// The id that the receiver sees. The time in it keeps it unique, even after the serials have
    /// started again.
    pub fn id(&self, event: &EventId) -> String {
        format!("msg_{event}_{}_{}", self.created_at.0, self.serial)
    }

    pub(super) fn key(&self) -> String {
        format!("{}{:012}", Self::key_at(self.due), self.serial)
    }

    pub(super) fn key_at(time: Instant) -> String {
        format!("~due/{:020}/", time.0)
    }

    /// Writes the request for one attempt, and signs it with the secret and with each former one.
    pub(super) fn request(
        &self,
        event: &EventId,
        mut data: Value,
        webhook: &Webhook,
        former_secrets: &[Secret],
        now: Instant,
    ) -> WebhookRequest {
        data["event"] = json!(event);
        let body = json!({ "type": self.notice.kind(), "timestamp": Timestamp(self.happened_at), "data": data }).to_string();
        let id = self.id(event);
        let sent_at = now.unix().to_string();
        let signed = format!("{id}.{sent_at}.{body}");
        let secrets = std::iter::once(&webhook.secret).chain(former_secrets);
        let signatures = Vec::from_iter(secrets.filter_map(|secret| signature(secret, &signed)));
        let headers = [
            ("content-type", "application/json".into()),
            ("webhook-id", id),
            ("webhook-timestamp", sent_at),
            ("webhook-signature", signatures.join(" ")),
        ];
        WebhookRequest { url: webhook.url.clone(), headers, body }
    }

    /// Notes how an attempt went.
    pub(super) fn record(&mut self, attempt: Attempt, now: Instant, rng: &mut Rng) -> Next {
        self.attempts += 1;
        let (status, error, asked) = match attempt {
            Attempt::Answered { status: status @ 200..300, .. } => (Some(status), None, None),
            Attempt::Answered { status: status @ 300..400, .. } => {
                (Some(status), Some("redirects are not followed"), None)
            }
            Attempt::Answered { status, retry_after } => {
                (Some(status), Some("the receiver refused it"), retry_after)
            }
            Attempt::TimedOut => (None, Some("the receiver did not answer in time"), None),
            Attempt::Unreachable => (None, Some("the receiver cannot be reached"), None),
        };
        self.last_status = status;
        self.last_error = error.map(String::from);
        if status == Some(GONE) {
            return Next::SwitchOff;
        }
        if error.is_none() || now - self.happened_at >= GIVE_UP_AFTER {
            self.state =
                if error.is_none() { DeliveryState::Delivered } else { DeliveryState::Failed };
            return Next::Nothing;
        }
        let backoff = (FIRST_RETRY << (self.attempts - 1).min(16)).min(LONGEST_RETRY);
        let asked = asked
            .and_then(|header| retry_after(&header, now))
            .unwrap_or(0)
            .min(LONGEST_RETRY_AFTER);
        Next::RetryAt(now + (backoff * 3 / 4).max(asked) + rng.u64(..backoff / 2))
    }

    pub(super) fn gone_stale(self) -> Self {
        Self { state: DeliveryState::Stale, ..self }
    }

    pub(super) fn reopened(self) -> Self {
        Self { state: DeliveryState::Pending, ..self }
    }

    pub(super) fn has_failed(&self) -> bool {
        self.state == DeliveryState::Failed
    }

    /// Whether it is a delivery yet, rather than a note to look at a visitor later.
    pub(super) fn is_shown(&self) -> bool {
        self.attempts > 0 || !matches!(self.notice, Notice::Missed(_) | Notice::Tidy(..))
    }

    pub(super) fn view(&self, event: &EventId) -> Value {
        let is_pending = self.state == DeliveryState::Pending;
        let is_held = is_pending && self.due == NEVER;
        json!({
            "id": self.id(event),
            "type": self.notice.kind(),
            "state": if is_held { json!("held") } else { json!(self.state) },
            "attempts": self.attempts,
            "createdAt": Timestamp(self.happened_at),
            "nextAttemptAt": (is_pending && !is_held).then_some(Timestamp(self.due)),
            "lastStatus": self.last_status,
            "lastError": self.last_error,
        })
    }
}

fn signature(secret: &Secret, text: &str) -> Option<String> {
    let mac = Hmac::<Sha256>::new_from_slice(&signing_key(secret)?).ok()?;
    Some(format!("v1,{}", BASE64_STANDARD.encode(mac.chain_update(text).finalize().into_bytes())))
}

/// Reads a `Retry-After` header, which has seconds or a date.
fn retry_after(header: &str, now: Instant) -> Option<Millis> {
    let date = || {
        let millis = DateTime::parse_from_rfc2822(header).ok()?.timestamp_millis();
        Some(Instant(millis.try_into().ok()?) - now)
    };
    header.parse::<u64>().ok().map(|seconds| seconds.saturating_mul(SECOND)).or_else(date)
}
