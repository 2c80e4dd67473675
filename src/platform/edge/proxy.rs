//! Forwards a request to the origin, streamed both ways and changed as little as possible.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::{Headers, Response};

use super::invocation::Invocation;
use super::streaming;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::edge::caching::{is_for_shared_caches, private_policy};
use crate::engine::edge::origin::{OriginAddress, RequestChanges};
use crate::engine::edge::request::Request;
use crate::engine::settings::catalog::Catalog;

/// Where requests go: the `ORIGIN` variable, or the zone's own origin if that is unset.
pub struct Origin(Option<OriginAddress>);

impl Origin {
    pub fn new(variable: Option<String>) -> Result<Self, Problem> {
        variable.as_deref().map(OriginAddress::new).transpose().map(Self)
    }

    /// Starts the request to the origin. It is copied only if something has to change.
    pub fn send(
        &self,
        Invocation { raw, request, context, .. }: &Invocation,
        changes: RequestChanges,
        catalog: &Catalog,
    ) -> Result<Promise, JsValue> {
        let hidden = changes.hidden(request, catalog);
        if self.0.is_none() && changes.is_empty() && hidden.is_empty() {
            return Ok(context.forward(raw));
        }
        let RequestChanges { token, cookies, referrer } = changes;
        let url = [
            self.0.as_ref().map_or(request.own_site(), OriginAddress::site),
            request.path_and_query(),
        ]
        .concat();
        let host = self.0.is_some().then(|| request.host());
        let outgoing = streaming::copy_for_origin(raw, &url, token, host, request.is_https())?;
        for (name, value) in [("cookie", cookies), ("referer", referrer)] {
            if let Some(value) = value {
                outgoing.headers().set(name, &value)?;
            }
        }
        for name in hidden {
            outgoing.headers().delete(name)?;
        }
        Ok(context.forward(&outgoing))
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
        let mut forwarded = Forwarded::new(response);
        if let Some(address) = &self.0 {
            forwarded.hide(address, request)?;
        }
        Ok(forwarded)
    }
}

/// The origin's response. It is copied only if a header has to change.
pub struct Forwarded {
    pub response: Response,
    headers: Headers,
    is_copy: bool,
}

impl Forwarded {
    fn new(response: Response) -> Self {
        Self { headers: response.headers(), response, is_copy: false }
    }

    pub fn header(&self, name: &str) -> Option<String> {
        self.headers.get(name).ok().flatten()
    }

    /// Takes a header out, and returns its value.
    pub fn remove(&mut self, name: &str) -> Result<Option<String>, JsValue> {
        self.header(name).map(|value| self.edit()?.delete(name).map(|()| value)).transpose()
    }

    /// Rewrites the headers that name the origin's own address.
    fn hide(&mut self, origin: &OriginAddress, request: &Request) -> Result<(), JsValue> {
        if let Some(location) =
            self.header("location").and_then(|it| origin.public_location(&it, request))
        {
            self.edit()?.set("location", &location)?;
        }
        let cookies = streaming::cookies_set_by(&self.response);
        let changed: Vec<_> = cookies.iter().map(|it| origin.public_cookie(it, request)).collect();
        if changed.iter().any(Option::is_some) {
            let headers = self.edit()?;
            headers.delete("set-cookie")?;
            for (changed, cookie) in changed.into_iter().zip(cookies) {
                headers.append("set-cookie", &changed.unwrap_or(cookie))?;
            }
        }
        Ok(())
    }

    fn edit(&mut self) -> Result<&Headers, JsValue> {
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

    /// Adds a visitor's cookie, to a response that is private already.
    pub fn set_cookie(&mut self, cookie: &str) -> Result<(), JsValue> {
        self.edit()?.append("set-cookie", cookie)
    }
}

/// Returns a guarded response in a form that no shared cache may keep.
#[wasm_bindgen(js_name = keepPrivate)]
pub fn keep_private(response: Response) -> Result<Response, JsValue> {
    let names = streaming::header_names(&response);
    let mut forwarded = Forwarded::new(response);
    for name in names.split(',').filter(|name| is_for_shared_caches(name)) {
        forwarded.edit()?.delete(name)?;
    }
    if let Some(policy) = private_policy(&forwarded.header("cache-control").unwrap_or_default()) {
        forwarded.edit()?.set("cache-control", &policy)?;
    }
    Ok(forwarded.response)
}
