//! The stateless edge: the Worker's entry point, and the way from a request to its handler.

mod admin;
mod answer;
mod assets;
mod board_admin;
mod gate;
mod incoming;
mod isolate;
mod joining;
mod monitoring;
mod notifying;
mod proxy;
mod push;
mod queue;
mod reporting;
mod shared_cache;
mod upstream;
mod viewer;
mod visitor;
mod welcome;

use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::Request;
use worker::{Env, worker_sys};

use self::answer::Answer;
use self::incoming::Incoming;
use self::isolate::Isolate;
use crate::engine::base::problem::Problem;
use crate::engine::edge::api::{Endpoint, ROOT, Route};
use crate::platform::runtime::on_one_clock_reading;

/// One request, and what it needs to be served.
pub struct Edge {
    isolate: Rc<Isolate>,
    request: Incoming,
    context: worker_sys::Context,
}

/// `entry.js` makes this the Worker's `fetch`.
#[wasm_bindgen]
pub fn serve(request: Request, env: Env, context: worker_sys::Context) -> Result<JsValue, JsValue> {
    Edge::run(request, env, context, async |edge| {
        if edge.request.path().starts_with(ROOT) {
            Ok(edge.serve_api().await?.into_response()?)
        } else {
            Box::pin(edge.serve_site()).await
        }
    })
}

impl Edge {
    /// Returns the handler's response, or the promise of it.
    fn run(
        request: Request,
        env: Env,
        context: worker_sys::Context,
        handler: impl AsyncFnOnce(&Rc<Self>) -> Result<JsValue, Problem> + 'static,
    ) -> Result<JsValue, JsValue> {
        let edge =
            Rc::new(Self { isolate: Isolate::of(env), request: Incoming::new(request), context });
        let mut answer = Box::pin({
            let edge = edge.clone();
            async move {
                on_one_clock_reading(handler(&edge)).await.or_else(|problem| {
                    edge.note_refusal(&problem, None);
                    Answer::from(problem).into_response()
                })
            }
        });
        // Most requests need no I/O, and an answer given at once spares them a promise and a task.
        match answer.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(response) => response,
            Poll::Pending => Ok(edge.outlive_client(future_to_promise(answer)).into()),
        }
    }

    async fn serve_api(self: &Rc<Self>) -> Result<Answer, Problem> {
        let route = Route::find(self.request.path())?;
        match route.endpoint(self.request.method()) {
            Err(_) if self.request.method() == "OPTIONS" && route.is_for_visitors() => {
                Box::pin(self.serve_preflight(&route)).await
            }
            Err(_) if self.request.method() == "OPTIONS" && route.is_for_viewers() => {
                Ok(viewer::preflight())
            }
            Err(problem) => Ok(Answer::from(problem).header("allow", route.allow())),
            Ok(Endpoint::Asset) => assets::serve(route.name, &self.request),
            Ok(Endpoint::Jwks) => Ok(Answer::json(&self.isolate.secrets()?.keys.jwks()).public(60)),
            Ok(Endpoint::Visitor(action)) => self.serve_visitor(action, route.event).await,
            Ok(Endpoint::Admin(action)) => Box::pin(self.serve_admin(action, &route)).await,
            Ok(Endpoint::Viewer(action)) => {
                Ok(Box::pin(self.serve_viewer(action, route.board)).await)
            }
            Ok(Endpoint::BoardAdmin(action)) => {
                Box::pin(self.serve_board_admin(action, &route)).await
            }
        }
    }

    /// Runs `work` beside the request, and on after its answer has gone.
    fn spawn(self: &Rc<Self>, work: impl AsyncFnOnce(&Rc<Self>) + 'static) -> Promise {
        let edge = self.clone();
        self.outlive_client(future_to_promise(async move {
            work(&edge).await;
            Ok(JsValue::UNDEFINED)
        }))
    }

    /// A request whose client hangs up may be leading a batch for others, and would leak its future.
    fn outlive_client(&self, promise: Promise) -> Promise {
        let _ = self.context.wait_until(&promise);
        promise
    }
}
