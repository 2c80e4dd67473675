//! The Wasm module that is the shell of every Durable Object. Only an isolate that holds an object loads it.

#![cfg(target_arch = "wasm32")]

use std::rc::Rc;

use anteroom::host::{Call, CallKind, Closing};
use anteroom::objects::{self, Running};
use anteroom::worker::host::{CALL_URL, MESSAGE_HEADER, Runtime};
use anteroom::worker::http::{RuntimeBody, response_of};
use anteroom::worker::js::settled;
use anteroom::worker::sql_table::SqlTable;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::FutureExt;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::Request;
use worker::WebSocket;
use worker::worker_sys::DurableObjectState;

/// An object of any class. `entry.js` exports it under the name of each.
#[wasm_bindgen]
pub struct AnyObject(Rc<dyn Running>);

#[wasm_bindgen]
impl AnyObject {
    #[wasm_bindgen(constructor)]
    pub fn new(class: &str, state: DurableObjectState, env: JsValue) -> Result<Self, JsValue> {
        let host = Rc::new(Runtime { env, context: JsValue::clone(&state).unchecked_into() });
        let object = objects::start(class, host, SqlTable::new(state.into()));
        Ok(Self(object.ok_or("there is no such class")?))
    }

    pub fn fetch(&self, request: Request) -> Promise {
        let object = self.0.clone();
        future_to_promise(async move {
            let answer = object.serve(call_in(request).await?).await;
            Ok(response_of(answer, |pending, _| pending.into())?)
        })
    }

    pub fn alarm(&self) -> Promise {
        let failed = || js_sys::Error::new("the alarm has failed").into();
        future_to_promise(
            self.0
                .clone()
                .ring()
                .map(move |has_worked| has_worked.then_some(JsValue::UNDEFINED).ok_or_else(failed)),
        )
    }

    #[wasm_bindgen(js_name = webSocketMessage)]
    pub fn on_message(&self, socket: web_sys::WebSocket) {
        self.0.end_socket(&WebSocket::from(socket), Closing::UnexpectedMessage);
    }

    #[wasm_bindgen(js_name = webSocketClose)]
    pub fn on_close(&self, socket: web_sys::WebSocket) {
        self.0.end_socket(&WebSocket::from(socket), Closing::Done);
    }

    #[wasm_bindgen(js_name = webSocketError)]
    pub fn on_error(&self, socket: web_sys::WebSocket) {
        self.on_close(socket);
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
