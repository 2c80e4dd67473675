//! The Wasm module that is the shell of every Durable Object. Only an isolate that holds an object loads it.

#![cfg(target_arch = "wasm32")]

use std::rc::Rc;

use anteroom::host::{Call, CallKind, Closing, Host};
use anteroom::objects::{self, Residents, Running};
use anteroom::worker::host::{CALL_URL, MESSAGE_HEADER, Runtime};
use anteroom::worker::http::{RuntimeBody, response_of};
use anteroom::worker::js::{Context, settled};
use anteroom::worker::sql_table::SqlTable;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::FutureExt;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::Request;
use worker::WebSocket;
use worker::worker_sys::DurableObjectState;

thread_local! {
    static RESIDENTS: Residents = Residents::default();
}

/// An object of any class. `entry.js` exports it under the name of each.
///
/// The runtime may keep this long after an eviction, so the object's instance is kept among the [`Residents`].
#[wasm_bindgen]
pub struct AnyObject {
    class: String,
    id: String,
    host: Rc<Runtime>,
}

#[wasm_bindgen]
impl AnyObject {
    #[wasm_bindgen(constructor)]
    pub fn new(class: String, id: String, state: Context, env: JsValue) -> Self {
        RESIDENTS.with(|residents| residents.note_evicted(&id));
        Self { class, id, host: Rc::new(Runtime { env, context: state, leaves_timers_of: 0 }) }
    }

    fn instance(&self) -> Result<Rc<dyn Running>, JsValue> {
        let start = || {
            let state: DurableObjectState = self.host.context.clone().unchecked_into();
            objects::start(&self.class, self.host.clone(), SqlTable::new(state.into()))
        };
        let instance = RESIDENTS.with(|all| all.instance(&self.id, self.host.now(), start));
        Ok(instance.ok_or("there is no such class")?)
    }

    pub fn fetch(&self, request: Request) -> Result<Promise, JsValue> {
        let object = self.instance()?;
        Ok(future_to_promise(async move {
            let answer = object.serve(call_in(request).await?).await;
            Ok(response_of(answer, |pending, _| pending.into())?)
        }))
    }

    pub fn alarm(&self) -> Result<Promise, JsValue> {
        let failed = || js_sys::Error::new("the alarm has failed").into();
        let outcome =
            move |has_worked: bool| has_worked.then_some(JsValue::UNDEFINED).ok_or_else(failed);
        Ok(future_to_promise(self.instance()?.ring().map(outcome)))
    }

    #[wasm_bindgen(js_name = webSocketMessage)]
    pub fn on_message(&self, socket: web_sys::WebSocket) -> Result<(), JsValue> {
        self.end_socket(socket, Closing::UnexpectedMessage)
    }

    #[wasm_bindgen(js_name = webSocketClose)]
    pub fn on_close(&self, socket: web_sys::WebSocket) -> Result<(), JsValue> {
        self.end_socket(socket, Closing::Done)
    }

    #[wasm_bindgen(js_name = webSocketError)]
    pub fn on_error(&self, socket: web_sys::WebSocket) -> Result<(), JsValue> {
        self.on_close(socket)
    }

    fn end_socket(&self, socket: web_sys::WebSocket, reason: Closing) -> Result<(), JsValue> {
        self.instance().map(|object| object.end_socket(&WebSocket::from(socket), reason))
    }
}

/// Reads a request that [`Host::call`](anteroom::host::Host::call) has made.
async fn call_in(request: Request) -> Result<Call, JsValue> {
    let build = request.url().trim_start_matches(CALL_URL).into();
    let Some(header) = request.headers().get(MESSAGE_HEADER)? else {
        let message = settled::<JsValue>(request.text()?).await?.as_string().unwrap_or_default();
        return Ok(Call { build, message, kind: CallKind::Plain });
    };
    let message =
        String::from_utf8_lossy(&BASE64_STANDARD.decode(header).unwrap_or_default()).into();
    let has_file = request.method() == "POST";
    let upload = has_file.then(|| RuntimeBody::of(request, false));
    let kind = upload.map_or(CallKind::Relayed, |file| CallKind::Upload(file));
    Ok(Call { build, message, kind })
}
