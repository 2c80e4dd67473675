//! What has become of each place that was given a slot.
//!
//! ```text
//! slot ──collected──► session ──released──► ended ──tokens run out──► used
//!   │                    └────────────runs out───────────────────────►
//!   └──lapses──► missed ──stays away──► forfeited
//! ```
//!
//! A pushed session that nobody shows up for counts as a missed turn, once.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::clock::TurnTime;
use super::deadlines::{Deadlines, Expiring};
use super::token_chain::TokenChain;
use crate::engine::base::ids::Place;
use crate::engine::base::json::is_default;
use crate::engine::base::networks::Network;
use crate::engine::base::places::Places;
use crate::engine::base::time::{Instant, Millis};
use crate::engine::protocol::batch::Expiry;

/// Spent places are stored this many to a row, so that a row stays near a kilobyte.
const CHUNK: u32 = 4_096;

/// What pays for a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PaidBy {
    Rate,
    Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub started_at: Instant,
    /// A whole second. It never moves earlier, and no token of the session outlives it.
    pub ends_at: Instant,
    /// What paid for it, for as long as nobody has shown up to use its pushed token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pushed: Option<PaidBy>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub chain: TokenChain,
    /// Where it was last heard from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub network: Network,
}

/// A session as it is held in memory, where most have no chain to make space for.
#[derive(Clone, Copy, Debug, PartialEq)]
struct BareSession {
    started_at: Instant,
    ends_at: Instant,
    pushed: Option<PaidBy>,
    network: Network,
}

impl BareSession {
    fn with(self, chain: Option<TokenChain>) -> Session {
        let Self { started_at, ends_at, pushed, network } = self;
        Session { started_at, ends_at, pushed, network, chain: chain.unwrap_or_default() }
    }
}

impl Expiring for BareSession {
    fn deadline(&self) -> u64 {
        self.ends_at.0
    }
}

/// One place's row. A spent place has none.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum PlaceState {
    Slot {
        #[serde(rename = "basis")]
        paid_by: PaidBy,
        lapses_at: TurnTime,
    },
    Missed {
        forfeit_at: TurnTime,
    },
    Session(Session),
    Ended {
        tokens_until: Instant,
    },
}

/// Places whose tickets are good for nothing more.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    used: Places,
    forfeited: Places,
    /// Not spent yet, but they will be if another pushed token goes unused.
    #[serde(default, rename = "reprieved")]
    offered_again: Places,
}

#[derive(Debug, Default)]
pub struct Admissions {
    rate_slots: Deadlines<Place, TurnTime>,
    order_slots: Deadlines<Place, TurnTime>,
    missed: Deadlines<Place, TurnTime>,
    sessions: Deadlines<Place, BareSession>,
    chains: BTreeMap<Place, TokenChain>,
    ended: Deadlines<Place, u64>,
    /// The keys of `ended`, ready for the snapshot.
    ended_places: Places,
    /// The keys of both ledgers of slots, likewise.
    offered: Places,
    /// The places whose chains have begun, likewise.
    rotating: Places,
    spent: Spent,
    changed_chunks: BTreeSet<u32>,
}

#[derive(Debug, Default)]
pub struct AdmissionChanges {
    pub places: BTreeSet<Place>,
    pub spent_chunks: BTreeSet<u32>,
}

impl Admissions {
    pub fn state(&self, place: Place) -> Option<PlaceState> {
        let slot = |paid_by| {
            let lapses_at = *self.slots_on(paid_by).get(&place)?;
            Some(PlaceState::Slot { paid_by, lapses_at })
        };
        let session = self.sessions.get(&place).map(|it| it.with(self.chains.get(&place).copied()));
        (session.map(PlaceState::Session))
            .or_else(|| slot(PaidBy::Rate))
            .or_else(|| slot(PaidBy::Order))
            .or_else(|| {
                self.missed.get(&place).map(|&forfeit_at| PlaceState::Missed { forfeit_at })
            })
            .or_else(|| {
                self.ended
                    .get(&place)
                    .map(|&until| PlaceState::Ended { tokens_until: Instant(until) })
            })
    }

    /// Replaces whatever the place had.
    pub fn set(&mut self, place: Place, state: PlaceState) {
        self.clear(place);
        if let PlaceState::Slot { .. } = state {
            self.offered.insert(place);
        }
        match state {
            PlaceState::Slot { paid_by: PaidBy::Rate, lapses_at } => {
                self.rate_slots.insert(place, lapses_at)
            }
            PlaceState::Slot { paid_by: PaidBy::Order, lapses_at } => {
                self.order_slots.insert(place, lapses_at)
            }
            PlaceState::Missed { forfeit_at } => self.missed.insert(place, forfeit_at),
            PlaceState::Session(Session { started_at, ends_at, pushed, chain, network }) => {
                self.sessions.insert(place, BareSession { started_at, ends_at, pushed, network });
                self.chains.extend((!is_default(&chain)).then_some((place, chain)));
                if chain.has_begun() {
                    self.rotating.insert(place);
                }
            }
            PlaceState::Ended { tokens_until } => {
                self.ended.insert(place, tokens_until.0);
                self.ended_places.insert(place);
            }
        }
    }

    pub fn clear(&mut self, place: Place) {
        self.offered.remove(place);
        self.rate_slots.remove(&place);
        self.order_slots.remove(&place);
        self.missed.remove(&place);
        self.sessions.remove(&place);
        self.take_chain(place);
    }

    fn take_chain(&mut self, place: Place) -> Option<TokenChain> {
        self.rotating.remove(place);
        self.chains.remove(&place)
    }

    pub fn expiry(&self, place: Place) -> Option<Expiry> {
        if self.ended_places.contains(place) || self.spent.used.contains(place) {
            Some(Expiry::SessionEnded)
        } else {
            self.spent.forfeited.contains(place).then_some(Expiry::Late)
        }
    }

    /// Whether a session was pushed to this place before, and lapsed unused.
    pub fn is_offered_again(&self, place: Place) -> bool {
        self.spent.offered_again.contains(place)
    }

    pub fn slots_on(&self, paid_by: PaidBy) -> &Deadlines<Place, TurnTime> {
        match paid_by {
            PaidBy::Rate => &self.rate_slots,
            PaidBy::Order => &self.order_slots,
        }
    }

    pub fn slots(&self) -> u32 {
        self.rate_slots.len() + self.order_slots.len()
    }

    pub fn sessions(&self) -> u32 {
        self.sessions.len()
    }

    pub fn ended(&self) -> &Places {
        &self.ended_places
    }

    pub fn offered(&self) -> &Places {
        &self.offered
    }

    pub fn rotating(&self) -> &Places {
        &self.rotating
    }

    pub fn has_turns_running(&self) -> bool {
        self.slots() + self.missed.len() > 0
    }

    pub fn next_expiry(&self) -> Option<Instant> {
        self.sessions
            .next_deadline()
            .into_iter()
            .chain(self.ended.next_deadline())
            .min()
            .map(Instant)
    }

    /// Returns how many lapsed.
    pub fn lapse_slots(&mut self, now: TurnTime, late: Millis) -> u32 {
        let before = self.slots();
        while let Some((place, _)) =
            self.rate_slots.pop_due(now).or_else(|| self.order_slots.pop_due(now))
        {
            self.set(place, PlaceState::Missed { forfeit_at: now + late });
        }
        before - self.slots()
    }

    pub fn forfeit_missed(&mut self, now: TurnTime) {
        while let Some((place, _)) = self.missed.pop_due(now) {
            self.spend(place).forfeited.insert(place);
        }
    }

    /// Returns the session, and whether its holder may come back until `forfeit_at`.
    pub fn end_next_expired_session(
        &mut self,
        now: Instant,
        forfeit_at: TurnTime,
    ) -> Option<(Session, bool)> {
        let (place, session) = self.sessions.pop_due(now.0)?;
        let is_offered_again =
            session.pushed.is_some() && self.spend(place).offered_again.insert(place);
        if is_offered_again {
            self.missed.insert(place, forfeit_at);
        } else {
            self.spend(place).used.insert(place);
        }
        Some((session.with(self.take_chain(place)), is_offered_again))
    }

    pub fn forget_ended(&mut self, now: Instant) {
        while let Some((place, _)) = self.ended.pop_due(now.0) {
            self.ended_places.remove(place);
            self.spend(place).used.insert(place);
        }
    }

    fn spend(&mut self, place: Place) -> &mut Spent {
        self.changed_chunks.insert(place.0 / CHUNK);
        &mut self.spent
    }

    /// Which rows have changed since the last call.
    pub fn take_changes(&mut self) -> AdmissionChanges {
        let by_turn =
            [&mut self.rate_slots, &mut self.order_slots, &mut self.missed, &mut self.ended];
        let places = by_turn.into_iter().flat_map(Deadlines::take_changed);
        AdmissionChanges {
            places: places.chain(self.sessions.take_changed()).collect(),
            spent_chunks: std::mem::take(&mut self.changed_chunks),
        }
    }

    pub fn chunk(&self, index: u32) -> Spent {
        let range = Place(index * CHUNK)..=Place(index * CHUNK + (CHUNK - 1));
        let Spent { used, forfeited, offered_again } = &self.spent;
        let [used, forfeited, offered_again] =
            [used, forfeited, offered_again].map(|set| set.within(range.clone()));
        Spent { used, forfeited, offered_again }
    }

    pub fn restore_chunk(&mut self, chunk: &Spent) {
        self.spent.used.absorb(&chunk.used);
        self.spent.forfeited.absorb(&chunk.forfeited);
        self.spent.offered_again.absorb(&chunk.offered_again);
    }
}
