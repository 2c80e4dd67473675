//! Anteroom's own responses. A problem becomes HTTP here and nowhere else.

use fastrand::Rng;
use serde::Serialize;
use serde_json::{Value, json};

use super::request::Request;
use crate::engine::base::json::to_json;
use crate::engine::base::{Code, Millis, Problem};
use crate::host::{InFlight, Received};

pub const HTML: &str = "text/html; charset=utf-8";
pub const JSON: &str = "application/json";
const CSV: &str = "text/csv; charset=utf-8";

#[derive(Default)]
pub struct Answer {
    pub head: Head,
    pub content: Content,
    pub cookies: Vec<String>,
}

/// An answer's status and headers. It has no cookies, so a crowd's answers share a few heads, which a host can keep.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Head {
    pub status: u16,
    content_type: Option<&'static str>,
    public_seconds: Option<u32>,
    /// If two have the same name, the later one counts.
    pub added: Vec<(&'static str, String)>,
}

#[derive(Default)]
pub enum Content {
    #[default]
    Nothing,
    Text(String),
    /// A file of `public/`, by its name.
    File(String),
    /// A download. Each page is made when the last has been taken, and a `None` cuts the download short.
    Pages(Box<dyn Iterator<Item = Option<String>>>),
    /// An object's response, with its own status. If the head adds no header, the response goes as it is.
    Relayed(Box<dyn Received>),
    /// The same for a long poll, whose response the host waits for. If that is no success or takes longer than this,
    /// the host answers with [`resume_long_poll`](crate::edge::resume_long_poll).
    LongPoll(Box<dyn InFlight>, Millis),
}

impl Head {
    /// Returns every header. No cache may keep an answer unless it has been marked as public.
    pub fn headers(&self) -> Vec<(&'static str, String)> {
        let caching = self.public_seconds.map(|seconds| format!("public, max-age={seconds}"));
        let mut headers = vec![("cache-control", caching.unwrap_or("no-store".into()))];
        headers.extend(self.content_type.map(|kind| ("content-type", kind.into())));
        [headers, self.added.clone()].concat()
    }
}

impl Answer {
    pub fn empty(status: u16) -> Self {
        Self::default().status(status)
    }

    pub fn of(content_type: &'static str, content: Content) -> Self {
        let head = Head { status: 200, content_type: Some(content_type), ..Head::default() };
        Self { head, content, cookies: Vec::new() }
    }

    pub fn text(content_type: &'static str, text: String) -> Self {
        Self::of(content_type, Content::Text(text))
    }

    pub fn json(value: &impl Serialize) -> Self {
        Self::text(JSON, to_json(value))
    }

    pub fn csv(text: String) -> Self {
        Self::text(CSV, text)
    }

    pub fn csv_pages(pages: impl Iterator<Item = Option<String>> + 'static) -> Self {
        Self::of(CSV, Content::Pages(Box::new(pages)))
    }

    pub fn relayed(response: Box<dyn Received>) -> Self {
        Self { content: Content::Relayed(response), ..Self::empty(200) }
    }

    pub fn redirect(location: String) -> Self {
        Self::empty(302).header("location", location)
    }

    /// A redirect after which a browser sends its form again, with its body.
    pub fn redirect_same_method(request: &Request, location: String) -> Self {
        Self::redirect(location).status(if request.is_write() { 307 } else { 302 })
    }

    /// An RFC 9457 problem, with the fields of `extra` beside the usual ones.
    pub fn problem(problem: Problem, mut extra: Value, rng: &mut Rng) -> Self {
        if problem.faults().count() > 1 {
            extra["errors"] = problem.faults().collect();
        }
        let Problem { code, detail } = problem;
        let status = code.status();
        json_patch::merge(&mut extra, &json!({ "status": status, "code": code, "detail": detail }));
        let answer = Self::text("application/problem+json", extra.to_string()).status(status);
        match status {
            _ if code == Code::Unauthorized => answer.header("www-authenticate", "Bearer"),
            // The delay varies, so that those who were turned away together do not come back together.
            429 | 503 => answer.header("retry-after", rng.u8(1..=4).to_string()),
            _ => answer,
        }
    }

    /// Has a browser save the answer under this name, which is made of ids.
    pub fn saved_as_csv(self, name: &str) -> Self {
        self.header("content-disposition", format!("attachment; filename=\"{name}.csv\""))
    }

    pub fn status(mut self, status: u16) -> Self {
        self.head.status = status;
        self
    }

    pub fn header(self, name: &'static str, value: impl Into<String>) -> Self {
        self.header_if_any(name, Some(value))
    }

    pub fn header_if_any(mut self, name: &'static str, value: Option<impl Into<String>>) -> Self {
        self.head.added.extend(value.map(|value| (name, value.into())));
        self
    }

    pub fn cookies(mut self, cookies: impl IntoIterator<Item = String>) -> Self {
        self.cookies.extend(cookies);
        self
    }

    /// Lets a page on `origin` read the answer, if there is such an origin.
    pub fn shared_with(self, origin: Option<String>) -> Self {
        match origin.filter(|_| self.head.public_seconds.is_none()) {
            None => self,
            Some(origin) => self
                .header("access-control-allow-origin", origin)
                .header("access-control-allow-credentials", "true")
                .header("access-control-expose-headers", "Retry-After")
                .header("vary", "Origin"),
        }
    }

    /// Lets a page on any site read the answer, if it asked without the visitor's cookies.
    pub fn shared_with_all(self) -> Self {
        self.header("access-control-allow-origin", "*")
    }

    /// Marks the answer as the same for everyone, so any cache may keep it and any site may read it.
    pub fn public(mut self, seconds: u32) -> Self {
        self.head.public_seconds = Some(seconds);
        self.shared_with_all()
    }
}
