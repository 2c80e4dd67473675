//! What changes in a request on its way to the origin, and in an answer that names the origin's own address.

use url::Url;

use super::request::Request;
use super::{cookie_budget, markers};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::secret::SecretDigest;
use crate::engine::base::urls::{bare_origin, host_name, is_within, split_site, web_url};
use crate::engine::settings::catalog::Catalog;
use crate::engine::settings::event::Event;

/// IIS, and older releases of Symfony and Laminas, serve the path in one of these in place of the URL's.
const OTHER_PATH_HEADERS: [&str; 4] =
    ["x-original-url", "x_original_url", "x-rewrite-url", "x_rewrite_url"];

/// The `ORIGIN` variable: a scheme and a host.
pub struct OriginAddress {
    site: String,
    url: Url,
}

impl OriginAddress {
    pub fn new(text: &str) -> Result<Self, Problem> {
        let parse = || Some(Self { site: bare_origin(text)?, url: web_url(text)? });
        parse().ok_or_else(|| {
            Code::Misconfigured
                .because("ORIGIN must be a scheme and a host, like https://shop.example.com")
        })
    }

    pub fn site(&self) -> &str {
        &self.site
    }

    /// The same `Location` on the public site, if it names the origin and so would send the visitor round
    /// the gate. An origin often takes its scheme from `X-Forwarded-Proto`, and leaves its port out.
    pub fn public_location(&self, location: &str, request: &Request) -> Option<String> {
        let absolute =
            if location.starts_with("//") { &format!("http:{location}") } else { location };
        let (site, rest) = split_site(absolute);
        let url = web_url(site)?;
        let is_own_port = url.port().is_none() || url.port() == self.url.port_or_known_default();
        (url.host() == self.url.host() && is_own_port).then(|| [request.site(), rest].concat())
    }

    /// The same `Set-Cookie` without its domain, if that is the origin's and a browser would drop it.
    pub fn public_cookie(&self, cookie: &str, request: &Request) -> Option<String> {
        let is_origins_domain = |attribute: &&str| {
            attribute.split_once('=').is_some_and(|(name, domain)| {
                let covers = |host: &str| is_within(&host_name(host), domain.trim());
                name.trim().eq_ignore_ascii_case("domain")
                    && covers(self.url.authority())
                    && !covers(request.host())
            })
        };
        let (pair, attributes) = cookie.split_once(';')?;
        let (dropped, kept): (Vec<_>, Vec<_>) = attributes.split(';').partition(is_origins_domain);
        (!dropped.is_empty()).then(|| [vec![pair], kept].concat().join(";"))
    }
}

/// The headers that the origin is to see in place of the request's own.
pub struct RequestChanges<'a> {
    pub token: Option<&'a str>,
    pub cookies: Option<String>,
    pub referrer: Option<String>,
}

impl<'a> RequestChanges<'a> {
    /// `event` is the one that guards the request.
    pub fn new(request: &Request, event: Option<&Event>, token: Option<&'a str>) -> Self {
        Self {
            token,
            cookies: cookie_budget::for_origin(request, event.map(|it| &it.id)),
            referrer: event
                .zip(token)
                .and_then(|(event, _)| markers::kept_referrer(request, event)),
        }
    }

    /// Which of the request's headers the origin is not to see: a token of the client's choosing, another path,
    /// and secrets.
    pub fn hidden<'b>(&self, request: &Request, catalog: &'b Catalog) -> Vec<&'b str> {
        let own = [
            self.token.is_none().then_some("anteroom-token"),
            // CGI-style servers read this spelling as the same header.
            Some("anteroom_token"),
            request.has_proxy_secret().then_some("anteroom-proxy-secret"),
        ];
        let names = own.into_iter().flatten().chain(OTHER_PATH_HEADERS);
        // With any other value it is the site's own header, which one event's settings must not take away.
        let with_secrets = catalog.bypass_headers().iter().filter(|(name, secrets)| {
            let offered = request.header(name).map(|it| SecretDigest::new(&it));
            offered.is_some_and(|offered| secrets.iter().any(|it| it.equals(&offered)))
        });
        let present = names.filter(|name| request.header(name).is_some());
        present.chain(with_secrets.map(|(name, _)| name.as_str())).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.token.is_none() && self.cookies.is_none() && self.referrer.is_none()
    }
}

/// Cloudflare answers for an origin that it cannot reach or understand, with statuses of its own.
pub fn failure_behind(status: u16) -> Option<Problem> {
    matches!(status, 520..=526 | 530).then(|| {
        Code::OriginUnreachable
            .because(format!("Cloudflare answered {status} for the site's own server"))
    })
}
