//! The Relay object. It stores nothing: it gathers batches for one Room, or serves the Directory.

use worker::{DurableObject, Env, Request, Response, State, durable_object};

use crate::engine::cached::{Lookup, Shelf};
use crate::engine::directory::{Reading, ToDirectory};
use crate::engine::ids::{EventId, Version};
use crate::engine::message::{Batch, Briefing, Reply, ToRelay, ToRoom};
use crate::engine::problem::Problem;
use crate::engine::relay::Tier;
use crate::engine::time::{Millis, SECOND};
use crate::platform::directory_copy::DirectoryCopy;
use crate::platform::line::Line;
use crate::platform::rpc::{Object, reply, serve};
use crate::platform::runtime::now;

const DIRECTORY_SHELF: Shelf = Shelf { fresh: SECOND / 2, usable: SECOND };

/// Short enough that the edge, which waits a little longer, can still be given the last good copy.
const DIRECTORY_TIMEOUT: Millis = SECOND;

#[durable_object(fetch)]
pub struct Relay {
    env: Env,
    line: Line,
    directory: DirectoryCopy,
}

impl DurableObject for Relay {
    fn new(_: State, env: Env) -> Self {
        Self { env, line: Line::new(Tier::Relay), directory: DirectoryCopy::default() }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        serve(request, async |message| match message {
            ToRelay::Batch { event, briefing, batch } => {
                reply(self.relay(&event, briefing, batch).await?)
            }
            ToRelay::Directory { known } => reply(self.read_directory(known).await?),
        })
        .await
    }
}

impl Relay {
    async fn relay(
        &self,
        event: &EventId,
        briefing: Briefing,
        batch: Batch,
    ) -> Result<Reply, Problem> {
        self.line.hop.borrow_mut().brief(briefing);
        if let Some(reply) = self.line.hop.borrow().answer_alone(&batch, now()) {
            return Ok(reply);
        }
        let call = async |_, batch| {
            Object::Room(event).call(&self.env, &ToRoom::Batch(batch), Tier::Relay.timeout()).await
        };
        self.line.ask(batch, call).await
    }

    async fn read_directory(&self, known: Option<Version>) -> Result<Reading, Problem> {
        if !matches!(self.directory.look_up(DIRECTORY_SHELF).await, Lookup::Ready(_)) {
            let read = async |known| {
                Object::Directory
                    .call(&self.env, &ToDirectory::Read { known }, DIRECTORY_TIMEOUT)
                    .await
            };
            // If it fails, the last good copy is served, with its age.
            let _ = self.directory.refresh(read).await;
        }
        Ok(Reading::of(&self.directory.last()?, known, self.directory.age()))
    }
}
