//! An event's settings: their defaults, their limits, and the checks on what operators send.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::bypass::{Bypass, MAX_ROUTES};
use super::joining::{Codes, Invites, Turnstile};
use super::order::{Order, Ties};
use super::pacing::{Pacing, Queueing};
use super::page::PageSettings;
use super::poll::PollBounds;
use super::site::{AllowedOrigin, CookieSettings, SecretSection, TrustedProxy};
use super::state::{OnSoldOut, State};
use super::webhook::Webhook;
use crate::engine::base::{BoardId, Millis, PoolId, Problem, Timestamp, all_of, json, seconds};
use crate::engine::settings::document;
use crate::engine::settings::limits::{
    CHAINED_TOKEN_LIFE, COUNT, DURATION_SECONDS, MAX_COUNT, MAX_TITLE_CHARACTERS, at_most, invalid,
    require, short, strong, within,
};
use crate::engine::settings::mistakes::Unread;
use crate::engine::settings::routes::{Pattern, Target};

pub(crate) const RATE: RangeInclusive<u32> = 0..=MAX_COUNT;
const SHARE: RangeInclusive<u32> = 1..=10_000;
const PRIORITY: RangeInclusive<i32> = -1_000_000..=1_000_000;
const MAX_MESSAGE_CHARACTERS: usize = 2_000;
pub(crate) const MAX_APPLIED_CHARACTERS: usize = 64_000;
const MAX_ORIGINS: usize = 100;

/// Finding whether two routes overlap compares each parameter of one with each of the other.
const MAX_PARAMETERS: usize = 8;

/// An event's settings. [Settings](settings.md) says which of them can be combined.
///
/// Valid by construction: [`Settings::parse`] is the only way in from outside.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct Settings {
    /// The event's name on the waiting page, as plain text.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_TITLE_CHARACTERS)))]
    pub title: Option<String>,
    /// A message for waiting visitors, as plain text. It appears on the waiting page, and in the response to every
    /// poll.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_MESSAGE_CHARACTERS)))]
    pub message: Option<String>,
    /// The [URL patterns](settings.md#route-patterns) that this event guards. Two events' routes may overlap only
    /// if the events have different priorities, or are in the same pool.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_ROUTES)))]
    pub routes: Vec<Pattern>,
    pub bypass: Bypass,
    /// Adds the [`shop.js`](gate.md#shopjs) script to the HTML of guarded pages, unless the event is `off`.
    #[serde(skip_serializing_if = "json::is_default")]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing_if))]
    pub add_script: bool,
    /// When several events' routes match a request, the event with the highest priority
    /// [guards the request](sales.md#which-event-guards-a-request).
    #[serde(skip_serializing_if = "json::is_default")]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing_if, extend("range" = PRIORITY)))]
    pub priority: i32,
    /// When the event starts guarding its routes. By default it starts immediately. Nobody can join before this
    /// time, unless `preQueueAt` is earlier.
    pub guard_from: Option<Timestamp>,
    /// When the event stops guarding its routes and [stops admitting visitors](sales.md#handover). It must be later
    /// than `guardFrom` and `opensAt`. By default the event never stops.
    pub guard_until: Option<Timestamp>,
    /// With `always`, every visitor goes through the queue. With `atPeak`, the gate [forwards everyone while traffic
    /// is under the limits](sales.md#queueing-only-at-a-peak). `atPeak` works only if `order` is `fifo`, and cannot
    /// be combined with `invites.required`, `codes.required` or `pool`.
    #[serde(skip_serializing_if = "json::is_default")]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing_if))]
    pub queueing: Queueing,
    /// Lowers the rate automatically while your origin is slow or failing. Set it to `{}` to turn
    /// [pacing](sales.md#pacing) on with its defaults.
    pub pacing: Option<Pacing>,
    /// How many sessions may start each minute. It is required, unless the event is in a pool. At 0, visitors get
    /// in only when you call [`admit`](api.md#admit).
    #[cfg_attr(feature = "schema", schemars(extend("range" = RATE)))]
    pub(in crate::engine::settings) rate_per_minute: Option<u32>,
    /// How many visitors may be admitted at once after a time with few arrivals. The default is the number that the
    /// rate allows in 3 seconds, and at least 5. With a lower value, fewer visitors may get in than the rate allows.
    #[cfg_attr(feature = "schema", schemars(extend("range" = COUNT)))]
    pub(in crate::engine::settings) burst: Option<u32>,
    /// The cap: how many sessions may be live at once. By default, only Anteroom's [own limit](guarantees.md#sizes)
    /// applies. Lowering the cap does not end any session.
    #[cfg_attr(feature = "schema", schemars(extend("range" = COUNT)))]
    pub max_active: Option<u32>,
    /// The id of a [pool](pools.md) whose rate and cap this event shares with other events. The event's own limits
    /// still apply. An event in a pool cannot have `pacing` or `atPeak`.
    pub pool: Option<PoolId>,
    /// This event's weight when the pool divides its capacity among events that have people waiting. An event with
    /// a share of 2 gets twice as much as an event with a share of 1.
    #[cfg_attr(feature = "schema", schemars(extend("range" = SHARE, "default" = 1)))]
    share: Option<u32>,
    /// A session ends if it is not renewed for this long. The gate renews it when the visitor requests a guarded
    /// page, but only once a quarter of the token's lifetime has passed. With the defaults, an idle visitor therefore
    /// keeps their session for 225 to 300 seconds.
    #[cfg_attr(feature = "schema", schemars(extend("range" = DURATION_SECONDS)))]
    pub session_seconds: u32,
    /// The longest that a session can last, however often it is renewed. Only a [hold](sales.md#holds) can extend a
    /// session beyond this.
    #[cfg_attr(feature = "schema", schemars(extend("range" = DURATION_SECONDS)))]
    pub max_session_seconds: u32,
    /// How long each token is valid. The default is `sessionSeconds`, and a token never outlasts its session. With
    /// a shorter time, an origin that verifies tokens itself notices sooner that a session has ended.
    #[cfg_attr(feature = "schema", schemars(extend("range" = DURATION_SECONDS)))]
    token_seconds: Option<u32>,
    /// How long the queue waits for a visitor whose turn has come, counted from that visitor's last request. After
    /// this time, the next visitor goes in instead. Keep it above 60, because a hidden tab may poll only once a
    /// minute.
    #[cfg_attr(feature = "schema", schemars(extend("range" = DURATION_SECONDS)))]
    pub turn_seconds: u32,
    /// How long a visitor who missed their turn has to come back and still go first.
    #[cfg_attr(feature = "schema", schemars(extend("range" = DURATION_SECONDS)))]
    pub late_seconds: u32,
    pub poll: PollBounds,
    /// `open` admits visitors. `paused` lets visitors join, but admits nobody. `closed` stops joins and admissions,
    /// while live sessions continue. `off` turns the queue off: the gate forwards everyone, with a token whose
    /// `via` is `off`.
    pub state: State,
    /// The most visitors that you expect to arrive within one minute. Anteroom uses it to choose
    /// [how many relays](transports.md#bounds) share the load. It is not a limit on joins.
    #[cfg_attr(feature = "schema", schemars(extend("range" = COUNT)))]
    pub expected_crowd: u32,
    /// Other sites whose pages may call the visitor API, and to which the [`wait` endpoint](gate.md#the-wait-endpoint) may send
    /// visitors back. Examples are `https://shop.example.com`, `https://*.example.com`, and a [native
    /// app's](../guides/native-apps.md) scheme such as `myapp://`.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_ORIGINS)))]
    pub allowed_origins: Vec<AllowedOrigin>,
    pub cookie: CookieSettings,
    pub trusted_proxy: Option<TrustedProxy>,
    /// A bearer token with which your origin can [call Anteroom](tokens.md#call-anteroom) for this event, to admit
    /// visitors, release or hold sessions, and set the stock.
    pub origin_access: Option<SecretSection>,
    pub page: PageSettings,
    /// When visitors can start to join. The default is `guardFrom` if that is set, and otherwise immediately.
    pub pre_queue_at: Option<Timestamp>,
    /// When the places of those who joined early are fixed. The default is `opensAt`. Once places have been drawn for
    /// anyone, you cannot move this time into the future.
    pub draw_at: Option<Timestamp>,
    /// When Anteroom starts to admit visitors. By default, that is as soon as they can join.
    pub opens_at: Option<Timestamp>,
    /// When joins and admissions stop. The event goes on guarding its routes. By default it never closes.
    pub closes_at: Option<Timestamp>,
    /// How places are decided. `fifo` is first come, first served. `draw` shuffles everyone who joined before
    /// `drawAt`. `ranked` follows a [leaderboard](boards.md#ranked-events), and needs `board` and `invites`. You
    /// cannot change `order`, `board` or `ties` once anyone has joined.
    pub order: Order,
    /// The id of the board whose ranks decide the order of a ranked event. The board must already have at least one
    /// member.
    pub board: Option<BoardId>,
    /// How a ranked event orders members with equal scores. `board` keeps the board's order, and `draw` shuffles
    /// them.
    #[cfg_attr(feature = "schema", schemars(extend("default" = Ties::Board)))]
    pub ties: Option<Ties>,
    /// How many items are left. Your shop sets this number, and waiting visitors see it.
    #[cfg_attr(feature = "schema", schemars(extend("range" = 0..=u32::MAX)))]
    pub stock: Option<u32>,
    /// What happens when `stock` reaches 0. `close` tells waiting visitors that the event is sold out. `pause`
    /// tells them to wait for a restock.
    pub on_sold_out: OnSoldOut,
    pub invites: Option<Invites>,
    pub turnstile: Option<Turnstile>,
    /// The most new places that one IP address, or one IPv6 /64, can take each minute. The count is approximate.
    /// The address comes from `CF-Connecting-IP` (`CF-Connecting-IPv6` under Pseudo IPv4), or from `trustedProxy`.
    /// Visitors whose address is unknown are not limited.
    #[cfg_attr(feature = "schema", schemars(extend("range" = COUNT)))]
    pub joins_per_minute_per_ip: Option<u32>,
    #[serde(skip_serializing_if = "json::is_default")]
    pub codes: Codes,
    /// Makes each session work [in only one browser](defences.md#one-browser), even if its cookies are copied
    /// within one network.
    #[serde(skip_serializing_if = "json::is_default")]
    #[cfg_attr(feature = "schema", schemars(!skip_serializing_if))]
    pub one_browser: bool,
    /// The [`anteroom apply`](../guides/settings-in-git.md) command records here what it last sent. The Worker
    /// ignores this field. Do not change it.
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_APPLIED_CHARACTERS)))]
    pub applied: Option<String>,
    pub webhook: Option<Webhook>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            title: None,
            message: None,
            routes: Vec::new(),
            bypass: Bypass::default(),
            add_script: false,
            priority: 0,
            guard_from: None,
            guard_until: None,
            queueing: Queueing::Always,
            pacing: None,
            rate_per_minute: None,
            burst: None,
            max_active: None,
            pool: None,
            share: None,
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

    /// How many sessions may start each minute.
    pub fn rate(&self) -> u32 {
        self.rate_per_minute.unwrap_or(0)
    }

    /// How many sessions may start at once.
    pub fn burst(&self) -> u32 {
        self.burst.unwrap_or(usual_burst(self.rate()))
    }

    pub fn share(&self) -> u32 {
        self.share.unwrap_or(1)
    }

    /// Returns the pacing that the event's own Room does. In a pool, the Pool does it.
    pub fn own_pacing(&self) -> Option<Pacing> {
        self.pacing.filter(|_| self.pool.is_none())
    }

    pub fn shares_pool_with(&self, other: &Self) -> bool {
        self.pool.is_some() && self.pool == other.pool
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

    pub fn needs_invite(&self) -> bool {
        self.invites.as_ref().is_some_and(|invites| invites.required)
    }

    /// Whether a new place needs something that not everyone has.
    pub fn is_restricted(&self) -> bool {
        self.needs_code() || self.needs_invite()
    }

    /// Orders the lanes of a pool. Of two with one priority, the one that is not for everyone is the better.
    pub fn lane_rank(&self) -> (i32, bool) {
        (self.priority, self.is_restricted())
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
        document::merged(base, patch, |settings: &Self, unread| {
            let has_rate =
                settings.rate_per_minute.is_some() || settings.pool.is_some() || unread.has("pool");
            all_of([
                check_new_routes(patch),
                require(has_rate, "ratePerMinute", "is required; 0 admits only through `admit`"),
                settings.check_limits(),
                settings.check_schedule(),
                if unread.has("order") { Ok(()) } else { settings.check_order() },
                settings.check_queueing(),
                settings.check_pool(),
                settings.check_sections(unread),
            ])
        })
    }

    fn check_limits(&self) -> Result<(), Problem> {
        all_of([
            short("title", self.title.as_ref(), MAX_TITLE_CHARACTERS),
            short("message", self.message.as_ref(), MAX_MESSAGE_CHARACTERS),
            short("applied", self.applied.as_ref(), MAX_APPLIED_CHARACTERS),
            at_most("routes", self.routes.len(), MAX_ROUTES, "routes"),
            within("priority", self.priority, PRIORITY),
            within("ratePerMinute", self.rate_per_minute, RATE),
            within("burst", self.burst, COUNT),
            within("maxActive", self.max_active, COUNT),
            within("share", self.share, SHARE),
            within("expectedCrowd", self.expected_crowd, COUNT),
            within("sessionSeconds", self.session_seconds, DURATION_SECONDS),
            within("maxSessionSeconds", self.max_session_seconds, DURATION_SECONDS),
            within("tokenSeconds", self.token_seconds, DURATION_SECONDS),
            within("turnSeconds", self.turn_seconds, DURATION_SECONDS),
            within("lateSeconds", self.late_seconds, DURATION_SECONDS),
            within("joinsPerMinutePerIp", self.joins_per_minute_per_ip, COUNT),
            at_most("allowedOrigins", self.allowed_origins.len(), MAX_ORIGINS, "origins"),
        ])
    }

    fn check_sections(&self, unread: &Unread) -> Result<(), Problem> {
        let is_guarded = |target: &Target| {
            target.is_always_within(&self.routes)
                && !target.is_bypassed(&self.routes, &self.bypass.routes)
                && !unread.has("bypass.routes")
        };
        all_of([
            self.bypass.check(),
            self.poll.check(unread),
            self.pacing.iter().try_for_each(Pacing::check),
            self.invites.iter().try_for_each(|invites| invites.check(is_guarded)),
            self.turnstile.iter().try_for_each(Turnstile::check),
            all_of(
                self.allowed_origins.iter().enumerate().map(|(index, origin)| origin.check(index)),
            ),
            self.cookie.check(),
            self.trusted_proxy.iter().try_for_each(TrustedProxy::check),
            self.origin_access
                .iter()
                .try_for_each(|access| strong("originAccess.secret", &access.secret)),
            self.page.check(unread),
            self.webhook.iter().try_for_each(Webhook::check),
        ])
    }

    fn check_order(&self) -> Result<(), Problem> {
        const ONLY_RANKED: &str = "goes only with the order ranked";
        all_of(if self.order == Order::Ranked {
            [
                require(self.board.is_some(), "board", "is required with the order ranked"),
                require(
                    self.invites.is_some(),
                    "invites",
                    "is required with the order ranked, to tell who is who",
                ),
            ]
        } else {
            [
                require(self.board.is_none(), "board", ONLY_RANKED),
                require(self.ties != Some(Ties::Draw), "ties", ONLY_RANKED),
            ]
        })
    }

    /// Refuses `atPeak` with a setting that acts on joins, since nobody joins while the event is quiet.
    fn check_queueing(&self) -> Result<(), Problem> {
        let needs_joins = self.order != Order::Fifo || self.needs_code() || self.needs_invite();
        if self.queueing == Queueing::AtPeak && needs_joins {
            return Err(invalid(
                "queueing",
                "atPeak goes only with the order fifo, and without invites.required or codes.required",
            ));
        }
        Ok(())
    }

    fn check_pool(&self) -> Result<(), Problem> {
        let is_alone = self.pool.is_none();
        all_of([
            require(
                is_alone || self.pacing.is_none(),
                "pacing",
                "a pool has one for all of its events; set it there",
            ),
            require(
                is_alone || self.queueing != Queueing::AtPeak,
                "queueing",
                "atPeak would let people in past the pool's limits",
            ),
        ])
    }

    fn check_schedule(&self) -> Result<(), Problem> {
        let too_early = |later, earlier, from| {
            Err(invalid(later, format!("must come after {earlier}, which is {from}")))
        };
        let mut checks = Vec::new();
        let given: Vec<_> =
            self.times().into_iter().filter_map(|(field, time)| Some((field, time?))).collect();
        for pair in given.windows(2) {
            let [(earlier, from), (later, to)] = *pair else { continue };
            if to < from || (to == from && later == "closesAt") {
                checks.push(too_early(later, earlier, from));
            }
        }
        for (earlier, time) in [("guardFrom", self.guard_from), ("opensAt", self.opens_at)] {
            if let Some((from, _)) =
                time.zip(self.guard_until).filter(|(from, until)| until <= from)
            {
                checks.push(too_early("guardUntil", earlier, from));
            }
        }
        let has_pre_queue =
            self.pre_queue_at.is_some() || self.draw_at.is_some() || self.order != Order::Fifo;
        checks.push(require(
            !has_pre_queue || self.opens_at.is_some(),
            "opensAt",
            "is required with preQueueAt, drawAt, or an order other than fifo",
        ));
        all_of(checks)
    }
}

/// Three seconds of the rate, and at least 5.
pub(crate) fn usual_burst(rate_per_minute: u32) -> u32 {
    (rate_per_minute / 20).max(5)
}

/// Refuses several routes typed as one, and a route with too many parameters. Only the patch is checked, so that such a
/// route in the stored settings cannot block an urgent change, such as a pause.
pub(crate) fn check_new_routes(patch: &Value) -> Result<(), Problem> {
    let lists = [("routes", &patch["routes"]), ("bypass.routes", &patch["bypass"]["routes"])];
    all_of(lists.into_iter().flat_map(|(field, routes)| {
        routes.as_array().into_iter().flatten().enumerate().map(move |(index, route)| {
            check_new_route(&format!("{field}[{index}]"), route.as_str().unwrap_or_default())
        })
    }))
}

fn check_new_route(field: &str, route: &str) -> Result<(), Problem> {
    let fault = "looks like several routes; give each its own entry, or write %20 or %2C in a path";
    require(!Pattern::is_like_a_list(route), field, fault)?;
    let parameters = route.split_once('?').map_or(0, |(_, query)| query.split('&').count());
    at_most(field, parameters, MAX_PARAMETERS, "parameters")
}
