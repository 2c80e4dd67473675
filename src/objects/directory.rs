//! The Directory object: one [`Directory`], and the calls by which it checks a change, spreads it, and erases a member.

use std::rc::Rc;

use futures_util::future::{join, join_all};

use super::object::Object;
use super::store::Store;
use crate::edge::http::Answer;
use crate::edge::upstream::placement::Placement;
use crate::edge::upstream::{Stub, ToBoard, ToDirectory, ToPool, ToRelay, ToRoom};
use crate::engine::base::{Failure, MINUTE, Millis, SECOND, Subject};
use crate::engine::directory::{
    CALLS_AT_ONCE, Directory, ErasureId, ErasureRound, PendingChange, Question,
};
use crate::engine::protocol::{CatalogReply, Edit, Edited, Jurisdiction, OBJECT_TIMEOUT, Roll};
use crate::engine::relay::DIRECTORY_RELAYS;
use crate::engine::settings::{Catalog, CatalogItem};
use crate::host::log::OrLog;
use crate::host::{CallKind, Host, ObjectState};

/// An erasure's request begins no round after this long, so that it is answered before its caller gives up.
const ERASURE_PATIENCE: Millis = 3 * SECOND;

pub struct DirectoryObject<T> {
    store: Store<Directory, T>,
}

impl<T: ObjectState> Object for DirectoryObject<T> {
    type Message = ToDirectory;

    fn host(&self) -> &dyn Host {
        &*self.store.host
    }

    async fn answer(self: &Rc<Self>, message: ToDirectory, _: CallKind) -> Result<Answer, Failure> {
        let store = &self.store;
        match &message {
            ToDirectory::Locate { .. } => {}
            ToDirectory::Read { .. } | ToDirectory::Event(..) | ToDirectory::Audit(..) => {
                self.check_jurisdiction(false).await?
            }
            ToDirectory::Edit(edit, ..) => self.check_jurisdiction(!edit.is_dry_run).await?,
            _ => self.check_jurisdiction(true).await?,
        }
        Ok(match message {
            ToDirectory::Locate { claim, reply } => {
                reply.with(store.run(|directory, _, _| Ok(directory.locate(claim))).await?)
            }
            ToDirectory::Read { known, reply } => {
                reply.with(CatalogReply::of(&self.catalog()?, known, 0))
            }
            ToDirectory::Event(id, reply) => {
                reply.with(self.catalog()?.event(id.as_str()).ok().cloned())
            }
            ToDirectory::Edit(edit, known, reply) => {
                let edited = self.edit(edit).await?;
                reply.with((edited, CatalogReply::of(&self.catalog()?, known, 0)))
            }
            ToDirectory::AddToken { grant, actor, reply } => {
                let seed = self.host().random_seed()?;
                let add = store
                    .run(|directory, _, now| Ok(directory.add_token(grant, seed, actor, now)?));
                let token = add.await?;
                self.update_relays().await;
                reply.with(token)
            }
            ToDirectory::RevokeToken { name, actor, reply } => {
                store
                    .run(|directory, _, now| Ok(directory.revoke_token(&name, actor, now)?))
                    .await?;
                self.update_relays().await;
                reply.with(())
            }
            ToDirectory::SetStaff { email, grant, actor, reply } => {
                store
                    .run(|directory, _, now| Ok(directory.set_staff(&email, grant, actor, now)?))
                    .await?;
                self.update_relays().await;
                reply.with(())
            }
            ToDirectory::Erase { member, actor, reply } => {
                let id = self.host().rng().u32(1..);
                store
                    .run(|directory, _, now| {
                        Ok(directory.begin_erasure(id, member.clone(), actor, now)?)
                    })
                    .await?;
                self.erase(id, CALLS_AT_ONCE).await?;
                // The alarm may have ended it meanwhile, or a second request have replaced it.
                reply.with(
                    store.read(|directory, _, _| Ok(directory.erasures().of(&member).is_none()))?,
                )
            }
            ToDirectory::Record(entries, reply) => reply.with(
                store
                    .run(|directory, table, now| Ok(directory.record(&entries, table, now)?))
                    .await?,
            ),
            ToDirectory::Audit(query, reply) => reply.with(
                store.read(|directory, table, now| Ok(directory.audit(&query, table, now)?))?,
            ),
        })
    }

    async fn wake(self: &Rc<Self>) -> Result<(), Failure> {
        self.store.alarm.note_gone();
        if self.check_jurisdiction(false).await.is_err() {
            // Its calls would reach the empty objects of another jurisdiction, so its work waits for the mistake to be undone.
            return self.store.ring_by(self.host().now() + MINUTE).await;
        }
        let unconfirmed = self.store.run(|directory, _, now| Ok(directory.wake(now))).await;
        let updates = join_all(unconfirmed.iter().flatten().map(|item| self.update(item)));
        let calls_made = join(updates, self.update_relays()).await.0.len();
        if let Some(id) =
            self.store.read(|directory, _, _| Ok(directory.erasures().longest_waiting()))?
        {
            self.erase(id, (CALLS_AT_ONCE - calls_made).max(1)).await?;
        }
        let trimmed =
            self.store.run(|directory, table, now| Ok(directory.trim_audit(table, now)?)).await;
        unconfirmed.and(trimmed)
    }
}

impl<T: ObjectState> DirectoryObject<T> {
    pub fn start(host: Rc<dyn Host>, state: T) -> Rc<Self> {
        Rc::new(Self { store: Store::new(host, state) })
    }

    fn catalog(&self) -> Result<Rc<Catalog>, Failure> {
        self.store.read(|directory, _, _| Ok(directory.catalog().clone()))
    }

    /// Refuses to work if the deployment's data is in another jurisdiction than `JURISDICTION` names.
    ///
    /// A Directory that has stored nothing asks the one outside any jurisdiction, and tells it before it first stores anything.
    async fn check_jurisdiction(&self, will_store: bool) -> Result<(), Failure> {
        let wanted = Placement::read(self.host())?.jurisdiction;
        let mut found = self.store.read(|directory, _, _| Ok(directory.whereabouts()))?;
        if found.is_none() && wanted != Jurisdiction::Anywhere {
            let message =
                |reply| ToDirectory::Locate { claim: will_store.then_some(wanted), reply };
            found = Stub::outer_directory().call(self.host(), message, OBJECT_TIMEOUT).await?;
            if found == Some(wanted) {
                self.store.run(|directory, _, _| Ok(directory.locate(found))).await?;
            }
        }
        Ok(found.map_or(Ok(()), |found| wanted.check_holds(found))?)
    }

    /// Takes an erasure on with up to this many calls. The alarm does the rest.
    async fn erase(&self, id: ErasureId, mut calls: usize) -> Result<(), Failure> {
        let deadline = self.host().now() + ERASURE_PATIENCE;
        while calls > 0 && self.host().now() < deadline {
            let round =
                self.store.read(|directory, _, _| Ok(directory.erasures().round(id, calls)))?;
            let Some(round) = round else { break };
            let ErasureRound { member, items, .. } = &round;
            calls -= items.len().max(1);
            let failed = join_all(items.iter().map(|item| self.erase_from(item, member))).await;
            let failed = Vec::from_iter(failed.into_iter().flatten());
            let must_wait = !failed.is_empty();
            let ending = self.store.run(|directory, table, now| {
                Ok(directory.end_erasure_round(round, failed, table, now)?)
            });
            ending.await?;
            if must_wait {
                break;
            }
        }
        Ok(())
    }

    /// Has one object erase a member. Returns its item if it has to be asked again.
    async fn erase_from(&self, item: &CatalogItem, member: &Subject) -> Option<CatalogItem> {
        let (host, member) = (self.host(), member.clone());
        let erased = match item {
            CatalogItem::Event(id) => {
                let message = |reply| ToRoom::Erase(id.clone(), member, reply);
                Stub::room(id).call(host, message, OBJECT_TIMEOUT).await
            }
            CatalogItem::Board(id) => {
                Stub::board(id)
                    .call(host, |reply| ToBoard::Erase(member, reply), OBJECT_TIMEOUT)
                    .await
            }
            CatalogItem::Pool(_) => Ok(()),
        };
        erased.or_log(host, "erasing a member").is_none().then(|| item.clone())
    }

    /// Asks the objects that a change concerns, stores the change, and then tells them and the relays.
    async fn edit(&self, edit: Edit) -> Result<Edited, Failure> {
        let host = self.host();
        let Edit { item, is_dry_run, .. } = edit.clone();
        let relays = (!edit.change.is_stock_only()).then(|| self.update_relays());
        let seed = host.random_seed()?;
        let mut change = PendingChange::new(edit);
        while let Some(question) = self
            .store
            .run(|directory, _, now| Ok(directory.advance(&mut change, seed, now)?))
            .await?
        {
            match question {
                Question::BoardStats(id) => {
                    let report =
                        Stub::board(&id).call(host, ToBoard::Stats, OBJECT_TIMEOUT).await?;
                    change.hear_board(id, &report.stats)?;
                }
                Question::Room(id, operation) => {
                    let message = |reply| ToRoom::Operate(operation, None, reply);
                    change
                        .hear_room(&Stub::room(&id).call(host, message, OBJECT_TIMEOUT).await?)?;
                }
            }
        }
        let version = self.catalog()?.version_of(&item);
        let updates = join_all(change.others.iter().chain([&item]).map(|item| self.update(item)));
        let in_force = is_dry_run || !join(updates, join_all(relays)).await.0.contains(&false);
        Ok(Edited { view: change.view, version, in_force })
    }

    /// Has every relay store the latest change, if some may not have. The alarm tries again until all have.
    async fn update_relays(&self) {
        let exchange = async {
            let Some(version) = self.store.read(|directory, _, _| Ok(directory.unshared()))? else {
                return Ok(());
            };
            let tell = async |index| {
                let message = |reply| ToRelay::CatchUp(version, reply);
                Stub::directory_relay(index).call(self.host(), message, OBJECT_TIMEOUT).await
            };
            let told = join_all((0..DIRECTORY_RELAYS).map(&tell)).await;
            told.into_iter().collect::<Result<(), _>>()?;
            self.store.run(|directory, _, _| Ok(directory.confirm_shared(version))).await
        };
        exchange.await.or_log(self.host(), "sending settings to the relays");
    }

    /// Sends an object its latest settings, or has it delete itself. Returns whether it has done so.
    async fn update(&self, item: &CatalogItem) -> bool {
        let exchange = async {
            let catalog = self.catalog()?;
            match item {
                CatalogItem::Event(id) => {
                    let message = |reply| match catalog.event(id.as_str()) {
                        Ok(event) => ToRoom::Configure(event.clone(), reply),
                        Err(_) => ToRoom::Delete(id.clone(), catalog.version, reply),
                    };
                    Stub::room(id).call(self.host(), message, OBJECT_TIMEOUT).await?
                }
                CatalogItem::Board(id) => {
                    let message = |reply| match catalog.board(id.as_str()) {
                        Ok(board) => ToBoard::Configure(board.clone(), reply),
                        Err(_) => ToBoard::Delete(catalog.version, reply),
                    };
                    Stub::board(id).call(self.host(), message, OBJECT_TIMEOUT).await?
                }
                CatalogItem::Pool(id) => {
                    let events = catalog.events_in(id).map(|event| event.id.clone()).collect();
                    let message = |reply| match catalog.pool(id.as_str()) {
                        Ok(pool) => ToPool::Configure(
                            pool.limits,
                            Roll { version: pool.version, events },
                            reply,
                        ),
                        Err(_) => ToPool::Delete(catalog.version, reply),
                    };
                    Stub::pool(id).call(self.host(), message, OBJECT_TIMEOUT).await?
                }
            }
            let version = catalog.version_of(item);
            self.store.run(|directory, _, _| Ok(directory.confirm(item, version))).await
        };
        exchange.await.or_log(self.host(), "sending settings to an object").is_some()
    }
}
