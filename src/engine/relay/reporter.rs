//! Gathers an isolate's figures from the gate, and says when the Room is due them. Any earlier call carries them.

use std::collections::BTreeMap;

use super::expectations::{Expectations, RequestKind};
use crate::engine::base::{Code, Instant, Millis, SECOND};
use crate::engine::credentials::Visit;
use crate::engine::protocol::{Experience, Telemetry, VisitChange};
use crate::engine::settings::Pacing;

/// The longest delay for a new visit or an origin failure. A queue has to start within 3 seconds of a crowd, and pacing
/// has to lower the rate before many more visitors go in.
const URGENT: Millis = SECOND / 2;
const SOON: Millis = SECOND;
/// The Room's pacing counts on hearing of every response within this time.
const PACED: Millis = 3 * SECOND / 2;
const ROUTINE: Millis = 4 * SECOND;
/// More unanswered requests than an isolate can have open, so only cancelled ones could fill the list to here.
const MAX_OPEN: usize = 10_000;

/// A request that has gone to the origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forwarding {
    pub id: u32,
    /// `None` for a client that has shown no token or visit. Its responses are not part of pacing's sample of visitors.
    pub visitor: Option<u32>,
    pub sent_at: Instant,
}

/// A visitor's request that has not been counted yet.
#[derive(Clone, Copy, Debug)]
struct Open {
    visitor: u32,
    sent_at: Instant,
    kind: RequestKind,
    /// Whether a long wait for it would be the origin's fault.
    is_timed: bool,
}

#[derive(Debug, Default)]
pub struct Reporter {
    telemetry: Telemetry,
    pub pacing: Option<Pacing>,
    due_at: Option<Instant>,
    /// When a request that is still running has promised to make the call.
    planned_at: Option<Instant>,
    /// Requests that the origin has yet to answer, and that are not overdue.
    open: BTreeMap<u32, Open>,
    last_id: u32,
    expectations: Expectations,
}

impl Reporter {
    pub fn note_refusal(&mut self, code: Code, now: Instant) {
        *self.telemetry.refusals.entry(code.name()).or_default() += 1;
        self.tell_by(now + SOON);
    }

    /// Notes that a visit has started, been renewed or ended.
    pub fn note_visit(&mut self, from: Option<Visit>, to: Option<Visit>, now: Instant) {
        let (id, change) = match (from, to) {
            (None, Some(to)) => (to.id, VisitChange::Started { until: to.ends_at }),
            (Some(from), Some(to)) => {
                (to.id, VisitChange::Renewed { from: from.ends_at, until: to.ends_at })
            }
            (Some(from), None) => (from.id, VisitChange::Released { from: from.ends_at }),
            (None, None) => return,
        };
        self.telemetry.gate_mut().walk_ins.note(id, change);
        self.tell_by(now + if from.is_none() { URGENT } else { SOON });
    }

    pub fn note_forwarding(
        &mut self,
        visitor: Option<u32>,
        kind: RequestKind,
        now: Instant,
    ) -> Forwarding {
        self.last_id = self.last_id.wrapping_add(1);
        // Spreads ids that come in order, so that the lowest are a fair sample.
        let visitor = visitor.map(|id| id.wrapping_mul(0x9E37_79B1));
        if let Some((visitor, pacing)) = visitor.zip(self.pacing)
            && self.open.len() < MAX_OPEN
        {
            let is_timed =
                self.expectations.note_request(visitor, kind, pacing.slow_ms + PACED, now);
            self.open.insert(self.last_id, Open { visitor, sent_at: now, kind, is_timed });
            self.tell_by(now + PACED);
        }
        Forwarding { id: self.last_id, visitor, sent_at: now }
    }

    /// An origin that cannot be reached counts as one that answers 502.
    pub fn note_response(
        &mut self,
        Forwarding { id, visitor, sent_at }: Forwarding,
        status: u16,
        now: Instant,
    ) {
        self.telemetry.gate_mut().origin.add(status, now - sent_at);
        let open = self.open.remove(&id);
        let Some(pacing) = self.pacing else { return self.tell_by(now + ROUTINE) };
        let has_failed = status >= 500 || status == 429;
        if !has_failed {
            self.telemetry.gate_mut().sample.note_served(now);
        }
        if let Some(visitor) = visitor {
            self.expectations.note_answer(visitor);
        }
        match (open, visitor) {
            (Some(open), _) => self.count(open, now - sent_at > pacing.slow_ms, has_failed),
            // It was counted while it was unanswered, so only a failure is news.
            (None, Some(visitor)) if has_failed => {
                let failure = Experience { all: 1, failed: 1, slow: 0 };
                self.telemetry.gate_mut().sample.note_visitor(visitor, failure);
            }
            (None, _) => {}
        }
        self.tell_by(now + if has_failed { URGENT } else { PACED });
    }

    /// Whether there is news that no request has promised to report in time. A cancelled request's promise lapses.
    pub fn needs_plan(&self, now: Instant) -> bool {
        let is_planned = |due_at: Instant| {
            self.planned_at.is_some_and(|at| at <= due_at.max(now) && now < at + SECOND)
        };
        self.due_at.is_some_and(|due_at| !is_planned(due_at))
    }

    /// Gives this request the job of reporting, if nobody has it, and returns when it should call
    /// [`Self::take_if_due`].
    pub fn plan(&mut self, now: Instant) -> Option<Instant> {
        let at = self.due_at.filter(|_| self.needs_plan(now))?.max(now);
        Some(*self.planned_at.insert(at))
    }

    /// Returns the figures to send in a call of their own, if they are due and no other call has taken them.
    pub fn take_if_due(&mut self, now: Instant) -> Option<Telemetry> {
        self.planned_at.take_if(|at| *at <= now);
        self.due_at.filter(|at| *at <= now)?;
        Some(self.take(now)).filter(|news| !news.is_empty())
    }

    /// Returns all of the figures so far, for a call that is about to be sent.
    pub fn take(&mut self, now: Instant) -> Telemetry {
        self.count_unanswered(now);
        self.due_at = (!self.open.is_empty()).then(|| now + PACED);
        std::mem::take(&mut self.telemetry)
    }

    /// Counts the requests that have been unanswered for longer than `slowMs`, since an origin that hangs answers none.
    fn count_unanswered(&mut self, now: Instant) {
        let slow_ms = self.pacing.map_or(0, |pacing| pacing.slow_ms);
        let overdue =
            Vec::from_iter(self.open.extract_if(.., |_, open| now - open.sent_at > slow_ms));
        for (_, open) in overdue {
            self.count(open, true, false);
            if open.is_timed {
                self.telemetry.gate_mut().sample.note_unanswered(open.visitor, now);
            }
        }
    }

    /// Adds a request to its visitor's experience. One that took long is slow only if it was expected to be quick.
    fn count(&mut self, open: Open, took_long: bool, has_failed: bool) {
        self.expectations.note_time(open.kind, took_long, open.sent_at);
        let experience = Experience {
            all: 1,
            failed: has_failed.into(),
            slow: (took_long && open.is_timed).into(),
        };
        self.telemetry.gate_mut().sample.note_visitor(open.visitor, experience);
    }

    fn tell_by(&mut self, time: Instant) {
        self.due_at = Some(self.due_at.map_or(time, |at| at.min(time)));
    }
}
