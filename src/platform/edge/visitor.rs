//! The visitor routes.

use std::rc::Rc;

use serde_json::json;

use super::answer::Answer;
use super::assets::THEME;
use super::exchange::Edge;
use super::{held, queue, welcome};
use crate::engine::base::failure::Failure;
use crate::engine::base::json;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Timestamp;
use crate::engine::edge::api::{Route, Visitor};
use crate::engine::edge::cookies::Credential;
use crate::engine::edge::input::{self, JoinBody, LongPoll};
use crate::engine::edge::join::Join;
use crate::engine::edge::other_sites::{self, allowed_origin, require_allowed_origin};
use crate::engine::edge::summary::{appearance, summary};
use crate::engine::protocol::batch::Op;
use crate::engine::protocol::notifier::ToNotifier;
use crate::engine::settings::event::Event;
use crate::platform::rpc::call_notifier;
use crate::platform::runtime::now;

pub async fn serve(edge: &Edge, action: Visitor, id: &str) -> Result<Answer, Failure> {
    edge.isolate.secrets()?;
    let event = &edge.catalogs().recent().await?.event(id)?.clone();
    let answer = answer(edge, action, event).await;
    let answer = answer.unwrap_or_else(|failure| edge.refuse(failure, Some(event)).into());
    Ok(answer.shared_with(allowed_origin(edge.request(), event)))
}

pub async fn preflight(edge: &Edge, route: &Route<'_>) -> Result<Answer, Failure> {
    let catalog = edge.catalogs().recent().await?;
    Ok(Answer::empty(204)
        .shared_with(Some(require_allowed_origin(edge.request(), catalog.event(route.event)?)?))
        .header("access-control-allow-methods", route.allow())
        .header(
            "access-control-allow-headers",
            "Anteroom-Ticket, Anteroom-Token, Content-Type, Last-Event-ID",
        )
        .header("access-control-max-age", "7200"))
}

async fn answer(edge: &Edge, action: Visitor, event: &Rc<Event>) -> Result<Answer, Failure> {
    match action {
        Visitor::Status => {
            let ticket = queue::ticket(edge, event)?;
            match LongPoll::of(edge.request())? {
                None => Ok(queue::answer(edge, event, &queue::poll(edge, event, &ticket).await?)),
                Some(asked) => Box::pin(held::long_poll(edge, event, &ticket, asked)).await,
            }
        }
        Visitor::Stream => Box::pin(held::stream(edge, event)).await,
        Visitor::Socket => Box::pin(held::socket(edge, event)).await,
        Visitor::Join => Box::pin(join(edge, event)).await,
        Visitor::Wait => Box::pin(welcome::wait(edge, event)).await,
        Visitor::Enter => Box::pin(welcome::enter(edge, event)).await,
        Visitor::Renew => Box::pin(renew(edge, event)).await,
        Visitor::Session => Box::pin(session(edge, event)).await,
        Visitor::Leave => Box::pin(leave(edge, event)).await,
        Visitor::Notify => Box::pin(notify(edge, event)).await,
        Visitor::Summary => {
            let snapshot =
                edge.room(event).snapshot().await.ok_or_else(Problem::room_unreachable)?;
            Ok(Answer::json(&summary(event, &snapshot)).public(2))
        }
        Visitor::Page => {
            Ok(Answer::json(&THEME.with(|theme| appearance(edge.request(), event, theme)))
                .public(10))
        }
    }
}

async fn join(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    other_sites::check_post(edge.request(), event)?;
    let JoinBody { invite, turnstile } =
        json::fields(edge.invocation.body().await?, Code::InvalidRequest)?;
    let join = Join::of_request(edge.request(), invite.as_deref(), event, now());
    let placement = queue::arrive(edge, event, join, turnstile.as_deref()).await?;
    Ok(queue::answer(edge, event, &placement.ok_or_else(Problem::room_unreachable)?.standing))
}

async fn renew(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let (token, _) = queue::token(edge, event).await?;
    Ok(queue::answer(edge, event, &queue::renew(edge, event, &token).await?))
}

async fn session(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let (token, _) = queue::token(edge, event).await?;
    queue::ask_session(edge, event, &token, Op::Check).await?;
    let (claims, expires_at) = (&token.claims, Timestamp(token.claims.expires_at()));
    Ok(Answer::json(&json!({ "sid": claims.sid, "sub": claims.sub, "expiresAt": expires_at })))
}

async fn leave(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let (token, _) = queue::token(edge, event).await?;
    queue::leave(edge, event, &token).await?;
    Ok(Answer::empty(204).cookies([queue::cookie(edge, event, Credential::Token, "")]))
}

async fn notify(edge: &Edge, event: &Event) -> Result<Answer, Failure> {
    other_sites::check_post(edge.request(), event)?;
    let ticket = queue::ticket(edge, event)?;
    if ticket.generation() < event.generation {
        return Err(Code::InvalidTicket
            .because("the ticket is from before the event was reset")
            .into());
    }
    let contact = input::contact(edge.invocation.body().await?)?;
    let message = ToNotifier::Remind(ticket.generation(), ticket.number(), contact);
    call_notifier(&edge.invocation.env, event, message).await?;
    Ok(Answer::empty(204))
}
