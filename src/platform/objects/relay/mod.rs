//! The Relay object. It stores nothing: it gathers batches for one Room and holds its visitors'
//! connections, or else serves the Directory.

mod held;
mod long_poll;
mod sink;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use worker::{
    DurableObject, Env, Request, Response, State, WebSocket, WebSocketIncomingMessage,
    durable_object,
};

use self::held::Connections;
use self::sink::{EventStream, Sink};
use crate::engine::base::ids::{EventId, Version};
use crate::engine::base::problem::Problem;
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::protocol::batch::{Batch, Reply};
use crate::engine::protocol::directory::{CatalogReply, ToDirectory};
use crate::engine::protocol::relay::{RelaySetup, Subscription, ToRelay, Transport};
use crate::engine::protocol::room::ToRoom;
use crate::engine::protocol::timing::OBJECT_TIMEOUT;
use crate::engine::relay::cached::{CachePolicy, Lookup};
use crate::engine::relay::held_connection::HeldConnection;
use crate::engine::relay::room_link::Tier;
use crate::engine::settings::event::Event;
use crate::platform::catalog_copy::CatalogCopy;
use crate::platform::objects::socket::{self, NORMAL_CLOSURE, UNSUPPORTED_DATA};
use crate::platform::objects::store::Store;
use crate::platform::room_client::RoomClient;
use crate::platform::rpc::{Object, opening, refuse_opening, reply, serve};
use crate::platform::runtime::{now, rng};
use crate::platform::secrets::Secrets;
use crate::platform::tokens::TokenSigner;

const CATALOG_CACHE: CachePolicy = CachePolicy { fresh: SECOND / 2, usable: SECOND };

/// Short enough that the edge, which waits a little longer, can still be given the last good copy.
const DIRECTORY_TIMEOUT: Millis = SECOND;

#[durable_object]
pub struct Relay(Rc<Inner>);

/// Shared with the task that runs the rounds, which outlives any one request.
struct Inner {
    /// Tells this relay's count of connections from the others'.
    id: u32,
    env: Env,
    state: State,
    /// For its alarm only.
    store: Store,
    line: RoomClient,
    directory: CatalogCopy,
    secrets: Result<Secrets, Problem>,
    signer: TokenSigner,
    held: RefCell<Connections>,
    is_watching: Cell<bool>,
}

impl DurableObject for Relay {
    fn new(state: State, env: Env) -> Self {
        let (directory, signer, held, is_watching) = Default::default();
        let (store, secrets, line) =
            (Store::new(state.storage()), Secrets::read(&env), RoomClient::new(Tier::Relay));
        let relay = Inner {
            id: rng().u32(..),
            env,
            state,
            store,
            line,
            directory,
            secrets,
            signer,
            held,
            is_watching,
        };
        for socket in socket::surviving(&relay.state) {
            if let Some(subscription) = subscription_of(&socket) {
                relay.hold(HeldConnection::new(subscription, now()), Sink::Socket(socket));
            }
        }
        Self(Rc::new(relay))
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        let relay = &self.0;
        if let Some(message) = opening(&request) {
            return async { relay.open(message?).await }.await.or_else(refuse_opening);
        }
        Box::pin(serve(request, async |message| match message {
            ToRelay::Batch { event, setup, batch } => {
                reply(relay.pass_on(&event, setup, batch).await?)
            }
            ToRelay::Directory { known } => reply(relay.read_directory(known).await?),
        }))
        .await
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.0.store.alarm_rang();
        self.0.keep_watch();
        Response::empty()
    }

    async fn websocket_message(
        &self,
        socket: WebSocket,
        _: WebSocketIncomingMessage,
    ) -> worker::Result<()> {
        self.0.let_go(&socket, UNSUPPORTED_DATA);
        Ok(())
    }

    async fn websocket_close(
        &self,
        socket: WebSocket,
        _: usize,
        _: String,
        _: bool,
    ) -> worker::Result<()> {
        self.0.let_go(&socket, NORMAL_CLOSURE);
        Ok(())
    }

    async fn websocket_error(&self, socket: WebSocket, _: worker::Error) -> worker::Result<()> {
        self.0.let_go(&socket, NORMAL_CLOSURE);
        Ok(())
    }
}

impl Inner {
    async fn pass_on(
        &self,
        event: &EventId,
        setup: RelaySetup,
        batch: Batch,
    ) -> Result<Reply, Problem> {
        self.line.link.borrow_mut().set_up(setup);
        if let Some(reply) = self.line.link.borrow().answer_alone(&batch, now()) {
            return Ok(reply);
        }
        self.ask(event, batch).await
    }

    async fn ask(&self, event: &EventId, batch: Batch) -> Result<Reply, Problem> {
        let call = async |_, batch| {
            Object::Room(event).call(&self.env, &ToRoom::Batch(batch), OBJECT_TIMEOUT).await
        };
        self.line.ask(batch, call).await
    }

    async fn open(
        self: &Rc<Self>,
        (subscription, transport): (Subscription, Transport),
    ) -> Result<Response, Problem> {
        self.check_space(&subscription)?;
        let (sink, response) = match transport {
            Transport::LongPoll { wait, site } => {
                return self.long_poll(subscription, wait, site).await;
            }
            Transport::Stream => {
                let (stream, body) = EventStream::open();
                (Sink::Stream(stream), Response::from_body(worker::ResponseBody::Stream(body))?)
            }
            Transport::Socket => {
                let (socket, response) = socket::accept(&self.state)?;
                socket.serialize_attachment(
                    serde_json::to_string(&subscription).unwrap_or_default(),
                )?;
                (Sink::Socket(socket), response)
            }
        };
        self.hold(HeldConnection::new(subscription, now()), sink);
        self.keep_watch();
        Ok(response)
    }

    fn let_go(&self, socket: &WebSocket, code: u16) {
        if let Some(subscription) = subscription_of(socket) {
            self.held.borrow_mut().remove(&held::key(&subscription));
        }
        socket::close(socket, code);
    }

    /// The event's settings, as of `version` if the Directory can be reached.
    async fn event(&self, id: &EventId, version: Version) -> Result<Rc<Event>, Problem> {
        let known = || self.directory.last()?.event(id.as_str()).cloned();
        if !known().is_ok_and(|event| event.version >= version) {
            self.refresh_directory().await;
        }
        known()
    }

    async fn read_directory(&self, known: Option<Version>) -> Result<CatalogReply, Problem> {
        if !matches!(self.directory.look_up(CATALOG_CACHE).await, Lookup::Ready(_)) {
            self.refresh_directory().await;
        }
        Ok(CatalogReply::of(&self.directory.last()?, known, self.directory.age()))
    }

    /// If it fails, the last good copy stays, and ages.
    async fn refresh_directory(&self) {
        let read = async |known| {
            Object::Directory.call(&self.env, &ToDirectory::Read { known }, DIRECTORY_TIMEOUT).await
        };
        let _ = self.directory.refresh(read).await;
    }
}

fn subscription_of(socket: &WebSocket) -> Option<Subscription> {
    serde_json::from_str(&socket.deserialize_attachment::<String>().ok()??).ok()
}
