//! Answers a batch of visitors' ops. Polls, renewals and leaves end here, and the rest go to their features.

use super::{Caller, Moment, Room, RoomStep};
use crate::engine::base::{
    Browser, Failure, Generation, Instant, Network, Networks, Number, Place, Table, TicketId,
};
use crate::engine::protocol::{
    Account, Admission, Batch, Expiry, Joiner, Op, Outcome, Reply, Sender, TokenCookie,
};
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
        match *op {
            Op::Poll(generation, number, sender) | Op::Push(generation, number, sender) => {
                let is_pushed = matches!(op, Op::Push(..));
                let silence = if is_pushed { at.push_silence() } else { at.short_sleep() };
                match self.account(ticket_in_poll(generation, number, sender)) {
                    (Account::Expired(_) | Account::Admitted, _) => {}
                    // Its turn ends at once, to free any slot that it has.
                    (Account::Swept, place) => self.door.end_turn(place, &mut self.line.queue, at),
                    _ => self.check_in(number, silence, at),
                }
            }
            Op::Leave(generation, place, _)
                if self.own_session(op, generation, place, at).is_ok() =>
            {
                self.door.release(place, at)
            }
            Op::Order(generation, place, _, ref step) if generation == self.event.generation => {
                self.see_order(place, step, at)
            }
            _ => {}
        }
    }

    fn answer(&mut self, op: &Op, at: &Moment) -> Outcome {
        match self.carry_out_op(op, at).unwrap_or_else(|refusal| refusal) {
            Outcome::Admitted(admission) => {
                Outcome::Admitted(self.tie_to_browser(op, admission, at))
            }
            outcome => outcome,
        }
    }

    fn carry_out_op(&mut self, op: &Op, at: &Moment) -> Result<Outcome, Outcome> {
        Ok(match *op {
            Op::Join(ref joiner) => self.answer_join(joiner, at),
            Op::Poll(generation, number, sender) | Op::Push(generation, number, sender) => {
                self.poll(op, ticket_in_poll(generation, number, sender), at)?
            }
            Op::Renew(generation, place, _) => {
                let session = self.own_session(op, generation, place, at)?;
                admitted(place, self.door.renew(place, session, at), at)
            }
            // `see` has already ended the session of a `Leave`.
            Op::Check(generation, place, _) | Op::Leave(generation, place, _) => {
                let session = self.own_session(op, generation, place, at)?;
                self.confirm(place, session, at)
            }
            Op::Order(generation, ..) if generation != self.event.generation => {
                Outcome::Expired(Expiry::Reset)
            }
            Op::Order(_, place, sender, ref step) => {
                Outcome::Order(self.answer_order(place, sender, step, at))
            }
            Op::UsePass(ref visitor) => self.use_pass(visitor, at),
            Op::Move(ticket, by) => self.move_place(ticket, by, at),
        })
    }

    /// Finds the place's live session. Refuses an op from a device that the place has left, or from a copy.
    fn own_session(
        &mut self,
        op: &Op,
        generation: Generation,
        place: Place,
        at: &Moment,
    ) -> Result<Session, Outcome> {
        let sender = op.sender();
        if generation == self.event.generation && sender.browser.moves < self.moves.times(place) {
            return Err(Outcome::Expired(Expiry::Moved));
        }
        let session = self.session(generation, place).map_err(Outcome::Expired)?;
        self.refuse_copy(sender, op, place, session, at).map_or(Ok(session), Err)
    }

    fn answer_join(&mut self, joiner: &Joiner, at: &Moment) -> Outcome {
        let outcome = match &joiner.subject {
            Some(subject) => self.join_as_member(subject, joiner, at),
            None => self.join(joiner, None, at),
        };
        if let Some(number) = outcome.number() {
            self.sweeps.note_ticket(number, joiner.tickets_networks());
        }
        outcome
    }

    /// Tells a ticket's holder what is true of it.
    fn poll(&mut self, op: &Op, ticket: TicketId, at: &Moment) -> Result<Outcome, Outcome> {
        let is_pushed = matches!(op, Op::Push(..));
        let (account, place) = self.account(ticket);
        Ok(match account {
            Account::Expired(reason) => Outcome::Expired(reason),
            Account::Swept => self.keep_swept_ticket(place, at),
            Account::Admitted => {
                let session = self.own_session(op, ticket.generation, place, at)?;
                if is_pushed {
                    admitted(place, session, at)
                } else {
                    self.confirm(place, session, at)
                }
            }
            // The event may reopen, so those who go on asking keep their turns, as in a pause.
            Account::Closed(closure) => {
                if self.line.queue.is_checked_in(place) {
                    self.door.hear(place, at.near_sleep(), at);
                }
                Outcome::Closed(closure)
            }
            Account::Prequeue | Account::Queued => {
                self.admit_or_wait(ticket.number, place, is_pushed, at)
            }
        })
    }

    /// Starts the visitor's session if they have a slot, and otherwise tells them how long to wait.
    fn admit_or_wait(
        &mut self,
        number: Number,
        place: Place,
        is_pushed: bool,
        at: &Moment,
    ) -> Outcome {
        let bounds = at.settings().poll;
        let outcome = match (self.door.state(place), at.phase()) {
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
        let silence = if is_pushed { at.push_silence() } else { sleep.longest };
        let if_misled = self.line.sleepers.silence_by_old_snapshot(place, at.now);
        self.door.hear(place, silence.max(if_misled), at);
        Outcome::CheckedIn { eta, sleep, position: self.line.queue.position_by_pass(place) }
    }

    /// Gives a pushed session its full length, now that its visitor has shown up. Others stay as they are.
    fn confirm(&mut self, place: Place, session: Session, at: &Moment) -> Outcome {
        let is_pushed = session.pushed.is_some();
        admitted(place, if is_pushed { self.door.renew(place, session, at) } else { session }, at)
    }
}

/// Rebuilds as much of a ticket as its poll brings. Of its networks, that is only one that is swept.
fn ticket_in_poll(generation: Generation, number: Number, sender: Sender) -> TicketId {
    TicketId {
        moves: sender.browser.moves,
        networks: Networks([sender.swept_network, Network::default()]),
        ..TicketId::new(generation, number)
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
