//! Which requests to guarded routes need no token.

use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use crate::engine::base::{Problem, Secret, all_of};
use crate::engine::settings::limits::{at_most, header_name, require, strong};
use crate::engine::settings::routes::Pattern;

pub(super) const MAX_ROUTES: usize = 200;

const MAX_CIDRS: usize = 500;
const MAX_EXTENSIONS: usize = 100;

/// A bypass header is removed from the request, so its name may not start like one that sites need.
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

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "an object with routes, extensions, header, cidrs and verifiedBots"
)]
pub struct Bypass {
    /// Patterns within the event's `routes` that skip the queue, such as a folder of images.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_ROUTES)))]
    pub routes: Vec<Pattern>,
    /// IP addresses or CIDR ranges whose requests skip the queue.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_CIDRS)))]
    pub cidrs: Vec<Cidr>,
    /// Lets `GET` and `HEAD` requests skip the queue if they come from a crawler that Cloudflare has verified. This
    /// covers Cloudflare's categories Search Engine Crawler, AI Crawler, AI Search, Archiver and Page Preview.
    /// Agents that act for a person still queue.
    pub verified_bots: bool,
    /// File extensions whose `GET` and `HEAD` requests skip the queue, such as `["css", "png"]`. Three kinds of
    /// request still queue: a browser opening the URL as a page, a framework fetching a page's data, and a path that
    /// continues after a script's name, such as `/buy.php/a.css`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing_if, length(max = MAX_EXTENSIONS)))]
    pub extensions: Vec<String>,
    pub header: Option<BypassHeader>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, expecting = "an object with name and secret")]
pub struct BypassHeader {
    /// The name of a header, such as `X-Monitor-Key`. A request skips the queue if this header's value is exactly the
    /// secret. You cannot use a header that sites need, such as `Authorization`.
    pub name: String,
    /// The value that the bypass header must have. The gate removes the header, so your origin never sees it.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = crate::engine::settings::limits::SECRET_BYTES)))]
    pub secret: Secret,
}

impl Bypass {
    pub fn has_extension(&self, extension: &str) -> bool {
        self.extensions.iter().any(|listed| bare(listed).eq_ignore_ascii_case(extension))
    }

    pub(super) fn check(&self) -> Result<(), Problem> {
        let is_plain = |text: &str| {
            (1..=16).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_alphanumeric())
        };
        let check_extension = |(index, listed): (usize, &String)| {
            let field = format!("bypass.extensions[{index}]");
            require(is_plain(bare(listed)), &field, "must be letters and digits, like css")
        };
        all_of([
            at_most("bypass.extensions", self.extensions.len(), MAX_EXTENSIONS, "extensions"),
            all_of(self.extensions.iter().enumerate().map(check_extension)),
            self.header.iter().try_for_each(BypassHeader::check),
            at_most("bypass.routes", self.routes.len(), MAX_ROUTES, "routes"),
            at_most("bypass.cidrs", self.cidrs.len(), MAX_CIDRS, "ranges"),
        ])
    }
}

impl BypassHeader {
    fn check(&self) -> Result<(), Problem> {
        let is_needed =
            NEEDED_HEADERS.iter().any(|start| self.name.to_ascii_lowercase().starts_with(start));
        all_of([
            header_name("bypass.header.name", &self.name),
            require(
                !is_needed,
                "bypass.header.name",
                "is a header that the site needs; use one like X-Monitor-Key",
            ),
            strong("bypass.header.secret", &self.secret),
        ])
    }
}

/// An extension without the `.` or `*.` that people often write before it.
fn bare(extension: &str) -> &str {
    extension.trim().trim_start_matches(['*', '.'])
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "schema", schemars(with = "String"))]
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
