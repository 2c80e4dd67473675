//! Calls between the edge and the objects: JSON in, and a JSON `Result` out.

use base64::prelude::{BASE64_STANDARD, Engine};
use js_sys::Promise;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{AbortController, ReadableStream, RequestInit};
use worker::Env;
use worker::worker_sys::DurableObjectNamespace;

use super::log;
use super::runtime::{constant, message_of, settled, text_of, within};
use super::secrets::location_hint;
use crate::engine::base::audit::Act;
use crate::engine::base::failure::{CallError, Failure};
use crate::engine::base::ids::{BoardId, EventId, Generation};
use crate::engine::base::json::to_json;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Millis;

use crate::engine::protocol::notifier::ToNotifier;
use crate::engine::protocol::timing::OPERATOR_TIMEOUT;
use crate::engine::settings::event::Event;

/// The last release's objects answer no other URL.
const URL: &str = "https://anteroom.internal/1";

const OPENING_HEADER: &str = "anteroom-opening";
const ACT_HEADER: &str = "anteroom-act";
const REFUSED: u16 = 503;

#[derive(Clone, Copy)]
pub enum Object<'a> {
    Board(&'a BoardId),
    BoardRelay(&'a BoardId, Generation, u32),
    CodeList(&'a EventId),
    Directory,
    DirectoryRelay(u32),
    Notifier(&'a EventId),
    Relay(&'a EventId, u32),
    Room(&'a EventId),
}

/// What a request made by [`Object::open`] carries besides its message.
pub enum Payload {
    Nothing,
    Upgrade,
    Body(Option<ReadableStream>),
}

impl Object<'_> {
    /// Where the object is. Its storage is found by these, so they never change.
    fn binding_and_name(self) -> (&'static str, String) {
        match self {
            Self::Board(board) => ("BOARD", board.to_string()),
            Self::BoardRelay(board, generation, index) => {
                ("BOARD_RELAY", format!("{board}/{}/{index}", generation.0))
            }
            Self::CodeList(event) => ("ROOM", format!("{event}/codes")),
            Self::Directory => ("DIRECTORY", "directory".into()),
            Self::DirectoryRelay(index) => ("RELAY", format!("/{index}")),
            Self::Relay(event, index) => ("RELAY", format!("{event}/{index}")),
            Self::Notifier(event) => ("NOTIFIER", event.to_string()),
            Self::Room(event) => ("ROOM", event.to_string()),
        }
    }

    /// Sends a message, and reads the answer. It never retries: an overloaded object needs fewer calls,
    /// and a visitor polls again anyway.
    pub async fn call<T: DeserializeOwned>(
        self,
        env: &Env,
        message: &impl Serialize,
        timeout: Millis,
    ) -> Result<T, Failure> {
        self.call_for(None, env, message, timeout).await
    }

    /// The same, on behalf of an operator. Their act goes in a header, which the last release's objects ignore.
    pub async fn call_for<T: DeserializeOwned>(
        self,
        act: Option<&Act>,
        env: &Env,
        message: &impl Serialize,
        timeout: Millis,
    ) -> Result<T, Failure> {
        let act = act.map(|it| BASE64_STANDARD.encode(to_json(it)));
        let header = act.as_deref().map(|it| (ACT_HEADER, it));
        let (init, abort) = (RequestInit::new(), AbortController::new()?);
        init.set_method("POST");
        init.set_body(&to_json(message).into());
        init.set_signal(Some(&abort.signal()));
        let exchange =
            async { text_of(settled(self.fetch(env, &init, header.as_slice())).await?).await };
        let text = self.in_time(timeout, exchange).await.inspect_err(|_| abort.abort())?;
        Ok(self.read::<Result<T, Problem>>(&text)??)
    }

    /// Sends a message, and returns the response unread, for passing on.
    pub async fn open(
        self,
        env: &Env,
        message: &impl Serialize,
        payload: Payload,
        timeout: Millis,
    ) -> Result<web_sys::Response, Failure> {
        let exchange = async {
            let response: web_sys::Response =
                settled(self.start_opening(env, message, payload)).await?;
            Ok(if response.status() == REFUSED {
                Err(text_of(response).await?)
            } else {
                Ok(response)
            })
        };
        self.in_time(timeout, exchange)
            .await?
            .or_else(|text| Err(self.read::<Problem>(&text)?.into()))
    }

    /// Like [`Self::open`], but the waiting, the timeout and any refusal are left to the caller.
    pub fn start_opening(
        self,
        env: &Env,
        message: &impl Serialize,
        payload: Payload,
    ) -> Result<Promise, JsValue> {
        // An upgrade has no body, so the message goes in a header.
        let (init, message) = (RequestInit::new(), BASE64_STANDARD.encode(to_json(message)));
        let mut headers = vec![(OPENING_HEADER, &*message)];
        match payload {
            Payload::Nothing => {}
            Payload::Upgrade => headers.push(("upgrade", "websocket")),
            Payload::Body(body) => {
                init.set_method("POST");
                init.set_body(&body.into());
            }
        }
        self.fetch(env, &init, &headers)
    }

    fn fetch(
        self,
        env: &Env,
        init: &RequestInit,
        headers: &[(&str, &str)],
    ) -> Result<Promise, JsValue> {
        let (binding, name) = self.binding_and_name();
        let request = web_sys::Request::new_with_str_and_init(URL, init)?;
        headers.iter().try_for_each(|(name, value)| request.headers().set(name, value))?;
        let namespace: DurableObjectNamespace =
            js_sys::Reflect::get(env, &binding.into())?.unchecked_into();
        let options = js_sys::Object::new();
        if let Ok(Some(region)) = location_hint(env) {
            js_sys::Reflect::set(&options, &constant("locationHint"), &constant(region))?;
        }
        namespace.get_by_name_with_options(&name, &options)?.fetch_with_request(&request)
    }

    async fn in_time<T>(
        self,
        timeout: Millis,
        exchange: impl Future<Output = Result<T, JsValue>>,
    ) -> Result<T, CallError> {
        let object = self.kind();
        let result = if timeout > 0 { within(timeout, exchange).await } else { None };
        let result = result.ok_or(CallError::TimedOut { object })?;
        result.map_err(|exception| CallError::Unreachable { object, cause: message_of(&exception) })
    }

    fn read<T: DeserializeOwned>(self, text: &str) -> Result<T, CallError> {
        serde_json::from_str(text)
            .map_err(|error| CallError::BadAnswer { object: self.kind(), cause: error.to_string() })
    }

    fn kind(self) -> &'static str {
        match self {
            Self::Board(_) => "board",
            Self::BoardRelay(..) => "board relay",
            Self::CodeList(_) => "list of codes",
            Self::Directory => "directory",
            Self::DirectoryRelay(_) | Self::Relay(..) => "relay",
            Self::Notifier(_) => "notifier",
            Self::Room(_) => "room",
        }
    }
}

/// Calls an event's Notifier, which only an event with a webhook has.
pub async fn call_notifier(
    env: &Env,
    event: &Event,
    message: ToNotifier,
    act: Option<&Act>,
) -> Result<Value, Failure> {
    let missing = || Code::NoWebhook.because("this event has no webhook");
    event.settings.webhook.as_ref().ok_or_else(missing)?;
    Object::Notifier(&event.id).call_for(act, env, &(&event.id, message), OPERATOR_TIMEOUT).await
}

/// The message of a request made by [`Object::open`]. `None` for any other request.
pub fn opening<M: DeserializeOwned>(request: &worker::Request) -> Option<Result<M, Problem>> {
    in_header(request, OPENING_HEADER)
}

/// The act of a call made by [`Object::call_for`].
pub fn act_of(request: &worker::Request) -> Option<Act> {
    in_header(request, ACT_HEADER)?.ok()
}

fn in_header<M: DeserializeOwned>(
    request: &worker::Request,
    name: &str,
) -> Option<Result<M, Problem>> {
    let header = request.headers().get(name).ok()??;
    let message = BASE64_STANDARD
        .decode(header)
        .ok()
        .and_then(|json| serde_json::from_str(str::from_utf8(&json).ok()?).ok());
    Some(message.ok_or_else(mismatch))
}

pub fn refuse_opening(failure: Failure) -> worker::Result<worker::Response> {
    Ok(worker::Response::ok(to_json(&for_caller(failure)))?.with_status(REFUSED))
}

/// Turns a failure into a problem, which is all that travels between objects, and logs its cause.
fn for_caller(failure: Failure) -> Problem {
    if !matches!(failure, Failure::Refused(_)) {
        log::failed("answering a call", &failure);
    }
    failure.to_problem()
}

fn mismatch() -> Problem {
    Code::Unavailable.because("an object is running other code; a deploy is under way")
}

/// Serves one call inside an object. `handle` ends with [`reply`].
pub async fn serve<M: DeserializeOwned>(
    mut request: worker::Request,
    handle: impl AsyncFnOnce(M) -> Result<String, Failure>,
) -> worker::Result<worker::Response> {
    let reply = async {
        let text = request.text().await?;
        handle(serde_json::from_str(&text).map_err(|_| mismatch())?).await
    };
    worker::Response::ok(
        reply.await.unwrap_or_else(|failure| to_json(&Err::<(), _>(for_caller(failure)))),
    )
}

pub fn reply(value: impl Serialize) -> Result<String, Failure> {
    Ok(to_json(&Ok::<_, ()>(value)))
}
