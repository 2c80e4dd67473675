//! The names and numbers of events, visitors and sessions.

use std::borrow::Borrow;
use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::problem::{Code, Problem};

/// Matches `[a-z0-9][a-z0-9-]{0,62}`, so it is safe in a path, a cookie name and a ticket.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct EventId(String);

/// Boards are named by the same rule. A board and an event may share an id.
pub type BoardId = EventId;

impl EventId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for EventId {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        if (1..=63).contains(&text.len()) && !text.starts_with('-') && text.bytes().all(allowed) {
            Ok(Self(text.into()))
        } else {
            Err(Code::InvalidRequest.because(
                "an event or board id is 1 to 63 lower-case letters, digits and hyphens, \
                 and does not start with a hyphen",
            ))
        }
    }
}

impl TryFrom<String> for EventId {
    type Error = Problem;

    fn try_from(text: String) -> Result<Self, Problem> {
        text.parse()
    }
}

impl Borrow<str> for EventId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

macro_rules! counter {
    ($(#[$doc:meta])* $name:ident($int:ty)) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        pub struct $name(pub $int);
    };
}

counter! {
    /// One life of an event. It rises when the event is reset or made again, and never repeats.
    Generation(u64)
}
counter! {
    /// Orders the Directory's changes. An event carries the version of its last one.
    Version(u64)
}
counter! {
    /// Orders a Room's states, across restarts and generations.
    Revision(u64)
}
counter! {
    /// What a ticket says: its holder was the nth to join, from 1.
    Number(u32)
}
counter! {
    /// Where a visitor stands in the order of admission, from 1. `Place(0)` is before everyone.
    Place(u32)
}

impl Place {
    pub fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}

impl Add<u32> for Place {
    type Output = Self;

    fn add(self, places: u32) -> Self {
        Self(self.0.saturating_add(places))
    }
}

/// How far one place is behind another; 0 if it is not.
impl Sub for Place {
    type Output = u32;

    fn sub(self, ahead: Self) -> u32 {
        self.0.saturating_sub(ahead.0)
    }
}

/// A token's `sid`. A place buys one session, so naming the place names the session for good.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SessionId {
    pub event: EventId,
    pub generation: Generation,
    pub place: Place,
}

impl From<SessionId> for String {
    fn from(id: SessionId) -> Self {
        format!("{}_{}_{}", id.event, id.generation.0, id.place.0)
    }
}

impl TryFrom<String> for SessionId {
    type Error = Problem;

    fn try_from(text: String) -> Result<Self, Problem> {
        let parse = || {
            let (event, rest) = text.split_once('_')?;
            let (generation, place) = rest.split_once('_')?;
            Some(Self {
                event: event.parse().ok()?,
                generation: Generation(generation.parse().ok()?),
                place: Place(place.parse().ok()?),
            })
        };
        parse().ok_or_else(|| Code::UnknownSession.because("that is not the `sid` of a token"))
    }
}

/// A subject travels in tickets and tokens, which have to fit in cookies.
pub const MAX_SUBJECT_BYTES: usize = 256;

/// A member's id, as the shop knows it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Subject(String);

impl Subject {
    pub fn new(text: &str) -> Option<Self> {
        let is_fit =
            (1..=MAX_SUBJECT_BYTES).contains(&text.len()) && !text.contains(char::is_control);
        is_fit.then(|| Self(text.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Which ticket: the life of the event that issued it, and its number there.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TicketId {
    pub generation: Generation,
    pub number: Number,
}
