//! The virtual clock, which jumps from one timer to the next.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use anteroom::engine::base::{Instant, Millis};
use anteroom::host::{Pending, Timer};
use futures_channel::oneshot;
use futures_util::FutureExt;

type Bell = Rc<Cell<Option<oneshot::Sender<()>>>>;

pub struct Clock {
    now: Cell<Instant>,
    timers: RefCell<BTreeMap<(Instant, u64), Bell>>,
    numbers_given: Cell<u64>,
}

impl Clock {
    pub(super) fn starting_at(now: Instant) -> Self {
        Self { now: now.into(), timers: RefCell::default(), numbers_given: Cell::default() }
    }

    pub fn now(&self) -> Instant {
        self.now.get()
    }

    /// Numbers timers and tasks in the order in which they are made.
    pub(super) fn next_number(&self) -> u64 {
        self.numbers_given.replace(self.numbers_given.get() + 1)
    }

    pub fn sleep(&self, duration: Millis) -> Pending<'static, ()> {
        self.timer(Some(duration)).rung
    }

    pub(super) fn timer(&self, duration: Option<Millis>) -> Timer {
        let (ring, rung) = oneshot::channel();
        let bell = Rc::new(Cell::new(Some(ring)));
        if let Some(duration) = duration {
            let order = self.next_number();
            self.timers.borrow_mut().insert((self.now.get() + duration, order), bell.clone());
        }
        let kept = bell.clone();
        Timer {
            rung: Box::pin(rung.map(move |_| drop(kept))),
            ring: Box::new(move || drop(bell.take())),
        }
    }

    /// Moves the clock to the next timer and rings it, or else to the deadline. Returns whether one has rung.
    pub(super) fn ring_next_timer(&self, deadline: Instant) -> bool {
        let mut timers = self.timers.borrow_mut();
        let next = timers
            .first_entry()
            .filter(|next| next.key().0 <= deadline)
            .map(|next| next.remove_entry());
        self.now.set(next.as_ref().map_or(deadline, |((at, _), _)| *at));
        next.map(|(_, bell)| bell.take()).is_some()
    }
}
