//! Sets visitors aside while they are far back, and plays them again as the call line nears.

use crate::engine::base::{Millis, Place, Placing, SECOND};
use crate::engine::protocol::Timetable;
use crate::engine::relay::EDGE_CACHE;
use crate::sim::data_centres::Kept;
use crate::sim::far_back::{FarBack, into_second};
use crate::sim::visitors::NEAR_POSITION;
use crate::sim::world::{Happening, World};

/// The least time between two glances at one data centre. It is long enough for a refresh to have made its claim.
const BETWEEN_GLANCES: Millis = 50;

impl World<'_> {
    /// Stops playing a visitor who is about to sleep, if they are far back. Returns whether it did.
    pub(super) fn set_aside(&mut self, id: u32, place: Place, sleep: Millis) -> bool {
        let is_set_aside = self.scenario.abridged
            && self.machine.placing != Placing::Pending
            && self.machine.timetable.is_some_and(|timetable| is_far_back(place, &timetable));
        if is_set_aside {
            self.far_back.add(place, id, self.now, sleep);
        }
        is_set_aside
    }

    /// Stops counting a visitor among those who are set aside. Returns whether they were.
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

        let FarBack { due, tick, gap_at_a_centre, .. } = &mut self.far_back;
        let coming: f64 = due.range(..(SECOND / *tick) as usize).sum();
        let centres = self.scenario.data_centres;
        *gap_at_a_centre = SECOND as f64 * centres as f64 / coming;
        if coming > 0.0 {
            (0..centres).for_each(|centre| self.plan_glance(centre, 0));
        }
    }

    /// Plays again those whom the call line is nearing. At the event's end that is everyone, so that they hear of it.
    fn bring_forward(&mut self) {
        let Some(timetable) = self.machine.timetable else { return };
        let has_ended = self.has_ended();
        while let Some(front) = self.far_back.visitors.first_entry()
            && (has_ended || !is_far_back(*front.key(), &timetable))
        {
            let (id, first) = front.remove();
            let at = self.far_back.next_poll(first, self.now, &mut self.rng);
            self.agenda.push(at, Happening::Visit(id));
        }
    }

    /// Simulates a poll from far back. Its only effect is to look at an isolate's copies, which may start a refresh.
    pub(super) fn glance(&mut self, centre: usize) {
        let edge = self.some_edge(centre);
        self.look_at(edge, Kept::Catalog, self.now);
        if self.event_at(edge).is_some() {
            self.look_at(edge, Kept::Snapshot, self.now);
        }
        self.plan_glance(centre, BETWEEN_GLANCES);
    }

    /// Plans the first poll in this second that will find one of the data centre's notes stale.
    fn plan_glance(&mut self, centre: usize, at_least: Millis) {
        let [catalog, snapshot] = self.network.centres[centre].fetched_at;
        let fresh_for = catalog.min(snapshot) + EDGE_CACHE.fresh - self.now;
        // Polls come at random, so the wait for the next is the same from any moment.
        let wait = -self.far_back.gap_at_a_centre * (1.0 - self.rng.f64()).ln();
        let delay = fresh_for.max(at_least).saturating_add(wait as Millis);
        if delay < SECOND - into_second(self.now) {
            self.after(delay, Happening::Glance(centre));
        }
    }
}

/// Whether the place is sure to be given the longest sleep, and to have no held connection, even a few seconds from
/// now.
fn is_far_back(place: Place, timetable: &Timetable) -> bool {
    let margin = NEAR_POSITION + (5.0 * SECOND as f64 / timetable.ms_per_place) as u32;
    let nearer = timetable.line + (place - timetable.line).saturating_sub(margin);
    nearer > timetable.line && timetable.sleep(nearer).longest == timetable.poll.max_ms
}
