//! A Room's calls to its Pool. The Room says when one is due, and this makes it.

use std::cell::Cell;
use std::rc::Rc;

use super::store::Store;
use crate::edge::upstream::{Stub, ToPool};
use crate::engine::base::{Code, Failure, Instant, Millis, SECOND, StorageError};
use crate::engine::protocol::{Batch, POOL_TIMEOUT};
use crate::engine::room::Room;
use crate::host::ObjectState;
use crate::host::log::OrLog;

/// One piece of background work makes this many calls, within the free plan's 50 subrequests. The Room's next call or its
/// alarm starts another.
const CALLS_AT_ONCE: usize = 20;

/// It waits no longer than this for a request to fall due, so that it never keeps an idle Room in memory.
const LONGEST_WAIT: Millis = SECOND;

const NAP: Millis = 10;

pub struct PoolClient<T> {
    store: Rc<Store<Room, T>>,
    /// Until when the background work that was started last is left to send the next request.
    planned_until: Cell<Instant>,
}

impl<T: ObjectState> PoolClient<T> {
    pub fn new(store: Rc<Store<Room, T>>) -> Rc<Self> {
        Rc::new(Self { store, planned_until: Cell::default() })
    }

    /// Sends requests in the background, for as long as the Room has a reason to.
    pub fn keep_reporting(self: &Rc<Self>) -> Result<(), StorageError> {
        let host = &self.store.host;
        if host.now() < self.planned_until.get() || self.time_until_due()?.is_none() {
            return Ok(());
        }
        self.planned_until.set(host.now() + LONGEST_WAIT);
        let client = self.clone();
        host.spawn(Box::pin(async move {
            client.report_while_due().await.or_log(&*client.store.host, "reporting to the Pool");
            client.planned_until.take();
        }));
        Ok(())
    }

    /// Waits for a grant, if that could let the batch's joins straight in.
    pub async fn prepare_for(&self, batch: &Batch) -> Result<(), Failure> {
        let now = self.store.host.now();
        if let Some(serial) = self.store.peek(|room| room.expect(batch, now))?.flatten() {
            self.report_until(|room| room.has_asked_pool_since(serial)).await?;
        }
        Ok(())
    }

    /// Has the Pool count an event that has joined it. If this fails, the Directory sends the change again.
    pub async fn make_known(&self) -> Result<(), Failure> {
        if self.report_until(Room::is_known_to_pool).await? {
            return Ok(());
        }
        Code::Unavailable.refuse("the pool cannot be reached")
    }

    async fn report_while_due(&self) -> Result<(), Failure> {
        let host = &*self.store.host;
        for _ in 0..CALLS_AT_ONCE {
            let Some(wait) = self.time_until_due()? else { break };
            self.planned_until.set(host.now() + wait + 2 * POOL_TIMEOUT);
            host.sleep(wait).await;
            self.report_if_due().await?;
        }
        Ok(())
    }

    /// Sends requests as they fall due, until `is_done` or for a short while. Returns whether it is done.
    async fn report_until(&self, is_done: impl Fn(&Room) -> bool) -> Result<bool, Failure> {
        let host = &*self.store.host;
        let give_up_at = host.now() + POOL_TIMEOUT;
        while self.store.peek(|room| is_done(room))? == Some(false) {
            if host.now() >= give_up_at {
                return Ok(false);
            } else if !self.report_if_due().await? {
                host.sleep(NAP).await;
            }
        }
        Ok(true)
    }

    /// Returns whether a request was due.
    async fn report_if_due(&self) -> Result<bool, Failure> {
        let (store, host) = (&self.store, &*self.store.host);
        if self.time_until_due()? == Some(0)
            && let Some((pool, request)) =
                store.run(|room, _, now| Ok(room.pool_request(now))).await?
        {
            let message = |reply| ToPool::Report(request.clone().into(), reply);
            let answer = Stub::pool(&pool).call(host, message, POOL_TIMEOUT).await;
            let grant = answer.or_log(host, "asking the Pool");
            store.run(|room, _, now| Ok(room.hear_pool(&request, grant, now))).await?;
            return Ok(true);
        }
        Ok(false)
    }

    fn time_until_due(&self) -> Result<Option<Millis>, StorageError> {
        let due = self.store.peek(|room| room.pool_request_due())?.flatten();
        Ok(due.map(|due| due - self.store.host.now()).filter(|wait| *wait <= LONGEST_WAIT))
    }
}
