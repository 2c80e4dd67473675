//! The things that a visitor carries, in a header or a cookie.

use cookie::Cookie;
use cookie::time::Duration;

use crate::engine::base::ids::EventId;
use crate::engine::base::urls::host_name;
use crate::engine::settings::event::Event;
use crate::engine::settings::limits::MAX_HOLD_SECONDS;
use crate::engine::settings::site::{CookieSettings, SameSite};
use crate::engine::standing::body::Standing;

/// A browser sends one cookie of a name for each domain and path that set it. Checking more than
/// a few would only let a request waste signature checks.
const MAX_NAMESAKES: usize = 4;

/// The `Set-Cookie` values for whatever a standing hands over.
pub fn handed_over(standing: &Standing, event: &Event, host: &str, is_https: bool) -> Vec<String> {
    [(Credential::Ticket, standing.ticket.as_deref()), (Credential::Token, standing.status.token())]
        .into_iter()
        .filter_map(|(credential, value)| {
            Some(credential.set_cookie(event, value?, host, is_https))
        })
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credential {
    Ticket,
    Token,
    /// The shop sets this cookie, not Anteroom.
    Invite,
    /// Shows `enter` that the client keeps cookies. Its value means nothing.
    Probe,
}

impl Credential {
    pub fn header(self) -> &'static str {
        match self {
            Self::Ticket => "anteroom-ticket",
            Self::Token => "anteroom-token",
            Self::Invite => "anteroom-invite",
            Self::Probe => "anteroom-probe",
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Ticket => "anteroom_ticket_",
            Self::Token => "anteroom_token_",
            Self::Invite => "anteroom_invite_",
            Self::Probe => "anteroom_probe_",
        }
    }

    /// The values of this event's cookie in a `Cookie` header.
    pub fn find<'a>(self, event: &EventId, cookies: &'a str) -> impl Iterator<Item = &'a str> {
        Cookie::split_parse(cookies)
            .flatten()
            .filter(move |cookie| cookie.name().strip_prefix(self.prefix()) == Some(event.as_str()))
            .filter_map(|cookie| cookie.value_raw())
            .map(|value| value.trim_matches('"'))
            .filter(|value| !value.is_empty())
            .take(MAX_NAMESAKES)
    }

    /// A `Set-Cookie` value. An empty `value` removes the cookie.
    pub fn set_cookie(self, event: &Event, value: &str, host: &str, is_https: bool) -> String {
        let life = match self {
            _ if value.is_empty() => Duration::ZERO,
            // A place has to survive closing the browser.
            Self::Ticket | Self::Invite => Duration::days(30),
            Self::Probe => Duration::minutes(5),
            // Longer than the token: an expired one still names a session that may be live.
            Self::Token => {
                Duration::seconds(event.settings.max_session_seconds.into())
                    + Duration::seconds(MAX_HOLD_SECONDS.into())
            }
        };
        let CookieSettings { domain, same_site } = &event.settings.cookie;
        let is_cross_site = *same_site == SameSite::None;
        let mut cookie = Cookie::build((format!("{}{}", self.prefix(), event.id), value))
            .path("/")
            .http_only(true)
            .same_site(match same_site {
                SameSite::Lax => cookie::SameSite::Lax,
                SameSite::Strict => cookie::SameSite::Strict,
                SameSite::None => cookie::SameSite::None,
            })
            .secure(is_https || is_cross_site)
            .partitioned(is_cross_site)
            .max_age(life);
        // A browser drops a cookie for a domain that the host is not in.
        let covers_host = |domain: &&str| {
            format!(".{}", host_name(host)).ends_with(&format!(".{}", domain.to_ascii_lowercase()))
        };
        if let Some(domain) =
            domain.as_deref().map(|domain| domain.trim_start_matches('.')).filter(covers_host)
        {
            cookie = cookie.domain(domain);
        }
        cookie.to_string()
    }
}
