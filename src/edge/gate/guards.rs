//! Which event guards a request, when the routes of several cover it.

use std::cmp::Reverse;
use std::net::IpAddr;
use std::rc::Rc;

use serde::Serialize;

use crate::edge::http::{Request, Requester};
use crate::engine::base::{Code, Instant, Problem, SecretDigest, Timestamp, seconds};
use crate::engine::credentials::Via;
use crate::engine::settings::routes::{Posted, Target};
use crate::engine::settings::{Catalog, Cover, Event, MAX_HOLD_SECONDS, Queueing, State};

/// The events whose tokens open a request's route.
#[derive(Clone, Debug, Default)]
pub struct Guards {
    /// The one that a visitor with no token has to queue for.
    pub current: Option<Rc<Event>>,
    /// The other events of its pool that guard it too, highest first.
    pub mates: Vec<Rc<Event>>,
    /// Those of `current` and its mates whose own routes cover it, best first. On a pool's route there are none.
    pub lanes: Vec<Rc<Event>>,
    /// The events of its pool that would guard it too, but are off or bypass it. Their sessions open it all the same.
    pub excused: Vec<Rc<Event>>,
    /// Those that guarded it until their `guardUntil`, and may still have live sessions.
    pub finished: Vec<Rc<Event>>,
    /// The others whose routes cover it, if it has a `current` guard. An order may have been placed under one of them.
    pub passed_over: Vec<Rc<Event>>,
    /// If it has no `current` guard: the event whose page it is all the same, and why that lets it through.
    pub open: Option<(Rc<Event>, Via)>,
}

/// Why an event whose routes cover a request does not guard it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Exemption {
    Off,
    NotYet,
    Finished,
    BypassRoute,
    BypassExtension,
    BypassHeader,
    BypassAddress,
    BypassCrawler,
}

impl Guards {
    /// Finds them from the request's URL and headers. See [`Self::may_depend_on_body`].
    pub fn of(catalog: &Catalog, request: &Request, now: Instant) -> Result<Self, Problem> {
        Self::with_body(catalog, request, without_parameters(request), now)
    }

    pub fn all(&self) -> impl Iterator<Item = &Rc<Event>> {
        self.finished.iter().chain(self.in_pool())
    }

    /// Returns the current guard and its mates.
    pub fn in_pool(&self) -> impl Iterator<Item = &Rc<Event>> {
        self.current.iter().chain(&self.mates)
    }

    /// Returns the lanes of one of these events, with that among them. On a pool's route, they are those of its own pages.
    pub fn lanes_of(&self, event: &Rc<Event>) -> Vec<Rc<Event>> {
        if self.lanes.iter().any(|lane| lane.id == event.id) {
            return self.lanes.clone();
        }
        let others = self.in_pool().filter(|it| it.id != event.id && it.shares_a_page_with(event));
        let mut lanes = Vec::from_iter(others.chain([event]).cloned());
        lanes.sort_by_key(|lane| Reverse(lane.settings.lane_rank()));
        lanes
    }

    /// Returns the guards for a visitor who has asked for this event by name. They keep only its mates, and the lanes
    /// that rank above or below it.
    pub fn around(self, named: &Rc<Event>) -> Self {
        let is_named = |event: &Rc<Event>| event.id == named.id;
        let pool = if self.in_pool().any(is_named) { self } else { Self::default() };
        let mates = pool.in_pool().filter(|event| !is_named(event)).cloned().collect();
        let mut lanes = pool.lanes_of(named);
        lanes.retain(|lane| {
            is_named(lane) || lane.settings.lane_rank() != named.settings.lane_rank()
        });
        Self { current: Some(named.clone()), mates, lanes, ..Self::default() }
    }

    /// Returns every event under which an order may have been placed on this route.
    pub fn covering(&self) -> impl Iterator<Item = &Rc<Event>> {
        self.all().chain(&self.passed_over)
    }

    /// Whether a parameter in the request's body could give it other guards than these.
    pub fn may_depend_on_body(&self, catalog: &Catalog, request: &Request, now: Instant) -> bool {
        let ids = |guards: &Self| {
            let open = guards.open.as_ref().map(|(event, _)| event.id.clone());
            (Vec::from_iter(guards.all().map(|event| event.id.clone())), open)
        };
        let at_worst = Self::with_body(catalog, request, Posted::Unread, now);
        !at_worst.is_ok_and(|worst| ids(&worst) == ids(self))
    }

    pub fn with_body(
        catalog: &Catalog,
        request: &Request,
        posted: Posted,
        now: Instant,
    ) -> Result<Self, Problem> {
        let target = Target::with_body(request.host(), request.path_and_query(), posted)
            .ok_or_else(ambiguous)?;
        if is_preflight(request) {
            return Ok(Self::default());
        }
        let covers = catalog.covering(&target);
        let guard_at = |time| guard(&covers, &target, request, time);
        // A finished event's tokens open only the routes that it was guarding when it finished.
        let guarded_to_its_end = |cover @ Cover { event, .. }: &&Cover| {
            let longest = seconds(event.settings.max_session_seconds + MAX_HOLD_SECONDS);
            let end =
                event.settings.guard_until.filter(|end| (end.0..end.0 + longest).contains(&now));
            let last_guard = end.and_then(|Timestamp(end)| guard_at(end.earlier_by(1)).ok()?);
            last_guard
                .is_some_and(|last| last.event.id == event.id || is_mate(cover, last, &target))
        };
        let highest = guard_at(now)?;
        let current = highest.map(|cover| cover.event);
        // Anyone could walk into a site that queued only at a peak, so having been there earns no place in a sale.
        let queues_always = |event: &Rc<Event>| event.settings.queueing == Queueing::Always;
        let hands_over =
            |event: &&Rc<Event>| queues_always(event) || !current.is_some_and(queues_always);
        let finished =
            covers.iter().filter(guarded_to_its_end).map(|cover| cover.event).filter(hands_over);
        let open = if current.is_none() { open_by(&covers, &target, request, now) } else { None };
        let mut guards = Self {
            current: current.cloned(),
            finished: finished.cloned().collect(),
            open,
            ..Self::default()
        };
        if let Some(highest) = highest {
            let mates = covers.iter().filter(|cover| is_mate(cover, highest, &target));
            mates.for_each(|mate| {
                guards.add_mate(mate, exemption(mate.event, &target, request, now))
            });
            guards.lanes.sort_by_key(|lane| Reverse(lane.settings.lane_rank()));
            let is_other = |event: &&Rc<Event>| guards.all().all(|guard| guard.id != event.id);
            guards.passed_over =
                covers.iter().map(|cover| cover.event).filter(is_other).cloned().collect();
        }
        Ok(guards)
    }

    fn add_mate(&mut self, &Cover { event, is_shared, .. }: &Cover, exemption: Option<Exemption>) {
        match exemption {
            None => {
                let is_current = self.current.as_ref().is_some_and(|it| it.id == event.id);
                self.mates.extend((!is_current).then(|| event.clone()));
                self.lanes.extend((!is_shared).then(|| event.clone()));
            }
            Some(Exemption::NotYet | Exemption::Finished) => {}
            Some(_) => self.excused.push(event.clone()),
        }
    }
}

/// Returns the highest event that is in force at `time`, and does not bypass the request.
fn guard<'a>(
    covers: &'a [Cover<'a>],
    target: &Target,
    request: &Request,
    time: Instant,
) -> Result<Option<&'a Cover<'a>>, Problem> {
    let mut guarding =
        covers.iter().filter(|cover| exemption(cover.event, target, request, time).is_none());
    let Some(highest) = guarding.next() else { return Ok(None) };
    for lower in guarding.filter(|lower| !is_mate(lower, highest, target)) {
        if highest.coverage.is_guess && lower.coverage.is_guess {
            return Code::BodyTooLarge.refuse(
                "several events guard this page by a parameter, and the form is too large or too \
                 unusual to tell which it is for",
            );
        } else if !target.is_settled(highest.coverage, lower.coverage) {
            return Err(ambiguous());
        }
    }
    Ok(Some(highest))
}

/// Whether an event is in the pool of the highest guard, and its token would open no reading of the request that is not
/// its own to open.
fn is_mate(cover: &Cover, highest: &Cover, target: &Target) -> bool {
    let is_same_page = || {
        let is_guess = cover.coverage.is_guess || highest.coverage.is_guess;
        let covers_as_much = target.is_settled(cover.coverage, highest.coverage)
            && target.is_settled(highest.coverage, cover.coverage);
        let is_by_same_route =
            cover.pattern == highest.pattern && cover.coverage == highest.coverage;
        is_by_same_route || (covers_as_much && !is_guess)
    };
    cover.event.settings.shares_pool_with(&highest.event.settings) && is_same_page()
}

/// Returns the event that would guard the request at another time, or from another sender. Of several, that is the one
/// whose sale is nearest, since the origin is most likely to know its id.
fn open_by(
    covers: &[Cover],
    target: &Target,
    request: &Request,
    now: Instant,
) -> Option<(Rc<Event>, Via)> {
    let events = covers.iter().map(|cover| cover.event);
    let events = events.filter(|event| exemption_of_page(event, target, request).is_none());
    let event = events.min_by_key(|event| {
        let settings = &event.settings;
        let until_start = settings.guard_from.map(|from| from.0 - now);
        let since_end = settings.guard_until.map(|until| now - until.0);
        (!settings.is_in_force(now), until_start.max(since_end).unwrap_or(0))
    })?;
    Some((event.clone(), if event.settings.is_in_force(now) { Via::Bypass } else { Via::Off }))
}

pub fn without_parameters(request: &Request) -> Posted<'static> {
    if request.is_write() { Posted::Parameters("") } else { Posted::Nothing }
}

pub fn exemption(
    event @ Event { settings, .. }: &Event,
    target: &Target,
    request: &Request,
    time: Instant,
) -> Option<Exemption> {
    let bypass = &settings.bypass;
    let is_listed =
        |address: IpAddr| bypass.cidrs.iter().any(|cidr| cidr.0.contains(&address.to_canonical()));
    let has_secret = bypass.header.as_ref().is_some_and(|header| {
        let digest = || SecretDigest::new(&header.secret.0);
        request.header(&header.name).is_some_and(|sent| digest().matches(&sent))
    });
    Some(if settings.state == State::Off {
        Exemption::Off
    } else if settings.guard_from.is_some_and(|from| time < from.0) {
        Exemption::NotYet
    } else if settings.is_finished(time) {
        Exemption::Finished
    } else if let Some(exemption) = exemption_of_page(event, target, request) {
        exemption
    } else if has_secret {
        Exemption::BypassHeader
    } else if !bypass.cidrs.is_empty() && request.address().is_some_and(is_listed) {
        Exemption::BypassAddress
    } else if bypass.verified_bots && !request.is_write() && request.is_verified_crawler() {
        Exemption::BypassCrawler
    } else {
        return None;
    })
}

/// Returns why the event never guards this page, whoever asks for it.
fn exemption_of_page(
    Event { settings, .. }: &Event,
    target: &Target,
    request: &Request,
) -> Option<Exemption> {
    let bypass = &settings.bypass;
    if target.is_bypassed(&settings.routes, &bypass.routes) {
        return Some(Exemption::BypassRoute);
    }
    let is_file = target.is_always_a_file(|ending| bypass.has_extension(ending));
    (is_file && Requester::may_want_file(request)).then_some(Exemption::BypassExtension)
}

fn is_preflight(request: &Request) -> bool {
    request.method() == "OPTIONS"
        && request.header("origin").is_some()
        && request.header("access-control-request-method").is_some()
}

fn ambiguous() -> Problem {
    Code::AmbiguousPath.because("servers would disagree on what this path means")
}
