//! What is rehearsed: one event, or all events of a pool.

use anteroom::engine::settings::{Pacing, Settings};
use anteroom::sim::{self, Measures, Scenario, Tour, Violation};

#[derive(Clone)]
pub enum Sale {
    Event(Box<Scenario>),
    /// It comes with the id of each event.
    Pool(Box<Tour>, Vec<String>),
}

impl Sale {
    pub fn events(&self) -> &[Scenario] {
        match self {
            Self::Event(event) => std::slice::from_ref(event),
            Self::Pool(tour, _) => &tour.events,
        }
    }

    /// The rate, the cap and the pacing of the whole sale.
    pub fn limits(&self) -> (u32, Option<u32>, Option<Pacing>) {
        match self {
            Self::Event(event) => {
                let Settings { max_active, pacing, .. } = event.settings;
                (event.settings.rate(), max_active, pacing)
            }
            Self::Pool(tour, _) => {
                let limits = tour.pool.limits;
                (limits.rate_per_minute, limits.max_active, limits.pacing)
            }
        }
    }

    pub fn is_paced(&self) -> bool {
        self.limits().2.is_some()
    }

    /// Returns the same sale with pacing if it has none, or else without.
    pub fn the_other_way(&self) -> Self {
        let (mut other, pacing) = (self.clone(), (!self.is_paced()).then(Pacing::default));
        match &mut other {
            Self::Event(event) => event.settings.pacing = pacing,
            Self::Pool(tour, _) => {
                (tour.pool.settings.pacing, tour.pool.limits.pacing) = (pacing, pacing)
            }
        }
        other
    }

    /// Plays it, and returns each event's measures. `watch` is given those after each simulated second.
    pub fn play(&self, mut watch: impl FnMut(&[&Measures])) -> (Vec<Measures>, Option<Violation>) {
        match self {
            Self::Event(event) => {
                let (measures, violation) = sim::play_through(event, |so_far| watch(&[so_far]));
                (vec![measures], violation)
            }
            Self::Pool(tour, _) => sim::play_tour(tour, watch),
        }
    }
}
