//! How many may come in: the rate's two meters, and the credits that `admit` grants on top.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::deadlines::Deadlines;
use crate::engine::base::{
    Code, DAY, Instant, Millis, Problem, RateMeter, StorageError, Table, Timestamp,
};
use crate::engine::protocol::AdmitRequest;
use crate::engine::room::changes::RoomChanges;
use crate::engine::room::clock::Moment;
use crate::engine::room::limits::MAX_RECEIPTS;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Allowance {
    /// Limits how fast slots are given.
    pub slots: RateMeter,
    /// Limits how fast sessions start. Without it, slots that were collected late would all start together.
    pub starts: RateMeter,
    pub credits: Credits,
}

impl Allowance {
    pub fn full(burst: u32) -> Self {
        let full = RateMeter::full(burst);
        Self { slots: full, starts: full, credits: Credits::default() }
    }

    /// Adds what the rate has earned. Pacing slows only the giving of slots, so whoever has one may still start.
    pub fn refill(&mut self, elapsed: Millis, at: &Moment) {
        self.slots.refill(at.rate, at.burst(), elapsed);
        self.starts.refill(at.settings().rate(), at.settings().burst(), elapsed);
        self.credits.expire(at.now);
    }
}

/// The sessions that `admit` has allowed and that have not started. A slot that lapses costs no credit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Credits {
    lasting: u32,
    expiring: u32,
    expire_at: Instant,
    /// When an `admit` last replaced all earlier credits.
    replaced_at: Instant,
}

impl Credits {
    pub fn left(self) -> u32 {
        self.lasting.saturating_add(self.expiring)
    }

    /// Describes the credits for the audit log.
    pub fn view(mut self, now: Instant) -> Value {
        self.expire(now);
        json!({ "available": self.left(), "until": (self.expiring > 0).then_some(Timestamp(self.expire_at)) })
    }

    pub fn grant(&mut self, admit: AdmitRequest, now: Instant) {
        *self = match admit {
            AdmitRequest::Count(count) => {
                Self { lasting: self.lasting.saturating_add(count), ..*self }
            }
            AdmitRequest::Available { count, ttl: None } => {
                Self { lasting: count, replaced_at: now, ..Self::default() }
            }
            AdmitRequest::Available { count, ttl: Some(ttl) } => {
                Self { lasting: 0, expiring: count, expire_at: now + ttl, replaced_at: now }
            }
        };
    }

    pub fn try_take(&mut self) -> bool {
        let pool = if self.expiring > 0 { &mut self.expiring } else { &mut self.lasting };
        pool.checked_sub(1).map(|left| *pool = left).is_some()
    }

    /// Gives back a credit that was taken at `taken_at` and wasted, unless the credits have been replaced since.
    pub fn refund(&mut self, taken_at: Instant, now: Instant) {
        if taken_at >= self.replaced_at {
            let pool =
                if taken_at < self.expire_at { &mut self.expiring } else { &mut self.lasting };
            *pool = pool.saturating_add(1);
            self.expire(now);
        }
    }

    fn expire(&mut self, now: Instant) {
        if now >= self.expire_at {
            self.expiring = 0;
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Receipt {
    #[serde(rename = "order")]
    admit: AdmitRequest,
    until: Instant,
}

/// Each `admit` that has been carried out, by its idempotency key, so that a retry counts once.
#[derive(Debug, Default)]
pub struct Receipts {
    by_key: Deadlines<Rc<str>, AdmitRequest>,
    changed: BTreeSet<Rc<str>>,
}

impl Receipts {
    /// Keeps a receipt. Returns false if this `admit` has been carried out already.
    pub fn add(&mut self, key: String, admit: AdmitRequest, now: Instant) -> Result<bool, Problem> {
        let key = Rc::from(key);
        match self.by_key.get(&key) {
            Some((_, earlier)) if earlier == admit => return Ok(false),
            Some(_) => {
                let detail = "that Idempotency-Key was used for a different order";
                return Code::IdempotencyKeyReused.refuse(detail);
            }
            None if self.by_key.len() >= MAX_RECEIPTS => {
                self.changed.extend(self.by_key.pop_due(u64::MAX))
            }
            None => {}
        }
        self.changed.insert(key.clone());
        self.by_key.insert(key, (now + DAY).0, admit);
        Ok(true)
    }

    pub fn forget_old(&mut self, now: Instant) {
        self.changed.extend(std::iter::from_fn(|| self.by_key.pop_due(now.0)));
    }

    pub fn memory(&self) -> usize {
        self.by_key.memory() + self.by_key.iter().map(|(key, _)| key.len()).sum::<usize>()
    }

    pub fn next_expiry(&self) -> Option<Instant> {
        self.by_key.next_deadline().map(Instant)
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        for key in std::mem::take(&mut self.changed) {
            let row = self
                .by_key
                .get(&key)
                .map(|(until, admit)| Receipt { admit, until: Instant(until) });
            changes.set(format!("receipt/{key}"), row);
        }
    }

    pub fn restore(&mut self, table: &impl Table) -> Result<(), StorageError> {
        table.visit("receipt/", |row| {
            let Receipt { admit, until } = row.read()?;
            self.by_key.insert(row.name().into(), until.0, admit);
            Ok(())
        })
    }
}
