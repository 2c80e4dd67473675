//! Decides whether a poll needs the Room, and answers those that do not.

use std::rc::Rc;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::standing::Status;
use crate::engine::credentials::Ticket;
use crate::engine::ids::{Generation, Number, Place};
use crate::engine::message::{Expiry, Op};
use crate::engine::problem::{Code, Problem};
use crate::engine::relay::Hop;
use crate::engine::snapshot::Snapshot;
use crate::engine::time::Instant;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Poll {
    pub generation: Generation,
    pub number: Number,
}

/// A status, and the snapshot that it was worked out from.
pub type Answer = Result<(Status, Rc<Snapshot>), Problem>;

impl From<&Ticket> for Poll {
    fn from(ticket: &Ticket) -> Self {
        Self { generation: ticket.generation(), number: ticket.number() }
    }
}

impl Poll {
    pub fn op(self) -> Op {
        Op::Poll(self.generation, self.number)
    }

    /// `None` if the Room must be asked. The hop has just had its chance to refresh its snapshot.
    pub fn answer_alone<W>(self, hop: &Hop<W>, now: Instant, rng: &mut Rng) -> Option<Answer> {
        // A Room that is down will have enough to do when it returns, without everyone asking.
        if hop.is_cut_off(now) {
            return Some(self.answer_in_outage(hop, now, rng));
        }
        let snapshot = hop.snapshot.last()?;
        let predates_ticket =
            (snapshot.generation, snapshot.issued) < (self.generation, self.number);
        let status = if self.generation < snapshot.generation {
            Status::Expired { reason: Expiry::Reset }
        } else if predates_ticket || snapshot.voided.contains(Place(self.number.0)) {
            return None;
        } else {
            let place = snapshot.place_of(self.number);
            (place > snapshot.timetable.line).then(|| Status::uncalled(place, snapshot, rng))?
        };
        Some(Ok((status, snapshot.clone())))
    }

    pub fn answer_in_outage<W>(self, hop: &Hop<W>, now: Instant, rng: &mut Rng) -> Answer {
        let snapshot =
            hop.snapshot.last().filter(|snapshot| snapshot.generation == self.generation);
        let snapshot =
            snapshot.ok_or_else(|| Code::Unavailable.because("the room cannot be reached"))?;
        let outage = hop.snapshot.outage.duration(now).unwrap_or(0);
        Ok((Status::during_outage(self.number, snapshot, outage, rng), snapshot.clone()))
    }
}
