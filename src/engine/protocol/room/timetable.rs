//! How long a visitor who has not been called is told to sleep between polls.

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::engine::base::{Millis, Place, SECOND};
use crate::engine::settings::{JITTER, PollBounds, Sleep};

/// The usual sleep just behind the call line.
pub const NEAR: Millis = 5 * SECOND;

/// How late a poll may reach the Room and still be on time: timers, the network and batching.
pub const GRACE: Millis = 2_500;

/// Sleeping for a third of the time left is safe until the line moves three times as fast.
const SHARE_OF_WAIT: f64 = 1.0 / 3.0;

/// The time until the schedule next changes something, such as by making the draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Countdown {
    pub left: Millis,
    /// The length of the window after that moment, over which visitors' next polls are spread.
    pub spread: Millis,
}

impl Countdown {
    /// Picks the longest sleep, unless it would end after the spread. Then it picks one that ends within the spread.
    pub fn sleep(self, bounds: PollBounds, rng: &mut Rng) -> Millis {
        let usual = bounds.around(f64::MAX).draw(rng);
        if usual <= self.left + self.spread {
            return usual;
        }
        (self.left + rng.u64(..=self.spread)).max(bounds.min_ms)
    }

    pub fn longest_sleep(self, bounds: PollBounds) -> Millis {
        (self.left + self.spread).clamp(bounds.min_ms, bounds.max_ms)
    }
}

/// Everything that decides the sleep of a visitor who has not been called.
///
/// The edge reads it forwards, from place to sleep. The Room reads it backwards, to work out who
/// may still be asleep.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timetable {
    /// The call line. Polls from this place and earlier go to the Room.
    pub line: Place,
    /// How long the call line is expected to take to advance by one place.
    pub ms_per_place: f64,
    pub poll: PollBounds,
}

impl Timetable {
    pub fn sleep(&self, place: Place) -> Sleep {
        let until_called = f64::from(place - self.line) * self.ms_per_place;
        self.poll.around((until_called * SHARE_OF_WAIT).max(NEAR as f64))
    }

    /// The first uncalled place that may be told to sleep for more than `duration`.
    pub fn first_to_sleep_beyond(&self, duration: Millis) -> Option<Place> {
        if duration >= self.poll.max_ms {
            return None;
        }
        let first = self.line + 1;
        if self.sleep(first).longest > duration {
            return Some(first);
        }
        let sleep_per_place = self.ms_per_place * SHARE_OF_WAIT * (1.0 + JITTER);
        Some(first.max(self.line + (duration as f64 / sleep_per_place) as u32))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn timetables() -> impl Strategy<Value = Timetable> {
        (0..1000u32, 0.001..60_000.0, 200..10_000u64, 0..100_000u64).prop_map(
            |(line, ms_per_place, min_ms, spread)| Timetable {
                line: Place(line),
                ms_per_place,
                poll: PollBounds { min_ms, max_ms: min_ms + spread },
            },
        )
    }

    proptest! {
        #[test]
        fn every_sleep_is_within_the_bounds(timetable in timetables(), place: u32, seed: u64) {
            let usual = timetable.sleep(Place(place));
            for sleep in [usual, usual.widened(timetable.poll), timetable.poll.soon()] {
                let told = sleep.draw(&mut fastrand::Rng::with_seed(seed));
                prop_assert!((timetable.poll.min_ms..=timetable.poll.max_ms).contains(&told));
            }
        }

        #[test]
        fn reading_backwards_never_misses_a_sleeper(timetable in timetables(), behind in 1..100_000u32) {
            let place = timetable.line + behind;
            let first = timetable.first_to_sleep_beyond(timetable.sleep(place).longest - 1);
            prop_assert!(first.is_some_and(|first| first <= place));
        }
    }
}
