//! Draws a sale's features at random, and sets its events up.

use anteroom::engine::base::{Millis, SECOND, Timestamp};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::host::{INVITE_SECRET, Reply, START, Sent, Site};

/// The event that the operator interferes with.
pub const EVENT: &str = "sale";

/// What guards the sale's routes once it has handed them over.
pub const NEXT_EVENT: &str = "general";

/// Every busy isolate knows of a change by then.
pub const UNTIL_KNOWN: Millis = 4 * SECOND;

#[derive(Debug)]
pub struct Sale {
    pub shoppers: usize,
    pub has_many_isolates: bool,
    rate: u32,
    cap: u32,
    session_seconds: u32,
    late_seconds: u32,
    queues_at_peak: bool,
    /// Whether an `atPeak` event lies under the sale, and guards the whole site.
    guards_whole_site: bool,
    pub handover: Option<(Millis, Successor)>,
    order: Order,
    pub members: Members,
    pub needs_code: bool,
    needs_challenge: bool,
    one_browser: bool,
    pauses_when_sold_out: bool,
    pub confirmation: Confirmation,
    /// The longest that the shop takes over an order.
    pub shops_delay: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Successor {
    Queue,
    AtPeak,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Order {
    Arrival,
    Draw,
    Ranked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Members {
    None,
    Welcome,
    Only,
}

/// Where the shop confirms an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confirmation {
    InTheSale,
    OutsideTheSale,
    InTheAnswer,
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Each shopper has an access code of their own, and is a member under this name.
pub fn name_of(shopper: usize) -> String {
    format!("FAN{shopper}")
}

impl Sale {
    pub fn draw(rng: &mut Rng) -> Self {
        use Confirmation::*;
        let queues_at_peak = rng.u8(..5) == 0;
        // Such an event is for everyone, in the order in which they come.
        let sometimes = |rng: &mut Rng, one_in| !queues_at_peak && rng.u8(..one_in) == 0;
        let members = if sometimes(rng, 3) {
            pick(rng, &[Members::Welcome, Members::Welcome, Members::Only])
        } else {
            Members::None
        };
        let order = match members {
            Members::None if sometimes(rng, 5) => Order::Draw,
            Members::Welcome | Members::Only if rng.bool() => Order::Ranked,
            _ => Order::Arrival,
        };
        let successor = pick(rng, &[Successor::Queue, Successor::AtPeak, Successor::Nothing]);
        Self {
            shoppers: rng.usize(2..=5),
            has_many_isolates: rng.bool(),
            rate: pick(rng, &[3, 6, 20, 120]),
            cap: rng.u32(1..=4),
            session_seconds: pick(rng, &[12, 30, 120]),
            late_seconds: pick(rng, &[20, 600]),
            queues_at_peak,
            guards_whole_site: rng.u8(..4) == 0,
            handover: (rng.u8(..3) == 0).then(|| (rng.u64(40..140) * SECOND, successor)),
            order,
            members,
            needs_code: sometimes(rng, 3),
            needs_challenge: sometimes(rng, 6),
            one_browser: sometimes(rng, 6),
            pauses_when_sold_out: rng.u8(..4) == 0,
            confirmation: pick(rng, &[InTheSale, InTheSale, OutsideTheSale, InTheAnswer]),
            shops_delay: pick(rng, &[50, 500, 4_000]),
        }
    }

    pub fn set_up(&self, rng: Rng) -> Site {
        let site = if self.has_many_isolates { Site::on_network(2, 2) } else { Site::new() };
        site.world().rng.replace(rng);
        let limits = json!({
            "ratePerMinute": self.rate,
            "burst": 1,
            "maxActive": self.cap,
            "sessionSeconds": self.session_seconds,
            "turnSeconds": 10,
            "lateSeconds": self.late_seconds,
            "poll": { "minMs": 2_000, "maxMs": 8_000 },
        });
        let create = |id, own: Value| {
            let mut settings = limits.clone();
            json_patch::merge(&mut settings, &own);
            site.create_event(id, settings);
        };
        if self.guards_whole_site {
            create("site", json!({ "routes": ["/*"], "queueing": "atPeak" }));
        }
        let handover = self.handover.map(|(after, _)| Timestamp(START + after));
        if let Some((_, successor @ (Successor::Queue | Successor::AtPeak))) = self.handover {
            let queueing = queueing(successor == Successor::AtPeak);
            create(
                NEXT_EVENT,
                json!({ "priority": 1, "guardFrom": handover, "queueing": queueing }),
            );
        }
        if self.order == Order::Ranked {
            self.rank_members(&site);
        }
        create(EVENT, self.own_settings(handover));
        if self.needs_code {
            let codes = String::from_iter((0..self.shoppers).map(|id| name_of(id) + "\n"));
            let import = Sent::admin("POST", &format!("/events/{EVENT}/codes"));
            site.send(import.body("text/csv", format!("code\n{codes}"))).ok();
        }
        let passed = json!({ "success": true, "hostname": "shop.test" }).to_string();
        site.world().serve("https://challenges.cloudflare.com/", move |_| Reply::new(200, &passed));
        // No data centre is left with settings from before the sale.
        site.pass(UNTIL_KNOWN);
        site.world().caches.take();
        site.world().restart("edge");
        site
    }

    fn own_settings(&self, handover: Option<Timestamp>) -> Value {
        let is_ranked = self.order == Order::Ranked;
        let invites = json!({
            "secret": INVITE_SECRET,
            "required": self.members == Members::Only,
            "loginUrl": "/login?next={return}",
        });
        let turnstile = json!({ "siteKey": "site-key", "secret": "not-a-real-turnstile-secret" });
        json!({
            "priority": 2,
            "guardUntil": handover,
            "queueing": queueing(self.queues_at_peak),
            "order": match self.order {
                Order::Arrival => None,
                Order::Draw => Some("draw"),
                Order::Ranked => Some("ranked"),
            },
            "board": is_ranked.then_some("fans"),
            "opensAt": (self.order != Order::Arrival).then_some(Timestamp(START + 20 * SECOND)),
            "invites": (self.members != Members::None).then_some(invites),
            "codes": self.needs_code.then_some(json!({ "required": true })),
            "turnstile": self.needs_challenge.then_some(turnstile),
            "oneBrowser": self.one_browser,
            "onSoldOut": if self.pauses_when_sold_out { "pause" } else { "close" },
            "bypass": { "routes": ["/login"] },
        })
    }

    fn rank_members(&self, site: &Site) {
        site.admin("PUT", "/boards/fans", json!({})).ok();
        let rows =
            String::from_iter((0..self.shoppers).map(|id| format!("{},{id}\n", name_of(id))));
        let import = Sent::admin("POST", "/boards/fans/scores");
        site.send(import.body("text/csv", format!("member,score\n{rows}"))).ok();
    }
}

fn queueing(at_peak: bool) -> &'static str {
    if at_peak { "atPeak" } else { "always" }
}
