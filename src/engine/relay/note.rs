//! What a data centre's isolates leave for each other in its cache.

use serde::{Deserialize, Serialize};

use crate::engine::base::time::Instant;
use crate::engine::protocol::outage::Outage;

/// What the data centre's last call came to.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Note<C> {
    /// With the time at which it was true.
    pub copy: Option<(C, Instant)>,
    pub(super) asked_at: Instant,
    #[serde(default)]
    pub(super) answered_at: Instant,
    pub(super) outage: Outage,
    pub claim: Option<Claim>,
}

impl<C> Note<C> {
    /// A note with no news.
    pub fn of_claim(claim: Option<Claim>) -> Self {
        let (asked_at, answered_at, outage) = Default::default();
        Self { copy: None, asked_at, answered_at, outage, claim }
    }
}

/// An isolate's word that it is making the next call.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Claim {
    pub(super) by: u32,
    pub(super) at: Instant,
}
