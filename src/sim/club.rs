//! The board of a ranked sale. Each member's id is their rank, so the checkers can tell their place.

use super::World;
use crate::engine::base::ids::{Number, Subject};
use crate::engine::protocol::board::{Rank, RankPage};
use crate::engine::room::Room;

pub fn member(rank: Number) -> Option<Subject> {
    Subject::new(&rank.0.to_string())
}

pub fn rank_of(member: &Subject) -> Number {
    Number(member.as_str().parse().expect("a member's id"))
}

impl World<'_> {
    /// Hands the Room its copy of the board, if that is due. No two scores are equal.
    pub(super) fn enrol_members(&mut self) {
        let Some(roll) = self.roll_due() else { return };
        let ranks = self.scenario.members();
        let line = |rank| Some((member(Number(rank))?, Rank { rank, higher: rank - 1, equal: 1 }));
        let page = RankPage { members: (1..=ranks).filter_map(line).collect(), is_last: true };
        self.checkers.saw_roll(ranks);
        self.run(|room: &mut Room, now| room.enrol(&roll, page, &Default::default(), now));
    }
}
