//! Who a request is from, by the ticket, the token and the invite that it carries.
//!
//! A good invite says who the visitor is. Without one, they are whoever their ticket or token was issued to.

use std::rc::Rc;

use crate::edge::exchange::Edge;
use crate::edge::http::cookies::Credential;
use crate::edge::http::markers::Marker;
use crate::edge::http::{Offered, Request};
use crate::edge::secrets::Token;
use crate::engine::base::{Claimant, Code, Failure, Instant, Problem, Subject, TicketId};
use crate::engine::credentials::{Ticket, invited_member};
use crate::engine::settings::Event;

/// A request's ticket, whose signature holds.
pub struct OfferedTicket {
    pub ticket: Ticket,
    pub text: String,
}

/// A request's token, whose signature holds. It may no longer be in force.
#[derive(Clone)]
pub struct OfferedToken {
    pub token: Rc<Token>,
    /// Whether it came in a cookie, and not in a header.
    pub in_cookie: bool,
}

/// Returns the request's ticket. If it has several, that is the latest.
pub fn ticket(edge: &Edge, event: &Event) -> Result<OfferedTicket, Problem> {
    let keys = edge.keys()?;
    let texts = edge.request().offered(Credential::Ticket, &event.id).values.into_iter();
    let checked = texts
        .map(|text| Ok(OfferedTicket { ticket: Ticket::verify(keys, &event.id, &text)?, text }));
    let recency = |offered: &OfferedTicket| {
        let TicketId { generation, number, moves, has_pass, .. } = offered.ticket.id();
        (generation, number, moves, has_pass)
    };
    let latest = checked.max_by_key(|checked: &Result<_, _>| checked.as_ref().ok().map(recency));
    let missing = || Code::InvalidTicket.refuse("send a ticket in Anteroom-Ticket or its cookie");
    latest.unwrap_or_else(missing)
}

/// Returns the request's token. If it has several, that is the latest.
pub async fn token(edge: &Edge, event: &Event) -> Result<OfferedToken, Failure> {
    let secrets = edge.secrets()?;
    let Offered { values, in_cookie } = edge.request().offered(Credential::Token, &event.id);
    let issued =
        |checked: &Result<Rc<Token>, Failure>| checked.as_ref().ok().map(|token| token.claims.iat);
    let mut latest = None;
    for text in values {
        let stamps = Credential::Stamp.find(&event.id, edge.request().cookies());
        let checked = secrets.verify(edge.host(), &event.id, text, stamps).await;
        latest = latest.into_iter().chain([checked]).max_by_key(issued);
    }
    let missing = || Code::InvalidToken.because("send a token in Anteroom-Token or its cookie");
    let token = latest.ok_or_else(missing)??;
    let member = signed_in(edge.request(), event, edge.now());
    if Owner::of(member.as_ref(), token.claims.member()) == Owner::AnotherMember {
        return Code::InvalidToken.refuse("the token is not for the member whom the invite names");
    }
    Ok(OfferedToken { token, in_cookie })
}

/// Whose a ticket or a token is, to the visitor who has sent it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Themselves,
    /// Theirs from before they signed in. It becomes the member's.
    ThemAsGuest,
    /// It was left in the browser, and counts for nothing.
    AnotherMember,
}

impl Owner {
    /// `signed_in` is whom the invite names, and `issued_to` whom the ticket or the token does.
    pub fn of(signed_in: Option<&Subject>, issued_to: Option<&str>) -> Self {
        match (signed_in, issued_to) {
            (Some(_), None) => Self::ThemAsGuest,
            (Some(member), Some(holder)) if member.as_str() != holder => Self::AnotherMember,
            _ => Self::Themselves,
        }
    }

    pub fn of_ticket(signed_in: Option<&Subject>, ticket: &Ticket) -> Self {
        Self::of(signed_in, ticket.subject().map(Subject::as_str))
    }
}

/// Returns the member whom the request's own invite names, if it has a good one.
pub fn signed_in(request: &Request, event: &Event, now: Instant) -> Option<Subject> {
    member_of(request, None, event, now).ok().flatten()
}

/// Returns the member whom an invite names, or why it will not do for a new place. `in_body` is one that came
/// in the request's body.
pub fn member_of(
    request: &Request,
    in_body: Option<&str>,
    event: &Event,
    now: Instant,
) -> Result<Option<Subject>, Problem> {
    let Some(invites) = &event.settings.invites else { return Ok(None) };
    let read = |invite: &str| invited_member(invite, &invites.secret, event.id.as_str(), now);
    if let Some(invite) = in_body {
        return read(invite).map(Some);
    }
    // An old cookie for another path or domain can come before the good one.
    let offered = request.offered(Credential::Invite, &event.id).values;
    match offered.iter().map(|invite| read(invite)).min_by_key(Result::is_err) {
        None if invites.required => {
            Code::InviteRequired.refuse("invite: this event is for invited members")
        }
        // A visitor cannot see a stale cookie, and it should not bar them where none is needed.
        Some(Err(problem)) if !invites.required && problem.code == Code::ExpiredInvite => Ok(None),
        member => member.transpose(),
    }
}

/// Returns the text by which the Room knows a browser that uses a link or a code again, if the browser has one.
pub fn claimant(request: &Request, event: &Event) -> Option<Claimant> {
    Marker::Claimant.value(request, &event.id).map(Claimant::of)
}

/// Returns the `Set-Cookie` value that gives a browser such a text, if it has none.
pub fn claimant_cookie(edge: &Edge, event: &Event) -> Result<Option<String>, Failure> {
    let new = || {
        Ok(Marker::Claimant.set(edge.request(), event, &edge.host().random_seed()?.hash()[..32]))
    };
    claimant(edge.request(), event).is_none().then(new).transpose()
}
