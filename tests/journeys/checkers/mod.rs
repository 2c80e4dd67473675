//! The checkers of the three promises that are about a visitor's whole way. They go by what shoppers, the shop and the
//! operator have done and seen, and never look inside the Room. `docs/reference/guarantees.md` has each promise's limits.

pub mod no_dead_end;
pub mod one_order;
pub mod one_truth;

use anteroom::engine::base::{Instant, Millis, SECOND};

use crate::browser::Browser;
use crate::operator::Cause;

/// How long after an outage an isolate may still take the Room to be out of reach.
const AFTER_OUTAGE: Millis = 20 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promise {
    OneOrder,
    OneTruth,
    NoDeadEnd,
}

impl Browser<'_> {
    fn fail(&self, promise: Promise, what: impl std::fmt::Display) {
        self.journey.fail(promise, self.shopper, what);
    }

    /// Whether an outage may have affected anything since then.
    fn has_met_outage(&self, since: Instant) -> bool {
        let is_outage = |cause| cause == Cause::Outage;
        self.journey.causes.has_held_since(since.earlier_by(AFTER_OUTAGE), is_outage)
    }

    fn has_ordered(&self) -> bool {
        let theirs = format!("{}-", self.shopper);
        self.journey.shop.orders.borrow().iter().any(|order| order.form.starts_with(&theirs))
    }
}
