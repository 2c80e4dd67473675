//! How an event fits into the sites around it: other origins, cookies, and a CDN in front.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::engine::base::urls::{app_url, bare_origin, is_host, web_url};
use crate::engine::base::{Problem, Secret, all_of};
use crate::engine::settings::limits::{header_name, invalid, strong};

/// A scheme, a host and an optional port, as a browser writes them. The host may start with `*.`. A native app's
/// scheme needs no host.
///
/// Any text is read, so that stored settings always load. `check` refuses what is no origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(from = "String")]
pub struct AllowedOrigin(String);

impl From<String> for AllowedOrigin {
    fn from(text: String) -> Self {
        Self(bare_origin(&text).or_else(|| app_origin(&text)).unwrap_or(text))
    }
}

/// Returns the scheme and any host of an app's address. `None` if it has more than those.
fn app_origin(text: &str) -> Option<String> {
    let url = app_url(text)?;
    let origin = format!("{}://{}", url.scheme(), url.authority());
    let has_no_more =
        url.as_str().strip_prefix(&origin).is_some_and(|rest| matches!(rest, "" | "/"));
    (has_no_more && (url.authority().is_empty() || is_host(url.authority()))).then_some(origin)
}

impl AllowedOrigin {
    /// The origin, if it is a site's and has no wildcard.
    pub fn exact(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|origin| origin.starts_with("http") && !origin.contains('*'))
    }

    pub(super) fn allows(&self, origin: &str) -> bool {
        match self.0.split_once('*') {
            None => self.0 == origin,
            Some((scheme, suffix)) => origin
                .strip_prefix(scheme)
                .is_some_and(|host| is_host(host) && host.ends_with(suffix)),
        }
    }

    /// Whether it allows a return to this address in an app.
    pub fn allows_app(&self, url: &Url) -> bool {
        let host = self.0.strip_prefix(url.scheme()).and_then(|rest| rest.strip_prefix("://"));
        host.is_some_and(|host| host.is_empty() || host == url.authority())
    }

    pub(super) fn check(&self, index: usize) -> Result<(), Problem> {
        let is_plain = |url: Url| {
            let host = url.authority();
            is_host(host.strip_prefix("*.").unwrap_or(host))
        };
        let is_site = bare_origin(&self.0).is_some() && web_url(&self.0).is_some_and(is_plain);
        if is_site || app_origin(&self.0).is_some() {
            return Ok(());
        }
        let examples =
            "https://shop.example.com or https://*.example.com, or an app's like myapp://";
        let fault = format!("{:.80} is not an origin like {examples}", self.0);
        Err(invalid(&format!("allowedOrigins[{index}]"), fault))
    }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, expecting = "an object with domain and sameSite")]
pub struct CookieSettings {
    /// Shares Anteroom's cookies with this domain's subdomains. It is ignored for requests to a host outside the
    /// domain.
    pub domain: Option<String>,
    /// The `SameSite` attribute of Anteroom's cookies. `none` also adds `Secure` and `Partitioned`.
    pub same_site: SameSite,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum SameSite {
    #[default]
    #[serde(alias = "Lax")]
    Lax,
    #[serde(alias = "Strict")]
    Strict,
    #[serde(alias = "None")]
    None,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "an object with secret, ipHeader and hostHeader"
)]
pub struct TrustedProxy {
    /// Set this if another CDN is in front of Anteroom. The CDN must send this secret in the `Anteroom-Proxy-Secret`
    /// header, so that Anteroom can trust the headers that it adds.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = crate::engine::settings::limits::SECRET_BYTES)))]
    pub secret: Secret,
    /// The header in which that CDN sends the visitor's IP address.
    pub ip_header: Option<String>,
    /// The header in which that CDN sends the host that the visitor asked for.
    pub host_header: Option<String>,
}

/// A section that holds nothing but a secret, such as `originAccess`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, expecting = "an object with a secret")]
pub struct SecretSection {
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = crate::engine::settings::limits::SECRET_BYTES)))]
    pub secret: Secret,
}

impl CookieSettings {
    pub(super) fn check(&self) -> Result<(), Problem> {
        if self.domain.as_ref().is_some_and(|domain| !is_host(domain) || domain.contains(':')) {
            let fault = "must be a domain like example.com, with no scheme or port";
            return Err(invalid("cookie.domain", fault));
        }
        Ok(())
    }
}

impl TrustedProxy {
    pub(super) fn check(&self) -> Result<(), Problem> {
        all_of([
            strong("trustedProxy.secret", &self.secret),
            self.ip_header.iter().try_for_each(|name| header_name("trustedProxy.ipHeader", name)),
            self.host_header
                .iter()
                .try_for_each(|name| header_name("trustedProxy.hostHeader", name)),
        ])
    }
}
