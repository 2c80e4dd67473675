//! A visitor's proof of their number: `1.{key id}.{event}.{generation}.{number}.{MAC}`.
//!
//! Optional fields come before the MAC: a member's subject in base64, how many times the place has moved, whether it
//! has a pass, its two networks, and why its holder has lost their rank. Empty fields at the end are left out.

use std::fmt::Write;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use super::keys::Keys;
use crate::engine::base::{
    Code, EventId, Generation, LostRank, Network, Networks, Number, Problem, Subject, TicketId,
};

const FORMAT: &str = "1";

/// A verified ticket. It can only be made from text whose MAC has been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ticket {
    id: TicketId,
    subject: Option<Subject>,
    /// Whether it was signed with a key that is no longer the first in `SIGNING_KEYS`.
    outdated: bool,
}

impl Ticket {
    pub fn sign(keys: &Keys, event: &EventId, id: TicketId, subject: Option<&Subject>) -> String {
        keys.seal(FORMAT, event, fields(id, subject))
    }

    pub fn verify(keys: &Keys, event: &EventId, text: &str) -> Result<Self, Problem> {
        keys.open(FORMAT, event, text)
            .and_then(|(key, fields)| Self::from_fields(fields, key.id() != keys.signer().id()))
            .ok_or_else(|| Code::InvalidTicket.because("the ticket was not issued for this event"))
    }

    pub(super) fn fields(&self) -> String {
        fields(self.id, self.subject())
    }

    pub(super) fn from_fields<'a>(
        mut fields: impl Iterator<Item = &'a str>,
        outdated: bool,
    ) -> Option<Self> {
        let mut next = || fields.next().unwrap_or_default();
        let (generation, number) = (Generation(next().parse().ok()?), Number(next().parse().ok()?));
        let subject =
            Subject::new(str::from_utf8(&BASE64_URL_SAFE_NO_PAD.decode(next()).ok()?).ok()?);
        let [moves, has_pass, range, asn, lost_rank] =
            [(); 5].map(|()| u64::from_str_radix(next(), 16).unwrap_or(0));
        let (moves, has_pass, networks) =
            (moves as u8, has_pass > 0, Networks([range, asn].map(Network)));
        let lost_rank =
            [LostRank::Late, LostRank::Used].into_iter().find(|why| *why as u64 == lost_rank);
        Some(Self {
            id: TicketId { generation, number, moves, has_pass, networks, lost_rank },
            subject,
            outdated,
        })
    }

    /// Signs the ticket again with the current key if it has an older one, so that the old key can be retired.
    pub fn reissue(&self, keys: &Keys, event: &EventId) -> Option<String> {
        self.outdated.then(|| Self::sign(keys, event, self.id, self.subject()))
    }

    pub fn id(&self) -> TicketId {
        self.id
    }

    pub fn generation(&self) -> Generation {
        self.id.generation
    }

    pub fn subject(&self) -> Option<&Subject> {
        self.subject.as_ref()
    }

    pub fn number(&self) -> Number {
        self.id.number
    }
}

fn fields(id: TicketId, subject: Option<&Subject>) -> String {
    let TicketId {
        generation,
        number,
        moves,
        has_pass,
        networks: Networks([range, asn]),
        lost_rank,
    } = id;
    let lost_rank = lost_rank.map_or(0, |why| why as u64);
    let mut text = format!("{}.{}.", generation.0, number.0);
    BASE64_URL_SAFE_NO_PAD.encode_string(subject.map_or("", Subject::as_str), &mut text);
    for field in [moves.into(), has_pass.into(), range.0, asn.0, lost_rank] {
        text.push('.');
        if field > 0 {
            let _ = write!(text, "{field:x}");
        }
    }
    text.truncate(text.trim_end_matches('.').len());
    text
}
