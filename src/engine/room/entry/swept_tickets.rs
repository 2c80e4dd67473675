//! Which tickets the sweeps cover, so that support and ETAs know it before those tickets have polled.
//!
//! The Room notes the networks of each ticket that it gives out. The latest notes are in the head, and the rest are in
//! rows that are read only when a sweep starts or is lifted. A ticket with no note is still swept, since it names its
//! own networks, but only its own polls show that.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::engine::base::{Network, Networks, Number, Place, Places, StorageError, Table};
use crate::engine::protocol::Outline;
use crate::engine::room::changes::RoomChanges;

/// The head holds fewer notes than this, in about 5 kB. At this many they become a row.
const NOTES_IN_A_ROW: usize = 200;

/// No more notes are made, and none of a higher number. This many take up to 70 MB of storage, all of which a sweep
/// reads, and a set of their numbers takes 340 kB as a row.
const MAX_NOTES: u32 = 2_000_000;

/// The snapshot lists this many spared numbers, in about 5 kB. Any other finds out at the front.
const PUBLISHED: u32 = 2_000;

/// A ticket with this number has been given to these networks. A member can have several such tickets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Note(Number, Network, Network);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SweptTickets {
    notes: u32,
    rows: u32,
    latest: Vec<Note>,
    #[serde(skip)]
    found: Found,
    /// Where the swept numbers lie.
    #[serde(skip)]
    outline: Outline,
    /// How many numbers have been spared since the outline was made.
    #[serde(skip)]
    spared_since: u32,
    #[serde(skip)]
    unstored: Unstored,
}

/// The numbers, not the places, that have a ticket from a swept network.
#[derive(Debug, Default)]
pub struct Found {
    covered: Places,
    /// Those of them that have a ticket from another network too. None of their tickets is swept.
    spared: Places,
}

#[derive(Debug, Default)]
struct Unstored {
    covered: bool,
    spared: bool,
}

impl SweptTickets {
    pub const PREFIX: &str = "~networks/";

    pub fn is_swept(&self, number: Number) -> bool {
        self.found.covered.contains(Place(number.0)) && !self.is_spared(number)
    }

    pub fn is_spared(&self, number: Number) -> bool {
        self.found.spared.contains(Place(number.0))
    }

    pub fn published_spared(&self) -> Places {
        let spared = &self.found.spared;
        let last = spared.nth(PUBLISHED - 1);
        last.map_or_else(|| spared.clone(), |last| spared.within(Place(0)..=last))
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    pub fn is_unused(&self) -> bool {
        self.notes == 0
    }

    pub fn note(&mut self, number: Number, networks: Networks) {
        let note = Note(number, networks.0[0], networks.0[1]);
        let is_repeat = || self.latest.iter().rev().take(NOTES_IN_A_ROW).any(|last| *last == note);
        if self.notes < MAX_NOTES && number.0 <= MAX_NOTES && !is_repeat() {
            self.notes += 1;
            self.latest.push(note);
        }
    }

    /// Frees a number from the sweeps, because it has been given a ticket from a network that is not swept.
    pub fn spare(&mut self, number: Number) {
        if self.is_swept(number) {
            self.found.spared.insert(Place(number.0));
            self.unstored.spared = true;
            self.spared_since += 1;
            // An outline takes a pass over all the numbers, so it is left to be up to 2% out.
            if self.spared_since > self.found.covered.len() / 50 {
                self.make_outline();
            }
        }
    }

    /// Reads every note, to find the numbers that sweeps of these networks would cover.
    pub fn find(
        &self,
        swept: &BTreeSet<Network>,
        table: &impl Table,
    ) -> Result<Found, StorageError> {
        let mut covered = Places::default();
        let mut elsewhere = Places::default();
        let mut sort = |notes: &[Note]| {
            for Note(number, range, asn) in notes {
                let is_covered = swept.contains(range) || swept.contains(asn);
                let set = if is_covered { &mut covered } else { &mut elsewhere };
                set.insert(Place(number.0));
            }
        };
        if !swept.is_empty() {
            for row in 0..self.rows {
                sort(&table.get::<Vec<Note>>(&row_key(row))?.unwrap_or_default());
            }
            sort(&self.latest);
        }
        let spared = covered.without(&covered.without(&elsewhere));
        Ok(Found { covered, spared })
    }

    pub fn replace(&mut self, found: Found) {
        self.unstored.covered |= found.covered != self.found.covered;
        self.unstored.spared |= found.spared != self.found.spared;
        self.found = found;
        self.make_outline();
    }

    fn make_outline(&mut self) {
        self.outline = Outline::of(&self.found.covered.without(&self.found.spared));
        self.spared_since = 0;
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        let Self { notes, rows, latest, found, unstored, outline: _, spared_since: _ } = self;
        changes.watch("notes of networks", notes);
        if latest.len() >= NOTES_IN_A_ROW {
            changes.set(row_key(*rows), Some(std::mem::take(latest)));
            *rows += 1;
        }
        let Unstored { covered, spared } = std::mem::take(unstored);
        if covered {
            changes.set("swept", Some(found.covered.clone()));
        }
        if spared {
            changes.set("spared", Some(found.spared.clone()));
        }
    }

    pub fn restore(&mut self, table: &impl Table) -> Result<(), StorageError> {
        self.found.covered = table.get("swept")?.unwrap_or_default();
        self.found.spared = table.get("spared")?.unwrap_or_default();
        self.make_outline();
        Ok(())
    }
}

fn row_key(row: u32) -> String {
    format!("{}{row}", SweptTickets::PREFIX)
}
