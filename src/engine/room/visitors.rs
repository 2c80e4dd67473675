//! The Room's answers to visitors: joins, polls, renewals and leaves.

use super::admissions::{PlaceState, Session};
use super::call_line::{Ahead, MAX_FRONT, wait_at_front, wait_for_resume};
use super::members::{Member, Members};
use super::moment::Moment;
use super::state::Room;
use super::turn::{Caller, RoomStep};
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::{Generation, Number, Place, Subject};
use crate::engine::base::storage::Table;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::batch::{Address, Admission, Batch, Op, Outcome, Refusal, Reply};
use crate::engine::settings::state::Phase;

/// Late visitors cannot be sent back behind the line, so their number needs a bound of its own.
/// Past it they are told to poll again, without being checked in.
const MAX_PRESENT: u32 = 3 * MAX_FRONT;

impl Room {
    /// Answers a batch. Everyone in it is seen before any slot is given, so its order does not matter.
    pub fn handle(
        &mut self,
        batch: &Batch,
        table: &impl Table,
        now: Instant,
    ) -> Result<RoomStep<Reply>, Failure> {
        self.members = Members::read(batch.ops.iter().filter_map(Op::member), table)?;
        let step = self.turn(
            Caller::Visitors(batch),
            now,
            |room, at| batch.ops.iter().for_each(|op| room.see(op, at)),
            |room, (), at| batch.ops.iter().map(|op| room.answer(op, at)).collect(),
        );
        Ok(step.map(|(outcomes, snapshot)| Reply { outcomes, snapshot, age: 0 }))
    }

    /// Notes who has come to the front, and who has left.
    fn see(&mut self, op: &Op, at: &Moment) {
        let soon = at.settings().poll.soon().longest;
        match *op {
            Op::Poll(generation, number) => self.check_in(generation, number, soon, at),
            Op::Push(generation, number) => {
                self.check_in(generation, number, at.held_silence(), at)
            }
            Op::Leave(generation, place) if generation == self.event.generation => {
                self.door.release(place, &mut self.estimates, at)
            }
            _ => {}
        }
    }

    fn answer(&mut self, op: &Op, at: &Moment) -> Outcome {
        let outcome = match *op {
            Op::Join => Ok(self.join(None, None, at)),
            Op::JoinAs(ref joiner) => Ok(match &joiner.subject {
                Some(subject) => self.join_as_member(subject, joiner.address, at),
                None => self.join(joiner.address, None, at),
            }),
            Op::Poll(generation, number) | Op::Push(generation, number) => self
                .place_of(generation, number)
                .map(|place| self.poll(number, place, matches!(op, Op::Push(..)), at)),
            Op::Renew(generation, place) => self
                .session(generation, place)
                .map(|session| admitted(place, self.door.extend(place, session, at), at)),
            Op::Check(generation, place) | Op::Leave(generation, place) => {
                self.session(generation, place).map(|session| self.confirm(place, session, at))
            }
        };
        outcome.unwrap_or_else(Outcome::Expired)
    }

    /// Notes that a visitor is here, and will be heard again within `silence`.
    fn check_in(&mut self, generation: Generation, number: Number, silence: Millis, at: &Moment) {
        let Ok(place) = self.place_of(generation, number) else { return };
        let needs_slot = matches!(self.state_of(place), None | Some(PlaceState::Missed { .. }));
        let is_closed = matches!(at.phase(), Phase::Closed(_));
        if needs_slot
            && !is_closed
            && self.queue.present().len() < MAX_PRESENT
            && self.queue.check_in(place)
        {
            self.door.clear(place);
            self.estimates.saw_check_in();
        }
        if self.is_checked_in(place) {
            self.door.hear(place, silence, at);
        }
    }

    /// A member has one live place. They get a new one only when the last is over.
    fn join_as_member(
        &mut self,
        subject: &Subject,
        address: Option<Address>,
        at: &Moment,
    ) -> Outcome {
        let member = self.members.get(subject).unwrap_or_default();
        let sessions = self.sessions_of(member);
        let max_sessions = at.settings().invites.as_ref().and_then(|invites| invites.max_sessions);
        match member.number {
            _ if member.blocked => Outcome::Refused(Refusal::Blocked),
            Some(number) if self.place_of(self.event.generation, number).is_ok() => {
                Outcome::Returned(number)
            }
            _ if max_sessions.is_some_and(|max| sessions >= max) => {
                Outcome::Refused(Refusal::SessionLimit)
            }
            _ => {
                let outcome = self.join(address, self.rank_of(member), at);
                if let number @ Some(_) = outcome.number() {
                    self.members.set(
                        subject.clone(),
                        Member { number, earlier_sessions: sessions, ..member },
                    );
                }
                outcome
            }
        }
    }

    fn join(&mut self, address: Option<Address>, rank: Option<Place>, at: &Moment) -> Outcome {
        match at.phase() {
            Phase::Closed(closure) => return Outcome::Closed(closure),
            Phase::Scheduled => return Outcome::TooEarly,
            _ if self.is_order_pending() => return Outcome::Refused(Refusal::OrderPending),
            _ => {}
        }
        if let Some((address, limit)) = address.zip(at.settings().joins_per_minute_per_ip)
            && !self.addresses.try_count(address, limit, at.now)
        {
            return Outcome::Refused(Refusal::TooManyJoins);
        }

        let has_free_slot = self.queue.without_slot(&self.claimed_ranks) < self.door.free_slots(at);
        let is_alone = self.waiting() == 0;
        let claimed = rank.and_then(|rank| self.claim(rank, at));
        let issue =
            || self.queue.issue().inspect(|&it| self.logbook.note_arrival(it, is_alone, at.now));
        match claimed.or_else(issue) {
            Some(number) if has_free_slot => Outcome::JoinedAtFront(number),
            Some(number) => Outcome::Joined(number),
            None => Outcome::Refused(Refusal::OutOfTickets),
        }
    }

    /// Whether a join has to wait: the ranks are still being read, or a change is on its way that
    /// was allowed only because nobody had joined, or because the draw had not been made.
    fn is_order_pending(&self) -> bool {
        self.frozen_ranks().is_some_and(|ranks| ranks.members().is_none())
            || (self.awaited_version.is_some() && (self.joined() == 0 || self.are_places_due()))
    }

    /// Gives a member their rank as their number, unless it has been used or was passed too long ago.
    fn claim(&mut self, rank: Place, at: &Moment) -> Option<Number> {
        if self.queue.is_expired(rank) || !self.claimed_ranks.claim(rank) {
            return None;
        }
        if self.queue.served() == 0 {
            self.estimates.expect_spacing(self.claimed_ranks.spacing());
        }
        // While the rank was unclaimed it may have been marked as overdue. So joining checks them in, or
        // failing that gives them time for a first poll.
        let soon = at.settings().poll.soon().longest;
        self.check_in(self.event.generation, Number(rank.0), soon, at);
        if !self.is_checked_in(rank) {
            self.sleepers.promise(rank, soon, at.now);
        }
        Some(Number(rank.0))
    }

    fn poll(&mut self, number: Number, place: Place, is_pushed: bool, at: &Moment) -> Outcome {
        let bounds = at.settings().poll;
        let outcome = match (self.state_of(place), at.phase()) {
            (Some(PlaceState::Session(session)), _) if is_pushed => admitted(place, session, at),
            (Some(PlaceState::Session(session)), _) => self.confirm(place, session, at),
            (_, Phase::Closed(closure)) => Outcome::Closed(closure),
            (Some(PlaceState::Slot { paid_by, .. }), Phase::Open) => {
                match self.door.collect(place, paid_by, is_pushed, &mut self.estimates, at) {
                    Some(session) => {
                        self.logbook.note_wait(number, at.now);
                        admitted(place, session, at)
                    }
                    None => Outcome::CheckedIn { eta: Some(bounds.min_ms), sleep: bounds.soon() },
                }
            }
            (Some(PlaceState::Slot { .. }), _) => wait_for_resume(at),
            _ if self.is_checked_in(place) => {
                wait_at_front(self.ahead_of(place, at), self.door.pace(&self.estimates, at), at)
            }
            _ => Outcome::Uncalled,
        };
        if let Outcome::CheckedIn { sleep, .. } = outcome {
            self.door.hear(place, if is_pushed { at.held_silence() } else { sleep.longest }, at);
        }
        outcome
    }

    fn ahead_of(&self, place: Place, at: &Moment) -> Ahead {
        let is_stalled = self.door.free_slots(at) > 0;
        Ahead {
            position: self.queue.present().count_through(place),
            silent: self.queue.silent_before(place, &self.claimed_ranks),
            stall: is_stalled.then(|| (self.sleepers.awake_by(place) - at.now).max(SECOND)),
            earned: self.door.allowance().slots.level(),
        }
    }

    /// Makes a pushed session a full one, now that its holder has shown up. It extends no other.
    fn confirm(&mut self, place: Place, session: Session, at: &Moment) -> Outcome {
        let is_pushed = session.pushed.is_some();
        admitted(place, if is_pushed { self.door.extend(place, session, at) } else { session }, at)
    }
}

fn admitted(place: Place, session: Session, at: &Moment) -> Outcome {
    let issued_at = Instant::from_unix(at.now.unix());
    let expires_at = (issued_at + at.settings().token_life()).min(session.ends_at);
    Outcome::Admitted(Admission { place, issued_at, expires_at, pushed: session.pushed.is_some() })
}
