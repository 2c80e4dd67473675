//! The Worker's entry point, and the way from a request to its handler.

use wasm_bindgen::prelude::*;
use worker::Env;

use super::answer::Answer;
use super::exchange::Edge;
use super::invocation::Context;
use super::{admin, assets, board_admin, gate, keepalive, notices, viewer, visitor};
use crate::engine::base::failure::Failure;
use crate::engine::edge::api::{Endpoint, ROOT, Route};

/// `entry.js` makes this the Worker's `fetch`.
#[wasm_bindgen]
pub fn serve(request: web_sys::Request, env: Env, context: Context) -> Result<JsValue, JsValue> {
    Edge::run(request, env, context, async |edge| {
        edge.isolate.location_hint.clone()?;
        if edge.request().path().starts_with(ROOT) {
            Ok(serve_api(edge).await?.into_response()?)
        } else {
            Box::pin(gate::serve(edge)).await
        }
    })
}

/// Large futures are boxed, here and in the handlers, so that a poll's stays small.
async fn serve_api(edge: &Edge) -> Result<Answer, Failure> {
    let (request, route) = (edge.request(), &Route::find(edge.request().path())?);
    let is_preflight = request.method() == "OPTIONS";
    match route.endpoint(request.method()) {
        Err(_) if is_preflight && route.is_for_visitors() => {
            Box::pin(visitor::preflight(edge, route)).await
        }
        Err(_) if is_preflight && route.is_for_viewers() => Ok(viewer::preflight()),
        Err(problem) => Ok(notices::problem(request, problem, None).header("allow", route.allow())),
        Ok(Endpoint::Asset) => Ok(assets::serve(route.name, request)?),
        Ok(Endpoint::Jwks) => Ok(Answer::json(&edge.keys()?.jwks()).public(60)),
        Ok(Endpoint::Keepalive(rule)) => Box::pin(keepalive::serve(edge, rule)).await,
        Ok(Endpoint::Visitor(action, rule)) => {
            visitor::serve(edge, action, rule, route.event).await
        }
        Ok(Endpoint::Viewer(action)) => {
            Ok(Box::pin(viewer::serve(edge, action, route.board)).await)
        }
        Ok(Endpoint::Admin(action)) => Box::pin(admin::serve(edge, action, route)).await,
        Ok(Endpoint::BoardAdmin(action)) => Box::pin(board_admin::serve(edge, action, route)).await,
    }
}
