//! Tokens for an event that is `off` or finished. A site that the Worker does not front lets in nobody without one.
//!
//! They have no place and no session in the Room, so they can be had whatever state that is in. Their `via` is `off`.

use fastrand::Rng;

use crate::engine::base::ids::{Browser, Generation, Place, Subject};
use crate::engine::base::time::Instant;
use crate::engine::credentials::token::{Claims, Via};
use crate::engine::protocol::batch::Admission;
use crate::engine::protocol::sender::Handover;
use crate::engine::settings::catalog::Catalog;
use crate::engine::settings::event::Event;

/// Real generations follow the clock in milliseconds, and are all above this. So no `sid` is repeated,
/// and once the event is on again the gate takes these for tokens from before a reset.
const GENERATIONS: u64 = 1 << 36;

/// Whether anyone may have one. An origin accepts two events' tokens across a handover, so nobody may while
/// another event guards this one's routes.
pub fn is_open(event: &Event, catalog: &Catalog, now: Instant) -> bool {
    event.settings.has_stood_down(now)
        && !catalog.overlapping(event).any(|other| other.settings.is_in_force(now))
}

/// The claims of a new token, or of the next for a visitor who has one.
pub fn claims(
    event: &Event,
    last: Option<&Claims>,
    member: Option<&Subject>,
    now: Instant,
    rng: &mut Rng,
) -> Claims {
    let new = || (Generation(rng.u64(..GENERATIONS)), Place(rng.u32(1..)));
    let (generation, place) =
        last.filter(|it| gave(it)).map(|it| (it.sid.generation, it.sid.place)).unwrap_or_else(new);
    let expires_at = now + event.settings.token_life();
    let admission = Admission {
        place,
        issued_at: now,
        expires_at,
        pushed: false,
        browser: Browser::default(),
        handover: Handover::Usual,
    };
    let member = member.map(Subject::as_str).or(last.and_then(Claims::member));
    Claims { via: Via::Off, ..Claims::new(&event.id, generation, &admission, member) }
}

/// Whether the token is one of these. Those of 0.1.0 have no `via` to tell by.
pub fn gave(claims: &Claims) -> bool {
    claims.sid.generation.0 < GENERATIONS
}
