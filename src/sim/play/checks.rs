//! What a join goes through before the Room: the check of its access code, and the bot check.
//!
//! Checks of codes travel by the engine's own links. The list and Turnstile's service are stood in for.

use std::ops::Range;

use super::calls::lost;
use crate::engine::base::{Claimant, Millis, Problem, SECOND};
use crate::engine::protocol::{AccessCode, CodeCheck, CodeId, CodeVerdict, GoodCode};
use crate::engine::relay::{Link, Tier};
use crate::engine::settings::Event;
use crate::sim::chance::index_below;
use crate::sim::network::{CheckPacket, EdgeCall, Packet, Verdicts};
use crate::sim::scenario::CodeHabit;
use crate::sim::visitors::Errand;
use crate::sim::world::World;

/// How long a visitor takes over a challenge, and Turnstile's service over their response.
const SOLVING: Range<Millis> = SECOND / 2..4 * SECOND;
const VERIFYING: Range<Millis> = 20..400;

impl World<'_> {
    /// Whether a join has passed the checks that its event has. If not, it goes on when the next one is over.
    pub(super) fn has_passed_checks(&mut self, errand: Errand, event: &Event) -> bool {
        let Errand { visitor: id, edge, .. } = errand;
        if event.settings.needs_code() || event.settings.turnstile.is_some() {
            self.show_page(id);
        }
        if event.settings.needs_code() && errand.code_uses.is_none() {
            let check = CodeCheck(self.code_of(id), None);
            match self.network.edges[edge].codes.push(errand, vec![check]) {
                Ok(()) => self.call_code_relay_if_due(edge),
                Err(_) => self.hear(errand, None),
            }
        } else if event.settings.turnstile.is_none() || errand.is_verified {
            return true;
        } else if self.crowd(id).uses_page
            && !std::mem::take(&mut self.visitor_mut(id).has_response)
        {
            // The page shows the challenge, and joins again with the response. That is good only once.
            self.visitor_mut(id).has_response = true;
            let solving = self.rng.u64(SOLVING);
            self.come_back(id, solving);
        } else {
            let verifying = self.rng.u64(VERIFYING);
            self.post_check(verifying, CheckPacket::FromTurnstile(errand));
        }
        false
    }

    /// Returns what the edge tells the Room of a join's code, once that has been checked.
    pub(super) fn good_code(&self, errand: Errand) -> Option<GoodCode> {
        let claimant = Some(Claimant(errand.visitor.into()));
        errand.code_uses.map(|uses| GoodCode {
            id: CodeId::of(self.code_of(errand.visitor).as_str()),
            uses,
            claimant,
        })
    }

    pub(super) fn deliver_check(&mut self, packet: CheckPacket) {
        match packet {
            CheckPacket::EdgeTimer(edge) => self.call_code_relay_if_due(edge),
            CheckPacket::ToRelay(relay, caller, checks) => {
                self.measures.current.code_relay_requests += 1;
                let node = &mut self.network.code_relays[relay];
                node.requests += 1;
                match node.link.push(caller, checks) {
                    Ok(()) => self.call_list_if_due(relay),
                    Err((caller, problem)) => self.answer_edge(caller, Err(problem.into())),
                }
            }
            CheckPacket::RelayTimer(relay) => self.call_list_if_due(relay),
            CheckPacket::ToList(relay, call, checks) => {
                self.measures.current.code_list_calls += 1;
                let verdicts = checks.iter().map(|CodeCheck(code, _)| look_up(code)).collect();
                let delay = self.latency(self.network.code_relays[relay].distance);
                self.post_check(delay, CheckPacket::FromList(relay, call, Ok(verdicts)));
            }
            CheckPacket::FromList(relay, call, verdicts) => {
                let link = &mut self.network.code_relays[relay].link;
                for (caller, verdicts) in link.land(call, verdicts, self.now) {
                    self.answer_edge(caller, verdicts);
                }
                self.call_list_if_due(relay);
            }
            CheckPacket::FromRelay((edge, call), verdicts) => {
                for (errand, own) in self.network.edges[edge].codes.land(call, verdicts, self.now) {
                    match own.ok().and_then(|mut own| own.pop()) {
                        Some(Ok((_, uses))) => {
                            self.serve(Errand { code_uses: Some(uses), ..errand })
                        }
                        Some(Err(_)) => self.give_up_on_code(errand.visitor),
                        None => self.hear(errand, None),
                    }
                }
                self.call_code_relay_if_due(edge);
            }
            CheckPacket::FromTurnstile(errand) if self.chance(self.scenario.faults.lost) => {
                self.hear(errand, None)
            }
            CheckPacket::FromTurnstile(errand) => {
                self.serve(Errand { is_verified: true, ..errand })
            }
        }
    }

    pub(super) fn give_up_on_code(&mut self, id: u32) {
        self.measures.refused_codes += 1;
        self.finish(id);
    }

    /// A good code ends in the number of its uses.
    fn code_of(&self, id: u32) -> AccessCode {
        let text = match self.crowd(id).code {
            CodeHabit::Own => format!("FAN{id}X1"),
            CodeHabit::Shared(uses) => format!("CLUB{}X{uses}", self.visitor(id).crowd),
            CodeHabit::Wrong => "GUESS".into(),
        };
        AccessCode::new(&text).expect("a valid code")
    }

    fn call_code_relay_if_due(&mut self, edge: usize) {
        let relays = self.network.code_relays.len();
        let node = &mut self.network.edges[edge];
        node.codes.relays = relays as u32;
        let Some((_, due)) = node.codes.next_call() else { return };
        if due > self.now {
            if std::mem::replace(&mut node.codes_wake_at, due) != due {
                self.post_check(due - self.now, CheckPacket::EdgeTimer(edge));
            }
            return;
        }
        let (checks, call) = node.codes.send(self.now);
        if self.chance(self.scenario.faults.lost) {
            self.post_check(
                Tier::Edge.timeout(),
                CheckPacket::FromRelay((edge, call), Err(lost())),
            );
        } else {
            let (delay, relay) = (self.edge_latency(edge), index_below(relays, &mut self.rng));
            self.post_check(delay, CheckPacket::ToRelay(relay, (edge, call), checks));
        }
        self.call_code_relay_if_due(edge);
    }

    fn call_list_if_due(&mut self, relay: usize) {
        let node = &mut self.network.code_relays[relay];
        let Some((_, due)) = node.link.next_call() else { return };
        if due > self.now {
            if std::mem::replace(&mut node.wakes_at, due) != due {
                self.post_check(due - self.now, CheckPacket::RelayTimer(relay));
            }
            return;
        }
        let ((checks, call), distance) = (node.link.send(self.now), node.distance);
        if self.chance(self.scenario.faults.lost) {
            self.post_check(Tier::Relay.timeout(), CheckPacket::FromList(relay, call, Err(lost())));
        } else {
            let delay = self.latency(distance);
            self.post_check(delay, CheckPacket::ToList(relay, call, checks));
        }
        self.call_list_if_due(relay);
    }

    fn answer_edge(&mut self, caller: EdgeCall, verdicts: Verdicts) {
        let delay = self.edge_latency(caller.0);
        self.post_check(delay, CheckPacket::FromRelay(caller, verdicts));
    }

    fn post_check(&mut self, delay: Millis, packet: CheckPacket) {
        self.post(delay, Packet::Check(packet));
    }
}

fn look_up(code: &AccessCode) -> CodeVerdict {
    let uses = code.as_str().rsplit_once('X').and_then(|(_, uses)| uses.parse().ok());
    uses.map(|uses| (CodeId::of(code.as_str()), uses)).ok_or_else(Problem::invalid_code)
}
