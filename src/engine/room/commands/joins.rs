//! Decides whether someone who joins gets a new place, with an access code or without.

use super::{Caller, Moment, Room, RoomStep};
use crate::engine::base::{Failure, Instant, Number, Place, Table, TicketId};
use crate::engine::protocol::{CodeId, CodeUse, GoodCode, Joiner, Outcome, Refusal};
use crate::engine::room::entry::codes::CodeUses;
use crate::engine::settings::{Phase, Queueing};

impl Room {
    /// Gives the joiner their `rank` if they have one that is still free, and otherwise the next number.
    pub(super) fn join(&mut self, joiner: &Joiner, rank: Option<Place>, at: &Moment) -> Outcome {
        match at.phase() {
            Phase::Closed(closure) if !at.settings().gives_places(at.now) => {
                return Outcome::Closed(closure);
            }
            Phase::Scheduled => return Outcome::TooEarly,
            _ if self.is_order_pending() => return Outcome::Refused(Refusal::OrderPending),
            _ if self.sweeps.cover(joiner.networks) => return Outcome::Refused(Refusal::Swept),
            _ => {}
        }
        if let Some(outcome) = self.check_repeat(joiner, at).or_else(|| self.check_code(joiner, at))
        {
            return outcome;
        }
        if joiner.cannot_wait && self.must_wait(at) {
            return Outcome::Refused(Refusal::NoFreeSlot);
        }
        if let Some((address, limit)) = joiner.address.zip(at.settings().joins_per_minute_per_ip)
            && !self.entry.addresses.try_count(address, limit, at.now)
        {
            return Outcome::Refused(Refusal::TooManyJoins);
        }

        if at.settings().queueing == Queueing::AtPeak {
            self.peak.count_arrivals(1, at);
        }
        let must_wait = self.must_wait(at);
        let claimed = rank.and_then(|rank| self.claim_rank(rank, must_wait, at));
        let Some(number) = claimed.or_else(|| self.issue(must_wait, at)) else {
            return Outcome::Refused(Refusal::OutOfTickets);
        };
        self.sweeps.counts.add(joiner.networks);
        if let Some(code) = &joiner.code {
            self.entry.codes.spend(code, number);
        }
        self.entry.recent.note(&joiner.shared_ids, number);
        if must_wait { Outcome::Joined(number) } else { Outcome::JoinedAtFront(number) }
    }

    /// Whether a newcomer would find no slot free.
    fn must_wait(&self, at: &Moment) -> bool {
        self.line.head_start.is_some() || self.line.without_slot() >= self.door.free_slots(at)
    }

    /// Answers with the ticket that another request of the same browser has just got, if that is still good.
    fn check_repeat(&mut self, joiner: &Joiner, at: &Moment) -> Option<Outcome> {
        let earlier = self.entry.recent.numbers(&joiner.shared_ids, at.now);
        let is_live = |&number: &Number| self.is_live(TicketId::new(self.event.generation, number));
        let number = earlier.into_iter().find(is_live)?;
        self.entry.recent.note(&joiner.shared_ids, number);
        Some(self.returned(number))
    }

    /// Answers a join whose access code buys no new place, and returns `None` if the join may go ahead. A
    /// guest who has spent the code already may have lost the answer, so they get the same ticket again.
    fn check_code(&self, joiner: &Joiner, at: &Moment) -> Option<Outcome> {
        let Some(code) = &joiner.code else {
            return at.settings().needs_code().then_some(Outcome::Refused(Refusal::CodeRequired));
        };
        let earlier = self.entry.codes.earlier_number(code);
        if joiner.subject.is_none()
            && let Some(number) = earlier
            && self.is_live(TicketId::new(self.event.generation, number))
        {
            return Some(self.returned(number));
        }
        let is_over =
            earlier.is_some_and(|number| self.place_of(self.event.generation, number).is_err());
        let refusal = if is_over { Refusal::CodeSpent } else { Refusal::CodeUsedUp };
        self.entry.codes.is_used_up(code).then_some(Outcome::Refused(refusal))
    }

    /// Gives a code one of its uses back, if it has been used at all.
    pub fn refund_code(
        &mut self,
        id: CodeId,
        table: &impl Table,
        now: Instant,
    ) -> Result<RoomStep<CodeUse>, Failure> {
        let code = GoodCode { id, uses: 0, claimant: None };
        self.entry.codes = CodeUses::read([&code].into_iter(), table)?;
        let step = self.run(Caller::Reader, now, |room, _| room.entry.codes.refund(id));
        Ok(step.map(|(uses, _)| uses))
    }

    /// Answers a join with a ticket that the visitor has already.
    pub(super) fn returned(&self, number: Number) -> Outcome {
        Outcome::Returned(self.ticket_of(number))
    }

    /// Gives a member their rank as their number, unless it has been used or was skipped too long ago.
    pub(super) fn claim_rank(
        &mut self,
        rank: Place,
        must_wait: bool,
        at: &Moment,
    ) -> Option<Number> {
        if self.line.queue.is_expired(rank) || !self.line.ranks.claim(rank) {
            return None;
        }
        let number = Number(rank.0);
        self.figures.arrivals.note_rank(number, must_wait, at.now);
        if self.line.queue.served() > 0 {
            self.door.estimates.saw_latecomer();
        }
        // The turnout counts each ticket as the door skips it, but this one did not exist then.
        self.door.estimates.saw_skipped(u32::from(self.line.queue.is_served(rank)));
        // While the rank was unclaimed it may have been marked as overdue. So joining checks the member in,
        // or failing that gives them time for a first poll.
        self.check_in(number, at.short_sleep(), at);
        if !self.line.queue.is_checked_in(rank) {
            self.line.sleepers.promise(rank, at.short_sleep(), at.now);
        }
        Some(number)
    }
}
