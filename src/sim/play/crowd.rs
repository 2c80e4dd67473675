//! How each visitor behaves.

use crate::engine::base::{Browser, MINUTE, Millis, Place, Revision, SECOND, TicketId};
use crate::engine::protocol::{Expiry, Outcome, Snapshot, backoff};
use crate::engine::settings::CHAINED_TOKEN_LIFE;
use crate::engine::standing::{Draft, Status};
use crate::sim::data_centres::Kept;
use crate::sim::scenario::{Crowd, Habit, START, Sabotage};
use crate::sim::visitors::{Errand, LAG, NEVER, Progress, SimulatedVisitor, is_near};
use crate::sim::world::{Happening, World};

impl World<'_> {
    pub(super) fn schedule_arrivals(&mut self) {
        for (id, visitor) in (0..).zip(&self.visitors.all) {
            self.agenda.push(visitor.arrives_at, Happening::Visit(id));
        }
    }

    pub(super) fn visit(&mut self, id: u32) {
        let &SimulatedVisitor { progress, leaves_at, .. } = self.visitor(id);
        let is_leaving = self.now >= leaves_at;
        match progress {
            Progress::Done => return,
            Progress::Waiting if is_leaving => return self.finish(id),
            Progress::Inside if is_leaving && !self.chance(self.crowd(id).check_out) => {
                return self.linger(id);
            }
            Progress::Joining => self.measures.current.joins += 1,
            Progress::Waiting | Progress::Lingering => self.measures.current.polls += 1,
            Progress::Inside => self.measures.current.session_requests += 1,
        }
        self.roam(id);
        let edge = self.some_edge(id as usize % self.scenario.data_centres);
        let errand = Errand { visitor: id, edge, ..Errand::default() };
        if self.has_copy(Kept::Catalog, errand) {
            self.serve(errand);
        }
    }

    /// Has a visitor follow the gate's redirect to `enter`, which proves that they keep cookies. A crawler leaves.
    pub(super) fn follow_redirect(&mut self, id: u32) {
        if self.crowd(id).habit == Habit::Crawler {
            return self.finish(id);
        }
        self.visitor_mut(id).is_proven = true;
        self.come_back_soon(id, 0);
    }

    pub(super) fn take_ticket(&mut self, id: u32, ticket: TicketId, outcome: &Outcome) {
        let must_wait = matches!(outcome, Outcome::Joined(_) | Outcome::JoinedWithoutRank(..));
        let (place, habit) = (self.machine.placing.place_of(ticket.number), self.crowd(id).habit);
        let visitor = self.visitor_mut(id);
        (visitor.progress, visitor.ticket, visitor.place) = (Progress::Waiting, ticket, place);
        (visitor.last_seen, visitor.browser) = ((Revision(0), u32::MAX), Browser::default());
        self.measures.saw_the_page += u32::from(must_wait && habit != Habit::Script);
        // Someone who is given their ticket again lost the first answer, and so has missed their first poll.
        let is_late = matches!(outcome, Outcome::Returned(_));
        let is_covered =
            matches!(habit, Habit::Prompt | Habit::Eager) && !is_late && !self.is_to_be_swept(id);
        if let Some(place) = self.current_place(id) {
            self.checkers.saw_ticket(place, must_wait, is_covered);
        }
    }

    /// Gives the visitor a standing, or with `None` an error.
    pub(super) fn hear(&mut self, errand: Errand, answer: Option<Draft>) {
        let (id, now) = (errand.visitor, self.now);
        if now < self.centre_of(errand.edge).flaky_until {
            self.excuse_visitor(id);
        }
        let Some(Draft { status, snapshot }) = answer else {
            self.measures.current.failures += 1;
            return self.back_off(id);
        };
        self.visitor_mut(id).failing_since = None;
        if !matches!(status, Status::Admitted(_)) {
            self.show_page(id);
        }
        match status {
            _ if self.visitor(id).progress == Progress::Lingering => self.finish(id),
            Status::Queued { position, eta_ms, next_poll_ms } => {
                self.note_standing(id, snapshot.revision, position, eta_ms);
                if next_poll_ms > 0 && is_near(position, eta_ms) && self.holds_connections(id) {
                    self.connect(id, snapshot.revision);
                } else {
                    self.sleep(id, next_poll_ms, &snapshot);
                }
            }
            Status::Scheduled { next_poll_ms } => self.come_back(id, next_poll_ms),
            Status::Prequeue { next_poll_ms } => self.sleep(id, next_poll_ms, &snapshot),
            Status::Admitted(_) => self.go_in(id),
            Status::Expired { reason, .. } => self.expire(id, reason),
            Status::Closed { .. } => self.finish(id),
        }
    }

    /// Counts a visitor's first sight of the built-in page. Their browser keeps its files from then on.
    pub(super) fn show_page(&mut self, id: u32) {
        if self.crowd(id).uses_page && !std::mem::replace(&mut self.visitor_mut(id).has_page, true)
        {
            self.measures.current.first_pages += 1;
        }
    }

    pub(super) fn note_standing(
        &mut self,
        id: u32,
        revision: Revision,
        position: u32,
        eta: Option<Millis>,
    ) {
        let is_current = self.current_place(id).is_some();
        let visitor = &mut self.visitors.all[id as usize];
        if is_current && revision >= visitor.last_seen.0 {
            self.checkers.saw_position(visitor.place, visitor.last_seen.1, position);
            visitor.last_seen = (revision, position);
        }
        visitor.polls = visitor.polls.saturating_add(1);
        if let Some(eta) = eta.filter(|_| self.rng.u16(..visitor.polls) == 0) {
            visitor.eta = (self.now, eta);
        }
    }

    fn holds_connections(&self, id: u32) -> bool {
        let &Crowd { uses_page, habit, .. } = self.crowd(id);
        uses_page && matches!(habit, Habit::Prompt | Habit::Leaves(..) | Habit::Vanishes(..))
    }

    fn sleep(&mut self, id: u32, told: Millis, snapshot: &Snapshot) {
        let told = if self.is_sabotaged(Sabotage::Oversleep) { told * 4 } else { told };
        let &SimulatedVisitor { place, arrives_at, leaves_at, .. } = self.visitor(id);
        let is_ghost = self.is_sabotaged(Sabotage::GhostCheckIns);
        let sleep = match self.crowd(id).habit {
            Habit::Script if is_ghost && place > snapshot.timetable.line => told,
            Habit::Script if is_ghost && leaves_at > self.now + told + 1 => {
                self.visitor_mut(id).leaves_at = self.now + told + 1;
                told
            }
            Habit::Script | Habit::Crawler => return self.finish(id),
            Habit::Eager => told.min(self.rng.u64(100..2 * SECOND)),
            Habit::Drowsy if self.chance(0.2) => told + self.rng.u64(..3 * MINUTE),
            Habit::Drowsy => told + self.rng.u64(LAG),
            Habit::Hidden => {
                let waited = self.now - arrives_at;
                (waited + told).next_multiple_of(MINUTE) - waited
            }
            Habit::Prompt | Habit::Leaves(..) | Habit::Vanishes(..) => {
                let sleep = told + self.rng.u64(LAG);
                if self.set_aside(id, place, sleep) {
                    return self.plan_giving_up(id);
                }
                sleep
            }
        };
        self.come_back(id, sleep);
    }

    pub(super) fn plan_giving_up(&mut self, id: u32) {
        let leaves_at = self.visitor(id).leaves_at;
        if leaves_at < NEVER {
            self.agenda.push(leaves_at.max(self.now), Happening::GiveUp(id));
        }
    }

    /// Has a visitor leave who is set aside or connected. One who is polling leaves when they next wake.
    pub(super) fn give_up(&mut self, id: u32) {
        if self.take_from_the_back(self.visitor(id).place) || self.hang_up(id) {
            self.finish(id);
        }
    }

    /// Handles an expired ticket. After a reset the visitor joins again, and otherwise they leave.
    fn expire(&mut self, id: u32, reason: Expiry) {
        let Some(place) = self.current_place(id) else {
            self.visitor_mut(id).progress = Progress::Joining;
            return self.come_back_soon(id, 0);
        };
        self.measures.expired += u32::from(reason == Expiry::Late);
        self.checkers.saw_expiry(place);
        self.finish(id);
    }

    fn go_in(&mut self, id: u32) {
        let (now, stay) = (self.now, self.rng.u64(self.crowd(id).stays.clone()));
        let visitor = &mut self.visitors.all[id as usize];
        (visitor.progress, visitor.leaves_at) = (Progress::Inside, now + stay);
        *self.measures.admitted_by_crowd.entry(visitor.crowd.into()).or_default() += 1;
        self.measures.waits.push(now - visitor.arrives_at);
        self.visitors.shopping.extend(self.origin.map(|_| id));
        let (told_at, eta) = visitor.eta;
        if eta > 0 && now - told_at > 2 * MINUTE {
            let error = eta.abs_diff(now - told_at) as f64 / (now - told_at) as f64;
            self.measures.eta_errors.push((told_at - START, error));
        }
        self.browse(id);
    }

    /// Has the visitor come back when the gate would renew their token: each time that a quarter of its life has gone.
    pub(super) fn browse(&mut self, id: u32) {
        let longest =
            if self.visitor(id).browser.is_chained() { CHAINED_TOKEN_LIFE } else { Millis::MAX };
        let renewal = self.event.settings.token_life().min(longest) / 4;
        self.come_back(id, renewal.min(self.visitor(id).leaves_at - self.now));
    }

    pub(super) fn linger(&mut self, id: u32) {
        if self.scenario.abridged || !self.chance(0.2) {
            return self.finish(id);
        }
        self.visitor_mut(id).progress = Progress::Lingering;
        let delay = self.rng.u64(..2 * MINUTE);
        self.come_back(id, delay);
    }

    pub(super) fn finish(&mut self, id: u32) {
        self.visitor_mut(id).progress = Progress::Done;
        self.visitors.done += 1;
    }

    /// Tries again after a failure, as the client module does.
    pub(super) fn back_off(&mut self, id: u32) {
        let now = self.now;
        let longest = backoff(now - *self.visitor_mut(id).failing_since.get_or_insert(now));
        let sleep = self.rng.u64(longest / 2..=longest);
        self.come_back(id, sleep);
    }

    pub(super) fn come_back(&mut self, id: u32, after: Millis) {
        self.after(after, Happening::Visit(id));
    }

    pub(super) fn come_back_soon(&mut self, id: u32, after: Millis) {
        let lag = self.rng.u64(LAG);
        self.come_back(id, after + lag);
    }

    /// Tells the checkers that the network has delayed this visitor.
    pub(super) fn excuse_visitor(&mut self, id: u32) {
        if let Some(place) = self.current_place(id) {
            self.checkers.excuse(place);
        }
    }

    /// Returns the visitor's place. `None` if they have no ticket, or one from before a reset.
    fn current_place(&self, id: u32) -> Option<Place> {
        let visitor = self.visitor(id);
        (visitor.ticket.generation == self.event.generation).then_some(visitor.place)
    }
}
