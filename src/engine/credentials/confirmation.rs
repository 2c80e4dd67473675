//! The proof that the origin has sent a buyer to a page after their order, so that they reach it without queueing again:
//! `confirmation1.{key id}.{event}.{JSON in base64}.{MAC}`.

use serde::{Deserialize, Serialize};

use super::keys::Keys;
use super::token::{decode, encode};
use crate::engine::base::{EventId, Instant, Network, SessionId};

const FORMAT: &str = "confirmation1";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confirmation {
    /// The page's whole URL.
    pub page: String,
    pub until: Instant,
    /// Whether the browser has been sent that page. Until it has, a repeat of the order is taken for a second tap.
    pub is_seen: bool,
    /// Where the browser last was. Only requests from there may fetch what the page loads.
    pub network: Network,
    /// The session that placed the order, unless the buyer had walked in.
    pub buyer: Option<Buyer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Buyer {
    pub sid: SessionId,
    pub member: Option<String>,
}

impl Confirmation {
    pub fn sign(&self, keys: &Keys, event: &EventId) -> String {
        keys.seal(FORMAT, event, encode(self))
    }

    /// `None` unless this event has issued it, and it is still good.
    pub fn verify(keys: &Keys, event: &EventId, text: &str, now: Instant) -> Option<Self> {
        let (_, mut fields) = keys.open(FORMAT, event, text)?;
        decode(fields.next()?).filter(|confirmation: &Self| now < confirmation.until)
    }
}
