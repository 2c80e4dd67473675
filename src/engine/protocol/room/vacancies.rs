//! The places still to be served that have no visitor, as far as the Room can tell. An ETA leaves them out.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vacancies {
    /// How many of the next places are members' ranks, and how many of those have no ticket.
    pub ranks: u32,
    pub unclaimed: u32,
    /// Tickets at the head of the queue that look like a block of no-shows.
    pub no_shows: u32,
}

impl Vacancies {
    /// Estimates how many of the next `places` have a visitor waiting.
    pub fn tickets_in(self, places: u32) -> f64 {
        let unclaimed = f64::from(places.min(self.ranks)) * self.unclaimed_share();
        (f64::from(places) - unclaimed - f64::from(self.no_shows)).max(0.0)
    }

    /// How many places the next `tickets` take up.
    pub fn places_for(self, tickets: f64) -> u32 {
        if tickets <= 0.0 {
            return 0;
        }
        let tickets = tickets + f64::from(self.no_shows);
        let within_ranks = tickets / (1.0 - self.unclaimed_share());
        within_ranks.min(tickets + f64::from(self.unclaimed)) as u32
    }

    fn unclaimed_share(self) -> f64 {
        f64::from(self.unclaimed.min(self.ranks)) / f64::from(self.ranks.max(1))
    }
}
