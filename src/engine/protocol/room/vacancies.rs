//! The places still to be served that have no visitor, as far as the Room can tell. An ETA leaves them out.

use serde::{Deserialize, Serialize};

use super::outline::Outline;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vacancies {
    /// How many of the next places are members' ranks, and how many of those have no ticket.
    pub ranks: u32,
    pub unclaimed: u32,
    /// Tickets at the head of the queue that look like a block of no-shows.
    pub no_shows: u32,
    /// Where the swept tickets are among the next places.
    #[serde(default, skip_serializing_if = "Outline::is_empty")]
    pub swept: Outline,
}

impl Vacancies {
    /// Estimates how many of the next `places` have a visitor waiting.
    pub fn tickets_in(&self, places: u32) -> f64 {
        let unclaimed = f64::from(places.min(self.ranks)) * self.unclaimed_share();
        let swept = self.swept.between(self.no_shows, places);
        (f64::from(places) - unclaimed - f64::from(self.no_shows) - swept).max(0.0)
    }

    /// How many places the next `tickets` take up.
    pub fn places_for(&self, tickets: f64) -> u32 {
        if tickets <= 0.0 {
            return 0;
        }
        // This is a binary search, which settles one bit of the result at a time.
        (0..u32::BITS - 1).rev().fold(0, |places, bit| {
            let more = places | 1 << bit;
            if self.tickets_in(more) <= tickets { more } else { places }
        })
    }

    fn unclaimed_share(&self) -> f64 {
        f64::from(self.unclaimed.min(self.ranks)) / f64::from(self.ranks.max(1))
    }
}
