//! The BoardRelay object. It stores nothing. It holds some of a board's viewers, and asks the Board once for all of them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::object::{Alarm, Object};
use crate::edge::http::{Answer, JSON};
use crate::edge::upstream::{Stub, ToBoard};
use crate::engine::base::{BoardId, Code, Failure, Generation, Problem};
use crate::engine::board::audience::Audience;
use crate::engine::protocol::{OBJECT_TIMEOUT, RELAY_NAP, ViewerRequest};
use crate::host::{CallKind, Closing, Host, ObjectState, Socket, Wakeup, log};

pub struct BoardRelayObject<T> {
    host: Rc<dyn Host>,
    state: T,
    alarm: Alarm,
    audience: RefCell<Audience<Viewer>>,
    /// Brings the next round forward for a newcomer.
    wakeup: Wakeup,
}

enum Viewer {
    Socket(Rc<dyn Socket>),
    Request(Rc<WaitingRequest>),
}

/// A plain request, asleep until there is an answer.
#[derive(Default)]
struct WaitingRequest {
    wakeup: Wakeup,
    answer: Cell<Option<Result<String, Problem>>>,
}

impl<T: ObjectState> Object for BoardRelayObject<T> {
    type Message = ViewerRequest;

    fn host(&self) -> &dyn Host {
        &*self.host
    }

    async fn answer(
        self: &Rc<Self>,
        viewing: ViewerRequest,
        _: CallKind,
    ) -> Result<Answer, Failure> {
        self.audience.borrow().check_space()?;
        if viewing.follows {
            let (socket, response) = self.state.accept_socket()?;
            let socket = Rc::<dyn Socket>::from(socket);
            socket.attach(&self.add(viewing, Viewer::Socket(socket.clone())).to_string())?;
            self.stay_awake().await?;
            return Ok(Answer::relayed(response));
        }
        let request = Rc::new(WaitingRequest::default());
        let id = self.add(viewing, Viewer::Request(request.clone()));
        request.wakeup.sleep(self.host(), Some(OBJECT_TIMEOUT)).await;
        self.audience.borrow_mut().remove(id);
        let unanswered = || Code::Unavailable.refuse("the board cannot be reached");
        Ok(Answer::text(JSON, request.answer.take().unwrap_or_else(unanswered)?))
    }

    /// The alarm's only purpose is to start an evicted relay, whose sockets would otherwise fall silent.
    async fn wake(self: &Rc<Self>) -> Result<(), Failure> {
        self.alarm.note_gone();
        let is_running = self.audience.borrow().is_running();
        if is_running { self.stay_awake().await } else { Ok(()) }
    }

    fn forget_socket(&self, attachment: &str) {
        if let Ok(id) = attachment.parse() {
            self.audience.borrow_mut().remove(id);
        }
    }
}

impl<T: ObjectState> BoardRelayObject<T> {
    pub fn start(host: Rc<dyn Host>, state: T) -> Rc<Self> {
        // What these were last told went with the old instance, so they need new snapshots.
        for socket in state.surviving_sockets() {
            socket.close(Closing::ComeBack);
        }
        let audience = Audience::new(host.rng().u32(..)).into();
        Rc::new(Self { host, state, alarm: Alarm::default(), audience, wakeup: Wakeup::default() })
    }

    async fn stay_awake(&self) -> Result<(), Failure> {
        Ok(self.alarm.ring_by(&self.state, self.host.now() + RELAY_NAP).await.map(drop)?)
    }

    /// Adds a viewer, and starts the rounds unless they are running. Returns the viewer's id.
    fn add(self: &Rc<Self>, viewing: ViewerRequest, viewer: Viewer) -> u32 {
        if self.audience.borrow_mut().start_rounds(self.host.now()) {
            let (relay, board, generation) =
                (self.clone(), viewing.board.clone(), viewing.generation);
            self.host.spawn(Box::pin(async move {
                while relay.run_round(&board, generation).await {
                    relay.pause().await;
                }
            }));
        }
        self.wakeup.ring();
        self.audience.borrow_mut().add(viewing, viewer)
    }

    /// Runs one round, and returns whether there was one to run.
    async fn run_round(&self, board: &BoardId, generation: Generation) -> bool {
        let Some((query, asked)) = self.audience.borrow_mut().begin_round(generation) else {
            return false;
        };
        let message = |reply| ToBoard::Look(query, reply);
        let view = Stub::board(board).call(self.host(), message, OBJECT_TIMEOUT).await;
        let now = self.host.now();
        let mut audience = self.audience.borrow_mut();
        match view {
            Ok(view) => {
                audience.hear(asked, view, now);
                audience.tell(now, Viewer::send).into_iter().for_each(Viewer::end);
            }
            Err(failure) => {
                log::failed(self.host(), "asking for a board's viewers", &failure);
                for viewer in audience.fail(failure.code(), now) {
                    viewer.fail(failure.to_problem());
                }
            }
        }
        true
    }

    async fn pause(&self) {
        let shortest = self.audience.borrow().shortest_pause();
        self.host.sleep(shortest).await;
        let further = self.audience.borrow().further_pause();
        if further.is_some() {
            self.wakeup.sleep(self.host(), further).await;
        }
    }
}

impl Viewer {
    fn send(&self, text: &str) -> bool {
        match self {
            Self::Socket(socket) => socket.send(text),
            Self::Request(request) => {
                request.answer.set(Some(Ok(text.into())));
                true
            }
        }
    }

    fn fail(self, problem: Problem) {
        if let Self::Request(request) = &self {
            request.answer.set(Some(Err(problem)));
        }
        self.end();
    }

    fn end(self) {
        match self {
            Self::Socket(socket) => socket.close(Closing::ComeBack),
            Self::Request(request) => request.wakeup.ring(),
        }
    }
}
