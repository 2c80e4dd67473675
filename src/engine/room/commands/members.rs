//! Invited members: the one live place that each may have, their ranks, an operator's blocks, and erasure.

use super::{Caller, Moment, Room, RoomStep};
use crate::engine::base::{
    Code, Failure, Instant, LostRank, Number, Place, Problem, SessionId, Subject, Table, TicketId,
};
use crate::engine::protocol::{
    Account, ErasedMember, Expiry, Joiner, MemberAction, MemberReport, MemberStatus, Outcome,
    RankPage, Refusal, Snapshot, TicketFacts, TicketView,
};
use crate::engine::room::door::admissions::PlaceState;
use crate::engine::room::entry::members::{FrozenRanks, Member, Members};
use crate::engine::settings::Order;

/// How far a live ticket has come, furthest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    Inside,
    HasSlot,
    HasPass,
    Waiting,
}

impl Room {
    /// Gives a member their live ticket again, or a new one if their last is over. Someone who joined as a
    /// guest before they signed in keeps whichever of their two tickets is further on.
    pub(super) fn join_as_member(
        &mut self,
        subject: &Subject,
        joiner: &Joiner,
        at: &Moment,
    ) -> Outcome {
        let member = self.entry.members.get(subject).unwrap_or_default();
        let sessions = self.sessions_of(&member);
        let max_sessions = at.settings().invites.as_ref().and_then(|invites| invites.max_sessions);
        let own = member.number.filter(|&number| self.is_live(self.ticket_of(number)));
        let guest_ticket = joiner.guest_ticket.filter(|&ticket| self.is_live(ticket));
        let outcome = match (own, guest_ticket.map(|ticket| ticket.number)) {
            _ if member.blocked => Outcome::Refused(Refusal::Blocked),
            (Some(own), _) if self.is_member_swept(own, joiner) => Outcome::Refused(Refusal::Swept),
            (Some(own), Some(as_guest)) if self.is_further_on(as_guest, own) => {
                self.void(own, Expiry::Moved, at);
                self.returned(as_guest)
            }
            (Some(own), _) => return self.explain_lost_rank(self.returned(own), &member),
            _ if max_sessions.is_some_and(|max| sessions >= max) => {
                Outcome::Refused(Refusal::SessionLimit)
            }
            (None, Some(as_guest)) => {
                let is_waiting = self.progress(as_guest) == Progress::Waiting;
                let rank = self.rank_of(&member).filter(|_| is_waiting);
                let claimed = rank.and_then(|rank| self.claim_rank(rank, true, at));
                self.returned(claimed.unwrap_or(as_guest))
            }
            // A sign-in has passed none of the edge's checks for a new place, and its guest's ticket has just ended.
            (None, None) if joiner.guest_ticket.is_some() => Outcome::Expired(Expiry::SessionEnded),
            (None, None) => self.join(joiner, self.rank_of(&member), at),
        };
        if let Some(number) = outcome.number() {
            self.entry.members.set(subject, member.with_ticket(number, sessions));
        }
        self.explain_lost_rank(outcome, &member)
    }

    /// Has the ticket of a member who waits without their rank say why. The edge knows nothing else of ranks.
    fn explain_lost_rank(&self, outcome: Outcome, member: &Member) -> Outcome {
        let lost_rank = self.rank_of(member).and_then(|rank| {
            if self.line.ranks.is_unclaimed(rank) {
                return self.line.queue.is_expired(rank).then_some(LostRank::Late);
            }
            let expiry = self.place_of(self.event.generation, Number(rank.0)).err()?;
            Some(if expiry == Expiry::Late { LostRank::Late } else { LostRank::Used })
        });
        match (outcome, lost_rank) {
            (Outcome::Joined(number), Some(why)) => Outcome::JoinedWithoutRank(number, why),
            (Outcome::Returned(ticket), _) => Outcome::Returned(TicketId { lost_rank, ..ticket }),
            (outcome, _) => outcome,
        }
    }

    /// Whether the ticket that a member would get for their live place would be swept. It is the network that they
    /// join from now that counts, so another network gets them the place back.
    fn is_member_swept(&self, own: Number, joiner: &Joiner) -> bool {
        let (facts, _) = self.facts(self.ticket_of(own));
        let is_from_swept_network = self.sweeps.cover(joiner.networks);
        Account::of(TicketFacts { is_from_swept_network, ..facts }) == Account::Swept
    }

    /// Whether the first of two live tickets is nearer to getting in. Before a draw, neither is.
    fn is_further_on(&self, one: Number, other: Number) -> bool {
        let is_draw = self.event.settings.order == Order::Draw;
        let awaits_draw = is_draw && self.line.queue.is_pre_queue();
        let how_far = |number| (self.progress(number), self.placing().place_of(number));
        !awaits_draw && self.progress(other) != Progress::Inside && how_far(one) < how_far(other)
    }

    fn progress(&self, number: Number) -> Progress {
        let place = self.placing().place_of(number);
        match self.door.state(place) {
            Some(PlaceState::Session(_)) => Progress::Inside,
            Some(PlaceState::Slot { .. }) => Progress::HasSlot,
            _ if self.line.queue.has_pass(place) => Progress::HasPass,
            _ => Progress::Waiting,
        }
    }

    /// Counts the sessions that the member's tickets have bought, the latest included.
    pub(super) fn sessions_of(&self, member: &Member) -> u32 {
        let has_had_session = member.number.is_some_and(|number| {
            let place = self.placing().place_of(number);
            self.door.session(place).is_some()
                || self.door.admissions().expiry(place) == Some(Expiry::SessionEnded)
        });
        member.earlier_sessions + u32::from(has_had_session)
    }

    fn rank_of(&self, member: &Member) -> Option<Place> {
        self.frozen_ranks()?.place_of(member.rank?, &self.event)
    }

    /// Stores a page of ranks from the Board. `asked` is the copy as it was when the page was asked for.
    pub fn take_ranks(
        &mut self,
        asked: &FrozenRanks,
        page: RankPage,
        table: &impl Table,
        now: Instant,
    ) -> Result<RoomStep<()>, Failure> {
        self.entry.members =
            Members::read(page.members.iter().flat_map(|(subject, _)| subject), table)?;
        let step = self.run(Caller::Board, now, |room, _| {
            room.entry.take_ranks(asked, page);
            room.reserve_ranks();
        });
        Ok(step.map(drop))
    }

    /// Looks a member up, blocks them or unblocks them.
    pub fn manage(
        &mut self,
        subject: &Subject,
        action: MemberAction,
        table: &impl Table,
        now: Instant,
    ) -> Result<RoomStep<Result<MemberReport, Problem>>, Failure> {
        self.entry.members = Members::read([subject].into_iter(), table)?;
        let caller = Caller::operator(action.is_read_only());
        let step = self.run(caller, now, |room, at| room.change_member(subject, action, at));
        let unknown =
            || Code::UnknownSubject.because("no member with that `sub` has joined or been blocked");
        Ok(step.map(|(member, snapshot)| {
            let member = self.describe(subject, member.ok_or_else(unknown)?, &snapshot);
            Ok(MemberReport { member, snapshot })
        }))
    }

    /// Carries out the action, and returns the member as they are afterwards. Blocking voids their ticket.
    fn change_member(
        &mut self,
        subject: &Subject,
        action: MemberAction,
        at: &Moment,
    ) -> Option<Member> {
        let known = self.entry.members.get(subject);
        let member = match action {
            MemberAction::LookUp => known.clone()?,
            MemberAction::Block => Member { blocked: true, ..known.clone().unwrap_or_default() },
            MemberAction::Unblock => Member { blocked: false, ..known.clone()? },
        };
        if known.as_ref() != Some(&member) {
            self.entry.members.set(subject, member.clone());
            if let Some(number) = member.number.filter(|_| member.blocked) {
                self.void(number, Expiry::Blocked, at);
            }
        }
        // A guest has no row that names their ticket, but their `sub` names their session.
        if member.blocked
            && let Some(session) = SessionId::of_guest(subject.as_str())
            && session.event == self.event.id
            && session.generation == self.event.generation
        {
            self.door.release(session.place, at);
        }
        Some(member)
    }

    /// Returns what the Notifier needs in order to erase a member. It has to hear before the Room forgets them.
    pub fn tickets_of(
        &self,
        subject: &Subject,
        table: &impl Table,
    ) -> Result<ErasedMember, Failure> {
        let member: Member = table.get(&Members::key(subject))?.unwrap_or_default();
        let numbers = member.numbers().collect();
        Ok(ErasedMember { member: subject.clone(), generation: self.event.generation, numbers })
    }

    /// Forgets a member, with their rank, any block and their count of sessions. A live ticket of theirs is withdrawn,
    /// since they could otherwise take a second place beside it.
    pub fn erase(
        &mut self,
        subject: &Subject,
        table: &impl Table,
        now: Instant,
    ) -> Result<RoomStep<()>, Failure> {
        self.entry.members = Members::read([subject].into_iter(), table)?;
        let step = self.run(Caller::operator(false), now, |room, at| {
            let number = room.entry.members.remove(subject).and_then(|member| member.number);
            if let Some(live) = number.filter(|&number| room.is_live(room.ticket_of(number))) {
                room.void(live, Expiry::Blocked, at);
            }
        });
        Ok(step.map(drop))
    }

    fn describe(&self, subject: &Subject, member: Member, snapshot: &Snapshot) -> MemberStatus {
        let visitor = member.number.map(|number| self.view_of(number, snapshot));
        let status = visitor.as_ref().map(|visitor| visitor.status.clone());
        let TicketView { place, position, sid, reason, .. } = visitor.unwrap_or_default();
        MemberStatus {
            sub: subject.as_str().into(),
            blocked: member.blocked,
            sessions: self.sessions_of(&member),
            rank: self.rank_of(&member),
            number: member.number,
            status,
            place,
            position,
            sid,
            reason,
        }
    }
}
