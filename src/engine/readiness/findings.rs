//! The list of what looks wrong with a sale.

use serde::Serialize;

use super::sale::Sale;
use crate::engine::base::Timestamp;
use crate::engine::base::urls::split_site;
use crate::engine::settings::routes::{Pattern, Target};
use crate::engine::settings::{Event, Order, Phase, Settings, State};

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Finding {
    pub code: Concern,
    /// The setting to look at.
    pub setting: &'static str,
    /// What is wrong and what follows from it, in whole sentences. Times are in UTC.
    pub message: String,
}

/// Programs match on these names, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Concern {
    NoRoutes,
    Outranked,
    NoCodes,
    CodesNotRequired,
    TestKeys,
    StaleRanks,
    EmptyDraw,
    OpensWithoutRate,
    GuardedLogo,
    WebhookOff,
}

impl Concern {
    fn at(self, setting: &'static str, message: impl Into<String>) -> Finding {
        Finding { code: self, setting, message: message.into() }
    }
}

impl Sale<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let checks = [
            self.no_routes(),
            self.outranked(),
            self.codes(),
            self.test_keys(),
            self.stale_ranks(),
            self.empty_draw(),
            self.opens_without_rate(),
            self.guarded_logo(),
            self.webhook_off(),
        ];
        checks.into_iter().flatten().collect()
    }

    /// An event with allowed origins may be for a site elsewhere, which needs no routes.
    fn no_routes(&self) -> Option<Finding> {
        let is_unused =
            self.event.own_routes().is_empty() && self.event.settings.allowed_origins.is_empty();
        is_unused.then(|| {
            Concern::NoRoutes.at("routes", "It guards no page of its own, so visitors go straight to the shop without queueing.")
        })
    }

    fn outranked(&self) -> Option<Finding> {
        let mut routes = self.event.own_routes().iter();
        let (route, rival) = routes.find_map(|route| Some((route, self.always_above(route)?)))?;
        let message = format!(
            "It never guards {}, because {} has a higher priority there for as long as this one is in force.",
            route.as_str(),
            self.name_of(rival)
        );
        Some(Concern::Outranked.at("priority", message))
    }

    /// Finds an event that takes all of this route from now, or from when this one starts, until this one ends.
    fn always_above(&self, route: &Pattern) -> Option<&Event> {
        let own = &self.event.settings;
        let from = own.guard_from.max(Some(Timestamp(self.now)));
        let is_above = |other: &Settings| {
            let lasts = other
                .guard_until
                .is_none_or(|until| own.guard_until.is_some_and(|own| own <= until));
            other.priority > own.priority
                && other.state != State::Off
                && other.guard_from <= from
                && lasts
                && !other.shares_pool_with(own)
                && other.routes.iter().any(|theirs| theirs.contains(route))
                && !other.bypass.routes.iter().any(|bypassed| bypassed.overlaps(route))
        };
        self.others().find(|other| !own.is_finished(self.now) && is_above(&other.settings))
    }

    fn codes(&self) -> Option<Finding> {
        match (self.event.settings.needs_code(), self.codes?) {
            (true, 0) => Some(Concern::NoCodes.at(
                "codes.required",
                "It asks for an access code and has none yet, so nobody can join.",
            )),
            (false, 1..) => Some(Concern::CodesNotRequired.at(
                "codes.required",
                "It has access codes and does not ask for one, so anybody can join.",
            )),
            _ => None,
        }
    }

    fn test_keys(&self) -> Option<Finding> {
        let message =
            "The bot check has Cloudflare's test keys, which cannot tell a script from a person.";
        self.event
            .settings
            .turnstile
            .as_ref()?
            .has_test_keys()
            .then(|| Concern::TestKeys.at("turnstile.siteKey", message))
    }

    /// Once the doors have opened, the board is meant to have moved on.
    fn stale_ranks(&self) -> Option<Finding> {
        let settings = &self.event.settings;
        let board = settings.board.as_ref()?;
        let is_ahead = self.is_yet_to_open() || self.stats.joined == 0;
        (self.has_stale_ranks && is_ahead).then(|| {
            let message = format!(
                "The board {board} has changed since this event copied its ranks, and the queue goes by the copy. \
                 Only a reset takes a new one, and that ends every place."
            );
            Concern::StaleRanks.at("board", message)
        })
    }

    fn empty_draw(&self) -> Option<Finding> {
        let settings = &self.event.settings;
        let has_no_time =
            settings.joins_start_at().is_some_and(|start| start.0 >= settings.places_fixed_at());
        let message = "Joins start only when the draw is made, so nobody is in it, and places go in order of arrival.";
        (settings.order == Order::Draw && has_no_time)
            .then(|| Concern::EmptyDraw.at("preQueueAt", message))
    }

    fn guarded_logo(&self) -> Option<Finding> {
        let url = self.event.settings.page.logo_url.as_ref()?;
        let (host, path) = match self.event.settings.page.logo_host() {
            Some(host) => (host, split_site(url).1),
            None => (
                self.event
                    .own_routes()
                    .iter()
                    .find_map(Pattern::only_host)
                    .unwrap_or_default()
                    .into(),
                url.as_str(),
            ),
        };
        let target = Target::new(&host, path)?;
        let is_ours = |route: &&Pattern| url.starts_with('/') || route.only_host().is_some();
        let routes = Vec::from_iter(self.event.settings.routes.iter().filter(is_ours).cloned());
        let bypass = &self.event.settings.bypass;
        let is_guarded = target.is_always_within(&routes)
            && !target.is_bypassed(&routes, &bypass.routes)
            && !target.is_always_a_file(|extension| bypass.has_extension(extension));
        let message = format!(
            "The logo, {url}, is on a guarded route, so those who wait would see a blank gap. Move it, or let it bypass the queue."
        );
        is_guarded.then(|| Concern::GuardedLogo.at("page.logoUrl", message))
    }

    /// Once it is open, its flow says this. An origin that has access may mean to set the pace with `admit`.
    fn opens_without_rate(&self) -> Option<Finding> {
        let settings = &self.event.settings;
        let (setting, message) = match self.event.pool() {
            Some((pool, limits)) if limits.rate_per_minute == 0 => (
                "pool",
                format!("The rate of its pool {pool} is 0, so nobody will get in when it opens."),
            ),
            _ if settings.rate() == 0 && settings.origin_access.is_none() => (
                "ratePerMinute",
                "Its rate is 0, so when it opens only those who are admitted by hand will get in."
                    .into(),
            ),
            _ => return None,
        };
        self.is_yet_to_open().then(|| Concern::OpensWithoutRate.at(setting, message))
    }

    fn is_yet_to_open(&self) -> bool {
        matches!(self.event.settings.phase(self.now), Phase::Scheduled | Phase::Early)
    }

    fn webhook_off(&self) -> Option<Finding> {
        let message = format!(
            "The webhook has been switched off since {}, when its receiver answered 410, so no reminder is offered or sent. \
             Resume its deliveries, or change its URL.",
            self.stats.webhook_off_since?
        );
        Some(Concern::WebhookOff.at("webhook.url", message))
    }

    fn others(&self) -> impl Iterator<Item = &Event> {
        self.catalog.events().map(|other| &**other).filter(|other| other.id != self.event.id)
    }

    fn name_of(&self, other: &Event) -> String {
        if (self.may_name)(other.id.as_str()) {
            format!("the event {}", other.id)
        } else {
            "another event".into()
        }
    }
}
