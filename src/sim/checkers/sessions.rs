//! Cap and One session: which sessions are live, and which tickets have had theirs.

use std::collections::{BTreeMap, BTreeSet};

use super::violation::{Checked, Promise, require};
use crate::engine::base::{Instant, Place, Places, SECOND, seconds};
use crate::engine::protocol::Admission;
use crate::engine::settings::Settings;

#[derive(Default)]
pub struct Sessions {
    /// Sessions that are certainly live, each until its last token's `exp`.
    surely_live: Lives,
    /// Sessions that may be live, each until it would run out if left idle.
    maybe_live: Lives,
    /// Pushed and not yet used, with when each lapses.
    pushed: Lives,
    started: Places,
    lapsed: Places,
    ended: Places,
}

#[derive(Default)]
struct Lives {
    ends: BTreeMap<Place, Instant>,
    by_end: BTreeSet<(Instant, Place)>,
}

impl Lives {
    fn set(&mut self, place: Place, end: Instant) {
        self.remove(place);
        self.ends.insert(place, end);
        self.by_end.insert((end, place));
    }

    fn remove(&mut self, place: Place) {
        if let Some(end) = self.ends.remove(&place) {
            self.by_end.remove(&(end, place));
        }
    }

    fn pop_ended(&mut self, now: Instant) -> Option<Place> {
        let &(_, place) = self.by_end.first().filter(|(end, _)| *end <= now)?;
        self.remove(place);
        Some(place)
    }
}

impl Sessions {
    /// Lets time pass, and returns how many pushed sessions have lapsed. Each may start once more.
    pub fn advance(&mut self, now: Instant) -> u32 {
        while self.surely_live.pop_ended(now).or_else(|| self.maybe_live.pop_ended(now)).is_some() {
        }
        let mut count = 0;
        while let Some(place) = self.pushed.pop_ended(now) {
            count += 1;
            self.started.remove(place);
            if !self.lapsed.insert(place) {
                self.ended.insert(place);
            }
        }
        count
    }

    pub fn has_started(&self, place: Place) -> bool {
        self.started.contains(place)
    }

    pub fn started(&self) -> u32 {
        self.started.len()
    }

    /// Counts the sessions that are certainly live at this time.
    pub fn live(&self, now: Instant) -> u32 {
        let Lives { ends, by_end } = &self.surely_live;
        (ends.len() - by_end.iter().take_while(|(end, _)| *end <= now).count()) as u32
    }

    pub fn is_surely_under_cap(&self, settings: &Settings) -> bool {
        settings.max_active.is_none_or(|cap| self.maybe_live.ends.len() < cap as usize)
    }

    /// Notes that the Room has granted a token, and checks the Cap and One session promises.
    pub fn saw_admission(
        &mut self,
        admission: &Admission,
        settings: &Settings,
        now: Instant,
    ) -> Checked {
        let (place, live) = (admission.place, self.surely_live.ends.len());
        let is_new = self.started.insert(place);
        self.surely_live.set(place, admission.expires_at);
        let after = |count: u32| {
            (now + seconds(count.min(settings.max_session_seconds))).rounded_up_to(SECOND)
        };
        if !admission.pushed {
            self.pushed.remove(place);
            self.maybe_live.set(place, after(settings.session_seconds));
        } else if is_new {
            let end = after(settings.turn_seconds.min(settings.session_seconds));
            self.pushed.set(place, end);
            self.maybe_live.set(place, end);
        }
        require(!self.ended.contains(place), Promise::OneSession, || {
            format!("{place:?} was admitted again")
        })?;
        let is_under_cap = settings.max_active.is_none_or(|cap| live < cap as usize);
        require(!is_new || is_under_cap, Promise::Cap, || format!("{live} were live"))
    }

    /// Notes that a session was released, or was found to be over.
    pub fn saw_end(&mut self, place: Place) {
        if self.has_started(place) {
            [&mut self.surely_live, &mut self.maybe_live, &mut self.pushed]
                .into_iter()
                .for_each(|places| places.remove(place));
            self.ended.insert(place);
        }
    }
}
