//! The Notifier object: one engine [`Notifier`](engine::notifier::Notifier), its alarm, and the sending.

use std::cell::{Cell, RefCell};

use futures_util::future::join_all;
use serde_json::json;
use wasm_bindgen::JsValue;
use web_sys::{AbortController, RequestInit, RequestRedirect};
use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::store::Store;
use crate::engine;
use crate::engine::base::ids::{EventId, Number};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::{Record, Table};
use crate::engine::base::time::{DAY, Instant, Millis, SECOND};
use crate::engine::notifier::{Attempt, Notice, WebhookRequest};
use crate::engine::protocol::notifier::ToNotifier;
use crate::engine::protocol::room::{RoomView, ToRoom};
use crate::engine::protocol::timing::OBJECT_TIMEOUT;
use crate::platform::rpc::{Object, reply, serve};
use crate::platform::runtime::{fetch, now, rng, settled, sleep, within};

/// The platform lets a Worker have six connections open at once.
const AT_ONCE: usize = 6;

/// Each wave is a Room call and six sends. With the look before them, that is within the 50
/// subrequests that the free plan allows an alarm.
const WAVES: usize = 6;

/// Keeps the Room calls to 25 a second, beside the relays' 250.
const WAVE_GAP: Millis = 40;

/// Most of these turn out to need no sending.
const CHECKED_AT_ONCE: usize = 100;

const SEND_TIMEOUT: Millis = 10 * SECOND;
const RETRY: Millis = 2 * SECOND;

#[durable_object(alarm)]
pub struct Notifier {
    env: Env,
    store: Store,
    /// With its row as stored. `None` until it is loaded, and again after a failure.
    notifier: RefCell<Option<(engine::notifier::Notifier, String)>>,
    wake_ups: Cell<u64>,
}

impl DurableObject for Notifier {
    fn new(state: State, env: Env) -> Self {
        Self {
            env,
            store: Store::new(state.storage()),
            notifier: RefCell::new(None),
            wake_ups: Cell::new(0),
        }
    }

    async fn fetch(&self, request: Request) -> worker::Result<Response> {
        serve(request, async |(event, message): (EventId, ToNotifier)| {
            if !self.load()? {
                self.notifier
                    .replace(Some((engine::notifier::Notifier::new(event), String::new())));
            }
            let (rows, mut delay) = (&self.store, 0);
            let answer = match message {
                // At once, so that of two changes in quick succession it sees both.
                ToNotifier::Look => self.look().await.map(|_| json!(null))?,
                ToNotifier::Remind(generation, number, contact) => {
                    delay = SECOND / 2;
                    self.run(|it| {
                        it.remind(generation, number, &contact, rows).map(|()| json!(null))
                    })?
                }
                ToNotifier::Test => {
                    json!({ "id": self.run(|it| Ok(it.queue(Notice::Test, now(), now())))? })
                }
                ToNotifier::Retry(id) => {
                    self.run(|it| it.retry(&id, rows, now()).map(|()| json!({ "id": id })))?
                }
                ToNotifier::List => {
                    let rows_read = rows.rows_read();
                    let mut list = self.run(|it| it.list(rows, now()))?;
                    (list["wakeUps"], list["rowsRead"]) =
                        (json!(self.wake_ups.get()), json!(rows_read));
                    return reply(list);
                }
            };
            self.store.wake_by(now() + delay).await?;
            reply(answer)
        })
        .await
    }

    async fn alarm(&self) -> worker::Result<Response> {
        self.store.alarm_rang();
        self.wake_ups.update(|count| count + 1);
        // The platform gives up on an alarm that fails six times, so a failure sets another.
        if let Some(at) = self.work().await.unwrap_or_else(|_| Some(now() + RETRY)) {
            self.store.wake_by(at.max(now() + WAVE_GAP)).await.map_err(|problem| problem.detail)?;
        }
        Response::empty()
    }
}

impl Notifier {
    /// Returns when to look next, or `None` if there is nothing left to look at.
    async fn look(&self) -> Result<Option<Instant>, Problem> {
        if !self.load()? {
            return Ok(None);
        }
        let Some(view) = self.inspect(Vec::new()).await? else {
            self.notifier.take();
            return self.store.destroy().await.map(|()| None);
        };
        self.run(|it| it.look(&view, &self.store, now())).map(Some)
    }

    /// Returns when to wake next.
    async fn work(&self) -> Result<Option<Instant>, Problem> {
        let Some(next_look) = self.look().await? else { return Ok(None) };
        for _ in 0..WAVES {
            let began = now();
            if !self.send_wave().await? || now() >= next_look + SECOND {
                break;
            }
            sleep(began + WAVE_GAP - now()).await;
        }
        let horizon = now() + 400 * DAY;
        let next_due = engine::notifier::Notifier::due(&self.store, horizon, 1)?
            .first()
            .map(|delivery| delivery.due);
        // An opening further off than this is looked at again in between.
        Ok(next_due
            .into_iter()
            .chain([next_look])
            .min()
            .filter(|at| at.0 < u64::MAX)
            .map(|at| at.min(horizon)))
    }

    /// Returns whether anything was due.
    async fn send_wave(&self) -> Result<bool, Problem> {
        let due = engine::notifier::Notifier::due(&self.store, now(), CHECKED_AT_ONCE)?;
        if due.is_empty() {
            return Ok(false);
        }
        let visitors = due.iter().filter_map(|delivery| delivery.notice.visitor()).collect();
        let Some(view) = self.inspect(visitors).await? else { return Ok(false) };
        let requests = self.run(|it| it.prepare(due, &view, &self.store, AT_ONCE, now()))?;
        let attempts = join_all(requests.iter().map(|(_, letter)| post(letter))).await;
        self.run(|it| {
            for ((delivery, _), attempt) in requests.into_iter().zip(attempts) {
                it.record(delivery, attempt, now(), &mut rng());
            }
            Ok(true)
        })
    }

    /// `None` if the event or its webhook is gone.
    async fn inspect(&self, visitors: Vec<Number>) -> Result<Option<RoomView>, Problem> {
        let event = self.run(|it| Ok(it.event.clone()))?;
        let view: Option<RoomView> = Object::Room(&event)
            .call(&self.env, &ToRoom::Inspect(visitors), OBJECT_TIMEOUT)
            .await?;
        Ok(view.filter(|view| view.event.settings.webhook.is_some()))
    }

    /// Returns whether there is a notifier here.
    fn load(&self) -> Result<bool, Problem> {
        let mut loaded = self.notifier.borrow_mut();
        if loaded.is_none()
            && let Some(record) =
                self.store.load()?.into_iter().find(|it| it.key == engine::notifier::Notifier::KEY)
        {
            *loaded = Some((record.read()?, record.value));
        }
        Ok(loaded.is_some())
    }

    fn run<T>(
        &self,
        command: impl FnOnce(&mut engine::notifier::Notifier) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        self.load()?;
        // Out of its cell while it is ahead of storage, so that a failure forgets it.
        let (mut notifier, stored) = self
            .notifier
            .take()
            .ok_or_else(|| Code::Unavailable.because("the notifier is not set up"))?;
        let result = command(&mut notifier)?;
        let (mut writes, row) =
            (notifier.take_writes(), serde_json::to_string(&notifier).unwrap_or_default());
        if row != stored || writes.delete_all {
            writes
                .put
                .push(Record { key: engine::notifier::Notifier::KEY.into(), value: row.clone() });
        }
        self.store.write(&writes)?;
        self.notifier.replace(Some((notifier, row)));
        Ok(result)
    }
}

async fn post(letter: &WebhookRequest) -> Attempt {
    let Ok(abort) = AbortController::new() else { return Attempt::Unreachable };
    let exchange = async {
        let init = RequestInit::new();
        init.set_method("POST");
        init.set_body(&letter.body.as_str().into());
        init.set_redirect(RequestRedirect::Manual);
        init.set_signal(Some(&abort.signal()));
        let request = web_sys::Request::new_with_str_and_init(&letter.url, &init)?;
        letter.headers.iter().try_for_each(|(name, value)| request.headers().set(name, value))?;
        let response: web_sys::Response = settled(fetch(&request)).await?;
        Ok::<_, JsValue>(Attempt::Answered {
            status: response.status(),
            retry_after: response.headers().get("retry-after")?,
        })
    };
    let attempt = within(SEND_TIMEOUT, exchange).await;
    // The answer's body is of no use, and reading it could take for ever.
    abort.abort();
    attempt.map_or(Attempt::TimedOut, |attempt| attempt.unwrap_or(Attempt::Unreachable))
}
