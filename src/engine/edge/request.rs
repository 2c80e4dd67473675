//! Reads a request's URL, headers and cookies. Each look at a header crosses into JavaScript, so
//! nothing is read ahead.

use std::cell::OnceCell;
use std::net::IpAddr;

use url::Position;

use super::cookies::Credential;
use crate::engine::base::ids::EventId;
use crate::engine::base::networks::Network;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::urls::{is_host, local_location, path_of, split_site, web_url};
use crate::engine::settings::catalog::Catalog;
use crate::engine::settings::site::TrustedProxy;

/// Cloudflare's names for the bots that index pages or show previews of them.
const CRAWLERS: [&str; 5] =
    ["Search Engine Crawler", "AI Crawler", "AI Search", "Archiver", "Page Preview"];

/// A request as the runtime has it.
pub trait RawRequest {
    fn method(&self) -> String;
    fn url(&self) -> String;
    /// `name` is in lower case, or comes from the settings.
    fn header(&self, name: &str) -> Option<String>;
    /// What kind of bot Cloudflare has verified it to be.
    fn bot_category(&self) -> Option<String>;
    /// The number of the autonomous system that it has come from.
    fn asn(&self) -> Option<u32> {
        None
    }
}

pub struct Request {
    raw: Box<dyn RawRequest>,
    url: String,
    /// Where the path starts in `url`.
    path_at: usize,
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
    pub fn new(raw: impl RawRequest + 'static) -> Self {
        let url = raw.url();
        let (path_at, (method, cookies, proxied)) = (split_site(&url).0.len(), Default::default());
        Self { raw: Box::new(raw), url, path_at, method, cookies, proxied }
    }

    pub fn method(&self) -> &str {
        self.method.get_or_init(|| self.raw.method())
    }

    /// Whether it sends something, as a form does. Loading its URL afresh would not do the same.
    pub fn is_form(&self) -> bool {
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
        &self.url[..self.path_at]
    }

    /// With any port.
    pub fn host(&self) -> &str {
        self.site().rsplit_once('/').map_or("", |(_, host)| host)
    }

    pub fn is_https(&self) -> bool {
        self.site().starts_with("https:")
    }

    pub fn path_and_query(&self) -> &str {
        &self.url[self.path_at..]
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
        let page = self.header("hx-current-url").or_else(|| self.header("referer"));
        let url = web_url(&page.filter(|it| self.is_own_url(it))?)?;
        local_location(&url[Position::BeforePath..Position::AfterQuery]).ok()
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

    pub fn query(&self, name: &str) -> Option<String> {
        let (_, query) = self.path_and_query().split_once('?')?;
        form_urlencoded::parse(query.as_bytes())
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into())
    }

    /// The visitor's address, if it is known. A trusted proxy's own is no visitor's.
    pub fn address(&self) -> Option<IpAddr> {
        self.proxy().map_or_else(|| self.connecting_address(), |proxied| proxied.address)
    }

    /// The /24 or the /48 of that address.
    pub fn network(&self) -> Network {
        self.address().map(Network::around).unwrap_or_default()
    }

    /// A trusted proxy's own is no visitor's.
    pub fn asn(&self) -> Option<u32> {
        self.raw.asn().filter(|_| self.proxy().is_none())
    }

    /// Its Pseudo IPv4 option gives an IPv6 client a made-up address in 240.0.0.0/4, and moves the real one to a
    /// second header. No real client has such an address, so that header is never a client's own.
    fn connecting_address(&self) -> Option<IpAddr> {
        let is_made_up = |it: &IpAddr| matches!(it, IpAddr::V4(it) if it.octets()[0] >= 240);
        let stated = self.stated_address();
        let real = stated.filter(is_made_up).and_then(|_| self.header("cf-connecting-ipv6"));
        real.and_then(|it| it.trim().parse().ok()).or(stated)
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
        Offered {
            values: credential.find(event, self.cookies()).map(String::from).collect(),
            in_cookie: true,
        }
    }

    /// The protocols that a WebSocket offers. Any other request is refused.
    pub fn subprotocols(&self) -> Result<String, Problem> {
        if !self.header("upgrade").is_some_and(|it| it.eq_ignore_ascii_case("websocket")) {
            return Err(Code::UpgradeRequired.because("this route takes a WebSocket"));
        }
        Ok(self.header("sec-websocket-protocol").unwrap_or_default())
    }

    /// Whether it was made by a page on this host, or by no page at all.
    pub fn is_from_own_site(&self) -> bool {
        self.header("origin").is_none_or(|origin| self.is_own_url(&origin))
    }

    /// Whether a URL is on this host. A proxy in front may have changed the scheme, so that is not compared.
    pub fn is_own_url(&self, url: &str) -> bool {
        let host = |url: &str| web_url(url).map(|url| url.authority().to_owned());
        host(url).is_some_and(|it| Some(it) == host(self.site()))
    }

    /// From here on, believes the headers of a proxy that knows its secret.
    pub fn trust_proxies(&self, catalog: &Catalog) {
        let proxies = catalog.trusted_proxies();
        if let Some(secret) = proxies.first().and_then(|_| self.header("anteroom-proxy-secret")) {
            let proxy = proxies.iter().find(|(known, _)| known.matches(&secret));
            self.proxied.get_or_init(|| proxy.map(|(_, it)| self.as_told_by(it)));
        }
    }

    pub fn has_proxy_secret(&self) -> bool {
        self.proxied.get().is_some()
    }

    fn proxy(&self) -> Option<&Proxied> {
        self.proxied.get()?.as_ref()
    }

    fn as_told_by(&self, proxy: &TrustedProxy) -> Proxied {
        // A proxy adds its own entry after any that the client made up.
        let last = |name: &str| Some(self.header(name)?.rsplit(',').next()?.trim().to_owned());
        let (own_scheme, own_host) = self.own_site().split_once("://").unwrap_or_default();
        let scheme = last("x-forwarded-proto").filter(|it| matches!(&**it, "http" | "https"));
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
