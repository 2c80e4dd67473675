//! Whether an op comes from the browser that has the place, and which token that browser gets next.
//!
//! A session *rotates* when each renewal replaces its token (see [`TokenChain`]). Under `oneBrowser` all do.
//! Otherwise one starts to when it is heard from a second network, and whoever is in the network that it was last
//! heard from is never taken for a copy.
//!
//! [`TokenChain`]: super::token_chain::TokenChain

use super::admissions::{PlaceState, Session};
use super::moment::Moment;
use super::state::Room;
use super::token_chain::{Suspicion, TokenStanding};
use crate::engine::base::ids::{Browser, Place};
use crate::engine::base::time::Instant;
use crate::engine::protocol::batch::{Admission, Expiry, Op, Outcome, Refusal};
use crate::engine::protocol::sender::{Handover, Sender};
use crate::engine::settings::limits::CHAINED_TOKEN_LIFE;

impl Room {
    /// The answer to a sender who may not have what their op asks for. `None` if they may.
    pub(super) fn object_to(&mut self, sender: Sender, op: &Op, at: &Moment) -> Option<Outcome> {
        let place = self.place_in(op)?;
        if self.has_moved_from(place, sender.browser) {
            return Some(Outcome::Expired(Expiry::Moved));
        }
        let Some(PlaceState::Session(session)) = self.state_of(place) else {
            return sender.is_swept.then(|| {
                self.door.turn_away(place, &mut self.queue, at);
                Outcome::Expired(Expiry::Blocked)
            });
        };
        let is_at_home = sender.from.is_known() && sender.from == session.network;
        let may_be_copy = at.settings().one_browser || (session.chain.has_begun() && !is_at_home);
        // An order that any copy has placed ends the session for all.
        if !may_be_copy || matches!(op, Op::Leave(..)) {
            return None;
        }
        match session.chain.judge(sender.browser, session.started_at, at.now) {
            TokenStanding::Live => None,
            // A held connection shows no token, so it proves no copy either.
            _ if matches!(op, Op::Push(..)) => Some(Outcome::Refused(Refusal::TokenReplaced)),
            TokenStanding::JustReplaced => Some(Outcome::Refused(Refusal::TokenReplaced)),
            TokenStanding::Dead => {
                self.door.set_holder(place, session.chain.forked(), session.network);
                Some(Outcome::Expired(Expiry::Forked))
            }
        }
    }

    /// Ties an admission to the browser that sent the op. A check changes nothing, since an origin may ask for one.
    pub(super) fn address_to(
        &mut self,
        sender: Sender,
        op: &Op,
        admission: Admission,
        at: &Moment,
    ) -> Admission {
        let session = self.state_of(admission.place).filter(|_| !matches!(op, Op::Check(..)));
        let Some(PlaceState::Session(Session { mut chain, network: last, started_at, .. })) =
            session
        else {
            return Admission { browser: sender.browser, ..admission };
        };
        let network = if sender.from.is_known() { sender.from } else { last };
        let suspicion = if at.settings().one_browser {
            Suspicion::Always
        } else if last.is_known() && network != last {
            Suspicion::OtherNetwork
        } else {
            Suspicion::None
        };
        let (browser, handover) = if suspicion != Suspicion::None || chain.has_begun() {
            chain.advance(sender, suspicion, started_at, at.now)
        } else {
            (sender.browser, Handover::Usual)
        };
        self.door.set_holder(admission.place, chain, network);

        // Otherwise only the gate cuts a chained token short, so that no origin notices a change of network.
        let life_until = Instant::from_unix(browser.made_at.unix()) + CHAINED_TOKEN_LIFE;
        let expires_at = match suspicion {
            Suspicion::Always => admission.expires_at.min(life_until),
            _ => admission.expires_at,
        };
        Admission { browser: Browser { network, ..browser }, handover, expires_at, ..admission }
    }

    fn place_in(&self, op: &Op) -> Option<Place> {
        match *op {
            Op::Poll(generation, number) | Op::Push(generation, number) => {
                self.place_of(generation, number).ok()
            }
            Op::Renew(generation, place)
            | Op::Check(generation, place)
            | Op::Leave(generation, place) => {
                (generation == self.event.generation).then_some(place)
            }
            _ => None,
        }
    }
}
