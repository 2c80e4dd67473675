//! The two summaries of a Room: the snapshot for the edge, and the stats for operators.

use super::state::Room;
use crate::engine::base::{Place, Timestamp};
use crate::engine::protocol::{Snapshot, Stats, Vacancies};
use crate::engine::settings::Queueing;

impl Room {
    pub(super) fn snapshot(&self) -> Snapshot {
        let at = &self.moment();
        let queue = &self.line.queue;
        let ranks = &self.line.ranks;
        let admissions = self.door.admissions();
        let served = Place(queue.served_without_passes());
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
            spare_slots: self.door.free_slots(at).saturating_sub(queue.present().len()),
            timetable: self.timetable(at),
            pace: self.door.pace(at),
            vacancies: Vacancies {
                ranks: ranks.ranks_after(served),
                unclaimed: ranks.unclaimed_after(served),
                no_shows: self.block_of_no_shows(at),
            },
            ended: admissions.ended().clone(),
            offered: admissions.offered().clone(),
            with_pass: queue.uncalled_with_pass(),
            voided: queue.voided().clone(),
            moved: self.moves.published().clone(),
            rotating: rotating.unwrap_or_default(),
            swept: self.sweeps.networks().collect(),
            is_quiet: self.peak.is_quiet(at),
        }
    }

    pub fn stats(&self) -> Stats {
        let at = &self.moment();
        let tally = self.door.tally;
        let joined = self.line.joined();
        let waiting = self.waiting();
        let queues_at_peak = at.settings().queueing == Queueing::AtPeak;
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
            effective_rate_per_minute: Some(at.rate),
            slowed_since: self.pacer.slowed.map(|slowed| Timestamp(slowed.since)),
            at_peak: queues_at_peak.then(|| !self.peak.is_quiet(at)),
            browsing: queues_at_peak.then_some(at.browsing),
            forks: tally.forks,
            room_calls: tally.work.room_calls,
            rows_written: tally.work.rows_written,
        }
    }
}
