//! Gathers an isolate's figures from the gate, and says when the Room is due them. Any earlier call carries them.

use std::collections::{BTreeMap, VecDeque};

use crate::engine::base::{Code, Instant, Millis, SECOND};
use crate::engine::credentials::Visit;
use crate::engine::protocol::{Experience, Telemetry};
use crate::engine::settings::Pacing;

/// The longest delay for a new visit or an origin failure. A queue has to start within 3 seconds of a crowd, and pacing
/// has to lower the rate before many more visitors go in.
const URGENT: Millis = SECOND / 2;
const SOON: Millis = SECOND;
/// The Room's pacing counts on hearing of every response within this time.
const PACED: Millis = 3 * SECOND / 2;
const ROUTINE: Millis = 4 * SECOND;
/// How many renewals are remembered, so that a page's parallel requests with the same visit count as one renewal.
const RENEWALS_KEPT: usize = 64;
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

#[derive(Debug, Default)]
pub struct Reporter {
    telemetry: Telemetry,
    pub pacing: Option<Pacing>,
    due_at: Option<Instant>,
    /// When a request that is still running has promised to make the call.
    planned_at: Option<Instant>,
    /// Requests that the origin has yet to answer, and that have not been counted as slow.
    open: BTreeMap<u32, Forwarding>,
    last_id: u32,
    renewed: VecDeque<Visit>,
}

impl Reporter {
    pub fn note_refusal(&mut self, code: Code, now: Instant) {
        *self.telemetry.refusals.entry(code.name()).or_default() += 1;
        self.tell_by(now + SOON);
    }

    /// Notes that a visit has started, been renewed or ended.
    pub fn note_visit(&mut self, from: Option<Visit>, to: Option<Visit>, now: Instant) {
        if let Some(from) = from {
            if self.renewed.contains(&from) {
                return;
            }
            self.renewed.truncate(RENEWALS_KEPT - 1);
            self.renewed.push_front(from);
        }
        let [from, to] = [from, to].map(|visit| visit.map(|visit| visit.ends_at));
        self.telemetry.gate_mut().walk_ins.note(from, to);
        self.tell_by(now + if from.is_none() { URGENT } else { SOON });
    }

    pub fn note_forwarding(&mut self, visitor: Option<u32>, now: Instant) -> Forwarding {
        self.last_id = self.last_id.wrapping_add(1);
        // Spreads ids that come in order, so that the lowest are a fair sample.
        let visitor = visitor.map(|id| id.wrapping_mul(0x9E37_79B1));
        let forwarding = Forwarding { id: self.last_id, visitor, sent_at: now };
        if self.pacing.is_some() && visitor.is_some() && self.open.len() < MAX_OPEN {
            self.open.insert(forwarding.id, forwarding);
            self.tell_by(now + PACED);
        }
        forwarding
    }

    /// An origin that cannot be reached counts as one that answers 502.
    pub fn note_response(
        &mut self,
        Forwarding { id, visitor, sent_at }: Forwarding,
        status: u16,
        now: Instant,
    ) {
        self.telemetry.gate_mut().origin.add(status, now - sent_at);
        self.open.remove(&id);
        let Some(pacing) = self.pacing else { return self.tell_by(now + ROUTINE) };
        let (has_failed, sample) =
            (status >= 500 || status == 429, &mut self.telemetry.gate_mut().sample);
        sample.note_served(now, u32::from(!has_failed));
        if let Some(visitor) = visitor {
            let is_slow = now - sent_at > pacing.slow_ms;
            let (failed, slow) = (has_failed.into(), is_slow.into());
            sample.note_visitor(visitor, Experience { all: 1, failed, slow });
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

    /// Counts as slow the requests that are still unanswered, since an origin that hangs answers none.
    fn count_unanswered(&mut self, now: Instant) {
        let slow_ms = self.pacing.map_or(0, |pacing| pacing.slow_ms);
        for (_, unanswered) in self.open.extract_if(.., |_, open| now - open.sent_at > slow_ms) {
            if let Some(visitor) = unanswered.visitor {
                let slow = Experience { all: 1, failed: 0, slow: 1 };
                self.telemetry.gate_mut().sample.note_visitor(visitor, slow);
            }
        }
    }

    fn tell_by(&mut self, time: Instant) {
        self.due_at = Some(self.due_at.map_or(time, |at| at.min(time)));
    }
}
