//! What the edge and the relays ask of the Directory, and what it answers.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::engine::base::ids::Version;
use crate::engine::base::time::Millis;
use crate::engine::settings::catalog::{Catalog, CatalogItem};
use crate::engine::settings::change::Change;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ToDirectory {
    /// Answered with a [`CatalogReply`].
    Read { known: Option<Version> },
    /// Answered with [`ChangeReply`].
    Change(CatalogItem, Change),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeReply {
    #[serde(rename = "directory")]
    pub catalog: Rc<Catalog>,
    /// False if the Room or the Board could not be told yet. The Directory keeps trying.
    pub in_force: bool,
}

/// The answer to a read.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CatalogReply {
    /// `None` if the reader's copy is still right.
    #[serde(rename = "directory")]
    pub catalog: Option<Rc<Catalog>>,
    /// How much older than the request the answer may be.
    pub age: Millis,
}

impl CatalogReply {
    pub fn of(catalog: &Rc<Catalog>, known: Option<Version>, age: Millis) -> Self {
        Self { catalog: (Some(catalog.version) > known).then(|| catalog.clone()), age }
    }
}
