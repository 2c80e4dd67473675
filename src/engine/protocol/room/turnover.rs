//! When slots are expected to come free under the cap.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::engine::base::Millis;

/// How long it takes for some numbers of slots to come free, from 1 up to as many as the cap. The times for the numbers
/// between them lie on straight lines. It is empty if the event has no cap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turnover(pub Rc<[(u32, Millis)]>);

impl Turnover {
    /// Returns the time until this many more slots have come free, if in the long run `pace` do in a millisecond.
    pub fn time_to_free(&self, slots: f64, pace: f64) -> f64 {
        let Some(&(cap, for_all)) = self.0.last().filter(|_| slots > 0.0) else {
            return slots / pace;
        };
        // Each slot that comes free is taken, and comes free again one stay later.
        let cap = f64::from(cap);
        let stay = cap / pace;
        let stays = (slots / cap).ceil() - 1.0;
        let time = self.within_cap(slots - stays * cap) + stays * stay;
        if stays > 0.0 { time.max(for_all as f64 + (stays - 1.0) * stay) } else { time }
    }

    fn within_cap(&self, slots: f64) -> f64 {
        let points = || self.0.iter().map(|&(slots, time)| (f64::from(slots), time as f64));
        let before = points().rfind(|(known, _)| *known < slots);
        let after = points().find(|(known, _)| *known >= slots);
        match before.zip(after) {
            Some(((fewer, sooner), (more, later))) => {
                sooner + (later - sooner) * (slots - fewer) / (more - fewer)
            }
            None => before.or(after).map_or(0.0, |(_, time)| time),
        }
    }
}
