//! How a ranked event's Room books a frozen copy of its board, and reads it when the time comes.

use super::Room;
use crate::engine;
use crate::engine::base::problem::Problem;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::board::{RankPage, ToBoard};
use crate::engine::protocol::timing::OBJECT_TIMEOUT;
use crate::engine::room::FrozenRanks;
use crate::platform::rpc::Object;
use crate::platform::runtime::{now, sleep};

/// The first page has the Board make the whole copy.
const PAGE_TIMEOUT: Millis = 30 * SECOND;

/// How long a request waits for another's reading, after which its joins are refused.
const PATIENCE: Millis = SECOND;
const NAP: Millis = 20;

impl Room {
    pub(super) fn roll(&self) -> Option<FrozenRanks> {
        self.room.borrow().as_ref()?.roll().cloned()
    }

    /// After a change of settings. `before` is the roll as it was.
    pub(super) async fn book_roll(&self, before: Option<FrozenRanks>) -> Result<(), Problem> {
        let roll = self.roll();
        let is_same = |old: &FrozenRanks| roll.as_ref().is_some_and(|it| it.board == old.board);
        if let Some(old) = before.filter(|old| !old.is_complete && !is_same(old)) {
            self.cancel(old).await;
        }
        if let Some(FrozenRanks { board, booking, .. }) = roll.filter(|roll| !roll.is_complete) {
            Object::Board(&board)
                .call::<()>(&self.env, &ToBoard::Book(booking), OBJECT_TIMEOUT)
                .await?;
        }
        self.read_roll().await;
        Ok(())
    }

    /// If the Board fails, the next request or the alarm carries on from the same page.
    pub(super) async fn read_roll(&self) {
        let give_up_at = now() + PATIENCE;
        while let Some(roll) = self.roll().filter(|roll| roll.is_due(now())) {
            if now() >= self.reading_until.get() {
                self.reading_until.set(now() + PAGE_TIMEOUT);
                let read = self.read_page(roll).await;
                self.reading_until.set(Instant(0));
                if read.is_err() {
                    return;
                }
            } else if now() < give_up_at {
                sleep(NAP).await;
            } else {
                return;
            }
        }
    }

    async fn read_page(&self, roll: FrozenRanks) -> Result<(), Problem> {
        let message = ToBoard::Page(roll.booking.clone(), roll.pages);
        let page: RankPage =
            Object::Board(&roll.board).call(&self.env, &message, PAGE_TIMEOUT).await?;
        let is_last = page.is_last;
        let recalled =
            self.recall(page.members.iter().map(|(it, _)| engine::room::Room::member_key(it)))?;
        self.run(|room, now| room.enrol(&roll, page, &recalled, now)).await?;
        if is_last {
            self.cancel(roll).await;
        }
        Ok(())
    }

    /// If this fails, the Board only keeps rows that nobody needs.
    async fn cancel(&self, FrozenRanks { board, booking, .. }: FrozenRanks) {
        let _ = Object::Board(&board)
            .call::<()>(&self.env, &ToBoard::Cancel(booking), OBJECT_TIMEOUT)
            .await;
    }
}
