//! The Board object: one [`Board`], kept in SQLite.

use std::cell::Cell;
use std::rc::Rc;

use futures_util::{StreamExt, stream};
use serde_json::Value;
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::sql_table::SqlTable;
use super::store::Store;
use crate::engine::base::durable::Step;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Code;
use crate::engine::base::time::Instant;
use crate::engine::board::{Board, MAX_CSV_BYTES, sheet};
use crate::engine::protocol::board::{ToBoard, Transfer};
use crate::platform::body;
use crate::platform::log::OrLog;
use crate::platform::rpc::{opening, refuse_opening, reply, serve};
use crate::platform::runtime::now;

#[durable_object(fetch)]
pub struct BoardObject {
    /// Shared with exports, which outlive their requests.
    store: Rc<Store<Board>>,
    /// The size of the files that are being uploaded.
    incoming: Cell<u64>,
}

impl DurableObject for BoardObject {
    fn new(state: State, _: Env) -> Self {
        Self { store: Rc::new(Store::new(&state)), incoming: Cell::new(0) }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        let store = &self.store;
        if let Some(transfer) = opening(&request) {
            return async { self.transfer(transfer?, &request).await }
                .await
                .or_else(refuse_opening);
        }
        serve(request, async |message| {
            store.peek(Board::count_call)?;
            match message {
                ToBoard::Configure(listing) => {
                    let store = store.or_start(|| Board::new(Rc::clone(&listing)))?;
                    reply(store.run(|board, _, _| Ok(board.configure(listing))).await?)
                }
                ToBoard::Delete(version) => reply(
                    store.delete_if(|board| board.listing().version < version).await.map(drop)?,
                ),
                ToBoard::Write(write, key) => reply(
                    self.write(|board, table, now| board.write(write, key.as_deref(), table, now))
                        .await?,
                ),
                ToBoard::Member(member) => {
                    reply(store.read(|board, table, _| board.member(&member, table))?.view())
                }
                ToBoard::Stats => reply(store.read(|board, _, now| Ok(board.report(now)))?),
                ToBoard::Look(query) => {
                    reply(store.read(|board, table, now| board.view(&query, table, now))?)
                }
                ToBoard::Book(booking) => {
                    reply(store.run(|board, _, _| Ok(board.book(&booking))).await?)
                }
                ToBoard::Cancel(booking) => {
                    reply(store.run(|board, _, _| Ok(board.cancel(&booking))).await?)
                }
                ToBoard::Page(booking, index) => {
                    reply(store.run(|board, table, _| board.page(&booking, index, table)).await?)
                }
            }
        })
        .await
    }
}

impl BoardObject {
    /// Runs a write, and times it until it is durable.
    async fn write(
        &self,
        command: impl FnOnce(&mut Board, &SqlTable, Instant) -> Result<Step<Value>, Failure>,
    ) -> Result<Value, Failure> {
        let began = now();
        let answer = self.store.run(command).await?;
        self.store.table.until_durable().await?;
        self.store.peek(|board| board.count_write(now() - began))?;
        Ok(answer)
    }

    async fn transfer(&self, transfer: Transfer, request: &Request) -> Result<Response, Failure> {
        self.store.peek(Board::count_call)?;
        match transfer {
            Transfer::Import { charset, idempotency_key: key } => {
                let text = self.receive(request.inner(), &charset).await?;
                let answer = self.write(move |board, table, now| {
                    board.import(&text, key.as_deref(), table, now)
                });
                Ok(Response::from_json(&answer.await?)?)
            }
            Transfer::Export => self.export(),
        }
    }

    /// Reads an uploaded file. Files share the memory that one may take, and one of unknown size needs all of it.
    async fn receive(&self, request: &web_sys::Request, charset: &str) -> Result<String, Failure> {
        let limit = MAX_CSV_BYTES as u64;
        let size = body::declared_length(request).unwrap_or(limit).min(limit);
        if self.incoming.get() + size > limit {
            return Err(Code::Overloaded.because("another large import is under way").into());
        }
        self.incoming.update(|bytes| bytes + size);
        let text = body::text(request, charset, MAX_CSV_BYTES).await;
        self.incoming.update(|bytes| bytes - size);
        text
    }

    /// Streams the board. Each page is read when the last has been taken, and a failure cuts the download short.
    fn export(&self) -> Result<Response, Failure> {
        let store = self.store.clone();
        let mut rest = Some(store.read(|board, _, now| Ok(board.begin_export(now)))?);
        let pages = std::iter::from_fn(move || {
            let export = rest.take()?;
            let read = store.read(|board, table, _| board.export(export, table));
            Some(read.or_log("exporting a board").map(|(page, next)| {
                rest = next;
                page
            }))
        });
        let chunks = stream::iter(std::iter::once(Some(sheet::HEADER.into())).chain(pages));
        Ok(Response::from_stream(chunks.map(|page| page.ok_or("the export has failed")))?)
    }
}
