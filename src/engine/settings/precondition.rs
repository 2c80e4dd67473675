//! `If-Match`, `If-None-Match` and `expected`: what has to be true of an item for a change to be made.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::change::Change;
use super::document::without_secrets;
use crate::engine::base::{Code, Problem, Version};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Precondition {
    HasVersion(Vec<Version>),
    Exists,
    IsNew,
}

pub fn etag(version: Version) -> String {
    format!("\"{}\"", version.0)
}

impl Precondition {
    /// Reads the two headers. A weak ETag is accepted, since a CDN weakens the tag of whatever it compresses.
    pub fn of(if_match: Option<&str>, if_none_match: Option<&str>) -> Option<Self> {
        let version =
            |tag: &str| tag.trim().trim_start_matches("W/").trim_matches('"').parse().ok();
        match (if_match, if_none_match) {
            (Some("*"), _) => Some(Self::Exists),
            (Some(tags), _) => {
                Some(Self::HasVersion(tags.split(',').filter_map(version).map(Version).collect()))
            }
            (None, Some("*")) => Some(Self::IsNew),
            (None, _) => None,
        }
    }

    /// `current` is `None` if there is no such event or board.
    pub fn check(&self, current: Option<Version>) -> Result<(), Problem> {
        let fault = match (self, current) {
            (Self::IsNew, Some(_)) => "If-None-Match: that id is taken",
            (Self::Exists | Self::HasVersion(_), None) => "If-Match: there is nothing with that id",
            (Self::HasVersion(known), Some(version)) if !known.contains(&version) => {
                "If-Match: the settings have changed since you read them; read them again"
            }
            _ => return Ok(()),
        };
        Code::PreconditionFailed.refuse(fault)
    }
}

/// The values that a patch is meant to replace, by JSON Pointer. Unlike an ETag, they do not go stale when something
/// else changes, as the stock does all through a sale.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Expected(Map<String, Value>);

impl Expected {
    /// Takes the field `expected` out of a patch.
    pub fn take_from(change: &mut Change) -> Result<Self, Problem> {
        let Change::Patch(Value::Object(fields)) = change else { return Ok(Self::default()) };
        match fields.remove("expected") {
            None => Ok(Self::default()),
            Some(Value::Object(values)) if values.keys().all(|key| key.starts_with('/')) => {
                Ok(Self(values))
            }
            Some(_) => Code::InvalidRequest.refuse(r#"expected: must be like {"/state": "open"}"#),
        }
    }

    /// Compares them with the settings as the admin API shows them. Null stands for one that is not set.
    pub fn check(&self, settings: &Value) -> Result<(), Problem> {
        if self.0.is_empty() || settings.is_null() {
            return Ok(());
        }
        let shown = without_secrets(settings.clone());
        let holds = |pointer: &str, value: &Value| {
            let found = shown.pointer(pointer).unwrap_or(&Value::Null);
            found == value || (value.is_number() && found.as_f64() == value.as_f64())
        };
        self.0.iter().find(|(pointer, value)| !holds(pointer, value)).map_or(
            Ok(()),
            |(pointer, _)| {
                Code::PreconditionFailed
                    .refuse(format!("expected: {pointer:.80} has another value now"))
            },
        )
    }
}
