//! The far end of each kind of held connection. Sending never waits, so no client can delay another.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::ReadableStream;
use worker::WebSocket;

use crate::engine::base::json::to_json;
use crate::engine::relay::rounds::Connection;
use crate::engine::standing::body::Standing;
use crate::platform::objects::socket::{self, NORMAL_CLOSURE, SERVICE_RESTART};
use crate::platform::runtime::{Wakeup, rng};

/// A stream this far behind is not being read, and is dropped.
const MAX_UNREAD: u32 = 16;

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

pub enum Sink {
    LongPoll(Rc<WaitingRequest>),
    Stream(EventStream),
    Socket(WebSocket),
}

/// A long poll's request. It is asleep, and answers with `standing` when it wakes.
#[derive(Default)]
pub struct WaitingRequest {
    pub wakeup: Wakeup,
    pub standing: Cell<Option<Box<Standing>>>,
}

impl Sink {
    /// Sends a standing, and returns whether the connection is good for another.
    pub fn send(&self, standing: Standing) -> bool {
        let json = || to_json(&standing);
        match self {
            Self::LongPoll(poll) => {
                poll.standing.set(Some(Box::new(standing)));
                false
            }
            Self::Stream(stream) => {
                stream.write(&format!("id: {}\ndata: {}\n\n", standing.revision.0, json()))
            }
            Self::Socket(socket) => socket.send_with_str(json()).is_ok(),
        }
    }

    /// Ends the connection. Unless the wait `is_over`, the visitor is meant to come back.
    pub fn close(self, is_over: bool) {
        match self {
            Self::LongPoll(poll) => poll.wakeup.ring(),
            Self::Stream(stream) => stream.end(),
            Self::Socket(it) => {
                socket::close(&it, if is_over { NORMAL_CLOSURE } else { SERVICE_RESTART })
            }
        }
    }
}

impl Connection for Sink {
    fn survives_hibernation(&self) -> bool {
        matches!(self, Self::Socket(_))
    }

    fn is_lost(&self) -> bool {
        matches!(self, Self::Stream(stream) if stream.is_lost())
    }
}

pub struct EventStream {
    writer: Writer,
    /// Past [`MAX_UNREAD`] for good once a write has failed.
    unread: Rc<Cell<u32>>,
}

impl EventStream {
    pub fn open() -> (Self, ReadableStream) {
        let pipe = IdentityTransformStream::new();
        let stream = Self { writer: pipe.writable().get_writer(), unread: Rc::default() };
        // Jittered, so that streams that are cut together do not come back together.
        stream.write(&format!("retry: {}\n\n", rng().u32(1_000..5_000)));
        (stream, pipe.readable())
    }

    pub fn heartbeat(&self) -> bool {
        self.write(":\n\n")
    }

    fn is_lost(&self) -> bool {
        self.unread.get() >= MAX_UNREAD
    }

    fn write(&self, text: &str) -> bool {
        let Some(Ok(written)) =
            (!self.is_lost()).then(|| self.writer.write(&text.as_bytes().into()))
        else {
            return false;
        };
        let unread = self.unread.clone();
        unread.update(|count| count + 1);
        spawn_local(async move {
            let is_read = JsFuture::from(written).await.is_ok();
            unread.update(|count| if is_read { count - 1 } else { count + MAX_UNREAD });
        });
        true
    }

    fn end(self) {
        if let Ok(ended) = if self.is_lost() { self.writer.abort() } else { self.writer.close() } {
            spawn_local(async { drop(JsFuture::from(ended).await) });
        }
    }
}
