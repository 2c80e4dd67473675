//! The catalog as rows of storage. The Directory keeps it, and each of its relays keeps a spare copy.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::item::CatalogItem;
use super::one_copy::{Part, Shared};
use super::state::Catalog;
use crate::engine::base::{StorageError, Table, Version, Writes};

pub const VERSION_KEY: &str = "version";
pub const TEAM_KEY: &str = "~team";

impl Catalog {
    /// Reads the catalog from storage. `None` if nothing has been stored.
    pub fn restore(table: &impl Table) -> Result<Option<Self>, StorageError> {
        let Some(version) = table.get(VERSION_KEY)? else { return Ok(None) };
        let (events, boards) = (read_parts(table, "event/")?, read_parts(table, "board/")?);
        let mut catalog = Self::new(version, events, boards);
        if let Some(team) = table.get(TEAM_KEY)? {
            catalog.set_team(team);
        }
        Ok(Some(catalog))
    }

    /// Brings a spare copy up to date, in a table that holds nothing else. It writes only what has changed, if
    /// that is known.
    pub fn store_spare(&self, table: &impl Table) -> Result<(), StorageError> {
        let stored: Option<Version> = table.get(VERSION_KEY)?;
        if stored >= Some(self.version) {
            return Ok(());
        }
        let mut writes = Writes::default();
        if let Some(changes) = stored.and_then(|since| self.changes_since(since)) {
            let (events, boards) = (changes.events.iter(), changes.boards.iter());
            let events = events.map(|(id, _, event)| (id, event.as_ref()));
            let boards = boards.map(|(id, _, board)| (id, board.as_ref()));
            set_rows(&mut writes, CatalogItem::Event, events);
            set_rows(&mut writes, CatalogItem::Board, boards);
        } else {
            writes.delete_all = true;
            let events = self.events().map(|event| (&event.id, Some(event)));
            let boards = self.boards().map(|board| (&board.id, Some(board)));
            set_rows(&mut writes, CatalogItem::Event, events);
            set_rows(&mut writes, CatalogItem::Board, boards);
        }
        writes.set(TEAM_KEY, Some(self.team()));
        writes.set(VERSION_KEY, Some(&self.version));
        table.write(&writes).map(drop)
    }
}

fn read_parts<T: Part + DeserializeOwned>(
    table: &impl Table,
    prefix: &str,
) -> Result<Vec<Rc<T>>, StorageError> {
    let parts: Vec<_> = table.all(prefix)?;
    Ok(parts.into_iter().map(|Shared(part)| part).collect())
}

fn set_rows<'a, Id: Clone + 'a, T: Serialize + 'a>(
    writes: &mut Writes,
    item: impl Fn(Id) -> CatalogItem,
    rows: impl Iterator<Item = (&'a Id, Option<&'a T>)>,
) {
    rows.for_each(|(id, row)| writes.set(item(id.clone()).key(), row));
}
