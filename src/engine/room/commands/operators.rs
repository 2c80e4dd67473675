//! What operators do to a whole event or to one session: `admit`, hold, release, and read the figures.

use serde_json::{Value, json};

use super::{Caller, Moment, Room, RoomStep};
use crate::engine::base::{
    Code, Generation, Instant, MINUTE, Millis, Place, Placing, Problem, Record, StorageError,
    Table, Timestamp,
};
use crate::engine::protocol::history::Minute;
use crate::engine::protocol::{
    Audited, Conditions, Expiry, Operation, Proposal, Report, SaleFigures, SaleTotals,
};
use crate::engine::room::entry::members::{Member, Members};

impl Room {
    pub fn operate(
        &mut self,
        operation: Operation,
        now: Instant,
    ) -> RoomStep<Result<Report, Problem>> {
        let caller = Caller::operator(operation.is_read_only());
        let step = self.run(caller, now, |room, at| room.carry_out(operation, at));
        step.map(|(done, snapshot)| {
            done.map(|()| Report {
                stats: self.stats(),
                telemetry: self.figures.telemetry().clone(),
                conditions: Conditions::of(&self.event.settings, &snapshot),
                waits: self.figures.waits(),
                work_since_start: self.figures.work_since_start(self.door.tally.work),
                ranks_revision: self.frozen_ranks().and_then(|ranks| ranks.revision),
                snapshot,
            })
        })
    }

    fn carry_out(&mut self, operation: Operation, at: &Moment) -> Result<(), Problem> {
        match operation {
            Operation::Stats => Ok(()),
            Operation::Consider(proposal) => self.consent_to(&proposal, at),
            Operation::Admit { request, idempotency_key } => {
                self.door.admit(request, idempotency_key, at)
            }
            Operation::Hold(generation, place, duration) => {
                let unknown = |_| Code::UnknownSession.because("no live session has that `sid`");
                let session = self.session(generation, place).map_err(unknown)?;
                self.door.keep_for(place, session, duration, at);
                Ok(())
            }
            Operation::Release(generation, place) => self.release(generation, place, at),
        }
    }

    /// Refuses settings that would put people who have joined in another order. If the Room consents, it
    /// waits for the change to arrive.
    fn consent_to(&mut self, proposal: &Proposal, at: &Moment) -> Result<(), Problem> {
        if self.line.joined() > 0 {
            if let Some(field) = at.settings().reordered_by(&proposal.settings) {
                let detail = format!("{field}: people have joined already; reset the event first");
                return Code::WouldReorder.refuse(detail);
            }
            let is_drawn = matches!(self.placing(), Placing::Drawn(_));
            if is_drawn && proposal.settings.places_fixed_at() > at.now {
                return Code::WouldReorder.refuse(
                    "drawAt: the draw has been made; to move opensAt alone, set drawAt in the past",
                );
            }
        }
        // A proposal that was delayed until after its own change must not be waited for.
        let awaited = proposal.version.filter(|version| *version > self.event.version);
        self.entry.awaited_version = self.entry.awaited_version.max(awaited);
        Ok(())
    }

    /// Ends a session. Releasing one that is already over succeeds, so that a retry is safe.
    fn release(
        &mut self,
        generation: Generation,
        place: Place,
        at: &Moment,
    ) -> Result<(), Problem> {
        let is_over = if generation == self.event.generation {
            self.door.release(place, at);
            self.door.admissions().expiry(place) == Some(Expiry::SessionEnded)
        } else {
            generation < self.event.generation
        };
        let unknown =
            || Code::UnknownSession.because("this event has had no session with that `sid`");
        is_over.then_some(()).ok_or_else(unknown)
    }

    /// Of the last `count` minutes, reads those in which anything happened, oldest first.
    pub fn history(
        &self,
        count: u32,
        table: &impl Table,
        now: Instant,
    ) -> Result<Vec<Minute>, StorageError> {
        let ago = |minutes| now.earlier_by(Millis::from(minutes) * MINUTE);
        let keys: Vec<_> = (0..count).map(|minutes| Minute::key(ago(minutes))).collect();
        let stored = table.find(&keys)?;
        let mut minutes = stored.iter().map(Record::read).collect::<Result<Vec<Minute>, _>>()?;
        minutes.push(self.figures.running_minute().clone());
        minutes.retain(|minute| minute.start > ago(count) && !minute.is_empty());
        minutes.sort_by_key(|minute| minute.start);
        Ok(minutes)
    }

    pub fn figures(&mut self, now: Instant) -> RoomStep<SaleFigures> {
        let step = self.refresh(Caller::Reader, now);
        step.map(|_| SaleFigures { stats: self.stats(), totals: self.totals() })
    }

    pub fn totals(&self) -> SaleTotals {
        self.figures.totals_so_far()
    }

    /// Gives the values that an operator's act may change, for the audit log.
    pub fn audited(
        &self,
        about: Audited,
        table: &impl Table,
        now: Instant,
    ) -> Result<Value, StorageError> {
        let ends_at = |generation, place| {
            let session = self.session(generation, place).ok()?;
            (session.ends_at > now).then_some(Timestamp(session.ends_at))
        };
        Ok(match about {
            Audited::Operation(Operation::Admit { .. }) => self.door.credits().view(now),
            Audited::Operation(&Operation::Release(generation, place)) => {
                json!({ "live": ends_at(generation, place).is_some() })
            }
            Audited::Operation(&Operation::Hold(generation, place, _)) => {
                json!({ "endsAt": ends_at(generation, place) })
            }
            Audited::Member(subject) => {
                let member = table.get::<Member>(&Members::key(subject))?;
                json!({ "blocked": member.is_some_and(|member| member.blocked) })
            }
            Audited::Code(id) => json!({ "used": Self::code_use(id, table)?.used }),
            Audited::Sweeps => {
                self.sweeps.networks().map(|network| (network.to_string(), "swept")).collect()
            }
            Audited::Passes => json!({ "passes": self.entry.passes.count() }),
            Audited::Operation(_) => Value::Null,
        })
    }
}
