//! Decides whether a poll needs the Room, and answers those that do not.

use std::rc::Rc;

use fastrand::Rng;

use crate::engine::base::ids::{Place, TicketId};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Instant;
use crate::engine::credentials::ticket::Ticket;
use crate::engine::protocol::batch::{Expiry, Op};
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::relay::room_link::RoomLink;
use crate::engine::standing::status::Status;

/// A status, and the snapshot that it was worked out from.
pub type Answer = Result<(Status, Rc<Snapshot>), Problem>;

impl From<&Ticket> for TicketId {
    fn from(ticket: &Ticket) -> Self {
        Self { generation: ticket.generation(), number: ticket.number() }
    }
}

impl TicketId {
    pub fn op(self) -> Op {
        Op::Poll(self.generation, self.number)
    }

    /// `None` if the Room must be asked. The hop has just had its chance to refresh its snapshot.
    pub fn answer_alone<W>(
        self,
        link: &RoomLink<W>,
        now: Instant,
        rng: &mut Rng,
    ) -> Option<Answer> {
        // A Room that is down will have enough to do when it returns, without everyone asking.
        if link.is_cut_off(now) {
            return Some(self.answer_in_outage(link, now, rng));
        }
        let snapshot = link.snapshot.last()?;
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

    pub fn answer_in_outage<W>(self, link: &RoomLink<W>, now: Instant, rng: &mut Rng) -> Answer {
        let snapshot =
            link.snapshot.last().filter(|snapshot| snapshot.generation == self.generation);
        let snapshot =
            snapshot.ok_or_else(|| Code::Unavailable.because("the room cannot be reached"))?;
        let outage = link.snapshot.outage.duration(now).unwrap_or(0);
        Ok((Status::during_outage(self.number, snapshot, outage, rng), snapshot.clone()))
    }
}
