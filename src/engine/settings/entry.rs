//! Who may join: invites and bot checks.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{MAX_COUNT, Settings, at_most, invalid, within};
use crate::engine::problem::Problem;
use crate::engine::routes::Target;

/// RFC 7518 asks for an HS256 key as long as the hash. A shorter one can be guessed from one invite.
const MIN_SECRET_BYTES: usize = 32;

/// Kept out of debug output. [`Settings::view`] keeps it out of the API.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Secret")
    }
}

impl Secret {
    pub(super) fn check_strength(&self, field: &str) -> Result<(), Problem> {
        if self.0.len() < MIN_SECRET_BYTES {
            let fault =
                format!("is missing or too weak; use at least {MIN_SECRET_BYTES} random bytes");
            return Err(invalid(field, fault));
        }
        at_most(field, self.0.len(), 1_024, "bytes")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object with a secret")]
pub struct Invites {
    pub secret: Secret,
    pub required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub login_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_sessions: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object with siteKey and secret")]
pub struct Turnstile {
    pub site_key: String,
    pub secret: Secret,
    /// Where the widget may be shown, besides the host that the join is sent to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hostnames: Vec<String>,
}

impl Settings {
    pub(super) fn check_entry(&self) -> Result<(), Problem> {
        within("joinsPerMinutePerIp", self.joins_per_minute_per_ip.unwrap_or(1), 1..=MAX_COUNT)?;
        if let Some(invites) = &self.invites {
            invites.secret.check_strength("invites.secret")?;
            within("invites.maxSessions", invites.max_sessions.unwrap_or(1), 1..=MAX_COUNT)?;
            invites.login_url.iter().try_for_each(|url| self.check_login_url(url))?;
        }
        if let Some(Turnstile { site_key, secret, hostnames }) = &self.turnstile {
            for (field, value) in [("turnstile.siteKey", site_key), ("turnstile.secret", &secret.0)]
            {
                if value.is_empty() {
                    return Err(invalid(field, "is required"));
                }
                at_most(field, value.len(), 256, "bytes")?;
            }
            at_most("turnstile.hostnames", hostnames.len(), 200, "hosts")?;
        }
        Ok(())
    }

    fn check_login_url(&self, url: &str) -> Result<(), Problem> {
        const FIELD: &str = "invites.loginUrl";
        at_most(FIELD, url.len(), 2_000, "bytes")?;
        let rest = url.strip_prefix("https://").or(url.strip_prefix("http://"));
        let rest = rest
            .or(url.starts_with('/').then_some(url))
            .filter(|_| url.bytes().all(|b| b.is_ascii_graphic()));
        let rest = rest.ok_or_else(|| {
            invalid(FIELD, "must be a path or an http(s) URL, in ASCII with no spaces")
        })?;

        // On another host it may be outside the Worker's reach, so only a path is sure to loop.
        let target = Target::new("", rest.split(['?', '#']).next().unwrap_or_default())
            .filter(|_| rest == url);
        if target.is_some_and(|it| {
            it.is_always_within(&self.routes) && !it.is_always_within(&self.bypass.routes)
        }) {
            return Err(invalid(
                FIELD,
                "is guarded itself, so visitors would loop; add it to bypass.routes",
            ));
        }
        Ok(())
    }
}
