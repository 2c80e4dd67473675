//! `If-Match` and `If-None-Match`: what has to be true of an event or a board for a change to be made.

use serde::{Deserialize, Serialize};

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
