//! A ticket's reference: digits that can be read over the phone in any language, such as `004-821-739`.
//!
//! It is the ticket's number and three check digits, so it proves nothing. The check catches any one wrong
//! digit, two that are swapped, and nearly every reference from another event or from before a reset.

use std::fmt;

use serde::{Serialize, Serializer};

use super::ids::{Generation, Number};
use super::problem::{Code, Problem};

/// The largest prime with three digits.
const MODULUS: u64 = 997;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(with = "String"))]
pub struct Reference(u64);

impl Reference {
    pub fn of(generation: Generation, number: Number) -> Self {
        let shifted = u64::from(number.0) * 1_000;
        Self(shifted + (generation.0 % MODULUS + MODULUS - shifted % MODULUS) % MODULUS)
    }

    /// The number that a reference stands for in this generation, however it is spaced.
    pub fn read(text: &str, generation: Generation) -> Result<Number, Problem> {
        let digits: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
        let number = |typed: u64| {
            let number = Number((typed / 1_000).try_into().ok()?);
            (Self::of(generation, number).0 == typed).then_some(number)
        };
        digits.parse().ok().and_then(number).ok_or_else(|| {
            Code::UnknownVisitor.because(
                "that reference is mistyped, is for another event, or is from before a reset",
            )
        })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (billions, group) = (self.0 / 1_000_000_000, |unit: u64| self.0 / unit % 1_000);
        if billions > 0 {
            write!(f, "{billions}-")?;
        }
        write!(f, "{:03}-{:03}-{:03}", group(1_000_000), group(1_000), group(1))
    }
}

impl Serialize for Reference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
