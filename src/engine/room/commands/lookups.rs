//! What support and the Notifier look up: how a visitor stands, what has happened to them, and a code's uses.

use super::{Caller, Room, RoomStep};
use crate::engine::base::{
    Code, Instant, Number, Place, Problem, Reference, SessionId, StorageError, Table, Timestamp,
};
use crate::engine::protocol::{
    Chapter, CodeId, CodeUse, Expiry, Happened, RoomView, Snapshot, TurnState, VisitorStory,
};
use crate::engine::room::door::admissions::PlaceState;
use crate::engine::room::entry::codes::CodeUses;

impl Room {
    pub fn look_up(
        &mut self,
        reference: &str,
        now: Instant,
    ) -> RoomStep<Result<VisitorStory, Problem>> {
        let step = self.refresh(Caller::Reader, now);
        step.map(|snapshot| Ok(self.story_of(self.number_in(reference)?, &snapshot)))
    }

    pub fn code_use(id: CodeId, table: &impl Table) -> Result<CodeUse, StorageError> {
        Ok(table.get(&CodeUses::key(id))?.unwrap_or_default())
    }

    /// Reads a ticket's number from its reference, and refuses one that has not been issued.
    pub(super) fn number_in(&self, reference: &str) -> Result<Number, Problem> {
        let number = Reference::read(reference, self.event.generation)?;
        let is_issued =
            number.0 > 0 && self.place_of(self.event.generation, number) != Err(Expiry::Reset);
        let unknown = || Code::UnknownVisitor.because("nobody in this event has that reference");
        is_issued.then_some(number).ok_or_else(unknown)
    }

    /// Fills in the fields of a story that say how a ticket stands now.
    pub(super) fn standing_of(&self, number: Number, snapshot: &Snapshot) -> VisitorStory {
        let generation = self.event.generation;
        let queue = &self.line.queue;
        let mut visitor = VisitorStory {
            reference: Reference::of(generation, number).to_string(),
            number,
            place: (!queue.is_pre_queue()).then(|| snapshot.place_of(number)),
            ..VisitorStory::default()
        };
        let found = self.place_of(generation, number);
        let status = match found.map(|place| (place, self.door.session(place))) {
            Err(reason) => {
                visitor.reason = Some(reason);
                "EXPIRED"
            }
            Ok(_) if queue.is_pre_queue() => "PREQUEUE",
            Ok((place, Some(session))) => {
                visitor.sid = Some(SessionId { event: self.event.id.clone(), generation, place });
                visitor.ends_at = Some(Timestamp(session.ends_at));
                "ADMITTED"
            }
            Ok((place, None)) => {
                let position = queue.position_by_pass(place).unwrap_or(snapshot.position(place));
                visitor.position = Some(position);
                visitor.eta_ms = snapshot.eta(position);
                "QUEUED"
            }
        };
        VisitorStory { status: status.into(), ..visitor }
    }

    /// Pieces a visitor's story together from what the parts remember, since no row records it.
    fn story_of(&self, number: Number, snapshot: &Snapshot) -> VisitorStory {
        let visitor = self.standing_of(number, snapshot);
        let place = snapshot.place_of(number);
        let mut timed = Vec::new();
        timed.extend(self.moves.latest(place).map(|last| (last.at, Happened::Moved)));
        for pass in self.entry.passes.iter() {
            let is_theirs = pass.meant_for == Some(number);
            let used = pass.used.filter(|used| is_theirs || used.ticket.number == number);
            timed.extend(is_theirs.then_some((pass.issued_at, Happened::PassIssued)));
            timed.extend(used.map(|used| (used.at, Happened::PassUsed)));
        }
        if let Some(session) = self.door.session(place) {
            timed.push((session.started_at, Happened::Admitted));
        }
        timed.sort_by_key(|(time, _)| *time);

        let chapter = |what, time: Option<Instant>| Chapter { what, time: time.map(Timestamp) };
        let joined_at = self.figures.arrivals.joined_at(number, self.clock.now());
        let mut story = vec![chapter(Happened::Joined, joined_at)];
        story.extend(timed.into_iter().map(|(time, what)| chapter(what, Some(time))));
        story.extend(self.inferred(place, visitor.reason).iter().map(|&what| chapter(what, None)));
        VisitorStory { story, ..visitor }
    }

    /// Infers what must have happened for a place to be as it is now.
    fn inferred(&self, place: Place, reason: Option<Expiry>) -> &'static [Happened] {
        match (reason, self.door.state(place)) {
            (Some(Expiry::SessionEnded), _) => &[Happened::Admitted, Happened::SessionEnded],
            (Some(Expiry::Late), _) => &[Happened::MissedTurn, Happened::StayedAway],
            (Some(_), _) => &[Happened::Blocked],
            (None, Some(PlaceState::Session(session))) if session.chain.has_forked => {
                &[Happened::Forked]
            }
            (None, Some(PlaceState::Session(_))) => &[],
            (None, Some(PlaceState::Slot { .. })) => &[Happened::SlotOffered],
            _ if self.line.queue.is_checked_in(place) => &[Happened::CheckedIn],
            _ if self.line.queue.is_served(place) => &[Happened::MissedTurn],
            _ => &[],
        }
    }

    /// Tells the Notifier how the event and some of its visitors stand.
    pub fn inspect(&mut self, numbers: &[Number], now: Instant) -> RoomStep<RoomView> {
        self.refresh(Caller::Reader, now).map(|snapshot| RoomView {
            event: self.event.clone(),
            snapshot,
            stats: self.stats(),
            turns: numbers.iter().map(|&number| self.turn_state(number)).collect(),
        })
    }

    fn turn_state(&self, number: Number) -> TurnState {
        let place = match self.place_of(self.event.generation, number) {
            Ok(place) => place,
            Err(Expiry::Late) => return TurnState::Lapsed,
            Err(_) => return TurnState::Done,
        };
        match self.door.state(place) {
            Some(PlaceState::Session(session)) if session.pushed.is_none() => TurnState::Done,
            Some(_) => TurnState::Absent,
            None if !self.line.queue.is_served(place) => TurnState::Waiting,
            None if self.line.queue.is_checked_in(place) => TurnState::Back,
            None => TurnState::Absent,
        }
    }
}
