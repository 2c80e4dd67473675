//! Instants and durations, in milliseconds.

use std::ops::{Add, Sub};

use chrono::{DateTime, SecondsFormat};
use serde::{Deserialize, Serialize, Serializer};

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

/// An instant as the public API writes it: RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(pub Instant);

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let time = DateTime::from_timestamp_millis(self.0.0 as i64).unwrap_or_default();
        serializer.serialize_str(&time.to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}
