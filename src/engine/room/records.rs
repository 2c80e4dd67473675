//! A Room as rows of JSON, and which of them a turn has changed.
//!
//! | Key | Holds |
//! |---|---|
//! | `event` | The settings |
//! | `head` | Counters, clocks, meters and the front of the queue |
//! | `place/{place}` | A slot, a missed turn, a session, or a session that ended early |
//! | `spent/{chunk}` | Bitmaps of spent places |
//! | `claimed/{chunk}` | Bitmaps of the ranks whose members have come |
//! | `receipt/{key}` | An `admit` order that was carried out |
//! | `pass/{id}` | A pass |
//! | `moved/{number}` | A place's latest move to another device |
//! | `arrivals` | When numbers were handed out, roughly |
//! | `totals` | The figures of the report, up to the last whole minute |
//! | `networks` | The networks with the most tickets |
//! | `~used/{code}`, `~used/{code}/{claimant}` | An access code's uses, and the ticket that one bought. Read only on demand |
//! | `~history/{minute of the week}` | One minute's figures. Read only on demand |
//! | `~member/{subject}` | An invited member. Read only on demand |

use std::collections::{BTreeMap, BTreeSet};

use super::admissions::{AdmissionChanges, Admissions};
use super::claimed_ranks::ClaimedRanks;
use super::head::{Essentials, RoomHead, Tally};
use super::members::{Member, Members};
use super::moves::{Move, Moves};
use super::passes::{IssuedPass, Passes};
use super::receipts::Receipts;
use super::state::Room;
use crate::engine::base::durable::Stored;
use crate::engine::base::ids::{Place, Subject};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::{Record, StorageError, Table, Writes};
use crate::engine::protocol::history::Minute;

/// Which rows a turn has changed. [`Stored::writes`] spells them out.
#[derive(Debug, Default)]
pub struct RoomChanges {
    is_new: bool,
    event: bool,
    head: bool,
    arrivals: bool,
    minute: Option<Minute>,
    admissions: AdmissionChanges,
    claimed_chunks: BTreeSet<u32>,
    receipts: BTreeSet<String>,
    members: BTreeMap<Subject, Member>,
    passes: Vec<IssuedPass>,
    moves: Vec<Move>,
    networks: bool,
    code_uses: Vec<Record>,
}

impl RoomChanges {
    pub fn rows(&self) -> usize {
        let singles = [self.event, self.head, self.arrivals, self.networks];
        singles.map(usize::from).iter().sum::<usize>()
            + self.admissions.places.len()
            + self.admissions.spent_chunks.len()
            + self.claimed_chunks.len()
            + self.receipts.len()
            + self.members.len()
            + self.passes.len()
            + self.moves.len()
            + self.code_uses.len()
            + self.minute.as_ref().map_or(0, |_| 2)
    }

    /// Only the members' rows, which a Room reads back while it stays in memory.
    pub fn member_writes(&self) -> Writes {
        let mut writes = Writes { delete_all: self.is_new, ..Writes::default() };
        for (subject, member) in &self.members {
            writes.set(Members::key(subject), Some(member));
        }
        writes
    }
}

impl Room {
    /// Collects what the parts have changed. Any change is a new revision, and rewrites the head.
    pub(super) fn take_changes(&mut self, must_write: bool) -> RoomChanges {
        let (minute, arrivals) = self.logbook.take_changes();
        let mut changes = RoomChanges {
            is_new: self.stored.is_none(),
            event: self.stored.as_ref().is_none_or(|(version, _)| *version != self.event.version),
            head: false,
            arrivals,
            minute,
            admissions: self.door.take_changes(),
            claimed_chunks: self.claimed_ranks.take_changed_chunks(),
            receipts: self.receipts.take_changes(),
            members: self.members.take_changes(),
            passes: self.passes.take_changes(),
            moves: self.moves.take_changes(),
            // The counts are for an operator's eye, so a crash may lose their last few seconds.
            networks: (must_write || arrivals) && self.network_counts.take_change(),
            code_uses: self.code_uses.take_changes(),
        };
        let latest = Some((self.event.version, self.essentials()));
        changes.head = must_write || changes.rows() > 0 || self.stored != latest;
        self.revision.0 += u64::from(changes.head);
        self.stored = latest;
        changes
    }

    fn essentials(&self) -> Essentials {
        Essentials {
            announcement: self.announcement,
            is_beating: self.clock.is_beating(),
            queue: self.queue.clone(),
            sleepers: self.sleepers.clone(),
            credits: self.door.allowance().credits,
            is_quiet: self.peak.is_quiet(&self.moment()),
            slowed: self.pacer.slowed,
            sweeps: self.sweeps.clone(),
            refusals: self.logbook.running().minute.refusals.clone(),
            frozen_ranks: self.frozen_ranks.clone(),
            awaited_version: self.awaited_version,
        }
    }

    fn head(&self) -> RoomHead {
        RoomHead {
            revision: self.revision,
            clock: self.clock.clone(),
            announcement: self.announcement,
            queue: self.queue.clone(),
            sleepers: self.sleepers.clone(),
            allowance: self.door.allowance().clone(),
            estimates: self.estimates.clone(),
            tally: Tally { door: self.door.counts(), work: self.work },
            peak: self.peak.clone(),
            slowed: self.pacer.slowed,
            sweeps: self.sweeps.clone(),
            logbook: self.logbook.running().clone(),
            frozen_ranks: self.frozen_ranks.clone(),
            awaited_version: self.awaited_version,
        }
    }
}

impl Stored for Room {
    type Changes = RoomChanges;

    fn restore(table: &impl Table) -> Result<Option<Self>, StorageError> {
        let (Some(event), Some(head)) = (table.get("event")?, table.get("head")?) else {
            return Ok(None);
        };
        let mut admissions = Admissions::default();
        let (mut claimed_ranks, mut receipts) = (ClaimedRanks::default(), Receipts::default());
        table.visit("place/", |row| {
            let place =
                row.name().parse().map_err(|error| StorageError::unreadable(&row.key, error))?;
            admissions.set(Place(place), row.read()?);
            // What has just been read is no change.
            admissions.take_changes();
            Ok(())
        })?;
        table.visit("spent/", |row| row.read().map(|chunk| admissions.restore_chunk(&chunk)))?;
        table
            .visit("claimed/", |row| row.read().map(|chunk| claimed_ranks.restore_chunk(&chunk)))?;
        table.visit("receipt/", |row| {
            row.read().map(|it| receipts.restore(row.name().into(), it))
        })?;
        receipts.take_changes();

        let passes = Passes::restore(table.all::<IssuedPass, _>("pass/")?);
        let mut room =
            Self { claimed_ranks, receipts, passes, ..Self::assemble(event, head, admissions) };
        room.moves = Moves::restore(table.all::<Move, _>("moved/")?, room.queue.placing());
        room.network_counts = table.get("networks")?.unwrap_or_default();
        room.logbook.arrivals = table.get("arrivals")?.unwrap_or_default();
        room.logbook.totals = table.get("totals")?.unwrap_or_default();
        room.reserve_ranks();
        room.stored = Some((room.event.version, room.essentials()));
        let at = &room.moment();
        room.queue
            .present()
            .iter()
            .chain(room.queue.first().iter())
            .for_each(|place| room.door.hear(place, at.held_silence(), at));
        Ok(Some(room))
    }

    fn missing() -> Problem {
        Code::Unavailable.because("the room is not set up")
    }

    fn writes(&self, changes: RoomChanges) -> Writes {
        let admissions = self.door.admissions();
        let mut writes = changes.member_writes();
        if changes.event {
            writes.set("event", Some(&self.event));
        }
        if changes.head {
            writes.set("head", Some(&self.head()));
        }
        if changes.networks {
            writes.set("networks", Some(&self.network_counts));
        }
        writes.put.extend(changes.code_uses);
        if changes.arrivals {
            writes.set("arrivals", Some(&self.logbook.arrivals));
        }
        if let Some(minute) = &changes.minute {
            writes.set(Minute::key(minute.start), Some(minute));
            writes.set("totals", Some(&self.logbook.totals));
        }
        for pass in &changes.passes {
            writes.set(format!("pass/{}", pass.id.0), Some(pass));
        }
        for moved in &changes.moves {
            writes.set(format!("moved/{}", moved.number.0), Some(moved));
        }
        for place in changes.admissions.places {
            writes.set(format!("place/{}", place.0), admissions.state(place).as_ref());
        }
        for index in changes.admissions.spent_chunks {
            writes.set(format!("spent/{index}"), Some(&admissions.chunk(index)));
        }
        for index in changes.claimed_chunks {
            writes.set(format!("claimed/{index}"), Some(&self.claimed_ranks.chunk(index)));
        }
        for key in changes.receipts {
            writes.set(format!("receipt/{key}"), self.receipts.get(&key));
        }
        writes
    }

    fn count_rows_written(&mut self, rows: u64) {
        self.work.rows_written += rows;
    }
}
