//! Sign-in through Cloudflare Access: whether a request's assertion counts, and the keys that check it.

use serde_json::Value;

use crate::edge::exchange::Edge;
use crate::edge::http::Request;
use crate::edge::secrets::variable;
use crate::engine::base::{Code, Failure, HOUR, MINUTE, Millis, Problem, SECOND};
use crate::engine::credentials::{AccessApplication, AccessKeys};
use crate::host::log::OrLog;

const HEADER: &str = "cf-access-jwt-assertion";

/// A key that Access has withdrawn stops working after this long.
const FRESH: Millis = 5 * MINUTE;

/// While the keys cannot be fetched, the last ones serve until they are this old, so that staff are not shut out of a sale.
const USABLE: Millis = HOUR;

/// An unknown key may be a new one, so it has the keys fetched again. This keeps made-up ones from causing a flood.
const BETWEEN_FETCHES: Millis = SECOND;

const FETCH_TIMEOUT: Millis = 3 * SECOND;

/// How often a request looks whether another's fetch has ended.
const NAP: Millis = 50;

/// Returns the Access application, if the Worker has one. It takes all three variables.
pub fn application(edge: &Edge) -> Result<Option<AccessApplication>, Problem> {
    let [issuer, audience] =
        ["ACCESS_ISSUER", "ACCESS_AUD"].map(|name| variable(edge.host(), name));
    match (issuer, audience, edge.hosts()?.has_admin_host()) {
        (None, None, _) => Ok(None),
        (Some(issuer), Some(audience), true) => AccessApplication::new(&issuer, audience).map(Some),
        _ => Code::Misconfigured
            .refuse("sign-in through Access needs ACCESS_ISSUER, ACCESS_AUD and ADMIN_HOST"),
    }
}

/// Returns the address of the person whom Access has signed in. It is `None` if the request has no assertion, or has
/// come to a host on which none counts.
pub async fn signed_in_person(edge: &Edge) -> Result<Option<String>, Failure> {
    let Some(text) = edge.request().header(HEADER) else { return Ok(None) };
    let Some(application) = application(edge)?.filter(|_| edge.is_on_admin_host()) else {
        return Ok(None);
    };
    refuse_other_sites(edge.request())?;
    let assertion = application.read(&text, edge.now())?;
    let is_genuine = match key(edge, &application, &assertion.key_id).await? {
        Some(key) => edge.host().verify_assertion(&key, &assertion).await?,
        None => false,
    };
    Ok(Some(assertion.accept_if(is_genuine)?))
}

/// A sign-in is a cookie, so Access vouches for a request whichever page has caused it. Only the dashboard's own count.
/// The shop is often another host of the same site, and that is refused too.
fn refuse_other_sites(request: &Request) -> Result<(), Problem> {
    let is_own = match request.header("sec-fetch-site").as_deref() {
        Some("same-origin") | None => request.is_from_own_site(),
        Some("none") => !request.is_write(),
        Some(_) => false,
    };
    if is_own {
        Ok(())
    } else {
        Code::Forbidden.refuse("another site may not act with your sign-in")
    }
}

/// Returns the team's key with this id. It is `None` only if a fetch that began after the request did not bring it.
async fn key(
    edge: &Edge,
    application: &AccessApplication,
    id: &str,
) -> Result<Option<Value>, Problem> {
    let known = &edge.isolate().access_keys;
    let began = edge.now();
    let younger_than = |age| {
        known.as_of.get().filter(|&as_of| edge.now() - as_of < age)?;
        known.keys.borrow().find(id)
    };
    let mut has_fetched = false;
    loop {
        let found = younger_than(FRESH);
        if found.is_some() || known.as_of.get() >= Some(began) {
            return Ok(found);
        }
        let now = edge.now();
        if !has_fetched && now >= known.next_fetch_at.get() {
            has_fetched = true;
            known.next_fetch_at.set(now + BETWEEN_FETCHES);
            if let Some(keys) =
                fetch(edge, application).await.or_log(edge.host(), "fetching Access's keys")
            {
                known.keys.replace(keys);
                known.as_of.set(Some(now));
            }
        } else if let Some(older) = younger_than(USABLE) {
            return Ok(Some(older));
        } else if has_fetched || now - began > BETWEEN_FETCHES + FETCH_TIMEOUT {
            return Err(unreachable());
        } else {
            edge.host().sleep(NAP).await;
        }
    }
}

async fn fetch(edge: &Edge, application: &AccessApplication) -> Result<AccessKeys, Failure> {
    let exchange =
        async { edge.host().get(&application.keys_url())?.response().await?.text().await };
    let text = edge.host().within(FETCH_TIMEOUT, exchange).await.ok_or_else(unreachable)??;
    Ok(serde_json::from_str(&text).map_err(|_| unreachable())?)
}

fn unreachable() -> Problem {
    Code::Unavailable.because("the keys of Cloudflare Access cannot be fetched from ACCESS_ISSUER")
}
