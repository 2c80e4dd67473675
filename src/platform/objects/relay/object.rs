//! The Relay object's entry points.

use std::rc::Rc;

use worker::{
    DurableObject, Env, Request, Response, State, WebSocket, WebSocketIncomingMessage,
    durable_object,
};

use super::connections::Connections;
use super::sink::{EventStream, Sink, WaitingRequest};
use super::upstream::Upstream;
use crate::engine::base::failure::Failure;
use crate::engine::base::json::to_json;
use crate::engine::base::problem::Problem;
use crate::engine::base::time::Millis;
use crate::engine::edge::cookies::handed_over;
use crate::engine::protocol::relay::{Site, Subscription, ToRelay, Transport};
use crate::engine::relay::held_connection::HeldConnection;
use crate::platform::objects::socket::{self, NORMAL_CLOSURE, UNSUPPORTED_DATA};
use crate::platform::rpc::{opening, refuse_opening, reply, serve};
use crate::platform::runtime::{now, rng};

#[durable_object]
pub struct RelayObject {
    upstream: Rc<Upstream>,
    connections: Rc<Connections>,
}

impl DurableObject for RelayObject {
    fn new(state: State, env: Env) -> Self {
        let upstream = Rc::new(Upstream::new(&state, env.clone()));
        let connections = Rc::new(Connections::new(state, &env, upstream.clone()));
        for socket in socket::surviving(&connections.state) {
            if let Some(subscription) = subscription_of(&socket) {
                connections.add(HeldConnection::new(subscription, now()), Sink::Socket(socket));
            }
        }
        Self { upstream, connections }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        if let Some(message) = opening(&request) {
            return async { self.open(message?).await }.await.or_else(refuse_opening);
        }
        Box::pin(serve(request, async |message| match message {
            ToRelay::Batch { event, setup, batch } => {
                self.upstream.set_up(setup);
                reply(self.upstream.answer(&event, batch).await?)
            }
            ToRelay::Directory(query) => reply(self.upstream.read_catalog(query).await?),
            ToRelay::CatchUp(version) => reply(self.upstream.catch_up(version).await?),
            ToRelay::Reports(items) => reply(self.upstream.reports(&items).await),
        }))
        .await
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.connections.alarm.note_gone();
        self.connections.start_rounds();
        Response::empty()
    }

    async fn websocket_message(
        &self,
        socket: WebSocket,
        _: WebSocketIncomingMessage,
    ) -> worker::Result<()> {
        self.let_go(&socket, UNSUPPORTED_DATA);
        Ok(())
    }

    async fn websocket_close(
        &self,
        socket: WebSocket,
        _: usize,
        _: String,
        _: bool,
    ) -> worker::Result<()> {
        self.let_go(&socket, NORMAL_CLOSURE);
        Ok(())
    }

    async fn websocket_error(&self, socket: WebSocket, _: worker::Error) -> worker::Result<()> {
        self.let_go(&socket, NORMAL_CLOSURE);
        Ok(())
    }
}

impl RelayObject {
    async fn open(
        &self,
        (subscription, transport): (Subscription, Transport),
    ) -> Result<Response, Failure> {
        self.connections.check_space(&subscription)?;
        let (sink, response) = match transport {
            Transport::LongPoll { wait, site } => {
                return self.long_poll(subscription, wait, site).await;
            }
            Transport::Stream => {
                let (stream, body) = EventStream::open();
                (Sink::Stream(stream), Response::from_body(worker::ResponseBody::Stream(body))?)
            }
            Transport::Socket => {
                let (socket, response) = socket::accept(&self.connections.state)?;
                socket.serialize_attachment(to_json(&subscription))?;
                (Sink::Socket(socket), response)
            }
        };
        self.connections.add(HeldConnection::new(subscription, now()), sink);
        self.connections.start_rounds();
        Ok(response)
    }

    /// Sleeps among the held connections, and then answers the visitor. The rounds keep its time,
    /// since a timer of its own would add a tenth to the cost of a release.
    async fn long_poll(
        &self,
        subscription: Subscription,
        wait: Millis,
        site: Site,
    ) -> Result<Response, Failure> {
        let (id, poll) = (subscription.event.clone(), Rc::new(WaitingRequest::default()));
        self.connections.add(
            HeldConnection::for_one_answer(subscription, wait, now()),
            Sink::LongPoll(poll.clone()),
        );
        self.connections.start_rounds();
        poll.wakeup.rung().await;

        let event = self.upstream.last_event(&id)?;
        let standing = poll.standing.take().ok_or_else(Problem::room_unreachable)?;
        let standing = standing.after_long_poll(event.settings.poll, &mut rng());
        let response = Response::from_json(&standing)?;
        response.headers().set("cache-control", "no-store")?;
        for cookie in handed_over(&standing, &event, &site.host, site.is_https) {
            response.headers().append("set-cookie", &cookie)?;
        }
        Ok(response)
    }

    fn let_go(&self, socket: &WebSocket, code: u16) {
        if let Some(subscription) = subscription_of(socket) {
            self.connections.remove(&subscription);
        }
        socket::close(socket, code);
    }
}

fn subscription_of(socket: &WebSocket) -> Option<Subscription> {
    serde_json::from_str(&socket.deserialize_attachment::<String>().ok()??).ok()
}
