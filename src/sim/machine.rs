//! The machine that the Room runs on: its clock, storage, alarm and crashes.

use crate::engine::base::{Instant, MemoryTable, Millis, Placing};
use crate::engine::protocol::{Stats, Timetable};
use crate::engine::room::Room;

#[derive(Default)]
pub struct Machine {
    pub room: Option<Room>,
    /// The last timetable that the Room published.
    pub timetable: Option<Timetable>,
    pub stats: Stats,
    pub placing: Placing,
    pub table: MemoryTable,
    pub skew: Millis,
    pub alarm: Option<Instant>,
    /// When the Room's last command asked to be woken.
    pub alarm_wanted: Option<Instant>,
    pub down_until: Instant,
    pub hangs: bool,
    /// The latency, one way, to the Pool.
    pub pool_distance: Millis,
    /// When the Room's next request to its Pool is planned for, and the serial of the one that it waits on.
    pub pool_timer: Option<Instant>,
    pub awaited: Option<u64>,
}

impl Machine {
    pub fn stats(&self) -> Stats {
        self.room.as_ref().map_or(self.stats, Room::stats)
    }
}
