//! One entry of the audit log: who did what, and the values before and after.
//!
//! The object that carries an action out stores its entry in the same transaction, so neither can exist
//! without the other. It keeps the entry under [`Record::UNSENT`] until the Directory has it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ids::{BoardId, EventId, PoolId};
use super::storage::table::Record;
use super::time::Timestamp;

/// A longer value, such as a template, is cut to this many characters.
const MAX_VALUE: usize = 4_000;

/// The actor of whatever is done with an `originAccess` secret.
pub const ORIGIN: &str = "origin";

/// One action that an operator has asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Act {
    pub actor: String,
    /// Such as `patch`, `admit` or `pass`.
    pub action: String,
    pub event: Option<EventId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub board: Option<BoardId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pool: Option<PoolId>,
    /// The session, member, token or other thing that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct AuditEntry {
    /// Ids sort by time.
    pub id: String,
    pub time: Timestamp,
    #[serde(flatten)]
    pub act: Act,
    /// The values that changed, keyed by each value's dotted path.
    pub changes: Differences,
}

/// The values that differ between two documents, by the dotted path of each.
pub type Differences = BTreeMap<String, Difference>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Difference {
    pub before: Value,
    pub after: Value,
}

impl Difference {
    pub fn new(before: &Value, after: &Value) -> Self {
        let whole = Self { before: cut(before), after: cut(after) };
        match (before.as_array(), after.as_array()) {
            // A list that is cut short would not show what has changed in it.
            (Some(before), Some(after)) if !(whole.before.is_array() && whole.after.is_array()) => {
                Self { before: cut(&only_in(before, after)), after: cut(&only_in(after, before)) }
            }
            _ => whole,
        }
    }
}

impl Act {
    pub fn is_by_origin(&self) -> bool {
        self.actor == ORIGIN
    }
}

impl AuditEntry {
    /// `serial` tells apart the entries of one millisecond, and puts them in order.
    pub fn new(act: Act, changes: Differences, time: Timestamp, serial: u32) -> Self {
        Self { id: format!("{}{serial:010}", Self::first_id_at(time)), time, act, changes }
    }

    /// Returns a text that sorts before the id of any entry made at or after `time`.
    pub fn first_id_at(time: Timestamp) -> String {
        format!("{:015}", time.0.0)
    }

    pub fn unsent_key(&self) -> String {
        format!("{}{}", Record::UNSENT, self.id)
    }
}

/// Each value that differs between two documents. Null stands for one that is absent.
pub fn differences(before: &Value, after: &Value) -> Differences {
    let fields = [before, after].into_iter().filter_map(Value::as_object).flatten();
    let mut found = Differences::new();
    for (name, _) in fields.filter(|(name, _)| before[name] != after[name]) {
        let (before, after) = (&before[name], &after[name]);
        if before.is_object() || after.is_object() {
            let within = differences(before, after).into_iter();
            found.extend(within.map(|(path, it)| (format!("{name}.{path}"), it)));
        } else {
            found.insert(name.clone(), Difference::new(before, after));
        }
    }
    found
}

/// Lists the items that the other list lacks, and then `…` for the rest.
fn only_in(list: &[Value], other: &[Value]) -> Value {
    list.iter().filter(|item| !other.contains(item)).cloned().chain([json!("…")]).collect()
}

fn cut(value: &Value) -> Value {
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    let is_long = text.chars().count() > MAX_VALUE;
    if is_long { json!(format!("{text:.MAX_VALUE$}…")) } else { value.clone() }
}
