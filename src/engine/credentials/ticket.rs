//! A visitor's proof of their number: `1.{key id}.{event}.{generation}.{number}.{MAC}`.
//!
//! An invited member's has their subject, in base64, before the MAC.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use hmac::Mac;

use super::keys::Keys;
use crate::engine::base::ids::{EventId, Generation, Number, Subject, TicketId};
use crate::engine::base::problem::{Code, Problem};

const FORMAT: &str = "1";

/// HMAC-SHA-256, cut to 128 bits.
const MAC_BYTES: usize = 16;

/// Only a checked signature makes one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ticket {
    generation: Generation,
    number: Number,
    subject: Option<Subject>,
    /// Whether its key is one that no longer signs.
    outdated: bool,
}

impl Ticket {
    pub fn sign(
        keys: &Keys,
        event: &EventId,
        generation: Generation,
        number: Number,
        subject: Option<&Subject>,
    ) -> String {
        let key = keys.signer();
        let mut text = format!("{FORMAT}.{}.{event}.{}.{}", key.id(), generation.0, number.0);
        if let Some(subject) = subject {
            text.push('.');
            BASE64_URL_SAFE_NO_PAD.encode_string(subject.as_str(), &mut text);
        }
        let mac = key.ticket_mac.clone().chain_update(&text).finalize().into_bytes();
        text.push('.');
        BASE64_URL_SAFE_NO_PAD.encode_string(&mac[..MAC_BYTES], &mut text);
        text
    }

    pub fn verify(keys: &Keys, event: &EventId, text: &str) -> Result<Self, Problem> {
        Self::open(keys, event, text)
            .ok_or_else(|| Code::InvalidTicket.because("the ticket was not issued for this event"))
    }

    fn open(keys: &Keys, event: &EventId, text: &str) -> Option<Self> {
        let (signed, mac) = text.rsplit_once('.')?;
        let mut fields = signed.split('.');
        let (format, key, issued_for) =
            (fields.next()?, keys.find(fields.next()?)?, fields.next()?);
        let mut offered = [0; MAC_BYTES];
        let length = BASE64_URL_SAFE_NO_PAD.decode_slice(mac, &mut offered).ok()?;
        if format != FORMAT || issued_for != event.as_str() || length != MAC_BYTES {
            return None;
        }
        key.ticket_mac.clone().chain_update(signed).verify_truncated_left(&offered).ok()?;
        Some(Self {
            generation: Generation(fields.next()?.parse().ok()?),
            number: Number(fields.next()?.parse().ok()?),
            subject: fields.next().and_then(|field| {
                Subject::new(str::from_utf8(&BASE64_URL_SAFE_NO_PAD.decode(field).ok()?).ok()?)
            }),
            outdated: key.id() != keys.signer().id(),
        })
    }

    /// The same place under the current key, so that the old key can be retired.
    pub fn reissue(&self, keys: &Keys, event: &EventId) -> Option<String> {
        self.outdated.then(|| Self::sign(keys, event, self.generation, self.number, self.subject()))
    }

    pub fn id(&self) -> TicketId {
        TicketId { generation: self.generation, number: self.number }
    }

    pub fn generation(&self) -> Generation {
        self.generation
    }

    pub fn subject(&self) -> Option<&Subject> {
        self.subject.as_ref()
    }

    pub fn number(&self) -> Number {
        self.number
    }
}
