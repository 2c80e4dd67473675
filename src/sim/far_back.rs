//! Abridges a sale: visitors who are sure of the longest sleep are counted instead of played.
//!
//! Their polls grow with the square of the crowd, and do only two things: load the edge, and keep
//! its snapshots fresh. Both are reproduced here at a cost that does not depend on their number.

use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;

use super::visitors::LAG;
use super::{Happening, START, World};
use crate::engine::base::draw::Placing;
use crate::engine::base::ids::Place;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::timetable::Timetable;
use crate::engine::relay::room_link::Tier;
use crate::engine::settings::poll::{PollBounds, Sleep};

/// After this many sleeps, jitter has wiped out any trace of when a visitor began.
const SLEEPS_TO_MIX: u64 = 16;

/// Long enough for a refresh to come back from a relay.
const ROUND_TRIP: Millis = 100;

pub struct FarBack {
    /// Each visitor, and the first of their polls that was not played.
    visitors: BTreeMap<Place, (u32, Instant)>,
    /// From one of their polls to the next.
    sleep: Sleep,
    /// The polls expected in each `tick`, from the start of this second on.
    due: VecDeque<f64>,
    tick: Millis,
    /// The mean time between two of their polls at one edge.
    gap_at_an_edge: f64,
}

impl FarBack {
    pub fn new(poll: PollBounds) -> Self {
        let (told, lag) = (poll.around(f64::MAX), LAG.start.midpoint(LAG.end));
        let sleep = Sleep { shortest: told.shortest + lag, longest: told.longest + lag };
        // Whole seconds are cheaper, but would distort short sleeps.
        let tick = if sleep.shortest >= 20 * SECOND { SECOND } else { SECOND / 10 };
        let due = vec![0.0; ((sleep.longest + 2 * SECOND) / tick) as usize].into();
        Self { visitors: BTreeMap::new(), sleep, due, tick, gap_at_an_edge: f64::INFINITY }
    }

    fn add(&mut self, place: Place, id: u32, now: Instant, sleep: Millis) {
        self.visitors.insert(place, (id, now + sleep));
        self.due[((into_second(now) + sleep) / self.tick) as usize] += 1.0;
    }

    /// Moves on by a second, and returns the polls that fell in it.
    fn count_polls(&mut self) -> f64 {
        let ticks = |sleep: Millis| ((sleep + self.tick / 2) / self.tick) as usize;
        let next = ticks(self.sleep.shortest)..=ticks(self.sleep.longest);
        let spread = next.clone().count() as f64;
        let mut total = 0.0;
        for _ in 0..SECOND / self.tick {
            let polls = std::mem::take(&mut self.due[0]);
            self.due.range_mut(next.clone()).for_each(|due| *due += polls / spread);
            self.due.rotate_left(1);
            total += polls;
        }
        total
    }

    /// Takes the polls of those who have gone out of every tick alike.
    fn forget_the_gone(&mut self) {
        let left = self.visitors.len() as f64 / self.due.iter().sum::<f64>().max(1.0);
        self.due.iter_mut().for_each(|due| *due *= left);
    }

    /// When a visitor who has been sleeping and polling since `first` polls next.
    fn next_poll(&self, first: Instant, now: Instant, rng: &mut Rng) -> Instant {
        let mixed = SLEEPS_TO_MIX * self.sleep.longest + rng.u64(..self.sleep.longest);
        let mut poll = first.max(now.earlier_by(mixed));
        while poll < now {
            poll = poll + self.sleep.draw(rng);
        }
        poll
    }
}

impl World<'_> {
    /// Stops playing a visitor who is about to sleep, if they are far back. Returns whether it did.
    pub(super) fn set_aside(&mut self, id: u32, place: Place, sleep: Millis) -> bool {
        let is_set_aside = self.scenario.abridged
            && self.host.placing != Placing::Pending
            && self.host.timetable.is_some_and(|timetable| is_far_back(place, &timetable));
        if is_set_aside {
            self.far_back.add(place, id, self.now, sleep);
        }
        is_set_aside
    }

    /// Returns whether the visitor was set aside.
    pub(super) fn take_from_the_back(&mut self, place: Place) -> bool {
        self.far_back.visitors.remove(&place).is_some()
    }

    /// Counts the second that is ending, and prepares the next.
    pub(super) fn stir_the_back(&mut self) {
        if !self.scenario.abridged {
            return;
        }
        self.measures.current.polls += self.far_back.count_polls().round() as u32;
        self.bring_forward();
        self.far_back.forget_the_gone();

        let FarBack { due, tick, gap_at_an_edge, .. } = &mut self.far_back;
        let coming: f64 = due.range(..(SECOND / *tick) as usize).sum();
        let edges = self.network.edges.len();
        *gap_at_an_edge = SECOND as f64 * edges as f64 / coming;
        if coming > 0.0 {
            (0..edges).for_each(|edge| self.plan_glance(edge, 0));
        }
    }

    /// Plays again those whom the call line is nearing.
    fn bring_forward(&mut self) {
        let Some(timetable) = self.host.timetable else { return };
        while let Some(front) = self.far_back.visitors.first_entry()
            && !is_far_back(*front.key(), &timetable)
        {
            let (id, first) = front.remove();
            let at = self.far_back.next_poll(first, self.now, &mut self.rng);
            self.agenda.push(at, Happening::Visit(id));
        }
    }

    /// All that a poll from far back does to its edge: it looks at the snapshot.
    pub(super) fn glance(&mut self, edge: usize) {
        if self.look_up(edge).is_none() {
            self.send(edge, None, None);
        }
        self.plan_glance(edge, ROUND_TRIP);
    }

    /// Plans the first poll in this second that will find the edge's snapshot stale.
    fn plan_glance(&mut self, edge: usize, at_least: Millis) {
        let age = self.network.edges[edge].link.snapshot.age(self.edge_time(edge));
        let fresh_for = (Tier::Edge.cache_policy().fresh + 1).saturating_sub(age);
        // Polls come at random, so the wait for the next is the same from any moment.
        let wait = -self.far_back.gap_at_an_edge * (1.0 - self.rng.f64()).ln();
        let delay = fresh_for.max(at_least).saturating_add(wait as Millis);
        if delay < SECOND - into_second(self.now) {
            self.after(delay, Happening::Glance(edge));
        }
    }
}

fn into_second(now: Instant) -> Millis {
    (now - START) % SECOND
}

/// Whether the place is sure to be told the longest sleep, even a few seconds from now.
fn is_far_back(place: Place, timetable: &Timetable) -> bool {
    let margin = (5.0 * SECOND as f64 / timetable.ms_per_place) as u32;
    let nearer = timetable.line + (place - timetable.line).saturating_sub(margin);
    nearer > timetable.line && timetable.sleep(nearer).longest == timetable.poll.max_ms
}
