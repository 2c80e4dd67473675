//! What tells a simulated visitor's requests from others': their network, and the token in their cookie.

use std::net::Ipv4Addr;

use crate::engine::base::{Browser, Millis, Network, Networks, Number, SECOND};
use crate::engine::protocol::{Op, Outcome, Sender, TokenCookie};
use crate::sim::scenario::{Action, Sabotage};
use crate::sim::visitors::Errand;
use crate::sim::world::{Happening, World};

/// The longest that another tab waits for its answer: half of `SETTLING`, less the clocks' skew.
const SLOWEST_TAB: Millis = 4 * SECOND;

pub fn network(number: u32) -> Network {
    Network::around(Ipv4Addr::from_bits(number << 8).into())
}

impl World<'_> {
    pub(super) fn networks_of(&self, id: u32) -> Networks {
        Networks([self.network_number(id).map(network).unwrap_or_default(), Network::default()])
    }

    pub(super) fn is_to_be_swept(&self, id: u32) -> bool {
        let sweeps = |number| {
            let is_sweep =
                |action: &Action| matches!(action, Action::Sweep(swept) if *swept == number);
            self.scenario.actions.iter().any(|(_, action)| is_sweep(action))
        };
        self.network_number(id).is_some_and(sweeps)
    }

    /// Sometimes has a visitor change network, now and then to one that they have been in.
    pub(super) fn roam(&mut self, id: u32) {
        if self.chance(self.scenario.faults.roaming) {
            self.visitor_mut(id).roamed_to = self.rng.u8(1..8);
        }
    }

    pub(super) fn roamed_to(&self, id: u32) -> Network {
        let roamed_to = Some(self.visitor(id).roamed_to.into()).filter(|index| *index > 0);
        roamed_to.map(network).unwrap_or_default()
    }

    pub(super) fn sender(&self, errand: Errand) -> Sender {
        let (browser, from) =
            (self.visitor(errand.visitor).browser, self.roamed_to(errand.visitor));
        let sender = Sender::of_token(browser, from, self.edge_time(errand.edge));
        let is_hasty = self.is_sabotaged(Sabotage::HastyTokens);
        Sender { is_settled: sender.is_settled || is_hasty, ..sender }
    }

    /// Sometimes has another tab send the same op at the same time.
    pub(super) fn ask_from_other_tab(&mut self, errand: Errand, op: &Op) {
        if matches!(op, Op::Renew(..)) && self.chance(self.scenario.faults.other_tabs) {
            let errand = Errand { from_other_tab: Some(self.now), ..errand };
            self.send(errand.edge, Some(errand), Some(op.clone()));
        }
    }

    /// Has the browser keep the token in an answer, and tells the checkers if it was refused one.
    pub(super) fn take_token(&mut self, errand: Errand, outcome: &Outcome) {
        let (id, number) = (errand.visitor, self.visitor(errand.visitor).ticket.number);
        self.checkers.saw_honest_answer(number, outcome);
        let Outcome::Admitted(admission) = outcome else { return };
        match errand.from_other_tab {
            _ if admission.token_cookie == TokenCookie::Keep => {}
            None => self.set_cookie(id, (number, admission.browser)),
            Some(sent_at) => {
                let delay = (sent_at + self.rng.u64(..SLOWEST_TAB)) - self.now;
                self.after(delay, Happening::SetCookie(id, Box::new((number, admission.browser))));
            }
        }
    }

    pub(super) fn set_cookie(&mut self, id: u32, (number, browser): (Number, Browser)) {
        let visitor = self.visitor_mut(id);
        if visitor.ticket.number == number {
            visitor.browser = browser;
        }
    }

    fn network_number(&self, id: u32) -> Option<u32> {
        let networks = &self.crowd(id).networks;
        Some(networks.start + id.checked_rem(networks.end - networks.start)?)
    }
}
