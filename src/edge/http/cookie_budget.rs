//! Keeps Anteroom's cookies small, however many events a browser has been to. Servers refuse a request
//! whose headers are too long, some from 8 kB.

use std::cmp::Reverse;

use super::cookies::{self, Credential, PREFIX};
use super::request::Request;
use crate::engine::base::EventId;
use crate::engine::credentials::{Claims, Keys, Ticket};
use crate::engine::settings::{Catalog, Event};

/// What the origin gets at most, unless the guarding event's own cookies are longer.
const AT_ORIGIN: usize = 1_800;

/// What a browser keeps of other events' tokens: four or so. Losing one loses no session, since the
/// ticket gets it again. In a session that rotates it does not, so those are kept.
const OTHER_TOKENS: usize = 2_000;

/// Tickets are looked through only once they take up this much.
const TICKETS_LEFT_ALONE: usize = 1_000;

/// The `Cookie` header for the origin, if it is to be shorter than the request's. `event` is the one
/// that guards the request.
pub fn for_origin(request: &Request, event: Option<&EventId>) -> Option<String> {
    let header = Some(request.cookies()).filter(|header| header.len() > AT_ORIGIN)?;
    let is_ours =
        |part: &&str| part.starts_with(PREFIX) && Credential::Invite.event_in(part).is_none();
    let (mut ours, mut kept): (Vec<_>, Vec<_>) = cookies::parts(header).partition(is_ours);

    // Browsers list the oldest first.
    ours.reverse();
    let is_for_event = |part: &str| {
        let name = part.split('=').next().unwrap_or_default();
        event.is_some_and(|event| name.rsplit('_').next() == Some(event.as_str()))
    };
    ours.sort_by_key(|part| (!is_for_event(part), Credential::Token.event_in(part).is_none()));
    let fitting = count_within(AT_ORIGIN, ours.iter().map(|part| part.len())).max(1);
    kept.extend(ours.iter().take(fitting));
    (fitting < ours.len()).then(|| kept.join("; "))
}

/// The `Set-Cookie` values that make room for a new cookie of `event`. No live place is lost by them.
pub fn make_room(request: &Request, event: &Event, catalog: &Catalog, keys: &Keys) -> Vec<String> {
    let of_others = |credential: Credential| {
        cookies::pairs(request.cookies()).filter_map(move |(name, value)| {
            let id: EventId = credential.event_in(name)?.parse().ok()?;
            (id != event.id).then_some((id, value, name.len() + value.len()))
        })
    };
    let remove = |credential: Credential, id: &EventId| {
        let owner = catalog.event(id.as_str()).map_or(event, |owner| owner);
        credential.removal(id, owner, request.host(), request.is_https())
    };

    let can_be_replaced =
        |token| !Claims::unchecked(token).is_some_and(|claims| claims.browser.is_chained());
    let mut tokens: Vec<_> =
        of_others(Credential::Token).filter(|(_, token, _)| can_be_replaced(*token)).collect();
    tokens.sort_by_cached_key(|(_, token, _)| {
        Reverse(Claims::unchecked(token).map(|claims| claims.exp))
    });
    let oldest =
        tokens.iter().skip(count_within(OTHER_TOKENS, tokens.iter().map(|cookie| cookie.2)));
    let with_stamp = |id| [Credential::Token, Credential::Stamp].map(|kind| remove(kind, id));
    let mut removals: Vec<_> = oldest.flat_map(|(id, ..)| with_stamp(id)).collect();

    if of_others(Credential::Ticket).map(|cookie| cookie.2).sum::<usize>() > TICKETS_LEFT_ALONE {
        let void = of_others(Credential::Ticket).filter(|(id, text, _)| {
            Ticket::verify(keys, id, text)
                .is_ok_and(|ticket| catalog.has_outlived(id, ticket.generation()))
        });
        removals.extend(void.map(|(id, ..)| remove(Credential::Ticket, &id)));
    }
    removals
}

/// How many cookies of these lengths fit in a header of `budget` bytes.
fn count_within(budget: usize, lengths: impl Iterator<Item = usize>) -> usize {
    let totals = lengths.scan(0, |total, length| {
        *total += length + "; ".len();
        Some(*total)
    });
    totals.take_while(|total| *total <= budget).count()
}
