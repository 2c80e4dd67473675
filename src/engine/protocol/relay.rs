//! What is asked of a relay.

use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::directory::CatalogQuery;
use crate::engine::base::ids::{EventId, Revision, Subject, TicketId, Version};
use crate::engine::base::time::{Instant, Millis};
use crate::engine::settings::catalog::CatalogItem;
use crate::engine::settings::event::Event;

/// A crowd that arrives within a minute brings each relay 280 joins a second, and twice that at the
/// start of a rush, against an object's soft limit of 1,000 requests.
const CROWD_PER_RELAY: u32 = 17_000;

/// With more, each relay's turn would come round too seldom for polls to count as on time.
const MAX_RELAYS: u32 = 128;

/// How many relays an event has: one more than its crowd needs, so that even a small event has a
/// second to fall back on.
pub fn relays_for(expected_crowd: u32) -> u32 {
    (expected_crowd.div_ceil(CROWD_PER_RELAY) + 1).min(MAX_RELAYS)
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

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ToRelay {
    Batch {
        event: EventId,
        #[serde(rename = "briefing")]
        setup: RelaySetup,
        batch: Batch,
    },
    /// Answered with a `CatalogReply`.
    Directory(CatalogQuery),
    /// From the Directory: store the catalog as of this version at least.
    CatchUp(Version),
    /// Answered with `Reports`.
    Reports(Vec<CatalogItem>),
}

/// All that a relay knows of a connection. A socket carries it through hibernation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subscription {
    /// Tells apart connections that share a ticket.
    pub id: u32,
    pub event: EventId,
    #[serde(rename = "briefing")]
    pub setup: RelaySetup,
    #[serde(rename = "poll")]
    pub ticket_id: TicketId,
    pub subject: Option<Subject>,
    /// A reissued ticket to hand over.
    #[serde(rename = "ticket")]
    pub new_ticket: Option<String>,
    /// The last revision that the visitor has seen.
    pub seen: Revision,
    pub opened_at: Instant,
}

impl Subscription {
    /// Which relay holds it. A ticket's connections all go to one, which can therefore count them.
    pub fn relay(&self) -> u32 {
        self.ticket_id.number.0 % self.setup.relays.max(1)
    }
}

/// What the edge asks of a relay, whose response goes to the visitor unread.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Transport {
    LongPoll { wait: Millis, site: Site },
    Stream,
    Socket,
}

/// Where the visitor is, which decides a cookie's attributes.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Site {
    pub host: String,
    pub is_https: bool,
}
