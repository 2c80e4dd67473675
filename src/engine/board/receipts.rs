//! Answers that are kept under their idempotency keys, so that a retried write counts once.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::engine::base::{
    Code, DAY, Failure, Instant, Revision, StorageError, Table, Writes, under,
};

const EXPIRIES: &str = "~expiry/";

/// A receipt is kept for a day, or for this many writes, whose receipts take 2.5 of an object's 10 GB.
const WRITES_KEPT: u64 = 10_000_000;

/// Each new receipt clears this many old ones, so none needs an alarm and they cannot pile up.
const CLEARED_AT_ONCE: usize = 2;

/// An idempotency key, and the request that came with it. Both are hashed, to bound their size.
#[derive(Serialize, Deserialize)]
pub(super) struct IdempotencyKey {
    key: String,
    request: String,
}

#[derive(Serialize, Deserialize)]
struct WriteReceipt {
    request: String,
    answer: Value,
}

impl IdempotencyKey {
    pub fn new(key: &str, request: &str) -> Self {
        Self::with_digest(key, &Sha256::digest(request))
    }

    /// Like [`Self::new`], for a request that is known only by its SHA-256.
    pub fn with_digest(key: &str, request: &[u8]) -> Self {
        let shorten = |digest: &[u8]| hex::encode(&digest[..digest.len() / 2]);
        Self { key: shorten(&Sha256::digest(key)), request: shorten(request) }
    }

    pub fn earlier_answer(&self, table: &impl Table) -> Result<Option<Value>, Failure> {
        match table.get::<WriteReceipt>(&receipt_row(&self.key))? {
            Some(receipt) if receipt.request != self.request => Code::IdempotencyKeyReused
                .refuse("that Idempotency-Key was used for a different write"),
            receipt => Ok(receipt.map(|receipt| receipt.answer)),
        }
    }

    /// Adds the rows that keep the answer, which was given at `revision`.
    pub fn keep(
        self,
        answer: &Value,
        revision: Revision,
        writes: &mut Writes,
        table: &impl Table,
        now: Instant,
    ) -> Result<(), StorageError> {
        let Self { key, request } = self;
        let all = under(EXPIRIES);
        let first_in_date = expiry_row(now, "");
        for old in table.range(&all.start..&all.end, CLEARED_AT_ONCE)? {
            let (key, Revision(given_at)): (String, _) = old.read()?;
            if old.key < first_in_date || given_at + WRITES_KEPT < revision.0 {
                writes.delete.extend([receipt_row(&key), old.key]);
            }
        }
        writes.set(receipt_row(&key), Some(&WriteReceipt { request, answer: answer.clone() }));
        writes.set(expiry_row(now + DAY, &key), Some(&(&key, revision)));
        Ok(())
    }
}

fn receipt_row(key: &str) -> String {
    format!("~receipt/{key}")
}

fn expiry_row(at: Instant, key: &str) -> String {
    format!("{EXPIRIES}{:016}/{key}", at.0)
}
