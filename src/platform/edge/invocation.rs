//! What the runtime hands to the Worker for one request.

use js_sys::{Promise, Reflect};
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use worker::Env;

use super::streaming;
use crate::engine::base::failure::Failure;
use crate::engine::base::json;
use crate::engine::base::time::Millis;
use crate::engine::edge::body_budget::BodyShare;
use crate::engine::edge::input::MAX_BODY_BYTES;
use crate::engine::edge::request::{RawRequest, Request};
use crate::platform::body;
use crate::platform::log::OrLog;
use crate::platform::runtime::{constant, settled, within};

pub struct Invocation {
    pub raw: web_sys::Request,
    pub request: Request,
    pub env: Env,
    pub context: Context,
    pub body_share: BodyShare,
}

impl Invocation {
    pub fn new(raw: web_sys::Request, env: Env, context: Context, body_share: BodyShare) -> Self {
        let request = Request::new(RuntimeRequest {
            headers: raw.headers().unchecked_into(),
            raw: Clone::clone(&raw),
        });
        Self { raw, request, env, context, body_share }
    }

    /// Reads the body as a JSON object.
    pub async fn body(&self) -> Result<Value, Failure> {
        // Most joins have none, and are spared a decoder and a stream.
        let is_empty = self.request.header("content-length").as_deref() == Some("0");
        let text = if is_empty { String::new() } else { self.text(MAX_BODY_BYTES).await? };
        Ok(json::object(&text)?)
    }

    pub async fn text(&self, limit: usize) -> Result<String, Failure> {
        body::text(&self.raw, limit, &self.body_share).await
    }

    /// Lets a form's upload finish, though it is not wanted. If that fails, the client has gone.
    pub async fn discard_body(&self) {
        if self.request.is_form() {
            let _ = settled::<JsValue>(Ok(streaming::discard_body(&self.raw))).await;
        }
    }

    /// Runs `work` beside the request, and on after its answer has gone.
    pub fn spawn(&self, work: impl Future<Output = ()> + 'static) -> Task {
        Task(self.outlive_client(future_to_promise(async move {
            work.await;
            Ok(JsValue::UNDEFINED)
        })))
    }

    /// Keeps a promise's work running if the client hangs up. It may be making a call for others, and
    /// its future would leak.
    pub fn outlive_client(&self, promise: Promise) -> Promise {
        self.context.wait_until(&promise).or_log("keeping a request alive");
        promise
    }
}

/// Work that goes on whether or not anyone waits for it.
pub struct Task(Promise);

impl Task {
    pub async fn wait_at_most(self, patience: Millis) {
        within(patience, settled::<JsValue>(Ok(self.0))).await;
    }
}

#[wasm_bindgen]
extern "C" {
    /// See `context.js`.
    pub type Context;

    #[wasm_bindgen(method, catch, js_name = waitUntil)]
    fn wait_until(this: &Context, work: &Promise) -> Result<(), JsValue>;

    #[wasm_bindgen(method)]
    pub fn forward(this: &Context, outgoing: &web_sys::Request) -> Promise;

    /// Unlike `web_sys`'s, it takes a name that has crossed into JavaScript already.
    pub type Headers;

    #[wasm_bindgen(method)]
    fn get(this: &Headers, name: &JsValue) -> Option<String>;

    #[wasm_bindgen(method, catch)]
    pub fn append(this: &Headers, name: &JsValue, value: &str) -> Result<(), JsValue>;
}

struct RuntimeRequest {
    raw: web_sys::Request,
    headers: Headers,
}

impl RawRequest for RuntimeRequest {
    fn method(&self) -> String {
        self.raw.method()
    }

    fn url(&self) -> String {
        self.raw.url()
    }

    fn header(&self, name: &str) -> Option<String> {
        self.headers.get(&constant(name))
    }

    fn bot_category(&self) -> Option<String> {
        self.detail("verifiedBotCategory")?.as_string()
    }

    fn asn(&self) -> Option<u32> {
        self.detail("asn")?.as_f64().map(|it| it as u32)
    }
}

impl RuntimeRequest {
    /// A field of `request.cf`.
    fn detail(&self, name: &str) -> Option<JsValue> {
        let details = Reflect::get(&self.raw, &constant("cf")).ok().filter(JsValue::is_object)?;
        Reflect::get(&details, &constant(name)).ok()
    }
}
