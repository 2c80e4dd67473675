//! What a person without a token sees: the waiting page, or the short way round it.

use std::rc::Rc;

use super::answer::Answer;
use super::assets::THEME;
use super::exchange::Edge;
use super::pass::Pass;
use super::queue::{self, Placement};
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Code;
use crate::engine::edge::cookies::Credential;
use crate::engine::edge::gate::{enter_location, local_location, login_location, return_location};
use crate::engine::edge::join::Join;
use crate::engine::edge::page::WaitingPage;
use crate::engine::settings::event::Event;
use crate::engine::settings::state::State;
use crate::engine::standing::status::Status;
use crate::platform::log::{self, OrLog};
use crate::platform::runtime::{now, rng};

pub enum Welcome {
    In(Pass),
    NotYet(Answer),
}

/// Has the visitor go on from their place, or take one.
pub async fn welcome(edge: &Edge, event: &Rc<Event>) -> Result<Welcome, Failure> {
    let wanted = edge.request().path_and_query();
    let location = local_location(wanted)?;
    let join = Join::of_request(edge.request(), None, event, now());
    let join = if queue::ticket(edge, event).is_ok() { join } else { join.unproven() };
    let to_enter = || Answer::redirect(enter_location(event, wanted));
    let Placement { standing, rejoined } = match queue::arrive(edge, event, join, None).await {
        Ok(Some(placement)) => placement,
        Ok(None) => {
            let probe = queue::cookie(edge, event, Credential::Probe, "1");
            return Ok(Welcome::NotYet(to_enter().cookies([probe])));
        }
        Err(failure) => return refuse(edge, event, failure, wanted).map(Welcome::NotYet),
    };
    if let Some(pass) = Pass::by_standing(edge, event, &standing).await {
        return Ok(Welcome::In(pass));
    }
    let cookies = queue::cookies_for(edge, event, &standing);
    let answer = if standing.status.next_poll() == Some(0) {
        to_enter()
    } else {
        show(
            edge,
            event,
            &WaitingPage::Standing { standing: Box::new(standing), rejoined },
            &location,
        )?
    };
    Ok(Welcome::NotYet(answer.cookies(cookies)))
}

/// Plays the gate's part, for a site that the Worker does not stand in front of.
pub async fn wait(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let wanted = edge.request().query("return").unwrap_or_default();
    let onwards = Answer::redirect(return_location(&wanted, edge.request().site(), event)?);
    if event.settings.state == State::Off {
        return Ok(onwards);
    }
    let welcome = match Pass::by_token(edge, event).await {
        Some(pass) => Welcome::In(pass),
        None => welcome(edge, event).await?,
    };
    Ok(match welcome {
        Welcome::In(pass) => onwards.cookies(pass.cookies),
        Welcome::NotYet(answer) => answer,
    })
}

/// Where the gate sends a visitor for whom a slot is free. Only a client that brings back a cookie
/// gets the slot, and one that does not stops here instead of looping.
pub async fn enter(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let wanted = edge.request().query("return").unwrap_or_default();
    let location = local_location(&wanted)?;
    if !edge.request().offered(Credential::Probe, &event.id).values.is_empty() {
        return join_on_the_way(edge, event, &wanted).await;
    }
    let Ok(ticket) = queue::ticket(edge, event) else {
        return show(edge, event, &WaitingPage::CookiesBlocked, &location);
    };
    match queue::poll(edge, event, &ticket).await.or_log("letting a visitor straight in") {
        Some(standing) if matches!(standing.status, Status::Expired { .. }) => {
            show(edge, event, &WaitingPage::CookiesBlocked, &location)
        }
        Some(standing) => {
            Ok(Answer::redirect(location).cookies(queue::cookies_for(edge, event, &standing)))
        }
        None => Ok(Answer::redirect(location)),
    }
}

/// Takes a place, and leaves the slot for the gate to collect. Were it collected here, a response that
/// is lost would leave a session that nobody has a ticket for.
async fn join_on_the_way(edge: &Edge, event: &Rc<Event>, wanted: &str) -> Result<Answer, Failure> {
    let join = Join::of_request(edge.request(), None, event, now());
    let probe = |value| queue::cookie(edge, event, Credential::Probe, value);
    let placement = match queue::arrive(edge, event, join, None).await {
        Ok(placement) => placement,
        // That page reloads at this URL, for as long as it takes.
        Err(failure) => return Ok(refuse(edge, event, failure, wanted)?.cookies([probe("1")])),
    };
    let cookies = placement.iter().flat_map(|it| queue::cookies_for(edge, event, &it.standing));

    Ok(Answer::redirect(local_location(wanted)?)
        .cookies(Vec::from_iter(cookies.chain([probe("")]))))
}

fn refuse(
    edge: &Edge,
    event: &Rc<Event>,
    failure: Failure,
    wanted: &str,
) -> Result<Answer, Failure> {
    let (code, request) = (edge.refuse(failure, Some(event)).code, edge.request());
    match login_location(event, &[request.site(), wanted].concat()) {
        Some(login) if matches!(code, Code::InviteRequired | Code::ExpiredInvite) => {
            Ok(Answer::redirect(login))
        }
        login => show(
            edge,
            event,
            &WaitingPage::of_refusal(code, login, &mut rng()),
            &local_location(wanted)?,
        ),
    }
}

fn show(edge: &Edge, event: &Event, page: &WaitingPage, location: &str) -> Result<Answer, Failure> {
    let (settings, request) = (&event.settings.page, edge.request());
    let language = settings.language(&request.header("accept-language").unwrap_or_default());
    // The fault itself is for a preview to show, since it can quote anything that the page holds.
    let on_fault = || {
        let detail =
            format!("page.template of the event {} fails; preview it to see why", event.id);
        log::failed("rendering a template", &Code::Misconfigured.because(detail).into());
    };
    let html = THEME.with(|theme| page.render(theme, event, language, location, on_fault))?;
    Ok(Answer::text("text/html; charset=utf-8", html)
        .status(page.status())
        .header("retry-after", page.retry_seconds().unwrap_or(60).to_string())
        .header("content-security-policy", page.content_security_policy(settings, request.host())))
}
