//! The two summaries of a Room: the snapshot for the edge, and the stats for operators.

use super::clock::Moment;
use super::entry::Entry;
use super::state::Room;
use crate::engine::base::{MINUTE, Place, Placing, Timestamp};
use crate::engine::protocol::{Outline, Pace, Snapshot, Stats, Vacancies};
use crate::engine::settings::Queueing;

/// The turnout mostly reflects about this many of the last slots given.
const SLOTS_IN_TURNOUT: f64 = 200.0;

impl Room {
    pub(super) fn snapshot(&self) -> Snapshot {
        let at = &self.moment();
        let queue = &self.line.queue;
        let ranks = &self.line.ranks;
        let admissions = self.door.admissions();
        let served = Place(queue.served_without_passes());
        let swept = self.swept_places();
        // Under `oneBrowser` every session rotates. The edge knows that, and needs no list.
        let rotating = (!at.settings().one_browser).then(|| admissions.rotating().clone());
        Snapshot {
            generation: self.event.generation,
            version: self.event.version,
            revision: self.revision,
            changed_at: self.announcement.revision,
            phase: at.phase(),
            countdown: self.countdown(at),
            opens_in: at.opens_in(),
            placing: *queue.placing(),
            issued: queue.issued(),
            ranks: ranks.ranks_after(Place(0)),
            served: served.0,
            waiting: self.waiting(),
            spare_slots: self.spare_slots(at),
            timetable: self.timetable(at),
            pace: Pace { turnout: self.turnout_without(&swept, at), ..self.door.pace(at) },
            vacancies: Vacancies {
                ranks: ranks.ranks_after(served),
                unclaimed: ranks.unclaimed_after(served),
                no_shows: self.block_of_no_shows(at),
                swept: swept.without_first(served.0),
            },
            ended: admissions.ended().clone(),
            offered: admissions.offered().clone(),
            with_pass: queue.uncalled_with_pass(),
            voided: queue.voided().clone(),
            superseded: queue.superseded().clone(),
            moved: self.moves.published().clone(),
            rotating: rotating.unwrap_or_default(),
            swept: self.sweeps.networks().collect(),
            spared: self.sweeps.tickets.published_spared(),
            is_quiet: self.peak.is_quiet(at),
            is_webhook_off: self.webhook.off_since.is_some(),
        }
    }

    /// Counts the slots that a newcomer could have. A Room asks its pool for those only when someone comes, so with nobody
    /// at the front it hopes for the best.
    fn spare_slots(&self, at: &Moment) -> u32 {
        match self.line.queue.present().len() {
            0 => self.door.own_free_slots(at),
            present => self.door.free_slots(at).saturating_sub(present),
        }
    }

    /// Estimates how many will turn up of all who have no slot yet.
    pub(super) fn expected_visitors(&self, at: &Moment) -> u32 {
        let here = self.line.queue.present().len();
        let silent = self.line.without_slot().saturating_sub(here);
        here + self.expected_of_silent(silent, self.line.queue.last() + 1, at) as u32
    }

    /// Estimates how many will turn up of the `silent` tickets just before `place`. The swept ones will not.
    pub(super) fn expected_of_silent(&self, silent: u32, place: Place, at: &Moment) -> f64 {
        let swept = self.swept_places();
        let no_shows = self.block_of_no_shows(at);
        let after_no_shows = self.line.queue.judged() + no_shows;
        let swept_ahead = swept.between(after_no_shows.0, place.previous().0);
        let tickets = f64::from(silent.saturating_sub(no_shows)) - swept_ahead;
        tickets.max(0.0) * self.turnout_without(&swept, at)
    }

    /// Says where the swept tickets are in the queue. Working out a drawn place takes ten hashes, so the entrants of a
    /// draw are taken to be spread evenly, as they are but for chance.
    fn swept_places(&self) -> Outline {
        let numbers = self.sweeps.tickets.outline();
        match self.placing() {
            Placing::Drawn(draw) => numbers.shuffled_through(draw.entrants),
            Placing::Pending | Placing::InOrder => numbers.clone(),
        }
    }

    /// Estimates the turnout among tickets that are not swept. The door's own figure counts the swept ones that it has
    /// lately passed as no-shows, so an ETA that used it would leave them out twice.
    fn turnout_without(&self, swept: &Outline, at: &Moment) -> f64 {
        let turnout = self.door.pace(at).turnout;
        let last = self.line.queue.served_without_passes();
        let start = last.saturating_sub((SLOTS_IN_TURNOUT / turnout) as u32);
        let swept = swept.between(start, last);
        if swept == 0.0 {
            return turnout;
        }
        let unclaimed = self.line.ranks.unclaimed_between(Place(start), Place(last));
        let tickets = f64::from((last - start).saturating_sub(unclaimed).max(1));
        (turnout * tickets / (tickets - swept).max(1.0)).min(1.0)
    }

    pub fn stats(&self) -> Stats {
        let at = &self.moment();
        let tally = self.door.tally;
        let joined = self.line.joined();
        let waiting = self.waiting();
        let queues_at_peak = at.settings().queueing == Queueing::AtPeak;
        let of_pool = self.door.outlook().map(|pool| (pool.pace * MINUTE as f64).round() as u32);
        let old_secret = self.webhook.former_secrets(at.now).next();
        Stats {
            joined,
            waiting,
            active: self.door.admissions().sessions(),
            admitted: tally.admitted,
            missed: tally.missed,
            released: tally.released,
            gave_up: (joined + tally.unused).saturating_sub(waiting + tally.admitted),
            offered: self.door.admissions().slots(),
            available: self.door.credits().left(),
            held: self.figures.held_connections(at.now),
            ranked: self.entry.ranked_members(),
            effective_rate_per_minute: Some(at.rate.min(of_pool.unwrap_or(u32::MAX))),
            slowed_since: self.slowed_since(),
            at_peak: queues_at_peak.then(|| !self.peak.is_quiet(at)),
            browsing: queues_at_peak.then_some(at.browsing),
            visits: (queues_at_peak || self.peak.visits_in_all > 0)
                .then_some(self.peak.visits_in_all),
            forks: tally.forks,
            webhook_off_since: self.webhook.off_since,
            old_webhook_secret_until: old_secret.map(|&(_, until)| Timestamp(until)),
            relay_calls: self.figures.telemetry().relay_calls,
            room_calls: tally.work.room_calls,
            rows_written: tally.work.rows_written,
        }
    }

    /// About how many bytes its large parts take.
    pub fn memory(&self) -> usize {
        let Entry { addresses, recent, passes, .. } = &self.entry;
        let entry = addresses.memory() + recent.memory() + passes.memory();
        self.door.memory() + entry + self.moves.memory() + self.peak.visits.memory()
    }
}
