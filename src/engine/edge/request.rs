//! Reads a request's URL, headers and cookies. Each look at a header crosses into JavaScript, so
//! nothing is read ahead.

use std::cell::OnceCell;
use std::net::IpAddr;

use super::cookies::Credential;
use crate::engine::base::ids::EventId;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::urls::{is_host, path_of, split_site, web_url};
use crate::engine::settings::catalog::Catalog;
use crate::engine::settings::site::TrustedProxy;

/// A request as the runtime has it.
pub trait RawRequest {
    fn method(&self) -> String;
    fn url(&self) -> String;
    /// `name` is in lower case, or comes from the settings.
    fn header(&self, name: &str) -> Option<String>;
    fn is_verified_bot(&self) -> bool;
}

pub struct Request {
    raw: Box<dyn RawRequest>,
    url: String,
    /// Where the path starts in `url`.
    path_at: usize,
    method: OnceCell<String>,
    cookies: OnceCell<String>,
    /// Set if the request carries a proxy's secret, right or wrong.
    proxied: OnceCell<Proxied>,
}

/// What a trusted proxy says of the request that it received.
#[derive(Default)]
struct Proxied {
    site: Option<String>,
    address: Option<IpAddr>,
}

/// What a visitor offers as their ticket, token or invite.
pub struct Offered {
    pub values: Vec<String>,
    pub in_cookie: bool,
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

    pub fn header(&self, name: &str) -> Option<String> {
        self.raw.header(name)
    }

    pub fn is_verified_bot(&self) -> bool {
        self.raw.is_verified_bot()
    }

    /// Scheme, host and port, as the visitor sees them.
    pub fn site(&self) -> &str {
        self.proxied.get().and_then(|it| it.site.as_deref()).unwrap_or(self.own_site())
    }

    /// The same, as the request reached the Worker.
    pub fn own_site(&self) -> &str {
        &self.url[..self.path_at]
    }

    /// With any port.
    pub fn host(&self) -> &str {
        self.site().split_once("://").map_or("", |(_, host)| host)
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

    pub fn query(&self, name: &str) -> Option<String> {
        let (_, query) = self.path_and_query().split_once('?')?;
        form_urlencoded::parse(query.as_bytes())
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into())
    }

    /// The visitor's address. Cloudflare sets its header itself, whatever the client sent.
    pub fn address(&self) -> Option<IpAddr> {
        let proxied = self.proxied.get().and_then(|it| it.address);
        proxied.or_else(|| self.header("cf-connecting-ip")?.trim().parse().ok())
    }

    /// The credential in its header, or failing that in its cookies.
    pub fn offered(&self, credential: Credential, event: &EventId) -> Offered {
        if let Some(value) = self.header(credential.header()).filter(|value| !value.is_empty()) {
            return Offered { values: vec![value], in_cookie: false };
        }
        let cookies = self.cookies.get_or_init(|| self.header("cookie").unwrap_or_default());
        Offered {
            values: credential.find(event, cookies).map(String::from).collect(),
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

    /// Whether it was made by a page on this host, or by no page at all. A proxy in front may have
    /// changed the scheme, so that is not compared.
    pub fn is_from_own_site(&self) -> bool {
        let host = |site: &str| web_url(site).map(|url| url.authority().to_owned());
        self.header("origin")
            .is_none_or(|origin| host(&origin).is_some_and(|it| Some(it) == host(self.site())))
    }

    /// From here on, believes the headers of a proxy that knows its secret.
    pub fn trust_proxies(&self, catalog: &Catalog) {
        let proxies = catalog.trusted_proxies();
        if let Some(secret) = proxies.first().and_then(|_| self.header("anteroom-proxy-secret")) {
            let proxy = proxies.iter().find(|(known, _)| known.matches(&secret));
            self.proxied
                .get_or_init(|| proxy.map(|(_, it)| self.as_told_by(it)).unwrap_or_default());
        }
    }

    pub fn has_proxy_secret(&self) -> bool {
        self.proxied.get().is_some()
    }

    fn as_told_by(&self, proxy: &TrustedProxy) -> Proxied {
        // A proxy adds its own entry after any that the client made up.
        let last = |name: &str| Some(self.header(name)?.rsplit(',').next()?.trim().to_owned());
        let (own_scheme, own_host) = self.own_site().split_once("://").unwrap_or_default();
        let scheme = last("x-forwarded-proto").filter(|it| matches!(&**it, "http" | "https"));
        let host = proxy.host_header.as_deref().and_then(last).filter(|host| is_host(host));
        let (scheme, host) =
            (scheme.as_deref().unwrap_or(own_scheme), host.as_deref().unwrap_or(own_host));
        let address = proxy.ip_header.as_deref().and_then(last).and_then(|text| text.parse().ok());
        Proxied { site: Some(format!("{scheme}://{host}")), address }
    }
}
