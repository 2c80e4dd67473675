//! The Notifier object: one [`Notifier`], and the sending of its webhooks.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::json;

use super::object::Object;
use super::store::{Store, no_values};
use crate::edge::http::Answer;
use crate::edge::upstream::{NotifierRequest, Stub, ToDirectory, ToNotifier, ToRoom};
use crate::engine::base::{EventId, Failure, Instant, Number, StorageError};
use crate::engine::notifier::{
    Attempt, Notifier, RETRY, SEND_TIMEOUT, Wave, WebhookRequest, next_wave_at,
};
use crate::engine::protocol::{OBJECT_TIMEOUT, RoomView};
use crate::host::log::OrLog;
use crate::host::{CallKind, Host, ObjectState, Wakeup};

pub struct NotifierObject<T> {
    store: Store<Notifier, T>,
    send_ended: Wakeup,
    wake_ups: Cell<u64>,
    looks_begun: Cell<u64>,
    /// The number of the latest look that the Room has answered.
    latest_answered: Cell<u64>,
}

impl<T: ObjectState> Object for NotifierObject<T> {
    type Message = ToNotifier;

    fn host(&self) -> &dyn Host {
        &*self.store.host
    }

    async fn answer(
        self: &Rc<Self>,
        ToNotifier(event, request): ToNotifier,
        _: CallKind,
    ) -> Result<Answer, Failure> {
        let started = || self.store.or_start(|| Notifier::new(event.clone()));
        Ok(match request {
            NotifierRequest::Erase(_, reply) if self.store.is_empty()? => reply.with(()),
            NotifierRequest::Erase(member, reply) => reply
                .with(self.store.run(|notifier, table, _| notifier.erase(&member, table)).await?),
            // It looks at once, so that it sees both of two changes in quick succession.
            NotifierRequest::Look(reply) => {
                let store = started()?;
                self.look().await?;
                if !store.is_empty()? {
                    store.ring_by(self.host().now()).await?;
                }
                reply.with(())
            }
            NotifierRequest::Contacts(requests, reply) => reply.with(
                started()?
                    .run(|notifier, table, now| notifier.handle(&requests, table, now))
                    .await?,
            ),
            NotifierRequest::Test(act, reply) => {
                let test = |notifier: &mut Notifier, _: &T, now| Ok(notifier.send_test(now));
                reply.with(started()?.run_for(Some(act), no_values, test).await?)
            }
            NotifierRequest::Retry(id, act, reply) => reply.with(
                started()?
                    .run_for(Some(act), no_values, |notifier, table, now| {
                        notifier.retry(&id, table, now)
                    })
                    .await?,
            ),
            NotifierRequest::Resume(act, reply) => {
                let watch =
                    |notifier: &Notifier, _: &T, _| Ok(json!({ "offSince": notifier.off_since() }));
                let resume = |notifier: &mut Notifier, _: &T, now| Ok(notifier.resume(now));
                reply.with(started()?.run_for(Some(act), watch, resume).await?)
            }
            NotifierRequest::List(reply) => {
                let store = started()?;
                let rows_read = store.table.rows_read();
                let mut list = store.read(|notifier, table, now| Ok(notifier.list(table, now)?))?;
                list["wakeUps"] = json!(self.wake_ups.get());
                list["rowsRead"] = json!(rows_read);
                reply.with(list)
            }
        })
    }

    async fn wake(self: &Rc<Self>) -> Result<(), Failure> {
        self.store.begin_alarm().await;
        self.wake_ups.update(|count| count + 1);
        match self.send_what_is_due().await.or_log(self.host(), "sending webhooks") {
            Some(()) => Ok(()),
            None => self.store.ring_by(self.host().now() + RETRY).await,
        }
    }
}

impl<T: ObjectState> NotifierObject<T> {
    pub fn start(host: Rc<dyn Host>, state: T) -> Rc<Self> {
        let (send_ended, wake_ups, looks_begun, latest_answered) = Default::default();
        let store = Store::new(host, state);
        Rc::new(Self { store, send_ended, wake_ups, looks_begun, latest_answered })
    }

    /// Looks at the Room, and returns when to look next. With no webhook left, the object deletes itself.
    ///
    /// Looks can overlap, and their answers come in any order. So an answer is dropped if a later look has had its own,
    /// and one that finds a webhook starts the Notifier again if an earlier one has just deleted it.
    async fn look(&self) -> Result<Option<Instant>, Failure> {
        let Some(event) = self.event()? else { return Ok(None) };
        self.looks_begun.update(|count| count + 1);
        let number = self.looks_begun.get();
        let view = self.inspect(&event, Vec::new()).await?;
        self.latest_answered.update(|latest| latest.max(number));
        let is_latest = || self.latest_answered.get() == number;
        match view.filter(|_| is_latest()) {
            Some(view) => {
                let store = self.store.or_start(|| Notifier::new(event))?;
                store.run(|notifier, table, now| notifier.look(&view, table, now)).await.map(Some)
            }
            None => {
                self.store.delete_if(|notifier| notifier.is_some() && is_latest()).await?;
                Ok(None)
            }
        }
    }

    async fn send_what_is_due(self: &Rc<Self>) -> Result<(), Failure> {
        let host = self.host();
        let Some(next_look) = self.look().await? else { return Ok(()) };
        for sent in 1.. {
            if self.store.peek(|notifier| notifier.has_free_connection())? == Some(false) {
                self.send_ended.sleep(host, Some(SEND_TIMEOUT)).await;
            }
            let began = host.now();
            let Some(wave) = Wave::due(&self.store.table, began)? else { break };
            self.send(wave).await?;
            let Some(next) = next_wave_at(sent, began, next_look, host.now()) else { break };
            host.sleep(next - host.now()).await;
        }
        self.store.run(|notifier, table, now| notifier.sleep(next_look, table, now)).await
    }

    /// Starts a wave's requests, which outlive the alarm.
    async fn send(self: &Rc<Self>, wave: Wave) -> Result<(), Failure> {
        let Some(event) = self.event()? else { return Ok(()) };
        let Some(view) = self.inspect(&event, wave.visitors()).await? else { return Ok(()) };
        for (delivery, request) in
            self.store.run(|notifier, table, now| notifier.prepare(wave, &view, table, now)).await?
        {
            let object = self.clone();
            self.host().spawn(Box::pin(async move {
                let host = object.host();
                let attempt = post(host, &request).await;
                // The event may have been deleted meanwhile.
                if object.store.is_empty() != Ok(true) {
                    let recorded = object.store.run(|notifier, _, now| {
                        Ok(notifier.record(delivery, attempt, now, &mut host.rng()))
                    });
                    recorded.await.or_log(host, "recording a webhook's answer");
                }
                object.send_ended.ring();
            }));
        }
        Ok(())
    }

    /// Returns the event's id, or `None` if the Notifier has been deleted.
    fn event(&self) -> Result<Option<EventId>, StorageError> {
        self.store.peek(|notifier| notifier.event().clone())
    }

    /// Asks the Room about these visitors. Returns `None` if the event or its webhook is gone.
    async fn inspect(
        &self,
        event: &EventId,
        visitors: Vec<Number>,
    ) -> Result<Option<RoomView>, Failure> {
        let off_since = self.store.peek(|notifier| notifier.off_since())?.flatten();
        let view = Stub::room(event)
            .call(self.host(), |reply| ToRoom::Inspect(off_since, visitors, reply), OBJECT_TIMEOUT)
            .await?;
        if view.is_none() {
            // The Room of another jurisdiction is empty too. If `JURISDICTION` has changed, the Directory refuses this.
            let message = |reply| ToDirectory::Event(event.clone(), reply);
            Stub::directory().call(self.host(), message, OBJECT_TIMEOUT).await?;
        }
        Ok(view.filter(|view| view.settings.webhook.is_some()))
    }
}

/// Sends one webhook. The answer's body is left unread, since it is of no use and could take for ever.
async fn post(host: &dyn Host, WebhookRequest { url, headers, body }: &WebhookRequest) -> Attempt {
    let exchange = async { host.post(url, headers, body)?.response().await };
    match host.within(SEND_TIMEOUT, exchange).await {
        Some(Ok(response)) => {
            let retry_after = response.header("retry-after");
            Attempt::Answered { status: response.status(), retry_after }
        }
        // The list of deliveries shows the failure. Its cause is not logged, as it may quote a secret URL.
        Some(Err(_)) => Attempt::Unreachable,
        None => Attempt::TimedOut,
    }
}
