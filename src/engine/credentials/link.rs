//! The signed keys in pass and move links, the only credentials that travel in a URL. The Room lets each work once.
//!
//! `pass1.{key id}.{event}.{expiry}.{generation}.{pass}.{MAC}`, or `move1.` with a ticket's fields after the expiry.

use super::keys::Keys;
use super::ticket::Ticket;
use crate::engine::base::{Code, EventId, Generation, Instant, PassId, Problem};

const PASS: &str = "pass1";
const MOVE: &str = "move1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    /// Its holder goes first.
    Pass(Generation, PassId),
    /// Takes this ticket's place to another device.
    Move(Ticket),
}

impl Link {
    pub fn sign(&self, keys: &Keys, event: &EventId, expires_at: Instant) -> String {
        let (format, fields) = match self {
            Self::Pass(generation, pass) => (PASS, format!("{}.{}", generation.0, pass.0)),
            Self::Move(ticket) => (MOVE, ticket.fields()),
        };
        keys.seal(format, event, format_args!("{}.{fields}", expires_at.unix()))
    }

    pub fn verify(keys: &Keys, event: &EventId, text: &str, now: Instant) -> Result<Self, Problem> {
        let invalid =
            || Code::InvalidLink.because("the link is incomplete, or is not for this event");
        match Self::open(keys, event, text).ok_or_else(invalid)? {
            (link, expires_at) if now < expires_at => Ok(link),
            _ => Err(Problem::link_expired()),
        }
    }

    fn open(keys: &Keys, event: &EventId, text: &str) -> Option<(Self, Instant)> {
        let format = if text.starts_with(PASS) { PASS } else { MOVE };
        let (_, mut fields) = keys.open(format, event, text)?;
        let expires_at = Instant::from_unix(fields.next()?.parse().ok()?);
        let link = if format == PASS {
            Self::Pass(
                Generation(fields.next()?.parse().ok()?),
                PassId(fields.next()?.parse().ok()?),
            )
        } else {
            Self::Move(Ticket::from_fields(fields, false)?)
        };
        Some((link, expires_at))
    }
}
