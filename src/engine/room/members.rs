//! Invited members: each has one live place, and can be looked up or blocked.

use serde::{Deserialize, Serialize};

use super::admissions::PlaceState;
use super::ranks::FrozenRank;
use super::{Room, Step};
use crate::engine::base::draw::Placing;
use crate::engine::base::ids::{Number, Place, SessionId, Subject};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::Record;
use crate::engine::base::time::Instant;
use crate::engine::protocol::batch::{Batch, Expiry, Op, Outcome, Refusal};
use crate::engine::protocol::room::{MemberAction, MemberReport, MemberStatus};

/// There may be millions, so a member's row is read only when a command names them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Member {
    /// Their latest ticket.
    number: Option<Number>,
    /// Sessions that their earlier tickets bought.
    earlier_sessions: u32,
    blocked: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) enrolment: Option<FrozenRank>,
}

impl Room {
    /// The rows that [`Room::handle`] must be given with this batch, if they exist.
    pub fn keys_for(batch: &Batch) -> impl Iterator<Item = String> {
        batch.ops.iter().filter_map(|op| match op {
            Op::JoinAs(joiner) => joiner.subject.as_ref().map(Self::member_key),
            _ => None,
        })
    }

    pub fn member_key(subject: &Subject) -> String {
        format!("{}member/{}", Record::ON_DEMAND, subject.as_str())
    }

    pub(super) fn member(&self, subject: &Subject, recalled: &Recalled) -> Option<Member> {
        self.changed_members
            .get(subject)
            .copied()
            .or_else(|| recalled.get(&Self::member_key(subject)).copied())
    }

    pub(super) fn join_as_member(
        &mut self,
        subject: &Subject,
        recalled: &Recalled,
        join: impl FnOnce(&mut Self, Option<Place>) -> Outcome,
    ) -> Outcome {
        let member = self.member(subject, recalled).unwrap_or_default();
        let sessions = self.sessions_of(member);
        let max_sessions =
            self.settings().invites.as_ref().and_then(|invites| invites.max_sessions);
        match member.number {
            _ if member.blocked => Outcome::Refused(Refusal::Blocked),
            Some(number) if self.place_of(self.event.generation, number).is_ok() => {
                Outcome::Returned(number)
            }
            _ if max_sessions.is_some_and(|max| sessions >= max) => {
                Outcome::Refused(Refusal::SessionLimit)
            }
            _ => {
                let outcome = join(self, self.rank_of(member));
                if let number @ Some(_) = outcome.number() {
                    self.changed_members.insert(
                        subject.clone(),
                        Member { number, earlier_sessions: sessions, ..member },
                    );
                }
                outcome
            }
        }
    }

    fn sessions_of(&self, member: Member) -> u32 {
        let has_had_session = member.number.is_some_and(|number| {
            let place = self.head.queue.placing().place_of(number);
            matches!(self.admissions.entry(place), Some(PlaceState::Session(_)))
                || self.admissions.expiry(place) == Some(Expiry::SessionEnded)
        });
        member.earlier_sessions + u32::from(has_had_session)
    }

    /// `recalled` holds the row under [`Room::member_key`], if there is one.
    pub fn manage(
        &mut self,
        subject: &Subject,
        action: MemberAction,
        recalled: &Recalled,
        now: Instant,
    ) -> Step<Result<MemberReport, Problem>> {
        self.head.tally.room_calls += 1;
        self.catch_up(now, 0);
        self.review();
        let known = self.member(subject, recalled);
        let member = match action {
            MemberAction::LookUp => known,
            MemberAction::Block => Some(Member { blocked: true, ..known.unwrap_or_default() }),
            MemberAction::Unblock => known.map(|member| Member { blocked: false, ..member }),
        };
        if let Some(member) = member.filter(|_| member != known) {
            self.changed_members.insert(subject.clone(), member);
            member
                .number
                .filter(|_| member.blocked)
                .into_iter()
                .for_each(|number| self.void(number));
        }
        self.carry_on();
        self.note_sleepers(self.head.queue.last());
        let unknown =
            || Code::UnknownSubject.because("no member with that `sub` has joined or been blocked");
        self.finish(|room| {
            Ok(MemberReport {
                member: room.describe(subject, member.ok_or_else(unknown)?),
                snapshot: room.snapshot(),
            })
        })
    }

    /// Makes a ticket good for nothing, and frees whatever it held.
    fn void(&mut self, number: Number) {
        let place = self.head.queue.void(number);
        self.release(self.event.generation, place);
        self.admissions.clear(place);
    }

    fn describe(&self, subject: &Subject, member: Member) -> MemberStatus {
        let (queue, generation) = (&self.head.queue, self.event.generation);
        let is_pending = *queue.placing() == Placing::Pending;
        let mut report = MemberStatus {
            sub: subject.as_str().into(),
            blocked: member.blocked,
            sessions: self.sessions_of(member),
            rank: self.rank_of(member),
            number: member.number,
            place: member
                .number
                .filter(|_| !is_pending)
                .map(|number| queue.placing().place_of(number)),
            ..MemberStatus::default()
        };
        let Some(number) = member.number else { return report };
        let status = match self.place_of(generation, number) {
            Err(reason) => {
                report.reason = Some(reason);
                "EXPIRED"
            }
            Ok(_) if is_pending => "PREQUEUE",
            Ok(place) if self.session(generation, place).is_ok() => {
                report.sid = Some(SessionId { event: self.event.id.clone(), generation, place });
                "ADMITTED"
            }
            Ok(place) => {
                report.position = Some(self.snapshot().position(place));
                "QUEUED"
            }
        };
        MemberStatus { status: Some(status.into()), ..report }
    }
}

/// The on-demand rows that were read for a command, by key.
pub type Recalled = std::collections::BTreeMap<String, Member>;
