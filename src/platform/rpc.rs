//! Calls between the edge and the objects: JSON in, a JSON `Result` out, the protocol in the URL.

use base64::prelude::{BASE64_STANDARD, Engine};
use js_sys::Promise;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{AbortController, ReadableStream, RequestInit};
use worker::Env;
use worker::worker_sys::DurableObjectNamespace;

use super::runtime::{settled, within};
use crate::engine::base::ids::{BoardId, EventId, Generation};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Millis;
use crate::engine::protocol::PROTOCOL;

const OPENING_HEADER: &str = "anteroom-opening";
const REFUSED: u16 = 503;

#[derive(Clone, Copy)]
pub enum Object<'a> {
    Board(&'a BoardId),
    BoardRelay(&'a BoardId, Generation, u32),
    Directory,
    DirectoryRelay(u32),
    Notifier(&'a EventId),
    Relay(&'a EventId, u32),
    Room(&'a EventId),
}

/// What a request made by [`Object::open`] carries besides its message.
pub enum Load {
    Nothing,
    Upgrade,
    Body(Option<ReadableStream>),
}

impl Object<'_> {
    /// An object's storage is found by its name, so these never change.
    fn binding_and_name(self) -> (&'static str, String) {
        match self {
            Self::Board(board) => ("BOARD", board.to_string()),
            Self::BoardRelay(board, life, index) => {
                ("BOARD_RELAY", format!("{board}/{}/{index}", life.0))
            }
            Self::Directory => ("DIRECTORY", "directory".into()),
            Self::DirectoryRelay(index) => ("RELAY", format!("/{index}")),
            Self::Relay(event, index) => ("RELAY", format!("{event}/{index}")),
            Self::Notifier(event) => ("NOTIFIER", event.to_string()),
            Self::Room(event) => ("ROOM", event.to_string()),
        }
    }

    /// Never retried here: an overloaded object needs fewer calls, and a visitor polls again anyway.
    pub async fn call<T: DeserializeOwned>(
        self,
        env: &Env,
        message: &impl Serialize,
        timeout: Millis,
    ) -> Result<T, Problem> {
        let (init, abort) = (RequestInit::new(), AbortController::new()?);
        init.set_method("POST");
        init.set_body(&encode(message).into());
        init.set_signal(Some(&abort.signal()));
        let exchange = async { text_of(settled(self.fetch(env, &init, &[])).await?).await };
        let text = self.in_time(timeout, exchange).await.inspect_err(|_| abort.abort())?;
        serde_json::from_str(&text)
            .map_err(|_| self.failed("gave an answer that cannot be read"))?
    }

    /// For a response that is passed on unread. An upgrade has no body, so the message goes in a header.
    pub async fn open(
        self,
        env: &Env,
        message: &impl Serialize,
        load: Load,
        timeout: Millis,
    ) -> Result<web_sys::Response, Problem> {
        let (init, message) = (RequestInit::new(), BASE64_STANDARD.encode(encode(message)));
        let mut headers = vec![(OPENING_HEADER, &*message)];
        match load {
            Load::Nothing => {}
            Load::Upgrade => headers.push(("upgrade", "websocket")),
            Load::Body(body) => {
                init.set_method("POST");
                init.set_body(&body.into());
            }
        }
        let exchange = async {
            let response: web_sys::Response = settled(self.fetch(env, &init, &headers)).await?;
            Ok(if response.status() == REFUSED {
                Err(text_of(response).await?)
            } else {
                Ok(response)
            })
        };
        self.in_time(timeout, exchange).await?.map_err(|text| {
            serde_json::from_str(&text).unwrap_or_else(|_| self.failed("refused a connection"))
        })
    }

    /// Like [`Self::open`], but the waiting, the timeout and any refusal are left to the caller.
    pub fn hand_over(self, env: &Env, message: &impl Serialize) -> Result<Promise, JsValue> {
        let message = BASE64_STANDARD.encode(encode(message));
        self.fetch(env, &RequestInit::new(), &[(OPENING_HEADER, &message)])
    }

    fn fetch(
        self,
        env: &Env,
        init: &RequestInit,
        headers: &[(&str, &str)],
    ) -> Result<Promise, JsValue> {
        let (binding, name) = self.binding_and_name();
        let request = web_sys::Request::new_with_str_and_init(&url(), init)?;
        headers.iter().try_for_each(|(name, value)| request.headers().set(name, value))?;
        let namespace: DurableObjectNamespace =
            js_sys::Reflect::get(env, &binding.into())?.unchecked_into();
        namespace.get_by_name(&name)?.fetch_with_request(&request)
    }

    async fn in_time<T>(
        self,
        timeout: Millis,
        exchange: impl Future<Output = Result<T, JsValue>>,
    ) -> Result<T, Problem> {
        let result = within(timeout, exchange).await;
        result
            .ok_or_else(|| self.failed("did not answer in time"))?
            .map_err(|_| self.failed("cannot be reached"))
    }

    fn failed(self, how: &str) -> Problem {
        let kind = self.binding_and_name().0.to_lowercase().replace('_', " ");
        Code::Unavailable.because(format!("the {kind} {how}"))
    }
}

async fn text_of(response: web_sys::Response) -> Result<String, JsValue> {
    Ok(settled::<JsValue>(response.text()).await?.as_string().unwrap_or_default())
}

/// The message of a request made by [`Object::open`]. `None` for any other request.
pub fn opening<M: DeserializeOwned>(request: &worker::Request) -> Option<Result<M, Problem>> {
    let header = request.headers().get(OPENING_HEADER).ok()??;
    let message = BASE64_STANDARD
        .decode(header)
        .ok()
        .and_then(|json| serde_json::from_str(str::from_utf8(&json).ok()?).ok());
    Some(message.filter(|_| request.inner().url() == url()).ok_or_else(mismatch))
}

pub fn refuse_opening(problem: Problem) -> worker::Result<worker::Response> {
    Ok(worker::Response::ok(encode(&problem))?.with_status(REFUSED))
}

fn mismatch() -> Problem {
    Code::Unavailable.because("an object is running other code; a deploy is under way")
}

/// Serves one call inside an object. `handle` ends with [`reply`].
pub async fn serve<M: DeserializeOwned>(
    mut request: worker::Request,
    handle: impl AsyncFnOnce(M) -> Result<String, Problem>,
) -> worker::Result<worker::Response> {
    let reply = async {
        let text = request.text().await?;
        if request.inner().url() != url() {
            return Err(mismatch());
        }
        handle(serde_json::from_str(&text).map_err(|_| mismatch())?).await
    };
    worker::Response::ok(reply.await.unwrap_or_else(|problem| encode(&Err::<(), _>(problem))))
}

pub fn reply(value: impl Serialize) -> Result<String, Problem> {
    Ok(encode(&Ok::<_, ()>(value)))
}

fn encode(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn url() -> String {
    format!("https://anteroom.internal/{PROTOCOL}")
}
