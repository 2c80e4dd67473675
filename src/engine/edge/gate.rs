//! Whom the gate lets through to the origin.

use std::net::IpAddr;
use std::rc::Rc;

use super::api::V1;
use super::request::Request;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Instant;
use crate::engine::base::urls::{bare_origin, web_url};
use crate::engine::credentials::token::Claims;
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::settings::catalog::Catalog;
use crate::engine::settings::event::Event;
use crate::engine::settings::routes::Target;
use crate::engine::settings::state::State;

/// The event whose token this request needs, if any.
pub fn guard(catalog: &Catalog, request: &Request) -> Result<Option<Rc<Event>>, Problem> {
    let ambiguous =
        || Code::AmbiguousPath.because("servers would disagree on what this path means");
    let target = Target::new(request.host(), request.path()).ok_or_else(ambiguous)?;
    let mut events = catalog.covering(&target);
    events.retain(|event| !is_bypassed(event, &target, request));
    match events[..] {
        [] => Ok(None),
        _ if is_preflight(request) => Ok(None),
        [event] => Ok(Some(event.clone())),
        _ => Err(ambiguous()),
    }
}

fn is_bypassed(event: &Event, target: &Target, request: &Request) -> bool {
    let bypass = &event.settings.bypass;
    let is_listed =
        |address: IpAddr| bypass.cidrs.iter().any(|cidr| cidr.0.contains(&address.to_canonical()));
    event.settings.state == State::Off
        || target.is_always_within(&bypass.routes)
        || (!bypass.cidrs.is_empty() && request.address().is_some_and(is_listed))
        || (bypass.verified_bots && request.is_verified_bot())
}

fn is_preflight(request: &Request) -> bool {
    request.method() == "OPTIONS"
        && request.header("origin").is_some()
        && request.header("access-control-request-method").is_some()
}

/// Whether a person is about to look at the answer. Only such a request takes a place.
pub fn is_navigation(request: &Request) -> bool {
    let wants_page = || request.header("accept").is_some_and(|accept| accept.contains("text/html"));
    request.method() == "GET"
        && request.header("sec-purpose").is_none()
        && (request.header("sec-fetch-mode").as_deref() == Some("navigate")
            // Browsers send no Sec-Fetch headers over plain HTTP, and old ones never do.
            || request.header("sec-fetch-dest").map_or_else(wants_page, |dest| dest == "document"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenState {
    Good,
    /// Past its `exp`, but the session may live on. Only the Room knows.
    Lapsed,
    Ended,
}

/// Judges a token whose signature holds. With no snapshot to be had, it works until `exp`.
pub fn token_state(
    claims: &Claims,
    event: &Event,
    snapshot: Option<&Snapshot>,
    now: Instant,
) -> TokenState {
    let session = &claims.sid;
    let is_ended = |snapshot: &Snapshot| {
        session.generation < snapshot.generation
            || (session.generation == snapshot.generation && snapshot.ended.contains(session.place))
    };
    if session.generation < event.generation || snapshot.is_some_and(is_ended) {
        TokenState::Ended
    } else if now >= claims.expires_at() {
        TokenState::Lapsed
    } else {
        TokenState::Good
    }
}

/// A `Location` for a path on this site, spelled so that no browser can take it for another site.
pub fn local_location(path: &str) -> Result<String, Problem> {
    let is_path = path.starts_with('/') && !path.contains(char::is_control);
    if !is_path {
        return Err(Code::InvalidRequest.because("return: must be a path on this site"));
    }
    let guard = if path[1..].starts_with(['/', '\\']) { "/." } else { "" };
    Ok(format!(
        "{guard}{}",
        percent_encoding::utf8_percent_encode(path, percent_encoding::CONTROLS)
    ))
}

/// Where to send someone for whom a slot is free, on their way to the path `wanted`.
pub fn enter_location(event: &Event, wanted: &str) -> String {
    let query =
        form_urlencoded::Serializer::new(String::new()).append_pair("return", wanted).finish();
    format!("{V1}/events/{}/enter?{query}", event.id)
}

/// Where to send someone to get an invite, on their way to the URL `wanted`.
pub fn login_location(event: &Event, wanted: &str) -> Option<String> {
    let url = event.settings.invites.as_ref()?.login_url.as_ref()?;
    Some(url.replace(
        "{return}",
        &form_urlencoded::byte_serialize(wanted.as_bytes()).collect::<String>(),
    ))
}

/// A `Location` for a path on `site`, or for a URL on it or on one of the event's allowed origins.
pub fn return_location(wanted: &str, site: &str, event: &Event) -> Result<String, Problem> {
    let Some(url) = web_url(wanted) else {
        let is_elsewhere = wanted.starts_with("//") || wanted.starts_with("/\\");
        return local_location(if is_elsewhere { "" } else { wanted });
    };
    let origin = url.origin().ascii_serialization();
    if bare_origin(site).as_ref() != Some(&origin) && !event.settings.allows_origin(&origin) {
        return Err(
            Code::InvalidRequest.because("return: is not on this site or in allowedOrigins")
        );
    }
    Ok(url.into())
}
