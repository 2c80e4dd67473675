//! Reads a request's URL, headers and cookies. Each look at a header crosses into JavaScript, so
//! nothing is read ahead.

use std::cell::OnceCell;
use std::net::IpAddr;
use std::rc::Rc;

use url::{Position, Url};

use super::cookies::Credential;
use crate::engine::base::urls::{is_host, local_location, path_of, split_site, web_url};
use crate::engine::base::{Code, EventId, Network, Problem};
use crate::engine::settings::{Catalog, Event, SameSite, TrustedProxy};
use crate::host::RawRequest;

/// Every path under this is Anteroom's, and every other is the origin's.
pub const ROOT: &str = "/_anteroom/";

/// Cloudflare's names for the bots that index pages or show previews of them.
const CRAWLERS: [&str; 5] =
    ["Search Engine Crawler", "AI Crawler", "AI Search", "Archiver", "Page Preview"];

/// A socket offers this beside its credential, so that the server has a protocol to choose that is not a secret.
const SUBPROTOCOL: &str = "anteroom";

pub struct Request {
    raw: Rc<dyn RawRequest>,
    /// The URL, and where the path starts in it.
    url: OnceCell<(String, usize)>,
    method: OnceCell<String>,
    cookies: OnceCell<String>,
    /// Set if the request carries a proxy's secret, and to `None` if that is wrong.
    proxied: OnceCell<Option<Proxied>>,
}

/// What a trusted proxy says of the request that it received.
struct Proxied {
    site: String,
    address: Option<IpAddr>,
}

/// What a visitor offers as their ticket, token or invite.
pub struct Offered {
    pub values: Vec<String>,
    pub in_cookie: bool,
}

/// What a socket's `Sec-WebSocket-Protocol` holds.
pub struct Subprotocols {
    /// A ticket or an invite.
    pub credential: Option<String>,
    /// The protocol to answer with.
    pub chosen: Option<String>,
}

/// Where the page is that made a request, as far as the browser says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    OwnPage,
    /// Over plain HTTP this is any other host, since browsers say no more there.
    OtherSite,
    /// Another host of this site, the address bar, or no word at all.
    Elsewhere,
}

impl Request {
    pub fn new(raw: Rc<dyn RawRequest>) -> Self {
        let (url, method, cookies, proxied) = Default::default();
        Self { raw, url, method, cookies, proxied }
    }

    /// Makes a request with no headers, in order to ask who would guard it.
    pub fn bare(method: &str, url: String) -> Self {
        Self::new(Rc::new(Bare { method: method.into(), url }))
    }

    pub fn method(&self) -> &str {
        self.method.get_or_init(|| self.raw.method())
    }

    /// Whether it may change something, as a form or a `DELETE` does. Loading its URL afresh would not do the same.
    pub fn is_write(&self) -> bool {
        !matches!(self.method(), "GET" | "HEAD")
    }

    pub fn cookies(&self) -> &str {
        self.cookies.get_or_init(|| self.header("cookie").unwrap_or_default())
    }

    pub fn header(&self, name: &str) -> Option<String> {
        self.raw.header(name)
    }

    /// Whether Cloudflare has verified it as a crawler. Other verified bots act for a person, who could
    /// jump the queue with them.
    pub fn is_verified_crawler(&self) -> bool {
        self.raw.bot_category().is_some_and(|category| CRAWLERS.contains(&category.as_str()))
    }

    /// Scheme, host and port, as the visitor sees them.
    pub fn site(&self) -> &str {
        self.proxy().map_or(self.own_site(), |proxied| &proxied.site)
    }

    /// The same, as the request reached the Worker.
    pub fn own_site(&self) -> &str {
        self.split_url().0
    }

    /// With any port.
    pub fn host(&self) -> &str {
        self.site().rsplit_once('/').map_or("", |(_, host)| host)
    }

    pub fn is_https(&self) -> bool {
        self.site().starts_with("https:")
    }

    pub fn path_and_query(&self) -> &str {
        self.split_url().1
    }

    pub fn path(&self) -> &str {
        Some(path_of(self.path_and_query())).filter(|path| !path.is_empty()).unwrap_or("/")
    }

    /// Its own URL, as a `Location` or a link.
    pub fn own_location(&self) -> String {
        local_location(self.path_and_query()).unwrap_or("/".into())
    }

    /// A URL for what may be only a path on this site.
    pub fn absolute(&self, url: &str) -> String {
        if url.starts_with('/') { [self.site(), url].concat() } else { url.into() }
    }

    /// The `Location` of the page that made it, if that is on this host.
    pub fn referring_page(&self) -> Option<String> {
        let url = self.referring_url()?;
        let own = || local_location(&url[Position::BeforePath..Position::AfterQuery]).ok();
        page_behind(&url).or_else(own)
    }

    /// If a wait page made it, the `Location` of the site's own page that this stands in for.
    pub fn page_behind_wait_page(&self) -> Option<String> {
        page_behind(&self.referring_url()?)
    }

    fn referring_url(&self) -> Option<Url> {
        let page = self.header("hx-current-url").or_else(|| self.header("referer"));
        web_url(&page.filter(|page| self.is_own_url(page))?)
    }

    /// Where to send someone back to: that page, or else the front page.
    pub fn way_back(&self) -> String {
        self.referring_page().unwrap_or("/".into())
    }

    pub fn source(&self) -> Source {
        match self.header("sec-fetch-site").as_deref() {
            Some("same-origin") => return Source::OwnPage,
            Some("cross-site") => return Source::OtherSite,
            Some(_) => return Source::Elsewhere,
            None => {}
        }
        match self.header("origin").or_else(|| self.header("referer")) {
            Some(page) if self.is_own_url(&page) => Source::OwnPage,
            Some(_) => Source::OtherSite,
            None => Source::Elsewhere,
        }
    }

    /// Whether the event's `cookie.sameSite` has a browser leave its cookies out of this request.
    pub fn may_withhold_cookies(&self, event: &Event) -> bool {
        let is_strict_enough = match event.settings.cookie.same_site {
            SameSite::Strict => true,
            SameSite::Lax => self.is_write(),
            SameSite::None => false,
        };
        is_strict_enough && self.source() == Source::OtherSite
    }

    pub fn query(&self, name: &str) -> Option<String> {
        let (_, query) = self.path_and_query().split_once('?')?;
        let mut pairs = form_urlencoded::parse(query.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    pub fn query_flag(&self, name: &str) -> Result<Option<bool>, Problem> {
        let invalid = |_| Code::InvalidRequest.because(format!("{name}: must be true or false"));
        self.query(name).map(|text| text.parse().map_err(invalid)).transpose()
    }

    pub fn query_count(&self, name: &str, most: u32) -> Result<Option<u32>, Problem> {
        let invalid = || Code::InvalidRequest.because(format!("{name}: must be from 1 to {most}"));
        let parse = |text: String| text.parse().ok().filter(|count| (1..=most).contains(count));
        self.query(name).map(|text| parse(text).ok_or_else(invalid)).transpose()
    }

    pub fn is_dry_run(&self) -> Result<bool, Problem> {
        Ok(self.query_flag("dryRun")?.unwrap_or(false))
    }

    pub fn wants_csv(&self) -> Result<bool, Problem> {
        match self.query("format").as_deref() {
            None => Ok(self.header("accept").is_some_and(|accept| accept.contains("text/csv"))),
            Some("csv") => Ok(true),
            Some("json") => Ok(false),
            Some(_) => Code::InvalidRequest.refuse("format: must be json or csv"),
        }
    }

    pub fn idempotency_key(&self) -> Result<Option<String>, Problem> {
        match self.header("idempotency-key") {
            Some(key) if !(1..=255).contains(&key.len()) => {
                Code::InvalidRequest.refuse("Idempotency-Key: must be 1 to 255 bytes long")
            }
            key => Ok(key),
        }
    }

    /// The visitor's address. Behind a trusted proxy, it is known only if the proxy passes it on.
    pub fn address(&self) -> Option<IpAddr> {
        self.proxy().map_or_else(|| self.connecting_address(), |proxied| proxied.address)
    }

    /// The /24 or the /48 of that address.
    pub fn network(&self) -> Network {
        self.address().map(Network::around).unwrap_or_default()
    }

    /// The visitor's ASN. Behind a trusted proxy it is not known, since Cloudflare sees only the proxy's.
    pub fn asn(&self) -> Option<u32> {
        self.raw.asn().filter(|_| self.proxy().is_none())
    }

    /// Cloudflare's Pseudo IPv4 option gives an IPv6 client a made-up address in 240.0.0.0/4, and moves the real one to a
    /// second header. No real client has such an address, so that header is never a client's own.
    fn connecting_address(&self) -> Option<IpAddr> {
        let is_made_up =
            |address: &IpAddr| matches!(address, IpAddr::V4(address) if address.octets()[0] >= 240);
        let stated = self.stated_address();
        let real = stated.filter(is_made_up).and_then(|_| self.header("cf-connecting-ipv6"));
        real.and_then(|text| text.trim().parse().ok()).or(stated)
    }

    /// Cloudflare sets this header itself, whatever the client sent. A zone can have it removed.
    fn stated_address(&self) -> Option<IpAddr> {
        self.header("cf-connecting-ip")?.trim().parse().ok()
    }

    /// The credential in its header, or failing that in its cookies.
    pub fn offered(&self, credential: Credential, event: &EventId) -> Offered {
        if let Some(value) = self.header(credential.header()).filter(|value| !value.is_empty()) {
            return Offered { values: vec![value], in_cookie: false };
        }
        let values = credential.find(event, self.cookies()).map(String::from).collect();
        Offered { values, in_cookie: true }
    }

    /// Returns the `Set-Cookie` value that gives its sender a credential, or with an empty `value` removes it.
    pub fn set_cookie(&self, credential: Credential, event: &Event, value: &str) -> String {
        credential.set_cookie(event, value, self.host(), self.is_https())
    }

    /// Reads the protocols that a WebSocket offers. Any other request is refused.
    pub fn subprotocols(&self) -> Result<Subprotocols, Problem> {
        if !self.header("upgrade").is_some_and(|to| to.eq_ignore_ascii_case("websocket")) {
            return Code::UpgradeRequired.refuse("this route takes a WebSocket");
        }
        let header = self.header("sec-websocket-protocol").unwrap_or_default();
        let offered = || header.split(',').map(str::trim).filter(|name| !name.is_empty());
        let credential = offered().find(|&name| name != SUBPROTOCOL);
        let chosen = offered().find(|&name| name == SUBPROTOCOL).or(credential);
        let [credential, chosen] = [credential, chosen].map(|name| name.map(String::from));
        Ok(Subprotocols { credential, chosen })
    }

    /// Whether it was made by a page on this host, or by no page at all.
    pub fn is_from_own_site(&self) -> bool {
        self.header("origin").is_none_or(|origin| self.is_own_url(&origin))
    }

    /// Whether a URL is on this host. A proxy in front may have changed the scheme, so that is not compared.
    pub fn is_own_url(&self, url: &str) -> bool {
        let host = |url: &str| web_url(url).map(|url| url.authority().to_owned());
        host(url).is_some_and(|other| Some(other) == host(self.site()))
    }

    /// From here on, believes the headers of a proxy that knows its secret. A request's secret is checked only once.
    pub fn trust_proxies(&self, catalog: &Catalog) {
        if self.has_proxy_secret() {
            return;
        }
        let proxies = catalog.trusted_proxies();
        if let Some(secret) = proxies.first().and_then(|_| self.header("anteroom-proxy-secret")) {
            let proxy = proxies.iter().find(|(known, _)| known.matches(&secret));
            self.proxied.get_or_init(|| proxy.map(|(_, proxy)| self.as_told_by(proxy)));
        }
    }

    pub fn has_proxy_secret(&self) -> bool {
        self.proxied.get().is_some()
    }

    fn split_url(&self) -> (&str, &str) {
        let (url, path_at) = self.url.get_or_init(|| {
            let url = self.raw.url();
            let path_at = split_site(&url).0.len();
            (url, path_at)
        });
        url.split_at(*path_at)
    }

    fn proxy(&self) -> Option<&Proxied> {
        self.proxied.get()?.as_ref()
    }

    fn as_told_by(&self, proxy: &TrustedProxy) -> Proxied {
        // A proxy adds its own entry after any that the client made up.
        let last = |name: &str| Some(self.header(name)?.rsplit(',').next()?.trim().to_owned());
        let (own_scheme, own_host) = self.own_site().split_once("://").unwrap_or_default();
        let scheme =
            last("x-forwarded-proto").filter(|scheme| matches!(&**scheme, "http" | "https"));
        let host = proxy.host_header.as_deref().and_then(last).filter(|host| is_host(host));
        let (scheme, host) =
            (scheme.as_deref().unwrap_or(own_scheme), host.as_deref().unwrap_or(own_host));
        let address = proxy.ip_header.as_deref().and_then(|name| self.address_in(name));
        Proxied { site: format!("{scheme}://{host}"), address }
    }

    /// The proxy's entry in a list of addresses. Cloudflare may have added the proxy's own after it.
    fn address_in(&self, header: &str) -> Option<IpAddr> {
        let list = self.header(header)?;
        let mut addresses = list.rsplit(',').map(|entry| entry.trim().parse().ok()).peekable();
        let own = [self.stated_address(), self.connecting_address()];
        addresses.next_if(|last: &Option<IpAddr>| last.is_some() && own.contains(last));
        addresses.next()?
    }
}

struct Bare {
    method: String,
    url: String,
}

impl RawRequest for Bare {
    fn method(&self) -> String {
        self.method.clone()
    }

    fn url(&self) -> String {
        self.url.clone()
    }

    fn header(&self, _: &str) -> Option<String> {
        None
    }
}

/// Returns the `Location` to which one of Anteroom's own pages leads back.
fn page_behind(url: &Url) -> Option<String> {
    if !url.path().starts_with(ROOT) {
        return None;
    }
    local_location(&url.query_pairs().find(|(name, _)| name == "return")?.1).ok()
}
