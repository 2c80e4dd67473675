//! A receiver that answers 410 wants no more messages, so the webhook is switched off until an operator says otherwise.
//!
//! The Notifier works on meanwhile, so that contacts are still deleted in time. What it would have sent is held: due at
//! no time, where it costs nothing. Once the webhook is on again, whatever is still true is sent.

use super::delivery::{Delivery, NEVER};
use super::state::{Notifier, PAGE, SwitchedOff};
use crate::engine::base::{
    Instant, Record, SecretDigest, Step, StorageError, Table, Timestamp, under,
};
use crate::engine::settings::Webhook;

impl Notifier {
    pub fn off_since(&self) -> Option<Timestamp> {
        self.off.as_ref().map(|off| off.since)
    }

    /// Switches the webhook on again, for an operator.
    pub fn resume(&mut self, now: Instant) -> Step<()> {
        self.off = None;
        self.step((), Some(now))
    }

    pub(super) fn switch_off(&mut self, url: &str, now: Instant) {
        self.follow_url(url);
        self.off.get_or_insert(SwitchedOff { since: Timestamp(now), url: SecretDigest::new(url) });
    }

    /// Switches the webhook on if it has moved, since the new receiver has refused nothing.
    pub(super) fn follow_url(&mut self, url: &str) {
        self.off.take_if(|off| !off.url.matches(url));
    }

    pub(super) fn hold(&mut self, delivery: &mut Delivery) {
        self.reschedule(delivery, NEVER);
    }

    /// Makes a page of the held deliveries due, if the webhook is on. Returns whether there may be more.
    pub(super) fn release_held(
        &mut self,
        webhook: &Webhook,
        table: &impl Table,
        now: Instant,
    ) -> Result<bool, StorageError> {
        self.follow_url(&webhook.url);
        let page = if self.off.is_some() { Vec::new() } else { held(PAGE, table)? };
        let is_full = page.len() == PAGE;
        for mut delivery in page {
            self.reschedule(&mut delivery, now);
        }
        Ok(is_full)
    }
}

/// Reads the held deliveries, oldest first.
pub(super) fn held(limit: usize, table: &impl Table) -> Result<Vec<Delivery>, StorageError> {
    let keys = under(&Delivery::key_at(NEVER));
    table.range(&keys.start..&keys.end, limit)?.iter().map(Record::read).collect()
}
