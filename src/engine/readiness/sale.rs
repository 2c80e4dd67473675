//! What is gathered about an event before anything is said of it.

use crate::engine::base::Instant;
use crate::engine::protocol::Stats;
use crate::engine::settings::{Catalog, Event};

/// All that is known of one event.
pub struct Sale<'a> {
    pub event: &'a Event,
    pub catalog: &'a Catalog,
    pub stats: Stats,
    /// How many access codes it has, if its list was asked.
    pub codes: Option<usize>,
    /// Whether its board has changed since it copied the ranks.
    pub has_stale_ranks: bool,
    /// The live sessions in all of its pool's events, if they were counted.
    pub active_in_pool: Option<u64>,
    /// Whether the reader may be told the id of another event.
    pub may_name: &'a dyn Fn(&str) -> bool,
    pub now: Instant,
}
