//! Which requests to guarded routes need no token.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::limits::{at_most, header_name, invalid, strong};
use super::routes::Pattern;
use crate::engine::base::problem::Problem;
use crate::engine::base::secret::Secret;

pub(super) const MAX_ROUTES: usize = 200;

const MAX_CIDRS: usize = 500;
const MAX_EXTENSIONS: usize = 100;
/// How the names start of headers that the site needs. A bypass header is taken out of the request.
const NEEDED_HEADERS: [&str; 14] = [
    "accept",
    "anteroom-invite",
    "anteroom-proxy",
    "anteroom-ticket",
    "anteroom-token",
    "authorization",
    "content-",
    "cookie",
    "host",
    "origin",
    "referer",
    "sec-",
    "user-agent",
    "x-forwarded-",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "an object with routes, extensions, header, cidrs and verifiedBots"
)]
pub struct Bypass {
    pub routes: Vec<Pattern>,
    pub cidrs: Vec<Cidr>,
    pub verified_bots: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub extensions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<BypassHeader>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, expecting = "an object with name and secret")]
pub struct BypassHeader {
    pub name: String,
    pub secret: Secret,
}

impl Bypass {
    pub fn has_extension(&self, extension: &str) -> bool {
        self.extensions.iter().any(|it| bare(it).eq_ignore_ascii_case(extension))
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        at_most("bypass.extensions", self.extensions.len(), MAX_EXTENSIONS, "extensions")?;
        let is_plain = |it: &str| {
            (1..=16).contains(&it.len()) && it.bytes().all(|b| b.is_ascii_alphanumeric())
        };
        if let Some(index) = self.extensions.iter().position(|it| !is_plain(bare(it))) {
            return Err(invalid(
                &format!("bypass.extensions[{index}]"),
                "must be letters and digits, like css",
            ));
        }
        self.header.iter().try_for_each(BypassHeader::check)?;
        at_most("bypass.routes", self.routes.len(), MAX_ROUTES, "routes")?;
        at_most("bypass.cidrs", self.cidrs.len(), MAX_CIDRS, "ranges")
    }
}

impl BypassHeader {
    fn check(&self) -> Result<(), Problem> {
        header_name("bypass.header.name", &self.name)?;
        if NEEDED_HEADERS.iter().any(|it| self.name.to_ascii_lowercase().starts_with(it)) {
            return Err(invalid(
                "bypass.header.name",
                "is a header that the site needs; use one like X-Monitor-Key",
            ));
        }
        strong("bypass.header.secret", &self.secret)
    }
}

/// People also write `.css` and `*.css`.
fn bare(extension: &str) -> &str {
    extension.trim().trim_start_matches(['*', '.'])
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Cidr(pub IpNet);

impl TryFrom<String> for Cidr {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let network =
            text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
        network
            .map(Self)
            .map_err(|_| format!("{text:?} is not an address or a range like 192.0.2.0/24"))
    }
}

impl From<Cidr> for String {
    fn from(cidr: Cidr) -> Self {
        cidr.0.to_string()
    }
}
