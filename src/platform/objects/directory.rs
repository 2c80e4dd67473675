//! The Directory object: one [`Directory`], kept in SQLite, and the calls that it asks for.

use std::rc::Rc;

use futures_util::future::join_all;
use serde::Serialize;
use serde::de::DeserializeOwned;
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::alarm::end_alarm;
use super::store::Store;
use crate::engine::base::failure::Failure;
use crate::engine::directory::{Directory, PendingChange, Question, Update};
use crate::engine::protocol::board::ToBoard;
use crate::engine::protocol::directory::{CatalogReply, ChangeReply, ToDirectory};
use crate::engine::protocol::room::ToRoom;
use crate::engine::protocol::timing::OBJECT_TIMEOUT;
use crate::engine::settings::catalog::{Catalog, CatalogItem};
use crate::platform::log::OrLog;
use crate::platform::rpc::{Object, reply, serve};
use crate::platform::runtime::random_seed;

#[durable_object(alarm)]
pub struct DirectoryObject {
    env: Env,
    store: Store<Directory>,
}

impl DurableObject for DirectoryObject {
    fn new(state: State, env: Env) -> Self {
        Self { env, store: Store::new(&state) }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        serve(request, async |message| match message {
            ToDirectory::Read { known } => reply(CatalogReply::of(&self.catalog()?, known, 0)),
            ToDirectory::Change(item, change) => {
                self.store_change(PendingChange::new(item.clone(), change)).await?;
                reply(ChangeReply { catalog: self.catalog()?, in_force: self.update(&item).await })
            }
        })
        .await
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.store.alarm.note_gone();
        let unconfirmed = self.store.run(|directory, _, now| Ok(directory.wake(now))).await;
        join_all(unconfirmed.iter().flatten().map(|item| self.update(item))).await;
        end_alarm(unconfirmed.map(drop))
    }
}

impl DirectoryObject {
    fn catalog(&self) -> Result<Rc<Catalog>, Failure> {
        self.store.read(|directory, _, _| Ok(directory.catalog().clone()))
    }

    async fn store_change(&self, mut change: PendingChange) -> Result<(), Failure> {
        let seed = random_seed()?;
        while let Some(question) =
            self.store.run(|it, _, now| Ok(it.advance(&mut change, seed, now)?)).await?
        {
            match question {
                Question::BoardStats(id) => {
                    let stats = self.call(Object::Board(&id), &ToBoard::Stats).await?;
                    change.hear_board(id, &stats)?;
                }
                Question::Room(id, operation) => {
                    change.hear_room(
                        &self.call(Object::Room(&id), &ToRoom::Operate(operation)).await?,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Sends an item's object its latest settings. Returns whether it has taken them.
    async fn update(&self, item: &CatalogItem) -> bool {
        let exchange = async {
            let (update, version) =
                self.store.read(|directory, _, _| Ok(directory.update_for(item)))?;
            match update {
                Update::Room(id, message) => self.call::<()>(Object::Room(&id), &message).await?,
                Update::Board(id, message) => self.call(Object::Board(&id), &message).await?,
            }
            self.store.run(|directory, _, _| Ok(directory.confirm(item, version))).await
        };
        exchange.await.or_log("sending settings to an object").is_some()
    }

    async fn call<T: DeserializeOwned>(
        &self,
        object: Object<'_>,
        message: &impl Serialize,
    ) -> Result<T, Failure> {
        object.call(&self.env, message, OBJECT_TIMEOUT).await
    }
}
