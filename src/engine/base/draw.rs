//! The draw: a keyed shuffle of 1..=N that is worked out one entrant at a time, and stores nothing.
//!
//! `examples/check-draw.js` does the same sums, so that anyone can check a place.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::ids::{Number, Place};

const FEISTEL_ROUNDS: u8 = 10;

/// Halves of fewer than four bits would mix poorly.
const MIN_BITS: u32 = 8;

/// Secret until the draw, and so kept out of debug output.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(#[serde(with = "hex")] pub [u8; 32]);

impl Seed {
    /// The seed's SHA-256. It is published beforehand, to show that the seed was not picked once
    /// the entrants were known.
    pub fn hash(&self) -> String {
        hex::encode(Sha256::digest(self.0))
    }

    /// Derives a separate seed for each `part`, so that several draws from one seed do not all shuffle alike.
    pub fn for_part(&self, part: u32) -> Self {
        Self(Sha256::new().chain_update(self.0).chain_update(part.to_be_bytes()).finalize().into())
    }
}

impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Seed")
    }
}

/// How numbers turn into places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Placing {
    /// The pre-queue: there are no places yet.
    #[default]
    Pending,
    InOrder,
    Drawn(Draw),
}

impl Placing {
    /// The place of a ticket's number. While places are pending, the number stands in for it.
    pub fn place_of(&self, number: Number) -> Place {
        match self {
            Self::Drawn(draw) => draw.place_of(number),
            Self::Pending | Self::InOrder => Place(number.0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draw {
    pub seed: Seed,
    /// Numbers up to this are shuffled. Later ones follow in order.
    pub entrants: u32,
}

impl Draw {
    /// Returns the place that a number draws. The shuffle covers a power of two, so it is repeated until its result is
    /// among the entrants (cycle walking). That is one-to-one, and takes under four steps on average.
    pub fn place_of(&self, number: Number) -> Place {
        if !(1..=self.entrants).contains(&number.0) {
            return Place(number.0);
        }
        let bits = (u32::BITS - (self.entrants - 1).leading_zeros()).max(MIN_BITS);
        let mut index = number.0 - 1;
        loop {
            index = self.shuffle(index, bits.div_ceil(2));
            if index < self.entrants {
                return Place(index + 1);
            }
        }
    }

    /// Maps one value to another by a Feistel network, which is one-to-one whatever SHA-256 gives
    /// it.
    fn shuffle(&self, index: u32, half: u32) -> u32 {
        let mask = (1 << half) - 1;
        let (mut left, mut right) = (index >> half, index & mask);
        for round in 0..FEISTEL_ROUNDS {
            let hash = Sha256::new()
                .chain_update(self.seed.0)
                .chain_update([round])
                .chain_update(right.to_be_bytes())
                .finalize();
            (left, right) =
                (right, left ^ (u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) & mask));
        }
        left << half | right
    }
}
