//! The steps of a poll.
//!
//! 1. The edge gets a usable snapshot, unless the Room is down.
//! 2. [`Poll::begin`] answers from that snapshot, if the visitor is behind the call line.
//! 3. Otherwise the Room is asked, and [`Poll::finish`] reads its answer, or does without one.

use std::rc::Rc;

use fastrand::Rng;

use super::input::LongPoll;
use crate::engine::base::ids::{Browser, Place, Revision, TicketId};
use crate::engine::base::networks::Network;
use crate::engine::base::problem::Problem;
use crate::engine::base::time::Instant;
use crate::engine::protocol::batch::{Expiry, Op, RoomAnswer};
use crate::engine::protocol::sender::Sender;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::relay::room_link::RoomLink;
use crate::engine::standing::body::Standing;
use crate::engine::standing::draft::Draft;
use crate::engine::standing::status::Status;

#[derive(Clone, Copy, Debug)]
pub struct Poll {
    ticket: TicketId,
    sender: Sender,
}

pub enum PollStep {
    Answer(Result<Draft, Problem>),
    /// With [`Poll::op`].
    AskRoom,
}

impl Poll {
    pub fn new(ticket: TicketId) -> Self {
        Self { ticket, sender: ticket.browser().into() }
    }

    /// Tells the Room where the poll has come from, and which token came with it. In a session that rotates, a
    /// ticket alone gets only the first tokens.
    pub fn sent_with(self, token: Option<Browser>, from: Network, now: Instant) -> Self {
        let browser =
            token.filter(|it| it.moves == self.ticket.moves).unwrap_or(self.ticket.browser());
        Self { sender: Sender::of_token(browser, from, now), ..self }
    }

    pub fn begin<W>(self, link: &RoomLink<W>, now: Instant, rng: &mut Rng) -> PollStep {
        // A Room that is down will have enough to do when it returns, without everyone asking.
        if link.is_cut_off(now) {
            return PollStep::Answer(self.answer_in_outage(link, now, rng));
        }
        match link.snapshot.last().and_then(|snapshot| self.answer_from(snapshot, rng)) {
            Some(draft) => PollStep::Answer(Ok(draft)),
            None => PollStep::AskRoom,
        }
    }

    pub fn op<W>(self, link: &RoomLink<W>) -> Op {
        let is_swept = link.snapshot.last().is_some_and(|it| it.is_swept(self.ticket));
        Op::Poll(self.ticket.generation, self.ticket.number)
            .sent_from(Sender { is_swept, ..self.sender })
    }

    /// Reads the Room's answer, which is `None` if the call failed.
    pub fn finish<W>(
        self,
        answer: Option<RoomAnswer>,
        link: &RoomLink<W>,
        now: Instant,
        rng: &mut Rng,
    ) -> Result<Draft, Problem> {
        match answer {
            Some(RoomAnswer { outcome, snapshot }) => {
                Draft::of(outcome, self.ticket.number, snapshot, rng)
            }
            None => self.answer_in_outage(link, now, rng),
        }
    }

    /// `None` if only the Room can tell.
    fn answer_from(self, snapshot: &Rc<Snapshot>, rng: &mut Rng) -> Option<Draft> {
        let TicketId { generation, number, moves, has_pass, .. } = self.ticket;
        let predates_ticket = (snapshot.generation, snapshot.issued) < (generation, number);
        let status = if generation < snapshot.generation {
            Status::Expired { reason: Expiry::Reset }
        } else if predates_ticket || has_pass || snapshot.voided.contains(Place(number.0)) {
            return None;
        } else {
            let place = snapshot.place_of(number);
            match snapshot.is_uncalled(place) {
                _ if snapshot.moved.has_moved_on(place, moves) => {
                    Status::Expired { reason: Expiry::Moved }
                }
                // At the front they may have a slot to give up, or a session to go on with.
                false => return None,
                true if snapshot.is_swept(self.ticket) => {
                    Status::Expired { reason: Expiry::Blocked }
                }
                true => Status::uncalled(place, snapshot, rng),
            }
        };
        Some(Draft { status, snapshot: snapshot.clone() })
    }

    fn answer_in_outage<W>(
        self,
        link: &RoomLink<W>,
        now: Instant,
        rng: &mut Rng,
    ) -> Result<Draft, Problem> {
        let snapshot = link.snapshot.last().filter(|it| it.generation == self.ticket.generation);
        let snapshot = snapshot.ok_or_else(Problem::room_unreachable)?.clone();
        let outage = link.snapshot.outage;
        Ok(Draft {
            status: Status::during_outage(self.ticket.number, &snapshot, outage, now, rng),
            snapshot,
        })
    }
}

/// Whether a long poll, which has just been answered as a plain one, is worth holding.
#[derive(Debug, PartialEq, Eq)]
pub enum Hold {
    /// There is news already, or no more to come.
    NoNeed,
    /// The Room cannot be reached.
    NoUse,
    /// Until there is news after this revision.
    After(Revision),
}

impl Hold {
    pub fn decide<W>(
        asked: LongPoll,
        standing: &Standing,
        link: &RoomLink<W>,
        now: Instant,
    ) -> Self {
        let seen = asked.cursor.map_or(standing.revision, |cursor| cursor.min(standing.revision));
        let has_changed = link.snapshot.last().is_some_and(|it| it.changed_at > seen);
        if standing.status.next_poll().is_none() || has_changed || asked.wait == 0 {
            Self::NoNeed
        } else if link.is_cut_off(now) {
            Self::NoUse
        } else {
            Self::After(seen)
        }
    }
}
