//! Sending. Each alarm sends what is due in a few waves, and asks the Room before each whether it is still so.

use fastrand::Rng;

use super::announcements::NEVER;
use super::delivery::{Attempt, Delivery, WebhookRequest};
use super::relevance::Relevance;
use super::state::{Notifier, due_by};
use crate::engine::base::durable::Step;
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::Number;
use crate::engine::base::storage::{StorageError, Table};
use crate::engine::base::time::{DAY, Instant, Millis, SECOND};
use crate::engine::protocol::room::RoomView;

/// The platform lets a Worker have six connections open at once.
const SENT_AT_ONCE: usize = 6;

/// Most of these turn out to need no sending.
const CHECKED_AT_ONCE: usize = 100;

/// Each wave is a Room call and six sends. With the look before them, that is within the 50
/// subrequests that the free plan allows an alarm.
const MAX_WAVES: usize = 6;

/// Keeps the Room calls to 25 a second, beside the relays' 250.
const WAVE_GAP: Millis = 40;

/// An opening that is further off than this is looked at again in between.
const LONGEST_SLEEP: Millis = 400 * DAY;

/// How soon to wake after an alarm that failed. The platform would give up after six tries.
pub const RETRY: Millis = 2 * SECOND;

/// Deliveries that have come due.
pub struct Wave(Vec<Delivery>);

impl Wave {
    /// `None` if nothing is due.
    pub fn due(table: &impl Table, now: Instant) -> Result<Option<Self>, StorageError> {
        let due = due_by(now, CHECKED_AT_ONCE, table)?;
        Ok((!due.is_empty()).then_some(Self(due)))
    }

    /// Those whom the Room has to be asked about.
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
    /// Drops or puts off the deliveries that are not true now, and replies with those to send.
    /// `view` is the Room's answer about [`Wave::visitors`].
    pub fn prepare(
        &mut self,
        Wave(due): Wave,
        view: &RoomView,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<Vec<(Delivery, WebhookRequest)>>, Failure> {
        let (mut turns, mut requests) = (view.turns.iter().copied(), Vec::new());
        let webhook = view.event.settings.webhook.as_ref();
        let Some(webhook) = webhook.filter(|_| view.event.generation == self.generation) else {
            return Ok(self.step(requests, None));
        };
        for mut delivery in due {
            if requests.len() == SENT_AT_ONCE {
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
                Relevance::Holds(data) => {
                    requests.push((
                        delivery.clone(),
                        delivery.request(&self.event, data, webhook, now),
                    ));
                    // Stored with the notices that it has queued, so that a crash mid-send does not queue them twice.
                    let due = delivery.due;
                    self.reschedule(delivery, due);
                }
                Relevance::NotYet(wait) => self.reschedule(delivery, now + wait),
                Relevance::Stale if delivery.attempts > 0 => self.finish(delivery.gone_stale()),
                Relevance::Stale => self.writes.delete.push(delivery.key()),
            }
        }
        Ok(self.step(requests, None))
    }

    /// Hears how each attempt went, and queues the retries.
    pub fn record(
        &mut self,
        attempts: Vec<(Delivery, Attempt)>,
        now: Instant,
        rng: &mut Rng,
    ) -> Step<()> {
        for (mut delivery, attempt) in attempts {
            match delivery.record(attempt, now, rng) {
                Some(due) => self.reschedule(delivery, due),
                None => self.finish(delivery),
            }
        }
        self.step((), None)
    }

    /// Ends an alarm, and asks for the next: for the next look or delivery, if there is to be one.
    pub fn sleep(
        &mut self,
        next_look: Instant,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, Failure> {
        let latest = now + LONGEST_SLEEP;
        let next = due_by(latest, 1, table)?.first().map_or(next_look, |it| it.due.min(next_look));
        Ok(self.step((), (next != NEVER).then(|| next.clamp(now + WAVE_GAP, latest))))
    }
}
