//! The visitor routes.

use std::rc::Rc;

use serde_json::json;

use super::answer::Answer;
use super::assets::PAGES;
use super::exchange::Edge;
use super::{codes, held, joining, links, queue, wait_route, welcome};
use crate::engine::base::failure::Failure;
use crate::engine::base::json;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Timestamp;
use crate::engine::edge::api::{Route, Visitor};
use crate::engine::edge::identity::{Owner, signed_in};
use crate::engine::edge::input::{self, JoinBody, LongPoll};
use crate::engine::edge::join::Join;
use crate::engine::edge::markers;
use crate::engine::edge::other_sites::{CrossSite, allowed_origin, require_allowed_origin};
use crate::engine::edge::summary::{appearance, summary};
use crate::engine::protocol::notifier::ToNotifier;
use crate::engine::settings::event::Event;
use crate::platform::rpc::call_notifier;
use crate::platform::runtime::now;

pub async fn serve(
    edge: &Edge,
    action: Visitor,
    rule: CrossSite,
    id: &str,
) -> Result<Answer, Failure> {
    edge.isolate.secrets()?;
    let event = &match edge.catalogs().find_for_visitor(|catalog| catalog.event(id)).await {
        Ok(event) => event,
        // Any site may learn this. Otherwise a page on another would take it for an outage, and wait for ever.
        Err(gone) => {
            return Ok(edge
                .explain(gone.into(), None)
                .shared_with(edge.request().header("origin")));
        }
    };
    let answer = match rule.check(edge.request(), event) {
        Ok(()) => answer(edge, action, event).await,
        Err(refusal) => Err(refusal.into()),
    };
    let answer = answer.unwrap_or_else(|failure| edge.explain(failure, Some(event)));
    Ok(answer.shared_with(allowed_origin(edge.request(), event)))
}

pub async fn preflight(edge: &Edge, route: &Route<'_>) -> Result<Answer, Failure> {
    let catalog = edge.catalogs().recent().await?;
    // With no such event the request is let through, so that it can be told so.
    let (origin, max_age) = match catalog.event(route.event) {
        Ok(event) => (Some(require_allowed_origin(edge.request(), event)?), "7200"),
        Err(_) => (edge.request().header("origin"), "0"),
    };
    Ok(Answer::empty(204)
        .shared_with(origin)
        .header("access-control-allow-methods", route.allow())
        .header(
            "access-control-allow-headers",
            "Anteroom-Ticket, Anteroom-Token, Content-Type, Idempotency-Key, Last-Event-ID",
        )
        .header("access-control-max-age", max_age))
}

async fn answer(edge: &Edge, action: Visitor, event: &Rc<Event>) -> Result<Answer, Failure> {
    match action {
        Visitor::Status => {
            let ticket = queue::ticket(edge, event)?;
            if Owner::of_ticket(signed_in(edge.request(), event, now()).as_ref(), &ticket)
                != Owner::Themselves
            {
                return Box::pin(arrive(edge, event, JoinBody::default())).await;
            }
            match LongPoll::of(edge.request())? {
                None => Ok(queue::answer(edge, event, &queue::poll(edge, event, &ticket).await?)),
                Some(asked) => Box::pin(held::long_poll(edge, event, &ticket, asked)).await,
            }
        }
        Visitor::Stream => Box::pin(held::stream(edge, event)).await,
        Visitor::Socket => Box::pin(held::socket(edge, event)).await,
        Visitor::Join => Box::pin(join(edge, event)).await,
        Visitor::Wait => Box::pin(wait_route::serve(edge, event)).await,
        Visitor::Enter => Box::pin(welcome::enter(edge, event)).await,
        Visitor::Renew => Box::pin(renew(edge, event)).await,
        Visitor::Session => Box::pin(session(edge, event)).await,
        Visitor::Leave => Box::pin(leave(edge, event)).await,
        Visitor::Notify => Box::pin(notify(edge, event)).await,
        Visitor::Move => Box::pin(links::offer_move(edge, event)).await,
        Visitor::Link => Box::pin(links::open(edge, event)).await,
        Visitor::CodeForm => Box::pin(codes::take_form(edge, event)).await,
        Visitor::Summary => {
            let snapshot =
                edge.room(event).snapshot().await.ok_or_else(Problem::room_unreachable)?;
            Ok(Answer::json(&summary(event, &snapshot)).public(2))
        }
        Visitor::Page => {
            Ok(Answer::json(&PAGES.with(|it| appearance(edge.request(), event, &it.theme)))
                .public(10))
        }
    }
}

async fn join(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    arrive(edge, event, json::fields(edge.invocation.body().await?, Code::InvalidRequest)?).await
}

async fn arrive(edge: &Edge, event: &Rc<Event>, body: JoinBody) -> Result<Answer, Failure> {
    let join = Join::of_request(edge.request(), &body, event, now());
    Ok(match joining::arrive(edge, event, join, body.turnstile.as_deref()).await {
        Ok(placement) => Answer::json(&placement.standing).cookies(placement.cookies),
        Err(failure) => {
            let cookies = codes::cookies_after(failure.code(), edge, event);
            edge.explain(failure, Some(event)).cookies(cookies)
        }
    })
}

async fn renew(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let (token, _) = queue::token(edge, event).await?;
    Ok(queue::answer(edge, event, &queue::renew(edge, event, &token).await?))
}

async fn session(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let (token, _) = queue::token(edge, event).await?;
    queue::check(edge, event, &token).await?;
    let (claims, expires_at) = (&token.claims, Timestamp(token.claims.expires_at()));
    Ok(Answer::json(
        &json!({ "sid": claims.sid, "sub": claims.sub, "via": claims.via, "expiresAt": expires_at }),
    ))
}

async fn leave(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let (token, _) = queue::token(edge, event).await?;
    queue::leave(edge, event, &token).await?;
    Ok(Answer::empty(204).cookies(markers::at_end_of_visit(edge.request(), event)))
}

async fn notify(edge: &Edge, event: &Event) -> Result<Answer, Failure> {
    let ticket = queue::ticket(edge, event)?;
    if ticket.generation() < event.generation {
        return Err(Code::InvalidTicket
            .because("the ticket is from before the event was reset")
            .into());
    }
    let contact = input::contact(edge.invocation.body().await?)?;
    let message = ToNotifier::Remind(ticket.generation(), ticket.number(), contact);
    call_notifier(&edge.invocation.env, event, message, None).await?;
    Ok(Answer::empty(204))
}
