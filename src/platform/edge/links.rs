//! Passes and moves to another device: issuing their links, and the page that a link opens.

use std::rc::Rc;

use super::answer::Answer;
use super::codes::claimant_cookie;
use super::exchange::Edge;
use super::{notices, queue};
use crate::engine::base::audit::Act;
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::TicketId;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::credentials::link::Link;
use crate::engine::credentials::ticket::Ticket;
use crate::engine::edge::admin_input::PassOrder;
use crate::engine::edge::cookies::Credential;
use crate::engine::edge::input;
use crate::engine::edge::links::{LinkTarget, MOVE_LIFE, redeemed, redemption};
use crate::engine::edge::locations::{return_location, wait_location, with_parameter};
use crate::engine::edge::markers;
use crate::engine::edge::notice::NoticePage;
use crate::engine::protocol::room::ToRoom;
use crate::engine::settings::event::Event;
use crate::platform::runtime::now;

pub async fn issue_pass(edge: &Edge, event: &Rc<Event>, act: Act) -> Result<Answer, Failure> {
    let PassOrder { reference, wanted, life } = PassOrder::parse(edge.invocation.body().await?)?;
    let target = LinkTarget::for_shoppers(edge.request(), event, wanted.as_deref())?;
    let act = Act { target: reference.clone(), ..act };
    let (generation, pass) =
        edge.room(event).call(&ToRoom::IssuePass(reference), Some(&act)).await?;
    Ok(Answer::json(&target.issue(
        &Link::Pass(generation, pass),
        edge.keys()?,
        event,
        now() + life,
    )))
}

/// Nothing changes until the link is used, so the Room is not asked.
pub async fn offer_move(edge: &Edge, event: &Event) -> Result<Answer, Failure> {
    let (ticket, wanted) =
        (queue::ticket(edge, event)?, input::wanted(edge.invocation.body().await?)?);
    let target = LinkTarget::here(edge.request(), event, wanted.as_deref())?;
    Ok(Answer::json(&target.issue(&Link::Move(ticket), edge.keys()?, event, now() + MOVE_LIFE)))
}

/// For a browser whose session has gone on in another. A move ends it there, so it is still in only one.
pub fn offer_to_bring_here(edge: &Edge, event: &Event) -> Result<NoticePage, Problem> {
    let request = edge.request();
    let wanted =
        if request.is_form() { request.referring_page() } else { Some(request.own_location()) };
    let (target, link) = (
        LinkTarget::here(request, event, wanted.as_deref())?,
        Link::Move(queue::ticket(edge, event)?),
    );
    Ok(NoticePage::Elsewhere(target.url(&link, edge.keys()?, event, now() + MOVE_LIFE)))
}

/// A GET only shows a button, since mail scanners and chat apps fetch every link that they see.
pub async fn open(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let request = edge.request();
    let link =
        Link::verify(edge.keys()?, &event.id, &request.query("key").unwrap_or_default(), now())?;
    let wanted =
        return_location(&request.query("return").unwrap_or("/".into()), request.site(), event)?;
    let claimant = markers::claimant(request, event);
    if !request.is_form() {
        let notice =
            if matches!(link, Link::Pass(..)) { NoticePage::Pass } else { NoticePage::Move };
        let cookie = claimant_cookie(edge, event)?;
        return Ok(notices::show(request, &notice, Some(event))?
            .cookies(cookie)
            .header("referrer-policy", "strict-origin"));
    }
    edge.invocation.discard_body().await;
    // A browser that keeps no cookies would use the link up, and lose the ticket.
    let Some(claimant) = claimant else {
        if request.query("again").is_some() {
            return Err(Code::CookieRequired
                .because("the link needs cookies, and has not been used")
                .into());
        }
        return Ok(Answer::redirect_same_method(request, with_parameter(request, "again", "1"))
            .cookies(claimant_cookie(edge, event)?));
    };

    let held = queue::ticket(edge, event).ok();
    let (op, subject) = redemption(&link, claimant, held.as_ref(), request, event, now());
    let onwards = Answer::redirect(wait_location(event, &wanted)).status(303);
    let ticket = redeemed(&link, edge.room(event).ask(op).await?.outcome)?;
    let Some(ticket) = ticket.filter(|it| {
        held.is_none_or(|held| held.id() != TicketId { networks: held.id().networks, ..*it })
    }) else {
        return Ok(onwards);
    };
    let text = Ticket::sign(edge.keys()?, &event.id, ticket, subject.as_ref());
    let cookie = Credential::Ticket.set_cookie(event, &text, request.host(), request.is_https());
    Ok(onwards.cookies([cookie]).cookies(markers::at_start_of_visit(request, event, true)))
}
