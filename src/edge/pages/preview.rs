//! Waiting pages with made-up figures, for an operator to look at.

use super::waiting::WaitingPage;
use crate::engine::base::{
    Code, HOUR, Instant, MINUTE, Number, Place, Problem, Reference, Timestamp,
};
use crate::engine::protocol::Expiry;
use crate::engine::settings::{Closure, Event};
use crate::engine::standing::{Standing, Status};

pub const STATES: [&str; 20] = [
    "scheduled",
    "prequeue",
    "draw",
    "drawn",
    "ranked",
    "queued",
    "paused",
    "restock",
    "admitted",
    "soldOut",
    "closed",
    "expired",
    "moved",
    "challenge",
    "code",
    "invite",
    "refused",
    "limited",
    "cookies",
    "unavailable",
];

const NUMBER: Number = Number(4_821);

pub fn page(state: &str, event: &Event, now: Instant) -> Result<WaitingPage, Problem> {
    let refused = |code| WaitingPage::Refused { code, login: None, reference: None, retry: MINUTE };
    Ok(match state {
        "admitted" => WaitingPage::Admitted,
        "challenge" => WaitingPage::Challenge { retry: None },
        "code" => WaitingPage::CodeBox { code: Code::CodeRequired, retry: None },
        "invite" => refused(Code::InviteRequired),
        "refused" => refused(Code::Blocked),
        "limited" => refused(Code::TooManyJoins),
        "cookies" => WaitingPage::CookiesBlocked,
        "unavailable" => WaitingPage::Unavailable { has_session: false, retry: MINUTE },
        _ => {
            let unknown = || {
                Code::InvalidRequest.because(format!("state: must be one of {}", STATES.join(", ")))
            };
            WaitingPage::of_standing(standing(state, event, now).ok_or_else(unknown)?, None)
        }
    })
}

fn standing(state: &str, event: &Event, now: Instant) -> Option<Standing> {
    let reference = Some(Reference::of(event.generation, NUMBER));
    let of = |status| Standing { reference, paused: false, ..Standing::bare(status, event, now) };
    let opens_at =
        event.settings.opening().filter(|time| time.0 > now).or(Some(Timestamp(now + HOUR)));
    let early = |status| Standing { opens_at, ..of(status) };
    let (next_poll_ms, number) = (MINUTE, Some(NUMBER));
    let queued = |eta_ms| of(Status::Queued { position: 1_284, eta_ms, next_poll_ms });
    let closed = |reason| of(Status::Closed { reason, check_again_ms: MINUTE });
    let moving = queued(Some(7 * MINUTE));
    Some(match state {
        "scheduled" => Standing { reference: None, ..early(Status::Scheduled { next_poll_ms }) },
        "prequeue" => early(Status::Prequeue { next_poll_ms }),
        "draw" => {
            Standing { draw_at: opens_at, number, ..early(Status::Prequeue { next_poll_ms }) }
        }
        "drawn" => Standing { number, place: Some(Place(1_502)), ..moving },
        "ranked" => Standing { ranked: true, rank: Some(1_502), ..moving },
        "queued" => moving,
        "paused" => Standing { paused: true, ..queued(None) },
        "restock" => Standing { paused: true, stock: Some(0), ..queued(None) },
        "soldOut" => Standing { stock: Some(0), ..closed(Closure::SoldOut) },
        "closed" => closed(Closure::Ended),
        "expired" => of(Status::expired(Expiry::Late)),
        "moved" => of(Status::expired(Expiry::Moved)),
        _ => return None,
    })
}
