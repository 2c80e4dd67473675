//! What has become of each place that was given a slot.
//!
//! ```text
//! slot ──collected──► session ──released──► ended ──tokens run out──► used
//!   │                    └────────────runs out───────────────────────►
//!   └──lapses──► missed ──stays away──► forfeited
//! ```
//!
//! A pushed session that nobody shows up for counts as a missed turn, once.

use serde::{Deserialize, Serialize};

use super::deadlines::Deadlines;
use crate::engine::base::json::is_default;
use crate::engine::base::{Instant, Network, Place, Places, StorageError, Table, Writes};
use crate::engine::protocol::Expiry;
use crate::engine::room::changes::{ChangedAdmissions, RoomChanges};
use crate::engine::room::clock::TurnTime;
use crate::engine::room::devices::token_chain::TokenChain;
use crate::engine::room::packed_map::PackedMap;

/// Spent places are stored this many to a row, so that a row stays near a kilobyte.
const CHUNK: u32 = 4_096;

/// What pays for a slot: the rate, or a credit from `admit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PaidBy {
    Rate,
    #[serde(rename = "order")]
    Credit,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub started_at: Instant,
    /// This is a whole second. It never moves earlier, and no token of the session outlives it.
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

/// A session as it is kept in memory, beside its end.
#[derive(Clone, Copy, Debug)]
struct BareSession {
    started_at: Instant,
    pushed: Option<PaidBy>,
    network: Network,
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
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Spent {
    used: Places,
    forfeited: Places,
    /// These are not spent yet, but will be if another pushed token goes unused.
    #[serde(default, rename = "reprieved")]
    offered_again: Places,
}

#[derive(Debug, Default)]
pub struct Admissions {
    /// The slots that the rate has paid for, and those that credits have.
    slots: [Deadlines<Place>; 2],
    missed: Deadlines<Place>,
    sessions: Deadlines<Place, BareSession>,
    /// How many of them end at each instant.
    session_ends: PackedMap<Instant, u32>,
    /// Most sessions have no chain, so chains are kept apart to save memory.
    chains: PackedMap<Place, TokenChain>,
    ended: Deadlines<Place>,
    /// These three are ready for the snapshot: the places in `ended`, those that have a slot, and those
    /// whose chains have begun.
    ended_places: Places,
    offered: Places,
    rotating: Places,
    spent: Spent,
    changed: ChangedAdmissions,
}

impl Admissions {
    pub fn state(&self, place: Place) -> Option<PlaceState> {
        let slot = |paid_by| {
            let lapses_at = self.slots_on(paid_by).deadline(&place)?;
            Some(PlaceState::Slot { paid_by, lapses_at })
        };
        let missed = || Some(PlaceState::Missed { forfeit_at: self.missed.deadline(&place)? });
        let ended =
            || Some(PlaceState::Ended { tokens_until: Instant(self.ended.deadline(&place)?) });
        let session = self.session(place).map(PlaceState::Session);
        let slot = || slot(PaidBy::Rate).or_else(|| slot(PaidBy::Credit));
        session.or_else(slot).or_else(missed).or_else(ended)
    }

    pub fn session(&self, place: Place) -> Option<Session> {
        let (ends_at, BareSession { started_at, pushed, network }) = self.sessions.get(&place)?;
        let chain = self.chains.get(&place).copied().unwrap_or_default();
        Some(Session { started_at, ends_at: Instant(ends_at), pushed, network, chain })
    }

    /// Replaces whatever the place had.
    pub fn set(&mut self, place: Place, state: PlaceState) {
        self.clear(place);
        self.changed.places.insert(place);
        match state {
            PlaceState::Slot { paid_by, lapses_at } => {
                self.offered.insert(place);
                self.slots[paid_by as usize].insert(place, lapses_at, ());
            }
            PlaceState::Missed { forfeit_at } => self.missed.insert(place, forfeit_at, ()),
            PlaceState::Session(Session { started_at, ends_at, pushed, chain, network }) => {
                self.sessions.insert(place, ends_at.0, BareSession { started_at, pushed, network });
                self.session_ends.insert(ends_at, self.sessions_ending(ends_at) + 1);
                if !is_default(&chain) {
                    self.chains.insert(place, chain);
                }
                if chain.has_begun() {
                    self.rotating.insert(place);
                }
            }
            PlaceState::Ended { tokens_until } => {
                self.ended.insert(place, tokens_until.0, ());
                self.ended_places.insert(place);
            }
        }
    }

    pub fn clear(&mut self, place: Place) {
        self.offered.remove(place);
        for turns in self.slots.iter_mut().chain([&mut self.missed]) {
            if turns.remove(&place).is_some() {
                self.changed.places.insert(place);
            }
        }
        if let Some(end) = self.sessions.remove(&place).map(Instant) {
            self.changed.places.insert(place);
            match self.sessions_ending(end) {
                0 | 1 => drop(self.session_ends.remove(&end)),
                count => self.session_ends.insert(end, count - 1),
            }
        }
        self.chains.remove(&place);
        self.rotating.remove(place);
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

    pub fn slots_on(&self, paid_by: PaidBy) -> &Deadlines<Place> {
        &self.slots[paid_by as usize]
    }

    pub fn slots(&self) -> u32 {
        self.slots.iter().map(Deadlines::len).sum()
    }

    pub fn missed_turns(&self) -> u32 {
        self.missed.len()
    }

    pub fn sessions(&self) -> u32 {
        self.sessions.len()
    }

    /// Counts the places that have a row.
    pub fn count(&self) -> u32 {
        self.sessions() + self.slots() + self.missed.len() + self.ended.len()
    }

    pub fn memory(&self) -> usize {
        let Spent { used, forfeited, offered_again } = &self.spent;
        let sets =
            [&self.ended_places, &self.offered, &self.rotating, used, forfeited, offered_again];
        let others = self.slots.iter().chain([&self.missed, &self.ended]);
        let sessions = self.sessions.memory() + self.session_ends.memory() + self.chains.memory();
        sessions + others.map(Deadlines::memory).chain(sets.map(Places::memory)).sum::<usize>()
    }

    fn sessions_ending(&self, end: Instant) -> u32 {
        self.session_ends.get(&end).copied().unwrap_or(0)
    }

    pub fn session_ends(&self) -> &PackedMap<Instant, u32> {
        &self.session_ends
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
        let deadlines = [self.sessions.next_deadline(), self.ended.next_deadline()];
        deadlines.into_iter().flatten().min().map(Instant)
    }

    /// Finds a place whose slot has not been collected in time.
    pub fn lapsed_slot(&self, now: TurnTime) -> Option<Place> {
        self.slots.iter().find_map(|slots| slots.first_due(now))
    }

    pub fn forfeit_missed(&mut self, now: TurnTime) {
        while let Some(place) = self.missed.pop_due(now) {
            self.changed.places.insert(place);
            self.spend(place).forfeited.insert(place);
        }
    }

    /// Removes one session that has run out, and returns it.
    pub fn pop_expired_session(&mut self, now: Instant) -> Option<(Place, Session)> {
        let place = self.sessions.first_due(now.0)?;
        let session = self.session(place)?;
        self.clear(place);
        Some((place, session))
    }

    /// Gives a second chance to a place whose pushed session went unused. Returns false if it has had one.
    pub fn offer_again(&mut self, place: Place) -> bool {
        self.spend(place).offered_again.insert(place)
    }

    pub fn use_up(&mut self, place: Place) {
        self.spend(place).used.insert(place);
    }

    pub fn forget_ended(&mut self, now: Instant) {
        while let Some(place) = self.ended.pop_due(now.0) {
            self.changed.places.insert(place);
            self.ended_places.remove(place);
            self.use_up(place);
        }
    }

    fn spend(&mut self, place: Place) -> &mut Spent {
        self.changed.spent_chunks.insert(place.0 / CHUNK);
        &mut self.spent
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        changes.admissions = std::mem::take(&mut self.changed);
    }

    /// Makes the rows of what has changed.
    pub fn write(&self, changed: &ChangedAdmissions, writes: &mut Writes) {
        for place in changed.places.iter() {
            writes.set(format!("place/{}", place.0), self.state(place).as_ref());
        }
        for index in &changed.spent_chunks {
            let range = Place(index * CHUNK)..=Place(index * CHUNK + (CHUNK - 1));
            let chunk = Spent {
                used: self.spent.used.within(range.clone()),
                forfeited: self.spent.forfeited.within(range.clone()),
                offered_again: self.spent.offered_again.within(range),
            };
            writes.set(format!("spent/{index}"), Some(&chunk));
        }
    }

    pub fn restore(&mut self, table: &impl Table) -> Result<(), StorageError> {
        table.visit("place/", |row| {
            let unreadable = |error| StorageError::unreadable(&row.key, error);
            self.set(Place(row.name().parse().map_err(unreadable)?), row.read()?);
            Ok(())
        })?;
        self.changed = ChangedAdmissions::default();
        table.visit("spent/", |row| {
            let Spent { used, forfeited, offered_again } = row.read()?;
            self.spent.used.absorb(used);
            self.spent.forfeited.absorb(forfeited);
            self.spent.offered_again.absorb(offered_again);
            Ok(())
        })
    }
}
