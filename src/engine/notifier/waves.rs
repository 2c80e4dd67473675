//! Sends what is due in a few waves for each alarm, and asks the Room before each wave what is still true.
//!
//! A wave fills the connections that are free, and does not wait for their answers. So one slow answer delays
//! no other delivery.

use fastrand::Rng;

use super::delivery::{Attempt, Delivery, NEVER, Next, WebhookRequest};
use super::relevance::Relevance;
use super::state::{Notifier, due_by};
use crate::engine::base::{
    DAY, Failure, Instant, Millis, Number, SECOND, Step, StorageError, Table,
};
use crate::engine::protocol::RoomView;

/// The platform lets a Worker have six connections open at once.
const SENT_AT_ONCE: usize = 6;

/// A wave checks this many deliveries, most of which need no sending.
const CHECKED_AT_ONCE: usize = 100;

/// Each wave is a Room call and up to six sends. With the look before them, that is within the 50
/// subrequests that the free plan allows an alarm.
const MAX_WAVES: usize = 6;

/// This keeps the Room calls to 25 a second, beside the relays' 250.
const WAVE_GAP: Millis = 40;

/// An opening that is further off than this is looked at again in between.
const LONGEST_SLEEP: Millis = 400 * DAY;

/// Standard Webhooks advises 15 to 30 seconds.
pub const SEND_TIMEOUT: Millis = 20 * SECOND;

/// A send that has not been recorded by then was cut short by a restart.
const SEND_AGAIN_AFTER: Millis = SEND_TIMEOUT + 2 * SECOND;

/// How soon to wake after an alarm that failed. The platform would give up after six tries.
pub const RETRY: Millis = 2 * SECOND;

/// Deliveries that have come due.
pub struct Wave(Vec<Delivery>);

impl Wave {
    /// Reads the next wave, if anything is due.
    pub fn due(table: &impl Table, now: Instant) -> Result<Option<Self>, StorageError> {
        let due = due_by(now, CHECKED_AT_ONCE, table)?;
        Ok((!due.is_empty()).then_some(Self(due)))
    }

    /// The visitors whom the Room has to be asked about.
    pub fn visitors(&self) -> Vec<Number> {
        self.0.iter().filter_map(|delivery| delivery.notice.visitor()).collect()
    }
}

/// When an alarm that has sent this many waves may send another. `None` if it should end instead.
pub fn next_wave_at(
    sent: usize,
    last_began: Instant,
    next_look: Instant,
    now: Instant,
) -> Option<Instant> {
    (sent < MAX_WAVES && now < next_look + SECOND).then(|| last_began + WAVE_GAP)
}

impl Notifier {
    pub fn has_free_connection(&self) -> bool {
        self.sending.len() < SENT_AT_ONCE
    }

    /// Drops or puts off the deliveries that are not true now, and replies with those to send.
    /// `view` is the Room's answer about [`Wave::visitors`].
    pub fn prepare(
        &mut self,
        Wave(due): Wave,
        view: &RoomView,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<Vec<(Delivery, WebhookRequest)>>, Failure> {
        let mut turns = view.turns.iter().copied();
        let mut requests = Vec::new();
        let webhook = view.settings.webhook.as_ref();
        let Some(webhook) = webhook.filter(|_| view.snapshot.generation == self.generation) else {
            return Ok(self.step(requests, None));
        };
        self.follow_url(&webhook.url);
        for mut delivery in due {
            if !self.has_free_connection() {
                break;
            }
            let relevance =
                match delivery.notice.visitor().and_then(|number| Some((number, turns.next()?))) {
                    Some(visitor) => {
                        self.about_visitor(&mut delivery, visitor, view, webhook, table, now)?
                    }
                    None => self.about_event(delivery.notice, view),
                };
            match relevance {
                Relevance::Current(_) if self.off.is_some() => self.hold(&mut delivery),
                Relevance::Current(data) => {
                    let request =
                        delivery.request(&self.event, data, webhook, &view.former_secrets, now);
                    self.sending.insert(delivery.serial, webhook.url.clone());
                    // Store it with the notices that it has queued, so that a crash mid-send does not queue them twice.
                    self.reschedule(&mut delivery, now + SEND_AGAIN_AFTER);
                    requests.push((delivery, request));
                }
                Relevance::NotYet(wait) => self.reschedule(&mut delivery, now + wait),
                Relevance::Stale if delivery.attempts > 0 => self.finish(delivery.gone_stale()),
                Relevance::Stale => self.writes.delete.push(delivery.key()),
            }
        }
        Ok(self.step(requests, None))
    }

    /// Hears how an attempt went, and queues any retry. One from before a reset is forgotten.
    pub fn record(
        &mut self,
        mut delivery: Delivery,
        attempt: Attempt,
        now: Instant,
        rng: &mut Rng,
    ) -> Step<()> {
        let Some(url) = self.sending.remove(&delivery.serial) else { return self.step((), None) };
        let wake_at = match delivery.record(attempt, now, rng) {
            Next::RetryAt(due) => {
                self.reschedule(&mut delivery, due);
                Some(due)
            }
            Next::SwitchOff => {
                self.switch_off(&url, now);
                self.hold(&mut delivery);
                Some(now)
            }
            Next::Nothing => {
                self.finish(delivery);
                None
            }
        };
        self.step((), wake_at)
    }

    /// Ends an alarm, and sets the next one for the next look or delivery, if there is to be one.
    pub fn sleep(
        &mut self,
        next_look: Instant,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, Failure> {
        let latest = now + LONGEST_SLEEP;
        let next =
            due_by(latest, 1, table)?.first().map_or(next_look, |first| first.due.min(next_look));
        Ok(self.step((), (next != NEVER).then(|| next.clamp(now + WAVE_GAP, latest))))
    }
}
