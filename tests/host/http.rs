//! Requests and responses in memory, as a test writes and reads them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use anteroom::edge::http::{Answer, Content};
use anteroom::engine::base::Failure;
use anteroom::host::{
    BodyStream, Closing, InFlight, Pending, RawRequest, Received, Socket, TextStream,
};
use serde_json::Value;

use super::files::public_file;
use super::world::Place;
use super::{ADMIN_TOKEN, API, SITE};

/// Bodies arrive in pieces of this size.
const CHUNK: usize = 4_096;

#[derive(Clone, Debug, Default)]
pub struct Sent {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub bot_category: Option<String>,
    /// The isolate that it reaches, or `None` for any.
    pub place: Option<Place>,
}

impl Sent {
    /// `url` may be a path on the site.
    pub fn new(method: &str, url: &str) -> Self {
        let site = if url.starts_with('/') { SITE } else { "" };
        Self { method: method.into(), url: format!("{site}{url}"), ..Self::default() }
    }

    pub fn get(url: &str) -> Self {
        Self::new("GET", url)
    }

    pub fn post(url: &str) -> Self {
        Self::new("POST", url)
    }

    /// An operator's request to a path under `/admin`.
    pub fn admin(method: &str, path: &str) -> Self {
        Self::new(method, &format!("{API}/admin{path}")).bearer(ADMIN_TOKEN)
    }

    /// A browser's load of a page.
    pub fn page(url: &str) -> Self {
        Self::get(url).with("accept", "text/html").with("sec-fetch-mode", "navigate")
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn bearer(self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn by_address(self, address: &str) -> Self {
        self.with("cf-connecting-ip", address)
    }

    pub fn body(self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        let head =
            self.with("content-type", content_type).with("content-length", &body.len().to_string());
        Self { body, ..head }
    }

    pub fn json(self, body: Value) -> Self {
        self.body("application/json", body.to_string())
    }

    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    pub fn stream(&self) -> Box<dyn BodyStream> {
        let declared = self.header("content-length").and_then(|length| length.parse().ok());
        Box::new(Chunks { bytes: self.body.clone(), read: 0, declared })
    }
}

impl RawRequest for Sent {
    fn method(&self) -> String {
        self.method.clone()
    }

    fn url(&self) -> String {
        self.url.clone()
    }

    fn header(&self, name: &str) -> Option<String> {
        values(&self.headers, name).reduce(|all, next| format!("{all}, {next}"))
    }

    fn bot_category(&self) -> Option<String> {
        self.bot_category.clone()
    }
}

fn values(headers: &[(String, String)], name: &str) -> impl Iterator<Item = String> {
    headers
        .iter()
        .filter(move |(known, _)| known.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.clone())
}

struct Chunks {
    bytes: Vec<u8>,
    read: usize,
    declared: Option<u64>,
}

impl BodyStream for Chunks {
    fn next_chunk(&mut self) -> Pending<'_, Result<Option<Vec<u8>>, Failure>> {
        let chunk = self.bytes[self.read..].chunks(CHUNK).next().map(Vec::from);
        self.read += chunk.as_ref().map_or(0, Vec::len);
        Box::pin(async { Ok(chunk) })
    }

    fn declared_length(&self) -> Option<u64> {
        self.declared
    }
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub status: u16,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: String,
    /// The socket or the stream that it has opened.
    pub wire: Option<Rc<Wire>>,
}

impl Reply {
    pub fn new(status: u16, body: &str) -> Self {
        Self { status, body: body.into(), ..Self::default() }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_ascii_lowercase(), value.into()));
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// Its JSON, which has to have come with a 200.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.json()
    }

    /// The status and the code of the problem that it has to be.
    #[track_caller]
    pub fn problem(&self) -> (u16, String) {
        assert_eq!(
            self.header("content-type").as_deref(),
            Some("application/problem+json"),
            "{self:?}"
        );
        (self.status, self.json()["code"].as_str().unwrap().into())
    }

    pub fn is_from_origin(&self) -> bool {
        self.header("x-origin").is_some()
    }

    pub fn is_waiting_page(&self) -> bool {
        self.status == 429
            && self.body.contains("id=\"waiting\"")
            && self.header("retry-after").is_some()
    }

    /// Makes the response for an answer. A long poll has to have been waited for.
    pub(super) fn of(Answer { head, content, cookies }: Answer) -> Self {
        let mut reply = Self::new(head.status, "");
        match content {
            Content::Nothing => {}
            Content::Text(text) => reply.body = text,
            Content::File(name) => reply.body = public_file(&name).unwrap(),
            Content::Pages(pages) => {
                reply.body = pages.map(|page| page.expect("the download failed")).collect()
            }
            Content::Relayed(received) if head.added.is_empty() => {
                return Self::of_received(received);
            }
            Content::Relayed(received) => reply = Self::of_received(received),
            Content::LongPoll(..) => panic!("only the edge answers with a long poll"),
        }
        for (name, value) in head.headers() {
            reply.set_header(name, Some(&value)).unwrap();
        }
        cookies.iter().for_each(|cookie| reply.add_cookie(cookie).unwrap());
        reply
    }

    pub(super) fn of_received(received: Box<dyn Received>) -> Self {
        *(received as Box<dyn std::any::Any>).downcast().unwrap()
    }
}

impl Received for Reply {
    fn status(&self) -> u16 {
        self.status
    }

    fn header_names(&self) -> String {
        let names = std::collections::BTreeSet::from_iter(
            self.headers.iter().map(|(name, _)| name.as_str()),
        );
        Vec::from_iter(names).join(",")
    }

    fn header(&self, name: &str) -> Option<String> {
        values(&self.headers, name).reduce(|all, next| format!("{all}, {next}"))
    }

    fn cookies(&self) -> Vec<String> {
        values(&self.headers, "set-cookie").collect()
    }

    fn set_header(&mut self, name: &str, value: Option<&str>) -> Result<(), Failure> {
        self.headers.retain(|(known, _)| known != name);
        self.headers.extend(value.map(|value| (name.into(), value.into())));
        Ok(())
    }

    fn add_cookie(&mut self, cookie: &str) -> Result<(), Failure> {
        self.headers.push(("set-cookie".into(), cookie.into()));
        Ok(())
    }

    fn add_to_head(&mut self, html: &str) -> Result<(), Failure> {
        self.body.insert_str(0, html);
        Ok(())
    }

    fn text(self: Box<Self>) -> Pending<'static, Result<String, Failure>> {
        Box::pin(async { Ok(self.body) })
    }
}

pub(super) struct Awaited(pub Pending<'static, Result<Reply, Failure>>);

impl InFlight for Awaited {
    fn response(self: Box<Self>) -> Pending<'static, Result<Box<dyn Received>, Failure>> {
        Box::pin(async { Ok(Box::new(self.0.await?) as _) })
    }
}

/// A socket or a stream, which the object writes to and the test reads.
#[derive(Debug, Default)]
pub struct Wire {
    pub unread: RefCell<Vec<String>>,
    pub closed: Cell<Option<Closing>>,
    attachment: RefCell<Option<String>>,
}

pub(super) struct WireEnd(pub Rc<Wire>);

impl Socket for WireEnd {
    fn send(&self, text: &str) -> bool {
        self.0.closed.get().is_none() && {
            self.0.unread.borrow_mut().push(text.into());
            true
        }
    }

    fn close(&self, reason: Closing) {
        self.0.closed.set(self.0.closed.get().or(Some(reason)));
    }

    fn attach(&self, text: &str) -> Result<(), Failure> {
        self.0.attachment.replace(Some(text.into()));
        Ok(())
    }

    fn attachment(&self) -> Option<String> {
        self.0.attachment.borrow().clone()
    }
}

impl TextStream for WireEnd {
    fn write(&self, text: &str) -> bool {
        self.send(text)
    }

    fn unread(&self) -> u32 {
        self.0.unread.borrow().len() as u32
    }

    fn unread_bytes(&self) -> usize {
        self.0.unread.borrow().iter().map(String::len).sum()
    }

    fn end(&self, _: bool) {
        self.close(Closing::Done);
    }
}
