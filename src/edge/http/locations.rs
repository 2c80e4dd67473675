//! The URLs to which visitors are sent, and which of those that a request asks for are safe.

use super::request::{ROOT, Request};
use crate::engine::base::urls::{
    app_url, bare_origin, encode, host_name, is_within, local_location, web_url,
};
use crate::engine::base::{Code, Problem};
use crate::engine::settings::{AllowedOrigin, Event};

pub const V1: &str = "/_anteroom/v1";

/// A `Location` for a path on `site`, or for a URL on it or on one of the event's allowed origins, which may be an app's.
pub fn return_location(wanted: &str, site: &str, event: &Event) -> Result<String, Problem> {
    let refusal =
        || Code::InvalidRequest.refuse("return: is not on this site or in allowedOrigins");
    if let Some(url) = app_url(wanted) {
        let is_allowed = event.settings.allowed_origins.iter().any(|app| app.allows_app(&url));
        return if is_allowed { Ok(url.into()) } else { refusal() };
    }
    let Some(url) = web_url(wanted) else {
        let is_elsewhere = wanted.starts_with("//") || wanted.starts_with("/\\");
        return local_location(if is_elsewhere { "" } else { wanted });
    };
    let origin = url.origin().ascii_serialization();
    if bare_origin(site).as_ref() != Some(&origin) && !event.settings.allows_origin(&origin) {
        return refusal();
    }
    Ok(url.into())
}

/// Where to send someone for whom a slot is free, on their way to the path `wanted`.
pub fn enter_location(event: &Event, wanted: &str) -> String {
    format!("{V1}/events/{}/enter?return={}", event.id, encode(wanted))
}

pub fn wait_location(event: &Event, wanted: &str) -> String {
    format!("{V1}/events/{}/wait?return={}", event.id, encode(wanted))
}

/// The page on which a visitor chooses among the events of this one's pool.
pub fn choice_location(event: &Event, wanted: &str) -> String {
    format!("{V1}/events/{}/choose?return={}", event.id, encode(wanted))
}

/// Where the waiting page sends an access code. The visitor comes back to `wanted`, but not to a form.
pub fn code_location(event: &Event, request: &Request, wanted: &str) -> String {
    let before = request.is_write().then(|| request.way_back());
    format!("{V1}/events/{}/code?return={}", event.id, encode(before.as_deref().unwrap_or(wanted)))
}

pub fn link_location(event: &Event, key: &str, wanted: &str) -> String {
    let onwards = if wanted == "/" { String::new() } else { format!("&return={}", encode(wanted)) };
    format!("{V1}/events/{}/link?key={key}{onwards}", event.id)
}

/// The request's own location, with one parameter set.
pub fn with_parameter(request: &Request, name: &str, value: &str) -> String {
    let (_, query) = request.path_and_query().split_once('?').unwrap_or_default();
    let others = form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| key != name);
    let mut query = form_urlencoded::Serializer::new(String::new());
    let query = query.extend_pairs(others).append_pair(name, value).finish();
    format!("{}?{query}", request.path())
}

/// Where to send someone to get an invite. They come back to the page that they were on or wanted, but
/// not to a form, which signing in loses.
pub fn login_location(event: &Event, request: &Request) -> Option<String> {
    let url = event.settings.invites.as_ref()?.login_url.as_ref()?;
    let wanted = match request.query("return").filter(|_| request.path().starts_with(ROOT)) {
        Some(wanted) => wait_location(event, &wanted),
        None if request.is_write() => request.way_back(),
        None => request.path_and_query().into(),
    };
    Some(url.replace("{return}", &encode(&request.absolute(&wanted))))
}

/// The shop's front page. An event that guards no routes is for a site elsewhere.
pub fn home_location(event: Option<&Event>) -> String {
    let elsewhere = event.filter(|event| event.settings.routes.is_empty());
    let site = elsewhere
        .and_then(|event| event.settings.allowed_origins.iter().find_map(AllowedOrigin::exact));
    [site.unwrap_or_default(), "/"].concat()
}

/// The request's `return`, if it is on this host or on another of its parent domain. It is for when
/// there is no event any more to say which sites are allowed.
pub fn nearby_return(request: &Request) -> Option<String> {
    let wanted = request.query("return")?;
    let Some(url) = web_url(&wanted) else { return local_location(&wanted).ok() };
    let own = host_name(request.host());
    let parent =
        own.split_once('.').map(|(_, parent)| parent).filter(|parent| parent.contains('.'));
    is_within(url.host_str()?, parent.unwrap_or(&own)).then(|| url.into())
}
