//! Checks of access codes reach their list in batches.

use anteroom::engine::base::SECOND;
use serde_json::{Value, json};

use crate::host::{API, Fault, Sent, Site};
use crate::steps::{assert_problem, still};

fn presale(site: &Site, count: usize) -> Vec<Value> {
    site.create_event("sale", still(json!({ "codes": { "required": true } })));
    let made = site.admin("POST", "/events/sale/codes", json!({ "count": count })).ok();
    made["codes"].as_array().unwrap().clone()
}

fn join(code: &Value) -> Sent {
    Sent::post(&format!("{API}/events/sale/join")).json(json!({ "code": code }))
}

#[test]
fn a_crowd_on_many_isolates_calls_the_list_250_times_a_second_at_most_and_each_gets_their_own_verdict()
 {
    let site = Site::on_network(10, 100);
    let codes = presale(&site, 2_000);
    site.world().calls.take();
    let began = site.now();

    let mut joins = Vec::new();
    for (nth, code) in codes.iter().enumerate() {
        let is_wrong = nth % 10 == 0;
        let request = join(&if is_wrong { json!("WRONG") } else { code.clone() });
        joins.push((
            is_wrong,
            site.start(request.by_address(&format!("10.0.{}.{}", nth / 256, nth % 256))),
        ));
        if nth % 4 == 0 {
            site.pass(1);
        }
    }
    for (is_wrong, underway) in joins {
        match underway.wait() {
            reply if is_wrong => assert_problem(&reply, 403, "invalid_code"),
            reply => assert_eq!(reply.ok()["status"], "QUEUED"),
        }
    }
    let calls = site.world().calls.take().iter().filter(|call| call.class == "CodeList").count();
    assert!(calls as u64 <= 250 * (site.now() - began) / SECOND && calls < 200, "{calls}");
}

#[test]
fn while_the_list_is_down_a_code_is_not_called_wrong_and_it_works_afterwards() {
    let site = Site::new();
    let code = &presale(&site, 1)[0];
    for fault in [Fault::Errors, Fault::Hangs] {
        site.world().inject(&[("CodeList", fault)]);
        assert_problem(&site.send(join(code)), 503, "unavailable");
    }
    site.world().inject(&[]);
    assert_eq!(site.send(join(code)).ok()["status"], "QUEUED");
}
