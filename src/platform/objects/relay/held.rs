//! A relay's held connections, and the rounds in which it asks the Room about all of them at once.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Inner;
use super::sink::Sink;
use crate::engine::base::ids::{EventId, Number};
use crate::engine::base::problem::Problem;
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::protocol::batch::{Batch, Outcome, Reply};
use crate::engine::protocol::relay::Subscription;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::timing::{RELAY_NAP, RELAY_PATIENCE};
use crate::engine::relay::batcher::MAX_BATCH;
use crate::engine::relay::held_connection::{self, HeldConnection, Need, News, next_round};
use crate::engine::settings::event::Event;
use crate::engine::standing::body::Standing;
use crate::engine::standing::status::Status;
use crate::platform::runtime::{now, rng, sleep};

/// What has been written goes out only when the relay pauses, which it does after this many.
const TOLD_AT_ONCE: u32 = 32;

/// How long a finished connection stays open, for each that finished with it.
const LINGER_EACH: Millis = 4;

pub type Key = (Number, u32);
pub type Connections = BTreeMap<Key, (HeldConnection, Sink)>;

pub fn key(subscription: &Subscription) -> Key {
    (subscription.ticket_id.number, subscription.id)
}

impl Inner {
    pub(super) fn check_space(&self, subscription: &Subscription) -> Result<(), Problem> {
        let (held, number) = (self.held.borrow(), subscription.ticket_id.number);
        held_connection::check_space(
            held.range((number, 0)..=(number, u32::MAX)).count(),
            held.len(),
        )
    }

    pub(super) fn hold(&self, watch: HeldConnection, sink: Sink) {
        self.line.link.borrow_mut().set_up(watch.subscription.setup);
        self.held.borrow_mut().insert(key(&watch.subscription), (watch, sink));
    }

    /// Starts the rounds, unless they are running. The alarm starts them again after an eviction.
    pub(super) fn keep_watch(self: &Rc<Self>) {
        let is_watching = self.is_watching.replace(true);
        let relay = self.clone();
        self.state.wait_until(async move {
            if !relay.held.borrow().is_empty() {
                let _ = relay.store.wake_by(now() + RELAY_NAP).await;
            }
            if !is_watching {
                relay.run_rounds().await;
                relay.is_watching.set(false);
            }
        });
    }

    async fn run_rounds(&self) {
        let (mut last, mut worked_at) = (None, now());
        while let Some(any) = self.any_subscription().or_else(|| last.take()) {
            // One more round after the last connection has gone tells the Room so.
            last = self.any_subscription();
            match self.round(&any.event).await.inspect(|_| worked_at = now()) {
                Ok(snapshot) if self.is_urgent(&snapshot) => continue,
                Ok(snapshot)
                    if held_connection::may_nap(&snapshot) && self.holds_only_sockets() =>
                {
                    break;
                }
                Ok(_) => {}
                Err(_) if now() - worked_at < RELAY_PATIENCE => {}
                Err(_) => self.held.take().into_values().for_each(|(_, sink)| sink.close(false)),
            }
            sleep(next_round(&any, now()) - now()).await;
        }
    }

    async fn round(&self, id: &EventId) -> Result<Rc<Snapshot>, Problem> {
        let (mut keys, mut ops) = (Vec::new(), Vec::new());
        let known = self.line.link.borrow().snapshot.last().cloned();
        for (key, (watch, _)) in self.held.borrow_mut().iter_mut() {
            if ops.len() < MAX_BATCH
                && known.as_ref().is_some_and(|known| watch.need(known, now()) > Need::Nothing)
            {
                keys.push(*key);
                ops.push(watch.op());
            }
        }
        let Reply { outcomes, snapshot, .. } = self.ask(id, self.counted(Batch::of(ops))).await?;
        for (key, outcome) in keys.iter().zip(outcomes) {
            if let Some((watch, _)) = self.held.borrow_mut().get_mut(key) {
                watch.hear(outcome, now());
            }
        }

        let event = self.event(id, snapshot.version).await?;
        let time = now();
        let news: Vec<_> = (self.held.borrow_mut().iter_mut())
            .map(|(key, (watch, sink))| match sink {
                Sink::Stream(stream) if stream.is_lost() => (*key, News::Recycle),
                _ => (*key, watch.news(&snapshot, time)),
            })
            .filter(|(_, news)| *news != News::Nothing)
            .collect();
        self.tell_all(news, &event, &snapshot).await;
        Ok(snapshot)
    }

    async fn tell_all(&self, news: Vec<(Key, News)>, event: &Event, snapshot: &Snapshot) {
        let mut finished = Vec::new();
        for (told, (key, news)) in (1..).zip(news) {
            let stays_open = self.tell(key, news, event, snapshot).await;
            match (!stays_open).then(|| self.held.borrow_mut().remove(&key)).flatten() {
                Some((_, sink @ Sink::LongPoll(_))) => sink.close(true),
                Some((_, sink)) if news == News::Final => finished.push(sink),
                Some((_, sink)) => sink.close(false),
                None => {}
            }
            if told % TOLD_AT_ONCE == 0 {
                sleep(1).await;
            }
        }
        // Closing costs as much as telling, so it waits until everyone has been told.
        if let count @ 1.. = finished.len() as Millis {
            self.state.wait_until(async move {
                sleep((count * LINGER_EACH).min(SECOND)).await;
                finished.into_iter().for_each(|sink| sink.close(true));
            });
        }
    }

    /// Returns whether the connection stays open.
    async fn tell(&self, key: Key, news: News, event: &Event, snapshot: &Snapshot) -> bool {
        let (subscription, outcome) = match (self.held.borrow().get(&key), news) {
            (None, _) | (_, News::Recycle) => return false,

            (Some((_, Sink::Stream(stream))), News::Heartbeat) => return stream.heartbeat(),
            (Some((watch, _)), _) => (watch.subscription.clone(), watch.outcome(snapshot)),
        };
        let Ok(standing) = self.standing(subscription, outcome, event, snapshot).await else {
            return false;
        };
        self.held.borrow().get(&key).is_some_and(|(_, sink)| sink.send(standing))
            && news != News::Final
    }

    async fn standing(
        &self,
        subscription: Subscription,
        outcome: Outcome,
        event: &Event,
        snapshot: &Snapshot,
    ) -> Result<Standing, Problem> {
        let Subscription { ticket_id: poll, subject, new_ticket: ticket, .. } = subscription;
        let status = match outcome {
            Outcome::Admitted(admission) => {
                let keys = &self.secrets.as_ref().map_err(Problem::clone)?.keys;
                self.signer
                    .admit(
                        keys,
                        event,
                        snapshot,
                        &admission,
                        subject.as_ref().map(|it| it.as_str()),
                    )
                    .await?
            }
            outcome => Status::from_outcome(&outcome, poll.number, snapshot, &mut rng())?,
        };
        Ok(Standing {
            ticket,
            ..Standing::new(status, event, snapshot, now()).for_entrant(
                poll.number,
                event,
                snapshot,
            )
        })
    }

    fn counted(&self, mut batch: Batch) -> Batch {
        batch.telemetry.held.insert(self.id, self.held.borrow().len() as u32);
        batch
    }

    /// They are all for one event.
    fn any_subscription(&self) -> Option<Subscription> {
        self.held.borrow().values().next().map(|(watch, _)| watch.subscription.clone())
    }

    fn is_urgent(&self, snapshot: &Snapshot) -> bool {
        let time = now();
        self.held
            .borrow_mut()
            .values_mut()
            .any(|(watch, _)| watch.need(snapshot, time) == Need::Urgent)
    }

    fn holds_only_sockets(&self) -> bool {
        self.held.borrow().values().all(|(_, sink)| matches!(sink, Sink::Socket(_)))
    }
}
