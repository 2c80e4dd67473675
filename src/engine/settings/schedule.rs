//! When an event takes joins, fixes places, opens and closes.

use serde::{Deserialize, Serialize};

use super::{Settings, State, invalid};
use crate::engine::ids::BoardId;
use crate::engine::problem::Problem;
use crate::engine::snapshot::{Closure, Phase};
use crate::engine::time::{Instant, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Order {
    Fifo,
    Draw,
    Ranked,
}

/// How a ranked event orders members with equal scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ties {
    Board,
    Draw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum OnSoldOut {
    Close,
    Pause,
}

impl Settings {
    pub fn phase(&self, now: Instant) -> Phase {
        let is_before = |time: Option<Timestamp>| time.is_some_and(|time| now < time.0);
        if self.state == State::Closed || self.closes_at.is_some_and(|time| now >= time.0) {
            Phase::Closed(Closure::Ended)
        } else if self.stock == Some(0) && self.on_sold_out == OnSoldOut::Close {
            Phase::Closed(Closure::SoldOut)
        } else if is_before(self.pre_queue_at) {
            Phase::Scheduled
        } else if is_before(self.opens_at) {
            Phase::Early
        } else if self.is_paused() {
            Phase::Paused
        } else {
            Phase::Open
        }
    }

    pub fn is_paused(&self) -> bool {
        self.state == State::Paused
            || (self.stock == Some(0) && self.on_sold_out == OnSoldOut::Pause)
    }

    /// The end of the pre-queue. An event with no opening time has fixed places from the start.
    pub fn places_fixed_at(&self) -> Instant {
        self.draw_at.or(self.opens_at).map_or(Instant(0), |time| time.0)
    }

    /// The next time at which something happens by the clock alone.
    pub fn next_change(&self, now: Instant) -> Option<Instant> {
        self.times().into_iter().filter_map(|(_, time)| Some(time?.0)).find(|&time| time > now)
    }

    fn times(&self) -> [(&'static str, Option<Timestamp>); 4] {
        [
            ("preQueueAt", self.pre_queue_at),
            ("drawAt", self.draw_at),
            ("opensAt", self.opens_at),
            ("closesAt", self.closes_at),
        ]
    }

    /// The first setting that would give people other places under `next`, if there is one.
    pub fn reordered_by(&self, next: &Self) -> Option<&'static str> {
        let is_drawn = |it: &Self| it.ties == Some(Ties::Draw);
        let differences = [
            ("order", self.order != next.order),
            ("board", self.board != next.board),
            ("ties", is_drawn(self) != is_drawn(next)),
        ];
        differences.into_iter().find_map(|(field, differs)| differs.then_some(field))
    }

    /// The board that a ranked event copies, and when.
    pub fn ranks_from(&self) -> Option<(&BoardId, Option<Timestamp>)> {
        Some((self.board.as_ref()?, self.pre_queue_at))
    }

    pub(super) fn check_order(&self) -> Result<(), Problem> {
        match (self.order == Order::Ranked, &self.board) {
            (true, None) => Err(invalid("board", "is required with the order ranked")),
            (true, _) if self.invites.is_none() => {
                Err(invalid("invites", "is required with the order ranked, to tell who is who"))
            }
            (false, Some(_)) => Err(invalid("board", "goes only with the order ranked")),
            (false, _) if self.ties == Some(Ties::Draw) => {
                Err(invalid("ties", "goes only with the order ranked"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_schedule(&self) -> Result<(), Problem> {
        let given: Vec<_> =
            self.times().into_iter().filter_map(|(field, time)| Some((field, time?))).collect();
        for pair in given.windows(2) {
            let [(earlier, from), (later, to)] = *pair else { continue };
            if to < from || (to == from && later == "closesAt") {
                return Err(invalid(later, format!("must come after {earlier}, which is {from}")));
            }
        }
        let has_pre_queue =
            self.pre_queue_at.is_some() || self.draw_at.is_some() || self.order != Order::Fifo;
        if has_pre_queue && self.opens_at.is_none() {
            return Err(invalid(
                "opensAt",
                "is required with preQueueAt, drawAt, or an order other than fifo",
            ));
        }
        Ok(())
    }
}
