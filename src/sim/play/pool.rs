//! A Room's calls to its Pool, over an unreliable network.

use crate::engine::base::{Instant, Millis, SECOND};
use crate::engine::protocol::{Batch, POOL_TIMEOUT, PoolRequest};
use crate::engine::relay::Tier;
use crate::sim::network::{Packet, PoolPacket, RelayCall};
use crate::sim::pool_machine::TICK;
use crate::sim::world::World;

/// How often a batch that waits for a grant looks whether that has come.
const NAP: Millis = 10;

impl World<'_> {
    /// Plans the Room's next request, if one is due soon.
    pub(super) fn plan_pool_request(&mut self) {
        let due = self.machine.room.as_ref().and_then(|room| room.pool_request_due());
        let wait =
            due.map(|due| due - (self.now + self.machine.skew)).filter(|wait| *wait <= SECOND);
        if let Some(wait) = wait
            && self.machine.pool_timer.is_none_or(|at| self.now + wait < at)
        {
            self.machine.pool_timer = Some(self.now + wait);
            self.post(wait, Packet::Pool(PoolPacket::Timer));
        }
    }

    /// Hands a batch to the Room, after a grant if its joins need one.
    pub(super) fn arrive_at_room(&mut self, caller: RelayCall, batch: Batch) {
        let now = self.now + self.machine.skew;
        match self.machine.room.as_mut().and_then(|room| room.expect(&batch, now)) {
            Some(serial) => self.wait_for_grant(caller, batch, serial, self.now + POOL_TIMEOUT),
            None => self.answer_relay(caller, batch),
        }
    }

    fn wait_for_grant(&mut self, caller: RelayCall, batch: Batch, serial: u64, until: Instant) {
        let room = self.machine.room.as_ref();
        if self.now >= until || room.is_none_or(|room| room.has_asked_pool_since(serial)) {
            return self.answer_relay(caller, batch);
        }
        self.plan_pool_request();
        self.post(NAP, Packet::Pool(PoolPacket::Waiting { caller, batch, serial, until }));
    }

    pub(super) fn deliver_for_pool(&mut self, packet: PoolPacket) {
        match packet {
            PoolPacket::Waiting { caller, batch, serial, until } => {
                self.wait_for_grant(caller, batch, serial, until)
            }
            PoolPacket::Timer => {
                if self.machine.pool_timer.take_if(|at| *at == self.now).is_some() {
                    self.send_pool_request();
                }
            }
            PoolPacket::Request(request, is_answered) => {
                let Some(pool) = self.pool else { return };
                self.measures.current.pool_calls += 1;
                let grant = pool.borrow_mut().hear(&request, self.now);
                // The Pool's head, and the event's account.
                self.measures.current.rows_written += 2 * u32::from(grant.is_some());
                // The other Rooms may be up to a tick ahead, and no answer may come from the future.
                let delay = self.latency(self.machine.pool_distance).max(TICK);
                if is_answered {
                    self.post(delay, Packet::Pool(PoolPacket::Answer(request, grant)));
                }
            }
            PoolPacket::Answer(request, grant) => {
                if self.machine.awaited.take_if(|serial| *serial == request.serial).is_some() {
                    self.run(|room, _, now| room.hear_pool(&request, grant, now));
                }
            }
        }
    }

    fn send_pool_request(&mut self) {
        let due = self.machine.room.as_ref().and_then(|room| room.pool_request_due());
        if due.is_none_or(|due| due > self.now + self.machine.skew) {
            return self.plan_pool_request();
        }
        let Some((_, request)) = self.run(|room, _, now| room.pool_request(now)) else { return };
        self.machine.awaited = Some(request.serial);
        let fate = self.fate(Tier::Relay, self.machine.pool_distance);
        let copy = || Box::<PoolRequest>::new(request.clone());
        for (nth, delay) in fate.arrivals.into_iter().enumerate() {
            self.post(delay, Packet::Pool(PoolPacket::Request(copy(), fate.answered && nth == 0)));
        }
        self.post(POOL_TIMEOUT, Packet::Pool(PoolPacket::Answer(copy(), None)));
    }
}
