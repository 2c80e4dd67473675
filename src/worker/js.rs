//! What the rest of this folder needs in order to talk to JavaScript, and the functions that `js/` supplies.

use std::cell::RefCell;
use std::collections::BTreeMap;

use js_sys::{Function, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Request, Response, ResponseInit};

use crate::engine::base::Failure;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout, catch)]
    pub fn set_timeout(callback: &Function, delay: f64) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = clearTimeout)]
    pub fn clear_timeout(timer: &JsValue);

    #[wasm_bindgen(catch)]
    pub fn fetch(request: &Request) -> Result<Promise, JsValue>;

    /// A request's `context.js`, or an object's state.
    #[derive(Clone)]
    pub type Context;

    #[wasm_bindgen(method, catch, js_name = waitUntil)]
    pub fn wait_until(this: &Context, work: &Promise) -> Result<(), JsValue>;

    #[wasm_bindgen(method)]
    pub fn forward(this: &Context, outgoing: &Request) -> Promise;

    /// Unlike `web_sys`'s, it takes a name that has crossed into JavaScript already.
    pub type Headers;

    #[wasm_bindgen(method)]
    pub fn get(this: &Headers, name: &JsValue) -> Option<String>;

    #[wasm_bindgen(method, catch)]
    pub fn set(this: &Headers, name: &JsValue, value: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch)]
    pub fn append(this: &Headers, name: &JsValue, value: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch)]
    pub fn delete(this: &Headers, name: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(method, js_name = getSetCookie)]
    pub fn cookies(this: &Headers) -> Vec<String>;

    pub type PublicFile;

    #[wasm_bindgen(method)]
    pub fn text(this: &PublicFile) -> JsValue;

    #[wasm_bindgen(method, getter)]
    pub fn version(this: &PublicFile) -> String;

    /// What `js/numbers.js` makes.
    pub type Numbers;

    #[wasm_bindgen(method)]
    pub fn written(this: &Numbers, number: f64) -> String;

    #[wasm_bindgen(method, js_name = formOf)]
    pub fn form_of(this: &Numbers, count: f64) -> String;
}

// `js/entry.js` makes these global.
#[wasm_bindgen(js_namespace = anteroom)]
extern "C" {
    pub fn build() -> String;

    pub fn file(name: &str) -> Option<PublicFile>;

    pub fn numbers(tag: &str) -> Numbers;

    #[wasm_bindgen(js_name = runTemplate)]
    pub fn run_template(template: &str, context: Option<&str>) -> Promise;

    #[wasm_bindgen(js_name = readCache)]
    pub fn read_cache(url: &str, secret: Uint8Array) -> Promise;

    #[wasm_bindgen(js_name = writeCache)]
    pub fn write_cache(url: &str, secret: Uint8Array, text: &str) -> Promise;

    #[wasm_bindgen(js_name = discardBody)]
    pub fn discard_body(request: &Request) -> Promise;

    #[wasm_bindgen(js_name = stopReading)]
    pub fn stop_reading(reader: &JsValue, is_copy: bool);

    #[wasm_bindgen(js_name = headerNames)]
    pub fn header_names(headers: &Headers) -> String;

    #[wasm_bindgen(js_name = withHeaders)]
    pub fn with_headers(pending: &JsValue, init: &ResponseInit) -> JsValue;

    #[wasm_bindgen(catch, js_name = copyOf)]
    pub fn copy_of(response: &Response) -> Result<Response, JsValue>;

    #[wasm_bindgen(catch, js_name = withInHead)]
    pub fn with_in_head(response: &Response, html: &str) -> Result<Response, JsValue>;

    #[wasm_bindgen(js_name = awaitRelay)]
    pub fn await_relay(
        pending: &Promise,
        timeout: f64,
        request: &Request,
        env: &JsValue,
        context: &Context,
    ) -> JsValue;

    #[wasm_bindgen(js_name = awaitOrigin)]
    #[allow(clippy::too_many_arguments, reason = "an object would cost a call for each field")]
    pub fn await_origin(
        pending: &Promise,
        lookout_headers: &JsValue,
        lookout_status: u16,
        request: &Request,
        env: &JsValue,
        context: &Context,
        is_private: bool,
        event: &JsValue,
        id: u32,
        visitor: Option<u32>,
        sent_at: f64,
    ) -> JsValue;
}

/// Returns a string that crosses into JavaScript once, and not for every request. It is kept for good, so it must not
/// come from a request.
pub fn constant(text: &str) -> JsValue {
    thread_local! {
        static CROSSED: RefCell<BTreeMap<String, JsValue>> = RefCell::default();
    }
    let known = CROSSED.with_borrow(|crossed| crossed.get(text).cloned());
    known.unwrap_or_else(|| {
        CROSSED.with_borrow_mut(|crossed| crossed.entry(text.into()).or_insert(text.into()).clone())
    })
}

#[wasm_bindgen]
extern "C" {
    /// The binding of a class of Durable Objects.
    pub type Namespace;
    #[wasm_bindgen(method, catch)]
    pub fn jurisdiction(this: &Namespace, name: &str) -> Result<Namespace, JsValue>;
}

pub fn field(object: &JsValue, name: &str) -> Option<JsValue> {
    Reflect::get(object, &constant(name)).ok()
}

/// Awaits the result of a call to the runtime.
pub async fn settled<T: JsCast>(promise: Promise) -> Result<T, JsValue> {
    Ok(JsFuture::from(promise).await?.unchecked_into())
}

pub fn message_of(exception: &JsValue) -> String {
    let message = exception.dyn_ref::<js_sys::Error>().map(|error| String::from(error.message()));
    message.or_else(|| exception.as_string()).unwrap_or_default()
}

impl From<JsValue> for Failure {
    fn from(exception: JsValue) -> Self {
        Self::Runtime(message_of(&exception))
    }
}

impl From<worker::Error> for Failure {
    fn from(error: worker::Error) -> Self {
        Self::Runtime(error.to_string())
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        js_sys::Error::new(&failure.to_string()).into()
    }
}
