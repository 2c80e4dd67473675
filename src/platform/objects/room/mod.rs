//! The Room object: one engine [`Room`](engine::room::Room), kept in SQLite.

mod enrolment;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use crate::engine;
use crate::engine::base::ids::EventId;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::Table;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::notifier::ToNotifier;
use crate::engine::protocol::room::ToRoom;
use crate::engine::protocol::timing::OBJECT_TIMEOUT;
use crate::engine::room::Step;
use crate::platform::objects::store::Store;
use crate::platform::rpc::{Object, reply, serve};
use crate::platform::runtime::{now, sleep};

/// The Notifier keeps looking by itself while anyone waits, so it need not be told often.
const BETWEEN_NUDGES: Millis = SECOND;

#[durable_object(alarm)]
pub struct Room {
    env: Env,
    state: State,
    store: Store,
    /// When the Notifier was last told that people had come.
    nudged_at: Cell<Instant>,
    /// Until when a request that is reading a page of the roll is left to it.
    reading_until: Cell<Instant>,
    /// `None` until it is loaded, and again after a failed write.
    room: RefCell<Option<engine::room::Room>>,
}

impl DurableObject for Room {
    fn new(state: State, env: Env) -> Self {
        Self {
            env,
            store: Store::new(state.storage()),
            state,
            nudged_at: Cell::default(),
            reading_until: Cell::default(),
            room: RefCell::new(None),
        }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        serve(request, async |message| match message {
            ToRoom::Batch(batch) => {
                if !batch.ops.is_empty() && self.load()? {
                    self.read_roll().await;
                }
                let recalled = self.recall(engine::room::Room::keys_for(&batch))?;
                let answer = self.run(|room, now| room.handle(&batch, &recalled, now)).await?;
                if !batch.ops.is_empty() {
                    self.nudge_notifier();
                }
                reply(answer)
            }
            ToRoom::Manage(subject, action) => {
                let recalled = self.recall([engine::room::Room::member_key(&subject)])?;
                reply(self.run(|room, now| room.manage(&subject, action, &recalled, now)).await??)
            }
            ToRoom::Operate(operation) => {
                reply(self.run(|room, now| room.operate(operation, now)).await??)
            }
            ToRoom::Inspect(_) if !self.load()? => reply(()),
            ToRoom::Inspect(visitors) => {
                reply(self.run(|room, now| room.inspect(&visitors, now)).await?)
            }
            ToRoom::History(count) => {
                let stored = self.recall(engine::room::Room::history_keys(count, now()))?;
                reply(
                    self.room
                        .borrow()
                        .as_ref()
                        .map(|room| room.history(stored.into_values(), count, now()))
                        .unwrap_or_default(),
                )
            }
            ToRoom::Configure(event) => {
                self.load()?;
                self.room
                    .borrow_mut()
                    .get_or_insert_with(|| engine::room::Room::new(event.clone(), now()));
                let (had_webhook, roll) = (self.notified_event(), self.roll());
                self.run(|room, now| room.configure(event, now)).await?;
                // If these fail, the Directory sends the settings again.
                self.book_roll(roll).await?;
                reply(look(&self.env, self.notified_event().or(had_webhook)).await?)
            }
            ToRoom::Delete(version) => {
                self.load()?;
                let (had_webhook, roll) = (self.notified_event(), self.roll());
                let deleted = self.room.borrow_mut().take_if(|room| room.event().version < version);
                if deleted.is_some() {
                    self.store.destroy().await?;
                    self.book_roll(roll).await?;
                }
                reply(look(&self.env, had_webhook).await?)
            }
        })
        .await
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.store.alarm_rang();
        // An error has the runtime ring again.
        let retry = |problem: Problem| worker::Error::from(problem.detail);
        if self.load().map_err(retry)? {
            self.run(engine::room::Room::wake).await.map_err(retry)?;
            self.read_roll().await;
        }
        Response::empty()
    }
}

impl Room {
    fn notified_event(&self) -> Option<EventId> {
        let room = self.room.borrow();
        room.as_ref()
            .map(engine::room::Room::event)
            .filter(|event| event.settings.webhook.is_some())
            .map(|event| event.id.clone())
    }

    /// In the background, and after a pause that gathers the joins to come.
    fn nudge_notifier(&self) {
        if let Some(event) =
            self.notified_event().filter(|_| now() - self.nudged_at.get() >= BETWEEN_NUDGES)
        {
            self.nudged_at.set(now());
            let env = self.env.clone();
            self.state.wait_until(async move {
                sleep(BETWEEN_NUDGES).await;
                let _ = look(&env, Some(event)).await;
            });
        }
    }

    /// Returns whether there is a room here.
    fn load(&self) -> Result<bool, Problem> {
        let mut room = self.room.borrow_mut();
        if room.is_none() {
            *room = engine::room::Room::restore(&self.store.load()?)?;
        }
        Ok(room.is_some())
    }

    fn recall<T: DeserializeOwned>(
        &self,
        keys: impl IntoIterator<Item = String>,
    ) -> Result<BTreeMap<String, T>, Problem> {
        self.load()?;
        self.store.recall(keys)
    }

    async fn run<T>(
        &self,
        command: impl FnOnce(&mut engine::room::Room, Instant) -> Step<T>,
    ) -> Result<T, Problem> {
        self.load()?;
        // Out of its cell while it is ahead of storage, so that a failed write forgets it.
        let mut room =
            self.room.take().ok_or_else(|| Code::Unavailable.because("the room is not set up"))?;
        let step = command(&mut room, now());
        room.count_rows_written(self.store.write(&room.writes(&step.changes))?);
        self.room.replace(Some(room));

        if let Some(at) = step.wake_at
            && self.store.wake_by(at).await?
            && let Some(room) = self.room.borrow_mut().as_mut()
        {
            room.count_rows_written(1);
        }
        Ok(step.reply)
    }
}

/// Has the event's Notifier look at it, if it has one.
async fn look(env: &Env, event: Option<EventId>) -> Result<(), Problem> {
    let Some(event) = event else { return Ok(()) };
    Object::Notifier(&event).call(env, &(&event, ToNotifier::Look), OBJECT_TIMEOUT).await
}
