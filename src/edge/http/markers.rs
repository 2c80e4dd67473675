//! Small cookies that remember a step of a visitor's way. They prove nothing, so none is signed.

use cookie::time::Duration;
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};

use super::cookies::{self, Credential, PREFIX};
use super::request::Request;
use super::requester::Requester;
use crate::engine::base::urls::{encode, host_name, is_within, web_url};
use crate::engine::base::{Claimant, Code, EventId, Problem, Seed};
use crate::engine::protocol::PARALLEL_JOINS_WITHIN;
use crate::engine::settings::{Event, SameSite};

/// A longer referrer is cut back to its site.
const MAX_REFERRER_BYTES: usize = 300;

/// A site that sends a visitor back to the wait page this often in a row does not see their token.
const MAX_BOUNCES: u32 = 4;

/// How the name of each [knock](for_entering) begins.
const KNOCK: &str = "anteroom_knock_";

const SHOPPING: &str = "anteroom_shopping";

/// Browsers list the oldest cookie first, and that is the one which matters.
const MAX_KNOCKS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    /// Shows that the client keeps cookies.
    Probe,
    /// The visit was ended early, and no new one has begun. After an order, it says which form that was.
    SessionOver,
    /// The other site's page from which the visitor came to a queue.
    Referrer,
    /// How many times in a row the wait page has sent the visitor on.
    Bounces,
    /// A random text by which the Room knows the browser that has used a link or a code, if that asks again.
    Claimant,
    /// The access code that was typed into the waiting page, until it has been tried.
    Code,
    /// Why that code would not do, if a script's join has found that out and the page has yet to say so.
    CodeFault,
    /// The last event that has refused the visitor a place. If it hands its routes over, the next page says so.
    TurnedAway,
    /// The event of a pool whose page the visitor was last let in to.
    Shopping,
}

impl Marker {
    fn name(self, event: &EventId) -> String {
        match self {
            Self::Probe => format!("{PREFIX}probe_{event}"),
            Self::SessionOver => format!("{PREFIX}over_{event}"),
            Self::Code => format!("{PREFIX}code_{event}"),
            Self::CodeFault => format!("{PREFIX}fault_{event}"),
            // One of each serves for all events, so that they cannot pile up.
            Self::Referrer => format!("{PREFIX}referrer"),
            Self::Bounces => format!("{PREFIX}rounds"),
            Self::TurnedAway => format!("{PREFIX}refused"),
            Self::Shopping => SHOPPING.into(),
            Self::Claimant => format!("{PREFIX}claimant"),
        }
    }

    fn life(self) -> Duration {
        match self {
            Self::Probe | Self::Code | Self::CodeFault => Duration::minutes(5),
            Self::SessionOver
            | Self::Referrer
            | Self::Claimant
            | Self::TurnedAway
            | Self::Shopping => Duration::days(1),
            Self::Bounces => Duration::seconds(5),
        }
    }

    pub fn value<'a>(self, request: &'a Request, event: &EventId) -> Option<&'a str> {
        let name = self.name(event);
        // Most requests have no marker, and are spared the parsing.
        let header = Some(request.cookies()).filter(|header| header.contains(&name))?;
        cookies::pairs(header).find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    /// A `Set-Cookie` value, for this host alone.
    pub fn set(self, request: &Request, event: &Event, value: &str) -> String {
        let same_site = match (self, event.settings.cookie.same_site) {
            // A link is opened from another site, where a browser that seemed new would get a new claimant.
            (Self::Claimant, SameSite::Strict) => SameSite::Lax,
            (_, chosen) => chosen,
        };
        cookies::build(self.name(&event.id), value, self.life(), same_site, request.is_https())
            .to_string()
    }

    /// The `Set-Cookie` value that removes it, if the request has it.
    pub fn remove(self, request: &Request, event: &Event) -> Option<String> {
        self.value(request, &event.id).map(|_| self.set(request, event, ""))
    }
}

/// Returns the cookies for a request that is sent to `enter` with no ticket: the probe, and a knock, whose name is random.
///
/// A page may make several requests at once, and each is given its own. None replaces another, so each comes back with at
/// least the first that the browser stored, and by that the Room knows that they are one visitor's.
pub fn for_entering(request: &Request, event: &Event, random: &Seed) -> Vec<String> {
    let name = [KNOCK, &random.hash()[..20]].concat();
    let life = Duration::milliseconds(PARALLEL_JOINS_WITHIN as i64);
    let knock =
        cookies::build(name, "1", life, event.settings.cookie.same_site, request.is_https());
    vec![Marker::Probe.set(request, event, "1"), knock.to_string()]
}

pub fn knocks(request: &Request) -> Vec<Claimant> {
    let names = cookies::pairs(request.cookies()).filter_map(|(name, _)| name.strip_prefix(KNOCK));
    names.take(MAX_KNOCKS).map(Claimant::of).collect()
}

/// A cookie that keeps the request's referrer, if that is another site. The reload that ends a wait
/// would name the waiting page instead.
pub fn keep_referrer(request: &Request, event: &Event) -> Option<String> {
    let url = web_url(&request.header("referer").filter(|page| !request.is_own_url(page))?)?;
    let value = [url.as_str(), &url.origin().ascii_serialization()]
        .into_iter()
        .map(encode)
        .find(|value| value.len() <= MAX_REFERRER_BYTES)?;
    Some(Marker::Referrer.set(request, event, &value))
}

/// The referrer that was kept, if this is the page load that ends the wait.
pub fn kept_referrer(request: &Request, event: &Event) -> Option<String> {
    let value = Marker::Referrer.value(request, &event.id)?;
    let url = web_url(&percent_decode_str(value).decode_utf8().ok()?)?;
    let has_its_own = request.header("referer").is_some_and(|page| !request.is_own_url(&page));
    (!has_its_own && !request.is_write() && Requester::of(request) == Requester::Person)
        .then(|| url.into())
}

/// The event that [`Marker::Shopping`] names.
pub fn shopping_in(request: &Request) -> Option<EventId> {
    cookies::pairs(request.cookies()).find(|(name, _)| *name == SHOPPING)?.1.parse().ok()
}

/// The access code that was typed into the waiting page.
pub fn typed_code(request: &Request, event: &Event) -> Option<String> {
    Some(percent_decode_str(Marker::Code.value(request, &event.id)?).decode_utf8_lossy().into())
}

/// Counts one more time that the wait page sends a visitor on to `location`, and returns the cookie
/// for it. Fails if they are going round in a circle.
///
/// Several tabs or links can pass here in a row too, so the count starts again at any sign that there is no circle. On
/// this site that is a page which [arrives](after_page). For another site, it is a request that has not been there.
pub fn count_bounce(request: &Request, event: &Event, location: &str) -> Result<String, Problem> {
    let is_fresh_start = !request.is_own_url(&request.absolute(location))
        && request.header("sec-fetch-site").is_some_and(|site| site == "same-origin");
    let count = Marker::Bounces.value(request, &event.id).filter(|_| !is_fresh_start);
    let so_far = count.and_then(|count| count.parse::<u32>().ok()).unwrap_or(0);
    if so_far < MAX_BOUNCES {
        return Ok(Marker::Bounces.set(request, event, &(so_far + 1).to_string()));
    }
    let own_host = host_name(request.host());
    let host = web_url(location).map_or(own_host.clone(), |url| host_name(url.authority()));
    let domain = cookies::domain_for(event, request.host());
    let gets_cookie = domain.map_or(host == own_host, |domain| is_within(&host, domain));
    Code::Misconfigured.refuse(if gets_cookie {
        format!("{host} keeps refusing a good token; check its keys, its clock and the `aud` that it expects")
    } else {
        format!("{host} never gets the token; set cookie.domain to a domain that it shares with {own_host}")
    })
}

/// The `Set-Cookie` value that ends a count of bounces, if the origin answers this request with its page.
pub fn after_page(request: &Request, event: &Event) -> Option<String> {
    Marker::Bounces.remove(request, event).filter(|_| Requester::loads_page(request))
}

/// The `Set-Cookie` value for a browser whose visit the origin has ended, in its answer to this request.
pub fn after_order(request: &Request, event: &Event) -> String {
    Marker::SessionOver.set(request, event, &form_mark(request))
}

/// Whether this request goes where the visit's order went. `None` if the visit has not been ended early.
pub fn ordered_here(request: &Request, event: &Event) -> Option<bool> {
    Marker::SessionOver.value(request, &event.id).map(|mark| mark == form_mark(request))
}

fn form_mark(request: &Request) -> String {
    hex::encode(&Sha256::digest(request.path_and_query())[..8])
}

/// The `Set-Cookie` values for a visitor who has ended their own session.
pub fn after_leaving(request: &Request, event: &Event) -> [String; 2] {
    let token = request.set_cookie(Credential::Token, event, "");
    [token, Marker::SessionOver.set(request, event, "1")]
}

/// The `Set-Cookie` values that clear away the last session, for someone who has taken a new place. A ticket
/// that it replaces may be another member's, so `drops_token` has that ticket's token go too.
pub fn at_new_place(request: &Request, event: &Event, drops_token: bool) -> Vec<String> {
    let has_token = Credential::Token.find(&event.id, request.cookies()).next().is_some();
    let token =
        (drops_token && has_token).then(|| request.set_cookie(Credential::Token, event, ""));
    let spent =
        [Marker::SessionOver, Marker::CodeFault].map(|marker| marker.remove(request, event));
    token.into_iter().chain(spent.into_iter().flatten()).chain(forget_sid(request, event)).collect()
}

/// The `Set-Cookie` value that removes the `sid` of a visit without a session, if the request has one.
pub fn forget_sid(request: &Request, event: &Event) -> Option<String> {
    let cookies = Some(request.cookies()).filter(|cookies| Credential::Sid.may_be_in(cookies))?;
    Credential::Sid
        .find(&event.id, cookies)
        .next()
        .map(|_| request.set_cookie(Credential::Sid, event, ""))
}
