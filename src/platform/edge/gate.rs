//! The gate: every request that is not for Anteroom itself.

use std::rc::Rc;

use serde_json::json;
use wasm_bindgen::JsValue;
use wasm_bindgen::prelude::Closure;
use web_sys::{Request, Response};
use worker::Env;
use worker::worker_sys::Context;

use super::answer::Answer;
use super::exchange::Edge;
use super::invocation::{Invocation, Task};
use super::pass::Pass;
use super::proxy::Forwarded;
use super::welcome::{Welcome, welcome};
use super::{queue, streaming};
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Code;
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::edge::api::V1;
use crate::engine::edge::cookies::Credential;
use crate::engine::edge::gate::{guard, is_navigation};
use crate::engine::edge::other_sites::allowed_origin;
use crate::engine::settings::event::Event;
use crate::platform::log::OrLog;
use crate::platform::runtime::{now, settled, sleep};
use crate::platform::tokens::Token;

const RELEASE_HEADER: &str = "anteroom-release";

/// How long the origin's answer waits for a renewal or a release. They finish without it if need be.
const PATIENCE: Millis = SECOND / 2;

/// Nobody else will repeat a release, so it is tried again for as long as a request may run on.
const RELEASE_DELAYS: [Millis; 4] = [0, SECOND, 3 * SECOND, 8 * SECOND];

/// Returns a response, or the promise of one.
pub async fn serve(edge: &Edge) -> Result<JsValue, Failure> {
    let Some(event) = &guard(&*edge.catalogs().recent().await?, edge.request())? else {
        return pass_on(edge, None);
    };
    edge.isolate.secrets()?;
    if let Some(pass) = Pass::by_token(edge, event).await {
        let_through(edge, event, pass).await
    } else if is_navigation(edge.request()) {
        match Box::pin(welcome(edge, event)).await? {
            Welcome::In(pass) => Box::pin(let_through(edge, event, pass)).await,
            Welcome::NotYet(answer) => Ok(answer.into_response()?),
        }
    } else {
        let problem = Code::AdmissionRequired
            .because("this needs an admission token; join the queue for one");
        let extra = json!({ "event": event.id, "join": format!("{V1}/events/{}/join", event.id) });
        let answer = Answer::problem(edge.refuse(problem.into(), Some(event)), extra);
        Ok(answer.shared_with(allowed_origin(edge.request(), event)).into_response()?)
    }
}

async fn let_through(edge: &Edge, event: &Rc<Event>, pass: Pass) -> Result<JsValue, Failure> {
    let renewal = renew_if_due(edge, event, &pass.token);
    let has_successor = pass.in_cookie && pass.token.successor.borrow().is_some();
    if renewal.is_none() && pass.cookies.is_empty() && !has_successor {
        return pass_on(edge, Some(&pass.token.text));
    }
    let (origin, Invocation { raw, request, .. }) = (edge.isolate.origin()?, &*edge.invocation);
    let response = settled(Ok(origin.send(raw, request, Some(&pass.token.text))?)).await;
    let forwarded = origin.receive(request, response.ok().map(streaming::keep_private))?;
    Box::pin(send_back(edge, event, pass, renewal, forwarded)).await
}

/// Forwards a request, and leaves its response to JavaScript. One that needs more comes back to
/// [`finish`] as if it were a new request.
fn pass_on(edge: &Edge, token: Option<&str>) -> Result<JsValue, Failure> {
    type Finish = dyn Fn(Option<Response>, Request, Env, Context) -> Result<JsValue, JsValue>;
    thread_local! {
        static FINISH: Closure<Finish> = Closure::new(|response, request, env, context| {
            Edge::run(request, env, context, async |edge| finish(edge, response).await)
        });
    }
    let Invocation { raw, request, env, context } = &*edge.invocation;
    let pending = edge.isolate.origin()?.send(raw, request, token)?;
    Ok(FINISH
        .with(|finish| {
            streaming::pass_on(&pending, token.is_some(), finish.as_ref(), raw, env, context)
        })
        .into())
}

async fn finish(edge: &Edge, response: Option<Response>) -> Result<JsValue, Failure> {
    let catalog = edge.catalogs().last()?;
    let mut forwarded = edge.isolate.origin()?.receive(edge.request(), response)?;
    if let Ok(Some(event)) = guard(&catalog, edge.request())
        && let Ok((token, in_cookie)) = queue::token(edge, &event).await
    {
        let pass = Pass { token, in_cookie, cookies: Vec::new() };
        return send_back(edge, &event, pass, None, forwarded).await;
    }
    forwarded.edit()?.delete(RELEASE_HEADER)?;
    Ok(forwarded.response.into())
}

/// Acts on the origin's response to an admitted visitor.
async fn send_back(
    edge: &Edge,
    event: &Rc<Event>,
    pass: Pass,
    renewal: Option<Task>,
    mut forwarded: Forwarded,
) -> Result<JsValue, Failure> {
    let Pass { token, in_cookie, mut cookies } = pass;
    let mut new_token = None;
    if let Some(value) = forwarded.header(RELEASE_HEADER) {
        forwarded.edit()?.delete(RELEASE_HEADER)?;
        if value == "1" {
            release(edge, event, &token).wait_at_most(PATIENCE).await;
            new_token = Some(String::new());
        }
    } else if let Some(renewal) = renewal {
        renewal.wait_at_most(PATIENCE).await;
    }
    let new_token = new_token.or_else(|| token.successor.borrow().clone()).filter(|_| in_cookie);
    cookies.extend(new_token.map(|text| queue::cookie(edge, event, Credential::Token, &text)));
    for cookie in cookies {
        forwarded.set_cookie(&cookie)?;
    }
    Ok(forwarded.response.into())
}

/// Starts a renewal if one is due. It runs beside the origin's request, so that a slow Room never slows the shop.
fn renew_if_due(edge: &Edge, event: &Rc<Event>, token: &Rc<Token>) -> Option<Task> {
    if now() < token.claims.renewal_due(token.renewed_at.get()) {
        return None;
    }
    token.renewed_at.set(Some(now()));
    let (owned, event, token) = (edge.clone(), event.clone(), token.clone());
    Some(edge.invocation.spawn(async move {
        if let Some(standing) =
            queue::renew(&owned, &event, &token).await.or_log("renewing a token")
        {
            token.successor.replace(standing.status.token().map(String::from));
        }
    }))
}

fn release(edge: &Edge, event: &Rc<Event>, token: &Rc<Token>) -> Task {
    let (owned, event, token) = (edge.clone(), event.clone(), token.clone());
    edge.invocation.spawn(async move {
        for delay in RELEASE_DELAYS {
            sleep(delay).await;
            if queue::leave(&owned, &event, &token).await.or_log("releasing a session").is_some() {
                break;
            }
        }
    })
}
