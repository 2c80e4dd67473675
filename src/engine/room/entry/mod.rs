//! Entry: who may take a place, and on what grounds.

mod addresses;
pub mod codes;
pub mod members;
pub mod passes;
mod recent_joins;
pub mod sweeps;
pub mod swept_tickets;

use serde::{Deserialize, Serialize};

use self::addresses::JoinsByAddress;
use self::codes::CodeUses;
use self::members::{FrozenRanks, Member, Members};
use self::passes::Passes;
use self::recent_joins::RecentJoins;
use super::changes::RoomChanges;
use crate::engine::base::{Instant, MINUTE, Millis, Version};
use crate::engine::protocol::RankPage;

/// The Directory sends a change within seconds of the Room's consent. After this long it has been
/// lost for good, as in a rollback, and the Room takes joins again.
const LONGEST_WAIT_FOR_CHANGE: Millis = 10 * MINUTE;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(rename = "roll", skip_serializing_if = "Option::is_none")]
    pub frozen_ranks: Option<FrozenRanks>,
    /// The version of a change that the Room has consented to, and that has not arrived yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub awaited_version: Option<Version>,
    #[serde(skip)]
    pub members: Members,
    #[serde(skip)]
    pub codes: CodeUses,
    #[serde(skip)]
    pub passes: Passes,
    #[serde(skip)]
    pub addresses: JoinsByAddress,
    #[serde(skip)]
    pub recent: RecentJoins,
}

impl Entry {
    /// How many members have a rank. `None` unless the event is ranked and all of them have been read.
    pub fn ranked_members(&self) -> Option<u32> {
        self.frozen_ranks.as_ref()?.members()
    }

    /// Puts each rank on the page in its member's row.
    pub fn take_ranks(&mut self, asked: &FrozenRanks, page: RankPage) {
        let Some(frozen_ranks) = &mut self.frozen_ranks else { return };
        for (subject, rank) in frozen_ranks.read(asked, page) {
            let member = self.members.get(&subject).unwrap_or_default();
            self.members.set(&subject, Member { rank: Some(rank), ..member });
        }
    }

    /// Stops waiting for a change that is long overdue. Versions follow the clock, so one tells its own age.
    pub fn give_up_on_lost_change(&mut self, now: Instant) {
        self.awaited_version.take_if(|version| now - Instant(version.0) >= LONGEST_WAIT_FOR_CHANGE);
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        let Self { frozen_ranks, awaited_version, members, codes, passes, addresses: _, recent: _ } =
            self;
        changes.watch("frozen ranks", frozen_ranks);
        changes.watch("awaited version", awaited_version);
        // These two are read afresh for each command.
        std::mem::take(members).store(changes);
        std::mem::take(codes).store(changes);
        passes.store(changes);
    }
}
