//! The main Wasm module, which is the Worker's `fetch`. It gives a request to the [edge], and turns what comes of it
//! into a response.

#![cfg(target_arch = "wasm32")]

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::task::{self, Waker};

use futures_util::FutureExt;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::Request;

use anteroom::edge;
use anteroom::edge::exchange::{Edge, Isolate};
use anteroom::edge::gate::{Response, Trip};
use anteroom::edge::refusals::refuse;
use anteroom::engine::base::{Failure, Instant, SECOND};
use anteroom::engine::relay::Forwarding;
use anteroom::host::{BodyStream, InFlight, Incoming, Pending, RawRequest, RequestChanges};
use anteroom::worker::host::{Runtime, on_one_clock_reading};
use anteroom::worker::http::{RuntimeBody, RuntimeResponse, Sent, own, response_of};
use anteroom::worker::js::{self, Context, Headers, constant, field, settled};

#[wasm_bindgen]
pub fn serve(request: Request, env: JsValue, context: Context) -> Result<JsValue, JsValue> {
    run(request, env, context, edge::serve)
}

/// `js/resume.js` calls this once the origin has answered or failed. The last five arguments are a [`Trip`].
#[wasm_bindgen(js_name = resumeTrip)]
#[allow(clippy::too_many_arguments, reason = "an object would cost a call for each field")]
pub fn resume_trip(
    response: Option<web_sys::Response>,
    request: Request,
    env: JsValue,
    context: Context,
    is_private: bool,
    event: Option<String>,
    id: u32,
    visitor: Option<u32>,
    sent_at: f64,
) -> Result<JsValue, JsValue> {
    let forwarding = Forwarding { id, visitor, sent_at: Instant(sent_at as u64) };
    let trip =
        Trip { through: event.and_then(|id| Some((id.parse().ok()?, forwarding))), is_private };
    let from_origin = response.map(|response| RuntimeResponse::of(response) as _);
    run(request, env, context, async |edge| edge::resume_trip(edge, trip, from_origin).await)
}

#[wasm_bindgen(js_name = resumeLongPoll)]
pub fn resume_long_poll(
    request: Request,
    env: JsValue,
    context: Context,
) -> Result<JsValue, JsValue> {
    run(request, env, context, edge::resume_long_poll)
}

/// Runs a handler, and returns its response or the promise of that.
fn run(
    request: Request,
    env: JsValue,
    context: Context,
    handler: impl AsyncFnOnce(&Edge) -> Response + 'static,
) -> Result<JsValue, JsValue> {
    let runtime = Rc::new(Runtime { env, context, leaves_timers_of: SECOND });
    let incoming =
        Rc::new(RuntimeRequest { request, headers: OnceCell::new(), runtime: runtime.clone() });
    let edge = Edge::new(runtime.clone(), isolate_of(&runtime), incoming.clone());
    let mut response = Box::pin(async move {
        let response = incoming.respond(on_one_clock_reading(handler(&edge)).await);
        Ok(response.or_else(|failure| incoming.respond(refuse(&edge, failure, None).into()))?)
    });
    // Most requests need no I/O, and an answer that is given at once spares them a promise and a task.
    match response.as_mut().poll(&mut task::Context::from_waker(Waker::noop())) {
        task::Poll::Ready(response) => response,
        task::Poll::Pending => Ok(runtime.outlive_client(future_to_promise(response)).into()),
    }
}

/// Returns the running isolate. It starts afresh for a new `env`, which is how changed secrets reach it.
fn isolate_of(runtime: &Runtime) -> Rc<Isolate> {
    thread_local! {
        static CURRENT: RefCell<Option<(JsValue, Rc<Isolate>)>> = const { RefCell::new(None) };
    }
    CURRENT.with_borrow_mut(|current| {
        current.take_if(|(env, _)| *env != runtime.env);
        let new = || (runtime.env.clone(), Rc::new(Isolate::new(runtime)));
        current.get_or_insert_with(new).1.clone()
    })
}

struct RuntimeRequest {
    request: Request,
    headers: OnceCell<Headers>,
    runtime: Rc<Runtime>,
}

impl RuntimeRequest {
    fn respond(&self, response: Response) -> Result<JsValue, Failure> {
        let request = &self.request;
        let Runtime { env, context, .. } = &*self.runtime;
        match response {
            Response::Own(answer) => response_of(answer, |pending, timeout| {
                js::await_relay(&pending, timeout as f64, request, env, context)
            }),
            Response::FromOrigin(received) => Ok(own::<RuntimeResponse>(received)?.response.into()),
            Response::Forwarded(sent, Trip { through, is_private }, lookout) => {
                let (event, forwarding) = through.unzip();
                let Forwarding { id, visitor, sent_at } = forwarding.unwrap_or_default();
                Ok(js::await_origin(
                    &own::<Sent>(sent)?.promise,
                    &lookout.map_or(JsValue::UNDEFINED, |lookout| constant(lookout.headers)),
                    lookout.map_or(0, |lookout| lookout.least_status),
                    request,
                    env,
                    context,
                    is_private,
                    &event.map_or(JsValue::UNDEFINED, |event| constant(event.as_str())),
                    id,
                    visitor,
                    sent_at.0 as f64,
                ))
            }
        }
    }

    /// Reads a field of `request.cf`.
    fn detail(&self, name: &str) -> Option<JsValue> {
        field(&field(&self.request, "cf").filter(JsValue::is_object)?, name)
    }
}

impl RawRequest for RuntimeRequest {
    fn method(&self) -> String {
        self.request.method()
    }

    fn url(&self) -> String {
        self.request.url()
    }

    fn header(&self, name: &str) -> Option<String> {
        self.headers.get_or_init(|| self.request.headers().unchecked_into()).get(&constant(name))
    }

    fn bot_category(&self) -> Option<String> {
        self.detail("verifiedBotCategory")?.as_string()
    }

    fn asn(&self) -> Option<u32> {
        self.detail("asn")?.as_f64().map(|number| number as u32)
    }
}

impl Incoming for RuntimeRequest {
    fn body(&self) -> Box<dyn BodyStream> {
        RuntimeBody::of(Clone::clone(&self.request), false)
    }

    fn copy_of_body(&self) -> Result<Box<dyn BodyStream>, Failure> {
        Ok(RuntimeBody::of(Request::clone(&self.request)?, true))
    }

    fn discard_body(&self) -> Pending<'static, ()> {
        // If that fails, the client has gone.
        Box::pin(settled::<JsValue>(js::discard_body(&self.request)).map(drop))
    }

    fn forward(&self, changes: &RequestChanges) -> Result<Box<dyn InFlight>, Failure> {
        let context = &self.runtime.context;
        let Some(url) = &changes.url else { return Ok(Sent::of(context.forward(&self.request))) };
        // A copy of an incoming request keeps its body, and its refusal to follow redirects.
        let outgoing = Request::new_with_str_and_init(url, self.request.unchecked_ref())?;
        let headers: Headers = outgoing.headers().unchecked_into();
        changes.set.iter().try_for_each(|(name, value)| headers.set(&constant(name), value))?;
        changes.removed.iter().try_for_each(|name| headers.delete(name))?;
        Ok(Sent::of(context.forward(&outgoing)))
    }
}
