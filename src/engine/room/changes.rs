//! How a part says what it stores.
//!
//! Every field of the Room and its parts is in the `head` row, unless it is marked `#[serde(skip)]`. At the
//! end of each command, a part's `store` function has [`RoomChanges`] `watch` the fields that must be written
//! at once, and `set` those of its own rows that have changed. That function names every field, with no `..`,
//! so that a new field does not compile until someone has decided how it is stored.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::engine::base::{Places, Writes};

/// The values that the parts watch, by name, as storage has them.
pub type Essentials = BTreeMap<&'static str, Box<dyn Any>>;

/// Writes a row under the key that it is given.
type WriteRow = Box<dyn Fn(&str, &mut Writes)>;

/// A page has this many rows of places, which is a whole batch's, and this many of spent chunks. That is under 2 MB.
const PLACES_IN_A_PAGE: u32 = 2_000;
const CHUNKS_IN_A_PAGE: usize = 100;

/// Which of the door's admissions have changed. One command can change them all, as when a crowd's sessions run out
/// together, so their rows are made only as they are written, a page at a time.
#[derive(Debug, Default)]
pub struct ChangedAdmissions {
    pub places: Places,
    pub spent_chunks: BTreeSet<u32>,
}

impl ChangedAdmissions {
    pub fn rows(&self) -> usize {
        self.places.len() as usize + self.spent_chunks.len()
    }

    /// Keeps the first page, and returns the rest.
    pub fn split_off_rest(&mut self) -> Self {
        let mut rest = Self::default();
        if let Some(first) = self.places.nth(PLACES_IN_A_PAGE) {
            rest.places = self.places.clone();
            rest.places.remove_through(first.previous());
            self.places.remove_after(first.previous());
        }
        if let Some(&first) = self.spent_chunks.iter().nth(CHUNKS_IN_A_PAGE) {
            rest.spent_chunks = self.spent_chunks.split_off(&first);
        }
        rest
    }
}

/// The rows that a command has changed. They are not JSON yet, since the simulator can often do without.
#[derive(Default)]
pub struct RoomChanges {
    /// Whether the Room is new, so that any rows of an earlier generation have to go.
    is_new: bool,
    pub(super) writes_head: bool,
    pub(super) essentials: Essentials,
    pub(super) admissions: ChangedAdmissions,
    rows: Vec<(String, WriteRow)>,
}

impl RoomChanges {
    pub(super) fn since(essentials: Essentials) -> Self {
        Self { is_new: essentials.is_empty(), essentials, ..Self::default() }
    }

    /// Writes a row, or with `None` deletes it.
    pub(super) fn set(&mut self, key: impl Into<String>, value: Option<impl Serialize + 'static>) {
        self.rows.push((key.into(), Box::new(move |key, writes| writes.set(key, value.as_ref()))));
    }

    /// Has the head written whenever `value` changes, and returns whether it has. What is not watched, such
    /// as a clock or an estimate, can catch up after a restart, and is only written along with something else.
    pub(super) fn watch<T: Any + Clone + PartialEq>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> bool {
        let stored = self.essentials.get(name).and_then(|stored| stored.downcast_ref());
        let has_changed = stored != Some(value);
        if has_changed {
            self.essentials.insert(name, Box::new(value.clone()));
            self.writes_head = true;
        }
        has_changed
    }

    pub(super) fn has_row(&self, key: &str) -> bool {
        self.rows.iter().any(|(changed, _)| changed == key)
    }

    /// Turns the rows whose keys start with `prefix` into JSON. The head and the admissions are not among them.
    pub(super) fn writes_under(&self, prefix: &str) -> Writes {
        let mut writes = Writes { delete_all: self.is_new, ..Writes::default() };
        for (key, write) in self.rows.iter().filter(|(key, _)| key.starts_with(prefix)) {
            write(key, &mut writes);
        }
        writes
    }

    pub fn rows(&self) -> usize {
        self.rows.len() + self.admissions.rows() + usize::from(self.writes_head)
    }
}
