//! The Relay object, which stands between the edge and a busy object.
//!
//! An event's relay gathers the edge's batches for the Room, and holds visitors' `connections`. A relay of its list of codes
//! gathers checks, and a relay of its Notifier gathers contacts. One of the Directory's serves the catalog, and stores a
//! spare copy for when the Directory is down.

mod connections;
mod upstream;

use std::rc::Rc;

use self::connections::Connections;
use self::upstream::Upstream;
use super::object::Object;
use crate::edge::http::Answer;
use crate::edge::upstream::{ToRelay, reports};
use crate::engine::base::Failure;
use crate::engine::protocol::OBJECT_TIMEOUT;
use crate::host::{CallKind, Host, ObjectState};

pub struct RelayObject<T> {
    upstream: Rc<Upstream<T>>,
    connections: Rc<Connections<T>>,
}

impl<T: ObjectState> RelayObject<T> {
    pub fn start(host: Rc<dyn Host>, state: T) -> Rc<Self> {
        let upstream = Rc::new(Upstream::new(host, state));
        Rc::new(Self { connections: Connections::start(upstream.clone()), upstream })
    }
}

impl<T: ObjectState> Object for RelayObject<T> {
    type Message = ToRelay;

    fn host(&self) -> &dyn Host {
        &*self.upstream.host
    }

    async fn answer(self: &Rc<Self>, message: ToRelay, _: CallKind) -> Result<Answer, Failure> {
        let upstream = &self.upstream;
        // Thousands of long polls may each keep this future, so the larger ones are boxed.
        Ok(match message {
            ToRelay::Connect(subscription, transport) => {
                self.connections.open(subscription, transport).await?
            }
            ToRelay::Batch(event, setup, batch, reply) => {
                reply.with(Box::pin(upstream.answer(&event, setup, batch)).await?)
            }
            ToRelay::CheckCodes { event, made, relays, checks, reply } => {
                reply.with(Box::pin(upstream.check_codes((&event, made), relays, checks)).await?)
            }
            ToRelay::Contacts { event, relays, requests, reply } => {
                reply.with(Box::pin(upstream.ask_notifier(&event, relays, requests)).await?)
            }
            ToRelay::Directory { known, reply } => {
                reply.with(Box::pin(upstream.read_catalog(known)).await?)
            }
            ToRelay::CatchUp(version, reply) => {
                reply.with(Box::pin(upstream.catch_up(version)).await?)
            }
            ToRelay::Reports(items, reply) => {
                let deadline = self.host().now() + OBJECT_TIMEOUT;
                reply.with(Box::pin(reports::ask_each(self.host(), &items, deadline)).await)
            }
        })
    }

    async fn wake(self: &Rc<Self>) -> Result<(), Failure> {
        self.connections.wake();
        Ok(())
    }

    fn forget_socket(&self, attachment: &str) {
        self.connections.forget_socket(attachment);
    }
}
