//! What to simulate: the settings, the crowds, the operator's actions, and what goes wrong.

use std::ops::{Range, RangeInclusive};

use fastrand::Rng;
use serde_json::Value;

use crate::engine::base::{Instant, Millis, Number, PoolId, Problem, SECOND, Version};
use crate::engine::protocol::{AdmitRequest, MemberAction};
use crate::engine::settings::{Change, PoolLimits, PoolListing, Settings};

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
    /// How many data centres there are. Each visitor always uses the same one.
    pub data_centres: usize,
    /// How many isolates each data centre has. Every request goes to one of them at random.
    pub isolates: usize,
    /// The longest that a message takes from a data centre to a relay, and again from there to an object.
    pub longest_hop: Millis,
    pub faults: Faults,
    /// The shop's server. With `None`, visitors' requests to the shop are not simulated.
    pub origin: Option<SimulatedOrigin>,
    /// The share of the rate that the Flow checker expects to be used.
    pub least_flow: Option<f64>,
    /// Counts the polls from far back in the queue instead of playing each. It assumes that no
    /// action changes `poll`.
    pub abridged: bool,
    pub sabotage: Option<Sabotage>,
}

/// The sales of several events that share a pool. They share the first one's origin too.
#[derive(Clone, Debug)]
pub struct Tour {
    pub seed: u64,
    pub pool: PoolListing,
    /// An event is in the pool while its settings name it.
    pub events: Vec<Scenario>,
    /// Each with its time from the start.
    pub actions: Vec<(Millis, PoolAction)>,
    pub duration: Millis,
    /// Tighter limits than the pool's, by which to show that its checker can fail.
    pub promised: Option<PoolLimits>,
}

#[derive(Clone, Debug)]
pub enum PoolAction {
    Patch(Value),
    /// The Pool loses its memory, answers nothing for a while, and comes back with a clock that is wrong by `skew`.
    Crash {
        down_for: Millis,
        skew: Millis,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct SimulatedOrigin {
    /// Requests a second. It fails those that are past this.
    pub capacity: u32,
    /// The mean time between one visitor's requests, from a second up.
    pub page_every: Millis,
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
    /// What they enter, if the sale asks for an access code.
    pub code: CodeHabit,
    /// The numbers of the networks that they join from, in rotation. With none, their addresses are not known.
    pub networks: Range<u32>,
    /// From the start of the sale.
    pub arrives: RangeInclusive<Millis>,
    pub arrival: ArrivalPattern,
    /// How long each stays once admitted.
    pub stays: RangeInclusive<Millis>,
    /// The share who free their slot when done. The rest leave it to run out.
    pub check_out: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeHabit {
    /// Each has a code that is good once.
    Own,
    /// The whole crowd has one code, with this many uses.
    Shared(u32),
    Wrong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrivalPattern {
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
    /// Like `Leaves`, but their held connection stays open, as when a phone is put away.
    Vanishes(Millis, Millis),
    /// Loads the page once, and keeps no cookie.
    Crawler,
    /// Joins and is never heard from again.
    Script,
}

#[derive(Clone, Debug)]
pub enum Action {
    Patch(Value),
    Admit(AdmitRequest),
    /// A scrape of metrics.
    Read,
    /// The Notifier asks about this ticket.
    Inspect(Number),
    /// An operator looks up, blocks or unblocks the member with this rank.
    Manage(Number, MemberAction),
    Reset,
    /// An operator sweeps the network with this number.
    Sweep(u32),
    /// The origin can take this many requests a second from now on.
    Resize(u32),
    /// The Room loses its memory, and answers nothing for a while.
    Crash {
        down_for: Millis,
        hangs: bool,
    },
}

/// How often things go wrong. Each share is of messages, of replies to visitors, or of alarms.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    pub lost: f64,
    pub duplicated: f64,
    /// The share of messages delayed by up to six seconds, which reorders them and can outlast a timeout.
    pub delayed: f64,
    pub replies_lost: f64,
    /// The share of renewals that another tab sends too. That tab's answer may take seconds.
    pub other_tabs: f64,
    /// The share of visitors' requests before which the visitor picks a network again, at random.
    pub roaming: f64,
    /// The share of reads of a data centre's cache that find nothing.
    pub cache_misses: f64,
    /// How long it takes for a write to a data centre's cache to be seen.
    pub cache_lag: Millis,
    /// Whether each read and write of a cache takes so long that the edge gives up on it.
    pub cache_hangs: bool,
    /// The share of alarms that ring twice, or up to a minute late.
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
    /// The Room is told that each access code has one more use than it has.
    LooseCodes,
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
    /// The edge says that a browser has settled on a token, however new that is.
    HastyTokens,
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
            code: CodeHabit::Own,
            networks: 0..0,
            arrives: 0..=within,
            arrival: ArrivalPattern::Even,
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
            ArrivalPattern::Even => rng.f64(),
            ArrivalPattern::Rush => rng.f64().min(rng.f64()),
            ArrivalPattern::Peak => rng.f64().midpoint(rng.f64()),
        };
        self.arrives.start()
            + (share * (self.arrives.end() - self.arrives.start()) as f64) as Millis
    }
}

impl Tour {
    /// A tour in which nothing goes wrong. It lasts as long as its longest sale.
    pub fn new(id: &PoolId, settings: Value, events: Vec<Scenario>) -> Result<Self, Problem> {
        let pool = PoolListing::plan(None, id, Change::Put(settings), Version(START.0))?;
        let pool = pool.ok_or_else(Problem::unknown_pool)?;
        let duration = events.iter().map(|sale| sale.duration).max().unwrap_or(0);
        Ok(Self { seed: 0, pool, events, actions: Vec::new(), duration, promised: None })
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
            isolates: 4,
            longest_hop: 150,
            faults: Faults::default(),
            origin: None,
            least_flow: None,
            abridged: false,
            sabotage: None,
        }
    }

    /// How many visitors come.
    pub fn size(&self) -> u32 {
        self.crowds.iter().map(|crowd| crowd.size).sum()
    }

    /// Picks a one-way latency from some machine to the one that it calls.
    pub(super) fn distance(&self, rng: &mut Rng) -> Millis {
        rng.u64(2..=self.longest_hop)
    }

    /// How many are on the board. 0 unless the sale is ranked.
    pub(super) fn members(&self) -> u32 {
        let present: u32 =
            self.crowds.iter().filter(|crowd| crowd.are_members).map(|crowd| crowd.size).sum();
        if self.settings.board.is_some() { present + self.absent_members } else { 0 }
    }
}
