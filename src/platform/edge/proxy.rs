//! Forwards a request to the origin, streamed both ways and changed as little as possible.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::{Headers, Request, Response, Url};

use super::incoming::Incoming;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::edge::gate::GateRequest as _;

#[wasm_bindgen(module = "/src/platform/edge/forward.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    fn forward(
        incoming: &Request,
        url: &str,
        token: Option<&str>,
        host: Option<&str>,
        is_https: bool,
        has_proxy_secret: bool,
    ) -> Result<Promise, JsValue>;

    #[wasm_bindgen(js_name = passOn)]
    pub fn pass_on(
        pending: &Promise,
        finish: &JsValue,
        incoming: &Request,
        env: &JsValue,
        context: &JsValue,
    ) -> Promise;
}

/// Where requests go: the `ORIGIN` variable, or the zone's own origin if that is unset.
pub struct Origin(Option<String>);

impl Origin {
    pub fn new(variable: Option<String>) -> Result<Self, Problem> {
        let parse = |text: String| {
            let url = Url::new(&text).ok().filter(|url| url.protocol().starts_with("http"))?;
            (url.href() == format!("{}/", url.origin())).then(|| url.origin())
        };
        let invalid = || {
            Code::Misconfigured
                .because("ORIGIN must be a scheme and a host, like https://shop.example.com")
        };
        variable.map(|text| parse(text).ok_or_else(invalid)).transpose().map(Self)
    }

    /// The origin sees `token` in `Anteroom-Token`.
    pub fn send(&self, incoming: &Incoming, token: Option<&str>) -> Result<Promise, Problem> {
        let url =
            [self.0.as_deref().unwrap_or(incoming.own_site()), incoming.path_and_query()].concat();
        let host = self.0.is_some().then(|| incoming.host());
        Ok(forward(
            &incoming.raw,
            &url,
            token,
            host,
            incoming.is_https(),
            incoming.has_proxy_secret(),
        )?)
    }

    /// `None` stands for a request that failed.
    pub fn receive(
        &self,
        incoming: &Incoming,
        response: Option<Response>,
    ) -> Result<Forwarded, Problem> {
        let response = response.ok_or_else(|| {
            Code::OriginUnreachable.because("the site's own server cannot be reached")
        })?;
        let mut forwarded = Forwarded { headers: response.headers(), response, is_copy: false };
        if let Some(rest) = self.redirect_to_itself(&forwarded) {
            forwarded.edit()?.set("location", &[incoming.site(), &rest].concat())?;
        }
        Ok(forwarded)
    }

    /// An origin that names its own address would send the visitor round the gate.
    fn redirect_to_itself(&self, forwarded: &Forwarded) -> Option<String> {
        let (origin, location) = (self.0.as_deref()?, forwarded.header("location")?);
        let rest = location.strip_prefix(origin)?;
        (rest.is_empty() || rest.starts_with(['/', '?', '#'])).then(|| rest.into())
    }
}

/// The origin's response. It is copied only if a header has to change.
pub struct Forwarded {
    pub response: Response,
    headers: Headers,
    is_copy: bool,
}

impl Forwarded {
    pub fn header(&self, name: &str) -> Option<String> {
        self.headers.get(name).ok().flatten()
    }

    pub fn edit(&mut self) -> Result<&Headers, JsValue> {
        if !self.is_copy {
            let body = self.response.body();
            let copy = Response::new_with_opt_readable_stream_and_init(
                body.as_ref(),
                self.response.unchecked_ref(),
            )?;
            *self = Self { headers: copy.headers(), response: copy, is_copy: true };
        }
        Ok(&self.headers)
    }

    /// A response that carries a visitor's cookie must not be kept by a shared cache.
    pub fn set_cookie(&mut self, cookie: &str) -> Result<(), JsValue> {
        let headers = self.edit()?;
        for name in [
            "cdn-cache-control",
            "cloudflare-cdn-cache-control",
            "surrogate-control",
            "x-accel-expires",
        ] {
            headers.delete(name)?;
        }
        headers.set("cache-control", "no-store")?;
        headers.append("set-cookie", cookie)
    }
}
