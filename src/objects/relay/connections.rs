//! A relay's long polls, streams and sockets. In each round it asks the Room about all of them at once, and writes to
//! those who have news. The engine's [`HeldConnections`] decides what that news is.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::upstream::Upstream;
use crate::edge::http::{Answer, cookies};
use crate::edge::secrets::Secrets;
use crate::engine::base::json::to_json;
use crate::engine::base::{Failure, Instant, Millis, Problem, SECOND};
use crate::engine::protocol::{Batch, RELAY_NAP, Reply, Site, Snapshot, Subscription, Transport};
use crate::engine::relay::{
    Connection, ConnectionKey, HeldConnection, HeldConnections, News, Round, SHARE_OF_UNREAD_BYTES,
    key_of,
};
use crate::engine::settings::Event;
use crate::engine::standing::{Recipient, Standing};
use crate::host::log::OrLog;
use crate::host::{Closing, Host, ObjectState, Socket, TextStream, Wakeup};
use crate::objects::object::Alarm;

/// What has been written goes out only when the relay pauses, which it does after this many visitors.
const TOLD_AT_ONCE: u32 = 32;

/// How long a finished connection stays open, for each that finished with it.
const LINGER_EACH: Millis = 4;

/// A stream that is this many messages behind is not being read, and is dropped.
const MAX_UNREAD: u32 = 16;

pub struct Connections<T> {
    upstream: Rc<Upstream<T>>,
    alarm: Alarm,
    secrets: Result<Secrets, Problem>,
    held: RefCell<HeldConnections<Sink>>,
}

/// The relay's end of a connection. Sending never waits, so no client can delay another.
enum Sink {
    LongPoll(Rc<WaitingRequest>),
    Stream(Box<dyn TextStream>),
    Socket(Box<dyn Socket>),
}

/// A long poll's request. It is asleep, and answers with `standing` when it wakes.
#[derive(Default)]
struct WaitingRequest {
    wakeup: Wakeup,
    standing: Cell<Option<Box<Standing>>>,
}

impl<T: ObjectState> Connections<T> {
    /// Takes up the sockets that have lasted through hibernation. Each carries its subscription.
    pub fn start(upstream: Rc<Upstream<T>>) -> Rc<Self> {
        let host = upstream.host.clone();
        let held = HeldConnections::new(host.rng().u32(..)).into();
        let connections =
            Self { upstream, alarm: Alarm::default(), secrets: Secrets::read(&*host), held };
        for socket in connections.upstream.state.surviving_sockets() {
            match socket.attachment().and_then(|text| serde_json::from_str(&text).ok()) {
                Some(subscription) => connections
                    .add(HeldConnection::new(subscription, host.now()), Sink::Socket(socket)),
                None => socket.close(Closing::ComeBack),
            }
        }
        Rc::new(connections)
    }

    pub async fn open(
        self: &Rc<Self>,
        subscription: Subscription,
        transport: Transport,
    ) -> Result<Answer, Failure> {
        self.upstream.room.link.borrow_mut().note_call();
        self.held.borrow().check_space(&subscription)?;
        let (sink, response) = match transport {
            Transport::LongPoll { wait, site } => {
                return self.long_poll(subscription, wait, site).await;
            }
            Transport::Stream => {
                let (stream, response) = self.upstream.state.open_stream()?;
                // The delay varies, so that streams that are cut together do not come back together.
                stream.write(&format!("retry: {}\n\n", self.host().rng().u32(1_000..5_000)));
                (Sink::Stream(stream), response)
            }
            Transport::Socket => {
                let (socket, response) = self.upstream.state.accept_socket()?;
                socket.attach(&to_json(&subscription))?;
                (Sink::Socket(socket), response)
            }
        };
        self.add(HeldConnection::new(subscription, self.host().now()), sink);
        self.start_rounds();
        Ok(Answer::relayed(response))
    }

    /// The alarm starts the rounds again after hibernation or an eviction.
    pub fn wake(self: &Rc<Self>) {
        self.alarm.note_gone();
        self.start_rounds();
    }

    pub fn forget_socket(&self, attachment: &str) {
        if let Ok(subscription) = serde_json::from_str(attachment) {
            self.held.borrow_mut().remove(key_of(&subscription));
        }
    }

    /// Sleeps among the held connections, and then answers the visitor. The rounds keep its time, since a timer of its
    /// own would add a tenth to the cost of answering it.
    async fn long_poll(
        self: &Rc<Self>,
        subscription: Subscription,
        wait: Millis,
        site: Site,
    ) -> Result<Answer, Failure> {
        let request = Rc::new(WaitingRequest::default());
        self.add(
            HeldConnection::for_one_answer(subscription, wait, self.host().now()),
            Sink::LongPoll(request.clone()),
        );
        self.start_rounds();
        request.wakeup.sleep(self.host(), None).await;

        let event = self.upstream.last_event()?;
        let standing = request.standing.take().ok_or_else(Problem::room_unreachable)?;
        let standing = standing.after_long_poll(event.settings.poll, &mut self.host().rng());
        let keys = &self.secrets()?.keys;
        let cookies = cookies::of_standing(&standing, &event, keys, &site.host, site.is_https);
        Ok(Answer::json(&standing).cookies(cookies))
    }

    fn host(&self) -> &dyn Host {
        &*self.upstream.host
    }

    fn secrets(&self) -> Result<&Secrets, Problem> {
        self.secrets.as_ref().map_err(Problem::clone)
    }

    fn add(&self, held: HeldConnection, sink: Sink) {
        self.upstream.room.link.borrow_mut().set_up(held.subscription.setup, self.host().now());
        self.held.borrow_mut().add(held, sink);
    }

    /// Starts the rounds, unless they are running.
    fn start_rounds(self: &Rc<Self>) {
        let must_run = self.held.borrow_mut().start_rounds(self.host().now());
        let this = self.clone();
        self.host().spawn(Box::pin(async move {
            let host = this.host();
            if !this.held.borrow().is_empty() {
                let set = this.alarm.ring_by(&this.upstream.state, host.now() + RELAY_NAP).await;
                set.or_log(host, "setting a relay's alarm");
            }
            while must_run && let Some(next) = this.run_round().await {
                if next > host.now() {
                    host.sleep(next - host.now()).await;
                }
            }
        }));
    }

    /// Runs one round, and returns when the next is due, if there is to be one.
    async fn run_round(&self) -> Option<Instant> {
        let host = self.host();
        let known = self.upstream.room.link.borrow().recent_snapshot(host.now());
        let (round, batch) = self.held.borrow_mut().begin_round(known.as_deref(), host.now())?;
        if let Some(snapshot) =
            self.ask_and_tell(&round, batch).await.or_log(host, "asking for held connections")
        {
            return self.held.borrow_mut().end_round(round, &snapshot, host.now());
        }
        let (next, dropped) = self.held.borrow_mut().fail_round(round, host.now());
        dropped.into_iter().for_each(|sink| sink.close(Closing::ComeBack));
        Some(next)
    }

    async fn ask_and_tell(&self, round: &Round, batch: Batch) -> Result<Rc<Snapshot>, Failure> {
        let Reply { outcomes, snapshot, .. } = self.upstream.ask_room(round.event(), batch).await?;
        self.held.borrow_mut().hear(round, outcomes, self.host().now());
        let event = self.upstream.event(round.event(), snapshot.version).await?;
        let all_news = self.held.borrow_mut().news(&snapshot, self.host().now());

        let mut finished = Vec::new();
        for (told, (key, news)) in (1..).zip(all_news) {
            let stays_open = self.tell(key, news, &event, &snapshot).await;
            match (!stays_open).then(|| self.held.borrow_mut().remove(key)).flatten() {
                Some(sink @ Sink::LongPoll(_)) => sink.close(Closing::Done),
                Some(sink) if news == News::Final => finished.push(sink),
                Some(sink) => sink.close(Closing::ComeBack),
                None => {}
            }
            if told % TOLD_AT_ONCE == 0 {
                self.host().sleep(1).await;
            }
        }
        // Closing costs as much as telling, so it waits until everyone has been told.
        if !finished.is_empty() {
            let host = self.upstream.host.clone();
            self.host().spawn(Box::pin(async move {
                host.sleep((finished.len() as Millis * LINGER_EACH).min(SECOND)).await;
                finished.into_iter().for_each(|sink| sink.close(Closing::Done));
            }));
        }
        Ok(snapshot)
    }

    /// Writes to one visitor, and returns whether their connection stays open.
    async fn tell(
        &self,
        key: ConnectionKey,
        news: News,
        event: &Event,
        snapshot: &Rc<Snapshot>,
    ) -> bool {
        let host = self.host();
        let (draft, recipient) = match (self.held.borrow().get(key), news) {
            (None, _) | (_, News::Recycle) => return false,
            (Some((_, Sink::Stream(stream))), News::Heartbeat) => return stream.write(":\n\n"),
            (Some((held, _)), _) => (
                held.draft(snapshot, &mut host.rng()),
                Recipient::of_subscription(&held.subscription),
            ),
        };
        let sign = async |claims: &_| self.secrets()?.sign(host, claims).await;
        let standing = async { draft?.finish(recipient, event, host.now(), sign).await };
        let Some(standing) = standing.await.or_log(host, "writing to a held connection") else {
            return false;
        };
        self.held.borrow().get(key).is_some_and(|(_, sink)| sink.send(standing))
            && news != News::Final
    }
}

impl Sink {
    /// Sends a standing, and returns whether the connection is good for another.
    fn send(&self, standing: Standing) -> bool {
        match self {
            Self::LongPoll(request) => {
                request.standing.set(Some(Box::new(standing)));
                false
            }
            Self::Stream(stream) => {
                !self.is_lost()
                    && stream.write(&format!(
                        "id: {}\ndata: {}\n\n",
                        standing.revision.0,
                        to_json(&standing)
                    ))
            }
            Self::Socket(socket) => socket.send(&to_json(&standing)),
        }
    }

    fn close(self, reason: Closing) {
        match &self {
            Self::LongPoll(request) => request.wakeup.ring(),
            Self::Stream(stream) => {
                // A visitor who comes back is told how things stand then, so a backlog is not worth keeping for them.
                let has_backlog = stream.unread_bytes() > SHARE_OF_UNREAD_BYTES;
                stream.end(self.is_lost() || (has_backlog && reason == Closing::ComeBack));
            }
            Self::Socket(socket) => socket.close(reason),
        }
    }
}

impl Connection for Sink {
    fn survives_hibernation(&self) -> bool {
        matches!(self, Self::Socket(_))
    }

    fn is_lost(&self) -> bool {
        matches!(self, Self::Stream(stream) if stream.unread() >= MAX_UNREAD)
    }

    fn unread_bytes(&self) -> usize {
        if let Self::Stream(stream) = self { stream.unread_bytes() } else { 0 }
    }
}
