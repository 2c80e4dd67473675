//! The Room's answers to visitors.

use super::Room;
use super::admissions::{PlaceState, Session};
use super::call_line::MAX_FRONT;
use super::members::Recalled;
use crate::engine::base::ids::{Generation, Number, Place};
use crate::engine::base::time::{Instant, Millis, seconds};
use crate::engine::protocol::batch::{Address, Admission, Expiry, Op, Outcome, Refusal};
use crate::engine::protocol::timetable::NEAR;
use crate::engine::settings::poll::Sleep;
use crate::engine::settings::state::Phase;

/// Late visitors cannot be sent back behind the line, so their number needs a bound of its own.
/// Past it they are told to poll again, without being checked in.
const MAX_PRESENT: u32 = 3 * MAX_FRONT;

impl Room {
    pub(super) fn check_in(&mut self, generation: Generation, number: Number) {
        let Ok(place) = self.place_of(generation, number) else { return };
        let needs_slot =
            matches!(self.admissions.entry(place), None | Some(PlaceState::Missed { .. }));
        let is_closed = matches!(self.phase(), Phase::Closed(_));
        if needs_slot
            && !is_closed
            && self.head.queue.present().len() < MAX_PRESENT
            && self.head.queue.check_in(place)
        {
            self.admissions.clear(place);
            self.head.estimates.saw_check_in();
        }
    }

    pub(super) fn release(&mut self, generation: Generation, place: Place) {
        if let Ok(session) = self.session(generation, place) {
            self.admissions.set(place, PlaceState::Ended { tokens_until: session.ends_at });
            self.head.estimates.saw_stay(self.now() - session.started_at);
            self.head.tally.released += 1;
        }
    }

    pub(super) fn answer(&mut self, op: &Op, recalled: &Recalled) -> Outcome {
        let outcome = match *op {
            Op::Join => Ok(self.join(None, None)),
            Op::JoinAs(ref joiner) => Ok(match &joiner.subject {
                Some(subject) => self.join_as_member(subject, recalled, |room, rank| {
                    room.join(joiner.address, rank)
                }),
                None => self.join(joiner.address, None),
            }),
            Op::Poll(generation, number) | Op::Push(generation, number) => self
                .place_of(generation, number)
                .map(|place| self.poll(number, place, matches!(op, Op::Push(..)))),
            Op::Renew(generation, place) => self.session(generation, place).map(|session| {
                let session = self.extend(place, session);
                self.admit(place, session)
            }),
            Op::Check(generation, place) | Op::Leave(generation, place) => {
                self.session(generation, place).map(|session| self.confirm(place, session))
            }
        };
        outcome.unwrap_or_else(Outcome::Expired)
    }

    /// The ticket's place, if the ticket is still good for something.
    pub(super) fn place_of(&self, generation: Generation, number: Number) -> Result<Place, Expiry> {
        if generation != self.event.generation || number > self.head.queue.issued() {
            return Err(Expiry::Reset);
        }
        if self.head.queue.voided().contains(Place(number.0)) {
            return Err(Expiry::Blocked);
        }
        let place = self.head.queue.placing().place_of(number);
        let too_late = self.head.queue.is_expired(place) && self.admissions.entry(place).is_none();
        self.admissions.expiry(place).or(too_late.then_some(Expiry::Late)).map_or(Ok(place), Err)
    }

    pub(super) fn session(&self, generation: Generation, place: Place) -> Result<Session, Expiry> {
        match self.admissions.entry(place) {
            _ if generation != self.event.generation => Err(Expiry::Reset),
            Some(PlaceState::Session(session)) => Ok(session),
            _ => Err(Expiry::SessionEnded),
        }
    }

    fn join(&mut self, address: Option<Address>, rank: Option<Place>) -> Outcome {
        match self.phase() {
            Phase::Closed(closure) => return Outcome::Closed(closure),
            Phase::Scheduled => return Outcome::TooEarly,
            _ if self.roll().is_some_and(|roll| !roll.is_complete) => {
                return Outcome::Refused(Refusal::RanksPending);
            }
            _ => {}
        }
        if let Some((address, limit)) = address.zip(self.settings().joins_per_minute_per_ip)
            && !self.addresses.try_count(address, limit, self.now())
        {
            return Outcome::Refused(Refusal::TooManyJoins);
        }

        let (has_room, is_alone) =
            (self.head.queue.waiting(&self.claims) < self.free_slots(), self.waiting() == 0);
        let claimed = rank.and_then(|rank| self.claim(rank));
        let issue =
            || self.head.queue.issue().inspect(|&number| self.note_arrival(number, is_alone));
        match claimed.or_else(issue) {
            Some(number) if has_room => Outcome::JoinedAtFront(number),
            Some(number) => Outcome::Joined(number),
            None => Outcome::Refused(Refusal::Full),
        }
    }

    fn poll(&mut self, number: Number, place: Place, is_pushed: bool) -> Outcome {
        let poll = self.settings().poll;
        match (self.admissions.entry(place), self.phase()) {
            (Some(PlaceState::Session(session)), _) if is_pushed => self.admit(place, session),
            (Some(PlaceState::Session(session)), _) => self.confirm(place, session),
            (_, Phase::Closed(closure)) => Outcome::Closed(closure),
            (Some(PlaceState::Slot { basis, .. }), Phase::Open) => {
                match self.collect(place, basis, is_pushed) {
                    Some(session) => {
                        self.note_wait(number);
                        self.admit(place, session)
                    }
                    None => Outcome::CheckedIn { eta: Some(poll.min_ms), sleep: poll.soon() },
                }
            }
            (Some(PlaceState::Slot { basis, .. }), _) => {
                // They are here, so they get a whole turn when the event resumes.
                self.offer(place, basis);
                Outcome::CheckedIn { eta: None, sleep: self.sleep_of(NEAR as f64) }
            }
            _ if self.head.queue.present().contains(place) => self.wait_at_front(place),
            _ => Outcome::Uncalled,
        }
    }

    /// The holder has shown up, which makes a pushed session a full one. It extends no other.
    fn confirm(&mut self, place: Place, session: Session) -> Outcome {
        let session = if session.pushed.is_some() { self.extend(place, session) } else { session };
        self.admit(place, session)
    }

    fn admit(&self, place: Place, session: Session) -> Outcome {
        let issued_at = Instant::from_unix(self.now().unix());
        let expires_at = (issued_at + self.settings().token_life()).min(session.ends_at);
        Outcome::Admitted(Admission {
            place,
            issued_at,
            expires_at,
            pushed: session.pushed.is_some(),
        })
    }

    /// At the front the Room knows just how many are ahead, so it can aim the next poll.
    fn wait_at_front(&self, place: Place) -> Outcome {
        let Some(opens_in) = self.opens_in() else {
            return Outcome::CheckedIn { eta: None, sleep: self.sleep_of(NEAR as f64) };
        };
        let rank = self.head.queue.present().count_through(place);
        let (pace, has_rate) = (self.pace(), self.settings().rate_per_minute > 0);
        let earned =
            if has_rate && rank <= pace.free { self.head.allowance.slots.level() } else { 0.0 };
        let eta = pace
            .time_to_admit((f64::from(rank) - earned).max(0.0))
            .map(|eta| eta.saturating_add(opens_in));
        let wanted = match eta {
            // The rate is steady: land just after the slot, in a few steps if it is far off.
            Some(eta) if has_rate && rank <= pace.free => eta.min(NEAR.max(eta / 2)) as f64 * 1.25,
            // A release or an `admit` can come at any time: the first in line ask most often.
            _ => {
                let by_rank = self.settings().poll.min_ms * Millis::from(rank);
                by_rank.max(opens_in).min(NEAR).min(eta.unwrap_or(NEAR)) as f64
            }
        };
        Outcome::CheckedIn { eta, sleep: self.sleep_of(wanted) }
    }

    /// Never so long that a slot given in the meantime would lapse.
    fn sleep_of(&self, wanted: f64) -> Sleep {
        let half_turn = seconds(self.settings().turn_seconds) / 2;
        let sleep = self.settings().poll.around(wanted.min(half_turn as f64));
        std::cmp::min_by_key(sleep, self.longest_checked_in_sleep(), |sleep| sleep.longest)
    }
}
