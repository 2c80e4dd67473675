//! Forwards a request to the origin, streamed both ways and changed as little as possible.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::{Headers, Request, Response, Url};

use super::incoming::Incoming;
use crate::engine::edge::cookies::Carried;
use crate::engine::edge::gate::Knock;
use crate::engine::problem::{Code, Problem};
use crate::platform::runtime::settled;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = fetch)]
    pub fn send(request: &Request) -> Result<Promise, JsValue>;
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

    /// The origin sees `token` in `Anteroom-Token`, and never a value that the client put there.
    pub async fn forward(
        &self,
        incoming: &Incoming,
        token: Option<&str>,
    ) -> Result<Forwarded, Problem> {
        let url =
            [self.0.as_deref().unwrap_or(incoming.site()), incoming.path_and_query()].concat();
        // A copy of an incoming request keeps its body, and its refusal to follow redirects.
        let request = Request::new_with_str_and_init(&url, incoming.raw.unchecked_ref())?;
        let headers = request.headers();
        match token {
            Some(token) => headers.set(Carried::Token.header(), token)?,
            None => headers.delete(Carried::Token.header())?,
        }
        // CGI-style servers read this spelling as the same header.
        headers.delete("anteroom_token")?;
        if self.0.is_some() {
            headers.set("x-forwarded-host", incoming.host())?;
            headers.set("x-forwarded-proto", if incoming.is_https() { "https" } else { "http" })?;
        }

        let unreachable =
            |_| Code::OriginUnreachable.because("the site's own server cannot be reached");
        let response: Response = settled(send(&request)).await.map_err(unreachable)?;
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
