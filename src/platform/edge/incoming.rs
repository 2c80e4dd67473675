//! Reads a request. Each look at a header crosses into JavaScript, so nothing is read ahead.

use std::cell::OnceCell;
use std::net::IpAddr;

use js_sys::Reflect;
use wasm_bindgen::prelude::*;
use web_sys::Request;

use crate::engine::base::ids::EventId;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::urls::is_host;
use crate::engine::edge::api::MAX_BODY_BYTES;
use crate::engine::edge::cookies::Credential;
use crate::engine::edge::gate::GateRequest;
use crate::engine::settings::catalog::Catalog;
use crate::platform::body;
use crate::platform::runtime::constant;

#[wasm_bindgen]
extern "C" {
    type Headers;

    #[wasm_bindgen(method)]
    fn get(this: &Headers, name: &JsValue) -> Option<String>;
}

pub struct Incoming {
    pub raw: Request,
    headers: Headers,
    method: OnceCell<String>,
    cookies: OnceCell<String>,
    url: String,
    /// Where the path starts in `url`.
    path_at: usize,
    /// Set if the request carries a proxy's secret, right or wrong.
    proxied: OnceCell<Proxied>,
}

/// What a trusted proxy says of the request that it received.
#[derive(Default)]
struct Proxied {
    site: Option<String>,
    address: Option<IpAddr>,
}

/// What a visitor offers as their ticket or token.
pub struct Offered {
    pub values: Vec<String>,
    pub in_cookie: bool,
}

impl Incoming {
    pub fn new(raw: Request) -> Self {
        let url = raw.url();
        let host_at = url.find("://").map_or(0, |at| at + 3);
        let path_at = url[host_at..].find(['/', '?']).map_or(url.len(), |at| host_at + at);
        Self {
            headers: raw.headers().unchecked_into(),
            method: OnceCell::new(),
            cookies: OnceCell::new(),
            url,
            path_at,
            proxied: OnceCell::new(),
            raw,
        }
    }

    pub fn method(&self) -> &str {
        self.method.get_or_init(|| self.raw.method())
    }

    /// Believes the headers of a proxy that knows its secret.
    pub fn trust_proxies(&self, directory: &Catalog) {
        let proxies = directory.trusted_proxies();
        let Some(secret) = proxies.first().and_then(|_| self.header("anteroom-proxy-secret"))
        else {
            return;
        };
        let proxied = proxies.iter().find(|(known, _)| known.matches(&secret)).map(|(_, proxy)| {
            // A proxy adds its own entry after any that the client made up.
            let last = |name: &str| {
                Some(self.headers.get(&name.into())?.rsplit(',').next()?.trim().to_owned())
            };
            let (own_scheme, own_host) = self.own_site().split_once("://").unwrap_or_default();
            let scheme = last("x-forwarded-proto").filter(|it| matches!(&**it, "http" | "https"));
            let host = proxy.host_header.as_deref().and_then(last).filter(|host| is_host(host));
            Proxied {
                site: Some(format!(
                    "{}://{}",
                    scheme.as_deref().unwrap_or(own_scheme),
                    host.as_deref().unwrap_or(own_host)
                )),
                address: proxy
                    .ip_header
                    .as_deref()
                    .and_then(last)
                    .and_then(|text| text.parse().ok()),
            }
        });
        let _ = self.proxied.set(proxied.unwrap_or_default());
    }

    pub fn has_proxy_secret(&self) -> bool {
        self.proxied.get().is_some()
    }

    /// Scheme, host and port, as the visitor sees them.
    pub fn site(&self) -> &str {
        self.proxied.get().and_then(|it| it.site.as_deref()).unwrap_or(self.own_site())
    }

    pub fn own_site(&self) -> &str {
        &self.url[..self.path_at]
    }

    pub fn is_https(&self) -> bool {
        self.site().starts_with("https:")
    }

    pub fn path_and_query(&self) -> &str {
        &self.url[self.path_at..]
    }

    pub fn path(&self) -> &str {
        self.path_and_query()
            .split(['?', '#'])
            .next()
            .filter(|path| !path.is_empty())
            .unwrap_or("/")
    }

    pub fn query(&self, name: &str) -> Option<String> {
        let (_, query) = self.path_and_query().split_once('?')?;
        form_urlencoded::parse(query.as_bytes())
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into())
    }

    pub fn header(&self, name: &'static str) -> Option<String> {
        self.headers.get(&constant(name))
    }

    /// The header wins over cookies.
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

    pub async fn text(&self) -> Result<String, Problem> {
        // Most joins have none, and are spared a decoder and a stream.
        if self.header("content-length").as_deref() == Some("0") {
            return Ok(String::new());
        }
        body::text(&self.raw, "utf-8", MAX_BODY_BYTES).await
    }

    /// Whether it was made by a page of this site, or by no page at all.
    pub fn is_from_own_site(&self) -> bool {
        let host = |origin: &str| origin.split_once("://").map(|(_, it)| it.to_ascii_lowercase());
        self.header("origin").is_none_or(|origin| host(&origin) == host(self.site()))
    }

    /// Those that a WebSocket offers. Any other request is refused.
    pub fn subprotocols(&self) -> Result<String, Problem> {
        if !self.header("upgrade").is_some_and(|it| it.eq_ignore_ascii_case("websocket")) {
            return Err(Code::UpgradeRequired.because("this route takes a WebSocket"));
        }
        Ok(self.header("sec-websocket-protocol").unwrap_or_default())
    }

    fn cf(&self, path: &[&'static str]) -> JsValue {
        let get = |object: JsValue, key: &&'static str| {
            object
                .is_object()
                .then(|| Reflect::get(&object, &constant(key)).ok())
                .flatten()
                .unwrap_or_default()
        };
        path.iter().fold(get(JsValue::from(&self.raw), &"cf"), get)
    }
}

impl GateRequest for Incoming {
    fn method(&self) -> &str {
        self.method()
    }

    fn host(&self) -> &str {
        self.site().split_once("://").map_or("", |(_, host)| host)
    }

    fn path(&self) -> &str {
        self.path()
    }

    fn header(&self, name: &'static str) -> Option<String> {
        self.header(name)
    }

    /// Cloudflare sets this header itself, whatever the client sent.
    fn address(&self) -> Option<IpAddr> {
        let proxied = self.proxied.get().and_then(|it| it.address);
        proxied.or_else(|| self.header("cf-connecting-ip")?.trim().parse().ok())
    }

    /// The first field needs Bot Management; every plan has the second.
    fn is_verified_bot(&self) -> bool {
        self.cf(&["botManagement", "verifiedBot"]).is_truthy()
            || self.cf(&["verifiedBotCategory"]).is_truthy()
    }
}
