//! Reading the audit log, a page at a time.

use serde::{Deserialize, Serialize};

use crate::engine::base::spreadsheet::to_csv;
use crate::engine::base::{Act, AuditEntry, Difference, Timestamp};
use crate::engine::settings::CatalogItem;

/// The most entries on a page. It has fewer if they are long.
pub const MAX_PAGE: usize = 1_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AuditQuery {
    /// The items whose entries are wanted. `None` asks for every entry.
    pub items: Option<Vec<CatalogItem>>,
    pub with_origins: bool,
    pub since: Option<Timestamp>,
    /// The id of the last entry on the page before.
    pub before: Option<String>,
    pub limit: usize,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AuditPage {
    /// Newest first.
    pub entries: Vec<AuditEntry>,
    /// The `before` of the next page, if there is one.
    pub next: Option<String>,
}

impl AuditPage {
    pub fn to_csv(&self) -> String {
        let header = ["time", "actor", "action", "event", "board", "target", "changes", "pool"];
        let row = |entry: &AuditEntry| {
            let Act { actor, action, event, board, pool, target } = &entry.act;
            let [event, board, pool] =
                [event, board, pool].map(|id| id.as_ref().map_or("", |id| id.as_str()));
            let (time, target) = (entry.time.to_string(), target.as_deref().unwrap_or_default());
            [&time, actor, action, event, board, target, &describe_changes(entry), pool]
                .map(String::from)
        };
        to_csv(std::iter::once(header.map(String::from)).chain(self.entries.iter().map(row)))
    }
}

/// An entry's changes in one line.
pub fn describe_changes(entry: &AuditEntry) -> String {
    let describe =
        |(path, Difference { before, after }): (_, &_)| format!("{path}: {before} -> {after}");
    entry.changes.iter().map(describe).collect::<Vec<_>>().join(" | ")
}
