//! How an event fits into the sites around it: other origins, cookies, and a CDN in front.

use serde::{Deserialize, Serialize};

use super::{Secret, Settings, at_most, invalid};
use crate::engine::problem::Problem;

/// A scheme, a host and perhaps a port, as a browser writes them. The host may start with `*.`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct AllowedOrigin(String);

impl TryFrom<String> for AllowedOrigin {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
        let parse = || {
            let (scheme, host) = origin.split_once("://")?;
            let usual_port =
                [("http", ":80"), ("https", ":443")].into_iter().find(|it| it.0 == scheme)?.1;
            let host = host.strip_suffix(usual_port).unwrap_or(host);
            is_host(host.strip_prefix("*.").unwrap_or(host))
                .then(|| Self(format!("{scheme}://{host}")))
        };
        parse().ok_or_else(|| {
            format!(
                "{text:.80} is not an origin like https://shop.example.com or https://*.example.com"
            )
        })
    }
}

impl AllowedOrigin {
    fn allows(&self, origin: &str) -> bool {
        match self.0.split_once('*') {
            None => self.0 == origin,
            Some((scheme, suffix)) => origin
                .strip_prefix(scheme)
                .is_some_and(|host| is_host(host) && host.ends_with(suffix)),
        }
    }
}

/// A name or an address, with or without a port, and nothing that could turn it into another.
pub fn is_host(text: &str) -> bool {
    (1..=260).contains(&text.len())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b".-_:[]".contains(&b))
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object with domain and sameSite")]
pub struct CookieSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    pub same_site: SameSite,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "an object with secret, ipHeader and hostHeader"
)]
pub struct TrustedProxy {
    pub secret: Secret,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ip_header: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_header: Option<String>,
}

/// The bearer token with which this event's origin may admit, release, hold and set stock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, expecting = "an object with a secret")]
pub struct OriginAccess {
    pub secret: Secret,
}

impl Settings {
    pub fn allows_origin(&self, origin: &str) -> bool {
        self.allowed_origins.iter().any(|allowed| allowed.allows(origin))
    }

    pub(super) fn check_site(&self) -> Result<(), Problem> {
        at_most("allowedOrigins", self.allowed_origins.len(), 100, "origins")?;
        if self
            .cookie
            .domain
            .as_ref()
            .is_some_and(|domain| !is_host(domain) || domain.contains(':'))
        {
            return Err(invalid(
                "cookie.domain",
                "must be a domain like example.com, with no scheme or port",
            ));
        }
        if let Some(TrustedProxy { secret, ip_header, host_header }) = &self.trusted_proxy {
            secret.check_strength("trustedProxy.secret")?;
            let is_name = |name: &String| {
                (1..=64).contains(&name.len())
                    && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
            };
            for (field, name) in
                [("trustedProxy.ipHeader", ip_header), ("trustedProxy.hostHeader", host_header)]
            {
                if !name.as_ref().is_none_or(is_name) {
                    return Err(invalid(field, "must be the name of a header"));
                }
            }
        }
        self.origin_access
            .iter()
            .try_for_each(|access| access.secret.check_strength("originAccess.secret"))
    }
}
