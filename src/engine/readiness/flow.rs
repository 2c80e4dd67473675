//! The one sentence that says whether people are getting in, and if not, why.

use serde::Serialize;

use super::findings::{Concern, Finding};
use super::sale::Sale;
use crate::engine::base::{Timestamp, grouped};
use crate::engine::protocol::Stats;
use crate::engine::settings::{Closure, Order, Phase, State};

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Readiness {
    pub flow: Flow,
    /// Things that are allowed, but are probably mistakes.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Flow {
    pub code: Reason,
    /// One sentence. Times are in UTC.
    pub message: String,
}

/// Programs match on these names, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NotGuarding,
    Closed,
    SoldOut,
    Paused,
    NotOpenYet,
    NoCodes,
    Full,
    NoRate,
    NobodyWaiting,
    Slowed,
    Moving,
}

impl Reason {
    fn says(self, message: impl Into<String>) -> Flow {
        Flow { code: self, message: message.into() }
    }

    fn stops_all(self, because: impl AsRef<str>) -> Flow {
        self.says(format!("Nobody is getting in, because {}.", because.as_ref()))
    }
}

impl Sale<'_> {
    /// Where several things hold people back, its sentence names the one that has to be put right first.
    pub fn readiness(&self) -> Readiness {
        let findings = self.findings();
        let flow = self
            .by_settings()
            .or_else(|| self.by_limits())
            .unwrap_or_else(|| self.by_crowd(&findings));
        Readiness { flow, findings }
    }

    fn by_settings(&self) -> Option<Flow> {
        let (settings, now) = (&self.event.settings, self.now);
        let own = self.event.own_settings();
        let pool_or = |is_own: bool| match &settings.pool {
            Some(pool) if !is_own => format!("its pool {pool}"),
            _ => "it".into(),
        };
        let (switched, stocked) =
            (pool_or(own.state == settings.state), pool_or(own.stock == settings.stock));
        let at = |time: Option<Timestamp>| time.unwrap_or(Timestamp(now));
        Some(match settings.phase(now) {
            _ if settings.state == State::Off => Reason::NotGuarding
                .says(format!("Everyone goes straight in, because {switched} is switched off.")),
            _ if settings.is_finished(now) => Reason::NotGuarding.says(format!(
                "Nobody queues here, because it stopped guarding at {}.",
                at(settings.guard_until)
            )),
            Phase::Closed(Closure::SoldOut) => {
                Reason::SoldOut.stops_all(format!("{stocked} is sold out"))
            }
            Phase::Closed(_) if settings.state == State::Closed => {
                Reason::Closed.stops_all(format!("{switched} is closed"))
            }
            Phase::Closed(_) => {
                Reason::Closed.stops_all(format!("it closed at {}", at(settings.closes_at)))
            }
            _ if settings.state == State::Paused => {
                Reason::Paused.stops_all(format!("{switched} is paused"))
            }
            _ if settings.is_paused() => {
                Reason::SoldOut.stops_all(format!("{stocked} is waiting for a restock"))
            }
            Phase::Scheduled if !settings.is_within_its_times(now) => {
                Reason::NotGuarding.says(format!(
                    "Nobody queues here until it starts guarding, at {}.",
                    at(settings.guard_from)
                ))
            }
            Phase::Scheduled | Phase::Early => {
                let opening = at(settings.opening());
                let joins =
                    settings.joins_start_at().filter(|&start| now < start.0 && start < opening);
                let draw = Timestamp(settings.places_fixed_at());
                let mut steps =
                    Vec::from_iter(joins.map(|start| format!("joins start at {start}, ")));
                steps.extend(
                    (settings.order == Order::Draw && now < draw.0)
                        .then(|| format!("the draw is at {draw}, ")),
                );
                let and = if steps.is_empty() { "" } else { "and " };
                Reason::NotOpenYet.says(format!(
                    "Nobody gets in yet: {}{and}it opens at {opening}.",
                    steps.concat()
                ))
            }
            Phase::Open | Phase::Paused => return None,
        })
    }

    fn by_limits(&self) -> Option<Flow> {
        let Stats { active, browsing, available, offered, .. } = self.stats;
        let settings = &self.event.settings;
        let inside = active + browsing.unwrap_or(0);
        if let Some(cap) = settings.max_active.filter(|&cap| inside >= cap) {
            return Some(
                Reason::Full
                    .stops_all(format!("its cap of {} is full until someone leaves", grouped(cap))),
            );
        }
        if let Some((pool, limits)) = self.event.pool() {
            if let Some(cap) =
                limits.max_active.filter(|&cap| self.active_in_pool >= Some(cap.into()))
            {
                let cap = grouped(cap);
                return Some(Reason::Full.stops_all(format!(
                    "the cap of {cap} of its pool {pool} is full until someone leaves"
                )));
            }
            if limits.rate_per_minute == 0 {
                return Some(Reason::NoRate.stops_all(format!("the rate of its pool {pool} is 0")));
            }
        }
        (settings.rate() == 0 && available + offered == 0).then(|| {
            Reason::NoRate.stops_all("its rate is 0, and nobody has been admitted by hand")
        })
    }

    fn by_crowd(&self, findings: &[Finding]) -> Flow {
        let Stats { waiting, at_peak, slowed_since, effective_rate_per_minute, .. } = self.stats;
        let has = |concern| findings.iter().any(|finding| finding.code == concern);
        let rate = effective_rate_per_minute.unwrap_or(0);
        match (waiting, slowed_since) {
            (0, _) if has(Concern::NoRoutes) => {
                Reason::NotGuarding.says("Nobody queues here, because it guards no page.")
            }
            (0, _) if has(Concern::Outranked) && self.event.own_routes().len() == 1 => {
                Reason::NotGuarding.says(
                    "Nobody queues here, because an event with a higher priority guards its page.",
                )
            }
            (0, _) if has(Concern::NoCodes) => {
                Reason::NoCodes.stops_all("it asks for an access code and has none")
            }
            (0, _) if at_peak == Some(false) => Reason::NobodyWaiting
                .says("Everyone goes straight in, because the traffic is under its limits."),
            (0, _) => {
                Reason::NobodyWaiting.says("Nobody is waiting, so whoever joins goes in next.")
            }
            (_, Some(_)) => Reason::Slowed.says(format!(
                "People are getting in at only {} a minute, because the origin is slow or failing.",
                grouped(rate)
            )),
            _ if self.event.settings.rate() == 0 => {
                Reason::Moving.says("People are getting in as they are admitted by hand.")
            }
            _ if rate == 0 => {
                Reason::NoRate.stops_all("its pool has no place for it at the moment")
            }
            _ => Reason::Moving
                .says(format!("People are getting in at up to {} a minute.", grouped(rate))),
        }
    }
}
