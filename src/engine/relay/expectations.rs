//! Which requests the origin is expected to answer quickly. Only those can show pacing that it is slow.
//!
//! Nothing in a long poll tells it from any other call that a script makes. So an isolate learns which routes are quick.

use std::collections::BTreeMap;

use crate::engine::base::{Instant, Millis};

/// A route is known to be quick after this many quick answers.
const PROOF: u32 = 10;
/// Each long wait before then adds this many, up to the second number. So a long poll proves nothing by often having news.
const PROOF_FOR_A_LONG_WAIT: u32 = 20;
const MOST_PROOF: u32 = 200;
/// Past this many routes, the one that is furthest from its proof is forgotten.
const MAX_ROUTES: usize = 256;

/// A page holds a long poll or two. A visitor who makes more calls than this, with no answer to anything, is being ignored.
const MOST_HELD: u8 = 3;
/// Past this many visitors who are waiting for an answer, some are forgotten.
const MAX_WAITING: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestKind {
    /// A person's load of a page, which no origin holds on purpose.
    Page,
    /// Any other small request, with a hash of its route.
    Call(u64),
    /// An upload, whose time depends on the sender's connection, or a request that asks to be held.
    Untimed,
}

#[derive(Debug, Default)]
pub struct Expectations {
    routes: BTreeMap<u64, Route>,
    /// How many calls each visitor has made since their last answer.
    unanswered: BTreeMap<u32, u8>,
}

#[derive(Clone, Copy, Debug)]
struct Route {
    first_used_at: Instant,
    /// How many more quick answers it needs.
    proof_needed: u32,
    /// Once it is set it stays, or an origin would be excused by staying slow.
    is_quick: bool,
}

impl Expectations {
    /// Notes a request, and returns whether it is expected to be quick. Any long wait is noticed within `probation`.
    pub fn note_request(
        &mut self,
        visitor: u32,
        kind: RequestKind,
        probation: Millis,
        now: Instant,
    ) -> bool {
        let RequestKind::Call(route) = kind else { return kind == RequestKind::Page };
        if self.unanswered.len() >= MAX_WAITING {
            self.unanswered.pop_last();
        }
        let unanswered = self.unanswered.entry(visitor).or_default();
        *unanswered = unanswered.saturating_add(1);
        let is_ignored = *unanswered > MOST_HELD;

        // A long poll often begins with a quick handshake, so the route has to stay quick for a while.
        let is_quick = self.routes.get_mut(&route).is_some_and(|route| {
            route.is_quick |= route.proof_needed == 0 && now - route.first_used_at > 2 * probation;
            route.is_quick
        });
        is_quick || is_ignored
    }

    pub fn note_answer(&mut self, visitor: u32) {
        self.unanswered.remove(&visitor);
    }

    /// Learns from how long a request took.
    pub fn note_time(&mut self, kind: RequestKind, took_long: bool, sent_at: Instant) {
        let RequestKind::Call(route) = kind else { return };
        if self.routes.len() >= MAX_ROUTES && !self.routes.contains_key(&route) {
            let doubt = |route: &Route| (!route.is_quick, route.proof_needed);
            let least_proven = self.routes.iter().max_by_key(|(_, route)| doubt(route));
            if let Some((&forgotten, _)) = least_proven {
                self.routes.remove(&forgotten);
            }
        }
        let new = Route { first_used_at: sent_at, proof_needed: PROOF, is_quick: false };
        let Route { proof_needed, .. } = self.routes.entry(route).or_insert(new);
        *proof_needed = if took_long {
            (*proof_needed + PROOF_FOR_A_LONG_WAIT).min(MOST_PROOF)
        } else {
            proof_needed.saturating_sub(1)
        };
    }
}
