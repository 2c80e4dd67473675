//! A sale that has been played.

use super::options::Options;
use super::progress::{Progress, Tracker};
use super::sale::Sale;
use crate::engine::protocol::relays_for;
use crate::sim::{Measures, Scenario, Violation};

pub struct Played {
    pub options: Options,
    pub sale: Sale,
    /// Those of each event, and of all together.
    events: Vec<Measures>,
    pub measures: Measures,
    pub violation: Option<Violation>,
    /// If it has an origin: the same sale with pacing if it has none, or else without.
    other_way: Option<Measures>,
}

impl Played {
    pub fn play(options: Options, sale: Sale, mut watch: impl FnMut(Progress)) -> Self {
        let mut tracker = Tracker::new(&options);
        let mut play = |sale: &Sale| {
            watch(tracker.begin_sale());
            sale.play(|so_far| watch(tracker.follow(so_far)))
        };
        let (events, violation) = play(&sale);
        let other_way =
            options.capacity.map(|_| Measures::together(&play(&sale.the_other_way()).0));
        Self { options, sale, measures: Measures::together(&events), events, violation, other_way }
    }

    pub fn each_event(&self) -> impl Iterator<Item = (&Scenario, &Measures)> {
        self.sale.events().iter().zip(&self.events)
    }

    /// The sale without pacing, and with it.
    pub fn both_ways(&self) -> Option<[&Measures; 2]> {
        let (own, other) = (&self.measures, self.other_way.as_ref()?);
        Some(if self.sale.is_paced() { [other, own] } else { [own, other] })
    }

    /// How many relays the event with the busiest one has.
    pub fn relays(&self) -> u32 {
        let busiest = self
            .each_event()
            .max_by_key(|(_, measures)| measures.peak(|second| second.busiest_relay));
        busiest.map_or(1, |(event, _)| relays_for(event.settings.expected_crowd))
    }

    /// Whether the time limit came before the last visitor had been dealt with.
    pub fn was_cut_short(&self) -> bool {
        let stats = self.measures.stats;
        stats.waiting > 0 || stats.joined < self.options.visitors
    }
}
