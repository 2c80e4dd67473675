//! The checks that many settings share. Each error starts with the name of the field.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::engine::base::{Code, Millis, Problem, SECOND, Secret};

/// Far above any origin's capacity, so that it can stand for "no limit".
pub const MAX_COUNT: u32 = 10_000_000;

pub const COUNT: RangeInclusive<u32> = 1..=MAX_COUNT;

/// From the shortest life that a whole-second `exp` can express, up to a week.
pub const DURATION_SECONDS: RangeInclusive<u32> = 2..=7 * 24 * 3600;

/// RFC 7518 asks for an HS256 key as long as the hash. A shorter one can be guessed from one invite.
pub(super) const SECRET_BYTES: RangeInclusive<usize> = 32..=1_024;

pub(super) const MAX_TITLE_CHARACTERS: usize = 200;
pub(super) const MAX_URL_BYTES: usize = 2_000;

pub(super) fn invalid(field: &str, fault: impl Display) -> Problem {
    Code::InvalidSettings.because(format!("{field}: {fault}"))
}

pub(super) fn require(holds: bool, field: &str, fault: &str) -> Result<(), Problem> {
    if holds { Ok(()) } else { Err(invalid(field, fault)) }
}

/// Refuses a number outside its range. A setting that is not set is accepted.
pub(super) fn within<T: PartialOrd + Display>(
    field: &str,
    value: impl Into<Option<T>>,
    range: RangeInclusive<T>,
) -> Result<(), Problem> {
    let Some(value) = value.into().filter(|value| !range.contains(value)) else { return Ok(()) };
    Err(invalid(field, format!("must be from {} to {}, not {value}", range.start(), range.end())))
}

pub(super) fn at_most(
    field: &str,
    count: usize,
    limit: usize,
    things: &str,
) -> Result<(), Problem> {
    if count <= limit {
        return Ok(());
    }
    Err(invalid(field, format!("has {count} {things}, and the limit is {limit}")))
}

pub(super) fn short(field: &str, text: Option<&String>, limit: usize) -> Result<(), Problem> {
    at_most(field, text.map_or(0, |text| text.chars().count()), limit, "characters")
}

pub(super) fn header_name(field: &str, name: &str) -> Result<(), Problem> {
    let is_name = (1..=64).contains(&name.len())
        && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
    require(is_name, field, "must be the name of a header")
}

pub(super) fn strong(field: &str, secret: &Secret) -> Result<(), Problem> {
    let (least, most) = SECRET_BYTES.into_inner();
    if secret.0.len() < least {
        let fault = format!("is missing or too weak; use at least {least} random bytes");
        return Err(invalid(field, fault));
    }
    at_most(field, secret.0.len(), most, "bytes")
}

/// The longest that an origin can hold a session open: longer than any payment takes.
pub const MAX_HOLD_SECONDS: u32 = 3_600;

/// How long the gate accepts each token of a session that rotates its tokens. A copied token stops
/// working within twice this time, which is under a minute.
pub const CHAINED_TOKEN_LIFE: Millis = 24 * SECOND;
