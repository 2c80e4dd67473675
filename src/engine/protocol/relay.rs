//! What is asked of a relay.

use serde::{Deserialize, Serialize};

use crate::engine::base::{EventId, Instant, Millis, Revision, Subject, TicketId, Version};
use crate::engine::settings::{Event, Settings};

/// A crowd that arrives within a minute brings each relay 280 joins a second, and twice that at the
/// start of a rush, against an object's soft limit of 1,000 requests.
const CROWD_PER_RELAY: u32 = 17_000;

/// With more, each relay could call the Room too seldom for the polls that it carries to count as on time.
const MAX_RELAYS: u32 = 128;

/// How many relays an event has: one more than its crowd needs, so that even a small event has a
/// second to fall back on.
pub fn relays_for(expected_crowd: u32) -> u32 {
    (expected_crowd.div_ceil(CROWD_PER_RELAY) + 1).min(MAX_RELAYS)
}

/// How many further relays gather an event's checks of access codes. With a bot check, the waiting page has each code
/// checked twice: before it shows the challenge, and with the response.
pub fn code_relays_for(settings: &Settings) -> u32 {
    relays_for(settings.expected_crowd * if settings.turnstile.is_some() { 2 } else { 1 })
}

/// An event's relay stores nothing, so each request says what the relay needs to know of the event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RelaySetup {
    pub version: Version,
    /// How many relays share the Room.
    pub relays: u32,
}

impl RelaySetup {
    pub fn of(event: &Event) -> Self {
        Self { version: event.version, relays: relays_for(event.settings.expected_crowd) }
    }
}

/// All that a relay knows of a connection. A socket carries it through hibernation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subscription {
    /// Tells apart connections that share a ticket.
    pub id: u32,
    pub event: EventId,
    pub setup: RelaySetup,
    pub ticket_id: TicketId,
    pub subject: Option<Subject>,
    /// The ticket signed again with a newer key, if the visitor has to be sent one.
    pub new_ticket: Option<String>,
    /// The last revision that the visitor has seen.
    pub seen: Revision,
    pub opened_at: Instant,
}

impl Subscription {
    /// Returns which relay gets this connection. All of a ticket's connections go to one, so that it can count them.
    pub fn relay(&self) -> u32 {
        self.ticket_id.number.0 % self.setup.relays.max(1)
    }
}

/// The kind of a held connection.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Transport {
    LongPoll { wait: Millis, site: Site },
    Stream,
    Socket,
}

/// The host and scheme that the visitor used, which decide a cookie's attributes.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Site {
    pub host: String,
    pub is_https: bool,
}
