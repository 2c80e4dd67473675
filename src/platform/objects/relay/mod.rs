//! The Relay object. It stores nothing: it gathers batches for one Room and holds its visitors'
//! connections, or else serves the Directory.

mod held;
mod sink;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use worker::{
    DurableObject, Env, Request, Response, State, WebSocket, WebSocketIncomingMessage,
    WebSocketPair, durable_object, worker_sys,
};

use self::held::Connections;
use self::sink::{EventStream, Sink};
use super::store::Store;
use crate::engine::cached::{Lookup, Shelf};
use crate::engine::directory::{Event, Reading, ToDirectory};
use crate::engine::ids::{EventId, Version};
use crate::engine::message::{Batch, Briefing, Reply, ToRelay, ToRoom};
use crate::engine::problem::Problem;
use crate::engine::relay::Tier;
use crate::engine::time::{Millis, SECOND};
use crate::engine::watch::Subscription;
use crate::platform::directory_copy::DirectoryCopy;
use crate::platform::line::Line;
use crate::platform::rpc::{Object, opening, refuse_opening, reply, serve};
use crate::platform::runtime::{now, rng};
use crate::platform::secrets::Secrets;
use crate::platform::tokens::Notary;

const DIRECTORY_SHELF: Shelf = Shelf { fresh: SECOND / 2, usable: SECOND };

/// Short enough that the edge, which waits a little longer, can still be given the last good copy.
const DIRECTORY_TIMEOUT: Millis = SECOND;

const UNSUPPORTED_DATA: u16 = 1003;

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
    line: Line,
    directory: DirectoryCopy,
    secrets: Result<Secrets, Problem>,
    notary: Notary,
    held: RefCell<Connections>,
    is_watching: Cell<bool>,
}

impl DurableObject for Relay {
    fn new(state: State, env: Env) -> Self {
        let (directory, notary, held, is_watching) = Default::default();
        let (store, secrets, line) =
            (Store::new(state.storage()), Secrets::read(&env), Line::new(Tier::Relay));
        let relay = Inner {
            id: rng().u32(..),
            env,
            state,
            store,
            line,
            directory,
            secrets,
            notary,
            held,
            is_watching,
        };
        for socket in relay.state.as_raw().get_websockets().unwrap_or_default() {
            let socket = WebSocket::from(socket);
            if let Some(subscription) = subscription_of(&socket) {
                relay.hold(subscription, Sink::Socket(socket));
            }
        }
        Self(Rc::new(relay))
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        let relay = &self.0;
        if let Some(subscription) = opening(&request) {
            let wants_socket = request.headers().has("upgrade")?;
            return subscription
                .and_then(|it| relay.open(it, wants_socket))
                .or_else(refuse_opening);
        }
        serve(request, async |message| match message {
            ToRelay::Batch { event, briefing, batch } => {
                reply(relay.pass_on(&event, briefing, batch).await?)
            }
            ToRelay::LongPoll { subscription, wait } => {
                reply(relay.long_poll(subscription, wait).await?)
            }
            ToRelay::Directory { known } => reply(relay.read_directory(known).await?),
        })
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
        self.0.let_go(&socket, sink::NORMAL_CLOSURE);
        Ok(())
    }

    async fn websocket_error(&self, socket: WebSocket, _: worker::Error) -> worker::Result<()> {
        self.0.let_go(&socket, sink::NORMAL_CLOSURE);
        Ok(())
    }
}

impl Inner {
    async fn pass_on(
        &self,
        event: &EventId,
        briefing: Briefing,
        batch: Batch,
    ) -> Result<Reply, Problem> {
        self.line.hop.borrow_mut().brief(briefing);
        if let Some(reply) = self.line.hop.borrow().answer_alone(&batch, now()) {
            return Ok(reply);
        }
        self.ask(event, batch).await
    }

    async fn ask(&self, event: &EventId, batch: Batch) -> Result<Reply, Problem> {
        let call = async |_, batch| {
            Object::Room(event).call(&self.env, &ToRoom::Batch(batch), Tier::Relay.timeout()).await
        };
        self.line.ask(batch, call).await
    }

    fn open(
        self: &Rc<Self>,
        subscription: Subscription,
        wants_socket: bool,
    ) -> Result<Response, Problem> {
        self.check_space(&subscription)?;
        let (sink, response) = if wants_socket {
            let WebSocketPair { client, server } = WebSocketPair::new()?;
            let state = self.state.as_raw();
            state.set_websocket_auto_response(&worker_sys::WebSocketRequestResponsePair::new(
                "ping", "pong",
            )?)?;
            state.accept_websocket(server.as_ref())?;
            server
                .serialize_attachment(serde_json::to_string(&subscription).unwrap_or_default())?;
            (Sink::Socket(server), Response::from_websocket(client)?)
        } else {
            let (stream, body) = EventStream::open();
            (Sink::Stream(stream), Response::from_body(worker::ResponseBody::Stream(body))?)
        };
        self.hold(subscription, sink);
        self.keep_watch();
        Ok(response)
    }

    fn let_go(&self, socket: &WebSocket, code: u16) {
        if let Some(subscription) = subscription_of(socket) {
            self.held.borrow_mut().remove(&held::key(&subscription));
        }
        // It fails if the socket is closed already.
        let _ = socket.close(Some(code), Some(""));
    }

    /// The event's settings, as of `version` if the Directory can be reached.
    async fn event(&self, id: &EventId, version: Version) -> Result<Rc<Event>, Problem> {
        let known = || self.directory.last()?.event(id.as_str()).cloned();
        if !known().is_ok_and(|event| event.version >= version) {
            self.refresh_directory().await;
        }
        known()
    }

    async fn read_directory(&self, known: Option<Version>) -> Result<Reading, Problem> {
        if !matches!(self.directory.look_up(DIRECTORY_SHELF).await, Lookup::Ready(_)) {
            self.refresh_directory().await;
        }
        Ok(Reading::of(&self.directory.last()?, known, self.directory.age()))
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
