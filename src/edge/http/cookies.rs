//! The things that a visitor carries, in a header or a cookie.

use cookie::Cookie;
use cookie::time::Duration;

use crate::engine::base::EventId;
use crate::engine::base::urls::{host_name, is_within};
use crate::engine::credentials::Keys;
use crate::engine::protocol::CONFIRMATION_LIFE;
use crate::engine::settings::{Event, MAX_HOLD_SECONDS, SameSite};
use crate::engine::standing::Standing;

/// A browser sends one cookie of a name for each domain and path that set it. Checking more than
/// a few would only let a request waste signature checks.
const MAX_NAMESAKES: usize = 4;

/// How the name of each of Anteroom's cookies begins.
pub const PREFIX: &str = "anteroom_";

/// Returns the `Set-Cookie` values for a standing's new ticket and token.
pub fn of_standing(
    standing: &Standing,
    event: &Event,
    keys: &Keys,
    host: &str,
    is_https: bool,
) -> Vec<String> {
    let set_ticket = |text| Credential::Ticket.set_cookie(event, text, host, is_https);
    let token = standing.status.new_token().map(|text| of_token(text, event, keys, host, is_https));
    standing
        .ticket
        .as_deref()
        .map(set_ticket)
        .into_iter()
        .chain(token.into_iter().flatten())
        .collect()
}

/// Returns the `Set-Cookie` values for a token that has just been signed, and for its stamp.
pub fn of_token(
    token: &str,
    event: &Event,
    keys: &Keys,
    host: &str,
    is_https: bool,
) -> [String; 2] {
    [(Credential::Token, token), (Credential::Stamp, &keys.signer().stamp(token))]
        .map(|(kind, text)| kind.set_cookie(event, text, host, is_https))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credential {
    Ticket,
    Token,
    /// A MAC of the token, which spares the gate checking its signature. It and the next three travel only as cookies.
    Stamp,
    Visit,
    Confirmation,
    Sid,
    /// The shop sets this cookie, not Anteroom.
    Invite,
}

impl Credential {
    pub fn header(self) -> &'static str {
        match self {
            Self::Ticket => "anteroom-ticket",
            Self::Token => "anteroom-token",
            Self::Stamp => "anteroom-stamp",
            Self::Visit => "anteroom-visit",
            Self::Confirmation => "anteroom-confirmation",
            Self::Sid => "anteroom-sid",
            Self::Invite => "anteroom-invite",
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Ticket => "anteroom_ticket_",
            Self::Token => "anteroom_token_",
            Self::Stamp => "anteroom_stamp_",
            Self::Visit => "anteroom_visit_",
            Self::Confirmation => "anteroom_confirmation_",
            Self::Sid => "anteroom_sid_",
            Self::Invite => "anteroom_invite_",
        }
    }

    /// The event's id, if this is the name of a cookie of this kind. It may have more after it.
    pub fn event_in(self, name: &str) -> Option<&str> {
        name.strip_prefix(self.prefix())
    }

    /// Whether a `Cookie` header is worth parsing for a cookie of this kind.
    pub fn may_be_in(self, cookies: &str) -> bool {
        cookies.contains(self.prefix())
    }

    /// The values of this event's cookie in a `Cookie` header.
    pub fn find<'a>(self, event: &EventId, cookies: &'a str) -> impl Iterator<Item = &'a str> {
        let is_it = move |name| self.event_in(name) == Some(event.as_str());
        let values = pairs(cookies).filter_map(move |(name, value)| is_it(name).then_some(value));
        values.take(MAX_NAMESAKES)
    }

    /// A `Set-Cookie` value. An empty `value` removes the cookie.
    pub fn set_cookie(self, event: &Event, value: &str, host: &str, is_https: bool) -> String {
        self.cookie_for(&event.id, event, value, host, is_https)
    }

    /// The `Set-Cookie` value that removes the cookie of the event `id`, which was set as `like` sets its own.
    pub fn removal(self, id: &EventId, like: &Event, host: &str, is_https: bool) -> String {
        self.cookie_for(id, like, "", host, is_https)
    }

    fn cookie_for(
        self,
        id: &EventId,
        event: &Event,
        value: &str,
        host: &str,
        is_https: bool,
    ) -> String {
        let life = match self {
            // A place has to survive closing the browser.
            Self::Ticket | Self::Invite => Duration::days(30),
            Self::Stamp => Duration::milliseconds(event.settings.token_life() as i64),
            Self::Visit => Duration::seconds(i64::from(event.settings.session_seconds) + 1),
            Self::Confirmation => Duration::milliseconds(CONFIRMATION_LIFE as i64),
            Self::Sid => Duration::seconds(event.settings.max_session_seconds.into()),
            // Longer than the token: an expired one still names a session that may be live.
            Self::Token => Duration::seconds(
                i64::from(event.settings.max_session_seconds) + i64::from(MAX_HOLD_SECONDS),
            ),
        };
        let name = format!("{}{id}", self.prefix());
        let mut cookie = build(name, value, life, event.settings.cookie.same_site, is_https);
        if let Some(domain) = domain_for(event, host) {
            cookie.set_domain(domain);
        }
        cookie.to_string()
    }
}

/// Each `name=value` in a `Cookie` header.
///
/// A proxy may send the header as several lines, which the runtime joins with commas. The site's own cookies may
/// hold commas, so those divide only where one of Anteroom's is near.
pub fn parts(header: &str) -> impl Iterator<Item = &str> {
    let pieces = |part: &str| if part.contains(PREFIX) { usize::MAX } else { 1 };
    header.split(';').flat_map(move |part| part.splitn(pieces(part), ", ")).map(str::trim)
}

/// The names and values in a `Cookie` header, but for those that are empty.
pub fn pairs(header: &str) -> impl Iterator<Item = (&str, &str)> {
    parts(header)
        .flat_map(Cookie::parse)
        .filter_map(|cookie| Some((cookie.name_raw()?, cookie.value_raw()?.trim_matches('"'))))
        .filter(|(_, value)| !value.is_empty())
}

/// A cookie that scripts cannot read. An empty `value` removes it.
pub fn build(
    name: String,
    value: &str,
    life: Duration,
    same_site: SameSite,
    is_https: bool,
) -> Cookie<'_> {
    let is_cross_site = same_site == SameSite::None;
    Cookie::build((name, value))
        .path("/")
        .http_only(true)
        .same_site(match same_site {
            SameSite::Lax => cookie::SameSite::Lax,
            SameSite::Strict => cookie::SameSite::Strict,
            SameSite::None => cookie::SameSite::None,
        })
        .secure(is_https || is_cross_site)
        .partitioned(is_cross_site)
        .max_age(if value.is_empty() { Duration::ZERO } else { life })
        .build()
}

/// The event's `cookie.domain`, unless `host` is outside it. A browser would drop the cookie then.
pub fn domain_for<'a>(event: &'a Event, host: &str) -> Option<&'a str> {
    let domain = event.settings.cookie.domain.as_deref()?.trim_start_matches('.');
    is_within(&host_name(host), domain).then_some(domain)
}
