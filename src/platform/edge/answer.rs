//! Anteroom's own responses. Problems become HTTP here and nowhere else.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use web_sys::{Response, ResponseInit};

use super::streaming;
use crate::engine::base::json::to_json;
use crate::engine::base::problem::{Code, Problem};
use crate::platform::runtime::rng;

const JSON: &str = "application/json";

/// Not cacheable unless it says so.
pub struct Answer {
    status: u16,
    body: Option<(&'static str, String)>,
    /// An object's response, or the promise of one. It stands for both status and body, and must
    /// forbid caching itself if no header is added.
    relayed: Option<JsValue>,
    public_seconds: Option<u32>,
    headers: Vec<(&'static str, String)>,
    cookies: Vec<String>,
}

impl Answer {
    pub fn empty(status: u16) -> Self {
        Self {
            status,
            body: None,
            relayed: None,
            public_seconds: None,
            headers: Vec::new(),
            cookies: Vec::new(),
        }
    }

    pub fn text(content_type: &'static str, body: String) -> Self {
        Self { body: Some((content_type, body)), ..Self::empty(200) }
    }

    pub fn json(value: &impl Serialize) -> Self {
        Self::text(JSON, to_json(value))
    }

    pub fn relayed(response: impl Into<JsValue>) -> Self {
        Self { relayed: Some(response.into()), ..Self::empty(200) }
    }

    pub fn redirect(location: String) -> Self {
        Self::empty(302).header("location", location)
    }

    /// An RFC 9457 problem, with the fields of `extra` beside the usual ones.
    pub fn problem(problem: Problem, mut extra: Value) -> Self {
        let status = problem.code.status();
        json_patch::merge(
            &mut extra,
            &json!({ "status": status, "code": problem.code, "detail": problem.detail }),
        );
        let answer = Self::text("application/problem+json", extra.to_string()).status(status);
        match problem.code {
            Code::Unauthorized => answer.header("www-authenticate", "Bearer"),
            // Spread, so that those turned away together do not come back together.
            _ if matches!(status, 429 | 503) => {
                answer.header("retry-after", rng().u8(1..=4).to_string())
            }
            _ => answer,
        }
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn subprotocol(self, chosen: Option<&str>) -> Self {
        chosen.into_iter().fold(self, |it, chosen| it.header("sec-websocket-protocol", chosen))
    }

    pub fn cookies(self, cookies: impl Into<Vec<String>>) -> Self {
        Self { cookies: cookies.into(), ..self }
    }

    /// Lets a page on `origin` read it, if there is one.
    pub fn shared_with(self, origin: Option<String>) -> Self {
        match origin.filter(|_| self.public_seconds.is_none()) {
            None => self,
            Some(origin) => self
                .header("access-control-allow-origin", origin)
                .header("access-control-allow-credentials", "true")
                .header("access-control-expose-headers", "Retry-After")
                .header("vary", "Origin"),
        }
    }

    /// Marks it as the same for everyone: any cache may keep it, and any site may read it.
    pub fn public(self, seconds: u32) -> Self {
        Self { public_seconds: Some(seconds), ..self.header("access-control-allow-origin", "*") }
    }

    pub fn into_response(mut self) -> Result<JsValue, JsValue> {
        match self.relayed.take() {
            Some(relayed) if self.headers.is_empty() => Ok(relayed),
            Some(relayed) => Ok(streaming::with_headers(&relayed, &self.init()?)),
            None => self.own_response().map(JsValue::from),
        }
    }

    fn own_response(self) -> Result<Response, JsValue> {
        thread_local! {
            /// Nearly every answer is a poll's, and they can all share one of these.
            static PLAIN_JSON: Result<ResponseInit, JsValue> = Answer::text(JSON, String::new()).init();
        }

        let body = self.body.as_ref().map(|(_, body)| body.as_str());
        if self.status == 200
            && self.headers.is_empty()
            && self.cookies.is_empty()
            && matches!(self.body, Some((JSON, _)))
        {
            PLAIN_JSON.with(|init| Response::new_with_opt_str_and_init(body, init.as_ref()?))
        } else {
            let response = Response::new_with_opt_str_and_init(body, &self.init()?)?;
            self.append_other_cookies(&response)?;
            Ok(response)
        }
    }

    /// The status and headers for the runtime, which reads an object much faster than a list of pairs.
    fn init(&self) -> Result<ResponseInit, JsValue> {
        #[derive(Serialize)]
        struct Init<'a> {
            status: u16,
            headers: BTreeMap<&'a str, Cow<'a, str>>,
        }
        let init = Init { status: self.status, headers: self.all_headers().collect() };
        Ok(js_sys::JSON::parse(&to_json(&init))?.unchecked_into())
    }

    fn append_other_cookies(&self, response: &Response) -> Result<(), JsValue> {
        self.cookies
            .iter()
            .skip(1)
            .try_for_each(|cookie| response.headers().append("set-cookie", cookie))
    }

    /// Every header but the cookies after the first, so that no name comes twice.
    fn all_headers(&self) -> impl Iterator<Item = (&'static str, Cow<'_, str>)> {
        let caching = self
            .public_seconds
            .map_or("no-store".into(), |seconds| format!("public, max-age={seconds}").into());
        std::iter::once(("cache-control", caching))
            .chain(
                self.body.as_ref().map(|&(content_type, _)| ("content-type", content_type.into())),
            )
            .chain(self.headers.iter().map(|(name, value)| (*name, value.into())))
            .chain(self.cookies.first().map(|cookie| ("set-cookie", cookie.into())))
    }
}

impl From<Problem> for Answer {
    fn from(problem: Problem) -> Self {
        Self::problem(problem, json!({}))
    }
}
