//! The Directory object: the authority on events, boards and their settings, which it passes on.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use futures_util::future::join_all;
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::store::Store;
use crate::engine::base::draw::Seed;
use crate::engine::base::ids::{BoardId, EventId, Version};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::{Table, Writes};
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::protocol::board::{BoardStats, ToBoard};
use crate::engine::protocol::directory::{CatalogReply, ChangeReply, ToDirectory};
use crate::engine::protocol::room::{Operation, Report, ToRoom};
use crate::engine::protocol::timing::OBJECT_TIMEOUT;
use crate::engine::settings::catalog::{Catalog, CatalogItem};
use crate::engine::settings::change::Change;
use crate::engine::settings::event::Event;
use crate::platform::rpc::{Object, reply, serve};
use crate::platform::runtime::{now, random_seed};

const RETRY: Millis = 2 * SECOND;

/// Within the 50 subrequests that the free plan allows an alarm.
const RETRIES_AT_ONCE: usize = 40;

#[durable_object(alarm)]
pub struct Directory {
    env: Env,
    store: Store,
    directory: RefCell<Option<Rc<Catalog>>>,
    /// Those whose objects have not confirmed the last change.
    unconfirmed: RefCell<BTreeSet<CatalogItem>>,
}

impl DurableObject for Directory {
    fn new(state: State, env: Env) -> Self {
        let (directory, unconfirmed) = Default::default();
        Self { env, store: Store::new(state.storage()), directory, unconfirmed }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        serve(request, async |message| match message {
            ToDirectory::Read { known } => reply(CatalogReply::of(&self.current()?, known, 0)),
            ToDirectory::Change(listed, change) => {
                match (&listed, &change) {
                    (CatalogItem::Event(id), _) => self.vet_event(id, &change).await?,
                    (CatalogItem::Board(id), Change::Delete) => self.check_unneeded(id).await?,
                    (CatalogItem::Board(_), _) => {}
                }
                self.commit(&listed, change)?;
                let directory = self.current()?;
                self.store.wake_by(now() + RETRY).await?;
                reply(ChangeReply {
                    catalog: directory,
                    in_force: self.tell(&listed).await.is_ok(),
                })
            }
        })
        .await
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.store.alarm_rang();
        self.retry().await.map_err(|problem| problem.detail)?;
        Response::empty()
    }
}

impl Directory {
    fn current(&self) -> Result<Rc<Catalog>, Problem> {
        if let Some(directory) = &*self.directory.borrow() {
            return Ok(directory.clone());
        }
        let (mut version, mut events, mut boards) = (Version(0), Vec::new(), Vec::new());
        for record in self.store.load()? {
            match record.key.split('/').next() {
                Some("version") => version = record.read()?,
                Some("event") => events.push(record.read()?),
                Some("board") => boards.push(record.read()?),
                Some("untold") => drop(self.unconfirmed.borrow_mut().insert(record.read()?)),
                _ => {}
            }
        }
        let directory = Rc::new(Catalog::new(version, events, boards));
        Ok(self.directory.borrow_mut().insert(directory).clone())
    }

    /// Only a change that might reorder people needs the consent of a Room or a Board.
    async fn vet_event(&self, id: &EventId, change: &Change) -> Result<(), Problem> {
        let directory = self.current()?;
        let version = directory.next_version(now());
        let Some(next) = directory.plan(id, change.clone(), version, Seed::default())? else {
            return Ok(());
        };
        if let Some(board) = directory.board_to_copy(&next) {
            let stats: BoardStats =
                Object::Board(board).call(&self.env, &ToBoard::Stats, OBJECT_TIMEOUT).await?;
            if stats.members == 0 {
                return Err(Code::InvalidSettings.because(format!("board: {board} has no members")));
            }
        }
        if directory
            .event(id.as_str())
            .is_ok_and(|it| it.may_be_reordered_by(&next.settings, now()))
        {
            self.operate(id, Operation::Consider(Box::new(next.settings))).await?;
        }
        Ok(())
    }

    /// An event needs its board until it has taken its copy.
    async fn check_unneeded(&self, board: &BoardId) -> Result<(), Problem> {
        self.current()?.board(board.as_str())?;
        // The list is read again after each call, as an event may have been added or reset meanwhile.
        let mut cleared = Vec::new();
        let is_next = |it: &Event, cleared: &[_]| {
            it.settings.board.as_ref() == Some(board) && !cleared.contains(&it.version)
        };
        loop {
            let directory = self.current()?;
            let Some(event) = directory.events().find(|it| is_next(it, &cleared)) else {
                return Ok(());
            };
            let Report { stats, snapshot, .. } = self.operate(&event.id, Operation::Stats).await?;
            if stats.ranked.is_none() || snapshot.version < event.version {
                let detail = format!("the event {} has yet to take its ranks from it", event.id);
                return Err(Code::BoardInUse.because(detail));
            }
            cleared.push(event.version);
        }
    }

    async fn operate(&self, id: &EventId, operation: Operation) -> Result<Report, Problem> {
        Object::Room(id).call(&self.env, &ToRoom::Operate(operation), OBJECT_TIMEOUT).await
    }

    /// Stored before the object is told, so that `state: off` works even when the Room is down.
    fn commit(&self, listed: &CatalogItem, change: Change) -> Result<(), Problem> {
        let (directory, mut writes) = (self.current()?, Writes::default());
        let version = directory.next_version(now());
        let next = match listed {
            CatalogItem::Event(id) => {
                let event = directory.plan(id, change, version, random_seed()?)?;
                writes.set(listed.key(), event.as_ref());
                directory.with(id, event.map(Rc::new), version)
            }
            CatalogItem::Board(id) => {
                let board = directory.plan_board(id, change, version)?;
                writes.set(listed.key(), board.as_ref());
                directory.with_board(id, board.map(Rc::new), version)
            }
        };
        writes.set("version", Some(&version));
        writes.set(unconfirmed_key(listed), Some(listed));
        self.store.write(&writes)?;
        self.directory.replace(Some(Rc::new(next)));
        self.unconfirmed.borrow_mut().insert(listed.clone());
        Ok(())
    }

    async fn tell(&self, listed: &CatalogItem) -> Result<(), Problem> {
        let (directory, timeout) = (self.current()?, OBJECT_TIMEOUT);
        match listed {
            CatalogItem::Event(id) => {
                let event = directory.event(id.as_str()).cloned();
                let message = event.map_or(ToRoom::Delete(directory.version), ToRoom::Configure);
                Object::Room(id).call::<()>(&self.env, &message, timeout).await?;
            }
            CatalogItem::Board(id) => {
                let board = directory.board(id.as_str()).cloned();
                let message = board.map_or(ToBoard::Delete(directory.version), ToBoard::Configure);
                Object::Board(id).call::<()>(&self.env, &message, timeout).await?;
            }
        }
        let changed_meanwhile = self.current()?.version_of(listed) != directory.version_of(listed);
        if !changed_meanwhile {
            self.store
                .write(&Writes { delete: vec![unconfirmed_key(listed)], ..Writes::default() })?;
            self.unconfirmed.borrow_mut().remove(listed);
        }
        Ok(())
    }

    async fn retry(&self) -> Result<(), Problem> {
        self.current()?;
        let unconfirmed: Vec<_> =
            self.unconfirmed.borrow().iter().take(RETRIES_AT_ONCE).cloned().collect();
        join_all(unconfirmed.iter().map(|listed| self.tell(listed))).await;
        if !self.unconfirmed.borrow().is_empty() {
            self.store.wake_by(now() + RETRY).await?;
        }
        Ok(())
    }
}

fn unconfirmed_key(listed: &CatalogItem) -> String {
    format!("untold/{}", listed.key())
}
