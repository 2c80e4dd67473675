//! A visitor's contact, to which the event's webhook sends reminders of their turn. Only the Notifier keeps it.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::json;

use super::identity;
use crate::edge::exchange::Edge;
use crate::edge::http::Answer;
use crate::engine::base::{Code, Failure, Millis, SECOND, TicketId};
use crate::engine::protocol::{Contact, ContactAction, ContactRequest};
use crate::engine::settings::Event;
use crate::host::Task;
use crate::host::log::OrLog;

/// How long a sign-in waits for the Notifier. It is half of what a poll may be late by, so that nobody is passed over.
const CARRY_OVER_TIMEOUT: Millis = SECOND;

/// `POST notify` sets the visitor's contact, or withdraws it.
pub async fn notify(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    #[derive(Deserialize)]
    struct Body {
        contact: Option<String>,
    }
    let ticket = current_ticket(edge, event).await?;
    let Body { contact } = edge.fields().await?;
    let contact = contact.ok_or_else(|| Code::InvalidRequest.because("contact: is required"))?;
    ask(edge, event, ticket, ContactAction::Set(Contact::new(&contact)?)).await?;
    Ok(Answer::empty(204))
}

/// `GET notify` tells the visitor their own contact.
pub async fn contact(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let ticket = current_ticket(edge, event).await?;
    let contact = ask(edge, event, ticket, ContactAction::Read).await?;
    Ok(Answer::json(&json!({ "contact": contact })))
}

/// Moves a guest's contact to the ticket that they have been given on signing in. If that fails, the sign-in stands.
pub async fn carry_over(edge: &Edge, event: &Rc<Event>, from: TicketId, to: TicketId) {
    if event.settings.webhook.is_none() || from.number == to.number {
        return;
    }
    // It runs on if the sign-in stops waiting, because it may be making the call for a whole batch.
    let event = event.clone();
    let Task(carrying) = edge.spawn(async move |edge| {
        let carried = ask(edge, &event, to, ContactAction::TakeFrom(from.number)).await;
        carried.or_log(edge.host(), "moving a guest's reminder");
    });
    edge.host().within(CARRY_OVER_TIMEOUT, carrying).await;
}

async fn ask(
    edge: &Edge,
    event: &Rc<Event>,
    TicketId { generation, number, .. }: TicketId,
    action: ContactAction,
) -> Result<Contact, Failure> {
    edge.room(event).ask_notifier(ContactRequest { generation, number, action }).await
}

/// Returns the request's ticket, unless its number has passed to someone else, whose contact is not its holder's to see.
async fn current_ticket(edge: &Edge, event: &Rc<Event>) -> Result<TicketId, Failure> {
    let ticket = identity::ticket(edge, event)?.ticket.id();
    if ticket.generation < event.generation {
        return Code::InvalidTicket.refuse("the ticket is from before the event was reset");
    }
    if let Some(snapshot) = edge.room(event).snapshot().await
        && snapshot.generation == ticket.generation
        && snapshot.moved.has_moved_on(snapshot.place_of(ticket.number), ticket.moves)
    {
        return Code::InvalidTicket.refuse("the ticket's place has moved to another device");
    }
    Ok(ticket)
}
