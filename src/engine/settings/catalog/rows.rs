//! The catalog as rows of storage. The Directory keeps it, and each of its relays keeps a spare copy.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::changes::Changed;
use super::item::CatalogItem;
use super::one_copy::{Part, Shared};
use super::state::Catalog;
use crate::engine::base::{EventId, StorageError, Table, Version, Writes};
use crate::engine::settings::pool::PoolListing;

pub const VERSION_KEY: &str = "version";
pub const TEAM_KEY: &str = "~team";

/// Names an item of one kind.
type Item = fn(EventId) -> CatalogItem;

impl Catalog {
    /// Reads the catalog from storage. `None` if nothing has been stored.
    pub fn restore(table: &impl Table) -> Result<Option<Self>, StorageError> {
        let Some(version) = table.get(VERSION_KEY)? else { return Ok(None) };
        let (events, boards) = (read_parts(table, "event/")?, read_parts(table, "board/")?);
        let mut catalog = Self::new(version, events, boards);
        let pools: Vec<Rc<PoolListing>> = read_parts(table, "pool/")?;
        catalog.pools = pools.into_iter().map(|pool| (pool.id.clone(), pool)).collect();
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
            set_rows(&mut writes, CatalogItem::Event, &changes.events);
            set_rows(&mut writes, CatalogItem::Board, &changes.boards);
            set_rows(&mut writes, CatalogItem::Pool, &changes.pools);
        } else {
            writes.delete_all = true;
            set_all_rows(&mut writes, CatalogItem::Event, &self.events);
            set_all_rows(&mut writes, CatalogItem::Board, &self.boards);
            set_all_rows(&mut writes, CatalogItem::Pool, &self.pools);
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

fn set_rows<T: Serialize>(writes: &mut Writes, item: Item, changed: &Changed<T>) {
    changed.iter().for_each(|(id, _, row)| writes.set(item(id.clone()).key(), row.as_ref()));
}

fn set_all_rows<T: Serialize>(writes: &mut Writes, item: Item, all: &BTreeMap<EventId, T>) {
    all.iter().for_each(|(id, row)| writes.set(item(id.clone()).key(), Some(row)));
}
