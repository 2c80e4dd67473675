//! Plays the sales of several events side by side, with one Pool between them.
//!
//! Each event has a world of its own, with its own checkers. The worlds take turns to be played for a tick, and the
//! pool's promises are checked after each round.

use std::cell::RefCell;

use fastrand::Rng;
use serde_json::json;

use crate::engine::base::{Instant, Millis, SECOND};
use crate::engine::protocol::LEASE;
use crate::sim::chance::shuffle;
use crate::sim::checkers::{PoolPromises, Violation};
use crate::sim::measures::Measures;
use crate::sim::pool_machine::{PoolMachine, TICK};
use crate::sim::scenario::{Action, PoolAction, START, Tour};
use crate::sim::world::{Happening, World};

/// Plays a tour to its end whatever happens, and calls `watch` after each simulated second. Returns each event's measures,
/// and the first promise that was broken, if any was.
pub fn play_tour(
    tour: &Tour,
    mut watch: impl FnMut(&[&Measures]),
) -> (Vec<Measures>, Option<Violation>) {
    let pool = RefCell::new(PoolMachine::new(tour.pool.clone(), START));
    let world = |(nth, sale)| World::new(&format!("event-{nth}"), sale, Some(&pool));
    let mut stage = Stage {
        tour,
        pool: &pool,
        worlds: tour.events.iter().enumerate().map(world).collect(),
        now: START,
        rng: Rng::with_seed(tour.seed),
        promises: PoolPromises::new(tour.promised.unwrap_or(tour.pool.limits)),
        counted: vec![true; tour.events.len()],
        excused_until: START,
    };
    let mut violation = None;
    while stage.now - START < tour.duration && !stage.worlds.iter().all(World::is_over) {
        for _ in 0..SECOND / TICK {
            violation = violation.or(stage.play_tick());
        }
        watch(&Vec::from_iter(stage.worlds.iter().map(|world| &world.measures)));
    }
    let (measures, own): (Vec<_>, Vec<_>) = stage.worlds.into_iter().map(World::conclude).unzip();
    (measures, violation.into_iter().chain(own.into_iter().flatten()).min_by_key(|it| it.after))
}

struct Stage<'a> {
    tour: &'a Tour,
    pool: &'a RefCell<PoolMachine>,
    worlds: Vec<World<'a>>,
    now: Instant,
    rng: Rng,
    promises: PoolPromises,
    /// For each event, whether the Pool has counted its sessions.
    counted: Vec<bool>,
    /// An event that joins brings its sessions, and what was granted before that may still be used until then.
    excused_until: Instant,
}

impl Stage<'_> {
    fn play_tick(&mut self) -> Option<Violation> {
        let tick = self.now - START..self.now - START + TICK;
        let actions = self.tour.actions.iter().filter(|(at, _)| tick.contains(at));
        let skipped: Millis = actions.map(|(_, action)| self.act(action)).sum();
        self.pool.borrow_mut().configure_if_due(self.now);
        if tick.end.is_multiple_of(SECOND) {
            self.load_origin();
        }
        self.now = self.now + TICK;
        for world in &mut self.worlds {
            world.agenda.push(self.now, Happening::Pause);
            while !world.play_on() {}
        }
        self.check(TICK + skipped)
    }

    /// Returns by how much the Pool's clock has skipped ahead.
    fn act(&mut self, action: &PoolAction) -> Millis {
        let mut pool = self.pool.borrow_mut();
        match *action {
            PoolAction::Patch(ref patch) => {
                pool.patch(patch.clone());
                self.promises.saw_limits(pool.listing.limits);
                let refresh = || Happening::Action(Action::Patch(json!({})));
                self.worlds.iter_mut().for_each(|world| world.after(0, refresh()));
                0
            }
            PoolAction::Crash { down_for, skew } => {
                let skipped = skew.saturating_sub(pool.skew);
                pool.crash(self.now + down_for, skew);
                skipped
            }
        }
    }

    /// Plays the last second's requests to the origin, which all events share.
    fn load_origin(&mut self) {
        let Some(origin) = self.worlds.first().and_then(|world| world.origin) else { return };
        let of_world = |(nth, world): (usize, &mut World)| {
            world.origins_askers(origin).into_iter().map(move |id| (nth, id))
        };
        let mut askers = Vec::from_iter(self.worlds.iter_mut().enumerate().flat_map(of_world));
        shuffle(&mut askers, &mut self.rng);
        for (served, (world, id)) in (0..).zip(askers) {
            self.worlds[world].ask_origin(id, served >= origin.capacity);
        }
    }

    fn check(&mut self, elapsed: Millis) -> Option<Violation> {
        let mut oldest = self.pool.borrow().told.limits.version;
        let mut started = 0;
        for (world, counted) in self.worlds.iter_mut().zip(&mut self.counted) {
            started += std::mem::take(&mut world.started_in_pool);
            let limits = world.event.pool().map(|(_, limits)| limits);
            oldest = limits.map_or(oldest, |limits| oldest.min(limits.version));
            let is_known = world.machine.room.as_ref().map_or(*counted, |it| it.is_known_to_pool());
            if !std::mem::replace(counted, limits.is_some() && is_known) && *counted {
                self.excused_until = self.now + LEASE + SECOND;
            }
        }
        let live = || {
            let counted = self.worlds.iter().zip(&self.counted).filter(|(_, counted)| **counted);
            let live = counted.map(|(world, _)| world.checkers.live(self.now + world.machine.skew));
            if self.now < self.excused_until { 0 } else { live.sum() }
        };
        let (promise, detail) = self.promises.check(elapsed, started, live).err().unzip();
        self.promises.saw_oldest(oldest);
        Some(Violation {
            promise: promise?,
            seed: self.tour.seed,
            after: self.now - START,
            detail: detail?,
        })
    }
}
