//! Who may still be asleep because they were told to be.
//!
//! The Room never learns what sleep the edge gave a visitor. But it knows every timetable that it
//! has published, so it knows the latest wake-up that any place can have been given.

use serde::{Deserialize, Serialize};

use crate::engine::base::{Instant, Millis, Place, Placing, SECOND};
use crate::engine::protocol::{GRACE, MAX_SNAPSHOT_AGE, Snapshot, Timetable, backoff};

/// Timetables are remembered in this many steps of the longest sleep, which bounds their number.
const STEPS: Millis = 60;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sleepers {
    /// Each timetable, and the last instant at which the edge can have answered from it.
    published: Vec<(Timetable, Instant)>,
    /// Everyone from a place on may be asleep until an instant.
    promised: Vec<(Place, Instant)>,
}

impl Sleepers {
    /// Notes every sleep that the edge may give out on the strength of a reply with this snapshot.
    /// The places after `known` have joined in this reply.
    pub fn note_reply(&mut self, snapshot: &Snapshot, known: Place, now: Instant) {
        let timetable = snapshot.timetable;
        let last = Place(snapshot.issued.0);
        if let Some(countdown) = snapshot.countdown
            && snapshot.placing == Placing::Pending
        {
            if last > Place(0) {
                let sleep = MAX_SNAPSHOT_AGE + countdown.longest_sleep(timetable.poll);
                self.promise(Place(1), sleep, now);
            }
        } else if last > timetable.line {
            self.publish(timetable, now);
        }
        if known < last.min(timetable.line) {
            self.promise(known + 1, timetable.poll.soon().longest, now);
        }
    }

    fn publish(&mut self, timetable: Timetable, now: Instant) {
        let step = (timetable.poll.max_ms / STEPS).max(SECOND / 2);
        let until = now.rounded_up_to(step) + MAX_SNAPSHOT_AGE;
        match self.published.last_mut() {
            // Two timetables in one step are remembered as one that is as slow as either.
            Some((last, last_until)) if *last_until == until && last.poll == timetable.poll => {
                last.line = last.line.min(timetable.line);
                last.ms_per_place = last.ms_per_place.max(timetable.ms_per_place);
            }
            _ => self.published.push((timetable, until)),
        }
    }

    /// Notes that anyone from `first` on may have been told just now to sleep for `sleep`.
    pub fn promise(&mut self, first: Place, sleep: Millis, now: Instant) {
        let until = (now + sleep).rounded_up_to((sleep / STEPS).max(SECOND / 4));
        if !self.promised.iter().any(|&(from, to)| from <= first && to >= until) {
            self.promised.push((first, until));
        }
    }

    /// Lets everyone sleep for longer after an outage, since the edge answered from old timetables and added
    /// a backoff. It can give one last such answer as the backoff ends, with the `shortest` sleep.
    pub fn excuse(&mut self, first: Place, outage: Millis, shortest: Millis, now: Instant) {
        for (_, until) in &mut self.published {
            *until = (*until).max(now + backoff(outage));
        }
        self.promise(first, backoff(outage) + shortest, now);
    }

    /// By when everyone before `place` who polls when told will have been heard.
    pub fn awake_by(&self, place: Place) -> Instant {
        let last = place.previous();
        let published = self.published.iter().filter(|(timetable, _)| last > timetable.line);
        let published = published.map(|(timetable, until)| *until + timetable.sleep(last).longest);
        let promised =
            self.promised.iter().filter(|(first, _)| *first <= last).map(|(_, until)| *until);
        published.chain(promised).max().unwrap_or_default() + GRACE
    }

    /// How long this place may be silent from now, if a poll of its meets an isolate that does not know that it has been called.
    pub fn silence_by_old_snapshot(&self, place: Place, now: Instant) -> Millis {
        let in_use = self.published.iter().rev().take_while(|(_, until)| *until > now);
        let uncalled = in_use.filter(|(timetable, _)| place > timetable.line);
        let wakes = uncalled.map(|(timetable, until)| *until + timetable.sleep(place).longest);
        wakes.max().map_or(0, |wake| wake - now)
    }

    /// Finds the first place whose visitor may still be asleep, and forgets the sleeps that are over.
    pub fn first_asleep(&mut self, now: Instant) -> Option<Place> {
        let now = now.earlier_by(GRACE);
        self.published.retain(|(timetable, until)| now - *until < timetable.poll.max_ms);
        self.promised.retain(|(_, until)| now < *until);
        let by_timetable = |(timetable, until): &(Timetable, Instant)| {
            timetable.first_to_sleep_beyond(now - *until)
        };
        let published = self.published.iter().filter_map(by_timetable);
        published.chain(self.promised.iter().map(|(first, _)| *first)).min()
    }
}
