//! The shop's server, if the sale has one. It answers so many requests a second, and fails the rest.

use crate::engine::base::{Millis, SECOND};
use crate::engine::protocol::Batch;
use crate::engine::relay::RequestKind;
use crate::sim::chance::shuffle;
use crate::sim::network::Packet;
use crate::sim::scenario::SimulatedOrigin;
use crate::sim::visitors::Progress;
use crate::sim::world::World;

const LATENCY: Millis = 100;

impl World<'_> {
    /// Plays the last second's requests from those who are inside.
    pub(super) fn load_origin(&mut self) {
        // The events of a tour share one origin, which the tour plays.
        let Some(origin) = self.origin.filter(|_| self.pool.is_none()) else { return };
        let mut askers = self.origins_askers(origin);
        shuffle(&mut askers, &mut self.rng);
        (0..).zip(askers).for_each(|(nth, id)| self.ask_origin(id, nth >= origin.capacity));
    }

    /// Picks those who make a request in this second.
    pub(super) fn origins_askers(&mut self, origin: SimulatedOrigin) -> Vec<u32> {
        let (now, all) = (self.now, &self.visitors.all);
        let is_shopping = |id: &u32| {
            let visitor = &all[*id as usize];
            visitor.progress == Progress::Inside && now < visitor.leaves_at
        };
        self.visitors.shopping.retain(is_shopping);

        let chance = SECOND as f64 / origin.page_every as f64;
        let mut askers = self.visitors.shopping.clone();
        askers.retain(|_| self.rng.f64() < chance);
        askers
    }

    pub(super) fn ask_origin(&mut self, id: u32, has_failed: bool) {
        self.measures.current.origin_requests += 1;
        self.measures.current.origin_failures += u32::from(has_failed);

        let edge = self.some_edge(id as usize % self.scenario.data_centres);
        let (now, _) = (self.edge_time(edge), self.event_at(edge));
        let reporter = &mut self.network.edges[edge].link.reporter;
        let forwarding =
            reporter.note_forwarding(Some(id), RequestKind::Page, now.earlier_by(LATENCY));
        reporter.note_response(forwarding, if has_failed { 503 } else { 200 }, now);
        if let Some(at) = reporter.plan(now) {
            self.post(at - now, Packet::Report(edge));
        }
    }

    pub(super) fn report(&mut self, edge: usize) {
        let now = self.edge_time(edge);
        if let Some(telemetry) = self.network.edges[edge].link.reporter.take_if_due(now) {
            self.send_batch(edge, None, Batch { telemetry, ..Batch::default() });
        }
    }
}
