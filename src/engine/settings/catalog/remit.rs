//! What an operator who is limited to some events may change: nothing that reaches the rest of the site.

use std::collections::BTreeSet;

use super::state::Catalog;
use crate::engine::base::{Code, EventId, Problem};
use crate::engine::settings::event::listing::Event;
use crate::engine::settings::event::pacing::Queueing;
use crate::engine::settings::event::settings::Settings;
use crate::engine::settings::event::state::State;
use crate::engine::settings::routes::Pattern;

/// The events and routes to which a named token is limited.
#[derive(Clone, Copy, Debug)]
pub struct Remit<'a> {
    pub events: &'a BTreeSet<EventId>,
    /// Routes that the token may guard, besides those that its events were given.
    pub routes: &'a [Pattern],
}

impl Remit<'_> {
    /// Refuses a change that would reach beyond this remit.
    pub fn check(self, catalog: &Catalog, next: &Event) -> Result<(), Problem> {
        let blank = Settings::default();
        let stored = catalog.event(next.id.as_str()).ok();
        let own = stored.map(|event| event.own_settings()).unwrap_or_default();
        let next_own = next.own_settings();
        let (current, next) = (stored.map_or(&blank, |event| &event.settings), &next.settings);
        let fault = if next.trusted_proxy != current.trusted_proxy {
            "trustedProxy: holds for the whole site".into()
        } else if next.board.is_some() && next.board != current.board {
            "board: boards belong to the whole site".into()
        } else if (&next.pool, next.share()) != (&current.pool, current.share()) {
            "pool and share: they divide what belongs to other events too".into()
        } else if next.pool.is_some() && next_own.state == State::Off && own.state != State::Off {
            "state: off would let people in past the pool's limits".into()
        } else if let Some(route) = self.route_outside(catalog, &own, &next_own) {
            format!("routes: {} is outside the routes that were given to it", route.as_str())
        } else if let Some(route) = self.route_taken(catalog, current, next) {
            format!("routes: {} would be taken from another event", route.as_str())
        } else {
            return Ok(());
        };
        Code::Forbidden.refuse(format!("{fault}, and this token is limited to some events"))
    }

    fn route_outside<'a>(
        self,
        catalog: &Catalog,
        current: &Settings,
        next: &'a Settings,
    ) -> Option<&'a Pattern> {
        let own = self.events.iter().filter_map(|id| catalog.event(id.as_str()).ok());
        let given: Vec<_> = own.flat_map(|event| event.given_routes()).chain(self.routes).collect();
        let mut added = next.routes.iter().filter(|route| !current.routes.contains(route));
        added.find(|route| !given.iter().any(|allowed| allowed.contains(route)))
    }

    /// Finds a route on which `next` would newly outrank someone else's event, or be a lane beside it. `atPeak` events do not count, since they
    /// protect a whole site and are meant to be outranked.
    fn route_taken<'a>(
        self,
        catalog: &Catalog,
        current: &Settings,
        next: &'a Settings,
    ) -> Option<&'a Pattern> {
        let others = catalog.events().filter(|event| !self.events.contains(&event.id));
        let mut sales =
            others.map(|event| &event.settings).filter(|sale| sale.queueing == Queueing::Always);
        sales.find_map(|other| {
            let outranks =
                |own: &Settings, route| own.priority > other.priority && own.routes.contains(route);
            // A token of any lane opens its URL, whatever that lane's priority.
            let becomes_lane =
                |route| next.shares_pool_with(other) && !current.routes.contains(route);
            let mut taken = next.routes.iter().filter(|route| {
                (!outranks(current, route) && outranks(next, route)) || becomes_lane(route)
            });
            taken.find(|route| other.routes.iter().any(|theirs| route.overlaps(theirs)))
        })
    }
}

/// Returns what to store for [`Event::given_routes`] after a change. `remit` is `None` for an unlimited operator.
pub(super) fn given_routes(
    current: Option<&Event>,
    next: &Settings,
    remit: Option<Remit>,
) -> Option<Vec<Pattern>> {
    match current {
        Some(event) if event.own_routes() == next.routes => event.given_routes.clone(),
        _ => remit.map(|_| current.map(Event::given_routes).unwrap_or_default().into()),
    }
}
