//! A Room whose rows a test writes by itself, which is much quicker than playing a sale of that size.

use anteroom::engine::base::{
    Durable, Generation, Instant, Millis, Place, Places, Record, Table, Writes,
};
use anteroom::engine::protocol::{Batch, Op, Outcome};
use anteroom::engine::room::Room;
use serde_json::{Value, json};

use crate::heap::{Disk, uncounted};
use crate::support::START;
use crate::support::sale::Sale;

pub struct StoredRoom {
    room: Durable<Room>,
    disk: Disk,
    pub generation: Generation,
    pub now: Instant,
}

impl StoredRoom {
    /// An open event that has handed out this many tickets, and whose door has passed them all.
    pub fn new(settings: Value, tickets: u32) -> Self {
        let sale = Sale::new(settings);
        let (generation, disk) = (sale.generation(), Disk(sale.table));
        let stored = Self { room: Durable::default(), disk, generation, now: START };
        stored.patch_queue(
            json!({ "issued": tickets, "door": tickets, "judged": tickets, "line": tickets }),
        );
        stored
    }

    pub fn patch_queue(&self, fields: Value) {
        let mut head: Value = self.disk.get("head").unwrap().unwrap();
        json_patch::merge(&mut head["queue"], &fields);
        self.put([("head".into(), head.to_string())]);
    }

    pub fn put(&self, rows: impl IntoIterator<Item = (String, String)>) {
        uncounted(|| {
            let put = rows.into_iter().map(|(key, value)| Record { key, value }).collect();
            self.disk.write(&Writes { put, ..Writes::default() }).unwrap();
        });
    }

    pub fn count_rows(&self, prefix: &str) -> usize {
        self.disk.0.rows.borrow().keys().filter(|key| key.starts_with(prefix)).count()
    }

    pub fn room(&mut self) -> &Room {
        self.room.load(&self.disk).unwrap().unwrap()
    }

    pub fn restart(&mut self) {
        self.room.forget();
    }

    pub fn send(&mut self, ops: impl IntoIterator<Item = Op>) -> Vec<Outcome> {
        self.handle(&Batch::of(ops.into_iter().collect()))
    }

    pub fn handle(&mut self, batch: &Batch) -> Vec<Outcome> {
        let handle = |room: &mut Room| room.handle(batch, &self.disk, self.now);
        self.room.run(&self.disk, handle).unwrap().0.outcomes
    }

    /// Time passes, and then a batch comes that asks nothing.
    pub fn pass(&mut self, duration: Millis) {
        self.now = self.now + duration;
        self.send([]);
    }
}

pub fn set_of(places: impl IntoIterator<Item = u32>) -> Places {
    let mut set = Places::default();
    for place in places {
        set.insert(Place(place));
    }
    set
}

/// The row of a session that was released, and whose tokens are valid until then.
pub fn released(place: u32, until: Instant) -> (String, String) {
    (format!("place/{place}"), format!(r#"{{"ended":{{"tokensUntil":{}}}}}"#, until.0))
}
