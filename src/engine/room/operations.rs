//! The Room's answers to operators.

use serde::{Deserialize, Serialize};

use super::admissions::PlaceState;
use super::deadlines::Expiring;
use super::ranks::FrozenRanks;
use super::{Room, Step, Tally};
use crate::engine::base::ids::{Generation, Place};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{DAY, Instant};
use crate::engine::protocol::batch::Expiry;
use crate::engine::protocol::room::{AdmitOrder, Operation, Report, Stats};

/// Idempotency keys are kept for a day. Past this many, the oldest go sooner.
const MAX_RECEIPTS: u32 = 10_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AdmitReceipt {
    order: AdmitOrder,
    until: Instant,
}

impl Expiring for AdmitReceipt {
    fn deadline(&self) -> u64 {
        self.until.0
    }
}

impl Room {
    pub fn operate(&mut self, operation: Operation, now: Instant) -> Step<Result<Report, Problem>> {
        self.head.tally.room_calls += 1;
        self.catch_up(now, 0);
        self.review();
        let done = match operation {
            Operation::Stats => Ok(()),
            Operation::Consider(settings) => self.check_reordering(&settings),
            Operation::Hold(generation, place, duration) => match self.session(generation, place) {
                Ok(session) => {
                    self.hold(place, session, duration);
                    Ok(())
                }
                Err(_) => Err(Code::UnknownSession.because("no live session has that `sid`")),
            },
            Operation::Admit { order, idempotency_key } => self.take_order(order, idempotency_key),
            Operation::Release(generation, place) => self.release_by_operator(generation, place),
        };
        self.give_slots();
        self.move_line();
        self.note_sleepers(self.head.queue.last());
        self.finish(|room| {
            done.map(|()| Report {
                stats: room.stats(),
                telemetry: room.observed.totals.clone(),
                snapshot: room.snapshot(),
            })
        })
    }

    pub fn stats(&self) -> Stats {
        let Tally { admitted, missed, released, room_calls, rows_written } = self.head.tally;
        Stats {
            joined: self.joined(),
            waiting: self.waiting(),
            active: self.admissions.sessions(),
            admitted,
            missed,
            released,
            offered: self.admissions.slots(),
            available: self.head.allowance.credits.left(),
            held: self.observed.held(self.now()),
            ranked: self.roll().and_then(FrozenRanks::members),
            room_calls,
            rows_written,
        }
    }

    /// Whether the place has a slot or a session.
    pub fn has_slot(&self, place: Place) -> bool {
        matches!(
            self.admissions.entry(place),
            Some(PlaceState::Slot { .. } | PlaceState::Session(_))
        )
    }

    pub fn is_checked_in(&self, place: Place) -> bool {
        self.head.queue.present().contains(place)
    }

    fn take_order(&mut self, order: AdmitOrder, key: Option<String>) -> Result<(), Problem> {
        if let Some(key) = key {
            match self.receipts.get(&key) {
                Some(receipt) if receipt.order == order => return Ok(()),
                Some(_) => {
                    let detail = "that Idempotency-Key was used for a different order";
                    return Err(Code::IdempotencyKeyReused.because(detail));
                }
                None if self.receipts.len() >= MAX_RECEIPTS => {
                    drop(self.receipts.pop_due(u64::MAX))
                }
                None => {}
            }
            self.receipts.insert(key, AdmitReceipt { order, until: self.now() + DAY });
        }
        self.head.allowance.credits.order(order, self.head.clock.now());
        Ok(())
    }

    /// Releasing a session that is already over succeeds, so that a retry is safe.
    fn release_by_operator(&mut self, generation: Generation, place: Place) -> Result<(), Problem> {
        self.release(generation, place);
        let is_over = generation == self.event.generation
            && self.admissions.expiry(place) == Some(Expiry::SessionEnded);
        if is_over || generation < self.event.generation {
            Ok(())
        } else {
            Err(Code::UnknownSession.because("this event has had no session with that `sid`"))
        }
    }
}
