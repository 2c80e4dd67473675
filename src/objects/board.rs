//! The Board object: one [`Board`].

use std::rc::Rc;

use super::importer::{Importer, UNITS_AT_ONCE};
use super::object::{Object, download};
use super::store::Store;
use super::upload::Upload;
use crate::edge::http::Answer;
use crate::edge::upstream::ToBoard;
use crate::engine::base::import::Draft;
use crate::engine::base::{Failure, Instant, Millis, SECOND, Step, Writes};
use crate::engine::board::{Board, sheet};
use crate::engine::protocol::{OBJECT_TIMEOUT, OPERATOR_TIMEOUT};
use crate::host::{CallKind, Host, ObjectState};

/// How long a call waits for a large import or a frozen copy. It is refused before its caller would give up.
const OPERATOR_PATIENCE: Millis = OPERATOR_TIMEOUT - 3 * SECOND;
const OBJECT_PATIENCE: Millis = OBJECT_TIMEOUT - 2 * SECOND;

pub struct BoardObject<T> {
    store: Store<Board, T>,
    importer: Importer<Board>,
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
                let began = self.host().now();
                let is_busy =
                    |board: &Board, now| self.importer.is_checking() || board.is_busy(now);
                self.wait_while(OPERATOR_PATIENCE, is_busy).await?;
                let member = write.member.clone();
                let watch = |board: &Board, table: &T, _| board.audited(&member, table);
                let command = |board: &mut Board, table: &T, now| {
                    board.write(write, key.as_deref(), table, now)
                };
                let answer = store.run_for(act, watch, command).await?;
                self.count_write(began).await?;
                reply.with(answer)
            }
            ToBoard::Member(member, reply) => {
                self.wait_for_import(OPERATOR_PATIENCE).await?;
                reply.with(store.read(|board, table, _| board.member(&member, table))?)
            }
            ToBoard::Members(range, reply) => {
                self.wait_for_import(OPERATOR_PATIENCE).await?;
                reply.with(store.read(|board, table, _| Ok(board.ranked(range, table)?))?)
            }
            ToBoard::Erase(member, reply) => {
                if !store.is_empty()? {
                    let is_busy =
                        |board: &Board, now| !self.importer.is_idle() || board.is_busy(now);
                    self.wait_while(OBJECT_PATIENCE, is_busy).await?;
                    store.run(|board, table, now| board.erase(&member, table, now)).await?;
                }
                reply.with(store.send_all_entries().await?)
            }
            ToBoard::Stats(reply) => reply.with(store.read(|board, _, now| Ok(board.report(now)))?),
            ToBoard::Look(query, reply) => {
                self.wait_for_import(OBJECT_PATIENCE).await?;
                reply.with(store.read(|board, table, now| board.view(&query, table, now))?)
            }
            ToBoard::Book(booking, reply) => {
                reply.with(store.run(|board, _, _| Ok(board.book(&booking))).await?)
            }
            ToBoard::Cancel(booking, reply) => {
                reply.with(store.run(|board, _, _| Ok(board.cancel(&booking))).await?)
            }
            ToBoard::Page(booking, index, reply) => {
                self.wait_for_import(OBJECT_PATIENCE).await?;
                reply.with(store.run(|board, table, _| board.page(&booking, index, table)).await?)
            }
            ToBoard::Import { charset, is_dry_run, idempotency_key: key, act } => {
                let began = self.host().now();
                let upload = Upload::open(self.host(), kind, &charset)?;
                let draft =
                    store.read(|board, _, _| Ok(Draft::new(board, act, key).dry_if(is_dry_run)))?;
                let answer = self.importer.import(store, upload, draft).await?;
                if !is_dry_run {
                    self.count_write(began).await?;
                }
                Answer::json(&answer)
            }
            ToBoard::Export => {
                self.wait_for_import(OPERATOR_PATIENCE).await?;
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
        self.make_due_copies().await?;
        self.importer.wake(&self.store).await
    }
}

impl<T: ObjectState> BoardObject<T> {
    pub fn start(host: Rc<dyn Host>, state: T) -> Rc<Self> {
        Rc::new(Self { store: Store::new(host, state), importer: Importer::new() })
    }

    async fn wait_for_import(&self, patience: Millis) -> Result<(), Failure> {
        self.wait_while(patience, |board, _| board.is_importing()).await
    }

    async fn wait_while(
        &self,
        patience: Millis,
        is_busy: impl Fn(&Board, Instant) -> bool,
    ) -> Result<(), Failure> {
        let is_free = || self.store.read(|board, _, now| Ok(!is_busy(board, now)));
        let is_free = self.importer.wait_until(&self.store, patience, is_free).await?;
        if is_free { Ok(()) } else { Err(Board::busy().into()) }
    }

    /// Makes some pages of the frozen copies that are holding writes up, and sets the alarm again if more are left.
    async fn make_due_copies(&self) -> Result<(), Failure> {
        let host = self.host();
        let is_held_up = |board: &mut Board| !board.is_importing() && board.is_busy(host.now());
        // Each turn makes as many pages as a write may, which is about two units of work.
        for _ in 0..UNITS_AT_ONCE / 2 {
            if self.store.peek(is_held_up)? != Some(true) {
                return Ok(());
            }
            let make = |board: &mut Board, table: &T, now| {
                Ok(Step::new(board.make_due_copies(table, now)?, Writes::default()))
            };
            self.store.run(make).await?;
            if self.store.peek(is_held_up)? != Some(true) {
                self.importer.wake_waiting_calls();
            }
            host.sleep(1).await;
        }
        self.store.ring_by(host.now()).await
    }

    /// Counts a write, and times it until it is durable.
    async fn count_write(&self, began: Instant) -> Result<(), Failure> {
        self.store.table.until_durable().await?;
        self.store.peek(|board| board.count_write(self.host().now() - began))?;
        Ok(())
    }
}
