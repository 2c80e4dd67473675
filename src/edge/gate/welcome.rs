//! What becomes of a person who has no token: they take a place and see the waiting page, or go straight in.
//!
//! A first page load brings no cookie, so nothing says that its client keeps any. If a slot seems free, `welcome` sends it
//! to [`enter`] with a probe cookie, where it joins and gets its token. If none is free, it joins at once and gets the
//! waiting page. It comes back from that with its ticket, which `welcome` turns into a token once it has a slot.

use std::rc::Rc;

use super::admission::{Admitted, Welcome};
use super::arrival::{Arrival, has_shown_cookie};
use super::guards::Guards;
use super::lanes::{Choice, Queue};
use super::{door, orders, pooled, signposts};
use crate::edge::exchange::Edge;
use crate::edge::http::form::KeptForm;
use crate::edge::http::locations::{enter_location, login_location, return_location};
use crate::edge::http::markers::Marker;
use crate::edge::http::{Answer, ROOT, Request, Requester, markers};
use crate::edge::pages::notice::NoticePage;
use crate::edge::pages::waiting::{FormFate, Reader, UnsentForm, WaitingPage};
use crate::edge::refusals::{record_refusal, show_notice};
use crate::edge::visitor::join::{Found, Join, Placement};
use crate::edge::visitor::poll::cookies_for;
use crate::edge::visitor::{codes, identity, join, links, poll, session};
use crate::engine::base::urls::local_location;
use crate::engine::base::{Code, Failure, Problem};
use crate::engine::protocol::Expiry;
use crate::engine::settings::Event;
use crate::engine::standing::Status;
use crate::host::log::{self, OrLog};

/// Deals with a guarded request that has no token. `guard` is the highest event that guards it, and the result names the
/// one that has dealt with it.
pub async fn at_the_gate(
    edge: &Edge,
    guards: &Guards,
    guard: &Rc<Event>,
) -> Result<(Rc<Event>, Welcome), Failure> {
    let request = edge.request();
    let requester = Requester::of(request);
    let (event, answer) = match to_queue(edge, guards, guard, requester).await? {
        (event, Welcome::NotYet(answer)) if requester.navigates() => (event, answer),
        other => return Ok(other),
    };
    edge.discard_body().await;
    let is_page_load = requester == Requester::Person && !request.is_write();
    let referrer = markers::keep_referrer(request, &event).filter(|_| is_page_load);
    Ok((event, Welcome::NotYet(answer.cookies(referrer))))
}

/// Finds the visitor's queue, which in a pool may be another than `guard`'s, and takes them there.
async fn to_queue(
    edge: &Edge,
    guards: &Guards,
    guard: &Rc<Event>,
    requester: Requester,
) -> Result<(Rc<Event>, Welcome), Failure> {
    let not_yet = |answer| (guard.clone(), Welcome::NotYet(answer));
    let Queue { event, others, cookies } = match pooled::queue_for(edge, guards, guard).await {
        Choice::Queue(queue) => queue,
        Choice::Changed(onwards) => return Ok(not_yet(onwards)),
        Choice::Open(events) => return pooled::offer_choice(edge, guard, events).map(not_yet),
    };
    let arrival = Arrival::in_lane(edge.request(), &event, requester, &others);
    // The wait page is for people, whatever asks for it.
    let welcome = if requester.navigates() || edge.request().path().starts_with(ROOT) {
        welcome(edge, &event, &arrival.after(&guards.finished)).await?
    } else {
        door::knock(edge, &event, &guards.finished).await
    };
    Ok((event, welcome.with_cookies(cookies)))
}

/// Has the visitor go on from their place, or take one.
async fn welcome(
    edge: &Edge,
    event: &Rc<Event>,
    arrival: &Arrival<'_>,
) -> Result<Welcome, Failure> {
    let request = edge.request();
    if let Some(notice) = arrival.obstacle() {
        return Ok(Welcome::NotYet(answer_with_notice(edge, arrival, notice)?));
    }
    let wanted = request.path_and_query();
    let to_enter = || Answer::redirect_same_method(request, enter_location(event, wanted));
    let join = Join::at_the_gate(request, event, edge.now());
    if !has_shown_cookie(request, &event.id)
        && !arrival.must_stay()
        && join::seems_free(edge, event).await
        && join.is_guests()
    {
        let cookies = markers::for_entering(request, event, &edge.host().random_seed()?);
        return Ok(Welcome::NotYet(to_enter().cookies(cookies)));
    }

    let found = join::find_place(edge, event, &join).await;
    // A first tap may have placed its order since this form was checked. A new place would let the second through too.
    if request.is_write()
        && matches!(found, Ok(Found::Expired(Expiry::SessionEnded)))
        && let Some(answer) = Box::pin(orders::stop_repeat_by_ticket(edge, event)).await?
    {
        return Ok(Welcome::NotYet(answer));
    }
    let placed = async { join::keep_or_take_place(edge, event, join, found?).await };
    let Placement { standing, rejoined, cookies } = match placed.await {
        Ok(placement) => placement,
        Err(failure) => {
            return Ok(Welcome::NotYet(show_refusal(edge, event, arrival, failure).await?));
        }
    };
    if let Some(admitted) = Admitted::by_standing(edge, event, &standing, &cookies).await {
        return Ok(Welcome::In(admitted));
    }
    Ok(Welcome::NotYet(if standing.status == Status::expired(Expiry::Forked) {
        answer_with_notice(edge, arrival, links::offer_to_bring_here(edge, event)?)?
    } else if standing.status.next_poll() == Some(0) && !arrival.must_stay() {
        // They are at the front, and may get a slot as soon as they show the new ticket.
        to_enter().cookies(cookies)
    } else {
        let page = WaitingPage::of_standing(standing, rejoined);
        show_waiting_page(edge, arrival, &page, wanted).await?.cookies(cookies)
    }))
}

/// The route to which the gate sends a visitor while a slot seems free. Only a client that brings a cookie back gets
/// the slot. One that does not is told so here, instead of going round in a circle.
pub async fn enter(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let request = edge.request();
    let wanted = request.query("return").unwrap_or_default();
    let onwards = Answer::redirect_same_method(request, local_location(&wanted)?);
    edge.discard_body().await;

    if let Some(probe) = Marker::Probe.remove(request, event) {
        let join = Join::at_the_gate(request, event, edge.now()).collecting();
        let join = if Requester::may_use_door(request) { join.without_waiting() } else { join };
        return Ok(match join::find_or_take_place(edge, event, join).await {
            Ok(placement) => onwards.cookies(placement.cookies).cookies([probe]),
            // This answer leaves the probe cookie in place, so the gate tries the join again and shows why it fails.
            Err(_) => onwards,
        });
    }
    let mut page = WaitingPage::CookiesBlocked;
    if let Ok(offered) = identity::ticket(edge, event) {
        let standing = poll::standing_of(edge, event, &offered.ticket).await;
        let Some(standing) = standing.or_log(edge.host(), "letting a visitor straight in") else {
            return Ok(onwards);
        };
        if standing.status.reason_to_rejoin().is_none() {
            return Ok(onwards.cookies(cookies_for(edge, event, &standing)));
        }
        // The ticket has ended on the way here. The gate would give them another, and that could go on for ever.
        page = WaitingPage::of_standing(standing, None);
    }
    if Requester::may_use_door(request) {
        return Ok(signposts::turn_away(edge, event, FormFate::LeftBehind));
    }
    show_waiting_page(edge, &Arrival::new(request, event), &page, &wanted).await
}

/// The `wait` route, or wait page, which plays the gate's part for a site that the Worker does not stand in front of. The
/// gate also sends people here if it cannot answer their request with a page, and a page that holds a form reloads as this.
pub async fn wait(edge: &Edge, named: &Rc<Event>) -> Result<Answer, Failure> {
    let request = edge.request();
    let wanted =
        return_location(&request.query("return").unwrap_or_default(), request.site(), named)?;
    let fate = FormFate::of(request);
    if matches!(Requester::of(request), Requester::Framework(_)) {
        return Ok(signposts::turn_away(edge, named, FormFate::LeftBehind));
    }
    if let Some(full_load) = Arrival::new(request, named).detour() {
        return Ok(full_load);
    }
    if fate == Some(FormFate::Stopped) {
        let confirmation = orders::confirmation_from(edge, named).map(|known| known.page);
        return Ok(show_notice(edge, &NoticePage::SessionOver(confirmation), Some(named))?);
    }
    let guards = guards_of_wait_page(edge, named, &wanted)?;
    if fate.is_some_and(FormFate::is_kept)
        && let Some(answer) = orders::stop_repeat(edge, &guards, false, None).await?
    {
        return Ok(answer);
    }

    let (event, requester) = (guards.current.as_ref().unwrap_or(named), Requester::of(request));
    let mut by_token = None;
    for event in guards.all() {
        if let Some(admitted) = Admitted::by_token(edge, event).await {
            by_token = Some((event, admitted));
            break;
        }
    }
    let shown_for = by_token.as_ref().map_or(event, |(admits, _)| *admits);
    let new_visit = |admits| orders::cookies_for_new_visit(request, guards.all(), admits);
    let cookies = if let Some((admits, admitted)) = by_token {
        [new_visit(Some(admits)), admitted.cookies].concat()
    } else if session::has_open_door(edge, event) {
        let last = identity::token(edge, event).await.ok().map(|offered| offered.token);
        let standing = session::open_door(edge, event, last.as_deref()).await?;
        [new_visit(None), cookies_for(edge, event, &standing)].concat()
    } else if event.settings.has_stood_down(edge.now()) {
        // Another event has its routes, and the gate will have the visitor queue for that.
        new_visit(None)
    } else if requester == Requester::Prefetch {
        return Err(Problem::admission_required().into());
    } else {
        match to_queue(edge, &guards, event, requester).await?.1 {
            Welcome::In(admitted) => admitted.cookies,
            Welcome::NotYet(answer) => return Ok(answer),
        }
    };
    let answer = if fate.is_some() {
        let arrival = Arrival::new(request, shown_for);
        show_waiting_page(edge, &arrival, &WaitingPage::Admitted, request.path_and_query()).await?
    } else {
        let count = markers::count_bounce(request, event, &wanted)?;
        Answer::redirect(wanted).cookies([count])
    };
    Ok(answer.cookies(cookies))
}

/// Returns the events that a wait page is about. That is the one that it names, with the others of its pool that guard the
/// same page. If it has stood down while the page held a form, it is those that guard the form now.
fn guards_of_wait_page(edge: &Edge, named: &Rc<Event>, wanted: &str) -> Result<Guards, Failure> {
    let (request, catalog) = (edge.request(), edge.catalog().at_hand()?);
    let guards_of = |method, url: &str| {
        Guards::of(&catalog, &Request::bare(method, request.absolute(url)), edge.now())
    };
    match FormFate::action(request) {
        Some(action) if named.settings.has_stood_down(edge.now()) => {
            let Guards { current, mates, lanes, .. } = guards_of("POST", &action)?;
            Ok(Guards { current, mates, lanes, finished: vec![named.clone()], ..Guards::default() })
        }
        _ if named.settings.pool.is_none() => Ok(Guards::default().around(named)),
        Some(action) => Ok(guards_of("POST", &action).unwrap_or_default().around(named)),
        None => Ok(guards_of("GET", wanted).unwrap_or_default().around(named)),
    }
}

/// Answers with the waiting page, or with the way to it. `wanted` is the path to which the visitor goes on.
async fn show_waiting_page(
    edge: &Edge,
    arrival: &Arrival<'_>,
    page: &WaitingPage,
    wanted: &str,
) -> Result<Answer, Failure> {
    let Arrival { request, event, .. } = *arrival;
    let kept = if arrival.may_keep_form() {
        Box::pin(KeptForm::read(edge.host(), request, edge.incoming().body(), edge.body_share()))
            .await
    } else {
        None
    };
    let form = match (kept, arrival.detour()) {
        (Some(form), _) => Some(UnsentForm::Kept(form)),
        (None, Some(full_load)) => return Ok(full_load),
        (None, None) => UnsentForm::of_wait_page(request),
    };
    // The log leaves out the fault itself, which can quote anything that the page holds.
    let on_fault = || {
        let id = &event.id;
        let detail = format!("page.template of the event {id} fails; preview it to see why");
        let failure = Code::Misconfigured.because(detail).into();
        log::failed(edge.host(), "rendering a template", &failure);
    };
    let mut reader = Reader::new(request, local_location(wanted)?, form);
    (reader.is_handed_over, reader.other_lanes) = (arrival.is_handed_over, arrival.other_lanes);
    Ok(Answer::from(edge.pages().render(page, event, &reader, on_fault).await?)
        .status(page.status())
        .header("retry-after", page.retry_seconds().unwrap_or(60).to_string()))
}

/// Tells a person why they were given no place, or sends them to sign in.
async fn show_refusal(
    edge: &Edge,
    event: &Rc<Event>,
    arrival: &Arrival<'_>,
    failure: Failure,
) -> Result<Answer, Failure> {
    let request = edge.request();
    let code = record_refusal(edge, failure, Some(event)).code;
    let login = login_location(event, request);
    let must_sign_in = matches!(code, Code::InviteRequired | Code::ExpiredInvite);
    if let Some(login) = login.clone().filter(|_| must_sign_in && !arrival.has_form()) {
        return Ok(arrival.detour().unwrap_or_else(|| Answer::redirect(login)));
    }
    let ticket = identity::ticket(edge, event).ok().map(|offered| offered.ticket.id());
    let page = WaitingPage::of_refusal(code, login, ticket, event, edge.now(), &mut edge.rng());
    let answer = show_waiting_page(edge, arrival, &page, request.path_and_query()).await?;
    let marker = Marker::TurnedAway.set(request, event, event.id.as_str());
    Ok(answer.cookies(codes::cookies_after_page(code, edge, event)).cookies([marker]))
}

/// Shows a notice in place of the queue.
fn answer_with_notice(
    edge: &Edge,
    arrival: &Arrival,
    notice: NoticePage,
) -> Result<Answer, Problem> {
    let Arrival { request, event, .. } = *arrival;
    let cookies =
        matches!(notice, NoticePage::Arriving).then(|| Marker::Probe.set(request, event, "1"));
    Ok(show_notice(edge, &notice, Some(event))?.cookies(cookies))
}
