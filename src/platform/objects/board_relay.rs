//! The BoardRelay object. It stores nothing: it holds some of a board's viewers, and asks the Board
//! once for all of them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use worker::{
    DurableObject, Env, Request, Response, State, WebSocket, WebSocketIncomingMessage,
    durable_object,
};

use super::socket::{self, NORMAL_CLOSURE, SERVICE_RESTART, UNSUPPORTED_DATA};
use super::store::Store;
use crate::engine::base::ids::{BoardId, Generation};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Millis;
use crate::engine::board::audience::{Audience, UPDATE_GAP, shortest_round};
use crate::engine::protocol::board::ToBoard;
use crate::engine::protocol::board_feed::ViewerRequest;
use crate::engine::protocol::timing::{OBJECT_TIMEOUT, RELAY_NAP, RELAY_PATIENCE};
use crate::platform::rpc::{Object, opening, refuse_opening};
use crate::platform::runtime::{Wakeup, now, rng, sleep};

#[durable_object]
pub struct BoardRelay(Rc<Inner>);

/// Shared with the task that runs the rounds, which outlives any one request.
struct Inner {
    env: Env,
    state: State,
    /// For its alarm only.
    store: Store,
    audience: RefCell<Audience<Link>>,
    is_running: Cell<bool>,
    shortest_round: Cell<Millis>,
    /// Brings the next round forward for a newcomer.
    wakeup: Wakeup,
}

enum Link {
    Socket(WebSocket),
    Reader(Rc<Reader>),
}

/// A plain request, asleep until there is an answer.
#[derive(Default)]
struct Reader {
    wakeup: Wakeup,
    answer: Cell<Option<Result<String, Problem>>>,
}

impl DurableObject for BoardRelay {
    fn new(state: State, env: Env) -> Self {
        // What they were last told went with the old instance, so they need new snapshots.
        socket::surviving(&state).for_each(|it| socket::close(&it, SERVICE_RESTART));
        let (store, audience) = (Store::new(state.storage()), Audience::new(rng().u32(..)).into());
        let (is_running, shortest_round, wakeup) = Default::default();
        Self(Rc::new(Inner { env, state, store, audience, is_running, shortest_round, wakeup }))
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        let viewing = opening(&request).ok_or("a board's relay takes only viewers")?;
        async { self.0.open(viewing?).await }.await.or_else(refuse_opening)
    }

    /// Its only purpose is to start an evicted relay, whose sockets would otherwise fall silent.
    async fn alarm(&self) -> worker::Result<Response> {
        self.0.store.alarm_rang();
        if self.0.is_running.get() {
            self.0.store.wake_by(now() + RELAY_NAP).await.map_err(|problem| problem.detail)?;
        }
        Response::empty()
    }

    async fn websocket_message(
        &self,
        socket: WebSocket,
        _: WebSocketIncomingMessage,
    ) -> worker::Result<()> {
        self.0.let_go(&socket, UNSUPPORTED_DATA)
    }

    async fn websocket_close(
        &self,
        socket: WebSocket,
        _: usize,
        _: String,
        _: bool,
    ) -> worker::Result<()> {
        self.0.let_go(&socket, NORMAL_CLOSURE)
    }

    async fn websocket_error(&self, socket: WebSocket, _: worker::Error) -> worker::Result<()> {
        self.0.let_go(&socket, NORMAL_CLOSURE)
    }
}

impl Inner {
    async fn open(self: &Rc<Self>, viewing: ViewerRequest) -> Result<Response, Problem> {
        self.audience.borrow().check_space()?;
        if viewing.follows {
            let (socket, response) = socket::accept(&self.state)?;
            socket.serialize_attachment(self.add(viewing, Link::Socket(socket.clone())))?;
            self.store.wake_by(now() + RELAY_NAP).await?;
            return Ok(response);
        }
        let reader = Rc::new(Reader::default());
        let id = self.add(viewing, Link::Reader(reader.clone()));
        reader.wakeup.sleep(OBJECT_TIMEOUT).await;
        self.audience.borrow_mut().remove(id);
        let unanswered = || Err(Code::Unavailable.because("the board cannot be reached"));
        Ok(Response::ok(reader.answer.take().unwrap_or_else(unanswered)?)?)
    }

    fn add(self: &Rc<Self>, viewing: ViewerRequest, link: Link) -> u32 {
        let (relay, board, generation) = (self.clone(), viewing.board.clone(), viewing.generation);
        if !self.is_running.replace(true) {
            self.state.wait_until(async move {
                relay.run_rounds(&board, generation).await;
                relay.is_running.set(false);
            });
        }
        self.shortest_round.set(shortest_round(viewing.relays));
        self.wakeup.ring();
        self.audience.borrow_mut().add(viewing, link)
    }

    async fn run_rounds(&self, board: &BoardId, generation: Generation) {
        let mut reached_at = now();
        while !self.audience.borrow().is_idle() {
            match self.round(board, generation).await {
                Ok(()) => reached_at = now(),
                Err(problem)
                    if problem.code == Code::Unavailable && now() - reached_at < RELAY_PATIENCE => {
                }
                Err(problem) => {
                    self.audience.borrow_mut().dismiss().for_each(|it| it.fail(&problem))
                }
            }
            sleep(self.shortest_round.get()).await;
            if !self.audience.borrow().is_anyone_waiting() {
                self.wakeup.sleep(UPDATE_GAP - self.shortest_round.get()).await;
            }
        }
    }

    async fn round(&self, board: &BoardId, generation: Generation) -> Result<(), Problem> {
        let (look, asked) = self.audience.borrow_mut().look(generation);
        let view =
            Object::Board(board).call(&self.env, &ToBoard::Look(look), OBJECT_TIMEOUT).await?;
        let mut audience = self.audience.borrow_mut();
        audience.see(asked, view);
        audience.tell(now(), Link::send).into_iter().for_each(Link::end);
        Ok(())
    }

    fn let_go(&self, socket: &WebSocket, code: u16) -> worker::Result<()> {
        socket::close(socket, code);
        socket
            .deserialize_attachment()?
            .into_iter()
            .for_each(|id| self.audience.borrow_mut().remove(id));
        Ok(())
    }
}

impl Link {
    fn send(&self, text: &str) -> bool {
        match self {
            Self::Socket(socket) => socket.send_with_str(text).is_ok(),
            Self::Reader(reader) => {
                reader.answer.set(Some(Ok(text.into())));
                true
            }
        }
    }

    fn fail(self, problem: &Problem) {
        if let Self::Reader(reader) = &self {
            reader.answer.set(Some(Err(problem.clone())));
        }
        self.end();
    }

    fn end(self) {
        match self {
            Self::Socket(socket) => socket::close(&socket, SERVICE_RESTART),
            Self::Reader(reader) => reader.wakeup.ring(),
        }
    }
}
