//! What support and the Notifier look up: how a visitor stands, what has happened to them, and a code's uses.

use super::{Caller, Room, RoomStep};
use crate::engine::base::{
    Code, Instant, Number, Place, Problem, Reference, SessionId, StorageError, Table, Timestamp,
};
use crate::engine::protocol::{
    Account, Chapter, CodeId, CodeUse, Expiry, Happened, NotifierSettings, Outcome, RoomView,
    Snapshot, TicketView, TurnState, VisitorStory,
};
use crate::engine::room::door::admissions::PlaceState;
use crate::engine::room::entry::codes::CodeUses;
use crate::engine::settings::State;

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

    /// Says what the holder of a number's latest ticket would be told now, and changes nothing.
    pub(super) fn view_of(&self, number: Number, snapshot: &Snapshot) -> TicketView {
        let generation = self.event.generation;
        let queue = &self.line.queue;
        let (account, place) = self.account(self.ticket_of(number));
        let session = self.door.session(place);
        let position = (account == Account::Queued)
            .then(|| queue.position_by_pass(place).unwrap_or(snapshot.position(place)));
        let at_front =
            queue.is_checked_in(place).then(|| self.wait_at_front(place, &self.moment()));
        TicketView {
            reference: Reference::of(generation, number).to_string(),
            status: account.status().into(),
            reason: account.reason(),
            swept: account == Account::Swept,
            number,
            place: (!queue.is_pre_queue()).then_some(place),
            position,
            eta_ms: position.and_then(|position| match at_front {
                Some(Outcome::CheckedIn { eta, .. }) => eta,
                _ => snapshot.eta(position),
            }),
            sid: session.map(|_| SessionId { event: self.event.id.clone(), generation, place }),
            ends_at: session.map(|session| Timestamp(session.ends_at)),
        }
    }

    fn story_of(&self, number: Number, snapshot: &Snapshot) -> VisitorStory {
        let settings = &self.event.settings;
        let holder = self.pass_holder_for(number);
        let is_helped = |number| self.would_pass_help(self.ticket_of(number));
        VisitorStory {
            ticket: self.view_of(number, snapshot),
            paused: settings.is_paused(),
            off: settings.state == State::Off,
            finished: settings.is_finished(self.clock.now()),
            pass_would_help: is_helped(number) && holder.is_none_or(is_helped),
            pass_holder: holder.map(|holder| self.view_of(holder, snapshot)),
            story: self.chapters_of(number),
        }
    }

    /// Finds the other ticket that used the last pass that was meant for this one. This ticket goes on as it was,
    /// because anyone can read a reference out to support.
    fn pass_holder_for(&self, number: Number) -> Option<Number> {
        let theirs = self.entry.passes.iter().filter(|pass| pass.meant_for == Some(number));
        let last = theirs.filter_map(|pass| pass.used).max_by_key(|used| used.at)?;
        Some(last.ticket.number).filter(|holder| *holder != number)
    }

    /// Pieces a visitor's story together from what the parts remember, since no row records it.
    fn chapters_of(&self, number: Number) -> Vec<Chapter> {
        let (account, place) = self.account(self.ticket_of(number));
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
        story.extend(self.inferred(place, account).iter().map(|&what| chapter(what, None)));
        story
    }

    /// Infers what must have happened for a place to be as it is now.
    fn inferred(&self, place: Place, account: Account) -> &'static [Happened] {
        match (account, self.door.state(place)) {
            (Account::Expired(Expiry::SessionEnded), _) => {
                &[Happened::Admitted, Happened::SessionEnded]
            }
            (Account::Expired(Expiry::Late), _) => &[Happened::MissedTurn, Happened::StayedAway],
            (Account::Expired(Expiry::Moved), _) => &[Happened::Moved],
            (Account::Expired(_), _) => &[Happened::Blocked],
            (Account::Swept, _) => &[Happened::Swept],
            (_, Some(PlaceState::Session(session))) if session.chain.has_forked => {
                &[Happened::Forked]
            }
            (_, Some(PlaceState::Session(_))) => &[],
            (_, Some(PlaceState::Slot { .. })) => &[Happened::SlotOffered],
            _ if self.line.queue.is_checked_in(place) => &[Happened::CheckedIn],
            _ if self.line.queue.is_served(place) => &[Happened::MissedTurn],
            _ => &[],
        }
    }

    /// Hears from the Notifier since when the webhook has been switched off, if it is, and answers as [`Self::inspect`] does.
    pub fn hear_notifier(
        &mut self,
        off_since: Option<Timestamp>,
        numbers: &[Number],
        now: Instant,
    ) -> RoomStep<RoomView> {
        self.webhook.off_since = off_since.filter(|_| self.event.settings.webhook.is_some());
        self.inspect(numbers, now)
    }

    /// Tells the Notifier how the event and some of its visitors stand.
    pub fn inspect(&mut self, numbers: &[Number], now: Instant) -> RoomStep<RoomView> {
        self.refresh(Caller::Reader, now).map(|snapshot| RoomView {
            settings: NotifierSettings::of(&self.event.settings),
            former_secrets: self
                .webhook
                .former_secrets(now)
                .map(|(secret, _)| secret.clone())
                .collect(),
            snapshot,
            stats: self.stats(),
            turns: numbers.iter().map(|&number| self.turn_state(number)).collect(),
        })
    }

    fn turn_state(&self, number: Number) -> TurnState {
        let place = match self.account(self.ticket_of(number)) {
            (Account::Expired(Expiry::Late), _) => return TurnState::Lapsed,
            (Account::Expired(_), _) => return TurnState::Done,
            (Account::Swept, _) => return TurnState::Swept,
            (_, place) => place,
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
