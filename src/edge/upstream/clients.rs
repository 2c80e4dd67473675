//! One isolate's, or one relay's, dealings with an event's objects and with the Directory. The engine's links make the
//! decisions, and these make the calls.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::calls::Stub;
use super::messages::ToDirectory;
use crate::engine::base::{CallError, Failure, Instant, Millis, SECOND, Version};
use crate::engine::protocol::{CatalogReply, CodeCheck, ContactRequest, Reply};
use crate::engine::relay::{CatalogLink, Link, Question, QuestionLink, RoomLink, Tier};
use crate::host::{Host, WaitingList, Wakeup};

/// Any request may be cancelled without notice, so no request waits for another for longer than this at a time.
pub const LOOK_AGAIN: Millis = SECOND / 2;

pub struct CatalogClient {
    pub link: RefCell<CatalogLink>,
    /// The requests that wait for a copy.
    pub waiting_list: WaitingList,
}

impl CatalogClient {
    pub fn new(tier: Tier) -> Self {
        Self { link: CatalogLink::new(tier).into(), waiting_list: WaitingList::default() }
    }

    /// Brings the copy up to date with `call`, which is given its version. If that fails, the copy stays, and ages.
    pub async fn read(
        &self,
        host: &dyn Host,
        call: impl AsyncFnOnce(Option<Version>) -> Result<CatalogReply, Failure>,
    ) -> Result<(), Failure> {
        let known = self.link.borrow().version();
        let sent_at = host.now();
        let land = |reply| self.link.borrow_mut().land(known, reply, sent_at, host.now());
        call(known).await.map(|reply| land(Some(reply))).inspect_err(|failure| {
            self.link.borrow_mut().note_failure(failure);
            land(None);
        })
    }

    /// Reads from the Directory itself.
    pub async fn read_directory(&self, host: &dyn Host, timeout: Millis) -> Result<(), Failure> {
        let call = async |known| {
            Stub::directory().call(host, |reply| ToDirectory::Read { known, reply }, timeout).await
        };
        self.read(host, call).await
    }
}

pub type RoomClient = Client<RoomLink<Rc<Waiter<Reply>>>>;
pub type QuestionClient<Q> = Client<QuestionLink<Rc<Waiter<Vec<<Q as Question>::Answer>>>, Q>>;

/// What an isolate or a relay keeps in order to call one event's objects.
pub struct EventClients {
    pub room: RoomClient,
    pub codes: QuestionClient<CodeCheck>,
    pub contacts: QuestionClient<ContactRequest>,
    /// The requests that wait for a snapshot.
    pub waiting_list: WaitingList,
}

impl EventClients {
    pub fn new(tier: Tier) -> Self {
        Self {
            room: Client { link: RoomLink::new(tier).into() },
            codes: Client { link: QuestionLink::new(tier).into() },
            contacts: Client { link: QuestionLink::new(tier).into() },
            waiting_list: WaitingList::default(),
        }
    }
}

/// Requests for one object wait here together, and one of them makes the call for all.
pub struct Client<L> {
    pub link: RefCell<L>,
}

pub struct Waiter<R> {
    wakeup: Wakeup,
    gives_up_at: Instant,
    is_sent: Cell<bool>,
    result: Cell<Option<Result<R, Failure>>>,
}

impl<R, L: Link<Waiter = Rc<Waiter<R>>, Reply = R>> Client<L> {
    /// Gets a request to the object. `call` is used only if it falls to this request to make the call.
    pub async fn ask(
        &self,
        host: &dyn Host,
        request: L::Request,
        call: impl AsyncFn(L::Request) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        let me = Rc::new(Waiter {
            wakeup: Wakeup::default(),
            gives_up_at: host.now() + self.link.borrow().tier().timeout() + SECOND,
            is_sent: Cell::new(false),
            result: Cell::new(None),
        });
        self.link.borrow_mut().push(me.clone(), request).map_err(|(_, problem)| problem)?;
        loop {
            if let Some(result) = me.result.take() {
                return result;
            }
            if host.now() >= me.gives_up_at {
                return Err(CallError::TimedOut { object: L::OBJECT }.into());
            }
            match self.time_to_lead(&me, host.now()) {
                0 => self.lead(host, &call).await,
                wait => me.wakeup.sleep(host, Some(wait.min(LOOK_AGAIN))).await,
            }
        }
    }

    /// Returns how long it is until this request should make the call. The first in line sleeps until the call is due,
    /// and anyone who finds it overdue makes it.
    fn time_to_lead(&self, me: &Rc<Waiter<R>>, now: Instant) -> Millis {
        let mut link = self.link.borrow_mut();
        link.abandon(|waiter| now >= waiter.gives_up_at);
        match link.next_call().filter(|_| !me.is_sent.get()) {
            Some((first, due)) if due <= now || Rc::ptr_eq(first, me) => due - now,
            _ => LOOK_AGAIN,
        }
    }

    async fn lead(&self, host: &dyn Host, call: impl AsyncFn(L::Request) -> Result<R, Failure>) {
        let (batch, sent) = self.link.borrow_mut().send(host.now());
        sent.waiters().for_each(|waiter| waiter.is_sent.set(true));
        let result = call(batch).await;

        let mut link = self.link.borrow_mut();
        for (waiter, result) in link.land(sent, result, host.now()) {
            waiter.result.set(Some(result));
            waiter.wakeup.ring();
        }
        if let Some((next, _)) = link.next_call() {
            next.wakeup.ring();
        }
    }
}

impl<Q: Question> QuestionClient<Q> {
    /// Gets questions to an object that is shared by this many relays. Their number sets how often each may call it.
    pub async fn ask_among(
        &self,
        host: &dyn Host,
        relays: u32,
        questions: Vec<Q>,
        call: impl AsyncFn(Vec<Q>) -> Result<Vec<Q::Answer>, Failure>,
    ) -> Result<Vec<Q::Answer>, Failure> {
        self.link.borrow_mut().relays = relays;
        self.ask(host, questions, call).await
    }
}
