//! The gate: every request that is not for one of Anteroom's own routes.
//!
//! [`serve`] decides whether a request goes to the origin, and [`bring_home`] what becomes of the origin's answer.
//! A request goes through in one of three ways:
//!
//! - No event [guards] it.
//! - It has a token that is still good (see [`admission`]).
//! - Its event queues only at a peak, and lets it [walk in](walk_ins).
//!
//! A person who has none of these is [welcomed](welcome) to the queue, and a script is told how to join.

pub mod admission;
pub mod arrival;
pub mod guards;
pub mod keepalive;
pub mod origin;
pub mod walk_ins;
pub mod welcome;

use std::rc::Rc;

use self::admission::{Admitted, Renewal};
use self::guards::Guards;
use self::origin::Lookout;
use self::welcome::Welcome;
use super::exchange::Edge;
use super::http::cookies::Credential;
use super::http::form::Encoding;
use super::http::markers::Marker;
use super::http::{Answer, markers};
use super::refusals::{record_refusal, refuse};
use super::visitor::identity::{self, OfferedToken};
use crate::engine::base::{EventId, Failure, Problem};
use crate::engine::credentials::Visit;
use crate::engine::protocol::TokenCookie;
use crate::engine::relay::Forwarding;
use crate::engine::settings::Event;
use crate::engine::settings::routes::Posted;
use crate::host::{InFlight, Received};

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

/// The cookies and the new token that have to be added to the origin's answer. Most requests have none.
#[derive(Default)]
pub struct Extras {
    cookies: Vec<String>,
    /// The visit that one of those cookies starts or renews.
    visit: Option<Visit>,
    /// The request's token, if the answer may bring its successor, and any renewal that is under way.
    to_renew: Option<(OfferedToken, Option<Renewal>)>,
}

/// Decides what to do with a request.
pub async fn serve(edge: &Edge) -> Result<Response, Failure> {
    let Guards { current, finished, is_waived } = guards_of(edge).await?;
    for event in &finished {
        if let Some(response) = Box::pin(let_through_if_entitled(edge, event)).await? {
            return Ok(response);
        }
    }
    let Some(event) = &current else {
        let sent = send(edge, None, None)?;
        let lookout = if is_waived { None } else { Some(edge.origin()?.lookout()) };
        let trip = Trip { through: None, is_private: is_waived };
        return Ok(Response::Forwarded(sent, trip, lookout));
    };
    // A guarded page stays shut while a secret is missing, and says which.
    edge.secrets()?;
    if let Some(response) = let_through_if_entitled(edge, event).await? {
        return Ok(response);
    }
    match Box::pin(welcome::at_the_gate(edge, event)).await? {
        Welcome::In(admitted) => Box::pin(let_admitted_through(edge, event, admitted)).await,
        Welcome::NotYet(answer) => Ok(answer.into()),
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
            *renewal = None;
            extras.cookies.retain(|cookie| Credential::Token.event_in(cookie).is_none());
        }
    }
    if let Some(problem) = origin::failure_behind(status) {
        record_refusal(edge, problem, event.as_ref());
    }

    let response = async {
        let mut response = from_origin.ok_or_else(origin::unreachable)?;
        let is_released =
            edge.origin()?.prepare_for_client(&mut *response, edge.request(), trip.is_private)?;
        match (&event, extras.to_renew.take()) {
            (Some(event), to_renew) if is_released => {
                let offered = to_renew.map(|(offered, _)| offered);
                Box::pin(release(edge, event, offered, &mut extras)).await?
            }
            (Some(event), Some((offered, renewal))) => {
                let renewed = Box::pin(admission::renewed_cookie(edge, event, &offered, renewal));
                extras.cookies.extend(renewed.await);
            }
            _ => {}
        }
        extras.cookies.iter().try_for_each(|cookie| response.add_cookie(cookie))?;
        Ok::<_, Failure>(response)
    };
    match response.await {
        Ok(response) => Response::FromOrigin(response),
        Err(failure) => refuse(edge, failure, event.as_ref()).cookies(extras.cookies).into(),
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

/// Forwards a request that needs no new place in this event, and returns `None` for any other.
async fn let_through_if_entitled(
    edge: &Edge,
    event: &Rc<Event>,
) -> Result<Option<Response>, Failure> {
    let visit = walk_ins::visit_of(edge, event);
    let may_walk_in = visit.is_some() || walk_ins::is_quiet(edge, event).await;
    let admitted = if may_walk_in {
        Admitted::on_a_quiet_site(edge, event).await
    } else {
        Admitted::by_token(edge, event).await
    };
    Ok(match admitted {
        Some(admitted) => Some(let_admitted_through(edge, event, admitted).await?),
        None if may_walk_in => Some(let_walk_in(edge, event, visit).await?),
        None => None,
    })
}

async fn let_admitted_through(
    edge: &Edge,
    event: &Rc<Event>,
    admitted: Admitted,
) -> Result<Response, Failure> {
    let request = edge.request();
    let Admitted { offered, mut cookies, token_cookie } = admitted;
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
    let token = offered.token.clone();
    let renewal = admission::renew_if_due(edge, event, &token);
    let has_new_token = renewal.is_some()
        || (offered.in_cookie && admission::successor(edge, event, &token).is_some());
    let sent = send(edge, Some(event), Some(&token.text))?;
    let to_renew = (has_new_token || !cookies.is_empty()).then_some((offered, renewal));
    let visitor = Some(token.claims.sid.place.0);
    Ok(follow_to_origin(edge, event, visitor, sent, Extras { cookies, visit: None, to_renew })
        .await)
}

async fn let_walk_in(
    edge: &Edge,
    event: &Rc<Event>,
    visit: Option<Visit>,
) -> Result<Response, Failure> {
    let sent = send(edge, Some(event), None)?;
    let next = walk_ins::next_visit(edge, event, visit);
    let cookie = next.map(|_| walk_ins::replace_visit(edge, event, visit, next)).transpose()?;
    let visitor = visit.map(|visit| walk_ins::visitor_of(visit, edge.request(), event));
    let extras = Extras { cookies: Vec::from_iter(cookie), visit: next, to_renew: None };
    Ok(follow_to_origin(edge, event, visitor, sent, extras).await)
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

/// Starts timing a request that `event` has let through, and waits for the origin. With no extras to add, it leaves the
/// waiting to the host. Either way the answer goes to [`bring_home`]. `visitor` identifies the sender, for pacing.
async fn follow_to_origin(
    edge: &Edge,
    event: &Rc<Event>,
    visitor: Option<u32>,
    sent: Box<dyn InFlight>,
    extras: Extras,
) -> Response {
    let forwarding =
        edge.room(event).report(|reporter| reporter.note_forwarding(visitor, edge.now()));
    let trip = Trip { through: Some((event.id.clone(), forwarding)), is_private: true };
    if extras.cookies.is_empty() && extras.to_renew.is_none() {
        return Response::Forwarded(sent, trip, None);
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

/// Ends the request's session, and its visit if it has walked in, because the origin has asked for that.
async fn release(
    edge: &Edge,
    event: &Rc<Event>,
    session: Option<OfferedToken>,
    extras: &mut Extras,
) -> Result<(), Failure> {
    if let Some(visit) = extras.visit.or_else(|| walk_ins::visit_of(edge, event)) {
        extras.cookies.retain(|cookie| Credential::Visit.event_in(cookie).is_none());
        extras.cookies.push(walk_ins::replace_visit(edge, event, Some(visit), None)?);
    }
    let session = match session {
        None => identity::token(edge, event).await.ok(),
        known => known,
    };
    if let Some(OfferedToken { token, in_cookie }) = session {
        admission::release(edge, event, token).await;
        if in_cookie {
            extras.cookies.extend(markers::at_end_of_session(edge.request(), event));
        }
    }
    Ok(())
}
