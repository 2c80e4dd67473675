//! The machine that the Room runs on: its clock, storage, alarm and crashes.

use crate::engine::base::draw::Placing;
use crate::engine::base::memory_table::MemoryTable;
use crate::engine::base::time::{Instant, Millis};
use crate::engine::protocol::room::Stats;
use crate::engine::protocol::timetable::Timetable;
use crate::engine::room::Room;

#[derive(Default)]
pub struct Host {
    pub room: Option<Room>,
    /// The last that the Room published.
    pub timetable: Option<Timetable>,
    pub stats: Stats,
    pub placing: Placing,
    pub table: MemoryTable,
    pub skew: Millis,
    pub alarm: Option<Instant>,
    /// When the last turn asked to be woken.
    pub alarm_wanted: Option<Instant>,
    pub down_until: Instant,
    pub hangs: bool,
}

impl Host {
    pub fn stats(&self) -> Stats {
        self.room.as_ref().map_or(self.stats, Room::stats)
    }
}
