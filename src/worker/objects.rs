//! The shell of every Durable Object, and what the runtime gives one: an alarm, sockets and streams.

use std::cell::Cell;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::FutureExt;
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise, spawn_local};
use web_sys::{ReadableStream, Request, Response};
use worker::worker_sys::{DurableObjectState, WebSocketRequestResponsePair};
use worker::{ScheduledTime, WebSocket, WebSocketPair};

use super::host::{CALL_URL, MESSAGE_HEADER, Runtime};
use super::http::{RuntimeBody, RuntimeResponse, response_of};
use super::js::{Context, settled};
use super::sql_table::SqlTable;
use crate::engine::base::{Failure, Instant, StorageError};
use crate::host::{Call, CallKind, Closing, Host, ObjectState, Opened, Socket, TextStream};
use crate::objects::{self, Residents, Running};

thread_local! {
    static RESIDENTS: Residents = Residents::default();
}

/// An object of any class. `js/entry.js` exports it under the name of each.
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
        Self { class, id, host: Rc::new(Runtime { env, context: state }) }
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

/// Reads a request that [`Host::call`](crate::host::Host::call) has made.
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

impl ObjectState for SqlTable {
    async fn set_alarm(&self, at: Instant) -> Result<(), StorageError> {
        let time = ScheduledTime::new(js_sys::Date::new(&(at.0 as f64).into()));
        Ok(self.storage.set_alarm(time).await?)
    }

    async fn destroy(&self) -> Result<(), StorageError> {
        self.delete_all().await
    }

    async fn until_durable(&self) -> Result<(), StorageError> {
        self.sync().await
    }

    fn rows_read(&self) -> u64 {
        self.rows_read.get()
    }

    fn accept_socket(&self) -> Opened<dyn Socket> {
        let WebSocketPair { client, server } = WebSocketPair::new()?;
        let state = self.state.as_raw();
        state.set_websocket_auto_response(&WebSocketRequestResponsePair::new("ping", "pong")?)?;
        state.accept_websocket(server.as_ref())?;
        let response = worker::Response::from_websocket(client)?;
        Ok((Box::new(server), RuntimeResponse::of(response.into())))
    }

    fn surviving_sockets(&self) -> Vec<Box<dyn Socket>> {
        let sockets = self.state.as_raw().get_websockets().unwrap_or_default();
        sockets.into_iter().map(|socket| Box::new(WebSocket::from(socket)) as _).collect()
    }

    fn open_stream(&self) -> Opened<dyn TextStream> {
        let pipe = IdentityTransformStream::new();
        let stream = RuntimeStream { writer: pipe.writable().get_writer(), unread: Rc::default() };
        let response = Response::new_with_opt_readable_stream(Some(&pipe.readable()))?;
        Ok((Box::new(stream), RuntimeResponse::of(response)))
    }
}

impl Socket for WebSocket {
    fn send(&self, text: &str) -> bool {
        self.send_with_str(text).is_ok()
    }

    fn close(&self, reason: Closing) {
        // It fails if the socket is closed already.
        let _ = WebSocket::close(self, Some(reason as u16), Some(""));
    }

    fn attach(&self, text: &str) -> Result<(), Failure> {
        Ok(self.serialize_attachment(text)?)
    }

    fn attachment(&self) -> Option<String> {
        self.deserialize_attachment().ok()?
    }
}

#[wasm_bindgen]
extern "C" {
    type IdentityTransformStream;
    #[wasm_bindgen(constructor)]
    fn new() -> IdentityTransformStream;
    #[wasm_bindgen(method, getter)]
    fn readable(this: &IdentityTransformStream) -> ReadableStream;
    #[wasm_bindgen(method, getter)]
    fn writable(this: &IdentityTransformStream) -> Writable;

    type Writable;
    #[wasm_bindgen(method, js_name = getWriter)]
    fn get_writer(this: &Writable) -> Writer;

    type Writer;
    #[wasm_bindgen(method, catch)]
    fn write(this: &Writer, chunk: &Uint8Array) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn close(this: &Writer) -> Result<Promise, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn abort(this: &Writer) -> Result<Promise, JsValue>;
}

struct RuntimeStream {
    writer: Writer,
    unread: Rc<Unread>,
}

#[derive(Default)]
struct Unread {
    writes: Cell<u32>,
    bytes: Cell<usize>,
}

impl TextStream for RuntimeStream {
    fn write(&self, text: &str) -> bool {
        let Ok(written) = self.writer.write(&text.as_bytes().into()) else { return false };
        let unread = self.unread.clone();
        let length = text.len();
        unread.writes.update(|count| count.saturating_add(1));
        unread.bytes.update(|bytes| bytes + length);
        spawn_local(async move {
            let is_read = JsFuture::from(written).await.is_ok();
            unread.writes.update(|count| if is_read { count - 1 } else { u32::MAX });
            unread.bytes.update(|bytes| bytes - length);
        });
        true
    }

    fn unread(&self) -> u32 {
        self.unread.writes.get()
    }

    fn unread_bytes(&self) -> usize {
        self.unread.bytes.get()
    }

    fn end(&self, is_lost: bool) {
        if let Ok(ended) = if is_lost { self.writer.abort() } else { self.writer.close() } {
            spawn_local(async { drop(JsFuture::from(ended).await) });
        }
    }
}
