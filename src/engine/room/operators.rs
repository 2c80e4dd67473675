//! The Room's answers to operators. A refusal is a reply like any other, since its turn has been run.

use super::members::{Member, Members};
use super::moment::Moment;
use super::state::Room;
use super::turn::{Caller, RoomStep};
use crate::engine::base::draw::Placing;
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::{Generation, Place, SessionId, Subject};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::{StorageError, Table};
use crate::engine::base::time::Instant;
use crate::engine::protocol::batch::Expiry;
use crate::engine::protocol::history::Minute;
use crate::engine::protocol::room::{
    MemberAction, MemberReport, MemberStatus, Operation, Report, RoomWork,
};
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::settings::event_settings::Settings;

impl Room {
    pub fn operate(
        &mut self,
        operation: Operation,
        now: Instant,
    ) -> RoomStep<Result<Report, Problem>> {
        let caller = if operation.is_read() { Caller::Reader } else { Caller::Operator };
        let step =
            self.turn(caller, now, |room, at| room.carry_out(operation, at), |_, done, _| done);
        let work_since_start = RoomWork {
            room_calls: self.work.room_calls - self.work_at_start.room_calls,
            rows_written: self.work.rows_written - self.work_at_start.rows_written,
        };
        let (stats, telemetry) = (self.stats(), self.logbook.telemetry().clone());
        step.map(|(done, snapshot)| {
            done.map(|()| Report { stats, telemetry, work_since_start, snapshot })
        })
    }

    /// Looks a member up, blocks them or unblocks them.
    pub fn manage(
        &mut self,
        subject: &Subject,
        action: MemberAction,
        table: &impl Table,
        now: Instant,
    ) -> Result<RoomStep<Result<MemberReport, Problem>>, Failure> {
        self.members = Members::read([subject].into_iter(), table)?;
        let caller = if action == MemberAction::LookUp { Caller::Reader } else { Caller::Operator };
        let step = self.turn(
            caller,
            now,
            |room, at| room.change_member(subject, action, at),
            |_, member, _| member,
        );
        let unknown =
            || Code::UnknownSubject.because("no member with that `sub` has joined or been blocked");
        Ok(step.map(|(member, snapshot)| {
            let member = self.describe(subject, member.ok_or_else(unknown)?, &snapshot);
            Ok(MemberReport { member, snapshot })
        }))
    }

    /// The last `count` minutes in which anything happened, oldest first.
    pub fn history(
        &self,
        count: u32,
        table: &impl Table,
        now: Instant,
    ) -> Result<Vec<Minute>, StorageError> {
        self.logbook.history(count, table, now)
    }

    fn carry_out(&mut self, operation: Operation, at: &Moment) -> Result<(), Problem> {
        match operation {
            Operation::Stats => {}
            Operation::Consider(proposal) => {
                self.check_reordering(&proposal.settings, at)?;
                // A proposal that was delayed until after its outcome must not be waited for.
                let awaited = proposal.version.filter(|version| *version > self.event.version);
                self.awaited_version = self.awaited_version.max(awaited);
            }
            Operation::Hold(generation, place, duration) => {
                let unknown = |_| Code::UnknownSession.because("no live session has that `sid`");
                self.door.hold(
                    place,
                    self.session(generation, place).map_err(unknown)?,
                    duration,
                    at,
                );
            }
            Operation::Admit { order, idempotency_key } => {
                if idempotency_key.map_or(Ok(true), |key| self.receipts.add(key, order, at.now))? {
                    self.door.take_order(order, at);
                    self.estimates.orders.saw_order();
                }
            }
            Operation::Release(generation, place) => self.release(generation, place, at)?,
        }
        Ok(())
    }

    /// Refuses settings that would put people who have joined in another order.
    fn check_reordering(&self, next: &Settings, at: &Moment) -> Result<(), Problem> {
        let is_drawn = matches!(self.placing(), Placing::Drawn(_));
        if self.joined() == 0 {
            Ok(())
        } else if let Some(field) = at.settings().reordered_by(next) {
            Err(Code::WouldReorder
                .because(format!("{field}: people have joined already; reset the event first")))
        } else if is_drawn && next.places_fixed_at() > at.now {
            Err(Code::WouldReorder.because(
                "drawAt: the draw has been made; to move opensAt alone, set drawAt in the past",
            ))
        } else {
            Ok(())
        }
    }

    /// Ends a session. Releasing one that is already over succeeds, so that a retry is safe.
    fn release(
        &mut self,
        generation: Generation,
        place: Place,
        at: &Moment,
    ) -> Result<(), Problem> {
        let is_over = if generation == self.event.generation {
            self.door.release(place, &mut self.estimates, at);
            self.door.admissions().expiry(place) == Some(Expiry::SessionEnded)
        } else {
            generation < self.event.generation
        };
        let unknown =
            || Code::UnknownSession.because("this event has had no session with that `sid`");
        is_over.then_some(()).ok_or_else(unknown)
    }

    /// Returns the member as they are afterwards. Blocking voids their ticket, and frees what it held.
    fn change_member(
        &mut self,
        subject: &Subject,
        action: MemberAction,
        at: &Moment,
    ) -> Option<Member> {
        let known = self.members.get(subject);
        let member = match action {
            MemberAction::LookUp => known?,
            MemberAction::Block => Member { blocked: true, ..known.unwrap_or_default() },
            MemberAction::Unblock => Member { blocked: false, ..known? },
        };
        if known != Some(member) {
            self.members.set(subject.clone(), member);
            if let Some(number) = member.number.filter(|_| member.blocked) {
                let place = self.queue.void(number);
                self.door.release(place, &mut self.estimates, at);
                self.door.clear(place);
            }
        }
        Some(member)
    }

    fn describe(&self, subject: &Subject, member: Member, snapshot: &Snapshot) -> MemberStatus {
        let (generation, is_pre_queue) = (self.event.generation, self.queue.is_pre_queue());
        let mut report = MemberStatus {
            sub: subject.as_str().into(),
            blocked: member.blocked,
            sessions: self.sessions_of(member),
            rank: self.rank_of(member),
            number: member.number,
            place: member.number.filter(|_| !is_pre_queue).map(|number| snapshot.place_of(number)),
            ..MemberStatus::default()
        };
        let Some(number) = member.number else { return report };
        let status = match self.place_of(generation, number) {
            Err(reason) => {
                report.reason = Some(reason);
                "EXPIRED"
            }
            Ok(_) if is_pre_queue => "PREQUEUE",
            Ok(place) if self.session(generation, place).is_ok() => {
                report.sid = Some(SessionId { event: self.event.id.clone(), generation, place });
                "ADMITTED"
            }
            Ok(place) => {
                report.position = Some(snapshot.position(place));
                "QUEUED"
            }
        };
        MemberStatus { status: Some(status.into()), ..report }
    }
}
