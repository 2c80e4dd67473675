//! The gate: every request that is not for Anteroom itself.

use std::rc::Rc;

use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::{Request, Response};
use worker::Env;

use super::admitted::{self, RELEASE_HEADER};
use super::answer::Answer;
use super::exchange::Edge;
use super::forwarding::{Sent, receive};
use super::invocation::Context;
use super::pass::Pass;
use super::welcome::{Welcome, welcome};
use super::{forms, queue, walk_ins};
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Problem;
use crate::engine::edge::api::V1;
use crate::engine::edge::arrival::Arrival;
use crate::engine::edge::form_body::Encoding;
use crate::engine::edge::guards::Guards;
use crate::engine::edge::locations::wait_location;
use crate::engine::edge::markers;
use crate::engine::edge::origin::RequestChanges;
use crate::engine::edge::other_sites::allowed_origin;
use crate::engine::edge::requester::Requester;
use crate::engine::settings::catalog::Catalog;
use crate::engine::settings::event::Event;
use crate::engine::settings::routes::Posted;
use crate::platform::runtime::now;

/// Returns a response, or the promise of one.
pub async fn serve(edge: &Edge) -> Result<JsValue, Failure> {
    let catalog = edge.catalogs().recent().await?;
    let Guards { current, finished, is_waived } = guards_of(edge, &catalog).await?;
    for event in &finished {
        if let Some(answer) = Box::pin(with_session(edge, event)).await {
            return answer;
        }
    }
    let Some(event) = &current else {
        let mut sent = Sent::new(edge, RequestChanges::new(edge.request(), None, None), None)?;
        sent.is_private = is_waived;
        return Ok(sent.pass_on(edge));
    };
    edge.isolate.secrets()?;
    match with_session(edge, event).await {
        Some(answer) => answer,
        None => Box::pin(without_token(edge, event)).await,
    }
}

/// A form's body is read only if a route asks for a parameter that it might have.
async fn guards_of(edge: &Edge, catalog: &Catalog) -> Result<Guards, Problem> {
    let (request, guards) = (edge.request(), Guards::of(catalog, edge.request(), now())?);
    let depends = request.is_form() && guards.may_depend_on_body(catalog, request, now());
    let Some(encoding) = depends.then(|| Encoding::of(request)).flatten() else {
        return Ok(guards);
    };
    let parameters = Box::pin(forms::parameters(edge, &encoding)).await;
    let posted = parameters.as_deref().map_or(Posted::Unread, Posted::Parameters);
    Guards::with_body(catalog, request, posted, now())
}

/// Forwards a request that needs no new place. `None` for any other.
async fn with_session(edge: &Edge, event: &Rc<Event>) -> Option<Result<JsValue, Failure>> {
    let Some(visit) = walk_ins::may_walk_in(edge, event).await else {
        return Some(admitted::let_through(edge, event, Pass::by_token(edge, event).await?).await);
    };
    Some(match Pass::at_hand(edge, event).await {
        Some(pass) => Box::pin(admitted::let_through(edge, event, pass)).await,
        None => walk_ins::let_through(edge, event, visit).await,
    })
}

async fn without_token(edge: &Edge, event: &Rc<Event>) -> Result<JsValue, Failure> {
    let (request, arrival) = (edge.request(), Arrival::new(edge.request(), event));
    if !arrival.requester.reads_pages() {
        return Ok(ask_to_join(edge, event).into_response()?);
    }
    let answer = match welcome(edge, event, &arrival).await? {
        Welcome::In(pass) => return admitted::let_through(edge, event, pass).await,
        Welcome::NotYet(answer) => answer,
    };
    edge.invocation.discard_body().await;
    let referrer = markers::keep_referrer(request, event)
        .filter(|_| arrival.requester == Requester::Person && !request.is_form());
    Ok(answer.cookies(referrer).into_response()?)
}

fn ask_to_join(edge: &Edge, event: &Rc<Event>) -> Answer {
    let request = edge.request();
    let problem = edge.refuse(Problem::admission_required().into(), Some(event));
    let extra = json!({ "event": event.id, "join": format!("{V1}/events/{}/join", event.id) });
    let answer = Answer::problem(problem, extra).shared_with(allowed_origin(request, event));
    if request.is_form() {
        return answer;
    }
    // A service worker that fetches a page by its URL looks like any script. Only a page heeds this.
    answer.header("refresh", format!("0; url={}", wait_location(event, &request.own_location())))
}

/// Takes up a response that `pass-on.js` could not pass straight on, as if it were a new request.
#[wasm_bindgen]
pub fn finish(
    response: Option<Response>,
    event: Option<String>,
    request: Request,
    env: Env,
    context: Context,
) -> Result<JsValue, JsValue> {
    Edge::run(request, env, context, async move |edge| {
        // Only a Wasm that has just restarted has no copy.
        let catalog = match edge.catalogs().last() {
            Ok(catalog) => Some(catalog),
            Err(_) => edge.catalogs().recent().await.ok(),
        };
        let event = catalog.zip(event).and_then(|(catalog, id)| catalog.event(&id).ok().cloned());
        event.iter().for_each(|event| edge.room(event).report(|_| ()));
        let mut forwarded = match receive(edge, event.as_ref(), response) {
            Ok(forwarded) => forwarded,
            Err(answer) => return Ok(answer.into_response()?),
        };
        if let Some(event) = &event {
            walk_ins::end_if_released(edge, event, &mut forwarded)?;
            if let Ok((token, in_cookie)) = queue::token(edge, event).await {
                let pass = Pass::of(token, in_cookie);
                return admitted::send_back(edge, event, pass, None, forwarded).await;
            }
        }
        forwarded.remove(RELEASE_HEADER)?;
        Ok(forwarded.response.into())
    })
}
