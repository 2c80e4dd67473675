//! Answers a batch of visitors' ops. Polls, renewals and leaves end here, and the rest go to their features.

use super::{Caller, Moment, Room, RoomStep};
use crate::engine::base::{Browser, Failure, Instant, Number, Place, Table};
use crate::engine::protocol::{Admission, Batch, Expiry, Op, Outcome, Reply, TokenCookie};
use crate::engine::room::call_line::wait_for_resume;
use crate::engine::room::door::admissions::{PlaceState, Session};
use crate::engine::room::entry::codes::CodeUses;
use crate::engine::room::entry::members::Members;
use crate::engine::settings::Phase;

impl Room {
    /// Answers a batch. Everyone in it is seen before any slot is given, so it does not matter whose op is first.
    pub fn handle(
        &mut self,
        batch: &Batch,
        table: &impl Table,
        now: Instant,
    ) -> Result<RoomStep<Reply>, Failure> {
        self.entry.members = Members::read(batch.ops.iter().filter_map(Op::member), table)?;
        self.entry.codes = CodeUses::read(batch.ops.iter().filter_map(Op::code), table)?;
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
        let current = self.event.generation;
        match *op {
            _ if self.refuse_sender(op, at).is_some() => {}
            Op::Poll(generation, number, _) if generation == current => {
                self.check_in(number, at.short_sleep(), at)
            }
            Op::Push(generation, number, _) if generation == current => {
                self.check_in(number, at.push_silence(), at)
            }
            Op::Leave(generation, place, _) if generation == current => {
                self.door.release(place, at)
            }
            Op::Order(generation, place, _, ref step) if generation == current => {
                self.see_order(place, step, at)
            }
            _ => {}
        }
    }

    fn answer(&mut self, op: &Op, at: &Moment) -> Outcome {
        match self.refuse_sender(op, at).unwrap_or_else(|| self.carry_out_op(op, at)) {
            Outcome::Admitted(admission) => {
                Outcome::Admitted(self.tie_to_browser(op, admission, at))
            }
            outcome => outcome,
        }
    }

    /// Refuses an op that comes from a device that its place has left, from a copy of a session, or from a
    /// swept network. Returns `None` if the op may go ahead.
    fn refuse_sender(&mut self, op: &Op, at: &Moment) -> Option<Outcome> {
        let place = match *op {
            Op::Poll(generation, number, _) | Op::Push(generation, number, _) => {
                self.place_of(generation, number).ok()?
            }
            Op::Renew(generation, place, _)
            | Op::Check(generation, place, _)
            | Op::Leave(generation, place, _) => {
                (generation == self.event.generation).then_some(place)?
            }
            _ => return None,
        };
        let sender = op.sender();
        if sender.browser.moves < self.moves.times(place) {
            return Some(Outcome::Expired(Expiry::Moved));
        }
        match self.door.session(place) {
            Some(session) => self.refuse_copy(sender, op, place, session, at),
            None => sender.is_swept.then(|| self.refuse_swept_ticket(place, at)),
        }
    }

    fn carry_out_op(&mut self, op: &Op, at: &Moment) -> Outcome {
        let outcome = match *op {
            Op::Join(ref joiner) => Ok(match &joiner.subject {
                Some(subject) => self.join_as_member(subject, joiner, at),
                None => self.join(joiner, None, at),
            }),
            Op::Poll(generation, number, _) | Op::Push(generation, number, _) => self
                .place_of(generation, number)
                .map(|place| self.poll(number, place, matches!(op, Op::Push(..)), at)),
            Op::Renew(generation, place, _) => self
                .session(generation, place)
                .map(|session| admitted(place, self.door.renew(place, session, at), at)),
            // `see` has already ended the session of a `Leave`.
            Op::Check(generation, place, _) | Op::Leave(generation, place, _) => {
                self.session(generation, place).map(|session| self.confirm(place, session, at))
            }
            Op::Order(generation, ..) if generation != self.event.generation => Err(Expiry::Reset),
            Op::Order(_, place, sender, ref step) => {
                Ok(Outcome::Order(self.answer_order(place, sender, step, at)))
            }
            Op::UsePass(ref visitor) => Ok(self.use_pass(visitor, at)),
            Op::Move(ticket, by) => self.move_place(ticket, by, at),
        };
        outcome.unwrap_or_else(Outcome::Expired)
    }

    /// Starts the visitor's session if they have a slot, and otherwise tells them how long to wait.
    fn poll(&mut self, number: Number, place: Place, is_pushed: bool, at: &Moment) -> Outcome {
        let bounds = at.settings().poll;
        let outcome = match (self.door.state(place), at.phase()) {
            (Some(PlaceState::Session(session)), _) if is_pushed => admitted(place, session, at),
            (Some(PlaceState::Session(session)), _) => self.confirm(place, session, at),
            // The event may reopen, so those who go on asking keep their turns, as in a pause.
            (_, Phase::Closed(closure)) => {
                if self.line.queue.is_checked_in(place) {
                    self.door.hear(place, at.near_sleep(), at);
                }
                Outcome::Closed(closure)
            }
            (Some(PlaceState::Slot { paid_by, .. }), Phase::Open) => {
                match self.door.start_session(place, paid_by, is_pushed, at) {
                    Some(session) => {
                        self.figures.note_wait(number, at.now);
                        admitted(place, session, at)
                    }
                    None => Outcome::CheckedIn {
                        eta: Some(bounds.min_ms),
                        sleep: bounds.soon(),
                        position: None,
                    },
                }
            }
            (Some(PlaceState::Slot { .. }), _) => wait_for_resume(at),
            _ if self.line.queue.is_checked_in(place) => self.wait_at_front(place, at),
            _ => Outcome::Uncalled,
        };
        let Outcome::CheckedIn { eta, sleep, .. } = outcome else { return outcome };
        self.door.hear(place, if is_pushed { at.push_silence() } else { sleep.longest }, at);
        Outcome::CheckedIn { eta, sleep, position: self.line.queue.position_by_pass(place) }
    }

    /// Gives a pushed session its full length, now that its visitor has shown up. Others stay as they are.
    fn confirm(&mut self, place: Place, session: Session, at: &Moment) -> Outcome {
        let is_pushed = session.pushed.is_some();
        admitted(place, if is_pushed { self.door.renew(place, session, at) } else { session }, at)
    }
}

fn admitted(place: Place, session: Session, at: &Moment) -> Outcome {
    let issued_at = Instant::from_unix(at.now.unix());
    let expires_at = (issued_at + at.settings().token_life()).min(session.ends_at);
    Outcome::Admitted(Admission {
        place,
        issued_at,
        expires_at,
        pushed: session.pushed.is_some(),
        browser: Browser::default(),
        token_cookie: TokenCookie::Set,
    })
}
