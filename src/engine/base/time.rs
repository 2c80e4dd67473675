//! Instants and durations, in milliseconds.

use std::fmt;
use std::ops::{Add, Sub};

use chrono::{DateTime, SecondsFormat};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub type Millis = u64;

pub const SECOND: Millis = 1_000;
pub const MINUTE: Millis = 60 * SECOND;
pub const HOUR: Millis = 60 * MINUTE;
pub const DAY: Millis = 24 * HOUR;

pub const fn seconds(count: u32) -> Millis {
    count as Millis * SECOND
}

/// Milliseconds since the Unix epoch, by one machine's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Instant(pub u64);

impl Instant {
    pub fn from_unix(seconds: u64) -> Self {
        Self(seconds.saturating_mul(SECOND))
    }

    pub fn unix(self) -> u64 {
        self.0 / SECOND
    }

    pub fn earlier_by(self, duration: Millis) -> Self {
        Self(self.0.saturating_sub(duration))
    }

    pub fn rounded_up_to(self, step: Millis) -> Self {
        Self(self.0.next_multiple_of(step))
    }
}

impl Add<Millis> for Instant {
    type Output = Self;

    fn add(self, duration: Millis) -> Self {
        Self(self.0.saturating_add(duration))
    }
}

/// Clocks differ and step back, so "how long since" is never negative.
impl Sub for Instant {
    type Output = Millis;

    fn sub(self, earlier: Self) -> Millis {
        self.0.saturating_sub(earlier.0)
    }
}

/// A date and time in RFC 3339 format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(with = "String", extend("format" = "date-time")))]
pub struct Timestamp(pub Instant);

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let time = DateTime::from_timestamp_millis(self.0.0 as i64).unwrap_or_default();
        f.write_str(&time.to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let parse =
            |text: &str| DateTime::parse_from_rfc3339(text).map(|time| time.timestamp_millis());
        let fault = match parse(text.trim()) {
            // The end of the year 9999, after which it could not be written again.
            Ok(millis @ 0..=253_402_300_799_999) => return Ok(Self(Instant(millis as u64))),
            Ok(_) => "is before 1970 or after 9999",
            Err(_) if parse(&format!("{}Z", text.trim())).is_ok() => {
                "has no offset; add Z for UTC, or one like +01:00"
            }
            Err(_) => {
                "is not an RFC 3339 time with seconds and an offset, like 2027-03-01T10:00:00+01:00"
            }
        };
        Err(de::Error::custom(format!("{text:.64} {fault}")))
    }
}
