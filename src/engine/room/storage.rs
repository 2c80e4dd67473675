//! Stores a Room as rows of JSON, and reads it back.
//!
//! Rows whose keys start with `~` are too many to keep in memory, and are read only on demand.
//!
//! | Part | Rows |
//! |---|---|
//! | The Room | `head`, `event` |
//! | `entry` | `pass/{id}`, `~member/{subject}`, `~used/{code}`, `~used/{code}/{claimant}` |
//! | `sweeps` | `networks`, `swept`, `spared`, `~networks/{row}` |
//! | `line` | `claimed/{chunk}` |
//! | `door` | `place/{place}`, `spent/{chunk}`, `order/{place}`, `receipt/{key}` |
//! | `moves` | `moved/{number}` |
//! | `figures` | `arrivals`, `totals`, `~history/{minute of the week}` |

use serde_json::{Map, Value};

use super::changes::RoomChanges;
use super::entry::codes::CodeUses;
use super::entry::members::Members;
use super::entry::swept_tickets::SweptTickets;
use super::state::Room;
use crate::engine::base::{Code, Migration, Problem, StorageError, Stored, Table, Writes};
use crate::engine::settings::Event;

impl RoomChanges {
    /// Writes only the rows that a Room reads back while it stays in memory: members, notes of networks and uses of codes.
    pub fn writes_to_read_back(&self) -> Writes {
        let mut writes = self.writes_under(Members::PREFIX);
        for prefix in [SweptTickets::PREFIX, CodeUses::PREFIX] {
            writes.put.extend(self.writes_under(prefix).put);
        }
        writes
    }
}

impl Room {
    /// Ends a command, and returns what it has changed. Any change rewrites the head.
    pub(super) fn take_changes(&mut self, must_write: bool) -> RoomChanges {
        let at = &self.moment();
        let Self {
            clock,
            entry,
            sweeps,
            line,
            door,
            moves,
            peak,
            pacer,
            figures,
            announcement,
            webhook,
            event,
            revision: _,
            stored,
        } = self;
        let mut changes = RoomChanges::since(std::mem::take(stored));
        if changes.watch("version", &event.version) {
            changes.set("event", Some(event.clone()));
        }
        changes.watch("announcement", announcement);
        changes.watch("webhook", webhook);
        clock.store(&mut changes);
        entry.store(&mut changes);
        line.store(&mut changes);
        door.store(&mut changes);
        moves.store(&mut changes);
        peak.store(&mut changes, at);
        changes.watch("slowed", &pacer.slowed);
        figures.store(&mut changes);
        // Only operators look at the counts of networks, so a crash may lose their last few seconds.
        let are_counts_due = must_write || changes.has_row("arrivals");
        sweeps.store(&mut changes, are_counts_due);

        changes.writes_head |= must_write || changes.rows() > 0;
        *stored = std::mem::take(&mut changes.essentials);
        changes
    }
}

impl Stored for Room {
    type Changes = RoomChanges;

    fn migrations<T: Table>() -> Vec<Migration<T>> {
        vec![drop_arrivals_step]
    }

    fn restore(table: &impl Table) -> Result<Option<Self>, StorageError> {
        let (Some(event), Some(head)) = (table.row("event")?, table.row("head")?) else {
            return Ok(None);
        };
        // The settings are checked by themselves first, so that an error names the row that is at fault.
        event.read::<Event>()?;
        let mut fields: Map<String, Value> = head.read()?;
        fields.insert("event".into(), event.read()?);
        let unreadable = |error| StorageError::unreadable(&head.key, error);
        let mut room: Self = serde_json::from_value(fields.into()).map_err(unreadable)?;

        room.entry.passes.restore(table)?;
        room.sweeps.restore(table)?;
        room.line.ranks.restore(table)?;
        room.door.restore(table)?;
        room.moves.restore(table, room.line.queue.placing())?;
        room.figures.restore(table, room.door.tally.work)?;
        room.pacer.resume(room.clock.now());
        room.reserve_ranks();
        // Nothing has changed yet, so this only notes the essentials as storage has them.
        room.take_changes(false);
        // Presence is not stored, so everyone at the front counts as heard when the Room last wrote.
        let at = &room.moment();
        for place in room.line.queue.checked_in() {
            room.door.hear(place, at.push_silence(), at);
        }
        Ok(Some(room))
    }

    fn missing() -> Problem {
        Code::Unavailable.because("the room is not set up")
    }

    fn writes(&self, changes: RoomChanges) -> Writes {
        let mut writes = changes.writes_under("");
        self.door.admissions().write(&changes.admissions, &mut writes);
        if changes.writes_head {
            writes.set("head", Some(self));
        }
        writes
    }

    fn store(&self, mut changes: RoomChanges, table: &impl Table) -> Result<u64, StorageError> {
        let mut left = changes.admissions.split_off_rest();
        let first = self.writes(changes);
        if left.rows() == 0 {
            return table.write(&first);
        }
        table.atomically(|| {
            let mut rows = table.write(&first)?;
            while left.rows() > 0 {
                let rest = left.split_off_rest();
                let mut page = Writes::default();
                self.door.admissions().write(&std::mem::replace(&mut left, rest), &mut page);
                rows += table.write(&page)?;
            }
            Ok(rows)
        })
    }

    fn count_rows_written(&mut self, rows: u64) {
        self.door.tally.work.rows_written += rows;
    }
}

/// Makes format 2, in which the marks of arrivals have no fixed `step` between them.
fn drop_arrivals_step(table: &impl Table) -> Result<(), StorageError> {
    let mut writes = Writes::default();
    if let Some(mut arrivals) = table.get::<Map<String, Value>>("arrivals")? {
        arrivals.remove("step");
        writes.set("arrivals", Some(&arrivals));
    }
    table.write(&writes).map(drop)
}
