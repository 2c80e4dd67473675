//! How a ranked event's Room books a frozen copy of its board, and reads it when the time comes.

use std::cell::Cell;

use worker::Env;

use super::store::Store;
use crate::engine::base::failure::Failure;
use crate::engine::base::storage::StorageError;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::board::{RankPage, ToBoard};
use crate::engine::protocol::timing::OBJECT_TIMEOUT;
use crate::engine::room::{FrozenRanks, Room};
use crate::platform::log::OrLog;
use crate::platform::rpc::Object;
use crate::platform::runtime::{now, sleep};

/// The first page has the Board make the whole copy.
const PAGE_TIMEOUT: Millis = 30 * SECOND;

/// How long a request waits for another's reading, after which its joins are refused.
const PATIENCE: Millis = SECOND;
const NAP: Millis = 20;

pub struct RankReader {
    env: Env,
    /// Until when a request that is reading a page is left to it.
    busy_until: Cell<Instant>,
}

pub fn frozen_ranks(store: &Store<Room>) -> Result<Option<FrozenRanks>, StorageError> {
    Ok(store.peek(|room| room.frozen_ranks().cloned())?.flatten())
}

impl RankReader {
    pub fn new(env: Env) -> Self {
        Self { env, busy_until: Cell::default() }
    }

    /// Books and cancels copies after a change of settings. `before` is the copy as it was.
    pub async fn book(
        &self,
        before: Option<FrozenRanks>,
        store: &Store<Room>,
    ) -> Result<(), Failure> {
        let (cancel, book) = FrozenRanks::bookings(before, frozen_ranks(store)?);
        if let Some(ranks) = cancel {
            self.cancel(ranks).await;
        }
        if let Some(FrozenRanks { board, booking, .. }) = book {
            Object::Board(&board)
                .call::<()>(&self.env, &ToBoard::Book(booking), OBJECT_TIMEOUT)
                .await?;
        }
        self.read_if_due(store).await
    }

    /// Reads every page that is left. If the Board fails, the next request or the alarm carries on.
    pub async fn read_if_due(&self, store: &Store<Room>) -> Result<(), Failure> {
        let give_up_at = now() + PATIENCE;
        while let Some(ranks) = frozen_ranks(store)?.filter(|it| it.is_due(now())) {
            if now() >= self.busy_until.get() {
                self.busy_until.set(now() + PAGE_TIMEOUT);
                let read = self.read_page(ranks, store).await.or_log("reading a board's ranks");
                self.busy_until.set(Instant(0));
                if read.is_none() {
                    break;
                }
            } else if now() < give_up_at {
                sleep(NAP).await;
            } else {
                break;
            }
        }
        Ok(())
    }

    async fn read_page(&self, ranks: FrozenRanks, store: &Store<Room>) -> Result<(), Failure> {
        let message = ToBoard::Page(ranks.booking.clone(), ranks.pages);
        let page: RankPage =
            Object::Board(&ranks.board).call(&self.env, &message, PAGE_TIMEOUT).await?;
        let is_last = page.is_last;
        store.run(|room, table, now| room.take_ranks(&ranks, page, table, now)).await?;
        if is_last {
            self.cancel(ranks).await;
        }
        Ok(())
    }

    /// Has the Board delete a copy. If that fails, it only keeps rows that nobody needs.
    async fn cancel(&self, FrozenRanks { board, booking, .. }: FrozenRanks) {
        let message = ToBoard::Cancel(booking);
        Object::Board(&board)
            .call::<()>(&self.env, &message, OBJECT_TIMEOUT)
            .await
            .or_log("deleting a board's frozen copy");
    }
}
