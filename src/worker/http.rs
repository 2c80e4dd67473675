//! The runtime's bodies and responses behind the traits of [`host`](crate::host), and the way from an
//! [`Answer`] to a response.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use futures_util::stream;
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    AbortController, ReadableStream, ReadableStreamDefaultReader, Request, RequestInit, Response,
    ResponseInit,
};

use super::js::{self, Headers, constant, field, settled};
use crate::edge::http::{Answer, Content, Head};
use crate::engine::base::{Failure, Millis};
use crate::host::{BodyStream, InFlight, Pending, Received};

/// A longer body crosses into JavaScript as bytes. Decoding a page would take longer than all the rest of its answer.
const LONGEST_AS_TEXT: usize = 1_000;

/// A crowd's answers have a few dozen heads between them. Past this many, all are forgotten.
const HEADS_KEPT: usize = 128;

/// Takes back a value that this host has made.
pub fn own<T: Any>(value: Box<dyn Any>) -> Result<Box<T>, Failure> {
    value.downcast().map_err(|_| Failure::Runtime("a value is from another host".into()))
}

pub struct RuntimeBody {
    request: Request,
    /// A copy is cancelled if it is not read to its end. Otherwise it would gather all that the origin reads.
    is_copy: bool,
    /// It is here between reads, if there is more to read.
    reader: Option<ReadableStreamDefaultReader>,
}

impl RuntimeBody {
    pub fn of(request: Request, is_copy: bool) -> Box<Self> {
        Box::new(Self { request, is_copy, reader: None })
    }

    pub fn stream(&self) -> Option<ReadableStream> {
        self.request.body()
    }
}

impl BodyStream for RuntimeBody {
    fn next_chunk(&mut self) -> Pending<'_, Result<Option<Vec<u8>>, Failure>> {
        Box::pin(async {
            let reader = match (self.reader.take(), self.stream()) {
                (Some(reader), _) => reader,
                (None, Some(stream)) => ReadableStreamDefaultReader::new(&stream)?,
                (None, None) => return Ok(None),
            };
            let read = settled::<JsValue>(reader.read()).await?;
            let chunk = field(&read, "value").and_then(|value| value.dyn_into::<Uint8Array>().ok());
            self.reader = chunk.is_some().then_some(reader);
            Ok(chunk.map(|chunk| chunk.to_vec()))
        })
    }

    fn declared_length(&self) -> Option<u64> {
        self.request.headers().get("content-length").ok()??.parse().ok()
    }
}

impl Drop for RuntimeBody {
    fn drop(&mut self) {
        if let Some(reader) = &self.reader {
            js::stop_reading(reader, self.is_copy);
        }
    }
}

pub struct Sent {
    pub promise: Promise,
    cancel: CancelOnDrop,
}

struct CancelOnDrop(Option<AbortController>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(controller) = &self.0 {
            controller.abort();
        }
    }
}

impl Sent {
    pub fn of(promise: Promise) -> Box<Self> {
        Box::new(Self { promise, cancel: CancelOnDrop(None) })
    }

    /// Posts `body` with `send`, or with `None` gets the URL. The request is cancelled if it is dropped before its reply has been read.
    pub fn cancellable(
        url: &str,
        init: &RequestInit,
        headers: &[(&str, String)],
        body: Option<&str>,
        send: impl FnOnce(&Request) -> Result<Promise, JsValue>,
    ) -> Result<Box<dyn InFlight>, Failure> {
        let controller = AbortController::new()?;
        if let Some(body) = body {
            init.set_method("POST");
            init.set_body(&body.into());
        }
        init.set_signal(Some(&controller.signal()));
        let promise = send(&Self::request(url, init, headers)?)?;
        Ok(Box::new(Self { promise, cancel: CancelOnDrop(Some(controller)) }))
    }

    pub fn request(
        url: &str,
        init: &RequestInit,
        headers: &[(&str, String)],
    ) -> Result<Request, JsValue> {
        let request = Request::new_with_str_and_init(url, init)?;
        headers.iter().try_for_each(|(name, value)| request.headers().set(name, value))?;
        Ok(request)
    }
}

impl InFlight for Sent {
    fn response(self: Box<Self>) -> Pending<'static, Result<Box<dyn Received>, Failure>> {
        let Self { promise, cancel } = *self;
        Box::pin(async {
            let mut received = RuntimeResponse::of(settled(promise).await?);
            received.cancel = cancel;
            Ok(received as Box<dyn Received>)
        })
    }
}

/// A response that has arrived cannot be changed, so it is copied when its first header has to be.
pub struct RuntimeResponse {
    pub response: Response,
    headers: OnceCell<Headers>,
    is_copy: bool,
    cancel: CancelOnDrop,
}

impl RuntimeResponse {
    pub fn of(response: Response) -> Box<Self> {
        let (headers, cancel) = (OnceCell::new(), CancelOnDrop(None));
        Box::new(Self { response, headers, is_copy: false, cancel })
    }

    fn headers(&self) -> &Headers {
        self.headers.get_or_init(|| self.response.headers().unchecked_into())
    }

    fn edit(&mut self) -> Result<&Headers, JsValue> {
        if !std::mem::replace(&mut self.is_copy, true) {
            self.response = js::copy_of(&self.response)?;
            self.headers.take();
        }
        Ok(self.headers())
    }
}

impl Received for RuntimeResponse {
    fn status(&self) -> u16 {
        self.response.status()
    }

    fn header_names(&self) -> String {
        js::header_names(self.headers())
    }

    fn header(&self, name: &str) -> Option<String> {
        self.headers().get(&constant(name))
    }

    fn cookies(&self) -> Vec<String> {
        self.headers().cookies()
    }

    fn set_header(&mut self, name: &str, value: Option<&str>) -> Result<(), Failure> {
        Ok(match value {
            Some(value) => self.edit()?.set(&constant(name), value),
            None => self.edit()?.delete(name),
        }?)
    }

    fn add_cookie(&mut self, cookie: &str) -> Result<(), Failure> {
        Ok(self.edit()?.append(&constant("set-cookie"), cookie)?)
    }

    fn add_to_head(&mut self, html: &str) -> Result<(), Failure> {
        self.response = js::with_in_head(&self.response, html)?;
        (self.headers, self.is_copy) = (OnceCell::new(), false);
        Ok(())
    }

    fn text(mut self: Box<Self>) -> Pending<'static, Result<String, Failure>> {
        Box::pin(async move {
            let text = settled::<JsValue>(self.response.text()?).await?;
            self.cancel.0 = None;
            Ok(text.as_string().unwrap_or_default())
        })
    }
}

/// Returns an answer's response, or the promise of it. `await_relay` makes that promise for a long poll.
pub fn response_of(
    Answer { head, content, cookies }: Answer,
    await_relay: impl FnOnce(Promise, Millis) -> JsValue,
) -> Result<JsValue, Failure> {
    let with_head = |relayed: JsValue, head: Head| {
        let is_whole = head.added.is_empty();
        Ok(if is_whole { relayed } else { js::with_headers(&relayed, &init_of(head)?) })
    };
    let body: Option<JsValue> = match content {
        Content::Relayed(received) => {
            return with_head(own::<RuntimeResponse>(received)?.response.into(), head);
        }
        Content::LongPoll(sent, timeout) => {
            return with_head(await_relay(own::<Sent>(sent)?.promise, timeout), head);
        }
        Content::Nothing => None,
        Content::Text(text) if text.len() > LONGEST_AS_TEXT => {
            Some(Uint8Array::from(text.as_bytes()).into())
        }
        Content::Text(text) => Some(text.into()),
        Content::File(name) => js::file(&name).map(|file| file.text()),
        Content::Pages(pages) => {
            let chunks = stream::iter(pages.map(|page| page.ok_or("the export has failed")));
            Response::from(worker::Response::from_stream(chunks)?).body().map(JsValue::from)
        }
    };
    let body = body.as_ref().map(JsCast::unchecked_ref);
    let response = Response::new_with_opt_buffer_source_and_init(body, &init_of(head)?)?;
    for cookie in cookies {
        response.headers().unchecked_ref::<Headers>().append(&constant("set-cookie"), &cookie)?;
    }
    Ok(response.into())
}

/// The runtime copies a `Headers` object for much less than it takes to fill one, so these are kept.
fn init_of(head: Head) -> Result<ResponseInit, JsValue> {
    thread_local! {
        static MADE: RefCell<BTreeMap<Head, ResponseInit>> = RefCell::default();
    }
    if let Some(init) = MADE.with_borrow(|made| made.get(&head).cloned()) {
        return Ok(init);
    }
    let headers = web_sys::Headers::new()?;
    head.headers().iter().try_for_each(|(name, value)| headers.set(name, value))?;
    let init = ResponseInit::new();
    init.set_status(head.status);
    init.set_headers(&headers);
    MADE.with_borrow_mut(|made| {
        if made.len() >= HEADS_KEPT {
            made.clear();
        }
        made.insert(head, init.clone());
    });
    Ok(init)
}
