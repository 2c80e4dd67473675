//! The truth about an event and some of its visitors, as the Notifier needs it before each send.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::roster::Entry;
use super::{Room, Step};
use crate::engine::directory::Event;
use crate::engine::ids::Number;
use crate::engine::message::{Expiry, Stats};
use crate::engine::snapshot::Snapshot;
use crate::engine::time::Instant;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sight {
    pub event: Rc<Event>,
    pub snapshot: Rc<Snapshot>,
    pub stats: Stats,
    /// One for each number that was asked about, in order.
    pub lots: Vec<Lot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Lot {
    /// Their turn has not come.
    Waiting,
    /// Their turn has come, and they have not taken it.
    Absent,
    /// They missed their turn, and have come back.
    Back,
    /// They stayed away for too long.
    Lapsed,
    /// They are in or have been, or their ticket is void.
    Done,
}

impl Room {
    /// Nobody is told to sleep by this snapshot, so unlike a visitor's call it delays no judgement.
    pub fn inspect(&mut self, numbers: &[Number], now: Instant) -> Step<Sight> {
        self.head.tally.room_calls += 1;
        self.catch_up(now, 0);
        self.carry_on();
        self.finish(|room| Sight {
            event: room.event.clone(),
            snapshot: room.snapshot(),
            stats: room.stats(),
            lots: numbers.iter().map(|&number| room.lot(number)).collect(),
        })
    }

    fn lot(&self, number: Number) -> Lot {
        let place = match self.place_of(self.event.generation, number) {
            Ok(place) => place,
            Err(Expiry::Late) => return Lot::Lapsed,
            Err(_) => return Lot::Done,
        };
        match self.roster.entry(place) {
            Some(Entry::Session(session)) if session.pushed.is_none() => Lot::Done,
            Some(_) => Lot::Absent,
            None if !self.head.queue.is_served(place) => Lot::Waiting,
            None if self.is_checked_in(place) => Lot::Back,
            None => Lot::Absent,
        }
    }
}
