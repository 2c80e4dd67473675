//! What the edge and the relays ask of the Directory, and what it answers.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::base::{Act, EventId, Millis, Version};
use crate::engine::settings::routes::Pattern;
use crate::engine::settings::{
    Catalog, CatalogChanges, CatalogItem, Change, Expected, Precondition, Remit,
};

/// A change to an item of the catalog, who asks for it, and any limits or precondition that apply.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub item: CatalogItem,
    pub change: Change,
    pub actor: String,
    /// The events to which the actor is limited, if they are.
    pub own_events: Option<BTreeSet<EventId>>,
    /// The routes that such an actor was given besides those of their events.
    pub own_routes: Vec<Pattern>,
    pub precondition: Option<Precondition>,
    pub expected: Expected,
    pub is_dry_run: bool,
}

impl Edit {
    /// What the actor is limited to, if anything.
    pub fn remit(&self) -> Option<Remit<'_>> {
        self.own_events.as_ref().map(|events| Remit { events, routes: &self.own_routes })
    }

    pub fn act(&self) -> Act {
        let (actor, action) = (self.actor.clone(), self.change.name().into());
        let act = Act { actor, action, ..Act::default() };
        match self.item.clone() {
            CatalogItem::Event(id) => Act { event: Some(id), ..act },
            CatalogItem::Board(id) => Act { board: Some(id), ..act },
            CatalogItem::Pool(id) => Act { pool: Some(id), ..act },
        }
    }
}

/// The answer to a read. With neither `catalog` nor `changes`, the reader's copy is still right.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CatalogReply {
    #[serde(rename = "directory")]
    pub catalog: Option<Rc<Catalog>>,
    pub changes: Option<CatalogChanges>,
    /// How much older than the request the answer may be.
    pub age: Millis,
    /// For how long a busy relay asks the reader not to come again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rest: Option<Millis>,
}

impl CatalogReply {
    /// Answers a reader whose copy has the version `known`.
    pub fn of(catalog: &Rc<Catalog>, known: Option<Version>, age: Millis) -> Self {
        let is_behind = known < Some(catalog.version);
        let since = known.filter(|_| is_behind);
        let changes = since.and_then(|since| catalog.changes_since(since));
        let whole = (is_behind && changes.is_none()).then(|| catalog.clone());
        Self { catalog: whole, changes, age, rest: None }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edited {
    /// The item as the admin API shows it, unless it was deleted.
    pub view: Option<Value>,
    pub version: Option<Version>,
    /// False if an object could not be told yet. The Directory keeps trying.
    pub in_force: bool,
}
