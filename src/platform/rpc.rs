//! Calls between the edge and the objects: JSON in, a JSON `Result` out, the protocol in the URL.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{AbortController, RequestInit};
use worker::Env;
use worker::worker_sys::DurableObjectNamespace;

use super::runtime::{settled, within};
use crate::engine::ids::EventId;
use crate::engine::message::PROTOCOL;
use crate::engine::problem::{Code, Problem};
use crate::engine::time::Millis;

#[derive(Clone, Copy)]
pub enum Object<'a> {
    Directory,
    DirectoryRelay(u32),
    Relay(&'a EventId, u32),
    Room(&'a EventId),
}

impl Object<'_> {
    /// An object's storage is found by its name, so these never change.
    fn binding_and_name(self) -> (&'static str, String) {
        match self {
            Self::Directory => ("DIRECTORY", "directory".into()),
            Self::DirectoryRelay(index) => ("RELAY", format!("/{index}")),
            Self::Relay(event, index) => ("RELAY", format!("{event}/{index}")),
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
        let (binding, name) = self.binding_and_name();
        let failed =
            |how: &str| Code::Unavailable.because(format!("the {} {how}", binding.to_lowercase()));
        let abort = AbortController::new()?;
        let exchange = async {
            let init = RequestInit::new();
            init.set_method("POST");
            init.set_body(&encode(message).into());
            init.set_signal(Some(&abort.signal()));
            let request = web_sys::Request::new_with_str_and_init(&url(), &init)?;
            let namespace: DurableObjectNamespace =
                js_sys::Reflect::get(env, &binding.into())?.unchecked_into();
            let response: web_sys::Response =
                settled(namespace.get_by_name(&name)?.fetch_with_request(&request)).await?;
            settled::<JsValue>(response.text()).await
        };
        let Some(text) = within(timeout, exchange).await else {
            abort.abort();
            return Err(failed("did not answer in time"));
        };
        let text = text.map_err(|_| failed("cannot be reached"))?.as_string().unwrap_or_default();
        serde_json::from_str(&text).map_err(|_| failed("gave an answer that cannot be read"))?
    }
}

/// Serves one call inside an object. `handle` ends with [`reply`].
pub async fn serve<M: DeserializeOwned>(
    mut request: worker::Request,
    handle: impl AsyncFnOnce(M) -> Result<String, Problem>,
) -> worker::Result<worker::Response> {
    let mismatch =
        || Code::Unavailable.because("an object is running other code; a deploy is under way");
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
