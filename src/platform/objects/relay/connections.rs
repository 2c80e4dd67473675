//! Runs a relay's [`HeldConnections`]: it makes each round's call, and writes to the visitors.

use std::cell::RefCell;
use std::rc::Rc;

use worker::{Env, State};

use super::sink::Sink;
use super::upstream::Upstream;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Problem;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::batch::{Batch, Reply};
use crate::engine::protocol::relay::Subscription;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::protocol::timing::RELAY_NAP;
use crate::engine::relay::held_connection::{HeldConnection, News};
use crate::engine::relay::rounds::{ConnectionKey, HeldConnections, Round, key_of};
use crate::engine::settings::event::Event;
use crate::engine::standing::recipient::Recipient;
use crate::platform::log::OrLog;
use crate::platform::objects::alarm::Alarm;
use crate::platform::runtime::{now, rng, sleep};
use crate::platform::secrets::Secrets;
use crate::platform::tokens::TokenSigner;

/// What has been written goes out only when the relay pauses, which it does after this many.
const TOLD_AT_ONCE: u32 = 32;

/// How long a finished connection stays open, for each that finished with it.
const LINGER_EACH: Millis = 4;

/// Shared with the task that runs the rounds, which outlives any one request.
pub struct Connections {
    pub state: State,
    pub alarm: Alarm,
    upstream: Rc<Upstream>,
    secrets: Result<Secrets, Problem>,
    signer: TokenSigner,
    held: RefCell<HeldConnections<Sink>>,
}

impl Connections {
    pub fn new(state: State, env: &Env, upstream: Rc<Upstream>) -> Self {
        let (alarm, held) = (Alarm::new(&state), HeldConnections::new(rng().u32(..)).into());
        Self {
            state,
            alarm,
            upstream,
            secrets: Secrets::read(env),
            signer: TokenSigner::default(),
            held,
        }
    }

    pub fn check_space(&self, subscription: &Subscription) -> Result<(), Problem> {
        self.held.borrow().check_space(subscription)
    }

    pub fn add(&self, held: HeldConnection, sink: Sink) {
        self.upstream.set_up(held.subscription.setup);
        self.held.borrow_mut().add(held, sink);
    }

    pub fn remove(&self, subscription: &Subscription) {
        self.held.borrow_mut().remove(key_of(subscription));
    }

    /// Starts the rounds, unless they are running. The alarm starts them again after an eviction.
    pub fn start_rounds(self: &Rc<Self>) {
        let (this, must_run) = (self.clone(), self.held.borrow_mut().start_rounds(now()));
        self.state.wait_until(async move {
            if !this.held.borrow().is_empty() {
                this.alarm.ring_by(now() + RELAY_NAP).await.or_log("setting a relay's alarm");
            }
            while must_run && let Some(next) = this.run_round().await {
                if next > now() {
                    sleep(next - now()).await;
                }
            }
        });
    }

    /// Runs one round, and returns when the next is due, if there is to be one.
    async fn run_round(&self) -> Option<Instant> {
        let known = self.upstream.recent_snapshot();
        let (round, batch) = self.held.borrow_mut().begin_round(known.as_deref(), now())?;
        let snapshot = self.ask_and_tell(&round, batch).await.or_log("asking for held connections");
        if let Some(snapshot) = snapshot {
            return self.held.borrow_mut().end_round(round, &snapshot, now());
        }
        let (next, dropped) = self.held.borrow_mut().fail_round(round, now());
        dropped.into_iter().for_each(|sink| sink.close(false));
        Some(next)
    }

    async fn ask_and_tell(&self, round: &Round, batch: Batch) -> Result<Rc<Snapshot>, Failure> {
        let Reply { outcomes, snapshot, .. } = self.upstream.ask_room(round.event(), batch).await?;
        self.held.borrow_mut().hear(round, outcomes, now());
        let event = self.upstream.event(round.event(), snapshot.version).await?;
        let news = self.held.borrow_mut().news(&snapshot, now());
        self.tell_all(news, &event, &snapshot).await;
        Ok(snapshot)
    }

    async fn tell_all(
        &self,
        news: Vec<(ConnectionKey, News)>,
        event: &Event,
        snapshot: &Rc<Snapshot>,
    ) {
        let mut finished = Vec::new();
        for (told, (key, news)) in (1..).zip(news) {
            let stays_open = self.tell(key, news, event, snapshot).await;
            match (!stays_open).then(|| self.held.borrow_mut().remove(key)).flatten() {
                Some(sink @ Sink::LongPoll(_)) => sink.close(true),
                Some(sink) if news == News::Final => finished.push(sink),
                Some(sink) => sink.close(false),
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

    /// Writes to one visitor, and returns whether their connection stays open.
    async fn tell(
        &self,
        key: ConnectionKey,
        news: News,
        event: &Event,
        snapshot: &Rc<Snapshot>,
    ) -> bool {
        let (draft, recipient) = match (self.held.borrow().get(key), news) {
            (None, _) | (_, News::Recycle) => return false,
            (Some((_, Sink::Stream(stream))), News::Heartbeat) => return stream.heartbeat(),
            (Some((held, _)), _) => {
                (held.draft(snapshot, &mut rng()), Recipient::of_subscription(&held.subscription))
            }
        };
        let sign = async |claims: &_| {
            self.signer.sign(&self.secrets.as_ref().map_err(Problem::clone)?.keys, claims).await
        };
        let standing = async { draft?.finish(recipient, event, now(), sign).await };
        let Some(standing) = standing.await.or_log("writing to a held connection") else {
            return false;
        };
        self.held.borrow().get(key).is_some_and(|(_, sink)| sink.send(standing))
            && news != News::Final
    }
}
