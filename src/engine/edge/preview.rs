//! Waiting pages with made-up figures, for an operator to look at.

use super::page::WaitingPage;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{HOUR, Instant, MINUTE, Timestamp};
use crate::engine::protocol::batch::Expiry;
use crate::engine::settings::event::Event;
use crate::engine::settings::state::Closure;
use crate::engine::standing::body::Standing;
use crate::engine::standing::status::Status;

pub const STATES: [&str; 6] = ["scheduled", "prequeue", "queued", "paused", "closed", "expired"];

pub fn page(state: &str, event: &Event, now: Instant) -> Result<WaitingPage, Problem> {
    let next_poll_ms = MINUTE;
    let status = match state {
        "scheduled" => Status::Scheduled { next_poll_ms },
        "prequeue" => Status::Prequeue { next_poll_ms },
        "queued" => Status::Queued { position: 1_284, eta_ms: Some(7 * MINUTE), next_poll_ms },
        "paused" => Status::Queued { position: 1_284, eta_ms: None, next_poll_ms },
        "closed" => Status::Closed { reason: Closure::Ended },
        "expired" => Status::Expired { reason: Expiry::Late },
        _ => {
            return Err(Code::InvalidRequest
                .because(format!("state: must be one of {}", STATES.join(", "))));
        }
    };
    let is_early = matches!(status, Status::Scheduled { .. } | Status::Prequeue { .. });
    let opens_at =
        event.settings.opens_at.filter(|time| time.0 > now).unwrap_or(Timestamp(now + HOUR));
    let standing = Standing {
        paused: state == "paused",
        opens_at: is_early.then_some(opens_at),
        ..Standing::bare(status, event, now)
    };
    Ok(WaitingPage::Standing { standing: Box::new(standing), rejoined: None })
}
