//! The parts that a Room is made of.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::changes::Essentials;
use super::clock::{Clock, Moment};
use super::devices::moves::Moves;
use super::door::Door;
use super::entry::Entry;
use super::entry::members::FrozenRanks;
use super::entry::sweeps::Sweeps;
use super::figures::Figures;
use super::line::Line;
use super::load::peak::Peak;
use super::webhook::WebhookState;
use crate::engine::base::json::is_default;
use crate::engine::base::{Instant, Placing, Revision, Timestamp};
use crate::engine::pacer::Pacer;
use crate::engine::settings::{Event, Phase};

/// As JSON, this is the `head` row. The parts share one row so that a batch of joins costs one write.
#[derive(Debug, Serialize, Deserialize)]
pub struct Room {
    /// The settings are large and seldom change, so they have a row of their own.
    #[serde(skip_serializing)]
    pub(super) event: Rc<Event>,
    pub(super) revision: Revision,
    pub(super) clock: Clock,
    pub(super) announcement: Announcement,
    #[serde(flatten)]
    pub(super) line: Line,
    #[serde(flatten)]
    pub(super) door: Door,
    #[serde(rename = "logbook")]
    pub(super) figures: Figures,
    #[serde(flatten)]
    pub(super) entry: Entry,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) peak: Peak,
    #[serde(flatten)]
    pub(super) pacer: Pacer,
    #[serde(default, skip_serializing_if = "Sweeps::is_unused")]
    pub(super) sweeps: Sweeps,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) webhook: WebhookState,
    #[serde(skip)]
    pub(super) moves: Moves,
    /// It is empty until the Room is first stored.
    #[serde(skip)]
    pub(super) stored: Essentials,
}

/// The last change that every waiting visitor had to be told of, and the revision that made it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Announcement {
    /// The phase, and whether it was the pre-queue. `None` after a change that is yet to be announced.
    pub stage: Option<(Phase, bool)>,
    pub revision: Revision,
}

impl Room {
    pub fn new(event: Rc<Event>, now: Instant) -> Self {
        Self {
            clock: Clock::new(now),
            entry: Entry { frozen_ranks: FrozenRanks::of(&event, now), ..Entry::default() },
            sweeps: Sweeps::default(),
            webhook: WebhookState::default(),
            line: Line::default(),
            door: Door::new(&event),
            moves: Moves::default(),
            peak: Peak::default(),
            pacer: Pacer::new(now),
            figures: Figures::default(),
            // Generations follow the clock, so revisions keep rising when an event is made again.
            revision: Revision(event.generation.0),
            announcement: Announcement::default(),
            stored: Essentials::new(),
            event,
        }
    }

    pub fn event(&self) -> &Event {
        &self.event
    }

    pub fn frozen_ranks(&self) -> Option<&FrozenRanks> {
        self.entry.frozen_ranks.as_ref()
    }

    pub fn placing(&self) -> &Placing {
        self.line.queue.placing()
    }

    pub fn phase(&self) -> Phase {
        self.event.settings.phase(self.clock.now())
    }

    /// Since when pacing has lowered the rate, or that of the event's pool.
    pub fn slowed_since(&self) -> Option<Timestamp> {
        let own = self.pacer.slowed.map(|slowed| Timestamp(slowed.since));
        own.or_else(|| self.door.grant.as_ref()?.slowed_since)
    }

    pub(super) fn moment(&self) -> Moment {
        let settings = &self.event.settings;
        let (rate, usual_rate) = self.pacer.rates(settings.rate(), settings.own_pacing());
        Moment {
            rate,
            usual_rate,
            browsing: self.peak.visits.count(),
            kept_slots: self.line.queue.leapfrogged(&self.line.ranks),
            event: self.event.clone(),
            now: self.clock.now(),
            turn_time: self.clock.turn_time(),
        }
    }

    /// Counts everyone who is yet to start a session, with a slot or without.
    pub(super) fn waiting(&self) -> u32 {
        self.line.without_slot() + self.door.admissions().slots()
    }

    /// Whether the pre-queue is due to end, and has not ended yet.
    pub(super) fn are_places_due(&self) -> bool {
        self.line.queue.is_pre_queue() && self.clock.now() >= self.event.settings.places_fixed_at()
    }

    /// Keeps the first numbers for the board's members, once all of them are known.
    pub(super) fn reserve_ranks(&mut self) {
        self.line.ranks.count = self.entry.ranked_members().unwrap_or(0);
        self.line.queue.reserve(self.line.ranks.count);
    }
}
