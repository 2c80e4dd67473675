//! The route that `keepalive.js` calls while a shopper is active.

use std::rc::Rc;

use serde_json::json;

use super::answer::Answer;
use super::exchange::Edge;
use super::{queue, walk_ins};
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Code;
use crate::engine::edge::keepalive::{candidates, next_renewal};
use crate::engine::edge::other_sites::{CrossSite, allowed_origin};
use crate::engine::settings::event::Event;
use crate::engine::settings::pacing::Queueing;
use crate::platform::runtime::now;
use crate::platform::tokens::Token;

pub async fn serve(edge: &Edge, rule: CrossSite) -> Result<Answer, Failure> {
    let (request, catalog) = (edge.request(), edge.catalogs().recent().await?);
    let mut events = candidates(request, &catalog, now());
    events.retain(|event| rule.check(request, event).is_ok());

    let (mut going_on, mut cookies, mut sessions) = (Vec::new(), Vec::new(), Vec::new());
    for event in &events {
        sessions.extend(queue::token(edge, event).await.ok().map(|(token, _)| (event, token)));
        if let Some(visit) = walk_ins::visit(edge, event) {
            let renew = |next| walk_ins::hand_over(edge, event, Some(visit), Some(next));
            cookies.extend(visit.renewed(event, now()).map(renew).transpose()?);
            going_on.push(event);
        }
    }
    // A sale's session matters more than the site's.
    sessions.sort_by_key(|(event, token)| {
        (event.settings.queueing == Queueing::Always, token.claims.iat)
    });
    if let Some((event, token)) = sessions.pop() {
        match renew(edge, event, &token).await {
            Ok(renewed) => {
                cookies.extend(renewed);
                going_on.push(event);
            }
            Err(failure) if failure.code() == Code::SessionEnded => {}
            Err(failure) => {
                let refusal = edge.explain(failure, Some(event));
                return Ok(refusal.cookies(cookies).shared_with(allowed_origin(request, event)));
            }
        }
    }

    Ok(match going_on.into_iter().min_by_key(|event| next_renewal(event)) {
        Some(event) => Answer::json(&json!({ "nextRenewalMs": next_renewal(event) }))
            .cookies(cookies)
            .shared_with(allowed_origin(request, event)),
        None => Answer::empty(204).shared_with(request.header("origin")),
    })
}

/// Returns the cookies to set. Each page that a shopper opens asks, and most of those need not reach the Room.
async fn renew(edge: &Edge, event: &Rc<Event>, token: &Token) -> Result<Vec<String>, Failure> {
    if now() < token.claims.renewal_due(None) {
        return Ok(Vec::new());
    }
    Ok(queue::cookies_for(edge, event, &queue::renew(edge, event, token).await?))
}
