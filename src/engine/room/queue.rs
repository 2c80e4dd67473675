//! The order of places, held as a few marks and the set of people at the front.
//!
//! ```text
//!  expired      door         judged           line               last
//!     │  late    │  overdue if  │  called, and  │  nothing known  │
//!     │          │  silent      │  maybe asleep │  of them        │
//! ```

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::claimed_ranks::ClaimedRanks;
use super::clock::TurnTime;
use crate::engine::base::draw::Placing;
use crate::engine::base::ids::{Number, Place};
use crate::engine::base::places::Places;
use crate::engine::base::time::Millis;

/// The bitmaps of spent tickets take up to 25 MB at this size. Past it, joins are refused.
pub const MAX_TICKETS: u32 = 100_000_000;

/// The late window is kept in this many steps, each rounded in the visitor's favour.
const LATE_STEPS: Millis = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Queue {
    issued: Number,
    placing: Placing,
    /// The numbers, not the places, of blocked members' tickets.
    voided: Places,
    /// Places up to here that were passed over can no longer come back.
    expired: Place,
    /// Every place up to here has had a slot or been passed over.
    door: Place,
    /// Anyone up to here who polls when told has checked in.
    judged: Place,
    line: Place,
    /// Checked in, and waiting for a slot.
    present: Places,
    /// Places beyond the door that have had a slot, because there was room for those before them too.
    ahead: Places,
    /// Where the door stood, and when, each time that it passed somebody over.
    passings: VecDeque<(Place, TurnTime)>,
}

impl Queue {
    pub fn issue(&mut self) -> Option<Number> {
        (self.issued.0 < MAX_TICKETS).then(|| {
            self.issued.0 += 1;
            self.issued
        })
    }

    /// Keeps the first numbers for a board's members.
    pub fn reserve(&mut self, ranks: u32) {
        self.issued = self.issued.max(Number(ranks));
    }

    pub fn issued(&self) -> Number {
        self.issued
    }

    pub fn placing(&self) -> &Placing {
        &self.placing
    }

    pub fn fix(&mut self, placing: Placing) {
        self.placing = placing;
    }

    /// Whether nobody has a place yet, because the draw or the opening is still to come.
    pub fn is_pre_queue(&self) -> bool {
        self.placing == Placing::Pending
    }

    pub fn voided(&self) -> &Places {
        &self.voided
    }

    /// Its holder becomes one more no-show. Returns their place.
    pub fn void(&mut self, number: Number) -> Place {
        let place = self.placing.place_of(number);
        self.voided.insert(Place(number.0));
        self.present.remove(place);
        place
    }

    pub fn last(&self) -> Place {
        Place(self.issued.0)
    }

    pub fn line(&self) -> Place {
        self.line
    }

    pub fn judged(&self) -> Place {
        self.judged
    }

    pub fn served(&self) -> u32 {
        self.door.0 + self.ahead.len()
    }

    /// Everyone still to get a slot: those not yet served, and those who have come back.
    pub fn without_slot(&self, ranks: &ClaimedRanks) -> u32 {
        let back = self.present.count_through(self.door) + self.present.count_shared(&self.ahead);
        self.issued.0 - self.served() - ranks.unclaimed_after(self.door) + back
    }

    pub fn present(&self) -> &Places {
        &self.present
    }

    pub fn is_served(&self, place: Place) -> bool {
        place <= self.door || self.ahead.contains(place)
    }

    pub fn is_expired(&self, place: Place) -> bool {
        place <= self.expired && !self.present.contains(place)
    }

    pub fn has_late_places(&self) -> bool {
        !self.passings.is_empty()
    }

    /// Notes that a visitor is at the front, and returns whether they are new there.
    pub fn check_in(&mut self, place: Place) -> bool {
        place <= self.line && self.present.insert(place)
    }

    /// Marks places as overdue, up to the first visitor who may be asleep. Unclaimed ranks have no
    /// visitor, so they never delay this, and they are marked only if a visitor is behind them.
    pub fn judge(&mut self, first_asleep: Option<Place>, ranks: &ClaimedRanks) {
        let last = ranks.last_holder(self.last());
        let sleeper = first_asleep.map(|first| ranks.holder_after(first.previous(), 1));
        self.judged = self.judged.max(sleeper.map_or(last, Place::previous).min(last));
    }

    /// Moves the door past the overdue, up to the next visitor who is here. Returns how many
    /// tickets it passed, which leaves out ranks that nobody has claimed.
    pub fn pass_absent(&mut self, ranks: &ClaimedRanks, now: TurnTime, late: Millis) -> u32 {
        let limit =
            self.present.first().map_or(self.judged, |next| next.previous().min(self.judged));
        if limit <= self.door {
            return 0;
        }
        let (door, served) = (self.door, self.served());
        self.ahead.remove_through(limit);
        self.door = limit;
        self.close_up();

        let at = now.next_multiple_of((late / LATE_STEPS).max(1));
        self.passings.pop_back_if(|(_, earlier)| *earlier >= at);
        self.passings.push_back((limit, at));
        self.served() - served - ranks.unclaimed_between(door, self.door)
    }

    /// Takes a visitor who has fallen silent off the front. Returns whether they were there.
    pub fn check_out(&mut self, place: Place) -> bool {
        self.present.remove(place)
    }

    /// The next visitor who is here, if there are slots for them and for everyone silent before them.
    pub fn next_in_turn(&self, free_slots: u32, ranks: &ClaimedRanks) -> Option<Place> {
        self.present.first().filter(|&next| self.unserved_before(next, ranks) < free_slots)
    }

    /// How many are still to get a slot, though a later place has had one.
    pub fn leapfrogged(&self, ranks: &ClaimedRanks) -> u32 {
        self.ahead.last().map_or(0, |last| self.unserved_before(last, ranks))
    }

    /// How many tickets before `place` are not checked in, and may yet be in time.
    pub fn silent_before(&self, place: Place, ranks: &ClaimedRanks) -> u32 {
        let unjudged = |place| {
            let here = self.present.count_through(place) - self.present.count_through(self.door);
            self.unserved_before(place + 1, ranks).saturating_sub(here)
        };
        if place <= self.judged {
            0
        } else {
            unjudged(place.previous()).saturating_sub(unjudged(self.judged))
        }
    }

    /// How many tickets before `place` have neither had a slot nor been passed over.
    fn unserved_before(&self, place: Place, ranks: &ClaimedRanks) -> u32 {
        let before = place.previous();
        let tickets = (before - self.door) - ranks.unclaimed_between(self.door, before);
        tickets - self.ahead.count_through(before)
    }

    /// Takes a visitor who is getting a slot off the list. Returns whether their place is newly served.
    pub fn serve(&mut self, place: Place) -> bool {
        self.present.remove(place);
        let is_new = place > self.door && self.ahead.insert(place);
        self.close_up();
        is_new
    }

    fn close_up(&mut self) {
        while self.ahead.remove(self.door + 1) {
            self.door = self.door + 1;
        }
        self.judged = self.judged.max(self.door);
        self.line = self.line.max(self.door);
    }

    pub fn expire_late(&mut self, now: TurnTime, late: Millis) {
        while let Some((place, _)) = self.passings.pop_front_if(|(_, at)| *at + late <= now) {
            self.expired = place;
        }
    }

    /// Calls enough places that `target` people can be expected at the front.
    pub fn call(&mut self, target: u32, spacing: f64, ranks: &ClaimedRanks) {
        // Places behind the line do not stay overdue, since the edge may tell them to sleep again.
        self.judged = self.judged.min(self.line);
        if self.present.len() < target {
            let missing = target - self.present.count_through(self.judged);
            let gone_in = self.ahead.len() - self.ahead.count_through(self.judged);
            let reach = self.judged + gone_in + (f64::from(missing) * spacing) as u32;
            self.line = self.line.max(reach).max(ranks.holder_after(self.judged, missing));
        }
    }

    /// Calls at least this many places beyond those that are judged.
    pub fn call_at_least(&mut self, places: u32) {
        self.line = self.line.max(self.judged + places);
    }

    /// Widens the stretch of called places that are not judged yet by `factor`.
    pub fn race(&mut self, factor: f64) {
        let stretch = f64::from((self.line - self.judged).max(1)) * factor;
        self.line = self.line.max((self.judged + stretch as u32).min(self.last()));
    }

    /// Moves the line back so that `keep` people are left at the front, or as near as it can.
    /// Returns whether it moved.
    pub fn uncall(&mut self, keep: u32) -> bool {
        let served = self.ahead.last().unwrap_or(self.door);
        let line = self.present.nth(keep).map_or(self.line, Place::previous).max(served);
        self.present.remove_after(line);
        self.judged = self.judged.min(line);
        std::mem::replace(&mut self.line, line) != line
    }
}
