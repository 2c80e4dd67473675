//! What changes in a request on its way to the origin, and in the origin's answer on its way back.

use std::borrow::Cow;

use url::Url;

use crate::edge::http::{Request, cookie_budget, markers};
use crate::engine::base::urls::{bare_origin, host_name, is_within, split_site, web_url};
use crate::engine::base::{Code, Failure, Problem, SecretDigest};
use crate::engine::settings::{Catalog, Event};
use crate::host::{Received, RequestChanges};

/// The origin sets this to `1` to end the visitor's session. The client never sees it.
const RELEASE_HEADER: &str = "anteroom-release";

/// IIS, and older releases of Symfony and Laminas, serve the path in one of these in place of the URL's.
const OTHER_PATH_HEADERS: [&str; 4] =
    ["x-original-url", "x_original_url", "x-rewrite-url", "x_rewrite_url"];

/// What a cache in front heeds in place of `Cache-Control`, besides any header like `CDN-Cache-Control`: Fastly and
/// Varnish, nginx, and Akamai.
const FOR_SHARED_CACHES: [&str; 3] = ["surrogate-control", "x-accel-expires", "edge-control"];

/// Where requests go: the address in the `ORIGIN` variable, or the zone's own origin if that is unset.
pub struct Origin(Option<OriginAddress>);

/// A scheme and a host.
pub struct OriginAddress {
    site: String,
    url: Url,
}

/// The signs that the origin's answer to an unguarded request needs the gate's attention.
#[derive(Clone, Copy)]
pub struct Lookout {
    /// Any of these headers, whose names have commas between them.
    pub headers: &'static str,
    /// This status, or a higher one.
    pub least_status: u16,
}

impl Origin {
    pub fn new(variable: Option<&str>) -> Result<Self, Problem> {
        variable.map(OriginAddress::new).transpose().map(Self)
    }

    /// The scheme and the host in `ORIGIN`, if that is set.
    pub fn site(&self) -> Option<&str> {
        self.0.as_ref().map(|address| address.site.as_str())
    }

    /// Works out the request that the origin is to see. `event` has let it through, with `token` if it needed one.
    pub fn changes<'a>(
        &self,
        request: &'a Request,
        catalog: &'a Catalog,
        event: Option<&Event>,
        token: Option<&'a str>,
    ) -> RequestChanges<'a> {
        let cookies = cookie_budget::for_origin(request, event.map(|event| &event.id));
        // The origin is told of the page that a visitor was on before they had to wait.
        let referrer = if request.is_write() {
            event.and_then(|_| request.page_behind_wait_page()).map(|page| request.absolute(&page))
        } else {
            token.and(event).and_then(|event| markers::kept_referrer(request, event))
        };
        let scheme = if request.is_https() { "https" } else { "http" };
        let set = [
            ("anteroom-token", token.map(Cow::from)),
            ("cookie", cookies.map(Cow::from)),
            ("referer", referrer.map(Cow::from)),
            ("x-forwarded-host", self.0.as_ref().map(|_| request.host().into())),
            ("x-forwarded-proto", self.0.as_ref().map(|_| scheme.into())),
        ];
        let set = Vec::from_iter(set.into_iter().filter_map(|(name, value)| Some((name, value?))));
        let removed = hidden_headers(request, catalog, token.is_some());
        let site = self.site().unwrap_or(request.own_site());
        // With `ORIGIN`, the `X-Forwarded-` headers are always set, so the request always gets its new URL.
        let url = (!set.is_empty() || !removed.is_empty())
            .then(|| [site, request.path_and_query()].concat());
        RequestChanges { url, set, removed }
    }

    /// Makes the origin's answer fit for the client, and returns whether the origin has asked for a release.
    ///
    /// A private answer is kept out of shared caches, which would serve it to those who have not queued. How long a
    /// browser keeps it stays the origin's choice.
    pub fn prepare_for_client(
        &self,
        response: &mut dyn Received,
        request: &Request,
        is_private: bool,
    ) -> Result<bool, Failure> {
        let mut is_released = false;
        let names = response.header_names();
        for name in names.split(',') {
            match (name, &self.0) {
                (RELEASE_HEADER, _) => {
                    is_released = response.header(name).as_deref() == Some("1");
                    response.set_header(name, None)?;
                }
                ("location", Some(address)) => address.hide_in_location(response, request)?,
                _ if is_private && is_for_shared_caches(name) => response.set_header(name, None)?,
                _ => {}
            }
        }
        if let Some(address) = self.0.as_ref().filter(|_| names.contains("set-cookie")) {
            address.hide_in_cookies(response, request)?;
        }
        if is_private
            && let Some(policy) =
                private_policy(&response.header("cache-control").unwrap_or_default())
        {
            response.set_header("cache-control", Some(&policy))?;
        }
        Ok(is_released)
    }

    /// Says which answers [`Self::prepare_for_client`] or [`failure_behind`] may act on, if they are not private.
    pub fn lookout(&self) -> Lookout {
        let headers =
            if self.0.is_some() { "anteroom-release,location,set-cookie" } else { RELEASE_HEADER };
        Lookout { headers, least_status: 520 }
    }
}

impl OriginAddress {
    pub fn new(text: &str) -> Result<Self, Problem> {
        let parse = || Some(Self { site: bare_origin(text)?, url: web_url(text)? });
        parse().ok_or_else(|| {
            Code::Misconfigured
                .because("ORIGIN must be a scheme and a host, like https://shop.example.com")
        })
    }

    /// Returns the same `Location` on the public site, if it names the origin and so would send the visitor round the
    /// gate. An origin often takes its scheme from `X-Forwarded-Proto`, and leaves its port out.
    pub fn public_location(&self, location: &str, request: &Request) -> Option<String> {
        let absolute =
            if location.starts_with("//") { &format!("http:{location}") } else { location };
        let (site, rest) = split_site(absolute);
        let url = web_url(site)?;
        let is_own_port = url.port().is_none() || url.port() == self.url.port_or_known_default();
        (url.host() == self.url.host() && is_own_port).then(|| [request.site(), rest].concat())
    }

    /// Returns the same `Set-Cookie` without its domain, if that is the origin's and a browser would drop the cookie.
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

    fn hide_in_location(
        &self,
        response: &mut dyn Received,
        request: &Request,
    ) -> Result<(), Failure> {
        let public =
            response.header("location").and_then(|own| self.public_location(&own, request));
        public.map_or(Ok(()), |public| response.set_header("location", Some(&public)))
    }

    fn hide_in_cookies(
        &self,
        response: &mut dyn Received,
        request: &Request,
    ) -> Result<(), Failure> {
        let cookies = response.cookies();
        let public = |cookie: &String| self.public_cookie(cookie, request);
        if cookies.iter().any(|cookie| public(cookie).is_some()) {
            response.set_header("set-cookie", None)?;
            for cookie in cookies {
                response.add_cookie(&public(&cookie).unwrap_or(cookie))?;
            }
        }
        Ok(())
    }
}

/// Returns the request's headers that the origin is not to see: a token of the client's choosing, another path, and
/// secrets.
fn hidden_headers<'a>(request: &Request, catalog: &'a Catalog, has_token: bool) -> Vec<&'a str> {
    let own = [
        (!has_token).then_some("anteroom-token"),
        // CGI-style servers read this spelling as the same header.
        Some("anteroom_token"),
        request.has_proxy_secret().then_some("anteroom-proxy-secret"),
    ];
    let names = own.into_iter().flatten().chain(OTHER_PATH_HEADERS);
    // With any other value it is the site's own header, which one event's settings must not take away.
    let with_secrets = catalog.bypass_headers().iter().filter(|(name, secrets)| {
        let offered = request.header(name).map(|value| SecretDigest::new(&value));
        offered.is_some_and(|offered| secrets.iter().any(|secret| secret.equals(&offered)))
    });
    let present = names.filter(|name| request.header(name).is_some());
    present.chain(with_secrets.map(|(name, _)| name.as_str())).collect()
}

/// Whether a private answer has to lose this header, whose name is in lower case.
pub fn is_for_shared_caches(name: &str) -> bool {
    name.ends_with("-cache-control") || FOR_SHARED_CACHES.contains(&name)
}

/// Returns the `Cache-Control` to send in place of the origin's, if that lets a shared cache keep the answer.
pub fn private_policy(origins: &str) -> Option<String> {
    let mut is_quoted = false;
    let directives = origins.split(|character| {
        is_quoted ^= character == '"';
        character == ',' && !is_quoted
    });
    let directives = directives.map(str::trim).filter(|directive| !directive.is_empty());
    let (shared, mut kept): (Vec<_>, Vec<_>) =
        directives.partition(|directive| allows_sharing(directive));
    let forbids = |directive: &&str| {
        directive.eq_ignore_ascii_case("private") || directive.eq_ignore_ascii_case("no-store")
    };
    if !kept.iter().any(forbids) {
        kept.insert(0, "private");
    } else if shared.is_empty() {
        return None;
    }
    Some(kept.join(", "))
}

/// `private="Set-Cookie"` counts, since it lets a shared cache keep everything else.
fn allows_sharing(directive: &str) -> bool {
    match directive.split_once('=') {
        Some((name, _)) => {
            ["s-maxage", "private"].iter().any(|known| name.trim().eq_ignore_ascii_case(known))
        }
        None => directive.eq_ignore_ascii_case("public"),
    }
}

/// Returns the failure that a status stands for. Cloudflare answers with statuses of its own for an origin that it
/// cannot reach or understand.
pub fn failure_behind(status: u16) -> Option<Problem> {
    matches!(status, 520..=526 | 530).then(|| {
        Code::OriginUnreachable
            .because(format!("Cloudflare answered {status} for the site's own server"))
    })
}

pub fn unreachable() -> Problem {
    Code::OriginUnreachable.because("the site's own server cannot be reached")
}
