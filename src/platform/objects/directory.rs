//! The Directory object: one [`Directory`], kept in SQLite, and the calls that it asks for.

use std::rc::Rc;

use futures_util::future::{join, join_all};
use serde::Serialize;
use serde::de::DeserializeOwned;
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::alarm::end_alarm;
use super::store::Store;
use crate::engine::base::failure::Failure;
use crate::engine::directory::{Directory, PendingChange, Question, Update};
use crate::engine::protocol::board::ToBoard;
use crate::engine::protocol::directory::{CatalogReply, Edit, EditReply, Edited, ToDirectory};
use crate::engine::protocol::relay::ToRelay;
use crate::engine::protocol::room::ToRoom;
use crate::engine::protocol::timing::OBJECT_TIMEOUT;
use crate::engine::relay::catalog_link::DIRECTORY_RELAYS;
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
        Self { store: Store::new(&state, &env), env }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        let store = &self.store;
        serve(request, async |message| match message {
            ToDirectory::Read(query) => reply(CatalogReply::of(&self.catalog()?, query, 0)),
            ToDirectory::Edit(edit, query) => {
                let edited = self.edit(edit).await?;
                reply(EditReply { read: CatalogReply::of(&self.catalog()?, query, 0), edited })
            }
            ToDirectory::AddToken { grant, actor } => {
                let token = store
                    .run(|it, _, now| Ok(it.add_token(grant, random_seed()?, actor, now)?))
                    .await?;
                self.update_relays().await;
                reply(token)
            }
            ToDirectory::RevokeToken { name, actor } => {
                store.run(|it, _, now| Ok(it.revoke_token(&name, actor, now)?)).await?;
                self.update_relays().await;
                reply(())
            }
            ToDirectory::Record(entries) => {
                reply(store.run(|it, table, now| Ok(it.record(&entries, table, now)?)).await?)
            }
            ToDirectory::Audit(query) => {
                reply(store.read(|it, table, now| Ok(it.audit(&query, table, now)?))?)
            }
        })
        .await
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.store.alarm.note_gone();
        let unconfirmed = self.store.run(|directory, _, now| Ok(directory.wake(now))).await;
        let updates = join_all(unconfirmed.iter().flatten().map(|item| self.update(item)));
        join(updates, self.update_relays()).await;
        let trimmed = self.store.run(|it, table, now| Ok(it.trim_audit(table, now)?)).await;
        end_alarm(unconfirmed.and(trimmed))
    }
}

impl DirectoryObject {
    fn catalog(&self) -> Result<Rc<Catalog>, Failure> {
        self.store.read(|directory, _, _| Ok(directory.catalog().clone()))
    }

    async fn edit(&self, edit: Edit) -> Result<Edited, Failure> {
        let (item, is_dry_run) = (edit.item.clone(), edit.is_dry_run);
        let relays = (!edit.change.is_stock_only()).then(|| self.update_relays());
        let (mut change, seed) = (PendingChange::new(edit), random_seed()?);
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
        let version = self.catalog()?.version_of(&item);
        let in_force = is_dry_run || join(self.update(&item), join_all(relays)).await.0;
        Ok(Edited { view: change.view, version, in_force })
    }

    /// Has every relay store the latest change, if some may not have. The alarm tries again until all have.
    async fn update_relays(&self) {
        let exchange = async {
            let Some(version) = self.store.read(|it, _, _| Ok(it.unshared()))? else {
                return Ok(());
            };
            let message = &ToRelay::CatchUp(version);
            let calls = (0..DIRECTORY_RELAYS)
                .map(|it| self.call::<()>(Object::DirectoryRelay(it), message));
            join_all(calls).await.into_iter().collect::<Result<(), _>>()?;
            self.store.run(|directory, _, _| Ok(directory.confirm_shared(version))).await
        };
        exchange.await.or_log("sending settings to the relays");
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
