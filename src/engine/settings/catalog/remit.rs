//! What an operator who is limited to some events may change: nothing that reaches the rest of the site.

use std::collections::BTreeSet;

use super::state::Catalog;
use crate::engine::base::ids::EventId;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::settings::event::Event;
use crate::engine::settings::event_settings::Settings;
use crate::engine::settings::pacing::Queueing;
use crate::engine::settings::routes::Pattern;

/// What a limited token was given.
#[derive(Clone, Copy, Debug)]
pub struct Remit<'a> {
    pub events: &'a BTreeSet<EventId>,
    /// It may guard these, and those that its events were given.
    pub routes: &'a [Pattern],
}

impl Remit<'_> {
    /// Refuses a change that would reach beyond it.
    pub(super) fn check(self, catalog: &Catalog, next: &Event) -> Result<(), Problem> {
        let blank = Settings::default();
        let current = catalog.event(next.id.as_str()).map_or(&blank, |it| &it.settings);
        let next = &next.settings;
        let fault = if next.trusted_proxy != current.trusted_proxy {
            "trustedProxy: holds for the whole site".into()
        } else if next.board.is_some() && next.board != current.board {
            "board: boards belong to the whole site".into()
        } else if let Some(route) = self.route_outside(catalog, current, next) {
            format!("routes: {} is outside the routes that were given to it", route.as_str())
        } else if let Some(route) = self.route_taken(catalog, current, next) {
            format!("routes: {} would be taken from another event", route.as_str())
        } else {
            return Ok(());
        };
        Err(Code::Forbidden.because(format!("{fault}, and this token is limited to some events")))
    }

    fn route_outside<'a>(
        self,
        catalog: &Catalog,
        current: &Settings,
        next: &'a Settings,
    ) -> Option<&'a Pattern> {
        let own = self.events.iter().filter_map(|id| catalog.event(id.as_str()).ok());
        let given: Vec<_> = own.flat_map(|it| it.given_routes()).chain(self.routes).collect();
        let mut added = next.routes.iter().filter(|it| !current.routes.contains(it));
        added.find(|route| !given.iter().any(|it| it.contains(route)))
    }

    /// Protection for a whole site is there to be outranked, so only other sales count.
    fn route_taken<'a>(
        self,
        catalog: &Catalog,
        current: &Settings,
        next: &'a Settings,
    ) -> Option<&'a Pattern> {
        let others = catalog.events().filter(|it| !self.events.contains(&it.id));
        let mut sales = others.map(|it| &it.settings).filter(|it| it.queueing == Queueing::Always);
        sales.find_map(|other| {
            let outranks =
                |it: &Settings, route| it.priority > other.priority && it.routes.contains(route);
            let mut taken =
                next.routes.iter().filter(|it| !outranks(current, it) && outranks(next, it));
            taken.find(|it| other.routes.iter().any(|theirs| it.overlaps(theirs)))
        })
    }
}

/// What [`Event::given_routes`] is to remember after a change by someone with this remit.
pub(super) fn given_routes(
    current: Option<&Event>,
    next: &Settings,
    remit: Option<Remit>,
) -> Option<Vec<Pattern>> {
    match current {
        Some(event) if event.settings.routes == next.routes => event.given_routes.clone(),
        _ => remit.map(|_| current.map(Event::given_routes).unwrap_or_default().into()),
    }
}
