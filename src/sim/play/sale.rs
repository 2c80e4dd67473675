//! Plays a sale from its start to its end.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;

use super::room::with_settings;
use crate::engine::base::{Generation, SECOND, Seed, Version};
use crate::engine::protocol::Stats;
use crate::engine::room::Room;
use crate::engine::settings::{Catalog, Closure, Event, Phase};
use crate::sim::agenda::Agenda;
use crate::sim::checkers::{Checkers, Violation};
use crate::sim::far_back::FarBack;
use crate::sim::machine::Machine;
use crate::sim::measures::Measures;
use crate::sim::network::Cloud;
use crate::sim::pool_machine::PoolMachine;
use crate::sim::scenario::{START, Scenario};
use crate::sim::visitors::Visitors;
use crate::sim::world::{Happening, World};

/// Far more than the largest rehearsal has in a millisecond. Past it, something is looping.
const MAX_AT_ONE_INSTANT: u32 = 1_000_000;

/// Plays a sale to its end, or to the first broken promise.
pub fn play(scenario: &Scenario) -> Result<Measures, Violation> {
    let mut world = World::new("sale", scenario, None);
    while world.play_second() && world.checkers.violation.is_none() {}
    let (measures, violation) = world.conclude();
    violation.map_or(Ok(measures), Err)
}

/// Plays a sale to its end whatever happens, and calls `watch` after each simulated second.
/// Also returns the first promise that was broken, if any was.
pub fn play_through(
    scenario: &Scenario,
    mut watch: impl FnMut(&Measures),
) -> (Measures, Option<Violation>) {
    let mut world = World::new("sale", scenario, None);
    while world.play_second() {
        watch(&world.measures);
    }
    world.conclude()
}

impl<'a> World<'a> {
    pub(super) fn new(
        id: &str,
        scenario: &'a Scenario,
        pool: Option<&'a RefCell<PoolMachine>>,
    ) -> Self {
        let mut rng = Rng::with_seed(scenario.seed);
        let event = Event {
            given_routes: None,
            membership: None,
            id: id.parse().expect("a valid id"),
            generation: Generation(START.0),
            version: Version(START.0),
            made: Version(START.0),
            seed: Seed(std::array::from_fn(|_| rng.u8(..))),
            settings: scenario.settings.clone(),
        };
        let event = Rc::new(with_settings(&event, scenario.settings.clone(), pool));
        let pool_distance = pool.map_or(0, |_| scenario.distance(&mut rng));
        let mut world = Self {
            scenario,
            now: START,
            agenda: Agenda::default(),
            visitors: Visitors::new(scenario, &mut rng),
            far_back: FarBack::new(scenario.settings.poll),
            network: Cloud::new(scenario, &mut rng),
            machine: Machine { pool_distance, ..Machine::default() },
            pool,
            started_in_pool: 0,
            origin: scenario.origin,
            checkers: Checkers::new(scenario.seed, event.clone(), START),
            measures: Measures::default(),
            catalog: Rc::new(Catalog::new(event.version, [event.clone()], [])),
            event,
            rng,
        };
        world.create_room();
        world.schedule_arrivals();
        for (after, action) in &scenario.actions {
            world.after(*after, Happening::Action(action.clone()));
        }
        world.after(SECOND, Happening::Second);
        world
    }

    /// Returns whether the sale goes on.
    fn play_second(&mut self) -> bool {
        self.play_on();
        self.now - START < self.scenario.duration && !self.is_over()
    }

    /// Plays to the end of the second, or to a pause. Returns whether it has paused.
    pub(super) fn play_on(&mut self) -> bool {
        let mut at_this_instant = 0;
        while let Some((at, happening)) = self.agenda.pop() {
            at_this_instant = if at == self.now { at_this_instant + 1 } else { 0 };
            assert!(at_this_instant < MAX_AT_ONE_INSTANT, "time stands still at {} ms", at - START);
            self.now = at;
            match happening {
                Happening::Visit(visitor) => self.visit(visitor),
                Happening::GiveUp(visitor) => self.give_up(visitor),
                Happening::SetCookie(visitor, cookie) => self.set_cookie(visitor, *cookie),
                Happening::Glance(centre) => self.glance(centre),
                Happening::Packet(packet) => self.deliver(*packet),
                Happening::Alarm(set_for) => self.ring_alarm(set_for),
                Happening::Action(action) => self.act(action),
                Happening::Second => break,
                Happening::Pause => return true,
            }
        }
        self.close_second();
        false
    }

    pub(super) fn conclude(mut self) -> (Measures, Option<Violation>) {
        self.checkers.check_rate_used(self.measures.rate_used(), self.scenario.least_flow);
        self.measures.totals = self.machine.room.as_ref().map(Room::totals).unwrap_or_default();
        self.measures.shut_out = self.has_ended().then(|| {
            let stats = self.machine.stats();
            stats.waiting + self.scenario.size().saturating_sub(stats.joined)
        });
        self.measures.longest_idle = self.checkers.longest_idle();
        (self.measures, self.checkers.violation)
    }

    fn close_second(&mut self) {
        self.stir_the_back();
        self.load_origin();
        let stats = self.stats();
        if self.room_is_open() && stats.waiting > 0 {
            self.measures.current.allowed = f64::from(self.event.settings.rate()) / 60.0;
        }
        self.checkers.check_second(self.measures.current.room_calls);
        self.measures.current.holding_relays = self.network.holding_relays();
        self.measures.close_second(stats, self.network.take_busiest_relays());
        self.after(SECOND, Happening::Second);
    }

    pub(super) fn is_over(&self) -> bool {
        let stats = self.stats();
        self.visitors.are_done() && stats.waiting == 0 && stats.active == 0
    }

    /// Whether the event is past its end, with no operator who could open it again.
    pub(super) fn has_ended(&self) -> bool {
        self.scenario.actions.is_empty()
            && self.event.settings.phase(self.now) == Phase::Closed(Closure::Ended)
    }

    /// Returns the Room's figures. It keeps its places after the end, but nobody is waiting in them.
    fn stats(&self) -> Stats {
        let stats = self.machine.stats();
        if self.has_ended() { Stats { waiting: 0, ..stats } } else { stats }
    }
}
