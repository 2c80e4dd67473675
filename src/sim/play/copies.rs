//! How isolates keep their copies of the catalog and the snapshot fresh, through their data centre's cache.

use super::calls::SLOW;
use crate::engine::base::{Instant, Millis};
use crate::engine::relay::{CACHE_TIMEOUT, Claim, Note, Refresh, RefreshStep};
use crate::sim::data_centres::{Kept, Refreshing, Written};
use crate::sim::network::Packet;
use crate::sim::visitors::Errand;
use crate::sim::world::World;

impl World<'_> {
    /// Whether the edge's copy is good enough. If not, the errand waits, and goes on when it is.
    pub(super) fn has_copy(&mut self, kept: Kept, errand: Errand) -> bool {
        let now = self.edge_time(errand.edge);
        let will_do = self.look_at(errand.edge, kept, now);
        if !will_do {
            self.network.edges[errand.edge].waiting[kept as usize].push((errand, now));
        }
        will_do
    }

    /// Starts a refresh if one is due. Returns whether a request that came at `since` can go on.
    pub(super) fn look_at(&mut self, edge: usize, kept: Kept, since: Instant) -> bool {
        let now = self.edge_time(edge);
        let (must_refresh, will_do) = self.network.edges[edge].look_at(kept, since, now);
        if must_refresh {
            let steps = Refresh::new(self.rng.u32(..), now);
            self.read_note_after(0, Refreshing { edge, kept, steps });
        }
        will_do
    }

    pub(super) fn read_note(&mut self, mut refresh: Refreshing) {
        let Refreshing { edge, kept, .. } = refresh;
        let (step, note) = self.next_step(&mut refresh);
        match step {
            RefreshStep::Done => self.network.edges[edge].end_refresh(kept),
            RefreshStep::Wait(duration) => self.read_note_after(duration, refresh),
            RefreshStep::Claim(claim) => {
                self.centre_of(edge).fetched_at[kept as usize] = self.now;
                let delay = self.write_cache(edge, note.claimed(claim));
                self.post(delay, Packet::ClaimWritten(refresh));
            }
            RefreshStep::Call(claim) => {
                self.centre_of(edge).fetched_at[kept as usize] = self.now;
                if let Some(claim) = claim {
                    self.write_cache(edge, note.claimed(claim));
                }
                match kept {
                    Kept::Catalog => self.ask_for_catalog(edge),
                    Kept::Snapshot => self.send(edge, None, None),
                }
            }
        }
        self.wake_waiting(edge, kept);
    }

    pub(super) fn pause_after_claim(&mut self, refresh: Refreshing) {
        self.read_note_after(refresh.steps.pause(self.edge_time(refresh.edge)), refresh);
    }

    /// Ends a refresh whose call is over.
    pub(super) fn leave_note(&mut self, edge: usize, kept: Kept) {
        let now = self.edge_time(edge);
        let node = &mut self.network.edges[edge];
        let entries = match kept {
            Kept::Catalog => {
                let last = self.network.centres[node.centre].catalog_note.copy.as_ref();
                let (shared, whole) = node.catalog.share(last.map(|last| &last.0), now).unzip();
                let whole = whole.flatten().zip(node.catalog.catalog.as_of());
                let whole = whole.map(|(whole, as_of)| Written::WholeCatalog(whole, as_of));
                [whole, Some(Written::Catalog(node.catalog.catalog.note(shared)))]
            }
            Kept::Snapshot => {
                let cached = &node.link.snapshot;
                [None, Some(Written::Snapshot(cached.note(cached.last().cloned())))]
            }
        };
        node.end_refresh(kept);
        for entry in entries.into_iter().flatten() {
            self.write_cache(edge, entry);
        }
        self.wake_waiting(edge, kept);
    }

    /// Has the edge read the note and take its copy. Returns what it does next, and the note.
    fn next_step(&mut self, refresh: &mut Refreshing) -> (RefreshStep, Written) {
        let now = self.edge_time(refresh.edge);
        let is_miss =
            self.scenario.faults.cache_hangs || self.chance(self.scenario.faults.cache_misses);
        let node = &mut self.network.edges[refresh.edge];
        let centre = &self.network.centres[node.centre];
        match refresh.kept {
            Kept::Catalog => {
                let note = if is_miss { Note::of_claim(None) } else { centre.catalog_note.clone() };
                if let Some((shared, as_of)) = &note.copy {
                    if node.catalog.needs_whole(&shared.changes)
                        && let Some((whole, as_of)) = centre.whole_catalog.clone()
                    {
                        node.catalog.take_whole(whole, as_of);
                    }
                    node.catalog.take_changes(&shared.changes, *as_of);
                }
                let step = refresh.steps.next_step(&mut node.catalog.catalog, &note, now);
                (step, Written::Catalog(note))
            }
            Kept::Snapshot => {
                let note =
                    if is_miss { Note::of_claim(None) } else { centre.snapshot_note.clone() };
                if let Some((snapshot, as_of)) = note.copy.clone() {
                    node.link.remember(snapshot, as_of);
                }
                let step = refresh.steps.next_step(&mut node.link.snapshot, &note, now);
                (step, Written::Snapshot(note))
            }
        }
    }

    fn wake_waiting(&mut self, edge: usize, kept: Kept) {
        for (errand, since) in std::mem::take(&mut self.network.edges[edge].waiting[kept as usize])
        {
            if !self.look_at(edge, kept, since) {
                self.network.edges[edge].waiting[kept as usize].push((errand, since));
                continue;
            }
            // The call that they waited for was lost or delayed, so the network has made them miss their poll time.
            let flaky_until = self.centre_of(edge).flaky_until;
            if self.edge_time(edge) - since > SLOW && self.now < flaky_until {
                self.excuse_visitor(errand.visitor);
            }
            match kept {
                Kept::Catalog => self.serve(errand),
                Kept::Snapshot => self.serve(Errand { has_snapshot: true, ..errand }),
            }
        }
    }

    fn read_note_after(&mut self, pause: Millis, refresh: Refreshing) {
        let delay = pause + self.cache_latency();
        self.post(delay, Packet::ReadNote(refresh));
    }

    /// Returns how long the write takes. Others may not see it until later.
    fn write_cache(&mut self, edge: usize, entry: Written) -> Millis {
        let (takes, centre) = (self.cache_latency(), self.network.edges[edge].centre);
        self.post(takes + self.scenario.faults.cache_lag, Packet::Store(centre, entry));
        takes
    }

    fn cache_latency(&mut self) -> Millis {
        if self.scenario.faults.cache_hangs { CACHE_TIMEOUT } else { self.rng.u64(1..15) }
    }
}

impl Written {
    fn claimed(mut self, claim: Claim) -> Self {
        match &mut self {
            Self::Catalog(note) => note.claim = Some(claim),
            Self::Snapshot(note) => note.claim = Some(claim),
            Self::WholeCatalog(..) => {}
        }
        self
    }
}
