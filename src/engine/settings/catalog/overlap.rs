//! Refuses overlapping routes in events of the same priority, since neither event would outrank the other.
//! The events of one pool may overlap, since a token of either will do.

use serde::Deserialize;

use crate::engine::base::{Code, EventId, PoolId, Problem};
use crate::engine::settings::routes::Pattern;

/// The most routes, or events, in one check. Each is compared with every other, so the cost is quadratic.
pub const MAX_CHECKED: usize = 5_000;

/// The routes that an event is about to be given.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PlannedRoutes {
    id: EventId,
    #[serde(default)]
    priority: i32,
    pool: Option<PoolId>,
    routes: Vec<Pattern>,
}

/// Refuses planned events that overlap each other. A dry run would not, as it compares one only with stored events.
pub fn check_planned(events: &[PlannedRoutes]) -> Result<(), Problem> {
    if events.iter().map(|event| event.routes.len().max(1)).sum::<usize>() > MAX_CHECKED {
        let detail = format!("events: at most {MAX_CHECKED} routes can be checked at once");
        return Code::InvalidRequest.refuse(detail);
    }
    for (index, event) in events.iter().enumerate() {
        let is_rival = |other: &&PlannedRoutes| {
            other.priority == event.priority && (event.pool.is_none() || other.pool != event.pool)
        };
        for rival in events[..index].iter().filter(is_rival) {
            check_apart(&event.routes, &rival.routes, Some(&rival.id))
                .map_err(|clash| clash.code.because(format!("{}: {}", event.id, clash.detail)))?;
        }
    }
    Ok(())
}

/// Refuses any overlap between `ours` and `theirs`. `rival` names their event, if the operator may know of it.
pub(super) fn check_apart(
    ours: &[Pattern],
    theirs: &[Pattern],
    rival: Option<&EventId>,
) -> Result<(), Problem> {
    for their_route in theirs {
        if let Some(route) = ours.iter().find(|route| route.overlaps(their_route)) {
            let other = match rival {
                Some(id) => format!("{} of the event {id}", their_route.as_str()),
                None => "a route of another event".into(),
            };
            return Code::RoutesOverlap.refuse(format!(
                "routes: {} overlaps {other}, which has the same priority",
                route.as_str()
            ));
        }
    }
    Ok(())
}
