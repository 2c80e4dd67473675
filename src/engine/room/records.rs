//! A Room as rows of JSON, and which of them a step has changed.
//!
//! | Key | Holds |
//! |---|---|
//! | `event` | The settings |
//! | `head` | Counters, clocks, meters and the front of the queue |
//! | `place/{place}` | A slot, a missed turn, a session, or a session that ended early |
//! | `spent/{chunk}` | Bitmaps of spent places |
//! | `claimed/{chunk}` | Bitmaps of the ranks whose members have come |
//! | `receipt/{key}` | An `admit` order that was carried out |
//! | `arrivals` | When numbers were handed out, roughly |
//! | `~history/{minute of the week}` | One minute's figures. Read only on demand |
//! | `~member/{subject}` | An invited member. Read only on demand |

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::allowance::Credits;
use super::members::Member;
use super::queue::Queue;
use super::sleepers::Sleepers;
use super::{Room, RoomHead};
use crate::engine::base::ids::{Place, Subject};
use crate::engine::base::problem::Problem;
use crate::engine::base::storage::{Record, Writes, unreadable};
use crate::engine::protocol::history::Minute;

/// Which rows a step has changed. [`Room::writes`] spells them out.
#[derive(Debug, Default)]
pub struct RoomChanges {
    all: bool,
    event: bool,
    head: bool,
    arrivals: bool,
    minute: Option<Minute>,
    pub places: BTreeSet<Place>,
    chunks: BTreeSet<u32>,
    claims: BTreeSet<u32>,
    receipts: BTreeSet<String>,
    pub members: BTreeMap<Subject, Member>,
}

impl RoomChanges {
    pub fn rows(&self) -> usize {
        let singles: usize = [self.event, self.head, self.arrivals, self.minute.is_some()]
            .map(usize::from)
            .iter()
            .sum();
        singles
            + self.places.len()
            + self.chunks.len()
            + self.claims.len()
            + self.receipts.len()
            + self.members.len()
    }
}

/// What storage is known to hold.
#[derive(Debug)]
pub(super) struct Saved {
    anything: bool,
    event: bool,
    pub arrivals: bool,
    /// The parts of the head that cannot be worked out again from the time that has passed.
    head: Option<(Queue, Sleepers, Credits)>,
}

impl Saved {
    pub fn nothing() -> Self {
        Self { anything: false, event: false, arrivals: true, head: None }
    }

    fn everything(head: &RoomHead) -> Self {
        let head = (head.queue.clone(), head.sleepers.clone(), head.allowance.credits);
        Self { anything: true, event: true, arrivals: true, head: Some(head) }
    }

    fn holds(&self, head: &RoomHead) -> bool {
        self.head.as_ref().is_some_and(|(queue, sleepers, credits)| {
            *queue == head.queue && *sleepers == head.sleepers && *credits == head.allowance.credits
        })
    }

    pub fn expire_head(&mut self) {
        self.head = None;
    }

    pub fn expire_event(&mut self) {
        self.event = false;
    }
}

impl Room {
    /// `None` if nothing is stored.
    pub fn restore(records: &[Record]) -> Result<Option<Self>, Problem> {
        let find = |key| records.iter().find(|record| record.key == key);
        let (Some(event), Some(head)) = (find("event"), find("head")) else { return Ok(None) };
        let head: RoomHead = head.read()?;
        let saved = Saved::everything(&head);
        let mut room = Self::assemble(Rc::new(event.read()?), head, saved);
        room.arrivals = find("arrivals").map(Record::read).transpose()?.unwrap_or_default();
        for record in records {
            match record.key.split_once('/') {
                Some(("place", place)) => {
                    let place = place.parse().map_err(|error| unreadable(&record.key, error))?;
                    room.admissions.set(Place(place), record.read()?);
                }
                Some(("spent", _)) => room.admissions.restore_chunk(&record.read()?),
                Some(("claimed", _)) => room.claims.restore_chunk(&record.read()?),
                Some(("receipt", key)) => room.receipts.insert(key.into(), record.read()?),
                _ => {}
            }
        }
        room.reserve_ranks();
        room.admissions.take_changed();
        room.receipts.take_changed();
        Ok(Some(room))
    }

    /// A step that changed nothing but the time writes nothing, and keeps its revision.
    pub(super) fn take_changes(&mut self) -> RoomChanges {
        let mut changes = RoomChanges {
            all: !self.saved.anything,
            event: !self.saved.event,
            head: false,
            arrivals: !self.saved.arrivals,
            minute: self.finished_minute.take(),
            places: self.admissions.take_changed(),
            chunks: self.admissions.take_changed_chunks(),
            claims: self.claims.take_changed_chunks(),
            receipts: self.receipts.take_changed(),
            members: std::mem::take(&mut self.changed_members),
        };
        changes.head = changes.rows() > 0 || !self.saved.holds(&self.head);
        if changes.head {
            self.head.revision.0 += 1;
            self.saved = Saved::everything(&self.head);
        }
        changes
    }

    pub fn writes(&self, changes: &RoomChanges) -> Writes {
        let mut writes = Writes { delete_all: changes.all, ..Writes::default() };
        if changes.event {
            writes.set("event", Some(&self.event));
        }
        if changes.head {
            writes.set("head", Some(&self.head));
        }
        if changes.arrivals {
            writes.set("arrivals", Some(&self.arrivals));
        }
        if let Some(minute) = &changes.minute {
            writes.set(Minute::key(minute.start), Some(minute));
        }
        for &place in &changes.places {
            writes.set(format!("place/{}", place.0), self.admissions.entry(place).as_ref());
        }
        for &index in &changes.chunks {
            writes.set(format!("spent/{index}"), Some(&self.admissions.chunk(index)));
        }
        for &index in &changes.claims {
            writes.set(format!("claimed/{index}"), Some(&self.claims.chunk(index)));
        }
        for key in &changes.receipts {
            writes.set(format!("receipt/{key}"), self.receipts.get(key));
        }
        for (subject, member) in &changes.members {
            writes.set(Self::member_key(subject), Some(member));
        }
        writes
    }
}
