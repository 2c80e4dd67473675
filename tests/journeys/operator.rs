//! The operator, who interferes during the rush and then undoes it all, and the support desk.

use std::cell::RefCell;

use anteroom::engine::base::{Instant, Millis, SECOND};
use serde_json::{Value, json};

use crate::host::{Fault, Reply, Sent};
use crate::journey::{Journey, RUSH_ENDS, Sabotage};
use crate::sale::{EVENT, Members, NEXT_EVENT, name_of, pick};

/// Shoppers come from this many networks.
pub const NETWORKS: u8 = 3;

/// Something that a visitor may be given as a reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Sweep(u8),
    Block(usize),
    RevokedCode(usize),
    SoldOut,
    Pause,
    Closing,
    Reset,
    /// Calls fail, or an object has just restarted.
    Outage,
}

/// Each cause, when it began, and when it ended if it has.
#[derive(Default)]
pub struct Causes(RefCell<Vec<(Cause, Instant, Option<Instant>)>>);

impl Causes {
    pub fn has_held_since(&self, since: Instant, is_it: impl Fn(Cause) -> bool) -> bool {
        let all = self.0.borrow();
        all.iter().any(|&(cause, _, end)| is_it(cause) && end.is_none_or(|end| end >= since))
    }

    pub fn has_ever_held(&self, cause: Cause) -> bool {
        self.has_held_since(Instant(0), |other| other == cause)
    }

    fn in_force(&self) -> Vec<Cause> {
        self.0.borrow().iter().filter(|(.., end)| end.is_none()).map(|(cause, ..)| *cause).collect()
    }

    fn begin(&self, cause: Cause, now: Instant) {
        self.0.borrow_mut().push((cause, now, None));
    }

    fn end(&self, cause: Cause, now: Instant) {
        for (.., end) in self.0.borrow_mut().iter_mut().filter(|(other, ..)| *other == cause) {
            end.get_or_insert(now);
        }
    }
}

pub async fn interfere(journey: &Journey) {
    let (mut rng, sale) = (journey.rng(), &journey.sale);
    let has_outages = rng.u8(..3) == 0;
    loop {
        journey.sleep(rng.u64(SECOND..25 * SECOND)).await;
        if journey.now() + 15 * SECOND >= RUSH_ENDS {
            break;
        }
        let shopper = rng.usize(..sale.shoppers);
        let cause = match rng.u8(..12) {
            0..3 => Cause::Sweep(rng.u8(..NETWORKS)),
            3..5 => Cause::SoldOut,
            5 => pick(&mut rng, &[Cause::Pause, Cause::Closing, Cause::Reset]),
            6 if sale.members != Members::None => Cause::Block(shopper),
            7 if sale.needs_code => Cause::RevokedCode(shopper),
            8..10 if has_outages => Cause::Outage,
            _ => match rng.choice(journey.causes.in_force()) {
                Some(cause) => cause,
                None => continue,
            },
        };
        if journey.causes.in_force().contains(&cause) {
            undo(journey, cause).await;
        } else {
            bring_about(journey, cause).await;
        }
    }

    journey.sleep(RUSH_ENDS - journey.now()).await;
    for cause in journey.causes.in_force() {
        undo(journey, cause).await;
    }
    for event in [EVENT, NEXT_EVENT, "site"] {
        let wide_open = json!({ "ratePerMinute": 600, "burst": 20, "maxActive": 100 });
        ask(journey, "PATCH", event, "", wide_open).await;
    }
}

async fn bring_about(journey: &Journey, cause: Cause) {
    journey.tell(None, format_args!("brings about {cause:?}"));
    journey.causes.begin(cause, journey.now());
    let (method, path, body) = match cause {
        Cause::Sweep(network) => ("POST", "/sweeps".into(), json!({ "network": range(network) })),
        Cause::Block(id) => ("POST", format!("/subjects/{}/block", name_of(id)), Value::Null),
        Cause::RevokedCode(id) => ("POST", "/codes/revoke".into(), json!({ "code": name_of(id) })),
        Cause::SoldOut => ("PATCH", String::new(), json!({ "stock": 0 })),
        Cause::Pause => ("PATCH", String::new(), json!({ "state": "paused" })),
        Cause::Closing => ("PATCH", String::new(), json!({ "state": "closed" })),
        Cause::Reset => ("POST", "/reset".into(), Value::Null),
        Cause::Outage => return cause_outage(journey).await,
    };
    ask(journey, method, EVENT, &path, body).await.ok();
    if cause == Cause::Reset {
        journey.causes.end(cause, journey.now());
    }
}

async fn undo(journey: &Journey, cause: Cause) {
    let (method, path, body) = match cause {
        Cause::Sweep(network) => {
            let list = ask(journey, "GET", EVENT, "/networks", Value::Null).await.ok();
            let mut sweeps = list["sweeps"].as_array().unwrap().iter();
            // A reset has lifted it already.
            let Some(sweep) = sweeps.find(|sweep| sweep["network"] == range(network)) else {
                return journey.causes.end(cause, journey.now());
            };
            ("DELETE", format!("/sweeps/{}", sweep["id"]), Value::Null)
        }
        Cause::Block(id) => ("DELETE", format!("/subjects/{}/block", name_of(id)), Value::Null),
        Cause::SoldOut => ("PATCH", String::new(), json!({ "stock": 5 })),
        Cause::Pause | Cause::Closing => ("PATCH", String::new(), json!({ "state": "open" })),
        Cause::RevokedCode(_) | Cause::Reset | Cause::Outage => return,
    };
    journey.tell(None, format_args!("undoes {cause:?}"));
    ask(journey, method, EVENT, &path, body).await;
    journey.causes.end(cause, journey.now());
}

async fn cause_outage(journey: &Journey) {
    let (mut rng, world) = (journey.rng(), journey.site.world());
    let part = pick(&mut rng, &["Room", "Room", "Relay", "Directory", "CodeList"]);
    let fault =
        pick(&mut rng, &[None, Some(Fault::Errors), Some(Fault::Hangs), Some(Fault::LosesReplies)]);
    let duration: Millis = rng.u64(200..12 * SECOND);
    if let Some(fault) = fault {
        journey.tell(None, format_args!("sees that the {part} {fault:?} for {duration} ms"));
        world.inject(&[(part, fault)]);
        journey.sleep(duration).await;
        world.inject(&[]);
    } else {
        journey.tell(None, format_args!("restarts the edge and the {part}"));
        world.restart("edge");
        world.restart(part);
    }
    journey.causes.end(Cause::Outage, journey.now());
}

pub fn address(network: u8, shopper: usize) -> String {
    format!("10.0.{network}.{}", shopper + 1)
}

fn range(network: u8) -> String {
    format!("10.0.{network}.0/24")
}

/// What support sees of the visitor with this reference, unless the desk cannot find out.
pub async fn look_up(journey: &Journey, event: &str, reference: &str) -> Option<Value> {
    let reply = ask(journey, "GET", event, &format!("/visitors/{reference}"), Value::Null).await;
    let mut account = (reply.status == 200).then(|| reply.json())?;
    if journey.sabotage == Some(Sabotage::DeskSaysQueued) {
        account["status"] = json!("QUEUED");
    }
    Some(account)
}

/// Returns the link of a new pass.
pub async fn issue_pass(journey: &Journey, event: &str, reference: Option<&str>) -> Option<String> {
    let body = json!({ "reference": reference, "return": crate::shop::CHECKOUT });
    let reply = ask(journey, "POST", event, "/passes", body).await;
    (reply.status == 200).then(|| reply.json()["url"].as_str().unwrap().into())
}

pub async fn refund_code(journey: &Journey, code: &str) {
    ask(journey, "POST", EVENT, "/codes/refund", json!({ "code": code })).await;
}

pub async fn new_code(journey: &Journey) -> Option<String> {
    let reply = ask(journey, "POST", EVENT, "/codes", json!({ "count": 1 })).await;
    (reply.status == 200).then(|| reply.json()["codes"][0].as_str().unwrap().into())
}

async fn ask(journey: &Journey, method: &str, event: &str, path: &str, body: Value) -> Reply {
    let request = Sent::admin(method, &format!("/events/{event}{path}"));
    journey.site.fetch(if body.is_null() { request } else { request.json(body) }).await
}
