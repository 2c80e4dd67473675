//! Calls from the edges to the relays, and on to the Room, over an unreliable network.

use crate::engine::base::{CallError, Failure, Instant, Millis, SECOND};
use crate::engine::protocol::{Batch, OBJECT_TIMEOUT, Op, RELAY_TIMEOUT, RelaySetup, Reply};
use crate::engine::relay::{CallInFlight, Link, Tier};
use crate::sim::chance::index_below;
use crate::sim::data_centres::{DataCentre, Kept};
use crate::sim::network::{Asker, Packet, RelayCall, RelayNode};
use crate::sim::visitors::Errand;
use crate::sim::world::{Happening, World};

/// How long after losing a message a data centre may still be telling visitors the wrong thing.
const FLAKY_FOR: Millis = 20 * SECOND;

/// A request goes through up to four calls. If each is at most this late, a poll still arrives within its grace.
pub(super) const SLOW: Millis = 400;

/// What the network does with one call.
pub(super) struct Fate {
    /// When each copy of the request arrives. The caller hears from the first, if it is in time.
    pub arrivals: Vec<Millis>,
    pub answered: bool,
    is_unlucky: bool,
}

pub(super) fn lost() -> Failure {
    CallError::TimedOut { object: "network" }.into()
}

impl World<'_> {
    pub(super) fn edge_time(&self, edge: usize) -> Instant {
        self.now + self.network.centres[self.network.edges[edge].centre].skew
    }

    pub(super) fn centre_of(&mut self, edge: usize) -> &mut DataCentre {
        &mut self.network.centres[self.network.edges[edge].centre]
    }

    pub(super) fn some_edge(&mut self, centre: usize) -> usize {
        centre * self.scenario.isolates + index_below(self.scenario.isolates, &mut self.rng)
    }

    /// Sends a visitor's op, or a refresh's read, from an edge to a relay.
    pub(super) fn send(&mut self, edge: usize, errand: Option<Errand>, op: Option<Op>) {
        self.send_batch(edge, errand, Batch::of(op.into_iter().collect()));
    }

    pub(super) fn send_batch(&mut self, edge: usize, errand: Option<Errand>, batch: Batch) {
        match self.network.edges[edge].link.push(errand, batch) {
            Ok(()) => self.call_relay_if_due(edge),
            Err((errand, problem)) => self.share_out(edge, errand, Err(problem.into())),
        }
    }

    fn call_relay_if_due(&mut self, edge: usize) {
        let (now, node) = (self.edge_time(edge), &mut self.network.edges[edge]);
        let Some((_, due)) = node.link.next_call() else { return };
        if due > now {
            if std::mem::replace(&mut node.wakes_at, due) != due {
                self.post(due - now, Packet::EdgeTimer(edge));
            }
            return;
        }
        let ((batch, call), setup) = (node.link.send(now), node.link.setup);
        let distance = self.centre_of(edge).distance;
        let relay = index_below(self.network.relays.len(), &mut self.rng);
        let fate = self.fate(Tier::Edge, distance);
        if fate.is_unlucky {
            self.excuse(edge, &call);
        }
        let mut caller = Some((edge, call));
        if let Some((edge, call)) = caller.take_if(|_| !fate.answered) {
            self.post(RELAY_TIMEOUT, Packet::FromRelay { edge, call, result: Err(lost()) });
        }
        for delay in fate.arrivals {
            let caller =
                caller.take().map_or(Asker::Nobody, |(edge, call)| Asker::Edge(edge, call));
            self.post(delay, Packet::ToRelay { relay, caller, setup, batch: batch.clone() });
        }
        self.call_relay_if_due(edge);
    }

    fn share_out(&mut self, edge: usize, errand: Option<Errand>, result: Result<Reply, Failure>) {
        match errand {
            Some(errand) => self.finish_errand(errand, result),
            None => self.leave_note(edge, Kept::Snapshot),
        }
    }

    pub(super) fn deliver(&mut self, packet: Packet) {
        match packet {
            Packet::ReadNote(refresh) => self.read_note(refresh),
            Packet::ClaimWritten(refresh) => self.pause_after_claim(refresh),
            Packet::Store(centre, entry) => self.network.centres[centre].store(entry),
            Packet::Check(packet) => self.deliver_check(packet),
            Packet::ToDirectoryRelay(call) => self.reach_directory_relay(call),
            Packet::ToDirectory(call) => self.reach_directory(call),
            Packet::FromDirectory(call, reply) => self.hear_from_directory(call, reply),
            Packet::FromDirectoryRelay(call, reply) => self.hear_from_directory_relay(call, reply),
            Packet::Report(edge) => self.report(edge),
            Packet::EdgeTimer(edge) => self.call_relay_if_due(edge),
            Packet::ToRelay { relay, caller, setup, batch } => {
                self.reach_relay(relay, caller, setup, batch)
            }
            Packet::RelayTimer(relay) => self.call_room_if_due(relay),
            Packet::Connect { relay, visitor, subscription } => {
                self.accept(relay, visitor, subscription)
            }
            Packet::Round(relay) => self.begin_round(relay),
            Packet::RelayAlarm(relay) => self.start_rounds(relay),
            Packet::ToRoom { caller, batch } => self.arrive_at_room(caller, batch),
            Packet::Pool(packet) => self.deliver_for_pool(packet),
            Packet::FromRoom { relay, call, result } => {
                let RelayNode { link, skew, .. } = &mut self.network.relays[relay];
                for (caller, result) in link.land(call, result, self.now + *skew) {
                    self.answer(relay, caller, result);
                }
                self.call_room_if_due(relay);
            }
            Packet::FromRelay { edge, call, result } => {
                let now = self.edge_time(edge);

                for (errand, result) in self.network.edges[edge].link.land(call, result, now) {
                    self.share_out(edge, errand, result);
                }
                self.call_relay_if_due(edge);
            }
        }
    }

    pub(super) fn answer_relay(&mut self, caller: RelayCall, batch: Batch) {
        let (result, takes) = self.reach_room(batch);
        if let Some((relay, call)) = caller {
            let delay = takes + self.latency(self.network.relays[relay].distance);
            self.post(delay, Packet::FromRoom { relay, call, result });
        }
    }

    fn reach_relay(&mut self, index: usize, caller: Asker, setup: RelaySetup, batch: Batch) {
        self.measures.current.relay_requests += 1;
        let relay = &mut self.network.relays[index];
        relay.requests += 1;
        relay.link.set_up(setup, self.now + relay.skew);
        if let Some(reply) = relay.link.answer_alone(&batch, self.now + relay.skew) {
            self.answer(index, caller, Ok(reply));
        } else {
            self.ask_room(index, caller, batch);
        }
    }

    pub(super) fn ask_room(&mut self, index: usize, caller: Asker, batch: Batch) {
        if let Err((caller, problem)) = self.network.relays[index].link.push(caller, batch) {
            self.answer(index, caller, Err(problem.into()));
        } else {
            self.call_room_if_due(index);
        }
    }

    fn call_room_if_due(&mut self, index: usize) {
        let relay = &mut self.network.relays[index];
        let now = self.now + relay.skew;
        let Some((_, due)) = relay.link.next_call() else { return };
        if due > now {
            if std::mem::replace(&mut relay.wakes_at, due) != due {
                self.post(due - now, Packet::RelayTimer(index));
            }
            return;
        }
        let ((batch, call), distance) = (relay.link.send(now), relay.distance);
        let fate = self.fate(Tier::Relay, distance);
        if fate.is_unlucky {
            for asker in call.waiters() {
                match asker {
                    Asker::Edge(edge, call) => self.excuse(*edge, call),
                    Asker::Connections(_) => self.excuse_connections(index),
                    Asker::Nobody => {}
                }
            }
        }
        let mut caller = Some((index, call));
        if let Some((relay, call)) = caller.take_if(|_| !fate.answered) {
            self.post(OBJECT_TIMEOUT, Packet::FromRoom { relay, call, result: Err(lost()) });
        }
        for delay in fate.arrivals {
            self.post(delay, Packet::ToRoom { caller: caller.take(), batch: batch.clone() });
        }
        self.call_room_if_due(index);
    }

    /// Excuses the visitors in an unlucky call, since the Order promise does not cover those whom the network delayed.
    fn excuse(&mut self, edge: usize, call: &CallInFlight<Option<Errand>>) {
        self.make_flaky(edge);
        for errand in call.waiters().flatten() {
            self.excuse_visitor(errand.visitor);
        }
    }

    pub(super) fn make_flaky(&mut self, edge: usize) {
        self.centre_of(edge).flaky_until = self.now + FLAKY_FOR;
    }

    fn answer(&mut self, relay: usize, caller: Asker, result: Result<Reply, Failure>) {
        match caller {
            Asker::Edge(edge, call) => {
                let delay = self.edge_latency(edge);
                self.post(delay, Packet::FromRelay { edge, call, result });
            }
            Asker::Connections(round) => self.end_round(relay, round, result.ok()),
            Asker::Nobody => {}
        }
    }

    pub(super) fn fate(&mut self, tier: Tier, distance: Millis) -> Fate {
        let faults = self.scenario.faults;
        let delay = if self.chance(faults.delayed) { self.rng.u64(..6 * SECOND) } else { 0 };
        let mut fate = Fate {
            arrivals: vec![self.latency(distance) + delay],
            answered: delay < tier.timeout(),
            is_unlucky: delay > SLOW,
        };
        if self.chance(faults.lost) {
            // Either the request or its reply.
            fate.arrivals.truncate(index_below(2, &mut self.rng));
            (fate.answered, fate.is_unlucky) = (false, true);
        }
        if self.chance(faults.duplicated) {
            fate.arrivals.push(self.rng.u64(50..2 * SECOND) + delay);
        }
        fate
    }

    /// One way, between an edge and a relay.
    pub(super) fn edge_latency(&mut self, edge: usize) -> Millis {
        let distance = self.centre_of(edge).distance;
        self.latency(distance)
    }

    pub(super) fn latency(&mut self, distance: Millis) -> Millis {
        self.rng.u64(distance * 3 / 4..=distance)
    }

    pub(super) fn post(&mut self, delay: Millis, packet: Packet) {
        self.after(delay, Happening::Packet(Box::new(packet)));
    }
}
