//! The names and numbers of events, visitors and sessions.

use std::borrow::Borrow;
use std::fmt;
use std::net::IpAddr;
use std::ops::{Add, Sub};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::input::json::is_default;
use super::networks::{Network, Networks};
use super::problem::{Code, Problem};
use super::time::Instant;

/// The id of an event, a pool or a board. It matches `[a-z0-9][a-z0-9-]{0,62}`, so it is safe in a path, a cookie
/// name and a ticket.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
#[cfg_attr(feature = "schema", schemars(extend("pattern" = "^[a-z0-9][a-z0-9-]{0,62}$")))]
pub struct EventId(String);

/// Boards and pools are named by the same rule, and may share an id with an event.
pub type BoardId = EventId;
pub type PoolId = EventId;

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
            Code::InvalidRequest.refuse(
                "an event, pool or board id is 1 to 63 lower-case letters, digits and hyphens, \
                 and does not start with a hyphen",
            )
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
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
    /// A number that rises with each stored change, and keeps rising after a restart or a reset.
    Revision(u64)
}
counter! {
    /// A ticket's number: 1 for the first visitor to join, 2 for the second, and so on.
    Number(u32)
}
counter! {
    /// Where a visitor comes in the order of admission, counting from 1.
    ///
    /// `Place(0)` is before everyone.
    Place(u32)
}

counter! {
    /// The nth pass that an event has issued, from 1.
    PassId(u32)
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

/// A session's id, which is the `sid` in its tokens.
///
/// A place gives only one session, so the place identifies the session permanently.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "schema", schemars(with = "String"))]
pub struct SessionId {
    pub event: EventId,
    pub generation: Generation,
    pub place: Place,
}

/// How the `sub` of a visitor who is no member begins. Their `sid` follows.
const GUEST_PREFIX: &str = "visitor_";

/// Real generations follow the clock in milliseconds, and are all above this.
const MADE_UP_GENERATIONS: u64 = 1 << 36;

impl SessionId {
    /// Makes an id for someone who is let in without a session. No real session has it, and the gate takes it for one
    /// from before a reset.
    pub fn made_up(event: &EventId, rng: &mut fastrand::Rng) -> Self {
        let generation = Generation(rng.u64(..MADE_UP_GENERATIONS));
        Self { event: event.clone(), generation, place: Place(rng.u32(1..)) }
    }

    pub fn is_made_up(&self) -> bool {
        self.generation.0 < MADE_UP_GENERATIONS
    }

    /// The `sub` of this session's tokens, if its visitor is no member.
    pub fn guest_sub(&self) -> String {
        [GUEST_PREFIX, &String::from(self.clone())].concat()
    }

    /// The session that such a `sub` was made from.
    pub fn of_guest(sub: &str) -> Option<Self> {
        sub.strip_prefix(GUEST_PREFIX)?.to_owned().try_into().ok()
    }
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

/// Identifies a ticket by the generation that issued it, and its number in that generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TicketId {
    pub generation: Generation,
    pub number: Number,
    /// How many times the place had moved to another device when this ticket was issued.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moves: u8,
    /// Its holder goes first, so no snapshot can say where they stand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_pass: bool,
    /// The networks that its holder joined from. The edge adds them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub networks: Networks,
    /// Why its holder, a member on a ranked event's board, does not queue with their rank.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lost_rank: Option<LostRank>,
}

/// Why a member queues behind the ranks: their rank was passed over too long ago, or an earlier place has used it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum LostRank {
    Late = 1,
    Used = 2,
}

impl TicketId {
    pub fn new(generation: Generation, number: Number) -> Self {
        Self { generation, number, ..Self::default() }
    }

    pub fn browser(self) -> Browser {
        Browser { moves: self.moves, ..Browser::default() }
    }
}

/// What a token says about the browser that it was issued to. It tells the current browser from earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Browser {
    #[serde(skip_serializing_if = "is_default")]
    pub moves: u8,
    /// The network from which the session had last been heard when this token was made.
    #[serde(skip_serializing_if = "is_default")]
    pub network: Network,
    /// In a session that rotates, when this token was made, which is unique within the session. `follows` is the same
    /// for the token that it replaces.
    #[serde(skip_serializing_if = "is_default")]
    pub made_at: Instant,
    #[serde(skip_serializing_if = "is_default")]
    pub follows: Instant,
    /// The previous token was presented suspiciously often, so the gate tells the Room as soon as this one is used.
    #[serde(skip_serializing_if = "is_default")]
    pub is_doubted: bool,
}

impl Browser {
    /// Whether its token is a link in a chain, as tokens are once their session has begun to rotate.
    pub fn is_chained(self) -> bool {
        self.made_at != Instant::default()
    }
}

/// A random id for a client, so that repeating a request does not spend a second link, access code or place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Claimant(pub u64);

impl Claimant {
    /// Derives the id from a random text that only the client knows.
    pub fn of(secret: &str) -> Self {
        Self(Sha256::digest(secret).first_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes)))
    }
}

/// An IPv4 address, or an IPv6 /64, since one subscriber has all of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address(u64);

impl Address {
    /// Folds the address into 32 bits, which few other addresses share.
    pub fn folded(self) -> u32 {
        (self.0 ^ (self.0 >> 32)) as u32
    }
}

impl From<IpAddr> for Address {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            // No routable /64 starts with 32 zero bits, so the two kinds never meet.
            IpAddr::V4(address) => address.to_bits().into(),
            IpAddr::V6(address) => (address.to_bits() >> 64) as u64,
        })
    }
}
