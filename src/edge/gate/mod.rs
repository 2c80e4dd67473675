//! The gate: every request that is not for one of Anteroom's own routes.
//!
//! [`serve`] decides whether a request goes to the origin, and [`bring_home`] what becomes of the origin's answer.
//! A request goes through in one of five ways:
//!
//! - No event [guards] it.
//! - Its event is off, or bypasses its sender.
//! - It has a token that is still good (see [`admission`]).
//! - Its event queues only at a peak, and lets it [walk in](walk_ins).
//! - It is for the confirmation of an order that its sender has just placed.
//!
//! In all but the first, the origin gets a token, [even if there is no session](unqueued). A person who has none of these
//! is [welcomed](welcome) to the queue, and a script goes through the [door] if a slot is free. Whichever it is, a form is
//! first checked for being a repeat of an [order](orders).
//!
//! Where several events of a pool guard a request, a token of any of them will do. [`pooled`] and [`lanes`] pick the queue
//! for someone who has none.

pub mod admission;
pub mod arrival;
pub mod door;
pub mod guards;
pub mod keepalive;
pub mod lanes;
pub mod orders;
pub mod origin;
pub mod pooled;
pub mod shop_script;
pub mod signposts;
pub mod timing;
pub mod unqueued;
pub mod walk_ins;
pub mod welcome;

use std::rc::Rc;

use self::admission::{Admitted, Renewal, Welcome};
use self::guards::Guards;
use self::orders::{FormCheck, SentForm, Session, Wanted};
use self::origin::Lookout;
use self::unqueued::Unqueued;
use super::exchange::Edge;
use super::http::cookies::{self, Credential};
use super::http::form::Encoding;
use super::http::markers::Marker;
use super::http::{Answer, Requester, markers};
use super::refusals::{record_refusal, refuse};
use super::visitor::identity::{self, OfferedToken};
use crate::engine::base::{EventId, Failure, Problem};
use crate::engine::credentials::{Via, Visit};
use crate::engine::protocol::TokenCookie;
use crate::engine::relay::Forwarding;
use crate::engine::settings::Event;
use crate::engine::settings::routes::Posted;
use crate::host::log::OrLog;
use crate::host::{InFlight, Received, Task};

/// What the origin's figures count for a request that got no response.
const UNREACHABLE: u16 = 502;

/// What a request ends in.
pub enum Response {
    Own(Answer),
    FromOrigin(Box<dyn Received>),
    /// The origin has yet to answer. The host waits for that, which is cheaper than keeping this request's future
    /// alive, and then calls [`resume_trip`](super::resume_trip). With a [`Lookout`], it does so only if that finds
    /// something, and otherwise gives the client the origin's answer as it is.
    Forwarded(Box<dyn InFlight>, Trip, Option<Lookout>),
}

impl From<Answer> for Response {
    fn from(answer: Answer) -> Self {
        Self::Own(answer)
    }
}

/// What the gate has to remember of a request while the origin works on it. It is plain data, which a host can keep.
#[derive(Default)]
pub struct Trip {
    /// The event that let the request through, and the timing record that pacing needs.
    pub through: Option<(EventId, Forwarding)>,
    /// Whether the answer has to be kept out of shared caches.
    pub is_private: bool,
}

/// What is left to do when the origin has answered. Most requests have nothing.
#[derive(Default)]
pub struct Extras {
    cookies: Vec<String>,
    /// A cookie that is set only if the origin answers with a success.
    on_success: Option<String>,
    /// A new token for a client that sends its own in a header.
    next_token: Option<String>,
    /// The visit that one of those cookies starts or renews.
    visit: Option<Visit>,
    /// The request's token, if the answer may bring its successor, and any renewal that is under way.
    to_renew: Option<(OfferedToken, Option<Renewal>)>,
    form: Option<SentForm>,
    confirmation: Option<Box<Wanted>>,
}

impl Extras {
    fn is_empty(&self) -> bool {
        let Self { cookies, on_success, next_token: _, visit: _, to_renew, form, confirmation } =
            self;
        let has_cookies = !cookies.is_empty() || on_success.is_some();
        !has_cookies && to_renew.is_none() && form.is_none() && confirmation.is_none()
    }
}

/// The grounds on which a request goes to the origin, unless it is for a confirmation.
enum Passage<'a> {
    Unguarded,
    /// The page is this event's, which lets the request through for that reason.
    Open(&'a Rc<Event>, Via),
    Admitted(&'a Rc<Event>, Admitted),
    WalkIn(&'a Rc<Event>, Option<Visit>),
    /// It has none, so its sender has to queue for this event.
    Barred(&'a Rc<Event>),
}

/// Decides what to do with a request.
pub async fn serve(edge: &Edge) -> Result<Response, Failure> {
    let guards = &guards_of(edge).await?;
    let passage = passage_of(edge, guards).await?;
    let admits = if let Passage::Admitted(event, _) = passage { Some(event) } else { None };
    let may_pass = !matches!(passage, Passage::Barred(_));
    if may_repeat_order(edge, guards, may_pass)
        && let Some(answer) =
            Box::pin(orders::stop_repeat(edge, &pooled::for_orders(edge, guards), may_pass, admits))
                .await?
    {
        return Ok(answer.into());
    }

    let wanted = Wanted::by(edge, guards.current.as_ref());
    let wanted = wanted.filter(|wanted| wanted.is_page || !may_pass).map(Box::new);
    // After an order, any page but its confirmation starts a new visit. Where that takes a new place, the join sees to it.
    let restarted = guards.finished.iter().chain(guards.in_pool().filter(|_| may_pass));
    let open = guards.open.iter().map(|(event, _)| event);
    let open = open.filter(|open| guards.finished.iter().all(|last| last.id != open.id));
    let restarted = restarted.chain(&guards.passed_over).chain(open).filter(|_| wanted.is_none());
    let mut cookies = orders::cookies_for_new_visit(edge.request(), restarted, admits);
    cookies.extend(admits.and_then(|event| pooled::remember(edge, guards, event)));
    let owner = guards.current.as_ref().or(guards.open.as_ref().map(|(event, _)| event));
    let on_success = owner.and_then(|event| markers::after_page(edge.request(), event));
    let mut extras = Extras { cookies, on_success, confirmation: wanted, ..Extras::default() };
    // A shopper may have a session in another event of the pool, and the confirmation must not use that up.
    let buyer = extras.confirmation.as_ref().map(|wanted| wanted.event.clone()).filter(|own| {
        admits.is_some_and(|it| it.id != own.id && it.settings.shares_pool_with(&own.settings))
            && !pooled::is_for_another(edge, own)
    });
    if let Some(event) = buyer {
        return Box::pin(let_buyer_through(edge, &event, extras)).await;
    }
    match passage {
        Passage::Unguarded => let_unguarded_through(edge, None, false, extras).await,
        Passage::Open(event, via) => Box::pin(let_open_through(edge, event, via, extras)).await,
        Passage::Admitted(event, admitted) => {
            let_admitted_through(edge, event, admitted, extras).await
        }
        Passage::WalkIn(event, _) | Passage::Barred(event) if extras.confirmation.is_some() => {
            Box::pin(let_buyer_through(edge, event, extras)).await
        }
        Passage::WalkIn(event, visit) => let_walk_in(edge, event, visit, extras).await,
        Passage::Barred(event) => {
            match Box::pin(welcome::at_the_gate(edge, guards, event)).await? {
                (event, Welcome::In(admitted)) => {
                    extras.cookies.extend(pooled::remember(edge, guards, &event));
                    Box::pin(let_admitted_through(edge, &event, admitted, extras)).await
                }
                (_, Welcome::NotYet(answer)) => Ok(answer.cookies(extras.cookies).into()),
            }
        }
    }
}

/// Decides what to do with the origin's answer, which is `None` if the origin could not be reached.
pub async fn bring_home(
    edge: &Edge,
    trip: Trip,
    mut extras: Extras,
    from_origin: Option<Box<dyn Received>>,
) -> Response {
    let status = from_origin.as_ref().map_or(UNREACHABLE, |response| response.status());
    let event = event_of(edge, &trip).await;
    if let Some((event, (_, forwarding))) = event.as_ref().zip(trip.through.as_ref()) {
        edge.room(event).report(|reporter| reporter.note_response(*forwarding, status, edge.now()));
        if let Some((offered, renewal)) = &mut extras.to_renew
            && admission::is_too_late_for_token(edge, event, &offered.token, forwarding.sent_at)
        {
            (*renewal, extras.next_token) = (None, None);
            for kind in [Credential::Token, Credential::Stamp] {
                extras.cookies.retain(|cookie| kind.event_in(cookie).is_none());
            }
        }
    }
    extras.cookies.extend(extras.on_success.take().filter(|_| (200..300).contains(&status)));
    if let Some(problem) = origin::failure_behind(status) {
        record_refusal(edge, problem, event.as_ref());
    }

    let prepared = async {
        let mut response = from_origin.ok_or_else(origin::unreachable)?;
        let is_released =
            edge.origin()?.prepare_for_client(&mut *response, edge.request(), trip.is_private)?;
        if is_released && let Some(event) = event.clone().or_else(|| open_event(edge)) {
            Box::pin(release(edge, &event, &*response, &mut extras)).await?;
        }
        if event.as_ref().is_some_and(|event| event.settings.add_script) {
            shop_script::add(edge, &mut *response);
        }
        if let Some(wanted) = extras.confirmation.take() {
            extras.cookies.extend(wanted.cookie_after(edge, &*response));
        }
        Ok::<_, Failure>(response)
    };
    let prepared = prepared.await;
    if let Some(form) = extras.form {
        form.note_answered(edge);
    }
    if let Some((event, (offered, renewal))) = event.as_ref().zip(extras.to_renew) {
        let next = Box::pin(admission::renewed_token(edge, event, &offered.token, renewal)).await;
        if !offered.in_cookie {
            extras.next_token = next.or(extras.next_token);
        } else if let (Some(next), Ok(keys)) = (next, edge.keys()) {
            let (host, is_https) = (edge.request().host(), edge.request().is_https());
            extras.cookies.extend(cookies::of_token(&next, event, keys, host, is_https));
        }
    }

    let with_cookies = prepared.and_then(|mut response| {
        if let Some(token) = &extras.next_token {
            response.set_header(Credential::Token.header(), Some(token))?;
        }
        extras.cookies.iter().try_for_each(|cookie| response.add_cookie(cookie))?;
        Ok(response)
    });
    match with_cookies {
        Ok(response) => Response::FromOrigin(response),
        Err(failure) => refuse(edge, failure, event.as_ref())
            .header_if_any(Credential::Token.header(), extras.next_token)
            .cookies(extras.cookies)
            .into(),
    }
}

/// Finds the events that guard the request. A form's body is read only if a route asks for a parameter that it may have.
async fn guards_of(edge: &Edge) -> Result<Guards, Problem> {
    let request = edge.request();
    let catalog = &edge.catalog().recent().await?;
    let guards = Guards::of(catalog, request, edge.now())?;
    let depends_on_body =
        request.is_write() && guards.may_depend_on_body(catalog, request, edge.now());
    let Some(encoding) = depends_on_body.then(|| Encoding::of(request)).flatten() else {
        return Ok(guards);
    };
    let parameters =
        Box::pin(encoding.read_parameters(edge.host(), edge.incoming(), edge.body_share())).await;
    let posted = parameters.as_deref().map_or(Posted::Unread, Posted::Parameters);
    Guards::with_body(catalog, request, posted, edge.now())
}

/// Tries the events that have finished, whose sessions go on, and then the one that guards the request now.
async fn passage_of<'a>(edge: &Edge, guards: &'a Guards) -> Result<Passage<'a>, Problem> {
    if let Some(guard) = guards.current.as_ref().filter(|guard| guard.settings.pool.is_some()) {
        edge.secrets()?;
        return Ok(Box::pin(passage_through_pool(edge, guards))
            .await
            .unwrap_or(Passage::Barred(guard)));
    }
    for event in &guards.finished {
        if let Some(passage) = Box::pin(passage_through(edge, event)).await {
            return Ok(passage);
        }
    }
    let Some(event) = &guards.current else {
        let open = guards.open.as_ref().map(|(event, via)| Passage::Open(event, *via));
        return Ok(open.unwrap_or(Passage::Unguarded));
    };
    // A guarded page stays shut while a secret is missing, and says which.
    edge.secrets()?;
    Ok(passage_through(edge, event).await.unwrap_or(Passage::Barred(event)))
}

/// Returns the grounds that any event of a pool gives a request.
async fn passage_through_pool<'a>(edge: &Edge, guards: &'a Guards) -> Option<Passage<'a>> {
    for event in pooled::with_tokens(edge, guards) {
        if let Some(passage) = passage_through(edge, event).await {
            return Some(passage);
        }
    }
    pooled::off_event(edge, guards).map(|event| Passage::Open(event, Via::Off))
}

/// Returns the grounds on which a request needs no new place in this event, if it has any.
async fn passage_through<'a>(edge: &Edge, event: &'a Rc<Event>) -> Option<Passage<'a>> {
    let visit = walk_ins::visit_of(edge, event);
    let may_walk_in = visit.is_some() || walk_ins::is_quiet(edge, event).await;
    let admitted = if may_walk_in {
        Admitted::on_a_quiet_site(edge, event).await
    } else {
        Admitted::by_token(edge, event).await
    };
    let by_token = admitted.map(|admitted| Passage::Admitted(event, admitted));
    by_token.or(may_walk_in.then_some(Passage::WalkIn(event, visit)))
}

/// A browser's form may. So may what a page's script sends, if it would take a new place.
fn may_repeat_order(edge: &Edge, guards: &Guards, may_pass: bool) -> bool {
    let request = edge.request();
    let is_guarded_write = request.is_write() && guards.all().next().is_some();
    is_guarded_write
        && if may_pass {
            Requester::is_person(request)
        } else {
            Requester::of(request).navigates() || Requester::may_use_door(request)
        }
}

async fn let_unguarded_through(
    edge: &Edge,
    token: Option<&str>,
    is_private: bool,
    extras: Extras,
) -> Result<Response, Failure> {
    let sent = send(edge, None, token)?;
    let lookout = if is_private { None } else { Some(edge.origin()?.lookout()) };
    let trip = Trip { through: None, is_private: is_private || !extras.is_empty() };
    Ok(wait_for_origin(edge, sent, trip, lookout, extras).await)
}

/// Forwards a request that its event does not hold up. Nothing here waits for the Room, since `off` is the switch for
/// when that has failed.
async fn let_open_through(
    edge: &Edge,
    event: &Event,
    via: Via,
    mut extras: Extras,
) -> Result<Response, Failure> {
    let token = token_without_session(edge, event, via, &mut extras).await;
    // Others have to queue for a page that only this sender may skip to.
    let_unguarded_through(edge, token.as_deref(), via == Via::Bypass, extras).await
}

async fn let_admitted_through(
    edge: &Edge,
    event: &Rc<Event>,
    admitted: Admitted,
    mut extras: Extras,
) -> Result<Response, Failure> {
    let request = edge.request();
    let Admitted { offered, mut cookies, token_cookie, next_token } = admitted;
    // A copy of a session could ignore each new token, and go on with the old. This browser has dropped several, so it
    // is redirected, and goes on only if it returns with this one. A socket's handshake follows no redirect.
    if token_cookie == TokenCookie::MustComeBack && request.header("upgrade").is_none() {
        edge.discard_body().await;
        let again = Answer::redirect_same_method(request, request.own_location());
        return Ok(again.cookies(cookies).into());
    }
    if markers::kept_referrer(request, event).is_some() {
        cookies.extend(Marker::Referrer.remove(request, event));
    }
    cookies.extend(markers::forget_sid(request, event));
    let token = offered.token.clone();
    if request.is_write() && Requester::is_person(request) {
        let check = Box::pin(Session::of_token(event, &token).begin_form(edge)).await?;
        let news = edge.room(event).last_snapshot();
        match check {
            // The Room's answer has brought news that this isolate lacked, such as a block or a move.
            FormCheck::Sent(form) if admission::has_ended(edge, event, &token, news.as_deref()) => {
                form.note_answered(edge);
                return Box::pin(serve(edge)).await;
            }
            FormCheck::Sent(form) => extras.form = Some(form),
            FormCheck::Stopped(answer) => return Ok(answer.into()),
        }
    }
    let renewal = admission::renew_if_due(edge, event, &token);
    let has_new_token = renewal.is_some()
        || next_token.is_some()
        || admission::successor(edge, event, &token).is_some();
    let sent = send(edge, Some(event), Some(&token.text))?;
    extras.to_renew = (has_new_token || !cookies.is_empty()).then_some((offered, renewal));
    extras.cookies.extend(cookies);
    extras.next_token = next_token;
    Ok(follow_to_origin(edge, event, Some(token.claims.sid.place.0), sent, extras).await)
}

async fn let_walk_in(
    edge: &Edge,
    event: &Rc<Event>,
    visit: Option<Visit>,
    mut extras: Extras,
) -> Result<Response, Failure> {
    let token = Box::pin(token_without_session(edge, event, Via::Visit, &mut extras)).await;
    let sent = send(edge, Some(event), token.as_deref())?;
    let next = walk_ins::next_visit(edge, event, visit);
    let cookie = next.map(|_| walk_ins::replace_visit(edge, event, visit, next)).transpose()?;
    let visitor = visit.map(|visit| walk_ins::visitor_of(visit, edge.request(), event));
    extras.cookies.extend(cookie);
    Ok(follow_to_origin(edge, event, visitor, sent, Extras { visit: next, ..extras }).await)
}

/// Forwards a request for a confirmation. That starts no visit, and takes no place.
async fn let_buyer_through(
    edge: &Edge,
    event: &Rc<Event>,
    mut extras: Extras,
) -> Result<Response, Failure> {
    let token = token_without_session(edge, event, Via::Visit, &mut extras).await;
    let sent = send(edge, Some(event), token.as_deref())?;
    Ok(follow_to_origin(edge, event, None, sent, extras).await)
}

/// Returns the token that the origin gets for a request that has none of its own. A confirmation has that of its order.
/// If none can be signed, as while a secret is missing, the request goes without.
async fn token_without_session(
    edge: &Edge,
    event: &Event,
    via: Via,
    extras: &mut Extras,
) -> Option<Rc<str>> {
    edge.secrets().ok()?;
    let signed = async {
        // A browser that keeps a `sid` has ordered with that, whatever old token it had.
        if let Some(wanted) = &extras.confirmation
            && unqueued::kept_sid(edge, event).is_none()
            && let Some(token) = Box::pin(wanted.token(edge)).await?
        {
            return Ok(token.into());
        }
        let is_new =
            extras.confirmation.is_none() && orders::starts_new_visit(edge.request(), event);
        let Unqueued { token, cookie } = unqueued::token_for(edge, event, via, is_new).await?;
        if let Some(cookie) = cookie {
            extras.cookies.retain(|cookie| Credential::Sid.event_in(cookie).is_none());
            extras.cookies.push(cookie);
        }
        Ok::<_, Failure>(token)
    };
    signed.await.or_log(edge.host(), "signing a token for the origin")
}

/// Sends the request to the origin, with the token that it went through with.
fn send(
    edge: &Edge,
    event: Option<&Event>,
    token: Option<&str>,
) -> Result<Box<dyn InFlight>, Failure> {
    let catalog = edge.catalog().at_hand()?;
    edge.incoming().forward(&edge.origin()?.changes(edge.request(), &catalog, event, token))
}

/// Starts timing a request that `event` has let through, and waits for the origin. `visitor` identifies the sender, for
/// pacing.
async fn follow_to_origin(
    edge: &Edge,
    event: &Rc<Event>,
    visitor: Option<u32>,
    sent: Box<dyn InFlight>,
    extras: Extras,
) -> Response {
    let kind = timing::kind_of(edge.request(), event);
    let forwarding =
        edge.room(event).report(|reporter| reporter.note_forwarding(visitor, kind, edge.now()));
    let trip = Trip { through: Some((event.id.clone(), forwarding)), is_private: true };
    wait_for_origin(edge, sent, trip, None, extras).await
}

/// With no extras, this leaves the waiting to the host. Either way the answer goes to [`bring_home`].
async fn wait_for_origin(
    edge: &Edge,
    sent: Box<dyn InFlight>,
    trip: Trip,
    lookout: Option<Lookout>,
    extras: Extras,
) -> Response {
    if extras.is_empty() {
        return Response::Forwarded(sent, trip, lookout);
    }
    Box::pin(async { bring_home(edge, trip, extras, sent.response().await.ok()).await }).await
}

/// Returns the event that let a request through, unless that has been deleted since.
async fn event_of(edge: &Edge, trip: &Trip) -> Option<Rc<Event>> {
    let (id, _) = trip.through.as_ref()?;
    // Only an isolate that has just restarted has no copy of the catalog.
    let catalog = match edge.catalog().at_hand() {
        Ok(catalog) => catalog,
        Err(_) => Box::pin(edge.catalog().recent()).await.ok()?,
    };
    catalog.event(id.as_str()).ok().cloned()
}

/// Returns the event that has let the request through because it is off, or bypasses the sender.
fn open_event(edge: &Edge) -> Option<Rc<Event>> {
    let guards = Guards::of(&*edge.catalog().at_hand().ok()?, edge.request(), edge.now()).ok()?;
    guards.open.map(|(event, _)| event).filter(|_| edge.secrets().is_ok())
}

/// Ends the request's session, and its visit if it has walked in, because the origin has asked for that.
async fn release(
    edge: &Edge,
    event: &Rc<Event>,
    response: &dyn Received,
    extras: &mut Extras,
) -> Result<(), Failure> {
    let visit = extras.visit.or_else(|| walk_ins::visit_of(edge, event));
    if visit.is_some() {
        extras.cookies.retain(|cookie| Credential::Visit.event_in(cookie).is_none());
        extras.cookies.push(walk_ins::replace_visit(edge, event, visit, None)?);
    }
    let offered = match extras.to_renew.take() {
        Some((offered, _)) => Some(offered),
        None => identity::token(edge, event).await.ok(),
    };
    extras.next_token = None;
    let session = offered.as_ref().map(|offered| Session::of_token(event, &offered.token));
    let page = orders::confirmation_in(response, edge.request());
    if let Some(session) = &session {
        // The Room must not hear that the form was answered before it hears what the answer was.
        extras.form = None;
        let Task(done) = session.release(edge, page.clone());
        edge.host().within(admission::PATIENCE, done).await;
    }
    // A person's visit may have run out while the origin was working. A confirmation that releases again is no new order.
    let has_walked_in = || {
        extras.confirmation.is_none()
            && (visit.is_some() || Requester::of(edge.request()).is_shopper())
    };
    if offered.map_or_else(has_walked_in, |offered| offered.in_cookie) {
        extras.confirmation = None;
        extras.cookies.extend(orders::cookies_after_order(edge, event, session.as_ref(), page)?);
    }
    Ok(())
}
