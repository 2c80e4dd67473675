//! Who a request is from: its ticket, or the member who is viewing a board.

use super::cookies::Credential;
use super::request::Request;
use crate::engine::base::ids::{EventId, Subject};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Instant;
use crate::engine::credentials::invite::invited_member;
use crate::engine::credentials::keys::Keys;
use crate::engine::credentials::ticket::Ticket;
use crate::engine::settings::board_listing::BoardListing;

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
        it.as_ref().ok().map(|(ticket, _)| (ticket.generation(), ticket.number()))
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
