//! The places that have lately moved to another device, so that the edge can refuse the old device's credentials.

use serde::{Deserialize, Serialize};

use crate::engine::base::{Place, Places};

/// The nth set has the places that have moved more than n times.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MovedPlaces(Vec<Places>);

impl MovedPlaces {
    /// Whether the place has moved again since it had moved `times` times.
    pub fn has_moved_on(&self, place: Place, times: u8) -> bool {
        self.0.get(usize::from(times)).is_some_and(|set| set.contains(place))
    }

    pub fn insert(&mut self, place: Place, times: u8) {
        self.0.resize_with(self.0.len().max(times.into()), Places::default);
        for set in &mut self.0[..times.into()] {
            set.insert(place);
        }
    }

    pub fn remove(&mut self, place: Place) {
        for set in &mut self.0 {
            set.remove(place);
        }
    }
}
