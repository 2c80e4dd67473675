//! The Board object: one engine [`Board`](engine::board::Board), kept in SQLite.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_util::{StreamExt, stream};
use serde_json::Value;
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::store::Store;
use crate::engine;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::board::MAX_CSV_BYTES;
use crate::engine::board::sheet;
use crate::engine::protocol::board::{ToBoard, Transfer};
use crate::engine::settings::board_listing::BoardListing;
use crate::platform::body;
use crate::platform::rpc::{opening, refuse_opening, reply, serve};
use crate::platform::runtime::now;

#[durable_object(fetch)]
pub struct Board(Rc<Inner>);

/// Shared with exports, which outlive their requests.
struct Inner {
    store: Store,
    /// `None` until it is loaded, and again after a failed write.
    board: RefCell<Option<engine::board::Board>>,
    /// The size of the files that are being uploaded.
    incoming: Cell<u64>,
}

impl DurableObject for Board {
    fn new(state: State, _: Env) -> Self {
        Self(Rc::new(Inner {
            store: Store::new(state.storage()),
            board: RefCell::new(None),
            incoming: Cell::new(0),
        }))
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        let (this, table) = (&self.0, &self.0.store);
        this.board.borrow_mut().iter_mut().for_each(engine::board::Board::count_call);
        if let Some(transfer) = opening(&request) {
            return async { this.transfer(transfer?, &request).await }
                .await
                .or_else(refuse_opening);
        }
        serve(request, async |message| match message {
            ToBoard::Configure(listing) => reply(this.configure(listing)?),
            ToBoard::Delete(version) => {
                this.load()?;
                let deleted = this.board.borrow_mut().take_if(|it| it.listing().version < version);
                if deleted.is_some() {
                    table.destroy().await?;
                }
                reply(())
            }
            ToBoard::Write(write, key) => {
                reply(this.write(|board| board.write(write, key.as_deref(), table, now())).await?)
            }
            ToBoard::Member(member) => {
                reply(this.read(|board| board.member(&member, table))?.view())
            }
            ToBoard::Stats => reply(this.read(|board| Ok(board.stats(now())))?),
            ToBoard::Look(look) => reply(this.read(|board| board.look(&look, table, now()))?),
            ToBoard::Book(booking) => reply(this.change(|board| board.book(&booking, table))?),
            ToBoard::Cancel(booking) => reply(this.change(|board| board.cancel(&booking, table))?),
            ToBoard::Page(booking, index) => {
                reply(this.change(|board| board.page(&booking, index, table))?)
            }
        })
        .await
    }
}

impl Inner {
    /// Returns whether there is a board here.
    fn load(&self) -> Result<bool, Problem> {
        let mut board = self.board.borrow_mut();
        if board.is_none() {
            *board = engine::board::Board::restore(&self.store.load()?)?;
        }
        Ok(board.is_some())
    }

    fn configure(&self, listing: Rc<BoardListing>) -> Result<(), Problem> {
        if self.load()? {
            return self.change(|board| board.configure(listing, &self.store));
        }
        self.board.replace(Some(engine::board::Board::create(listing, &self.store)?));
        Ok(())
    }

    fn read<T>(
        &self,
        query: impl FnOnce(&mut engine::board::Board) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        self.load()?;
        query(self.board.borrow_mut().as_mut().ok_or_else(Problem::unknown_board)?)
    }

    /// A refusal keeps what was stored before it. A failure keeps nothing, in storage or here.
    fn change<T>(
        &self,
        command: impl FnOnce(&mut engine::board::Board) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        self.load()?;
        let outcome = self.store.atomically(|| match self.read(command) {
            Err(failure) if failure.code == Code::Unavailable => Err(failure),
            outcome => Ok(outcome),
        });
        outcome.inspect_err(|_| drop(self.board.take()))?
    }

    async fn write(
        &self,
        command: impl FnOnce(&mut engine::board::Board) -> Result<Value, Problem>,
    ) -> Result<Value, Problem> {
        let began = now();
        let answer = self.change(command)?;
        self.store.until_durable().await?;
        self.board.borrow_mut().iter_mut().for_each(|board| board.count_write(now() - began));
        Ok(answer)
    }

    async fn transfer(
        self: &Rc<Self>,
        transfer: Transfer,
        request: &Request,
    ) -> Result<Response, Problem> {
        match transfer {
            Transfer::Import { charset, idempotency_key: key } => {
                let text = self.receive(request.inner(), &charset).await?;
                let answer = self
                    .write(move |board| board.import(&text, key.as_deref(), &self.store, now()));
                Ok(Response::from_json(&answer.await?)?)
            }
            Transfer::Export => self.export(),
        }
    }

    /// Files share the memory that one may take. One of unknown size needs all of it.
    async fn receive(&self, request: &web_sys::Request, charset: &str) -> Result<String, Problem> {
        let limit = MAX_CSV_BYTES as u64;
        let size = body::declared_length(request).unwrap_or(limit).min(limit);
        if self.incoming.get() + size > limit {
            return Err(Code::Overloaded.because("another large import is under way"));
        }
        self.incoming.update(|bytes| bytes + size);
        let text = body::text(request, charset, MAX_CSV_BYTES).await;
        self.incoming.update(|bytes| bytes - size);
        text
    }

    /// Each page is read when the last has been taken. A failure cuts the download short.
    fn export(self: &Rc<Self>) -> Result<Response, Problem> {
        let (this, mut rest) =
            (self.clone(), Some(self.read(|board| Ok(board.begin_export(now())))?));
        let pages = std::iter::from_fn(move || {
            let export = rest.take()?;
            Some(this.read(|board| board.export(export, &this.store)).map(|(page, next)| {
                rest = next;
                page
            }))
        });
        let chunks = stream::iter(std::iter::once(Ok(sheet::HEADER.into())).chain(pages));
        Ok(Response::from_stream(chunks.map(|page| page.map_err(|problem| problem.detail)))?)
    }
}
