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

#[derive(Clone, Debug)]
pub struct RouteIndex {
    /// Every event's routes, each with that event's priority and id.
    patterns: PatternIndex<(Reverse<i32>, EventId)>,
    pub proxies: Vec<(SecretDigest, TrustedProxy)>,
    /// The secrets of all events' `bypass.header`, by its name in lower case.
    pub bypass_headers: BTreeMap<String, Vec<SecretDigest>>,
    /// The events that overlap each event. Making a list compares every route, so each is made when first needed.
    overlaps: RefCell<BTreeMap<EventId, Vec<EventId>>>,
}

impl RouteIndex {
    pub fn of<'a>(events: impl Iterator<Item = &'a Rc<Event>>) -> Self {
        let (mut patterns, mut proxies, mut bypass_headers) =
            (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for Event { id, settings, .. } in events.map(Rc::as_ref) {
            let (proxy, owner) =
                (settings.trusted_proxy.clone(), (Reverse(settings.priority), id.clone()));
            proxies.extend(proxy.map(|proxy| (SecretDigest::new(&proxy.secret.0), proxy)));
            if let Some(header) = &settings.bypass.header {
                let secrets = bypass_headers.entry(header.name.to_ascii_lowercase()).or_default();
                secrets.push(SecretDigest::new(&header.secret.0));
            }
            patterns.extend(settings.routes.iter().map(|route| (route.clone(), owner.clone())));
        }
        let patterns = PatternIndex::of(patterns);
        Self { patterns, proxies, bypass_headers, overlaps: RefCell::default() }
    }

    /// The settings that the index is built from. It needs rebuilding only when they change.
    pub fn input(Event { settings, .. }: &Event) -> impl PartialEq {
        (&settings.routes, settings.priority, &settings.trusted_proxy, &settings.bypass.header)
    }

    /// Returns the other events in `all` that have a route which overlaps one of this event's.
    pub fn overlapping<'a>(
        &self,
        event: &Event,
        all: impl Iterator<Item = &'a Rc<Event>>,
    ) -> Vec<EventId> {
        let is_shared =
            |route: &Pattern| event.settings.routes.iter().any(|own| own.overlaps(route));
        let others =
            all.filter(|other| other.id != event.id && other.settings.routes.iter().any(is_shared));
        let find = || others.map(|other| other.id.clone()).collect();
        self.overlaps.borrow_mut().entry(event.id.clone()).or_insert_with(find).clone()
    }

    /// Returns each event that covers some reading of the request, with a pattern that does, highest priority first.
    /// Two can tie only if one matches through an alias, and then the one that names the path itself comes first.
    pub fn covering(&self, target: &Target) -> Vec<(&EventId, &Pattern, Coverage)> {
        let candidates = self.patterns.candidates(target);
        let covering = candidates
            .filter_map(|(route, owner)| Some((owner, route, target.coverage_by(route)?)));
        let mut found: Vec<_> = covering.collect();
        found.sort_by_key(|(owner, ..)| *owner);
        found.dedup_by(|next, kept| {
            let is_same_event = next.0 == kept.0;
            if is_same_event {
                kept.2 = kept.2.with(next.2);
            }
            is_same_event
        });
        found.sort_by_key(|((priority, _), _, coverage)| (*priority, !coverage.is_literal));
        found.into_iter().map(|((_, id), pattern, coverage)| (id, pattern, coverage)).collect()
    }
}
