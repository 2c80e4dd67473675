//! Small sales in which everything, including the faults, is chosen at random from a seed.

use fastrand::Rng;
use serde_json::{Value, json};

use super::scenario::{
    Action, CodeHabit, Crowd, Faults, Habit, PoolAction, START, Scenario, SimulatedOrigin, Tour,
};
use crate::engine::base::{MINUTE, Millis, Number, SECOND, Timestamp};
use crate::engine::protocol::{AdmitRequest, MemberAction};
use crate::engine::settings::Settings;

const DURATION: Millis = 6 * MINUTE;
const POOL: &str = "tour";

impl Scenario {
    pub fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(!seed);
        let settings = Settings::parse(&settings(rng)).expect("valid settings");
        let crowds = crowds(rng);
        let mut actions: Vec<_> =
            (0..rng.usize(..10)).map(|_| (rng.u64(..DURATION), action(rng))).collect();
        for _ in 0..rng.usize(..3) {
            actions.extend(routine(rng));
        }
        let mut sale = Self {
            seed,
            absent_members: pick(rng, &[0, 100, 100, 3_000]),
            actions,
            faults: faults(rng),
            data_centres: rng.usize(1..8),
            isolates: pick(rng, &[1, 2, 5, 20]),
            longest_hop: pick(rng, &[10, 150, 150]),
            ..Self::new(settings, crowds, DURATION)
        };
        sale.add_pacing(rng);
        sale.add_handover(rng);
        if rng.u8(..3) == 0 {
            sale.settings.one_browser = true;
            sale.faults.other_tabs = pick(rng, &[0.1, 1.0]);
        }
        if rng.bool() {
            sale.faults.roaming = pick(rng, &[0.05, 0.3, 1.0]);
            sale.faults.other_tabs = pick(rng, &[0.1, 1.0]);
        }
        sale.add_checks(rng);
        sale.faults.cache_lag = pick(rng, &[0, 0, 0, 300, SECOND, 2 * SECOND]);
        sale.faults.cache_hangs = rng.u8(..12) == 0;
        sale
    }

    /// Has some sales ask for access codes, a bot check, or both. Some crowds share a code, or only guess.
    fn add_checks(&mut self, rng: &mut Rng) {
        let turnstile = json!({ "siteKey": "site", "secret": "s".repeat(32) });
        let checks = json!({
            "codes": { "required": rng.u8(..4) == 0 },
            "turnstile": (rng.u8(..4) == 0).then_some(turnstile),
        });
        self.settings = self.settings.patched(&checks).expect("valid checks");
        for crowd in self.crowds.iter_mut().skip(1) {
            let shared = CodeHabit::Shared(rng.u32(1..100));
            crowd.code = pick(rng, &[CodeHabit::Own, CodeHabit::Own, shared, CodeHabit::Wrong]);
        }
    }

    /// Gives some sales an origin, which may break down or grow, and most of those a rate that follows it.
    fn add_pacing(&mut self, rng: &mut Rng) {
        if rng.u8(..3) > 0 {
            return;
        }
        self.origin = Some(SimulatedOrigin {
            capacity: pick(rng, &[2, 20, 200]),
            page_every: pick(rng, &[SECOND, 5 * SECOND]),
        });
        let pacing = |rng: &mut Rng| {
            let pacing = json!({ "minRatePerMinute": pick(rng, &[None, Some(30)]) });
            json!({ "pacing": (rng.u8(..4) > 0).then_some(pacing) })
        };
        self.settings = self.settings.patched(&pacing(rng)).expect("valid pacing");
        for _ in 0..rng.usize(..4) {
            let action = if rng.bool() {
                Action::Resize(pick(rng, &[0, 10, 1_000]))
            } else {
                Action::Patch(pacing(rng))
            };
            self.actions.push((rng.u64(..DURATION), action));
        }
    }

    /// Has some sales take their routes over from another event, and hand them back while people are inside.
    fn add_handover(&mut self, rng: &mut Rng) {
        if rng.u8(..4) == 0 {
            let [from, until] =
                [0..MINUTE, 2 * MINUTE + 1..DURATION].map(|span| Timestamp(START + rng.u64(span)));
            let window = json!({ "routes": ["/tickets/*"], "priority": 1, "guardFrom": from, "guardUntil": until });
            self.settings = self.settings.patched(&window).expect("a valid window");
        }
    }
}

impl Tour {
    /// A few random sales in one pool, which they join and leave, and which is changed and crashes.
    pub fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed.rotate_left(32) ^ 1);
        let mut events = Vec::from_iter((0..rng.usize(2..5)).map(|_| sale_in_pool(rng)));
        let origin = SimulatedOrigin { capacity: pick(rng, &[2, 20, 200]), page_every: SECOND };
        let origin = (rng.u8(..4) == 0).then_some(origin);
        events.iter_mut().for_each(|sale| sale.origin = origin);
        let settings = json!({
            "ratePerMinute": pick(rng, &[2, 30, 120, 120, 600, 3000]),
            "burst": pick(rng, &[None, None, Some(1), Some(50)]),
            "maxActive": pick(rng, &[None, Some(1), Some(3), Some(10), Some(40)]),
            "pacing": origin.map(|_| json!({})),
        });
        let actions =
            (0..rng.usize(..10)).map(|_| (rng.u64(..DURATION), pool_action(rng))).collect();
        let id = POOL.parse().expect("a valid id");
        Self { seed, actions, ..Self::new(&id, settings, events).expect("valid settings") }
    }
}

/// A random sale with a small crowd, many faults, and often no limits of its own.
fn sale_in_pool(rng: &mut Rng) -> Scenario {
    let mut sale = Scenario::random(rng.u64(..));
    let is_about_pacing =
        |action: &Action| matches!(action, Action::Patch(it) if it.get("pacing").is_some());
    sale.actions.retain(|(_, action)| !is_about_pacing(action));
    sale.crowds.iter_mut().for_each(|crowd| crowd.size = crowd.size.div_ceil(4));
    (sale.data_centres, sale.isolates) = (sale.data_centres.min(3), sale.isolates.min(2));
    sale.faults.lost = pick(rng, &[0.0, 0.003, 0.05]);

    let membership = |rng: &mut Rng, is_member: bool| {
        let rates =
            if is_member { [None, None, Some(300)] } else { [Some(60), Some(600), Some(0)] };
        json!({ "pool": is_member.then_some(POOL), "ratePerMinute": pick(rng, &rates), "share": rng.u32(1..5) })
    };
    let is_member = rng.u8(..5) > 0;
    let mut first = membership(rng, is_member);
    first["pacing"] = Value::Null;
    sale.settings = sale.settings.patched(&first).expect("a valid membership");
    for _ in 0..rng.usize(..4) {
        let is_member = rng.u8(..3) > 0;
        let crash =
            Action::Crash { down_for: pick(rng, &[0, 0, SECOND, 10 * SECOND]), hangs: rng.bool() };
        let action = if rng.bool() { Action::Patch(membership(rng, is_member)) } else { crash };
        sale.actions.push((rng.u64(..DURATION), action));
    }
    sale
}

fn pool_action(rng: &mut Rng) -> PoolAction {
    PoolAction::Patch(match rng.u8(..10) {
        0 => json!({ "state": "paused" }),
        1..3 => json!({ "state": "open" }),
        3..5 => json!({ "ratePerMinute": pick(rng, &[0, 6, 60, 1200]) }),
        5..7 => json!({ "maxActive": pick(rng, &[None, Some(1), Some(5), Some(50)]) }),
        _ => {
            let down_for = pick(rng, &[0, 0, SECOND, 10 * SECOND, 100 * SECOND]);
            return PoolAction::Crash { down_for, skew: pick(rng, &[0, 50, 800]) };
        }
    })
}

fn settings(rng: &mut Rng) -> Value {
    let mut settings = json!({
        "ratePerMinute": pick(rng, &[0, 1, 2, 6, 60, 120, 300, 1200]),
        "burst": pick(rng, &[None, None, Some(1), Some(50)]),
        "maxActive": pick(rng, &[None, None, Some(1), Some(3), Some(40)]),
        "sessionSeconds": pick(rng, &[5, 30, 300]),
        "maxSessionSeconds": pick(rng, &[45, 3600]),
        "turnSeconds": pick(rng, &[5, 20, 90]),
        "lateSeconds": pick(rng, &[10, 60, 600]),
        "poll": { "minMs": pick(rng, &[200, 1000, 3000]), "maxMs": pick(rng, &[4000, 20_000, 60_000]) },
        "expectedCrowd": pick(rng, &[1000, 1000, 1000, 1000, 1000, 100_000, 100_000, 1_000_000]),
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
    settings
}

fn crowds(rng: &mut Rng) -> Vec<Crowd> {
    let habits = [
        (Habit::Prompt, 500),
        (Habit::Prompt, 50),
        (Habit::Eager, 15),
        (Habit::Drowsy, 100),
        (Habit::Hidden, 50),
        (Habit::Leaves(0, pick(rng, &[MINUTE, DURATION])), 400),
        (Habit::Vanishes(0, DURATION), 20),
        (Habit::Crawler, 500),
        (Habit::Script, pick(rng, &[1_500, 1_500, 6_000])),
    ];
    // Most faults show in a small crowd, which is also quicker to play.
    let scale = pick(rng, &[1, 4, 4, 15]);
    let crowd = |(habit, most): (Habit, u32)| {
        let size = if habit == Habit::Prompt || rng.bool() { rng.u32(1..=most / scale) } else { 0 };
        let crowd = Crowd::new(size, habit, pick(rng, &[SECOND, 20 * SECOND, 4 * MINUTE]));
        Crowd {
            uses_page: matches!(habit, Habit::Vanishes(..) | Habit::Crawler) || rng.u8(..3) == 0,
            stays: SECOND..=MINUTE,
            check_out: rng.f64(),
            are_members: rng.u8(..4) > 0,
            ..crowd.delayed_by(rng.u64(..MINUTE))
        }
    };
    habits.map(crowd).into()
}

/// Something that an operator does once, or that befalls the Room.
fn action(rng: &mut Rng) -> Action {
    match rng.u8(..22) {
        0..2 => Action::Patch(json!({ "state": "paused" })),
        2..6 => Action::Patch(json!({ "state": "open" })),
        6..8 => Action::Patch(json!({ "ratePerMinute": pick(rng, &[0, 1, 30, 600, 3000]) })),
        8..10 => {
            Action::Patch(json!({ "maxActive": pick(rng, &[None, Some(1), Some(20), Some(200)]) }))
        }
        10..12 => Action::Patch(json!({ "poll": { "maxMs": pick(rng, &[4000, 60_000]) } })),
        12..14 => Action::Admit(AdmitRequest::Count(rng.u32(..60))),
        14..16 => available(rng),
        16..19 => {
            let actions = [
                MemberAction::LookUp,
                MemberAction::Block,
                MemberAction::Block,
                MemberAction::Unblock,
            ];
            Action::Manage(Number(rng.u32(1..30)), pick(rng, &actions))
        }
        19 => Action::Reset,
        _ => Action::Crash {
            down_for: pick(rng, &[0, SECOND, 10 * SECOND, 100 * SECOND]),
            hangs: rng.bool(),
        },
    }
}

/// Something that a program does all through the sale: steering it, or watching it.
fn routine(rng: &mut Rng) -> Vec<(Millis, Action)> {
    let (kind, every) = (rng.u8(..4), pick(rng, &[3 * SECOND, 15 * SECOND, MINUTE]));
    let usual_rate = pick(rng, &[1, 60, 600]);
    let act = |at| {
        let action = match kind {
            0 => available(rng),
            1 => {
                Action::Patch(json!({ "ratePerMinute": rng.u32(usual_rate / 2..=2 * usual_rate) }))
            }
            2 => Action::Read,
            _ => Action::Inspect(Number(rng.u32(..100))),
        };
        (at, action)
    };
    (0..DURATION).step_by(every as usize).map(act).collect()
}

/// An `admit` request that replaces the last. It may withdraw that, and may lapse.
fn available(rng: &mut Rng) -> Action {
    let most = pick(rng, &[0, 2, 30]);
    let count = rng.u32(..=most);
    Action::Admit(AdmitRequest::Available {
        count,
        ttl: pick(rng, &[None, Some(10 * SECOND), Some(30 * SECOND)]),
    })
}

fn faults(rng: &mut Rng) -> Faults {
    let mut sometimes = |share| if rng.u8(..3) == 0 { share } else { 0.0 };
    Faults {
        lost: sometimes(0.003),
        duplicated: sometimes(0.05),
        delayed: sometimes(0.005),
        replies_lost: sometimes(0.05),
        bad_alarms: sometimes(0.5),
        cache_misses: pick(rng, &[0.0, 0.0, 0.0, 0.1, 1.0]),
        skew: pick(rng, &[0, 50, 800]),
        ..Faults::default()
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}
