//! The truth about an event and some of its visitors, as the Notifier needs it before each send.

use super::admissions::PlaceState;
use super::{Room, Step};
use crate::engine::base::ids::Number;
use crate::engine::base::time::Instant;
use crate::engine::protocol::batch::Expiry;
use crate::engine::protocol::room::{RoomView, TurnState};

impl Room {
    /// Nobody is told to sleep by this snapshot, so unlike a visitor's call it delays no judgement.
    pub fn inspect(&mut self, numbers: &[Number], now: Instant) -> Step<RoomView> {
        self.head.tally.room_calls += 1;
        self.catch_up(now, 0);
        self.carry_on();
        self.finish(|room| RoomView {
            event: room.event.clone(),
            snapshot: room.snapshot(),
            stats: room.stats(),
            turns: numbers.iter().map(|&number| room.turn(number)).collect(),
        })
    }

    fn turn(&self, number: Number) -> TurnState {
        let place = match self.place_of(self.event.generation, number) {
            Ok(place) => place,
            Err(Expiry::Late) => return TurnState::Lapsed,
            Err(_) => return TurnState::Done,
        };
        match self.admissions.entry(place) {
            Some(PlaceState::Session(session)) if session.pushed.is_none() => TurnState::Done,
            Some(_) => TurnState::Absent,
            None if !self.head.queue.is_served(place) => TurnState::Waiting,
            None if self.is_checked_in(place) => TurnState::Back,
            None => TurnState::Absent,
        }
    }
}
