//! Keeps one copy of each event's settings in an isolate. The Directory and all of its relays may run in the same one,
//! and each of them holds the whole catalog.
//!
//! Settings never change once they are made, and only equal ones are shared, so no holder can tell.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use serde::{Deserialize, Deserializer};

use super::item::CatalogItem;
use crate::engine::base::EventId;
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::event::listing::Event;
use crate::engine::settings::pool::PoolListing;
use crate::engine::settings::team::Team;

/// More than a catalog has. Past it, the parts that have been deleted are forgotten.
const MAX_KNOWN: usize = 4_000;

/// A part of the catalog.
pub trait Part: PartialEq + 'static {
    /// The same for every version of the part. It is `None` for the team, of which there is only one.
    fn item(&self) -> Option<CatalogItem>;
}

/// Returns the copy that the isolate has already, if that is equal to `part`.
pub fn one_copy<T: Part>(part: Rc<T>) -> Rc<T> {
    thread_local! {
        static LATEST: RefCell<BTreeMap<Option<CatalogItem>, Weak<dyn Any>>> = RefCell::default();
    }
    LATEST.with_borrow_mut(|latest| {
        let known = latest.get(&part.item()).and_then(|known| known.upgrade()?.downcast().ok());
        if let Some(same) = known.filter(|known| *known == part) {
            return same;
        }
        if latest.len() >= MAX_KNOWN {
            latest.retain(|_, known| known.strong_count() > 0);
        }
        latest.insert(part.item(), Rc::downgrade(&part) as Weak<dyn Any>);
        part
    })
}

/// A part that is exchanged for its [`one_copy`] as soon as it is read, so that reading a catalog makes no second one.
pub(super) struct Shared<T>(pub Rc<T>);

impl<'de, T: Part + Deserialize<'de>> Deserialize<'de> for Shared<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        read_one(from).map(Self)
    }
}

pub(super) fn read_one<'de, T: Part + Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<Rc<T>, D::Error> {
    Rc::deserialize(from).map(one_copy)
}

pub(super) fn read_each<'de, T: Part + Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<BTreeMap<EventId, Rc<T>>, D::Error> {
    let mut all = BTreeMap::new();
    for (id, Shared(part)) in BTreeMap::deserialize(from)? {
        all.insert(id, part);
    }
    Ok(all)
}

impl Part for Event {
    fn item(&self) -> Option<CatalogItem> {
        Some(CatalogItem::Event(self.id.clone()))
    }
}

impl Part for BoardListing {
    fn item(&self) -> Option<CatalogItem> {
        Some(CatalogItem::Board(self.id.clone()))
    }
}

impl Part for PoolListing {
    fn item(&self) -> Option<CatalogItem> {
        Some(CatalogItem::Pool(self.id.clone()))
    }
}

impl Part for Team {
    fn item(&self) -> Option<CatalogItem> {
        None
    }
}
