//! Who may join: invites, access codes and bot checks.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::engine::base::{Problem, Secret, all_of};
use crate::engine::settings::limits::{
    COUNT, MAX_URL_BYTES, at_most, invalid, require, strong, within,
};
use crate::engine::settings::routes::Target;

const MAX_KEY_BYTES: usize = 256;
const MAX_HOSTNAMES: usize = 200;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, expecting = "an object with a secret")]
pub struct Invites {
    /// The key with which your shop signs [invites](sales.md#invites). An invite is a JWT that identifies a member.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = crate::engine::settings::limits::SECRET_BYTES)))]
    pub secret: Secret,
    /// Whether a visitor needs an invite to join.
    pub required: bool,
    /// Your login page. A visitor is sent there if they open a page without a required invite, or with an expired
    /// invite. It is a path or an http(s) URL, and must not itself be guarded. Anteroom replaces `{return}` in it
    /// with the URL that the visitor asked for, URL-encoded.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = 0..=MAX_URL_BYTES)))]
    pub login_url: Option<String>,
    /// How many sessions one member may have in total, one after another.
    #[cfg_attr(feature = "schema", schemars(extend("range" = COUNT)))]
    pub max_sessions: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, expecting = "an object with siteKey and secret")]
pub struct Turnstile {
    /// The site key of your [Turnstile](defences.md#turnstile) widget. If this and the secret are set, a visitor
    /// must pass Cloudflare's bot check to join.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = 0..=MAX_KEY_BYTES)))]
    pub site_key: String,
    /// The secret key of your Turnstile widget.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = 0..=MAX_KEY_BYTES)))]
    pub secret: Secret,
    /// Other hostnames on which visitors may solve the widget. The host that receives the join is always allowed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing_if, length(max = MAX_HOSTNAMES)))]
    pub hostnames: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, expecting = "an object with required")]
pub struct Codes {
    /// Whether a visitor needs an [access code](defences.md#access-codes) to join. It cannot be combined with
    /// `atPeak`.
    pub required: bool,
}

impl Invites {
    /// Checks the section. `is_guarded` says whether a request for a path on this site would meet
    /// the gate.
    pub(super) fn check(&self, is_guarded: impl Fn(&Target) -> bool) -> Result<(), Problem> {
        all_of([
            strong("invites.secret", &self.secret),
            within("invites.maxSessions", self.max_sessions, COUNT),
            self.login_url.iter().try_for_each(|url| check_login_url(url, &is_guarded)),
        ])
    }
}

impl Turnstile {
    pub(super) fn check(&self) -> Result<(), Problem> {
        let check_key = |field, key: &str| {
            require(!key.is_empty(), field, "is required")?;
            at_most(field, key.len(), MAX_KEY_BYTES, "bytes")
        };
        all_of([
            check_key("turnstile.siteKey", &self.site_key),
            check_key("turnstile.secret", &self.secret.0),
            at_most("turnstile.hostnames", self.hostnames.len(), MAX_HOSTNAMES, "hosts"),
        ])
    }

    /// Whether either key is one of Cloudflare's for testing, which pass or fail everyone.
    pub fn has_test_keys(&self) -> bool {
        let is_dummy =
            |key: &String| key.get(1..).is_some_and(|rest| rest.starts_with("x0000000000"));
        [&self.site_key, &self.secret.0].into_iter().any(is_dummy)
    }
}

fn check_login_url(url: &str, is_guarded: impl Fn(&Target) -> bool) -> Result<(), Problem> {
    const FIELD: &str = "invites.loginUrl";
    at_most(FIELD, url.len(), MAX_URL_BYTES, "bytes")?;
    let is_path = url.starts_with('/');
    // Unlike other URLs in the settings, it may hold a password, as a staging site's often does.
    let is_web = url.contains("://")
        && Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    if !(is_path || is_web) || !url.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(invalid(FIELD, "must be a path or an http(s) URL, in ASCII with no spaces"));
    }
    // Only a path is sure to meet the gate. A full URL may be on a host that the Worker does not front.
    if is_path && Target::new("", url).is_some_and(|target| is_guarded(&target)) {
        return Err(invalid(
            FIELD,
            "is guarded itself, so visitors would loop; add it to bypass.routes",
        ));
    }
    Ok(())
}
