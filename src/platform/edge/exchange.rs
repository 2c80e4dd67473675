//! One request at the edge, from its arrival to its response.

use std::rc::Rc;
use std::task::{self, Waker};

use wasm_bindgen::JsValue;
use wasm_bindgen_futures::future_to_promise;
use worker::Env;

use super::answer::Answer;
use super::catalogs::Catalogs;
use super::invocation::{Context, Invocation};
use super::isolate::Isolate;
use super::notices;
use super::rooms::RoomHandle;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Problem;
use crate::engine::credentials::keys::Keys;
use crate::engine::edge::request::Request;
use crate::engine::settings::event::Event;
use crate::platform::log;
use crate::platform::runtime::{now, on_one_clock_reading};

/// What every handler is given.
#[derive(Clone)]
pub struct Edge {
    pub invocation: Rc<Invocation>,
    pub isolate: Rc<Isolate>,
}

impl Edge {
    /// Runs a handler, and returns its response or the promise of it. A failure becomes a response too.
    pub fn run(
        request: web_sys::Request,
        env: Env,
        context: Context,
        handler: impl AsyncFnOnce(&Self) -> Result<JsValue, Failure> + 'static,
    ) -> Result<JsValue, JsValue> {
        let isolate = Isolate::of(&env);
        let invocation = Rc::new(Invocation::new(request, env, context, isolate.bodies.share()));
        let edge = Self { invocation: invocation.clone(), isolate };
        let mut response = Box::pin(async move {
            let result = on_one_clock_reading(handler(&edge)).await;
            edge.invocation.body_share.give_back();
            result.or_else(|failure| edge.explain(failure, None).into_response())
        });
        // Most requests need no I/O, and an answer given at once spares them a promise and a task.
        match response.as_mut().poll(&mut task::Context::from_waker(Waker::noop())) {
            task::Poll::Ready(response) => response,
            task::Poll::Pending => {
                Ok(invocation.outlive_client(future_to_promise(response)).into())
            }
        }
    }

    pub fn request(&self) -> &Request {
        &self.invocation.request
    }

    pub fn keys(&self) -> Result<&Keys, Problem> {
        Ok(&self.isolate.secrets()?.keys)
    }

    pub fn catalogs(&self) -> Catalogs {
        Catalogs { invocation: self.invocation.clone(), isolate: self.isolate.clone() }
    }

    pub fn room(&self, event: &Rc<Event>) -> RoomHandle {
        RoomHandle::new(event.clone(), self.invocation.clone(), self.isolate.clone())
    }

    /// Refuses a request, with a page for a person and JSON for a program.
    pub fn explain(&self, failure: Failure, event: Option<&Rc<Event>>) -> Answer {
        notices::problem(self.request(), self.refuse(failure, event), event.map(Rc::as_ref))
    }

    /// Logs a failure and counts it in the event's figures. Returns what to tell the client.
    pub fn refuse(&self, failure: Failure, event: Option<&Rc<Event>>) -> Problem {
        log::refused(&failure, event.map(|it| &it.id));
        if let Some(event) = event {
            self.room(event).report(|it| it.note_refusal(failure.code(), now()));
        }
        failure.to_problem()
    }
}
