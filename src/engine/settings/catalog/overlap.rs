//! Keeps apart the routes of events that have one priority, since neither would come first.

use serde::Deserialize;

use crate::engine::base::ids::EventId;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::settings::routes::Pattern;

/// Each is compared with every other, so one check takes no more than this many routes, or events.
pub const MAX_CHECKED: usize = 5_000;

/// The routes that an event is about to be given.
#[derive(Debug, Deserialize)]
pub struct PlannedRoutes {
    id: EventId,
    #[serde(default)]
    priority: i32,
    routes: Vec<Pattern>,
}

/// Refuses events that overlap each other. A dry run compares each only with those that are live.
pub fn check_planned(events: &[PlannedRoutes]) -> Result<(), Problem> {
    if events.iter().map(|it| it.routes.len().max(1)).sum::<usize>() > MAX_CHECKED {
        let detail = format!("events: at most {MAX_CHECKED} routes can be checked at once");
        return Err(Code::InvalidRequest.because(detail));
    }
    for (index, event) in events.iter().enumerate() {
        for rival in events[..index].iter().filter(|it| it.priority == event.priority) {
            check_apart(&event.routes, &rival.routes, Some(&rival.id))
                .map_err(|it| it.code.because(format!("{}: {}", event.id, it.detail)))?;
        }
    }
    Ok(())
}

/// `rival` is the event whose routes are `theirs`, if the operator may know of it.
pub(super) fn check_apart(
    ours: &[Pattern],
    theirs: &[Pattern],
    rival: Option<&EventId>,
) -> Result<(), Problem> {
    for their_route in theirs {
        if let Some(route) = ours.iter().find(|it| it.overlaps(their_route)) {
            let other = match rival {
                Some(id) => format!("{} of the event {id}", their_route.as_str()),
                None => "a route of another event".into(),
            };
            return Err(Code::RoutesOverlap.because(format!(
                "routes: {} overlaps {other}, which has the same priority",
                route.as_str()
            )));
        }
    }
    Ok(())
}
