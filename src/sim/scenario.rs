//! What to simulate: the settings, the crowds, the operator's actions, and what goes wrong.

use std::ops::RangeInclusive;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::engine::base::time::{Instant, MINUTE, Millis, SECOND, Timestamp};
use crate::engine::protocol::room::AdmitOrder;
use crate::engine::settings::event_settings::Settings;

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
    /// Polls when told, then goes for good at some time within this long of arriving.
    Leaves(Millis),
    /// Joins and is never heard from again.
    Script,
}

#[derive(Clone, Debug)]
pub enum Action {
    Patch(Value),
    Admit(AdmitOrder),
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
            are_members: true,
            arrives: 0..=within,
            arrival: Arrival::Even,
            stays,
            check_out: 1.0,
        }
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

    /// A small sale with everything drawn from the seed, misfortunes included.
    pub fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(!seed);
        let duration = 6 * MINUTE;
        let mut settings = json!({
        "ratePerMinute": pick(rng, &[0, 6, 60, 120, 300, 1200]),
            "burst": pick(rng, &[None, None, Some(1), Some(50)]),
            "maxActive": pick(rng, &[None, None, Some(3), Some(40)]),
            "sessionSeconds": pick(rng, &[5, 30, 300]),
            "maxSessionSeconds": pick(rng, &[45, 3600]),
            "turnSeconds": pick(rng, &[5, 20, 90]),
            "lateSeconds": pick(rng, &[10, 60, 600]),
            "poll": { "minMs": pick(rng, &[200, 1000, 3000]), "maxMs": pick(rng, &[4000, 20_000, 60_000]) },
            "expectedCrowd": pick(rng, &[1000, 100_000, 1_000_000]),
        });
        if rng.u8(..3) == 0 {
            let mut times = [0; 3].map(|_| Timestamp(START + rng.u64(..2 * MINUTE)));
            times.sort();
            let order = pick(rng, &["fifo", "draw", "ranked"]);
            let schedule = json!({ "preQueueAt": times[0], "drawAt": times[1], "opensAt": times[pick(rng, &[1, 2])], "order": order });
            json_patch::merge(&mut settings, &schedule);
            if order == "ranked" {
                (settings["board"], settings["invites"]) =
                    (json!("club"), json!({ "secret": "s".repeat(32) }));
            }
        }
        let habits = [
            (Habit::Prompt, 500),
            (Habit::Prompt, 50),
            (Habit::Eager, 15),
            (Habit::Drowsy, 100),
            (Habit::Leaves(MINUTE), 400),
            (Habit::Script, 1500),
        ];
        let crowds = habits.map(|(habit, most)| {
            let size = if habit == Habit::Prompt || rng.bool() { rng.u32(1..=most) } else { 0 };
            let crowd = Crowd::new(size, habit, pick(rng, &[SECOND, 20 * SECOND, 4 * MINUTE]));
            Crowd {
                stays: SECOND..=MINUTE,
                check_out: rng.f64(),
                are_members: rng.u8(..4) > 0,
                ..crowd.delayed_by(rng.u64(..MINUTE))
            }
        });
        let actions =
            (0..rng.usize(..10)).map(|_| (rng.u64(..duration), random_action(rng))).collect();
        let mut sometimes = |share| if rng.u8(..3) == 0 { share } else { 0.0 };
        let faults = Faults {
            lost: sometimes(0.003),
            duplicated: sometimes(0.05),
            delayed: sometimes(0.005),
            replies_lost: sometimes(0.05),
            bad_alarms: sometimes(0.5),
            skew: pick(rng, &[0, 50, 800]),
        };
        let settings = Settings::parse(&settings).expect("valid settings");
        Self {
            seed,
            absent_members: pick(rng, &[0, 100, 10_000]),
            actions,
            faults,
            data_centres: rng.usize(1..8),
            ..Self::new(settings, crowds.into(), duration)
        }
    }
}

fn random_action(rng: &mut Rng) -> Action {
    match rng.u8(..9) {
        0 => Action::Patch(json!({ "state": "paused" })),
        1 | 2 => Action::Patch(json!({ "state": "open" })),
        3 => Action::Patch(json!({ "ratePerMinute": pick(rng, &[0, 30, 600, 3000]) })),
        4 => {
            Action::Patch(json!({ "maxActive": pick(rng, &[None, Some(1), Some(20), Some(200)]) }))
        }
        5 => Action::Patch(json!({ "poll": { "maxMs": pick(rng, &[4000, 60_000]) } })),
        6 => Action::Admit(AdmitOrder::Count(rng.u32(..60))),
        7 => Action::Admit(AdmitOrder::Available {
            count: rng.u32(..30),
            ttl: pick(rng, &[None, Some(10 * SECOND)]),
        }),
        _ => Action::Crash {
            down_for: pick(rng, &[0, SECOND, 10 * SECOND, 100 * SECOND]),
            hangs: rng.bool(),
        },
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// When every simulated sale begins: 2027-03-01T09:00:00Z.
pub const START: Instant = Instant(1_803_891_600_000);
