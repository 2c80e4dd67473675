//! An event's settings: their defaults, their limits, and the checks on what operators send.

mod board;
mod document;
mod entry;
mod page;
mod schedule;
mod site;
mod webhook;

use std::fmt::Display;
use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::board::BoardSettings;
pub use self::entry::{Invites, Secret, Turnstile};
pub use self::page::{Language, PageSettings};
pub use self::schedule::{OnSoldOut, Order, Ties};
pub use self::site::{
    AllowedOrigin, CookieSettings, OriginAccess, SameSite, TrustedProxy, is_host,
};
pub use self::webhook::Webhook;
use super::ids::BoardId;
use super::input;
use super::polling::PollBounds;
use super::problem::{Code, Problem};
use super::routes::Pattern;
use super::time::{MINUTE, Millis, Timestamp, seconds};

const MAX_ROUTES: usize = 200;
const MAX_CIDRS: usize = 500;

/// Far above any origin's capacity, so that it can stand for "no limit".
pub const MAX_COUNT: u32 = 10_000_000;

/// From the shortest life that a whole-second `exp` can express, up to a week.
pub const DURATION_SECONDS: RangeInclusive<u32> = 2..=7 * 24 * 3600;

/// Valid by construction: [`Settings::parse`] is the only way in from outside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    pub routes: Vec<Pattern>,
    pub bypass: Bypass,
    pub rate_per_minute: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    burst: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_active: Option<u32>,
    pub session_seconds: u32,
    pub max_session_seconds: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    token_seconds: Option<u32>,
    pub turn_seconds: u32,
    pub late_seconds: u32,
    pub poll: PollBounds,
    pub state: State,
    pub expected_crowd: u32,
    pub allowed_origins: Vec<AllowedOrigin>,
    pub cookie: CookieSettings,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trusted_proxy: Option<TrustedProxy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin_access: Option<OriginAccess>,
    pub page: PageSettings,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pre_queue_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draw_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closes_at: Option<Timestamp>,
    pub order: Order,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<BoardId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ties: Option<Ties>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stock: Option<u32>,
    pub on_sold_out: OnSoldOut,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invites: Option<Invites>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turnstile: Option<Turnstile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joins_per_minute_per_ip: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook: Option<Webhook>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            title: None,
            message: None,
            routes: Vec::new(),
            bypass: Bypass::default(),
            rate_per_minute: 0,
            burst: None,
            max_active: None,
            session_seconds: 300,
            max_session_seconds: 3600,
            token_seconds: None,
            turn_seconds: 90,
            late_seconds: 600,
            poll: PollBounds::default(),
            state: State::Open,
            expected_crowd: 100_000,
            allowed_origins: Vec::new(),
            cookie: CookieSettings::default(),
            trusted_proxy: None,
            origin_access: None,
            page: PageSettings::default(),
            pre_queue_at: None,
            draw_at: None,
            opens_at: None,
            closes_at: None,
            order: Order::Fifo,
            board: None,
            ties: None,
            stock: None,
            on_sold_out: OnSoldOut::Close,
            invites: None,
            turnstile: None,
            joins_per_minute_per_ip: None,
            webhook: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Open,
    Paused,
    Closed,
    /// The gate forwards everyone. The queue itself runs as if open.
    Off,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    rename_all = "camelCase",
    default,
    expecting = "an object with routes, cidrs and verifiedBots"
)]
pub struct Bypass {
    pub routes: Vec<Pattern>,
    pub cidrs: Vec<Cidr>,
    pub verified_bots: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Cidr(pub IpNet);

impl TryFrom<String> for Cidr {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let network =
            text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
        network
            .map(Self)
            .map_err(|_| format!("{text:?} is not an address or a range like 192.0.2.0/24"))
    }
}

impl From<Cidr> for String {
    fn from(cidr: Cidr) -> Self {
        cidr.0.to_string()
    }
}

impl Settings {
    /// Reads a whole set of settings. A `null` means the default.
    pub fn parse(document: &Value) -> Result<Self, Problem> {
        Self::merged(json!({}), document)
    }

    /// Like [`Self::parse`], but a section that leaves out its secret keeps the one that it has.
    pub fn replaced(&self, next: &Value) -> Result<Self, Problem> {
        Self::merged(document::kept_secrets(&json!(self), next), next)
    }

    /// The settings as the admin API shows them, without their secrets.
    pub fn view(&self) -> Value {
        document::without_secrets(json!(self))
    }

    /// Applies a JSON merge patch.
    pub fn patched(&self, patch: &Value) -> Result<Self, Problem> {
        Self::merged(json!(self), patch)
    }

    fn merged(base: Value, patch: &Value) -> Result<Self, Problem> {
        let document = document::patch::<Self>(base, patch)?;
        let has_rate = document.get("ratePerMinute").is_some();
        let settings: Self = input::fields(document, Code::InvalidSettings)?;
        if !has_rate {
            return Err(invalid("ratePerMinute", "is required; 0 admits only through `admit`"));
        }
        settings.check()?;
        settings.check_schedule()?;
        settings.check_order()?;
        settings.check_entry()?;
        settings.check_site()?;
        settings.page.check()?;
        settings.webhook.iter().try_for_each(Webhook::check)?;
        Ok(settings)
    }

    fn check(&self) -> Result<(), Problem> {
        let characters = |text: &Option<String>| text.as_ref().map_or(0, |it| it.chars().count());
        at_most("title", characters(&self.title), 200, "characters")?;
        at_most("message", characters(&self.message), 2_000, "characters")?;
        at_most("routes", self.routes.len(), MAX_ROUTES, "routes")?;
        at_most("bypass.routes", self.bypass.routes.len(), MAX_ROUTES, "routes")?;
        at_most("bypass.cidrs", self.bypass.cidrs.len(), MAX_CIDRS, "ranges")?;
        within("ratePerMinute", self.rate_per_minute, 0..=MAX_COUNT)?;
        within("burst", self.burst(), 1..=MAX_COUNT)?;
        within("maxActive", self.max_active.unwrap_or(1), 1..=MAX_COUNT)?;
        within("expectedCrowd", self.expected_crowd, 1..=MAX_COUNT)?;
        for (field, value) in [
            ("sessionSeconds", self.session_seconds),
            ("maxSessionSeconds", self.max_session_seconds),
            ("tokenSeconds", self.token_seconds.unwrap_or(self.session_seconds)),
            ("turnSeconds", self.turn_seconds),
            ("lateSeconds", self.late_seconds),
        ] {
            within(field, value, DURATION_SECONDS)?;
        }
        within("poll.minMs", self.poll.min_ms, 200..=10 * MINUTE)?;
        within("poll.maxMs", self.poll.max_ms, 200..=10 * MINUTE)?;
        if self.poll.max_ms < self.poll.min_ms {
            let fault = format!("is below poll.minMs, which is {}", self.poll.min_ms);
            return Err(invalid("poll.maxMs", fault));
        }
        Ok(())
    }

    /// Three seconds of the rate and at least 5, unless it is set.
    pub fn burst(&self) -> u32 {
        self.burst.unwrap_or((self.rate_per_minute / 20).max(5))
    }

    pub fn token_life(&self) -> Millis {
        seconds(self.token_seconds.unwrap_or(self.session_seconds))
    }
}

fn invalid(field: &str, fault: impl Display) -> Problem {
    Code::InvalidSettings.because(format!("{field}: {fault}"))
}

fn within<T: PartialOrd + Display>(
    field: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Problem> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(invalid(field, format!("must be from {} to {}, not {value}", range.start(), range.end())))
}

fn at_most(field: &str, count: usize, limit: usize, things: &str) -> Result<(), Problem> {
    if count <= limit {
        return Ok(());
    }
    Err(invalid(field, format!("has {count} {things}, and the limit is {limit}")))
}
