//! The Room object: one [`Room`], and its calls to the event's Pool, Board, Notifier and list of codes.

use std::cell::Cell;
use std::rc::Rc;

use super::object::Object;
use super::pool_client::PoolClient;
use super::store::Store;
use crate::edge::http::Answer;
use crate::edge::upstream::{
    CodeRequest, NotifierRequest, Stub, ToBoard, ToCodeList, ToNotifier, ToRoom,
};
use crate::engine::base::{
    Act, Code, EventId, Failure, Instant, Millis, Problem, SECOND, StorageError, Subject, Version,
};
use crate::engine::codes::CodeList;
use crate::engine::protocol::{Audited, Batch, Collection, OBJECT_TIMEOUT, Reply};
use crate::engine::room::{FrozenRanks, Room, RoomStep};
use crate::engine::settings::Event;
use crate::host::log::OrLog;
use crate::host::{CallKind, Host, ObjectState};

/// The Notifier keeps looking by itself while anyone waits, so it need not be told often.
const BETWEEN_NUDGES: Millis = SECOND;

/// A Board that has been evicted reads its whole order before it makes a page of ranks.
const RANK_PAGE_TIMEOUT: Millis = 30 * SECOND;

/// One call or alarm reads this many pages of ranks, in about a second, and within the free plan's 50 subrequests.
const RANK_PAGES_AT_ONCE: usize = 20;

/// How long a request waits while another reads the ranks. After that, its joins are refused.
const PATIENCE: Millis = SECOND;
const NAP: Millis = 20;

pub struct RoomObject<T> {
    store: Rc<Store<Room, T>>,
    pool: Rc<PoolClient<T>>,
    /// When the Notifier was last told that people had come.
    nudged_at: Cell<Instant>,
    /// Until when the request that is reading a page of ranks is left to do so.
    reading_until: Cell<Instant>,
    /// Whether the Notifier has yet to hear of a change, which may have removed its webhook.
    owes_notifier: Cell<bool>,
}

impl<T: ObjectState> Object for RoomObject<T> {
    type Message = ToRoom;

    fn host(&self) -> &dyn Host {
        &*self.store.host
    }

    fn memory(&self) -> usize {
        self.store.memory(Room::memory)
    }

    async fn answer(self: &Rc<Self>, message: ToRoom, _: CallKind) -> Result<Answer, Failure> {
        let store = &self.store;
        let answer = Ok(match message {
            ToRoom::Batch(batch, reply) => reply.with(self.handle(&batch).await?),
            ToRoom::Configure(event, reply) => {
                store.or_start(|| Room::new(event.clone(), self.host().now()))?;
                let id = event.id.clone();
                let configuring = store.run(|room, _, now| Ok(room.configure(event, now)));
                self.change(id, configuring).await?;
                reply.with(self.pool.make_known().await?)
            }
            ToRoom::Delete(event, version, reply) => {
                self.delete_codes(event.clone(), version).await?;
                self.owes_notifier.set(true);
                let delete =
                    store.delete_if(|room| room.is_some_and(|room| room.event().version < version));
                reply.with(self.change(event, delete).await?)
            }
            ToRoom::Operate(operation, act, reply) => {
                let about = Audited::Operation(&operation);
                let operate =
                    |room: &mut Room, _: &T, now| Ok(room.operate(operation.clone(), now));
                reply.with(self.run_for(act, about, operate).await?)
            }
            ToRoom::Manage(member, action, act, reply) => {
                let about = Audited::Member(&member);
                let manage =
                    |room: &mut Room, table: &T, now| room.manage(&member, action, table, now);
                reply.with(self.run_for(act, about, manage).await?)
            }
            ToRoom::Erase(event, member, reply) => reply.with(self.erase(event, &member).await?),
            ToRoom::Sweep(action, act, reply) => reply.with(
                self.run_for(act, Audited::Sweeps, |room, table, now| {
                    room.sweep(action, table, now)
                })
                .await?,
            ),
            ToRoom::IssuePass(reference, act, reply) => {
                let issue =
                    |room: &mut Room, _: &T, now| Ok(room.issue_pass(reference.as_deref(), now));
                reply.with(self.run_for(Some(act), Audited::Passes, issue).await?)
            }
            ToRoom::LookUp(reference, reply) => {
                reply.with(store.run(|room, _, now| Ok(room.look_up(&reference, now))).await??)
            }
            ToRoom::History(count, reply) => {
                let minutes =
                    store.peek(|room| room.history(count, &store.table, self.host().now()))?;
                reply.with(minutes.transpose()?.unwrap_or_default())
            }
            ToRoom::Figures(reply) => {
                reply.with(store.run(|room, _, now| Ok(room.figures(now))).await?)
            }
            ToRoom::CodeUse(id, reply) => {
                reply.with(store.read(|_, table, _| Ok(Room::code_use(id, table)?))?)
            }
            ToRoom::RefundCode(id, act, reply) => {
                let refund =
                    |room: &mut Room, table: &T, now| Ok(room.refund_code(id, table, now)?.map(Ok));
                reply.with(self.run_for(Some(act), Audited::Code(id), refund).await?)
            }
            ToRoom::Inspect(_, _, reply) if store.is_empty()? => reply.with(None),
            ToRoom::Inspect(off_since, visitors, reply) => {
                let view =
                    store.run(|room, _, now| Ok(room.hear_notifier(off_since, &visitors, now)));
                reply.with(Some(view.await?))
            }
            ToRoom::GiveCodes(after, reply) => {
                reply.with(CodeList::rows_to_move(after, store.opened_table()?)?)
            }
            ToRoom::ForgetCodes(reply) => reply.with(store.delete_if(|room| room.is_none()).await?),
        });
        self.pool.keep_reporting()?;
        answer
    }

    async fn wake(self: &Rc<Self>) -> Result<(), Failure> {
        self.store.begin_alarm().await;
        if !self.store.is_empty()? {
            self.store.run(|room, _, now| Ok(room.wake(now))).await?;
            self.pool.keep_reporting()?;
        }
        self.read_ranks_if_due().await
    }
}

impl<T: ObjectState> RoomObject<T> {
    pub fn start(host: Rc<dyn Host>, state: T) -> Rc<Self> {
        let (nudged_at, reading_until, owes_notifier) = Default::default();
        let store = Rc::new(Store::new(host, state));
        Rc::new(Self {
            pool: PoolClient::new(store.clone()),
            store,
            nudged_at,
            reading_until,
            owes_notifier,
        })
    }

    async fn handle(&self, batch: &Batch) -> Result<Reply, Failure> {
        if !batch.ops.is_empty() {
            self.read_ranks_if_due().await?;
            self.nudge_notifier()?;
            self.pool.prepare_for(batch).await?;
        }
        let run = async |batch: &Batch| {
            self.store.run(|room, table, now| room.handle(batch, table, now)).await
        };
        let mut reply = run(batch).await?;
        if let Some(collection) = Collection::after(batch, &reply) {
            let polled = run(&collection.polls).await?;
            reply = collection.merge(reply, polled);
        }
        if self.store.peek(|room| room.slowed_since())?.flatten().is_some() {
            self.nudge_notifier()?;
        }
        Ok(reply)
    }

    /// Runs an operator's command, which may refuse after the Room has run it and stored the changes.
    async fn run_for<R>(
        &self,
        act: Option<Act>,
        about: Audited<'_>,
        command: impl FnOnce(&mut Room, &T, Instant) -> Result<RoomStep<Result<R, Problem>>, Failure>,
    ) -> Result<R, Failure> {
        let watch = |room: &Room, table: &T, now| Ok(room.audited(about, table, now)?);
        Ok(self.store.run_for(act, watch, command).await??)
    }

    /// Makes a change to the event, and then tells its Board and its Notifier. If they cannot be told, the Directory
    /// sends the change again.
    async fn change(
        &self,
        event: EventId,
        change: impl Future<Output = Result<(), Failure>>,
    ) -> Result<(), Failure> {
        let had_webhook = self.notified_event()?.is_some();
        self.owes_notifier.update(|owes| owes || had_webhook);
        let ranks_before = self.frozen_ranks()?;
        change.await?;
        self.book_ranks(ranks_before).await?;
        if self.owes_notifier.get() || self.notified_event()?.is_some() {
            tell_notifier(self.host(), event).await?;
            self.owes_notifier.set(false);
        }
        Ok(())
    }

    /// Erases a member from the Notifier and then from the Room. If any step fails, the Directory asks again.
    async fn erase(&self, event: EventId, member: &Subject) -> Result<(), Failure> {
        let store = &self.store;
        if store.is_empty()? {
            // The event has been deleted, and its Notifier may not have heard.
            tell_notifier(self.host(), event).await?;
            return store.send_all_entries().await;
        }
        let tickets = store.read(|room, table, _| room.tickets_of(member, table))?;
        let message = |reply| ToNotifier(event.clone(), NotifierRequest::Erase(tickets, reply));
        Stub::notifier(&event).call(self.host(), message, OBJECT_TIMEOUT).await?;
        if self.host().now() < self.reading_until.get() {
            return Code::Unavailable
                .refuse("a page of ranks, which may name the member, is on its way");
        }
        store.run(|room, table, now| room.erase(member, table, now)).await?;
        store.send_all_entries().await
    }

    async fn delete_codes(&self, event: EventId, version: Version) -> Result<(), Failure> {
        let message = |reply| ToCodeList {
            event: event.clone(),
            made: version,
            request: CodeRequest::Delete(reply),
        };
        Stub::code_list(&event).call(self.host(), message, OBJECT_TIMEOUT).await
    }

    /// Returns the event's id, if it has a webhook.
    fn notified_event(&self) -> Result<Option<EventId>, StorageError> {
        let id = |event: &Event| event.settings.webhook.as_ref().map(|_| event.id.clone());
        Ok(self.store.peek(|room| id(room.event()))?.flatten())
    }

    /// Tells the Notifier that people have come or the rate has fallen. It does so in the background, after a pause
    /// that gathers more such news.
    fn nudge_notifier(&self) -> Result<(), StorageError> {
        if self.host().now() - self.nudged_at.get() >= BETWEEN_NUDGES
            && let Some(event) = self.notified_event()?
        {
            self.nudged_at.set(self.host().now());
            let host = self.store.host.clone();
            self.host().spawn(Box::pin(async move {
                host.sleep(BETWEEN_NUDGES).await;
                let told = tell_notifier(&*host, event).await;
                told.or_log(&*host, "telling the Notifier of visitors");
            }));
        }
        Ok(())
    }

    fn frozen_ranks(&self) -> Result<Option<FrozenRanks>, StorageError> {
        Ok(self.store.peek(|room| room.frozen_ranks().cloned())?.flatten())
    }

    /// Books and cancels a ranked event's frozen copy of its board, after a change of settings.
    async fn book_ranks(&self, before: Option<FrozenRanks>) -> Result<(), Failure> {
        let (cancel, book) = FrozenRanks::bookings(before, self.frozen_ranks()?);
        if let Some(ranks) = cancel {
            self.cancel_booking(ranks).await;
        }
        if let Some(FrozenRanks { board, booking, .. }) = book {
            let message = |reply| ToBoard::Book(booking, reply);
            Stub::board(&board).call(self.host(), message, OBJECT_TIMEOUT).await?;
        }
        self.read_ranks_if_due().await
    }

    /// Reads the next pages of the copy. If more are left, or the Board fails, the next request or the alarm carries on.
    async fn read_ranks_if_due(&self) -> Result<(), Failure> {
        let host = self.host();
        let give_up_at = host.now() + PATIENCE;
        let mut pages = 0;
        while let Some(ranks) = self.frozen_ranks()?.filter(|ranks| ranks.is_due(host.now())) {
            if pages == RANK_PAGES_AT_ONCE {
                return self.store.ring_by(host.now()).await;
            } else if host.now() >= self.reading_until.get() {
                pages += 1;
                self.reading_until.set(host.now() + RANK_PAGE_TIMEOUT);
                let read = self.read_rank_page(ranks).await.or_log(host, "reading a board's ranks");
                self.reading_until.set(Instant(0));
                if read.is_none() {
                    break;
                }
            } else if host.now() < give_up_at {
                host.sleep(NAP).await;
            } else {
                break;
            }
        }
        Ok(())
    }

    async fn read_rank_page(&self, ranks: FrozenRanks) -> Result<(), Failure> {
        let message = |reply| ToBoard::Page(ranks.booking.clone(), ranks.pages, reply);
        let page = Stub::board(&ranks.board).call(self.host(), message, RANK_PAGE_TIMEOUT).await?;
        let is_last = page.is_last;
        self.store.run(|room, table, now| room.take_ranks(&ranks, page, table, now)).await?;
        if is_last {
            self.cancel_booking(ranks).await;
        }
        Ok(())
    }

    /// Has the Board delete a copy. If that fails, it only keeps rows that nobody needs.
    async fn cancel_booking(&self, FrozenRanks { board, booking, .. }: FrozenRanks) {
        let cancelled = Stub::board(&board)
            .call(self.host(), |reply| ToBoard::Cancel(booking, reply), OBJECT_TIMEOUT)
            .await;
        cancelled.or_log(self.host(), "deleting a board's frozen copy");
    }
}

async fn tell_notifier(host: &dyn Host, event: EventId) -> Result<(), Failure> {
    let notifier = Stub::notifier(&event);
    notifier
        .call(host, |reply| ToNotifier(event, NotifierRequest::Look(reply)), OBJECT_TIMEOUT)
        .await
}
