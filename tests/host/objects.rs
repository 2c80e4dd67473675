//! The life of an object: its instance, its tasks, its alarm, its rows and its connections.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::ops::Range;
use std::pin::pin;
use std::rc::Rc;

use anteroom::engine::base::{Instant, MemoryTable, Record, SECOND, StorageError, Table, Writes};
use anteroom::host::{Closing, ObjectState, Opened, Pending, Received, Socket, TextStream};
use anteroom::objects::{self, Running};
use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::{AbortHandle, abortable};

use super::http::{Reply, Wire, WireEnd};
use super::runtime::object_host;
use super::world::World;

/// What lasts of an object when its instance is gone.
#[derive(Default)]
pub struct Home {
    pub table: MemoryTable,
    pub rows_written: Cell<u64>,
    /// The most rows that one call or alarm has written, which stands for its CPU time.
    pub most_rows_in_a_step: Cell<u64>,
    /// The most rows that have been written with no pause in which another call could be answered.
    pub most_rows_at_once: Cell<u64>,
    alarm: Cell<Option<Instant>>,
    sockets: RefCell<Vec<Rc<Wire>>>,
    streams: RefCell<Vec<Rc<Wire>>>,
    tasks: RefCell<BTreeMap<u64, AbortHandle>>,
}

impl World {
    /// Runs work as a task of its own. The result is `None` if its home stops first.
    pub(super) fn run_in<T: 'static>(
        &self,
        home: &Rc<Home>,
        work: impl Future<Output = T> + 'static,
    ) -> Pending<'static, Option<T>> {
        let (work, handle) = abortable(home.clone().count_rows(work));
        let (home, id) = (home.clone(), self.clock.next_number());
        home.tasks.borrow_mut().insert(id, handle);
        let (done, result) = oneshot::channel();
        self.spawn(async move {
            let _ = work.await.map(|value| done.send(value));
            home.tasks.borrow_mut().remove(&id);
        });
        Box::pin(result.map(Result::ok))
    }

    pub(super) fn instance(self: &Rc<Self>, class: &str, name: &str) -> Rc<dyn Running> {
        let home = self.home(class, name);
        let start = || {
            let state = State {
                world: self.clone(),
                home: home.clone(),
                class: class.into(),
                name: name.into(),
            };
            objects::start(class, object_host(self, class, home.clone()), state)
        };
        self.residents.instance(&format!("{class}/{name}"), self.clock.now(), start).unwrap()
    }

    /// Rings an object's alarm at its time, unless another has been set by then. A failure is tried again.
    async fn ring_at(self: Rc<Self>, at: Instant, class: String, name: String) {
        self.clock.sleep(at - self.clock.now()).await;
        let home = self.home(&class, &name);
        if home.alarm.get() == Some(at) {
            home.alarm.set(None);
            for retry in 1..=6 {
                if self.run_in(&home, self.instance(&class, &name).ring()).await == Some(true) {
                    break;
                }
                self.clock.sleep(SECOND << retry).await;
            }
        }
    }
}

impl Home {
    async fn count_rows<T>(self: Rc<Self>, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        let mut in_all = 0;
        poll_fn(|context| {
            let before = self.rows_written.get();
            let polled = work.as_mut().poll(context);
            let at_once = self.rows_written.get() - before;
            in_all += at_once;
            self.most_rows_at_once.update(|most| most.max(at_once));
            self.most_rows_in_a_step.update(|most| most.max(in_all));
            polled
        })
        .await
    }

    pub(super) fn stop(&self) {
        self.tasks.take().values().for_each(AbortHandle::abort);
        for wire in self.sockets.take().into_iter().chain(self.streams.take()) {
            WireEnd(wire).close(Closing::ComeBack);
        }
    }
}

struct State {
    world: Rc<World>,
    home: Rc<Home>,
    class: String,
    name: String,
}

fn open_wire(status: u16, all: &RefCell<Vec<Rc<Wire>>>) -> (Box<WireEnd>, Box<dyn Received>) {
    let wire = Rc::new(Wire::default());
    all.borrow_mut().push(wire.clone());
    (
        Box::new(WireEnd(wire.clone())),
        Box::new(Reply { status, wire: Some(wire), ..Reply::default() }),
    )
}

impl ObjectState for State {
    async fn set_alarm(&self, at: Instant) -> Result<(), StorageError> {
        self.home.alarm.set(Some(at));
        self.world.spawn(self.world.clone().ring_at(at, self.class.clone(), self.name.clone()));
        Ok(())
    }

    async fn destroy(&self) -> Result<(), StorageError> {
        self.home.table.rows.take();
        self.home.alarm.set(None);
        Ok(())
    }

    async fn until_durable(&self) -> Result<(), StorageError> {
        Ok(())
    }

    fn rows_read(&self) -> u64 {
        self.home.table.rows_read.get() as u64
    }

    fn accept_socket(&self) -> Opened<dyn Socket> {
        let (end, response) = open_wire(101, &self.home.sockets);
        Ok((end, response))
    }

    fn surviving_sockets(&self) -> Vec<Box<dyn Socket>> {
        let sockets = self.home.sockets.borrow();
        sockets
            .iter()
            .filter(|wire| wire.closed.get().is_none())
            .map(|wire| Box::new(WireEnd(wire.clone())) as _)
            .collect()
    }

    fn open_stream(&self) -> Opened<dyn TextStream> {
        let (end, response) = open_wire(200, &self.home.streams);
        Ok((end, response))
    }
}

impl Table for State {
    fn open(&self, latest: usize) -> Result<usize, StorageError> {
        self.home.table.open(latest)
    }

    fn set_format(&self, format: usize) -> Result<(), StorageError> {
        self.home.table.set_format(format)
    }

    fn range(&self, keys: Range<&str>, limit: usize) -> Result<Vec<Record>, StorageError> {
        self.home.table.range(keys, limit)
    }

    fn keys(&self, keys: Range<&str>, limit: usize) -> Result<String, StorageError> {
        self.home.table.keys(keys, limit)
    }

    fn last_keys(&self, keys: Range<&str>, limit: usize) -> Result<Vec<String>, StorageError> {
        self.home.table.last_keys(keys, limit)
    }

    fn find(&self, keys: &[String]) -> Result<Vec<Record>, StorageError> {
        self.home.table.find(keys)
    }

    fn search(
        &self,
        keys: Range<&str>,
        text: &str,
        limit: usize,
    ) -> Result<Vec<Record>, StorageError> {
        self.home.table.search(keys, text, limit)
    }

    fn write(&self, writes: &Writes) -> Result<u64, StorageError> {
        self.home
            .table
            .write(writes)
            .inspect(|rows| self.home.rows_written.update(|all| all + rows))
    }

    fn atomically<T, E: From<StorageError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.home.table.atomically(work)
    }
}
