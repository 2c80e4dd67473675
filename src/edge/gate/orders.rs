//! One order for each visit, and the way to its confirmation.
//!
//! The origin answers an order with `Anteroom-Release`, and usually with a redirect. The gate then ends the visit, and
//! leaves two cookies: a marker that stops the order from being sent again, and a signed [`Confirmation`], which opens
//! the page that the redirect leads to.
//!
//! A second tap makes the browser drop that answer with its cookies, and may come while the origin is still working on
//! the first. So the Room knows the same things. A session's form goes to the origin only when the Room says that no
//! other is there, and that none has been its order.

use std::rc::Rc;

use url::Position;

use super::guards::Guards;
use super::{signposts, walk_ins};
use crate::edge::exchange::Edge;
use crate::edge::http::cookies::{self, Credential};
use crate::edge::http::markers::{self, Marker};
use crate::edge::http::{Answer, Framework, Request, Requester};
use crate::edge::pages::notice::NoticePage;
use crate::edge::pages::waiting::FormFate;
use crate::edge::refusals::show_notice;
use crate::edge::secrets::Token;
use crate::edge::upstream::room::HASTE;
use crate::edge::visitor::identity;
use crate::engine::base::urls::web_url;
use crate::engine::base::{Browser, Failure, MINUTE, Millis, Place, Problem, SECOND, SessionId};
use crate::engine::credentials::{Buyer, Claims, Confirmation};
use crate::engine::protocol::{
    Admission, CONFIRMATION_LIFE, FormId, LONGEST_FORM, MAX_CONFIRMATION_BYTES, Op, OrderState,
    OrderStep, Outcome,
};
use crate::engine::settings::Event;
use crate::host::log::OrLog;
use crate::host::{Received, Task};

/// Nobody else will repeat what the origin has answered, so it is told four times, within the 30 seconds that a request
/// may run on.
const TELLING_DELAYS: [Millis; 4] = [0, SECOND, 3 * SECOND, 8 * SECOND];

/// A form that waits for another asks the Room again after the first of these, and then half as often, up to the second.
const SHORTEST_NAP: Millis = SECOND / 10;
const LONGEST_NAP: Millis = 3 * SECOND / 2;

/// Where the origin may name an order's confirmation. The first is for frameworks that put their redirect in the body.
const CONFIRMATION_HEADERS: [&str; 4] =
    ["anteroom-confirmation", "location", "hx-redirect", "x-inertia-location"];

/// Browsers keep the confirmations of a few events at most. More would only let a request waste checks.
const MAX_CONFIRMATIONS: usize = 4;

/// A session, as one browser's ticket or token names it.
pub struct Session {
    event: Rc<Event>,
    buyer: Buyer,
    browser: Browser,
}

/// A form that the Room has let go to the origin. The session's other forms wait until [`Self::note_answered`].
pub struct SentForm(Session, FormId);

pub enum FormCheck {
    Sent(SentForm),
    /// It may repeat an order, and gets this answer in place of the origin's.
    Stopped(Answer),
}

/// A confirmation that a request has come for, and the event that issued it.
pub struct Wanted {
    pub event: Rc<Event>,
    confirmation: Confirmation,
    /// Whether the request is for the page itself, and not for something that the page loads.
    pub is_page: bool,
}

impl Session {
    pub fn of_token(event: &Rc<Event>, Token { claims, .. }: &Token) -> Self {
        let buyer = Buyer { sid: claims.sid.clone(), member: claims.member().map(String::from) };
        Self { event: event.clone(), buyer, browser: claims.browser }
    }

    /// Finds the session that the request's ticket has bought, if it has bought one. The token may have been lost with
    /// the answer to the order.
    async fn of_ticket(edge: &Edge, event: &Rc<Event>) -> Option<Self> {
        let ticket = identity::ticket(edge, event).ok()?.ticket;
        let place = edge.room(event).snapshot_for_token().await?.place_of(ticket.id().number);
        let sid = SessionId { event: event.id.clone(), generation: ticket.generation(), place };
        let member = ticket.subject().map(|member| member.as_str().into());
        let buyer = Buyer { sid, member };
        Some(Self { event: event.clone(), buyer, browser: ticket.id().browser() })
    }

    /// Asks the Room whether the request's form may go to the origin.
    pub async fn begin_form(self, edge: &Edge) -> Result<FormCheck, Problem> {
        let form = FormId(edge.rng().u32(..));
        Ok(match self.stop_if_over(edge, OrderStep::Send(form)).await? {
            Some(answer) => FormCheck::Stopped(answer),
            None => FormCheck::Sent(SentForm(self, form)),
        })
    }

    /// Ends the session, since the origin has released it. The task ends when the Room has confirmed that.
    pub fn release(&self, edge: &Edge, confirmation: Option<String>) -> Task {
        self.tell_room(edge, OrderStep::Released(confirmation))
    }

    /// Asks the Room until the origin has none of the session's other forms. If the Room cannot say, the last snapshot does.
    async fn settled_state(&self, edge: &Edge, step: OrderStep) -> OrderState {
        let host = edge.host();
        let room = edge.room(&self.event);
        let give_up_at = edge.now() + LONGEST_FORM;
        let mut nap = SHORTEST_NAP;
        let mut has_waited = false;
        while !room.link().is_cut_off(edge.now()) && edge.now() <= give_up_at {
            let answer = host.within(HASTE, room.ask(self.op(step.clone()))).await;
            let answer = answer.and_then(|answer| answer.or_log(host, "asking about an order"));
            match answer.map(|answer| answer.outcome) {
                Some(Outcome::Order(OrderState::Busy)) => host.sleep(nap).await,
                Some(Outcome::Order(state)) => return state,
                // The event was reset while this form waited, so nobody will learn what came of the other.
                Some(Outcome::Expired(_)) if has_waited => return OrderState::Ended,
                _ => break,
            }
            has_waited = true;
            nap = (2 * nap).min(LONGEST_NAP);
        }
        let has_ended = room.last_snapshot().is_some_and(|last| last.has_ended(&self.buyer.sid));
        if has_ended { OrderState::Ended } else { OrderState::Clear }
    }

    /// Whether the request's ticket has been voided, as by a block. Its holder is told of that, and not of an order.
    fn is_voided(&self, edge: &Edge) -> bool {
        let ticket = identity::ticket(edge, &self.event).ok().map(|offered| offered.ticket.id());
        let snapshot = edge.room(&self.event).last_snapshot();
        ticket
            .zip(snapshot)
            .is_some_and(|(ticket, snapshot)| snapshot.voided.contains(Place(ticket.number.0)))
    }

    fn tell_room(&self, edge: &Edge, step: OrderStep) -> Task {
        let (room, op) = (edge.room(&self.event), self.op(step));
        edge.spawn(async move |edge| {
            for delay in TELLING_DELAYS {
                edge.host().sleep(delay).await;
                let told = room.ask(op.clone()).await;
                if told.or_log(edge.host(), "passing on the origin's answer").is_some() {
                    break;
                }
            }
        })
    }

    fn op(&self, step: OrderStep) -> Op {
        Op::Order(self.buyer.sid.generation, self.buyer.sid.place, self.browser.into(), step)
    }

    /// Returns the answer for a browser that has missed the end of its session. It gets the cookies that it has missed too.
    async fn stop_if_over(&self, edge: &Edge, step: OrderStep) -> Result<Option<Answer>, Problem> {
        let page = match self.settled_state(edge, step).await {
            OrderState::Ordered(page) => page,
            OrderState::Ended if !self.is_voided(edge) => None,
            _ => return Ok(None),
        };
        let cookies = cookies_after_order(edge, &self.event, Some(self), page.clone())?;
        Ok(Some(answer_repeat(edge, &self.event, page, true).await?.cookies(cookies)))
    }
}

impl SentForm {
    pub fn note_answered(self, edge: &Edge) {
        self.0.tell_room(edge, OrderStep::Answered(self.1));
    }
}

/// Returns the answer to a form that may repeat an order, or `None` if it may go on.
///
/// Someone who would have to take a new place sends no form at all until they have chosen to. Someone who `may_pass`, as
/// on a quiet site or after a handover, is only kept from sending the order's own form again. The event that `admits`
/// them has [`Session::begin_form`] ask its Room.
pub async fn stop_repeat(
    edge: &Edge,
    guards: &Guards,
    may_pass: bool,
    admits: Option<&Rc<Event>>,
) -> Result<Option<Answer>, Problem> {
    let request = edge.request();
    let is_same_form = |event: &&Rc<Event>| markers::ordered_here(request, event) == Some(true);
    let is_unmarked = |event: &&Rc<Event>| markers::ordered_here(request, event).is_none();
    let same_form = guards.covering().find(is_same_form);
    if let Some(event) = same_form.or(guards.all().find(|event| !may_pass && !is_unmarked(event))) {
        let known = confirmation_from(edge, event);
        let is_second_tap =
            same_form.is_some() && known.as_ref().is_some_and(|known| !known.is_seen);
        let answer =
            answer_repeat(edge, event, known.map(|known| known.page), is_second_tap).await?;
        return Ok(Some(answer));
    }

    let is_inside =
        admits.is_some() || guards.all().any(|event| walk_ins::visit_of(edge, event).is_some());
    let others = guards.covering().filter(|event| admits.is_none_or(|own| own.id != event.id));
    for event in others.filter(is_unmarked) {
        // A ticket may be weeks old, and someone who is inside without it should not wait for its Room at every form.
        let heeds_ticket = !is_inside || guards.finished.iter().any(|last| last.id == event.id);
        let mut session = if heeds_ticket { Session::of_ticket(edge, event).await } else { None };
        if session.is_none() {
            let offered = identity::token(edge, event).await.ok();
            session = offered.map(|offered| Session::of_token(event, &offered.token));
        }
        if let Some(session) = session
            && let Some(answer) = session.stop_if_over(edge, OrderStep::Ask).await?
        {
            return Ok(Some(answer));
        }
    }
    Ok(None)
}

/// Returns the answer to a form whose ticket's session was ended early, as by an order.
pub async fn stop_repeat_by_ticket(
    edge: &Edge,
    event: &Rc<Event>,
) -> Result<Option<Answer>, Problem> {
    let Some(session) = Session::of_ticket(edge, event).await else { return Ok(None) };
    session.stop_if_over(edge, OrderStep::Ask).await
}

/// Returns the answer to a script whose visit the origin has ended. `has_ended` is whether its ticket's session is over.
pub async fn stop_after_order(
    edge: &Edge,
    event: &Rc<Event>,
    finished: &[Rc<Event>],
    has_ended: bool,
) -> Result<Option<Answer>, Problem> {
    let is_over =
        |event: &Rc<Event>| Marker::SessionOver.value(edge.request(), &event.id).is_some();
    if finished.iter().chain([event]).any(is_over) {
        return answer_repeat(edge, event, None, false).await.map(Some);
    }
    if has_ended { stop_repeat_by_ticket(edge, event).await } else { Ok(None) }
}

/// Sends a second tap on to the confirmation. Any other repeat is told that the visit is over, and gets a link to it.
async fn answer_repeat(
    edge: &Edge,
    event: &Event,
    confirmation: Option<String>,
    is_second_tap: bool,
) -> Result<Answer, Problem> {
    edge.discard_body().await;
    match confirmation {
        _ if !Requester::of(edge.request()).navigates() => {
            Ok(signposts::turn_away(edge, event, FormFate::Stopped))
        }
        Some(page) if is_second_tap && edge.request().is_write() => {
            Ok(Answer::redirect(page).status(303))
        }
        confirmation => show_notice(edge, &NoticePage::SessionOver(confirmation), Some(event)),
    }
}

/// Returns the URL that the origin's answer leads a buyer to. A page that was loaded, as on the return from a payment, is
/// its own confirmation.
pub fn confirmation_in(response: &dyn Received, request: &Request) -> Option<String> {
    let own = web_url(&request.absolute(&page_of(request)))?;
    let page = match CONFIRMATION_HEADERS.into_iter().find_map(|name| response.header(name)) {
        // These two ask for the form to be sent again.
        Some(_) if request.is_write() && matches!(response.status(), 307 | 308) => return None,
        Some(location) => web_url(own.join(&location).ok()?.as_str())?,
        None if request.is_write() => return None,
        None => own,
    };
    Some(String::from(page)).filter(|page| page.len() <= MAX_CONFIRMATION_BYTES)
}

/// Returns the `Set-Cookie` values for a browser whose visit the origin has ended.
pub fn cookies_after_order(
    edge: &Edge,
    event: &Event,
    session: Option<&Session>,
    page: Option<String>,
) -> Result<Vec<String>, Problem> {
    let (request, keys) = (edge.request(), edge.keys()?);
    let confirmation = page.map(|page| Confirmation {
        is_seen: counts_as_seen(request, &page),
        page,
        until: edge.now() + CONFIRMATION_LIFE,
        network: request.network(),
        buyer: session.map(|session| session.buyer.clone()),
    });
    let has_earlier = || confirmation_from(edge, event).is_some();
    let text = confirmation.map(|confirmation| confirmation.sign(keys, &event.id));
    let text = text.or_else(|| has_earlier().then(String::new));

    let mut cookies = vec![markers::after_order(request, event)];
    cookies.extend(session.map(|_| request.set_cookie(Credential::Token, event, "")));
    cookies.extend(text.map(|text| request.set_cookie(Credential::Confirmation, event, &text)));
    Ok(cookies)
}

/// Returns the `Set-Cookie` values with which a person's page load starts a new visit, although it has taken no new place.
/// A spent ticket goes too, or the Room would take the next form for a repeat.
pub fn cookies_for_new_visit<'a>(
    request: &Request,
    events: impl Iterator<Item = &'a Rc<Event>>,
    admits: Option<&Rc<Event>>,
) -> Vec<String> {
    let mut cookies = Vec::new();
    for event in events.filter(|event| starts_new_visit(request, event)) {
        let is_spent = admits.is_none_or(|admits| admits.id != event.id);
        cookies.extend(Marker::SessionOver.remove(request, event));
        cookies.extend(is_spent.then(|| request.set_cookie(Credential::Ticket, event, "")));
        cookies.extend(markers::forget_sid(request, event));
    }
    cookies
}

/// Whether the request loads a page after the end of a visit. Its caller has to rule out the confirmation.
pub fn starts_new_visit(request: &Request, event: &Event) -> bool {
    Marker::SessionOver.value(request, &event.id).is_some() && Requester::loads_page(request)
}

/// Returns the confirmation that the browser has from this event.
pub fn confirmation_from(edge: &Edge, event: &Event) -> Option<Confirmation> {
    let keys = edge.keys().ok()?;
    let offered = Credential::Confirmation.find(&event.id, edge.request().cookies());
    let good = offered.filter_map(|text| Confirmation::verify(keys, &event.id, text, edge.now()));
    good.max_by_key(|confirmation| confirmation.until)
}

impl Wanted {
    /// Finds the confirmation that this request is for. `guard` is the event that it would have to queue for.
    pub fn by(edge: &Edge, guard: Option<&Rc<Event>>) -> Option<Self> {
        let request = edge.request();
        if request.is_write() || !Credential::Confirmation.may_be_in(request.cookies()) {
            return None;
        }
        let catalog = edge.catalog().at_hand().ok()?;
        let ids = cookies::pairs(request.cookies())
            .filter_map(|(name, _)| Credential::Confirmation.event_in(name));
        ids.take(MAX_CONFIRMATIONS).find_map(|id| {
            let event = catalog.event(id).ok()?.clone();
            let confirmation = confirmation_from(edge, &event)?;
            let is_page = is_for(request, &confirmation.page);
            // Its files are opened only if they are behind the same door as the page itself.
            let shares_guard = || {
                let page = Request::bare("GET", confirmation.page.clone());
                let pages_guard = Guards::of(&catalog, &page, edge.now()).ok()?.current?;
                (pages_guard.id == guard?.id).then_some(())
            };
            let is_wanted =
                is_page || (is_part_of(request, &confirmation) && shares_guard().is_some());
            is_wanted.then_some(Self { event, confirmation, is_page })
        })
    }

    /// Signs a short token of the session that placed the order, for an origin that checks tokens. No browser gets it.
    pub async fn token(&self, edge: &Edge) -> Result<Option<String>, Failure> {
        let Some(Buyer { sid, member }) = &self.confirmation.buyer else { return Ok(None) };
        let admission = Admission::bare(sid.place, edge.now(), edge.now() + MINUTE);
        let claims = Claims::new(&sid.event, sid.generation, &admission, member.as_deref());
        edge.secrets()?.sign(edge.host(), &claims.in_pool_of(&self.event)).await.map(Some)
    }

    /// Returns the `Set-Cookie` value that notes the origin's answer to the page: it has been seen, or leads on to another.
    /// Once it has been seen, a redirect is more likely to lead to an empty basket, and is not followed.
    pub fn cookie_after(self, edge: &Edge, response: &dyn Received) -> Option<String> {
        let (request, last) = (edge.request(), &self.confirmation);
        let page = confirmation_in(response, request)
            .filter(|_| self.is_page && response.status() < 400)?;
        let page = if last.is_seen { last.page.clone() } else { page };
        let is_seen = counts_as_seen(request, &page);
        let next = Confirmation { page, is_seen, network: request.network(), ..last.clone() };
        let text = next.sign(edge.keys().ok()?, &self.event.id);
        (next != *last).then(|| request.set_cookie(Credential::Confirmation, &self.event, &text))
    }
}

/// Whether the buyer has this page once the request is answered. The gate never sees a page on another site being
/// loaded, so that counts too.
fn counts_as_seen(request: &Request, page: &str) -> bool {
    !request.is_own_url(page) || is_for(request, page)
}

/// Whether the request loads this page.
fn is_for(request: &Request, page: &str) -> bool {
    !request.is_write() && is_own_page(request, page, &page_of(request))
}

/// Returns the `Location` of what the request asks for. For a framework that fetches a page's data, that is the page.
fn page_of(request: &Request) -> String {
    Framework::of(request).map_or_else(|| request.own_location(), |known| known.page(request))
}

/// Whether the request is for something that the page loads. A font or an image may name a stylesheet as its referrer.
fn is_part_of(request: &Request, Confirmation { page, network, .. }: &Confirmation) -> bool {
    let is_from_page =
        request.referring_page().is_some_and(|from| is_own_page(request, page, &from));
    let destination = request.header("sec-fetch-dest");
    let is_file = matches!(destination.as_deref(), Some("style" | "script" | "image" | "font"));
    let is_fetch = matches!(
        Requester::of(request),
        Requester::Script | Requester::OwnPage | Requester::Framework(_)
    );
    let is_part = is_fetch && !Requester::loads_page(request);
    is_part && (is_from_page || is_file) && request.network() == *network
}

fn is_own_page(request: &Request, page: &str, path_and_query: &str) -> bool {
    request.is_own_url(page)
        && web_url(page)
            .is_some_and(|url| &url[Position::BeforePath..Position::AfterQuery] == path_and_query)
}
