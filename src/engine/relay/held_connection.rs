//! A held connection: when its relay asks the Room on the visitor's behalf, and what it tells them.

use std::rc::Rc;

use fastrand::Rng;

use crate::engine::base::{Instant, MINUTE, Millis, Place, Placing, Problem, SECOND, TicketId};
use crate::engine::protocol::{NEAR, Op, Outcome, Sender, Snapshot, Subscription};
use crate::engine::settings::Phase;
use crate::engine::standing::Draft;

/// The time between a relay's rounds, however many held connections it has.
pub const ROUND: Millis = 250;

/// Under the 30 seconds after which the strictest proxies drop an idle request.
pub const MAX_WAIT: Millis = 25 * SECOND;

const BETWEEN_POSITIONS: Millis = 3 * SECOND;
const HEARTBEAT: Millis = 10 * SECOND;

/// A socket is closed after this many messages. Nothing shows whether it is being read, so this bounds its buffer.
const MAX_MESSAGES: u32 = 500;
const MAX_AGE: Millis = 60 * MINUTE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    None,
    /// It can go with the next round.
    Routine,
    /// The visitor has been called or has a slot, which is worth a round of its own.
    Urgent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    Nothing,
    Heartbeat,
    /// Only the position has moved, or this is the first standing, or a long poll's wait is over.
    Progress,
    Change,
    /// The wait is over, one way or another.
    Final,
    /// The connection has lived long enough, and the visitor should make another.
    Recycle,
}

#[derive(Debug)]
pub struct HeldConnection {
    pub subscription: Subscription,
    /// Cached, because a drawn place takes ten hashes to work out.
    place: Option<Place>,
    /// What the Room last said, and when.
    answer: Option<(Outcome, Instant)>,
    position: Option<u32>,
    told_at: Instant,
    messages: u32,
    /// When a long poll is answered, if nothing has changed by then.
    answer_by: Option<Instant>,
}

impl HeldConnection {
    pub fn new(subscription: Subscription, now: Instant) -> Self {
        Self {
            subscription,
            place: None,
            answer: None,
            position: None,
            told_at: now,
            messages: 0,
            answer_by: None,
        }
    }

    /// Makes a long poll, which is answered after `wait` or at a real change, and not just because its position moves.
    pub fn for_one_answer(subscription: Subscription, wait: Millis, now: Instant) -> Self {
        Self { answer_by: Some(now + wait), ..Self::new(subscription, now) }
    }

    pub fn op(&self, snapshot: &Snapshot) -> Op {
        let ticket = self.subscription.ticket_id;
        Op::Push(
            ticket.generation,
            ticket.number,
            Sender { swept_network: snapshot.swept_network(ticket), ..ticket.browser().into() },
        )
    }

    /// How soon the Room has to be asked about this visitor.
    pub fn urgency(&mut self, snapshot: &Snapshot, now: Instant) -> Urgency {
        if !self.is_for_the_room(snapshot) {
            self.answer = None;
            return Urgency::None;
        }
        let has_slot = snapshot.offered.contains(self.place(snapshot));
        match self.answer.as_ref().map(|(_, at)| *at) {
            None => Urgency::Urgent,
            Some(at) if has_slot && now - at >= ROUND => Urgency::Urgent,
            // Asks again now and then, in case the call line moved back between rounds and the Room dropped them.
            Some(at) if has_slot || now - at >= NEAR || self.may_be_swept(snapshot) => {
                Urgency::Routine
            }
            Some(_) => Urgency::None,
        }
    }

    pub fn hear(&mut self, outcome: Outcome, now: Instant) {
        self.answer = Some((outcome, now));
    }

    /// The visitor's outcome, as far as it is known.
    pub fn outcome(&self, snapshot: &Snapshot) -> Outcome {
        let ticket = self.subscription.ticket_id;
        let place = self.place.unwrap_or_else(|| snapshot.place_of(ticket.number));
        let answer = self.answer.as_ref().map(|(outcome, _)| outcome.clone());
        match (answer, Outcome::of_snapshot(snapshot, ticket, place), snapshot.phase) {
            (Some(last @ (Outcome::Admitted(_) | Outcome::Expired(_) | Outcome::Swept(_))), ..) => {
                last
            }
            (_, Some(outcome), _) => outcome,
            (.., Phase::Closed(closure)) => Outcome::Closed(closure),
            (answer, ..) => answer.unwrap_or(Outcome::Uncalled),
        }
    }

    pub fn draft(&self, snapshot: &Rc<Snapshot>, rng: &mut Rng) -> Result<Draft, Problem> {
        Draft::of(self.outcome(snapshot), self.subscription.ticket_id.number, snapshot.clone(), rng)
    }

    /// Returns what to tell the visitor now, and records that they have been told.
    pub fn news(&mut self, snapshot: &Snapshot, now: Instant) -> News {
        let is_unknown = self.answer.is_none() && self.is_for_the_room(snapshot);
        // A revision from the future, as a confused client may claim, is not waited for.
        let is_behind = snapshot.revision < self.subscription.seen && now - self.told_at < SECOND;
        if is_unknown || is_behind {
            return News::Nothing;
        }
        let position = snapshot.position(self.place(snapshot));
        let since_told = now - self.told_at;
        let news = match self.outcome(snapshot) {
            Outcome::Admitted(_) | Outcome::Expired(_) | Outcome::Swept(_) | Outcome::Closed(_) => {
                News::Final
            }
            // Only a poll can tell them why, so close the connection.
            Outcome::Refused(_) => News::Recycle,
            _ if self.messages >= MAX_MESSAGES || now - self.subscription.opened_at >= MAX_AGE => {
                News::Recycle
            }
            _ if snapshot.changed_at > self.subscription.seen => News::Change,
            _ if self.answer_by.is_some_and(|due| now < due) => return News::Nothing,
            _ if self
                .position
                .is_none_or(|told| told != position && since_told >= BETWEEN_POSITIONS) =>
            {
                News::Progress
            }
            _ if since_told >= HEARTBEAT => News::Heartbeat,
            _ => return News::Nothing,
        };
        (self.position, self.told_at, self.subscription.seen) =
            (Some(position), now, snapshot.revision);
        self.messages += 1;
        news
    }

    fn is_for_the_room(&mut self, snapshot: &Snapshot) -> bool {
        snapshot.account(self.subscription.ticket_id, self.place(snapshot)).is_none()
    }

    fn may_be_swept(&self, snapshot: &Snapshot) -> bool {
        let ticket = self.subscription.ticket_id;
        !ticket.has_pass && snapshot.swept_network(ticket).is_known()
    }

    /// Returns the visitor's place. It is kept only once it is final: a relay may still have a snapshot from before a
    /// reset, whose draw says nothing of this ticket.
    fn place(&mut self, snapshot: &Snapshot) -> Place {
        let TicketId { generation, number, .. } = self.subscription.ticket_id;
        let place = self.place.unwrap_or_else(|| snapshot.place_of(number));
        if snapshot.generation == generation && snapshot.placing != Placing::Pending {
            self.place = Some(place);
        }
        place
    }
}
