//! What every request to the site needs of the catalog, kept ready: whose routes cover it, and which of its
//! headers hold secrets.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::engine::base::{EventId, SecretDigest};
use crate::engine::settings::event::listing::Event;
use crate::engine::settings::event::site::TrustedProxy;
use crate::engine::settings::routes::{Coverage, Pattern, PatternIndex, Target};

type Events = BTreeMap<EventId, Rc<Event>>;

/// An event's position in [`RouteIndex::ids`].
type Position = u16;

/// An event whose routes cover a request, with one of its patterns that matches.
pub struct Cover<'a> {
    pub event: &'a Rc<Event>,
    pub pattern: &'a Pattern,
    pub coverage: Coverage,
    /// Whether only the routes of its pool do.
    pub is_shared: bool,
}

/// It refers to events and routes by their positions, so that it takes little memory beside them.
#[derive(Clone, Debug)]
pub struct RouteIndex {
    ids: Vec<EventId>,
    /// Every route, by its event and its own position in that event's `routes`.
    patterns: PatternIndex<(Position, u16)>,
    pub proxies: Vec<(SecretDigest, TrustedProxy)>,
    /// The secrets of all events' `bypass.header`, by its name in lower case.
    pub bypass_headers: BTreeMap<String, Vec<SecretDigest>>,
    /// The events that overlap each event. Making a list compares every route, so each is made when first needed.
    overlaps: RefCell<BTreeMap<EventId, Vec<Position>>>,
}

impl RouteIndex {
    pub fn of(events: &Events) -> Self {
        let (mut patterns, mut proxies, mut bypass_headers) =
            (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (position, Event { settings, .. }) in (0..).zip(events.values().map(Rc::as_ref)) {
            let proxy = settings.trusted_proxy.clone();
            proxies.extend(proxy.map(|proxy| (SecretDigest::new(&proxy.secret.0), proxy)));
            if let Some(header) = &settings.bypass.header {
                let secrets = bypass_headers.entry(header.name.to_ascii_lowercase()).or_default();
                secrets.push(SecretDigest::new(&header.secret.0));
            }
            patterns.extend(settings.routes.iter().zip((0..).map(|route| (position, route))));
        }
        let (ids, patterns) = (events.keys().cloned().collect(), PatternIndex::of(&patterns));
        Self { ids, patterns, proxies, bypass_headers, overlaps: RefCell::default() }
    }

    /// The settings that the index is built from. It needs rebuilding only when they change.
    pub fn input(Event { settings, .. }: &Event) -> impl PartialEq {
        (&settings.routes, &settings.trusted_proxy, &settings.bypass.header)
    }

    /// Returns the other events that have a route which overlaps one of this event's.
    pub fn overlapping<'a>(&self, event: &Event, events: &'a Events) -> Vec<&'a Rc<Event>> {
        let is_shared =
            |route: &Pattern| event.settings.routes.iter().any(|own| own.overlaps(route));
        let others = (0..).zip(events.values()).filter(|(_, other)| {
            other.id != event.id && other.settings.routes.iter().any(is_shared)
        });
        let find = || others.map(|(position, _)| position).collect();
        let mut known = self.overlaps.borrow_mut();
        let positions = known.entry(event.id.clone()).or_insert_with(find);
        positions.iter().filter_map(|&position| self.event(position, events)).collect()
    }

    /// Returns each event that covers some reading of the request, with a pattern that does, highest priority first.
    /// Outside a pool, two can tie only if one matches through an alias. The one that names the path itself comes first.
    pub fn covering<'a>(&self, target: &Target, events: &'a Events) -> Vec<Cover<'a>> {
        let mut found: Vec<Cover> = Vec::new();
        for (position, route) in self.patterns.candidates(target) {
            let Some(event) = self.event(position, events) else { continue };
            let Some(pattern) = event.settings.routes.get(usize::from(route)) else { continue };
            let Some(coverage) = target.coverage_by(pattern) else { continue };
            let is_shared = usize::from(route) >= event.own_routes().len();
            match found.binary_search_by_key(&&event.id, |cover| &cover.event.id) {
                Ok(at) => {
                    found[at].coverage = found[at].coverage.with(coverage);
                    found[at].is_shared &= is_shared;
                }
                Err(at) => found.insert(at, Cover { event, pattern, coverage, is_shared }),
            }
        }
        found.sort_by_key(|cover| {
            (Reverse(cover.event.settings.priority), !cover.coverage.is_literal)
        });
        found
    }

    fn event<'a>(&self, position: Position, events: &'a Events) -> Option<&'a Rc<Event>> {
        events.get(self.ids.get(usize::from(position))?)
    }
}
