//! Who a request is from.
//!
//! A good invite says who the visitor is. Without one, they are whoever their ticket or token was issued to.

use super::cookies::Credential;
use super::request::Request;
use crate::engine::base::ids::{EventId, Subject};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Instant;
use crate::engine::credentials::invite::invited_member;
use crate::engine::credentials::keys::Keys;
use crate::engine::credentials::ticket::Ticket;
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::event::Event;

/// The request's ticket, and its text. Of several, the latest.
pub fn ticket_of(
    request: &Request,
    keys: &Keys,
    event: &EventId,
) -> Result<(Ticket, String), Problem> {
    let offered = request.offered(Credential::Ticket, event).values.into_iter();
    let checked =
        offered.map(|text| Ticket::verify(keys, event, &text).map(|ticket| (ticket, text)));
    let latest = checked.max_by_key(|it| {
        it.as_ref().ok().map(|(ticket, _)| {
            (ticket.generation(), ticket.number(), ticket.id().moves, ticket.id().has_pass)
        })
    });
    latest.unwrap_or_else(|| {
        Err(Code::InvalidTicket.because("send a ticket in Anteroom-Ticket or its cookie"))
    })
}

/// The member whom the request's invite names, if it has one. `invite` is one that a socket has offered.
pub fn viewer_of(
    request: &Request,
    invite: Option<&str>,
    board: &BoardListing,
    now: Instant,
) -> Result<Option<Subject>, Problem> {
    let read = |invite: &str| {
        let unused = || Code::InvalidInvite.because("this board has no invites.secret");
        let secret = &board.settings.invites.as_ref().ok_or_else(unused)?.secret;
        invited_member(invite, secret, board.id.as_str(), now)
    };
    let offered = request.offered(Credential::Invite, &board.id);
    let in_header = offered.values.first().filter(|_| !offered.in_cookie);
    match invite.or(in_header.map(String::as_str)) {
        Some(invite) => read(invite).map(Some),
        // Browsers send cookies with any site's socket, and let that site read it.
        None if !request.is_from_own_site() => Ok(None),
        None => Ok(offered.values.iter().find_map(|invite| read(invite).ok())),
    }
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

/// The member whom the request's own invite names, if it has a good one.
pub fn signed_in(request: &Request, event: &Event, now: Instant) -> Option<Subject> {
    member_of(request, None, event, now).ok().flatten()
}

/// The member whom an invite names, or why it will not do for a new place. `in_body` is one that came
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
    match offered.iter().map(|it| read(it)).min_by_key(Result::is_err) {
        None if invites.required => {
            Err(Code::InviteRequired.because("invite: this event is for invited members"))
        }
        // A visitor cannot see a stale cookie, and it should not bar them where none is needed.
        Some(Err(problem)) if !invites.required && problem.code == Code::ExpiredInvite => Ok(None),
        member => member.transpose(),
    }
}
