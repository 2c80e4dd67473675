//! What to simulate: the settings, the crowds, the operator's actions, and what goes wrong.

use std::ops::RangeInclusive;

use fastrand::Rng;
use serde_json::Value;

use crate::engine::base::ids::Number;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::room::{AdmitOrder, MemberAction};
use crate::engine::settings::event_settings::Settings;

/// When every simulated sale begins: 2027-03-01T09:00:00Z.
pub const START: Instant = Instant(1_803_891_600_000);

#[derive(Clone, Debug)]
pub struct Scenario {
    pub seed: u64,
    pub settings: Settings,
    pub crowds: Vec<Crowd>,
    /// In a ranked sale, those on the board who never come.
    pub absent_members: u32,
    /// Each with its time from the start.
    pub actions: Vec<(Millis, Action)>,
    /// The sale stops sooner if everyone has come and gone.
    pub duration: Millis,
    /// Each has one edge isolate, which sends every request on by itself.
    pub data_centres: usize,
    pub faults: Faults,
    /// The share of the rate that the Flow checker expects to be used.
    pub least_flow: Option<f64>,
    /// Counts the polls from far back in the queue instead of playing each. It assumes that no
    /// action changes `poll`.
    pub abridged: bool,
    pub sabotage: Option<Sabotage>,
}

#[derive(Clone, Debug)]
pub struct Crowd {
    pub size: u32,
    pub habit: Habit,
    /// Whether they use the built-in page, which joins by a page load and holds a connection near the
    /// front. Otherwise they join by the API, and only poll.
    pub uses_page: bool,
    /// Whether they are on the board, if the sale is ranked. Their ranks are drawn at random.
    pub are_members: bool,
    /// From the start of the sale.
    pub arrives: RangeInclusive<Millis>,
    pub arrival: Arrival,
    /// How long each stays once admitted.
    pub stays: RangeInclusive<Millis>,
    /// The share who free their slot when done. The rest leave it to run out.
    pub check_out: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Even,
    /// Twice the mean rate at first, falling to nothing.
    Rush,
    /// Rising to twice the mean rate halfway, then falling.
    Peak,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Habit {
    /// Polls when told.
    Prompt,
    /// Polls far more often than told.
    Eager,
    /// Now and then sleeps for minutes.
    Drowsy,
    /// Polls only on the minute, as a browser lets a hidden tab.
    Hidden,
    /// Polls when told, then closes the tab at some time between these two, counted from arriving.
    Leaves(Millis, Millis),
    /// The same, but a connection that they hold stays open, as when a phone is put away.
    Vanishes(Millis, Millis),
    /// Loads the page once, and keeps no cookie.
    Crawler,
    /// Joins and is never heard from again.
    Script,
}

#[derive(Clone, Debug)]
pub enum Action {
    Patch(Value),
    Admit(AdmitOrder),
    /// A scrape of metrics.
    Read,
    /// The Notifier asks about this ticket.
    Inspect(Number),
    /// Of the member with this rank.
    Manage(Number, MemberAction),
    Reset,
    /// The Room loses its memory, and answers nothing for a while.
    Crash {
        down_for: Millis,
        hangs: bool,
    },
}

/// Shares are of messages, of replies to visitors, or of alarms.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    pub lost: f64,
    pub duplicated: f64,
    /// By up to six seconds, which reorders them and can outlast a timeout.
    pub delayed: f64,
    pub replies_lost: f64,
    /// Late by up to a minute, or rung twice.
    pub bad_alarms: f64,
    /// The most by which a machine's clock is wrong.
    pub skew: Millis,
}

/// A rule broken on purpose, to show that its checker can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    /// The Room is given one more than the operator's cap.
    LooseCap,
    /// The Room is given 5% more than the operator's rate.
    LooseRate,
    /// The edge tells visitors to sleep for longer than the timetable says.
    Oversleep,
    /// No-shows are checked in, so they are given slots.
    GhostCheckIns,
    /// The Room is given ten times the operator's `turnSeconds`.
    LongTurns,
    /// The edge has everyone wait, though a slot is free.
    AlwaysQueue,
    /// A restart finds the head row as it was some writes ago.
    LostWrites,
    /// A restart finds no record of sessions that have ended.
    ForgottenSessions,
    /// A restart finds no sign of an outage, in storage or from the relays.
    UnnoticedOutage,
    /// The edge asks the Room about every poll.
    AskEveryPoll,
}

impl Crowd {
    /// Visitors who arrive evenly over the first `within`, stay for half a minute and check out.
    pub fn new(size: u32, habit: Habit, within: Millis) -> Self {
        let stays = 20 * SECOND..=40 * SECOND;
        Self {
            size,
            habit,
            uses_page: false,
            are_members: true,
            arrives: 0..=within,
            arrival: Arrival::Even,
            stays,
            check_out: 1.0,
        }
    }

    pub fn on_the_page(self) -> Self {
        Self { uses_page: true, ..self }
    }

    pub fn delayed_by(self, delay: Millis) -> Self {
        Self { arrives: self.arrives.start() + delay..=self.arrives.end() + delay, ..self }
    }

    pub(super) fn arrival_time(&self, rng: &mut Rng) -> Millis {
        let share = match self.arrival {
            Arrival::Even => rng.f64(),
            Arrival::Rush => rng.f64().min(rng.f64()),
            Arrival::Peak => rng.f64().midpoint(rng.f64()),
        };
        self.arrives.start()
            + (share * (self.arrives.end() - self.arrives.start()) as f64) as Millis
    }
}

impl Scenario {
    /// A sale in which nothing goes wrong.
    pub fn new(settings: Settings, crowds: Vec<Crowd>, duration: Millis) -> Self {
        Self {
            seed: 0,
            settings,
            crowds,
            absent_members: 0,
            actions: Vec::new(),
            duration,
            data_centres: 20,
            faults: Faults::default(),
            least_flow: None,
            abridged: false,
            sabotage: None,
        }
    }

    /// How many are on the board. 0 unless the sale is ranked.
    pub(super) fn members(&self) -> u32 {
        let present: u32 = self.crowds.iter().filter(|it| it.are_members).map(|it| it.size).sum();
        if self.settings.board.is_some() { present + self.absent_members } else { 0 }
    }
}
