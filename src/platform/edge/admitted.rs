//! Lets a token's holder through, and renews or releases their session on the way.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::JsValue;

use super::answer::Answer;
use super::exchange::Edge;
use super::forwarding::Sent;
use super::invocation::Task;
use super::pass::Pass;
use super::proxy::Forwarded;
use super::queue;
use crate::engine::base::failure::Failure;
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::edge::cookies::Credential;
use crate::engine::edge::gate;
use crate::engine::edge::markers::{self, Marker};
use crate::engine::edge::origin::RequestChanges;
use crate::engine::protocol::sender::Handover;
use crate::engine::settings::event::Event;
use crate::platform::log::OrLog;
use crate::platform::runtime::{now, sleep};
use crate::platform::tokens::Token;

pub const RELEASE_HEADER: &str = "anteroom-release";

/// How long the origin's answer waits for a renewal or a release. They finish without it if need be.
const PATIENCE: Millis = SECOND / 2;

/// In a session that rotates, an answer that has taken longer carries no token, as that could overwrite a later one.
const MAX_HANDOVER: Millis = 3 * SECOND;

/// Nobody else will repeat a release, so it is tried again for as long as a request may run on.
const RELEASE_DELAYS: [Millis; 4] = [0, SECOND, 3 * SECOND, 8 * SECOND];

pub async fn let_through(
    edge: &Edge,
    event: &Rc<Event>,
    mut pass: Pass,
) -> Result<JsValue, Failure> {
    let (request, token, began) = (edge.request(), pass.token.clone(), now());
    // A socket's handshake follows no redirect.
    if pass.handover == Handover::Required && request.header("upgrade").is_none() {
        edge.invocation.discard_body().await;
        return Ok(Answer::redirect_same_method(request, request.own_location())
            .cookies(pass.cookies)
            .into_response()?);
    }
    let changes = RequestChanges::new(edge.request(), Some(event), Some(&token.text));
    if changes.referrer.is_some() {
        pass.cookies.extend(Marker::Referrer.remove(edge.request(), event));
    }
    let renewal = renew_if_due(edge, event, &pass);
    let has_successor = pass.in_cookie && successor(edge, event, &token).is_some();
    let sent = Sent::new(edge, changes, Some((event, Some(token.claims.sid.place.0))))?;
    if renewal.is_none() && pass.cookies.is_empty() && !has_successor {
        return Ok(sent.pass_on(edge));
    }
    let response = Box::pin(sent.response(edge)).await;
    let is_stale = now() - began > MAX_HANDOVER && rotates(edge, event, &token);
    pass.cookies.retain(|cookie| !is_stale || Credential::Token.event_in(cookie).is_none());
    match response {
        Ok(forwarded) => {
            Box::pin(send_back(edge, event, pass, renewal.filter(|_| !is_stale), forwarded)).await
        }
        Err(answer) => Ok(answer.cookies(pass.cookies).into_response()?),
    }
}

/// A renewal that runs beside the origin's request, and the token that it has brought.
pub struct Renewal {
    task: Task,
    token: Rc<RefCell<Option<String>>>,
}

/// Acts on the origin's response to an admitted visitor.
pub async fn send_back(
    edge: &Edge,
    event: &Rc<Event>,
    pass: Pass,
    renewal: Option<Renewal>,
    mut forwarded: Forwarded,
) -> Result<JsValue, Failure> {
    let Pass { token, in_cookie, mut cookies, .. } = pass;
    let (mut is_released, mut renewed) = (false, None);
    if let Some(value) = forwarded.remove(RELEASE_HEADER)? {
        if value == "1" {
            release(edge, event, &token).wait_at_most(PATIENCE).await;
            is_released = true;
        }
    } else if let Some(renewal) = renewal {
        renewal.task.wait_at_most(PATIENCE).await;
        renewed = renewal.token.take();
    }
    let request = edge.request();
    if in_cookie && is_released {
        cookies.extend(markers::at_end_of_visit(request, event));
    } else if in_cookie && let Some(text) = renewed.or_else(|| successor(edge, event, &token)) {
        cookies.push(Credential::Token.set_cookie(
            event,
            &text,
            request.host(),
            request.is_https(),
        ));
    }
    for cookie in cookies {
        forwarded.set_cookie(&cookie)?;
    }
    Ok(forwarded.response.into())
}

/// Starts a renewal if one is due. It runs beside the origin's request, so that a slow Room never slows the shop.
fn renew_if_due(edge: &Edge, event: &Rc<Event>, Pass { token, .. }: &Pass) -> Option<Renewal> {
    if now() < token.claims.renewal_due(token.renewed_at.get()) {
        return None;
    }
    token.renewed_at.set(Some(now()));
    let renewed = Rc::new(RefCell::new(None));
    let (owned, event, token, own) = (edge.clone(), event.clone(), token.clone(), renewed.clone());
    let task = edge.invocation.spawn(async move {
        if let Some(standing) =
            queue::renew(&owned, &event, &token).await.or_log("renewing a token")
        {
            let keeper = if rotates(&owned, &event, &token) { &*own } else { &token.successor };
            keeper.replace(standing.status.new_token().map(String::from));
        }
    });
    Some(Renewal { task, token: renewed })
}

/// By the isolate's latest snapshot. Each answer of the Room's brings one.
fn rotates(edge: &Edge, event: &Rc<Event>, token: &Token) -> bool {
    gate::rotates(&token.claims, event, edge.room(event).link().snapshot.last().map(Rc::as_ref))
}

/// The token that an earlier request's renewal has brought, if this request may have it too.
fn successor(edge: &Edge, event: &Rc<Event>, token: &Token) -> Option<String> {
    token.successor.borrow().clone().filter(|_| !rotates(edge, event, token))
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
