//! The Room object: one engine [`Room`](engine::Room), kept in SQLite.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::store::Store;
use crate::engine::message::ToRoom;
use crate::engine::problem::{Code, Problem};
use crate::engine::room::{self as engine, Step};
use crate::engine::time::Instant;
use crate::platform::rpc::{reply, serve};
use crate::platform::runtime::now;

#[durable_object(alarm)]
pub struct Room {
    store: Store,
    /// `None` until it is loaded, and again after a failed write.
    room: RefCell<Option<engine::Room>>,
}

impl DurableObject for Room {
    fn new(state: State, _: Env) -> Self {
        Self { store: Store::new(state.storage()), room: RefCell::new(None) }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        serve(request, async |message| match message {
            ToRoom::Batch(batch) => {
                let recalled = self.recall(engine::Room::keys_for(&batch))?;
                reply(self.run(|room, now| room.handle(&batch, &recalled, now)).await?)
            }
            ToRoom::Manage(subject, action) => {
                let recalled = self.recall([engine::Room::member_key(&subject)])?;
                reply(self.run(|room, now| room.manage(&subject, action, &recalled, now)).await??)
            }
            ToRoom::Operate(operation) => {
                reply(self.run(|room, now| room.operate(operation, now)).await??)
            }
            ToRoom::History(count) => {
                let stored = self.recall(engine::Room::history_keys(count, now()))?;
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
                    .get_or_insert_with(|| engine::Room::new(event.clone(), now()));
                reply(self.run(|room, now| room.configure(event, now)).await?)
            }
            ToRoom::Delete(version) => {
                self.load()?;
                let deleted = self.room.borrow_mut().take_if(|room| room.event().version < version);
                if deleted.is_some() {
                    self.store.destroy().await?;
                }
                reply(())
            }
        })
        .await
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.store.alarm_rang();
        // An error has the runtime ring again.
        let retry = |problem: Problem| worker::Error::from(problem.detail);
        if self.load().map_err(retry)? {
            self.run(engine::Room::wake).await.map_err(retry)?;
        }
        Response::empty()
    }
}

impl Room {
    /// Returns whether there is a room here.
    fn load(&self) -> Result<bool, Problem> {
        let mut room = self.room.borrow_mut();
        if room.is_none() {
            *room = engine::Room::restore(&self.store.load()?)?;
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
        command: impl FnOnce(&mut engine::Room, Instant) -> Step<T>,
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
