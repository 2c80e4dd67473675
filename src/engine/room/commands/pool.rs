//! The Room's reports to its Pool, and what it does with the answers.
//!
//! Whoever runs the Room sends a request whenever [`Room::pool_request_due`] says so, and hands the answer to
//! [`Room::hear_pool`]. Only joins that could go straight in ever wait for one.

use super::{Caller, Moment, Room, RoomStep};
use crate::engine::base::{Instant, Place, PoolId};
use crate::engine::protocol::{Batch, Demand, PoolGrant, PoolRequest};
use crate::engine::room::clock::HEARTBEAT;
use crate::engine::room::door::admissions::PaidBy;
use crate::engine::room::door::grant::{Appetite, Grant};
use crate::engine::settings::Event;

impl Room {
    /// Returns when the next request to a Pool should be made, if there is a reason for one.
    pub fn pool_request_due(&self) -> Option<Instant> {
        let grant = self.door.grant.as_ref()?;
        let at = &self.moment();
        grant.due_at(self.door.usage(), self.appetite(at), at.now)
    }

    /// Makes a request, and says which Pool it is for. It has to be stored before it is sent, for its serial.
    pub fn pool_request(&mut self, now: Instant) -> RoomStep<Option<(PoolId, PoolRequest)>> {
        let request = |room: &mut Self, (), at: &Moment| room.make_request(at);
        self.turn(Caller::Pool, now, |_, _| (), request).map(|(request, _)| request)
    }

    /// Takes the Pool's answer to a request, which is `None` if the call has failed.
    pub fn hear_pool(
        &mut self,
        request: &PoolRequest,
        answer: Option<PoolGrant>,
        now: Instant,
    ) -> RoomStep<()> {
        let hear = |room: &mut Self, at: &Moment| {
            if let Some(grant) = room.door.grant.as_mut().filter(|it| it.awaits(request.serial)) {
                match answer {
                    Some(answer) => grant.receive(request.usage, answer),
                    None => grant.note_failure(),
                }
                grant.catch_up(at.now);
            }
        };
        self.run(Caller::Pool, now, hear).map(drop)
    }

    /// Notes that a batch is about to be handled. If its joins should wait for a grant, this returns the serial of the last
    /// request, for [`Self::has_asked_pool_since`].
    pub fn expect(&mut self, batch: &Batch, now: Instant) -> Option<u64> {
        self.door.grant.as_ref()?;
        let now = now.max(self.clock.now());
        let appetite = self.appetite(&Moment { now, ..self.moment() });
        // The Room has yet to catch up, so what its own limits allow may have grown.
        let appetite =
            Appetite { free: appetite.free.max(self.event.settings.burst()), ..appetite };
        let can_enter = self.event.settings.admits_at_once(now);
        let grant = self.door.grant.as_mut().filter(|_| can_enter)?;
        grant.expect_newcomers(batch.joins(), appetite, now).then_some(grant.serial)
    }

    /// Whether a later request than this has been answered, or has failed.
    pub fn has_asked_pool_since(&self, serial: u64) -> bool {
        self.door.grant.as_ref().is_none_or(|grant| grant.has_gone_beyond(serial))
    }

    /// Whether the event's pool, if it has one, counts its sessions.
    pub fn is_known_to_pool(&self) -> bool {
        self.door.grant.as_ref().is_none_or(|grant| grant.is_counted)
    }

    /// Follows a change of settings that is about to take effect.
    pub(in crate::engine::room) fn follow_pool(&mut self, next: &Event, at: &Moment) {
        // Slots that were given under other limits might never be able to start under these.
        if next.pool().is_some() && next.pool() != self.event.pool() {
            self.door.take_back_slots(&[PaidBy::Rate, PaidBy::Credit], &mut self.line.queue, at);
            self.door.grant.iter_mut().for_each(|grant| grant.forfeit());
        }
        if next.settings.pool != self.event.settings.pool {
            self.door.grant = Grant::of(next);
        }
    }

    /// When the alarm has to ring for the Pool's sake: to make a request that a crash has cut short, or to report the end
    /// of a session.
    pub(in crate::engine::room) fn wake_for_pool_at(&self) -> Option<Instant> {
        let (grant, now) = (self.door.grant.as_ref()?, self.clock.now());
        let for_sessions = self.door.admissions().session_ends().iter().next().map(|(end, _)| *end);
        let for_news = grant.is_out_of_date(self.door.usage()).then(|| now + HEARTBEAT);
        for_sessions.into_iter().chain(for_news).min()
    }

    fn make_request(&mut self, at: &Moment) -> Option<(PoolId, PoolRequest)> {
        let (pool, limits) = at.event.pool()?;
        let (appetite, demand) = (self.appetite(at), self.demand_on_pool(at));
        let grant = self.door.grant.as_mut()?;
        let (wanted, returned) = grant.send(grant.to_hold(appetite, at.now), at.now);
        let request = PoolRequest {
            event: at.event.id.clone(),
            version: at.event.version,
            serial: grant.serial,
            sample: std::mem::take(&mut grant.sample),
            usage: self.door.usage(),
            limits,
            demand,
            wanted,
            returned,
        };
        Some((pool.clone(), request))
    }

    fn appetite(&self, at: &Moment) -> Appetite {
        let queue = &self.line.queue;
        Appetite {
            free: self.door.own_free_slots(at),
            without_slot: self.line.without_slot(),
            is_anyone_here: queue.checked_in().next().is_some(),
            can_skip: queue.judged() > Place(queue.served_without_passes()),
            kept: at.kept_slots,
        }
    }

    fn demand_on_pool(&self, at: &Moment) -> Demand {
        let pace = self.door.pace(at);
        let opens_in = at.opens_in();
        Demand {
            share: at.settings().share(),
            visitors: opens_in.map_or(0, |_| self.expected_visitors(at)),
            opens_at: at.now + opens_in.unwrap_or(0),
            fastest: pace.allowed.min(pace.turnover),
            stay: self.door.usual_stay(at),
        }
    }
}
