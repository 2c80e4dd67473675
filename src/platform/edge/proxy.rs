//! Forwards a request to the origin, streamed both ways and changed as little as possible.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::{Headers, Response};

use crate::engine::base::failure::Failure;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::urls::{bare_origin, split_site};

use super::streaming;
use crate::engine::edge::request::Request;

/// Where requests go: the `ORIGIN` variable, or the zone's own origin if that is unset.
pub struct Origin(Option<String>);

impl Origin {
    pub fn new(variable: Option<String>) -> Result<Self, Problem> {
        let invalid = || {
            Code::Misconfigured
                .because("ORIGIN must be a scheme and a host, like https://shop.example.com")
        };
        variable.map(|text| bare_origin(&text).ok_or_else(invalid)).transpose().map(Self)
    }

    /// Starts the request to the origin, which sees `token` in `Anteroom-Token`.
    pub fn send(
        &self,
        raw: &web_sys::Request,
        request: &Request,
        token: Option<&str>,
    ) -> Result<Promise, JsValue> {
        let url =
            [self.0.as_deref().unwrap_or(request.own_site()), request.path_and_query()].concat();
        let host = self.0.is_some().then(|| request.host());
        streaming::forward(raw, &url, token, host, request.is_https(), request.has_proxy_secret())
    }

    /// Takes the origin's response. `None` stands for a request that failed.
    pub fn receive(
        &self,
        request: &Request,
        response: Option<Response>,
    ) -> Result<Forwarded, Failure> {
        let response = response.ok_or_else(|| {
            Code::OriginUnreachable.because("the site's own server cannot be reached")
        })?;
        let mut forwarded = Forwarded { headers: response.headers(), response, is_copy: false };
        if let Some(rest) = self.redirect_to_itself(&forwarded) {
            forwarded.edit()?.set("location", &[request.site(), &rest].concat())?;
        }
        Ok(forwarded)
    }

    /// The path of a redirect to the origin's own address, which would send the visitor round the gate.
    fn redirect_to_itself(&self, forwarded: &Forwarded) -> Option<String> {
        let (origin, location) = (self.0.as_deref()?, forwarded.header("location")?);
        let (site, rest) = split_site(&location);
        (bare_origin(site)? == origin).then(|| rest.into())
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

    /// Adds a visitor's cookie, and forbids shared caches to keep the response.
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
