//! The Directory object: the authority on events and their settings, which it passes on to Rooms.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use futures_util::future::join_all;
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::store::Store;
use crate::engine::directory::{self as engine, Change, Changed, Reading, ToDirectory};
use crate::engine::draw::Seed;
use crate::engine::ids::{EventId, Version};
use crate::engine::message::{Operation, Report, ToRoom};
use crate::engine::problem::Problem;
use crate::engine::relay::Tier;
use crate::engine::room::Writes;
use crate::engine::time::{Millis, SECOND};
use crate::platform::rpc::{Object, reply, serve};
use crate::platform::runtime::{now, random_seed};

const RETRY: Millis = 2 * SECOND;

/// Within the 50 subrequests that the free plan allows an alarm.
const RETRIES_AT_ONCE: usize = 40;

#[durable_object(alarm)]
pub struct Directory {
    env: Env,
    store: Store,
    directory: RefCell<Option<Rc<engine::Directory>>>,
    /// Events whose Rooms have not confirmed the last change.
    untold: RefCell<BTreeSet<EventId>>,
}

impl DurableObject for Directory {
    fn new(state: State, env: Env) -> Self {
        let (directory, untold) = Default::default();
        Self { env, store: Store::new(state.storage()), directory, untold }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        serve(request, async |message| match message {
            ToDirectory::Read { known } => reply(Reading::of(&self.current()?, known, 0)),
            ToDirectory::Change(id, change) => {
                self.consult_room(&id, &change).await?;
                self.commit(&id, change)?;
                let directory = self.current()?;
                self.store.wake_by(now() + RETRY).await?;
                reply(Changed { directory, in_force: self.tell_room(&id).await.is_ok() })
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
    fn current(&self) -> Result<Rc<engine::Directory>, Problem> {
        if let Some(directory) = &*self.directory.borrow() {
            return Ok(directory.clone());
        }
        let (mut version, mut events) = (Version(0), Vec::new());
        for record in self.store.load()? {
            match record.key.split('/').next() {
                Some("version") => version = record.read()?,
                Some("event") => events.push(record.read()?),
                Some("untold") => drop(self.untold.borrow_mut().insert(record.read()?)),
                _ => {}
            }
        }
        Ok(self
            .directory
            .borrow_mut()
            .insert(Rc::new(engine::Directory::new(version, events)))
            .clone())
    }

    /// Only a change that might reorder people needs the Room's consent.
    async fn consult_room(&self, id: &EventId, change: &Change) -> Result<(), Problem> {
        let directory = self.current()?;
        let next =
            directory.plan(id, change.clone(), directory.next_version(now()), Seed::default())?;
        if let (Ok(current), Some(next)) = (directory.event(id.as_str()), next)
            && current.may_be_reordered_by(&next.settings, now())
        {
            let message = ToRoom::Operate(Operation::Consider(Box::new(next.settings)));
            Object::Room(id).call::<Report>(&self.env, &message, Tier::Relay.timeout()).await?;
        }
        Ok(())
    }

    /// Stored before the Room is told, so that `state: off` works even when the Room is down.
    fn commit(&self, id: &EventId, change: Change) -> Result<(), Problem> {
        let directory = self.current()?;
        let version = directory.next_version(now());
        let event = directory.plan(id, change, version, random_seed()?)?;

        let mut writes = Writes::default();
        writes.set("version", Some(&version));
        writes.set(format!("event/{id}"), event.as_ref());
        writes.set(format!("untold/{id}"), Some(id));
        self.store.write(&writes)?;
        self.directory.replace(Some(Rc::new(directory.with(id, event.map(Rc::new), version))));
        self.untold.borrow_mut().insert(id.clone());
        Ok(())
    }

    async fn tell_room(&self, id: &EventId) -> Result<(), Problem> {
        let directory = self.current()?;
        let told = directory.event(id.as_str()).ok();
        let message = told.cloned().map_or(ToRoom::Delete(directory.version), ToRoom::Configure);
        Object::Room(id).call::<()>(&self.env, &message, Tier::Relay.timeout()).await?;

        let changed_meanwhile = self.current()?.event(id.as_str()).ok() != told;
        if !changed_meanwhile {
            self.store
                .write(&Writes { delete: vec![format!("untold/{id}")], ..Writes::default() })?;
            self.untold.borrow_mut().remove(id);
        }
        Ok(())
    }

    async fn retry(&self) -> Result<(), Problem> {
        self.current()?;
        let untold: Vec<_> = self.untold.borrow().iter().take(RETRIES_AT_ONCE).cloned().collect();
        join_all(untold.iter().map(|id| self.tell_room(id))).await;
        if !self.untold.borrow().is_empty() {
            self.store.wake_by(now() + RETRY).await?;
        }
        Ok(())
    }
}
