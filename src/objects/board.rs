//! The Board object: one [`Board`].

use std::rc::Rc;

use serde_json::Value;

use super::object::{Object, Uploads, download};
use super::store::Store;
use crate::edge::http::Answer;
use crate::edge::upstream::ToBoard;
use crate::engine::base::{Act, Failure, Instant, Step, Subject};
use crate::engine::board::{Board, sheet};
use crate::host::{CallKind, Host, ObjectState};

pub struct BoardObject<T> {
    store: Store<Board, T>,
    uploads: Uploads,
}

impl<T: ObjectState> Object for BoardObject<T> {
    type Message = ToBoard;

    fn host(&self) -> &dyn Host {
        &*self.store.host
    }

    fn memory(&self) -> usize {
        self.store.memory(Board::memory)
    }

    async fn answer(self: &Rc<Self>, message: ToBoard, kind: CallKind) -> Result<Answer, Failure> {
        let store = &self.store;
        store.peek(Board::count_call)?;
        Ok(match message {
            ToBoard::Configure(listing, reply) => {
                store.or_start(|| Board::new(listing.clone()))?;
                reply.with(store.run(|board, _, _| Ok(board.configure(listing))).await?)
            }
            ToBoard::Delete(version, reply) => {
                let is_older = |board: &Board| board.listing().version < version;
                reply.with(store.delete_if(|board| board.is_some_and(is_older)).await?)
            }
            ToBoard::Write { write, idempotency_key: key, act, reply } => {
                let member = Some(write.member.clone());
                reply.with(
                    self.write(act, member, |board, table, now| {
                        board.write(write, key.as_deref(), table, now)
                    })
                    .await?,
                )
            }
            ToBoard::Member(member, reply) => {
                reply.with(store.read(|board, table, _| board.member(&member, table))?)
            }
            ToBoard::Stats(reply) => reply.with(store.read(|board, _, now| Ok(board.report(now)))?),
            ToBoard::Look(query, reply) => {
                reply.with(store.read(|board, table, now| board.view(&query, table, now))?)
            }
            ToBoard::Book(booking, reply) => {
                reply.with(store.run(|board, _, _| Ok(board.book(&booking))).await?)
            }
            ToBoard::Cancel(booking, reply) => {
                reply.with(store.run(|board, _, _| Ok(board.cancel(&booking))).await?)
            }
            ToBoard::Page(booking, index, reply) => {
                reply.with(store.run(|board, table, _| board.page(&booking, index, table)).await?)
            }
            ToBoard::Import { charset, idempotency_key: key, act } => {
                let file = self.uploads.receive(self.host(), kind, &charset).await?;
                let import = move |board: &mut Board, table: &T, now| {
                    board.import(file.as_upload(), key.as_deref(), table, now)
                };
                Answer::json(&self.write(Some(act), None, import).await?)
            }
            ToBoard::Export => {
                let start = store.read(|board, _, now| Ok(board.begin_export(now)))?;
                let object = self.clone();
                let read =
                    move |export| object.store.read(|board, table, _| board.export(export, table));
                download(store.host.clone(), sheet::HEADER, start, read)
            }
        })
    }

    async fn wake(self: &Rc<Self>) -> Result<(), Failure> {
        self.store.begin_alarm().await;
        Ok(())
    }
}

impl<T: ObjectState> BoardObject<T> {
    pub fn start(host: Rc<dyn Host>, state: T) -> Rc<Self> {
        Rc::new(Self { store: Store::new(host, state), uploads: Uploads::default() })
    }

    /// Runs a write, and times it until it is durable.
    async fn write(
        &self,
        act: Option<Act>,
        member: Option<Subject>,
        command: impl FnOnce(&mut Board, &T, Instant) -> Result<Step<Value>, Failure>,
    ) -> Result<Value, Failure> {
        let began = self.host().now();
        let watch = |board: &Board, table: &T, _| board.audited(member.as_ref(), table);
        let answer = self.store.run_for(act, watch, command).await?;
        self.store.table.until_durable().await?;
        self.store.peek(|board| board.count_write(self.host().now() - began))?;
        Ok(answer)
    }
}
