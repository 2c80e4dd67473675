//! The Room object: one [`Room`], kept in SQLite. Other objects of its class each keep an event's codes instead.

use std::cell::Cell;

use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::alarm::end_alarm;
use super::code_list::CodeListKeeper;
use super::rank_reader::{RankReader, frozen_ranks};
use super::sql_table::SqlTable;
use super::store::Store;
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::{EventId, Version};
use crate::engine::base::storage::StorageError;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::batch::{Batch, Reply};
use crate::engine::protocol::codes::ToCodeList;
use crate::engine::protocol::notifier::ToNotifier;
use crate::engine::protocol::room::ToRoom;
use crate::engine::protocol::timing::OBJECT_TIMEOUT;
use crate::engine::room::Room;
use crate::engine::settings::event::Event;
use crate::platform::log::OrLog;
use crate::platform::rpc::{Object, act_of, opening, refuse_opening, reply, serve};
use crate::platform::runtime::{now, sleep};

/// The Notifier keeps looking by itself while anyone waits, so it need not be told often.
const BETWEEN_NUDGES: Millis = SECOND;

#[durable_object(alarm)]
pub struct RoomObject {
    env: Env,
    state: State,
    store: Store<Room>,
    ranks: RankReader,
    codes: CodeListKeeper,
    /// When the Notifier was last told that people had come.
    nudged_at: Cell<Instant>,
}

impl DurableObject for RoomObject {
    fn new(state: State, env: Env) -> Self {
        Self {
            store: Store::new(&state, &env),
            ranks: RankReader::new(env.clone()),
            codes: CodeListKeeper::new(&state, &env),
            env,
            state,
            nudged_at: Cell::default(),
        }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        if let Some(transfer) = opening(&request) {
            return async { self.codes.transfer(transfer?, &request).await }
                .await
                .or_else(refuse_opening);
        }
        let (store, act) = (&self.store, act_of(&request));
        serve(request, async |message: ToRoom| {
            let watch =
                |room: &Room, table: &SqlTable, now| Ok(room.audited(&message, table, now)?);
            match &message {
                ToRoom::Batch(batch) => reply(self.handle(batch).await?),
                ToRoom::Manage(subject, action) => reply(
                    store
                        .run_for(act, watch, |room, table, now| {
                            room.manage(subject, *action, table, now)
                        })
                        .await??,
                ),
                ToRoom::Operate(operation) => {
                    reply(
                        store
                            .run_for(act, watch, |room, _, now| {
                                Ok(room.operate(operation.clone(), now))
                            })
                            .await??,
                    )
                }
                ToRoom::IssuePass(reference) => reply(
                    store
                        .run_for(act, watch, |room, _, now| {
                            Ok(room.issue_pass(reference.as_deref(), now))
                        })
                        .await??,
                ),
                ToRoom::LookUp(reference) => {
                    reply(store.run(|room, _, now| Ok(room.look_up(reference, now))).await??)
                }
                ToRoom::Sweep(action) => reply(
                    store
                        .run_for(act, watch, |room, _, now| Ok(room.sweep(*action, now)))
                        .await??,
                ),
                ToRoom::CodeUse(id) => {
                    reply(store.read(|_, table, _| Ok(Room::code_use(*id, table)?))?)
                }
                ToRoom::CodeList(made, message) => self.codes.answer(*made, message, act).await,
                ToRoom::Figures => reply(store.run(|room, _, now| Ok(room.figures(now))).await?),
                ToRoom::Inspect(_) if store.peek(|_| ())?.is_none() => reply(()),
                ToRoom::Inspect(visitors) => {
                    reply(store.run(|room, _, now| Ok(room.inspect(visitors, now))).await?)
                }
                ToRoom::History(count) => {
                    let minutes = store.peek(|room| room.history(*count, &store.table, now()))?;
                    reply(minutes.transpose()?.unwrap_or_default())
                }
                ToRoom::Configure(event) => {
                    let store = store.or_start(|| Room::new(event.clone(), now()))?;
                    reply(
                        self.change(
                            store.run(|room, _, now| Ok(room.configure(event.clone(), now))),
                        )
                        .await?,
                    )
                }
                ToRoom::Delete(version) => {
                    self.delete_codes(*version).await?;
                    reply(
                        self.change(store.delete_if(|room| room.event().version < *version))
                            .await?,
                    )
                }
            }
        })
        .await
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.codes.note_alarm_gone();
        self.store.begin_alarm().await;
        end_alarm(self.wake().await)
    }
}

impl RoomObject {
    async fn handle(&self, batch: &Batch) -> Result<Reply, Failure> {
        if !batch.ops.is_empty() {
            self.ranks.read_if_due(&self.store).await?;
            self.nudge_notifier()?;
        }
        let reply = self.store.run(|room, table, now| room.handle(batch, table, now)).await?;
        if self.store.peek(|room| room.is_slowed())? == Some(true) {
            self.nudge_notifier()?;
        }
        Ok(reply)
    }

    async fn wake(&self) -> Result<(), Failure> {
        if self.store.peek(|_| ())?.is_some() {
            self.store.run(|room, _, now| Ok(room.wake(now))).await?;
        }
        self.ranks.read_if_due(&self.store).await
    }

    /// Makes a change to the event, and then tells its Board and its Notifier. If they cannot be told,
    /// the Directory sends the change again.
    async fn change<T, E: Into<Failure>>(
        &self,
        change: impl Future<Output = Result<T, E>>,
    ) -> Result<(), Failure> {
        let (was_notified, ranks_before) = (self.notified_event()?, frozen_ranks(&self.store)?);
        change.await.map_err(E::into)?;
        self.ranks.book(ranks_before, &self.store).await?;
        match self.notified_event()?.or(was_notified) {
            Some(event) => tell_notifier(&self.env, &event).await,
            None => Ok(()),
        }
    }

    /// Comes before the Room's own deletion, after which it would not know its event's id.
    async fn delete_codes(&self, version: Version) -> Result<(), Failure> {
        let Some(event) = self.store.peek(|room| room.event().id.clone())? else { return Ok(()) };
        Object::CodeList(&event)
            .call(&self.env, &ToRoom::CodeList(version, ToCodeList::Delete), OBJECT_TIMEOUT)
            .await
    }

    /// The event's id, if it has a webhook.
    fn notified_event(&self) -> Result<Option<EventId>, StorageError> {
        let id = |event: &Event| event.settings.webhook.as_ref().map(|_| event.id.clone());
        Ok(self.store.peek(|room| id(room.event()))?.flatten())
    }

    /// Tells the Notifier that people have come or the rate has fallen: in the background, and after a pause that gathers more.
    fn nudge_notifier(&self) -> Result<(), StorageError> {
        if now() - self.nudged_at.get() >= BETWEEN_NUDGES
            && let Some(event) = self.notified_event()?
        {
            self.nudged_at.set(now());
            let env = self.env.clone();
            self.state.wait_until(async move {
                sleep(BETWEEN_NUDGES).await;
                tell_notifier(&env, &event).await.or_log("telling the Notifier of visitors");
            });
        }
        Ok(())
    }
}

async fn tell_notifier(env: &Env, event: &EventId) -> Result<(), Failure> {
    Object::Notifier(event).call(env, &(event, ToNotifier::Look), OBJECT_TIMEOUT).await
}
