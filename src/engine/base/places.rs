//! A compact, ordered set of places.

use std::ops::RangeInclusive;

use base64::prelude::{BASE64_STANDARD, Engine};
use roaring::RoaringBitmap;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::ids::Place;

/// Serialises as a base64 Roaring bitmap in the portable format, or as `""` when empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Places(RoaringBitmap);

impl Places {
    pub fn len(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// About how long it is as JSON, at most.
    pub fn json_length(&self) -> usize {
        self.0.serialized_size() * 4 / 3
    }

    /// About how many bytes it takes.
    pub fn memory(&self) -> usize {
        self.0.serialized_size()
    }

    pub fn contains(&self, place: Place) -> bool {
        self.0.contains(place.0)
    }

    pub fn insert(&mut self, place: Place) -> bool {
        self.0.insert(place.0)
    }

    pub fn remove(&mut self, place: Place) -> bool {
        self.0.remove(place.0)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Place> {
        self.0.iter().map(Place)
    }

    pub fn first(&self) -> Option<Place> {
        self.0.min().map(Place)
    }

    pub fn last(&self) -> Option<Place> {
        self.0.max().map(Place)
    }

    /// Returns the place in the set that has `index` places before it.
    pub fn nth(&self, index: u32) -> Option<Place> {
        self.0.select(index).map(Place)
    }

    pub fn count_through(&self, last: Place) -> u32 {
        self.0.rank(last.0) as u32
    }

    pub fn count_shared(&self, other: &Self) -> u32 {
        self.0.intersection_len(&other.0) as u32
    }

    /// Removes every place up to and including `last`, and returns how many it removed.
    pub fn remove_through(&mut self, last: Place) -> u32 {
        self.0.remove_range(..=last.0) as u32
    }

    pub fn remove_after(&mut self, last: Place) {
        self.0.remove_range((last + 1).0..);
    }

    pub fn within(&self, range: RangeInclusive<Place>) -> Self {
        Self(self.0.range(range.start().0..=range.end().0).collect())
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    /// Adds the places of a set that has been read from storage. Its runs are undone first, because a set never gives
    /// up runs by itself, and they can grow to 16 times the size of a bitmap.
    pub fn absorb(&mut self, mut other: Self) {
        other.0.remove_run_compression();
        self.0 |= other.0;
    }
}

impl Serialize for Places {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::new();
        if !self.is_empty() {
            let mut compact = self.0.clone();
            compact.optimize();
            compact.serialize_into(&mut bytes).map_err(ser::Error::custom)?;
        }
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }
}

impl<'de> Deserialize<'de> for Places {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        if text.is_empty() {
            return Ok(Self::default());
        }
        let bytes = BASE64_STANDARD.decode(text).map_err(de::Error::custom)?;
        RoaringBitmap::deserialize_from(&*bytes).map(Self).map_err(de::Error::custom)
    }
}
