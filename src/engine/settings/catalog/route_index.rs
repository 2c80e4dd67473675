//! What every request to the site needs of the catalog, kept ready: whose routes cover it, and which of its
//! headers hold secrets.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::engine::base::ids::EventId;
use crate::engine::base::secret::SecretDigest;
use crate::engine::settings::event::Event;
use crate::engine::settings::routes::{Coverage, Pattern, PatternIndex, Target};
use crate::engine::settings::site::TrustedProxy;

#[derive(Clone, Debug)]
pub struct RouteIndex {
    /// Each with its event's priority.
    patterns: PatternIndex<(Reverse<i32>, EventId)>,
    pub proxies: Vec<(SecretDigest, TrustedProxy)>,
    /// The secrets of all events' `bypass.header`, by its name in lower case.
    pub bypass_headers: BTreeMap<String, Vec<SecretDigest>>,
    /// Each list is worked out when first wanted, since that compares every route.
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
            patterns.extend(settings.routes.iter().map(|it| (it.clone(), owner.clone())));
        }
        Self {
            patterns: PatternIndex::of(patterns),
            proxies,
            bypass_headers,
            overlaps: RefCell::default(),
        }
    }

    /// What it takes from an event. While that stays the same, so does the index.
    pub fn input(Event { settings, .. }: &Event) -> impl PartialEq {
        (&settings.routes, settings.priority, &settings.trusted_proxy, &settings.bypass.header)
    }

    /// Which others of `all` have a route that overlaps one of the event's.
    pub fn overlapping<'a>(
        &self,
        event: &Event,
        all: impl Iterator<Item = &'a Rc<Event>>,
    ) -> Vec<EventId> {
        let is_shared =
            |route: &Pattern| event.settings.routes.iter().any(|own| own.overlaps(route));
        let others = all.filter(|it| it.id != event.id && it.settings.routes.iter().any(is_shared));
        let find = || others.map(|it| it.id.clone()).collect();
        self.overlaps.borrow_mut().entry(event.id.clone()).or_insert_with(find).clone()
    }

    /// Each event that covers some reading, highest first, with one of its patterns that does. Two of one priority can
    /// both do so only through an alias, and then the one that names the path itself comes first.
    pub fn covering(&self, target: &Target) -> Vec<(&EventId, &Pattern, Coverage)> {
        let candidates = self.patterns.candidates(target);
        let covering =
            candidates.filter_map(|(it, owner)| Some((owner, it, target.coverage_by(it)?)));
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
