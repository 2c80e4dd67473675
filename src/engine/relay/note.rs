//! What a data centre's isolates leave for each other in its cache.

use serde::{Deserialize, Serialize};

use crate::engine::base::Instant;
use crate::engine::protocol::Outage;

/// The result of the data centre's latest call to a source, and any claim to make the next one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Note<C> {
    /// The copy, and the time at which it matched its source.
    pub copy: Option<(C, Instant)>,
    pub(super) asked_at: Instant,
    #[serde(default)]
    pub(super) answered_at: Instant,
    pub(super) outage: Outage,
    pub claim: Option<Claim>,
}

impl<C> Note<C> {
    /// Makes a note that has no copy and records no call.
    pub fn of_claim(claim: Option<Claim>) -> Self {
        let (asked_at, answered_at, outage) = Default::default();
        Self { copy: None, asked_at, answered_at, outage, claim }
    }
}

/// An isolate's announcement that it will make the next call.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Claim {
    pub(super) by: u32,
    pub(super) at: Instant,
}
