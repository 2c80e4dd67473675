//! What every object that stores something is built on: its state in memory, its rows, its alarm, and the audit entries
//! that it has yet to send to the Directory.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use serde_json::Value;

use super::object::Alarm;
use crate::edge::upstream::{Stub, ToDirectory};
use crate::engine::base::{
    Act, AuditEntry, Code, Differences, Durable, Failure, Instant, Millis, Record, SECOND, Step,
    StorageError, Stored, Timestamp, Writes, under,
};
use crate::engine::protocol::DIRECTORY_TIMEOUT;
use crate::host::log::OrLog;
use crate::host::{Host, ObjectState};

/// How long an audit entry may wait before it is sent.
const SEND_WITHIN: Millis = 2 * SECOND;

const SENT_AT_ONCE: usize = 500;

/// With the object's other calls, this is within the 50 subrequests that the free plan allows.
const MAX_CALLS: usize = 20;

pub struct Store<S, T> {
    pub host: Rc<dyn Host>,
    pub table: T,
    pub alarm: Alarm,
    state: RefCell<Durable<S>>,
    /// Tells apart the entries of one millisecond. Each object starts elsewhere, so that no two make the same id.
    serial: Cell<u32>,
    /// Whether any entry is unsent. It is `None` until storage has been looked at.
    has_entries: Cell<Option<bool>>,
    sends_under_way: Cell<u32>,
}

impl<S: Stored, T: ObjectState> Store<S, T> {
    pub fn new(host: Rc<dyn Host>, table: T) -> Self {
        let serial = Cell::new(host.rng().u32(..u32::MAX / 2));
        let (alarm, state, has_entries, sends_under_way) = Default::default();
        Self { host, table, alarm, state, serial, has_entries, sends_under_way }
    }

    /// Looks at the state, or changes a part of it that is not stored. Returns `None` if nothing is stored.
    pub fn peek<R>(&self, look: impl FnOnce(&mut S) -> R) -> Result<Option<R>, StorageError> {
        Ok(self.state.borrow_mut().load(&self.table)?.map(look))
    }

    /// Returns what `measure` says of the state, or 0 if that is not in memory.
    pub fn memory(&self, measure: fn(&S) -> usize) -> usize {
        self.state.borrow().loaded().map_or(0, measure)
    }

    /// Returns the table, for rows that can be there even if no state is.
    pub fn opened_table(&self) -> Result<&T, StorageError> {
        self.peek(|_| ()).map(|_| &self.table)
    }

    pub fn is_empty(&self) -> Result<bool, StorageError> {
        Ok(self.peek(|_| ())?.is_none())
    }

    /// Runs a command that stores nothing. It is refused if nothing is stored.
    pub fn read<R>(
        &self,
        query: impl FnOnce(&mut S, &T, Instant) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        self.peek(|state| query(state, &self.table, self.host.now()))?.ok_or_else(S::missing)?
    }

    /// Starts from `new` if nothing is stored. The next command stores it.
    pub fn or_start(&self, new: impl FnOnce() -> S) -> Result<&Self, StorageError> {
        self.state.borrow_mut().load_or(&self.table, new).map(|()| self)
    }

    /// Runs a command, stores its changes, and sets the alarm that it asks for.
    pub async fn run<R>(
        &self,
        command: impl FnOnce(&mut S, &T, Instant) -> Result<Step<R, S::Changes>, Failure>,
    ) -> Result<R, Failure> {
        let command = |state: &mut S| command(state, &self.table, self.host.now());
        let done = self.state.borrow_mut().run(&self.table, command)?;
        self.finish(done).await
    }

    /// Runs a command, with an audit entry if it is an operator's act. `watch` gives the values for that entry.
    ///
    /// A person reads the log next, so their entry is sent at once. An origin's entries wait for the alarm, and go
    /// together.
    pub async fn run_for<R>(
        &self,
        act: Option<Act>,
        watch: impl Fn(&S, &T, Instant) -> Result<Value, Failure>,
        command: impl FnOnce(&mut S, &T, Instant) -> Result<Step<R, S::Changes>, Failure>,
    ) -> Result<R, Failure> {
        let Some(act) = act else { return self.run(command).await };
        let table = &self.table;
        let now = self.host.now();
        let can_wait = act.is_by_origin();
        let serial = self.serial.replace(self.serial.get().wrapping_add(1));
        let entry = AuditEntry::new(act, Differences::new(), Timestamp(now), serial);
        self.has_entries.set(None);
        let watch = |state: &S| watch(state, table, now);
        let command = |state: &mut S| command(state, table, now);
        let done = self.state.borrow_mut().run_audited(table, entry, watch, command)?;
        let reply = self.finish(done).await?;
        if !can_wait && self.sends_under_way.get() == 0 {
            self.send_some_entries().await.or_log(&*self.host, "sending audit entries");
        }
        Ok(reply)
    }

    /// Comes first when the alarm rings. It sends any audit entries, and plans to try again if that fails.
    pub async fn begin_alarm(&self) {
        self.alarm.note_gone();
        if self.send_all_entries().await.or_log(&*self.host, "sending audit entries").is_none() {
            let set = self.ring_by(self.host.now() + SEND_WITHIN).await;
            set.or_log(&*self.host, "setting an alarm");
        }
    }

    pub async fn ring_by(&self, at: Instant) -> Result<(), Failure> {
        Ok(self.alarm.ring_by(&self.table, at).await.map(drop)?)
    }

    /// Deletes everything if `is_obsolete` says so. It is given `None` if no state is stored.
    ///
    /// Audit entries outlive the object, so this fails if they cannot be sent first.
    pub async fn delete_if(&self, is_obsolete: impl Fn(Option<&S>) -> bool) -> Result<(), Failure> {
        let must_go =
            || self.state.borrow_mut().load(&self.table).map(|state| is_obsolete(state.as_deref()));
        if must_go()? {
            self.send_all_entries().await?;
        }
        // New settings may have come meanwhile.
        if must_go()? {
            self.state.borrow_mut().forget();
            self.alarm.note_gone();
            self.table.destroy().await?;
        }
        Ok(())
    }

    async fn finish<R>(&self, (reply, wake_at): (R, Option<Instant>)) -> Result<R, Failure> {
        let send_at = self.has_unsent_entries()?.then(|| self.host.now() + SEND_WITHIN);
        if let Some(at) = wake_at.into_iter().chain(send_at).min()
            && self.alarm.ring_by(&self.table, at).await?
        {
            self.peek(|state| state.count_rows_written(1))?;
        }
        Ok(reply)
    }

    /// Sends the Directory its audit entries, and succeeds only once none is left.
    pub async fn send_all_entries(&self) -> Result<(), Failure> {
        self.opened_table()?;
        self.has_entries.set(None);
        for _ in 0..MAX_CALLS {
            if !self.has_unsent_entries()? {
                return Ok(());
            }
            self.send_some_entries().await?;
        }
        Code::Unavailable.refuse("the audit log is still being brought up to date")
    }

    /// Sends the oldest entries in one call, and deletes them once the Directory has them.
    async fn send_some_entries(&self) -> Result<(), Failure> {
        let entries = self.unsent_entries(SENT_AT_ONCE)?;
        if entries.is_empty() {
            return Ok(());
        }
        let delete = entries.iter().map(AuditEntry::unsent_key).collect();
        self.sends_under_way.update(|count| count + 1);
        let sent = Stub::directory()
            .call(&*self.host, |reply| ToDirectory::Record(entries, reply), DIRECTORY_TIMEOUT)
            .await;
        self.sends_under_way.update(|count| count - 1);
        sent?;
        self.table.write(&Writes { delete, ..Writes::default() })?;
        self.has_entries.set(None);
        Ok(())
    }

    fn has_unsent_entries(&self) -> Result<bool, StorageError> {
        self.has_entries.get().map_or_else(|| Ok(!self.unsent_entries(1)?.is_empty()), Ok)
    }

    fn unsent_entries(&self, limit: usize) -> Result<Vec<AuditEntry>, StorageError> {
        let keys = under(Record::UNSENT);
        let rows = self.table.range(&keys.start..&keys.end, limit)?;
        self.has_entries.set(Some(!rows.is_empty()));
        rows.iter().map(Record::read).collect()
    }
}

/// The `watch` of an act that changes no value, and always has an entry.
pub fn no_values<S, T>(_: &S, _: &T, _: Instant) -> Result<Value, Failure> {
    Ok(Value::Null)
}
