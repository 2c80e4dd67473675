//! What the edge and the relays ask of the Directory, and what it answers.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::audit::AuditQuery;
use crate::engine::base::audit::{Act, AuditEntry};
use crate::engine::base::ids::{EventId, Version};
use crate::engine::base::time::Millis;
use crate::engine::settings::catalog::{Catalog, CatalogChanges, CatalogItem, Remit};
use crate::engine::settings::change::Change;
use crate::engine::settings::precondition::Precondition;
use crate::engine::settings::routes::Pattern;
use crate::engine::settings::team::Grant;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ToDirectory {
    /// Answered with a [`CatalogReply`].
    Read(CatalogQuery),
    /// Makes a change, and then reads. Answered with an [`EditReply`].
    Edit(Edit, CatalogQuery),
    /// Answered with the token.
    AddToken {
        grant: Grant,
        actor: String,
    },
    RevokeToken {
        name: String,
        actor: String,
    },
    /// Another object's audit entries.
    Record(Vec<AuditEntry>),
    /// Answered with an `AuditPage`.
    Audit(AuditQuery),
}

/// A change, who wants it, and on what terms.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub item: CatalogItem,
    pub change: Change,
    pub actor: String,
    /// The events to which the actor is limited, if they are.
    pub own_events: Option<BTreeSet<EventId>>,
    /// The routes that such an actor was given besides those of their events.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_routes: Vec<Pattern>,
    pub precondition: Option<Precondition>,
    pub is_dry_run: bool,
}

impl Edit {
    /// What the actor is limited to, if anything.
    pub fn remit(&self) -> Option<Remit<'_>> {
        self.own_events.as_ref().map(|events| Remit { events, routes: &self.own_routes })
    }

    pub fn act(&self) -> Act {
        let (event, board) = match self.item.clone() {
            CatalogItem::Event(id) => (Some(id), None),
            CatalogItem::Board(id) => (None, Some(id)),
        };
        Act {
            actor: self.actor.clone(),
            action: self.change.name().into(),
            event,
            board,
            target: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CatalogQuery {
    /// The version of the reader's copy.
    pub known: Option<Version>,
    /// False for the last release, which takes only the whole catalog.
    #[serde(default)]
    pub takes_changes: bool,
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
}

impl CatalogReply {
    pub fn of(catalog: &Rc<Catalog>, query: CatalogQuery, age: Millis) -> Self {
        let is_behind = query.known < Some(catalog.version);
        let since = query.known.filter(|_| is_behind && query.takes_changes);
        let changes = since.and_then(|since| catalog.changes_since(since));
        Self { catalog: (is_behind && changes.is_none()).then(|| catalog.clone()), changes, age }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EditReply {
    pub read: CatalogReply,
    pub edited: Edited,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edited {
    /// The item as the admin API shows it, unless it was deleted.
    pub view: Option<Value>,
    pub version: Option<Version>,
    /// False if the Room or the Board could not be told yet. The Directory keeps trying.
    pub in_force: bool,
}
