//! The order of places, kept as a few marks and the set of people at the front.
//!
//! ```text
//!  expired      door         judged         call line            last
//!     │  late    │  overdue if  │  called, and  │  nothing known  │
//!     │          │  silent      │  maybe asleep │  of them        │
//! ```

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::claimed_ranks::ClaimedRanks;
use crate::engine::base::{Millis, Number, Place, Places, Placing};
use crate::engine::protocol::Expiry;
use crate::engine::room::clock::TurnTime;
use crate::engine::room::limits::MAX_TICKETS;

/// The late window is kept in this many steps, each rounded in the visitor's favour.
const LATE_STEPS: Millis = 32;

/// It takes this many visitors to tell how many tickets are no-shows.
pub const RECENT: u32 = 32;

/// Chance does not make a run of no-shows this many times as long as usual. A longer run is a script's
/// block of tickets, and says nothing about the people behind it.
pub const LONGEST_GAP: f64 = 8.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Queue {
    issued: Number,
    placing: Placing,
    /// The numbers, not the places, of the tickets that a block has ended, or a member's better ticket.
    voided: Places,
    /// Of those, the ones whose member has gone on with a better ticket on another device.
    #[serde(default, skip_serializing_if = "Places::is_empty")]
    superseded: Places,
    /// Places up to here that were skipped can no longer come back.
    expired: Place,
    /// Every place up to here has had a slot or been skipped.
    door: Place,
    /// Everyone up to here who polls when told has checked in by now.
    judged: Place,
    #[serde(rename = "line")]
    call_line: Place,
    /// The places that are checked in, and waiting for a slot.
    present: Places,
    /// Places beyond the door that have had a slot, because there were slots for those before them too.
    ahead: Places,
    /// Where the door stood, and when, each time that it skipped somebody.
    #[serde(rename = "passings")]
    skips: VecDeque<(Place, TurnTime)>,
    /// The places of those who have used a pass. They count as served, so the call line ignores them.
    #[serde(default, skip_serializing_if = "Places::is_empty")]
    with_pass: Places,
    /// Those of them who are checked in. They are not in `present`, and come before it.
    #[serde(default, skip_serializing_if = "Places::is_empty")]
    first: Places,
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

    pub fn superseded(&self) -> &Places {
        &self.superseded
    }

    /// Makes the ticket one more no-show, and returns its place. The reason is `Blocked` or `Moved`.
    pub fn void(&mut self, number: Number, reason: Expiry) -> Place {
        let place = self.placing.place_of(number);
        if reason == Expiry::Moved {
            self.superseded.insert(Place(number.0));
        }
        self.voided.insert(Place(number.0));
        self.check_out(place);
        place
    }

    pub fn last(&self) -> Place {
        Place(self.issued.0)
    }

    pub fn call_line(&self) -> Place {
        self.call_line
    }

    pub fn judged(&self) -> Place {
        self.judged
    }

    pub fn served(&self) -> u32 {
        self.door.0 + self.ahead.len()
    }

    /// Counts the served, less those whom a pass took from further back, since they brought nobody nearer.
    pub fn served_without_passes(&self) -> u32 {
        self.served() - self.ahead.count_shared(&self.with_pass)
    }

    /// The places with a pass that the edge would otherwise tell to go on waiting.
    pub fn uncalled_with_pass(&self) -> Places {
        let mut places = self.with_pass.clone();
        places.remove_through(self.call_line);
        places
    }

    /// Counts everyone still to get a slot: those not yet served, and those who have come back late.
    pub fn without_slot(&self, ranks: &ClaimedRanks) -> u32 {
        let back = self.present.count_through(self.door) + self.present.count_shared(&self.ahead);
        self.issued.0 - self.served() - ranks.unclaimed_after(self.door) + back + self.first.len()
    }

    pub fn present(&self) -> &Places {
        &self.present
    }

    pub fn checked_in(&self) -> impl Iterator<Item = Place> {
        self.present.iter().chain(self.first.iter())
    }

    pub fn is_checked_in(&self, place: Place) -> bool {
        self.present.contains(place) || self.first.contains(place)
    }

    pub fn has_pass(&self, place: Place) -> bool {
        self.with_pass.contains(place)
    }

    /// The position of a place that has a pass. Only others with a pass can be ahead of it.
    pub fn position_by_pass(&self, place: Place) -> Option<u32> {
        self.has_pass(place).then(|| self.first.count_through(place.previous()) + 1)
    }

    /// The position of a checked-in place among all who are checked in.
    pub fn position_at_front(&self, place: Place) -> u32 {
        let in_line = || self.first.len() + self.present.count_through(place);
        self.position_by_pass(place).unwrap_or_else(in_line)
    }

    /// Takes a place out of the line, to go first. Returns false if it has a pass already.
    pub fn give_pass(&mut self, place: Place) -> bool {
        let was_here = self.is_checked_in(place);
        let is_new = self.with_pass.insert(place);
        if is_new {
            self.serve(place);
        }
        if was_here {
            self.check_in(place);
        }
        is_new
    }

    pub fn is_served(&self, place: Place) -> bool {
        place <= self.door || self.ahead.contains(place)
    }

    pub fn is_expired(&self, place: Place) -> bool {
        place <= self.expired && !self.is_checked_in(place)
    }

    pub fn has_late_places(&self) -> bool {
        !self.skips.is_empty()
    }

    /// Notes that a visitor is at the front, and returns whether they are new there.
    pub fn check_in(&mut self, place: Place) -> bool {
        if self.has_pass(place) {
            self.first.insert(place)
        } else {
            place <= self.call_line && self.present.insert(place)
        }
    }

    /// Marks places as overdue, up to the first visitor who may be asleep. Unclaimed ranks have no
    /// visitor, so they never delay this, and they are marked only if a visitor is behind them.
    pub fn judge(&mut self, first_asleep: Option<Place>, ranks: &ClaimedRanks) {
        let last = ranks.last_ticket(self.last());
        let sleeper = first_asleep.map(|first| ranks.ticket_after(first.previous(), 1));
        self.judged = self.judged.max(sleeper.map_or(last, Place::previous).min(last));
    }

    /// Moves the door past the overdue, up to the next visitor who is here. Returns how many
    /// tickets it skipped, which leaves out ranks that nobody has claimed.
    pub fn skip_absent(&mut self, ranks: &ClaimedRanks, now: TurnTime, late: Millis) -> u32 {
        let limit =
            self.present.first().map_or(self.judged, |next| next.previous().min(self.judged));
        if limit <= self.door {
            return 0;
        }
        let door = self.door;
        let served = self.served();
        self.ahead.remove_through(limit);
        self.door = limit;
        self.close_up();

        let at = now.next_multiple_of((late / LATE_STEPS).max(1));
        self.skips.pop_back_if(|(_, earlier)| *earlier >= at);
        self.skips.push_back((limit, at));
        self.served() - served - ranks.unclaimed_between(door, self.door)
    }

    /// Takes a visitor who has fallen silent off the front. Returns whether they were there.
    pub fn check_out(&mut self, place: Place) -> bool {
        self.present.remove(place) || self.first.remove(place)
    }

    /// Picks someone with a pass, or else the next visitor who is here, provided that there are slots for
    /// them and for everyone silent before them.
    pub fn next_to_serve(&self, free_slots: u32, ranks: &ClaimedRanks) -> Option<Place> {
        let in_line =
            || self.present.first().filter(|&next| self.unserved_before(next, ranks) < free_slots);
        self.first.first().or_else(in_line)
    }

    /// Whether anyone up to `last` is checked in, or is silent and has not been skipped.
    pub fn is_anyone_waiting_through(&self, last: Place, ranks: &ClaimedRanks) -> bool {
        self.present.count_through(last) > 0
            || (last > self.door && self.unserved_before(last + 1, ranks) > 0)
    }

    /// Counts those who are still to get a slot, though a later place has had one.
    pub fn leapfrogged(&self, ranks: &ClaimedRanks) -> u32 {
        self.furthest_served().map_or(0, |last| self.unserved_before(last, ranks))
    }

    /// The last place beyond the door that has had a slot without a pass.
    fn furthest_served(&self) -> Option<Place> {
        self.ahead.iter().rfind(|&place| !self.has_pass(place))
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

    /// Finds the end of a block of no-shows. That is the first checked-in place beyond the door, if far more
    /// tickets are silent before it than between the many who have checked in behind it.
    pub fn first_after_odd_silence(&self, ranks: &ClaimedRanks) -> Option<Place> {
        let late = self.present.count_through(self.door);
        let first = self.present.nth(late)?;
        let last = self.present.last()?;
        let here = self.present.len() - late;
        let tickets = self.unserved_before(last, ranks) - self.unserved_before(first, ranks);
        let longest_by_chance = LONGEST_GAP * f64::from(tickets) / f64::from(here);
        let is_odd = f64::from(self.silent_before(first, ranks)) > longest_by_chance;
        (here >= RECENT && is_odd).then_some(first)
    }

    /// How many tickets before `place` have neither had a slot nor been skipped.
    fn unserved_before(&self, place: Place, ranks: &ClaimedRanks) -> u32 {
        let before = place.previous();
        let tickets = (before - self.door) - ranks.unclaimed_between(self.door, before);
        tickets - self.ahead.count_through(before)
    }

    /// Takes a visitor who is getting a slot off the list. Returns whether their place is newly served.
    pub fn serve(&mut self, place: Place) -> bool {
        self.check_out(place);
        let is_new = place > self.door && self.ahead.insert(place);
        self.close_up();
        is_new
    }

    /// Moves the door over the places right behind it that have had a slot already.
    fn close_up(&mut self) {
        while self.ahead.remove(self.door + 1) {
            self.door = self.door + 1;
        }
        self.judged = self.judged.max(self.door);
        self.call_line = self.call_line.max(self.door);
    }

    /// Ends the late window of those who were skipped `late` or longer ago.
    pub fn expire_late(&mut self, now: TurnTime, late: Millis) {
        while let Some((place, _)) = self.skips.pop_front_if(|(_, at)| *at + late <= now) {
            self.expired = place;
        }
    }

    /// Calls enough places that `target` people can be expected at the front, if one in `spacing` comes.
    pub fn call(&mut self, target: u32, spacing: f64, ranks: &ClaimedRanks) {
        // Places behind the call line do not stay overdue, since the edge may tell them to sleep again.
        self.judged = self.judged.min(self.call_line);
        if self.present.len() < target {
            let missing = target - self.present.count_through(self.judged);
            let gone_in =
                self.ahead.count_through(self.call_line) - self.ahead.count_through(self.judged);
            let tickets = gone_in + (f64::from(missing) * spacing) as u32;
            self.call_line = self.call_line.max(ranks.ticket_after(self.judged, tickets));
        }
    }

    /// Calls at least this many places beyond those that are judged.
    pub fn call_at_least(&mut self, places: u32) {
        self.call_line = self.call_line.max(self.judged + places);
    }

    /// Widens the stretch of called places that are not judged yet by `factor`.
    pub fn race(&mut self, factor: f64) {
        let stretch = f64::from((self.call_line - self.judged).max(1)) * factor;
        self.call_line = self.call_line.max((self.judged + stretch as u32).min(self.last()));
    }

    /// Moves the call line back so that `keep` people are left at the front, or as near as it can.
    /// Returns whether it moved.
    pub fn uncall(&mut self, keep: u32) -> bool {
        let served = self.furthest_served().unwrap_or(self.door);
        let line = self.present.nth(keep).map_or(self.call_line, Place::previous).max(served);
        self.present.remove_after(line);
        self.judged = self.judged.min(line);
        std::mem::replace(&mut self.call_line, line) != line
    }
}
