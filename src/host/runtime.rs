//! The trait that a host implements: a clock, randomness, calls, the cache, signing and files.

use fastrand::Rng;
use serde_json::Value;

use super::http::{Call, InFlight, ObjectAddress, Pending};
use crate::engine::base::{Failure, Instant, Millis, Seed};
use crate::engine::credentials::{SigningKey, UnverifiedAssertion, UnverifiedToken};

/// Compiles an operator's template, and renders it if there is a context, which is JSON. A template can overflow the
/// stack or fill memory, so this runs apart from everything else.
pub type Sandbox =
    for<'a> fn(template: &'a str, context: Option<&'a str>) -> Pending<'a, Result<String, String>>;

/// The runtime, as one request at the edge or one object sees it.
pub trait Host {
    fn now(&self) -> Instant;

    /// Starts a timer. With no duration, it rings only when it is told to.
    fn timer(&self, duration: Option<Millis>) -> Timer;

    /// Runs `work` beside the caller, and on after the caller has answered.
    fn spawn(&self, work: Pending<'static, ()>) -> Task;

    /// Randomness for jitter and for spreading load, and not for secrets.
    fn rng(&self) -> Rng;

    /// Randomness for secrets.
    fn random_seed(&self) -> Result<Seed, Failure>;

    /// Reads one of the Worker's variables or secrets.
    fn variable(&self, name: &str) -> Option<String>;

    /// Names the code that is running. During a deploy, two builds run at once.
    fn build(&self) -> &str;

    fn log(&self, line: &str);

    /// Sends a call to an object. Dropping it before its reply has been read cancels a plain call.
    fn call(&self, to: &ObjectAddress, call: Call) -> Result<Box<dyn InFlight>, Failure>;

    /// Gets a URL from another server, as [`Self::post`] posts to one.
    fn get(&self, url: &str) -> Result<Box<dyn InFlight>, Failure>;

    /// Posts to another server, and follows no redirect. Dropping it before its reply has been read cancels it.
    fn post(
        &self,
        url: &str,
        headers: &[(&str, String)],
        body: &str,
    ) -> Result<Box<dyn InFlight>, Failure>;

    /// Reads an entry of the data centre's cache. Other Workers can open that, so entries are encrypted with `secret`.
    fn read_cache(
        &self,
        url: &str,
        secret: &[u8],
    ) -> Pending<'static, Result<Option<String>, Failure>>;

    fn write_cache(
        &self,
        url: &str,
        secret: &[u8],
        text: &str,
    ) -> Pending<'static, Result<(), Failure>>;

    /// Makes an ES256 signature.
    fn sign<'a>(
        &'a self,
        key: &'a SigningKey,
        input: &'a str,
    ) -> Pending<'a, Result<Vec<u8>, Failure>>;

    /// Returns whether a token's ES256 signature holds.
    fn verify<'a>(&'a self, token: &'a UnverifiedToken) -> Pending<'a, Result<bool, Failure>>;

    /// Returns whether an assertion's RS256 signature holds, for a public key that is given as a JWK.
    fn verify_assertion<'a>(
        &'a self,
        key: &'a Value,
        assertion: &'a UnverifiedAssertion,
    ) -> Pending<'a, Result<bool, Failure>>;

    /// Returns a decoder for a charset, if it is one that browsers know.
    fn decoder(&self, charset: &str) -> Option<Box<dyn Decoder>>;

    fn intl(&self) -> Intl;

    fn files(&self) -> Files;

    /// Returns a hash of one of those files.
    fn file_version(&self, name: &str) -> Option<String>;

    fn sandbox(&self) -> Sandbox;
}

/// Returns the text of a file of `public/`, by the name under which the build lists it.
pub type Files = fn(name: &str) -> Option<String>;

/// Returns the rules for numbers of the language with this BCP 47 tag.
pub type Intl = fn(tag: &str) -> Box<dyn Numbers>;

/// How one language writes and counts numbers.
pub trait Numbers {
    fn format(&self, number: u64) -> String;

    /// Returns CLDR's name for the plural form that goes with a count, such as `one` or `few`.
    fn plural_form(&self, count: u64) -> String;
}

pub struct Timer {
    /// Ends when the timer rings. Dropping it cancels the timer.
    pub rung: Pending<'static, ()>,
    /// Rings it now. Any request may call this, and the sleeper still resumes inside its own request.
    pub ring: Box<dyn FnOnce()>,
}

/// Work that goes on whether or not anyone waits for it. The future ends when the work has.
pub struct Task(pub Pending<'static, ()>);

/// Turns bytes into text as they arrive.
pub trait Decoder {
    /// Decodes the next bytes, or with `None` whatever is left at the end.
    fn decode(&mut self, bytes: Option<&[u8]>) -> Result<String, Failure>;

    /// Whether any bytes so far were not in the charset.
    fn has_bad_bytes(&self) -> bool;
}
