//! Sleeping, timeouts and waking others, all made from the host's one kind of timer.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::rc::Rc;

use futures_util::future::{Either, select};

use super::runtime::{Host, Timer};
use crate::engine::base::Millis;

impl dyn Host + '_ {
    pub async fn sleep(&self, duration: Millis) {
        self.timer(Some(duration)).rung.await;
    }

    /// Runs `work`, and returns `None` if the time runs out first.
    pub async fn within<T>(&self, limit: Millis, work: impl Future<Output = T>) -> Option<T> {
        match select(pin!(work), pin!(self.sleep(limit))).await {
            Either::Left((value, _)) => Some(value),
            Either::Right(_) => None,
        }
    }
}

/// Lets one request sleep, and any other cut the sleep short.
#[derive(Default)]
pub struct Wakeup(Cell<Option<Box<dyn FnOnce()>>>);

impl Wakeup {
    /// With no limit it sleeps for as long as it takes. That is safe only inside an object, where whoever is to ring
    /// cannot be cancelled.
    pub async fn sleep(&self, host: &dyn Host, at_most: Option<Millis>) {
        let Timer { rung, ring } = host.timer(at_most);
        self.0.set(Some(ring));
        rung.await;
        self.0.take();
    }

    pub fn ring(&self) {
        if let Some(ring) = self.0.take() {
            ring();
        }
    }
}

/// Requests that sleep until there is news.
#[derive(Default)]
pub struct WaitingList(RefCell<Vec<Rc<Wakeup>>>);

impl WaitingList {
    pub async fn sleep(&self, host: &dyn Host, at_most: Millis) {
        let wakeup = Rc::new(Wakeup::default());
        self.0.borrow_mut().push(wakeup.clone());
        wakeup.sleep(host, Some(at_most)).await;
    }

    pub fn wake_all(&self) {
        for wakeup in self.0.take() {
            wakeup.ring();
        }
    }
}
