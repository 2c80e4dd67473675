//! Reads of the catalog: from an edge to one of the Directory's relays, and on to the Directory.

use crate::engine::protocol::{CATALOG_TIMEOUT, CatalogReply};
use crate::engine::relay::Need;
use crate::sim::chance::index_below;
use crate::sim::data_centres::Kept;
use crate::sim::network::{CatalogCall, Packet};
use crate::sim::world::World;

impl World<'_> {
    pub(super) fn ask_for_catalog(&mut self, edge: usize) {
        let known = self.network.edges[edge].catalog.version();
        let call = CatalogCall { caller: edge, known, sent_at: self.edge_time(edge) };
        if self.chance(self.scenario.faults.lost) {
            self.make_flaky(edge);
            return self.post(CATALOG_TIMEOUT, Packet::FromDirectoryRelay(call, None));
        }
        let delay = self.edge_latency(edge);
        self.post(delay, Packet::ToDirectoryRelay(call));
    }

    pub(super) fn reach_directory_relay(&mut self, call: CatalogCall) {
        self.measures.current.catalog_reads += 1;
        let now = self.now;
        let index = index_below(self.network.directory_relays.len(), &mut self.rng);
        let relay = &mut self.network.directory_relays[index];
        relay.requests += 1;
        let must_refresh = relay.link.catalog.begin_refresh(Need::Usable, now);
        if !must_refresh && relay.link.catalog.will_do(Need::Usable, now, now) {
            return self.answer_from_directory_relay(index, call);
        }
        relay.waiting.push(call);
        if must_refresh {
            let (known, distance) = (relay.link.version(), relay.distance);
            let delay = self.latency(distance);
            self.post(
                delay,
                Packet::ToDirectory(CatalogCall { caller: index, known, sent_at: now }),
            );
        }
    }

    pub(super) fn reach_directory(&mut self, call: CatalogCall) {
        self.measures.current.directory_calls += 1;
        let delay = self.latency(self.network.directory_relays[call.caller].distance);
        self.post(
            delay,
            Packet::FromDirectory(call, CatalogReply::of(&self.catalog, call.known, 0)),
        );
    }

    pub(super) fn hear_from_directory(&mut self, call: CatalogCall, reply: CatalogReply) {
        let relay = &mut self.network.directory_relays[call.caller];
        relay.link.land(call.known, Some(reply), call.sent_at, self.now);
        relay.link.catalog.end_refresh();
        for waiting in std::mem::take(&mut relay.waiting) {
            self.answer_from_directory_relay(call.caller, waiting);
        }
    }

    pub(super) fn hear_from_directory_relay(
        &mut self,
        call: CatalogCall,
        reply: Option<CatalogReply>,
    ) {
        let now = self.edge_time(call.caller);
        self.network.edges[call.caller].catalog.land(call.known, reply, call.sent_at, now);
        self.leave_note(call.caller, Kept::Catalog);
    }

    fn answer_from_directory_relay(&mut self, index: usize, call: CatalogCall) {
        let reply = self.network.directory_relays[index].link.answer(call.known, self.now).ok();
        let delay = self.edge_latency(call.caller);
        self.post(delay, Packet::FromDirectoryRelay(call, reply));
    }
}
