//! The `admit` orders that have been carried out, by idempotency key, so that a retry counts once.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::deadlines::{Deadlines, Expiring};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{DAY, Instant};
use crate::engine::protocol::room::AdmitOrder;

/// Idempotency keys are kept for a day. Past this many, the oldest go sooner.
const MAX_RECEIPTS: u32 = 10_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct AdmitReceipt {
    order: AdmitOrder,
    until: Instant,
}

impl Expiring for AdmitReceipt {
    fn deadline(&self) -> u64 {
        self.until.0
    }
}

#[derive(Debug, Default)]
pub struct Receipts(Deadlines<String, AdmitReceipt>);

impl Receipts {
    /// Keeps a receipt for the order. Returns false if it has been carried out already.
    pub fn add(&mut self, key: String, order: AdmitOrder, now: Instant) -> Result<bool, Problem> {
        match self.0.get(&key) {
            Some(receipt) if receipt.order == order => return Ok(false),
            Some(_) => {
                let detail = "that Idempotency-Key was used for a different order";
                return Err(Code::IdempotencyKeyReused.because(detail));
            }
            None if self.0.len() >= MAX_RECEIPTS => drop(self.0.pop_due(u64::MAX)),
            None => {}
        }
        self.0.insert(key, AdmitReceipt { order, until: now + DAY });
        Ok(true)
    }

    pub fn forget_old(&mut self, now: Instant) {
        while self.0.pop_due(now.0).is_some() {}
    }

    pub fn next_expiry(&self) -> Option<Instant> {
        self.0.next_deadline().map(Instant)
    }

    pub fn get(&self, key: &String) -> Option<&AdmitReceipt> {
        self.0.get(key)
    }

    pub fn restore(&mut self, key: String, receipt: AdmitReceipt) {
        self.0.insert(key, receipt);
    }

    /// The keys whose rows have changed since the last call.
    pub fn take_changes(&mut self) -> BTreeSet<String> {
        self.0.take_changed()
    }
}
