//! Visitors' sockets, and the relays' rounds for them.

use std::rc::Rc;

use crate::engine::base::{Instant, Revision};
use crate::engine::protocol::{
    OBJECT_TIMEOUT, RELAY_NAP, RelaySetup, Reply, Snapshot, Subscription,
};
use crate::engine::relay::{ConnectionKey, HeldConnection, News, Round};
use crate::engine::standing::{Draft, Status};
use crate::sim::network::{Asker, Packet, Socket};
use crate::sim::scenario::Habit;
use crate::sim::visitors::LAG;
use crate::sim::world::World;

impl World<'_> {
    pub(super) fn connect(&mut self, visitor: u32, seen: Revision) {
        self.measures.current.connections += 1;
        let subscription = Subscription {
            id: visitor,
            event: self.event.id.clone(),
            setup: RelaySetup::of(&self.event),
            ticket_id: self.visitor(visitor).ticket,
            subject: None,
            new_ticket: None,
            seen,
            opened_at: self.now,
        };
        let distance = self.network.centres[visitor as usize % self.scenario.data_centres].distance;
        let (relay, delay) =
            (subscription.relay() as usize, self.rng.u64(LAG) + self.latency(distance));
        self.post(delay, Packet::Connect { relay, visitor, subscription });
    }

    pub(super) fn accept(&mut self, index: usize, visitor: u32, subscription: Subscription) {
        self.measures.current.relay_requests += 1;
        let (now, relay) = (self.relay_time(index), &mut self.network.relays[index]);
        relay.requests += 1;
        if relay.held.check_space(&subscription).is_err() {
            return self.come_back_soon(visitor, self.event.settings.poll.min_ms);
        }
        relay.link.set_up(subscription.setup, now);
        relay.held.add(HeldConnection::new(subscription, now), Socket(visitor));
        if self.now < relay.stuck_until {
            self.excuse_visitor(visitor);
        }
        self.visitor_mut(visitor).held_at = Some(index as u8);
        self.plan_giving_up(visitor);
        self.start_rounds(index);
    }

    /// Has a visitor leave their connection, and returns whether they had one.
    pub(super) fn hang_up(&mut self, id: u32) -> bool {
        let Some(relay) = self.visitor_mut(id).held_at.take() else { return false };
        if !matches!(self.crowd(id).habit, Habit::Vanishes(..)) {
            let key = (self.visitor(id).ticket.number, id);
            self.network.relays[usize::from(relay)].held.remove(key);
        }
        true
    }

    pub(super) fn start_rounds(&mut self, index: usize) {
        let now = self.relay_time(index);
        if self.network.relays[index].held.start_rounds(now) {
            self.begin_round(index);
        }
    }

    pub(super) fn begin_round(&mut self, index: usize) {
        let (now, relay) = (self.relay_time(index), &mut self.network.relays[index]);
        let known = relay.link.recent_snapshot(now);
        if let Some((round, batch)) = relay.held.begin_round(known.as_deref(), now) {
            self.ask_room(index, Asker::Connections(round), batch);
        }
    }

    /// `reply` is `None` if the call failed.
    pub(super) fn end_round(&mut self, index: usize, round: Round, reply: Option<Reply>) {
        let (now, held) = (self.relay_time(index), &mut self.network.relays[index].held);
        let Some(Reply { outcomes, snapshot, .. }) = reply else {
            let (next, dropped) = held.fail_round(round, now);
            dropped.into_iter().for_each(|socket| self.close(socket, Self::back_off));
            return self.post(next - now, Packet::Round(index));
        };
        held.hear(&round, outcomes, now);
        let known = std::mem::replace(&mut self.network.relays[index].version, snapshot.version);
        self.measures.current.directory_calls += u32::from(known < snapshot.version);
        for (key, news) in self.network.relays[index].held.news(&snapshot, now) {
            self.tell(index, key, news, &snapshot);
        }
        match self.network.relays[index].held.end_round(round, &snapshot, now) {
            Some(next) => self.post(next - now, Packet::Round(index)),
            None => self.post(RELAY_NAP, Packet::RelayAlarm(index)),
        }
    }

    /// Gives a connection its news. A final status makes the page poll, which is what confirms a pushed token.
    fn tell(&mut self, index: usize, key: ConnectionKey, news: News, snapshot: &Rc<Snapshot>) {
        let held = &mut self.network.relays[index].held;
        if matches!(news, News::Final | News::Recycle) {
            let socket = held.remove(key).expect("a connection that has news");
            return self.close(
                socket,
                if news == News::Final {
                    |world, id| world.come_back_soon(id, 0)
                } else {
                    Self::back_off
                },
            );
        }
        let (connection, Socket(id)) = held.get(key).expect("a connection that has news");
        if let Ok(Draft { status: Status::Queued { position, eta_ms, .. }, .. }) =
            connection.draft(snapshot, &mut self.rng)
        {
            let id = *id;
            self.note_standing(id, snapshot.revision, position, eta_ms);
        }
    }

    /// Ends a connection from the relay's side. `then` is what its visitor does, if they are still there.
    fn close(&mut self, Socket(id): Socket, then: fn(&mut Self, u32)) {
        if self.visitor_mut(id).held_at.take().is_some() {
            then(self, id);
        }
    }

    /// Excuses a relay's connected visitors, and any who connect before its lost or delayed round is over.
    pub(super) fn excuse_connections(&mut self, index: usize) {
        self.network.relays[index].stuck_until = self.now + OBJECT_TIMEOUT;
        let visitors: Vec<_> =
            self.network.relays[index].held.connections().map(|socket| socket.0).collect();
        visitors.into_iter().for_each(|id| self.excuse_visitor(id));
    }

    fn relay_time(&self, index: usize) -> Instant {
        self.now + self.network.relays[index].skew
    }
}
