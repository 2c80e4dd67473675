//! An event's settings: their defaults, their limits, and the checks on what operators send.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::bypass::{Bypass, MAX_ROUTES};
use super::document;
use super::joining::{Codes, Invites, Turnstile};
use super::limits::{
    CHAINED_TOKEN_LIFE, DURATION_SECONDS, MAX_COUNT, at_most, invalid, strong, within,
};
use super::order::{Order, Ties};
use super::pacing::{Pacing, Queueing};
use super::page::PageSettings;
use super::poll::PollBounds;
use super::routes::{Pattern, Target};
use super::site::{AllowedOrigin, CookieSettings, SecretSection, TrustedProxy};
use super::state::{OnSoldOut, State};
use super::webhook::Webhook;
use crate::engine::base::ids::BoardId;
use crate::engine::base::json;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Millis, Timestamp, seconds};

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
    #[serde(skip_serializing_if = "json::is_default")]
    pub priority: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard_from: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard_until: Option<Timestamp>,
    #[serde(skip_serializing_if = "json::is_default")]
    pub queueing: Queueing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pacing: Option<Pacing>,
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
    /// The bearer token with which the origin may admit, release, hold and set stock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin_access: Option<SecretSection>,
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
    #[serde(skip_serializing_if = "json::is_default")]
    pub codes: Codes,
    #[serde(skip_serializing_if = "json::is_default")]
    pub one_browser: bool,
    /// What `anteroom apply` remembers of the event's file. It means nothing to the Worker.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applied: Option<String>,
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
            priority: 0,
            guard_from: None,
            guard_until: None,
            queueing: Queueing::Always,
            pacing: None,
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
            codes: Codes::default(),
            one_browser: false,
            applied: None,
            webhook: None,
        }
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

    /// How many sessions may start at once: three seconds of the rate and at least 5, unless it is
    /// set.
    pub fn burst(&self) -> u32 {
        self.burst.unwrap_or((self.rate_per_minute / 20).max(5))
    }

    pub fn token_life(&self) -> Millis {
        if self.one_browser {
            CHAINED_TOKEN_LIFE
        } else {
            seconds(self.token_seconds.unwrap_or(self.session_seconds))
        }
    }

    pub fn needs_code(&self) -> bool {
        self.codes.required
    }

    pub fn allows_origin(&self, origin: &str) -> bool {
        self.allowed_origins.iter().any(|allowed| allowed.allows(origin))
    }

    /// The times of the schedule, by name, in the order in which they must come.
    pub(super) fn times(&self) -> [(&'static str, Option<Timestamp>); 4] {
        [
            ("preQueueAt", self.pre_queue_at),
            ("drawAt", self.draw_at),
            ("opensAt", self.opens_at),
            ("closesAt", self.closes_at),
        ]
    }

    fn merged(base: Value, patch: &Value) -> Result<Self, Problem> {
        refuse_lists(patch)?;
        let document = document::patch::<Self>(base, patch)?;
        let has_rate = document.get("ratePerMinute").is_some();
        let settings: Self = json::fields(document, Code::InvalidSettings)?;
        if !has_rate {
            return Err(invalid("ratePerMinute", "is required; 0 admits only through `admit`"));
        }
        settings.check_limits()?;
        settings.check_schedule()?;
        settings.check_order()?;
        settings.check_queueing()?;
        settings.check_sections()?;
        Ok(settings)
    }

    fn check_limits(&self) -> Result<(), Problem> {
        let characters = |text: &Option<String>| text.as_ref().map_or(0, |it| it.chars().count());
        at_most("title", characters(&self.title), 200, "characters")?;
        at_most("message", characters(&self.message), 2_000, "characters")?;
        at_most("applied", characters(&self.applied), 64_000, "characters")?;
        at_most("routes", self.routes.len(), MAX_ROUTES, "routes")?;
        within("priority", self.priority, -1_000_000..=1_000_000)?;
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
        within("joinsPerMinutePerIp", self.joins_per_minute_per_ip.unwrap_or(1), 1..=MAX_COUNT)?;
        at_most("allowedOrigins", self.allowed_origins.len(), 100, "origins")
    }

    fn check_sections(&self) -> Result<(), Problem> {
        let is_guarded = |target: &Target| {
            target.is_always_within(&self.routes)
                && !target.is_bypassed(&self.routes, &self.bypass.routes)
        };
        self.bypass.check()?;
        self.poll.check()?;
        self.pacing.iter().try_for_each(Pacing::check)?;
        self.invites.iter().try_for_each(|invites| invites.check(is_guarded))?;
        self.turnstile.iter().try_for_each(Turnstile::check)?;
        self.allowed_origins.iter().enumerate().try_for_each(|(index, it)| it.check(index))?;
        self.cookie.check()?;
        self.trusted_proxy.iter().try_for_each(TrustedProxy::check)?;
        self.origin_access.iter().try_for_each(|it| strong("originAccess.secret", &it.secret))?;
        self.page.check()?;
        self.webhook.iter().try_for_each(Webhook::check)
    }

    fn check_order(&self) -> Result<(), Problem> {
        match (self.order == Order::Ranked, &self.board) {
            (true, None) => Err(invalid("board", "is required with the order ranked")),
            (true, _) if self.invites.is_none() => {
                Err(invalid("invites", "is required with the order ranked, to tell who is who"))
            }
            (false, Some(_)) => Err(invalid("board", "goes only with the order ranked")),
            (false, _) if self.ties == Some(Ties::Draw) => {
                Err(invalid("ties", "goes only with the order ranked"))
            }
            _ => Ok(()),
        }
    }

    /// While an `atPeak` event is quiet, nobody joins, and so nobody is checked or put in order.
    fn check_queueing(&self) -> Result<(), Problem> {
        let needs_joins = self.order != Order::Fifo
            || self.needs_code()
            || self.invites.as_ref().is_some_and(|it| it.required);
        if self.queueing == Queueing::AtPeak && needs_joins {
            return Err(invalid(
                "queueing",
                "atPeak goes only with the order fifo, and without invites.required or codes.required",
            ));
        }
        Ok(())
    }

    fn check_schedule(&self) -> Result<(), Problem> {
        let given: Vec<_> =
            self.times().into_iter().filter_map(|(field, time)| Some((field, time?))).collect();
        for pair in given.windows(2) {
            let [(earlier, from), (later, to)] = *pair else { continue };
            if to < from || (to == from && later == "closesAt") {
                return Err(invalid(later, format!("must come after {earlier}, which is {from}")));
            }
        }
        for (earlier, time) in [("guardFrom", self.guard_from), ("opensAt", self.opens_at)] {
            if let Some((from, _)) =
                time.zip(self.guard_until).filter(|(from, until)| until <= from)
            {
                return Err(invalid(
                    "guardUntil",
                    format!("must come after {earlier}, which is {from}"),
                ));
            }
        }
        let has_pre_queue =
            self.pre_queue_at.is_some() || self.draw_at.is_some() || self.order != Order::Fifo;
        if has_pre_queue && self.opens_at.is_none() {
            return Err(invalid(
                "opensAt",
                "is required with preQueueAt, drawAt, or an order other than fifo",
            ));
        }
        Ok(())
    }
}

/// Only routes that are being set are checked, so that one that is stored already stands in no pause's way.
fn refuse_lists(patch: &Value) -> Result<(), Problem> {
    for (field, routes) in
        [("routes", &patch["routes"]), ("bypass.routes", &patch["bypass"]["routes"])]
    {
        let mut routes = routes.as_array().into_iter().flatten();
        if let Some(index) = routes.position(|it| it.as_str().is_some_and(Pattern::is_like_a_list))
        {
            let fault =
                "looks like several routes; give each its own entry, or write %20 or %2C in a path";
            return Err(invalid(&format!("{field}[{index}]"), fault));
        }
    }
    Ok(())
}
