//! What the runtime gives a Durable Object: an alarm, sockets and streams.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{ReadableStream, Response};
use worker::worker_sys::WebSocketRequestResponsePair;
use worker::{ScheduledTime, WebSocket, WebSocketPair};

use super::http::RuntimeResponse;
use super::sql_table::SqlTable;
use crate::engine::base::{Failure, Instant, StorageError};
use crate::host::{Closing, ObjectState, Opened, Socket, TextStream};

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
