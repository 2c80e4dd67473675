//! Keeps each place on one device. A visitor may move it to another, but copies of its session die.
//!
//! A session *rotates* when each renewal replaces its token, as `token_chain` describes. Under `oneBrowser`
//! every session does. Otherwise a session starts to rotate when it is heard from a second network, and a
//! request from the network where it was last heard is never taken for a copy.

use super::{Moment, Room};
use crate::engine::base::{Browser, Claimant, Instant, Network, Place, TicketId};
use crate::engine::protocol::{
    Account, Admission, Expiry, Op, Outcome, Refusal, Sender, TokenCookie,
};
use crate::engine::room::devices::moves::Move;
use crate::engine::room::devices::token_chain::{Suspicion, Verdict};
use crate::engine::room::door::admissions::Session;
use crate::engine::settings::CHAINED_TOKEN_LIFE;

impl Room {
    /// Moves a place to the device that has opened its link. A link works once, but the browser that used
    /// it gets the same answer again, in case the first was lost.
    pub(super) fn move_place(&mut self, from: TicketId, by: Claimant, at: &Moment) -> Outcome {
        // A ticket that has moved on is dealt with below, so this asks about its place's latest ticket.
        let place = match self.account(TicketId { moves: u8::MAX, ..from }) {
            (Account::Expired(reason), _) => return Outcome::Expired(reason),
            (Account::Swept, _) => return Outcome::Swept(None),
            (_, place) => place,
        };
        let times = from.moves.saturating_add(1);
        match self.moves.latest(place) {
            Some(last) if last.times == times && last.by == by => {}
            Some(last) if last.times != from.moves => {
                return Outcome::Refused(Refusal::LinkUsed);
            }
            _ if self.moves.try_add(place, Move { number: from.number, times, by, at: at.now }) => {
                if let Some(session) = self.door.session(place) {
                    self.door.set_chain(place, session.chain.restarted(), Network::default());
                }
            }
            _ => return Outcome::Refused(Refusal::TooManyMoves),
        }
        Outcome::Returned(TicketId { lost_rank: from.lost_rank, ..self.ticket_of(from.number) })
    }

    /// Refuses a sender whose token has been replaced. Returns `None` if the sender may go on.
    pub(super) fn refuse_copy(
        &mut self,
        sender: Sender,
        op: &Op,
        place: Place,
        session: Session,
        at: &Moment,
    ) -> Option<Outcome> {
        let is_at_home = sender.from.is_known() && sender.from == session.network;
        let may_be_copy = at.settings().one_browser || (session.chain.has_begun() && !is_at_home);
        // Any copy may leave, so that a purchase by one of them ends the session for all.
        if !may_be_copy || matches!(op, Op::Leave(..)) {
            return None;
        }
        match session.chain.check(sender.browser, session.started_at, at.now) {
            Verdict::Live => None,
            // A held connection shows no token, so it cannot prove that there is a copy.
            Verdict::Dead if !matches!(op, Op::Push(..)) => {
                self.door.set_chain(place, session.chain.forked(), session.network);
                Some(Outcome::Expired(Expiry::Forked))
            }
            _ => Some(Outcome::Refused(Refusal::TokenReplaced)),
        }
    }

    /// Ties the session to the browser that sent this op, and says which token that browser gets next. A
    /// check changes nothing, since it may come from the origin.
    pub(super) fn tie_to_browser(
        &mut self,
        op: &Op,
        mut admission: Admission,
        at: &Moment,
    ) -> Admission {
        let sender = op.sender();
        let session = self.door.session(admission.place).filter(|_| !matches!(op, Op::Check(..)));
        let Some(Session { mut chain, network: last_network, started_at, .. }) = session else {
            return Admission { browser: sender.browser, ..admission };
        };
        let network = if sender.from.is_known() { sender.from } else { last_network };
        let suspicion = if at.settings().one_browser {
            Suspicion::Always
        } else if last_network.is_known() && network != last_network {
            Suspicion::OtherNetwork
        } else {
            Suspicion::None
        };
        let (browser, token_cookie) = if suspicion != Suspicion::None || chain.has_begun() {
            chain.advance(sender, suspicion, started_at, at.now)
        } else {
            (sender.browser, TokenCookie::Set)
        };
        self.door.set_chain(admission.place, chain, network);

        // Only `oneBrowser` shortens the token itself. Otherwise the gate renews a rotating token early, so
        // that the origin notices nothing when a visitor changes network.
        if suspicion == Suspicion::Always {
            let life_until = Instant::from_unix(browser.made_at.unix()) + CHAINED_TOKEN_LIFE;
            admission.expires_at = admission.expires_at.min(life_until);
        }
        Admission { browser: Browser { network, ..browser }, token_cookie, ..admission }
    }
}
