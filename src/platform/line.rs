//! Runs a [`Hop`]: requests wait together, and one of them makes the call for all.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::runtime::{Bell, now};
use crate::engine::message::{Batch, Briefing, Reply};
use crate::engine::problem::{Code, Problem};
use crate::engine::relay::{Hop, Tier};
use crate::engine::time::{Instant, Millis, SECOND};

/// Any request may be cancelled without notice, so no waiter relies on another for longer than this.
const LOOK_AGAIN: Millis = SECOND / 2;

pub struct Line {
    pub hop: RefCell<Hop<Rc<Waiter>>>,
}

pub struct Waiter {
    bell: Bell,
    gives_up_at: Instant,
    is_sent: Cell<bool>,
    result: Cell<Option<Result<Reply, Problem>>>,
}

impl Line {
    pub fn new(tier: Tier) -> Self {
        Self { hop: RefCell::new(Hop::new(tier)) }
    }

    /// Gets `batch` to the Room. `call` is used only if it falls to this request to make the call.
    pub async fn ask(
        &self,
        batch: Batch,
        call: impl AsyncFn(Briefing, Batch) -> Result<Reply, Problem>,
    ) -> Result<Reply, Problem> {
        let me = Rc::new(Waiter {
            bell: Bell::default(),
            gives_up_at: now() + self.hop.borrow().tier().timeout() + SECOND,
            is_sent: Cell::new(false),
            result: Cell::new(None),
        });
        self.hop.borrow_mut().push(me.clone(), batch).map_err(|(_, problem)| problem)?;
        loop {
            if let Some(result) = me.result.take() {
                return result;
            }
            if now() >= me.gives_up_at {
                return Err(Code::Unavailable.because("the room did not answer in time"));
            }
            match self.time_to_lead(&me) {
                0 => self.lead(&call).await,
                wait => me.bell.sleep(wait.min(LOOK_AGAIN)).await,
            }
        }
    }

    /// The first in line keeps the time. Anyone who finds a call overdue makes it.
    fn time_to_lead(&self, me: &Rc<Waiter>) -> Millis {
        let (mut hop, now) = (self.hop.borrow_mut(), now());
        hop.abandon(|waiter| now >= waiter.gives_up_at);
        match hop.next_call().filter(|_| !me.is_sent.get()) {
            Some((first, due)) if due <= now || Rc::ptr_eq(first, me) => due - now,
            _ => LOOK_AGAIN,
        }
    }

    async fn lead(&self, call: impl AsyncFn(Briefing, Batch) -> Result<Reply, Problem>) {
        let (batch, flight) = self.hop.borrow_mut().send(now());
        flight.waiters().for_each(|waiter| waiter.is_sent.set(true));
        let briefing = self.hop.borrow().briefing;
        let result = call(briefing, batch).await;

        let mut hop = self.hop.borrow_mut();
        for (waiter, result) in hop.land(flight, result, now()) {
            waiter.result.set(Some(result));
            waiter.bell.ring();
        }
        if let Some((next, _)) = hop.next_call() {
            next.bell.ring();
        }
    }
}
