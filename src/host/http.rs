//! Requests and responses as a host has them. Bodies stay with the host unless they are read, so they can be streamed.
//!
//! Some of these traits extend [`Any`], so that a host can take its own values back.

use std::any::Any;
use std::borrow::Cow;

use futures_util::future::LocalBoxFuture;

use crate::engine::base::Failure;

pub type Pending<'a, T> = LocalBoxFuture<'a, T>;

/// The head of a request.
pub trait RawRequest {
    fn method(&self) -> String;
    fn url(&self) -> String;
    /// `name` is in lower case, or comes from the settings.
    fn header(&self, name: &str) -> Option<String>;
    /// The kind of bot that Cloudflare has verified the sender to be.
    fn bot_category(&self) -> Option<String> {
        None
    }
    /// The number of the autonomous system that the request has come from.
    fn asn(&self) -> Option<u32> {
        None
    }
}

/// A request that has come to the edge.
pub trait Incoming: RawRequest {
    fn body(&self) -> Box<dyn BodyStream>;

    /// Returns a second stream of the body, so that the first can still be forwarded.
    fn copy_of_body(&self) -> Result<Box<dyn BodyStream>, Failure>;

    /// Reads what is left of the body, and throws it away.
    fn discard_body(&self) -> Pending<'static, ()>;

    /// Sends the request on to the origin, with its body.
    fn forward(&self, changes: &RequestChanges) -> Result<Box<dyn InFlight>, Failure>;
}

/// How the request that the origin gets differs from the one that came.
#[derive(Debug, Default)]
pub struct RequestChanges<'a> {
    /// The whole URL. With `None` nothing differs, and the request need not be copied.
    pub url: Option<String>,
    pub set: Vec<(&'static str, Cow<'a, str>)>,
    pub removed: Vec<&'a str>,
}

pub trait BodyStream: Any {
    /// Returns the next bytes, or `None` at the end. Once the stream is dropped, others can read the rest.
    fn next_chunk(&mut self) -> Pending<'_, Result<Option<Vec<u8>>, Failure>>;

    fn declared_length(&self) -> Option<u64>;
}

/// A request that has been sent.
pub trait InFlight: Any {
    fn response(self: Box<Self>) -> Pending<'static, Result<Box<dyn Received>, Failure>>;
}

/// A response from the origin, an object or another server.
pub trait Received: Any {
    fn status(&self) -> u16;

    /// The names of its headers, in lower case, with commas between them.
    fn header_names(&self) -> String;

    fn header(&self, name: &str) -> Option<String>;

    /// Each `Set-Cookie` value.
    fn cookies(&self) -> Vec<String>;

    /// Replaces a header, or with `None` removes it.
    fn set_header(&mut self, name: &str, value: Option<&str>) -> Result<(), Failure>;

    fn add_cookie(&mut self, cookie: &str) -> Result<(), Failure>;

    /// Puts some HTML into the page as it streams by, ahead of the page's own scripts.
    fn add_to_head(&mut self, html: &str) -> Result<(), Failure>;

    fn text(self: Box<Self>) -> Pending<'static, Result<String, Failure>>;
}

/// Where an object is. Its storage is found by its binding and its name, so those never change.
pub struct ObjectAddress {
    pub binding: &'static str,
    pub name: String,
    /// The part of the world in which the object is made, if it does not exist yet.
    pub region: Option<&'static str>,
    /// The jurisdiction that it may not leave. This too is part of how its storage is found.
    pub jurisdiction: Option<&'static str>,
}

/// A message on its way to an object.
pub struct Call {
    /// The caller's build.
    pub build: String,
    /// The message, as JSON.
    pub message: String,
    pub kind: CallKind,
}

pub enum CallKind {
    /// The caller reads the reply.
    Plain,
    /// The reply goes on to a client unread.
    Relayed,
    /// The same, and the reply opens a WebSocket.
    Socket,
    /// The same, and a client's file comes with the call.
    Upload(Box<dyn BodyStream>),
}
