//! Visitors' contacts reach the Notifier in batches.

use anteroom::engine::base::SECOND;
use serde_json::{Value, json};

use crate::host::{Fault, Sent, Site, Visitor};
use crate::steps::notifying::{Notifying, leave_contact};
use crate::steps::receiver::Receiver;
use crate::steps::{assert_problem, still};

const CROWD: usize = 1_000;

fn contact_of(nth: usize) -> Value {
    json!({ "contact": format!("fan-{nth}@example.com") })
}

/// Has each visitor send a request, at 4,000 a second. Returns the bodies of the answers.
fn rush(site: &Site, crowd: &[Visitor], request: impl Fn(usize, &Visitor) -> Sent) -> Vec<String> {
    site.world().calls.take();
    let began = site.now();
    let mut underway = Vec::new();
    for (nth, visitor) in crowd.iter().enumerate() {
        underway.push(site.start(visitor.prepare(request(nth, visitor))));
        if nth % 4 == 0 {
            site.pass(1);
        }
    }
    let bodies = underway.into_iter().map(|underway| underway.wait().body).collect();
    let calls = site.world().calls.take().iter().filter(|call| call.class == "Notifier").count();
    assert!(calls as u64 <= 250 * (site.now() - began) / SECOND && calls < CROWD / 10, "{calls}");
    bodies
}

#[test]
fn a_crowd_on_many_isolates_calls_the_notifier_250_times_a_second_at_most_and_each_has_their_own_contact()
 {
    let site = Site::on_network(10, 100);
    site.create_event("sale", still(json!({ "webhook": Receiver::webhook() })));
    let crowd = site.queue("sale", CROWD);

    rush(&site, &crowd, |nth, visitor| visitor.request_to("POST", "notify").json(contact_of(nth)));
    let told = rush(&site, &crowd, |_, visitor| visitor.request_to("GET", "notify"));
    assert_eq!(told, Vec::from_iter((0..CROWD).map(|nth| contact_of(nth).to_string())));
}

#[test]
fn while_the_notifier_is_down_no_contact_is_called_empty_and_it_is_there_afterwards() {
    let sale = Notifying::start(json!({}));
    let visitor = sale.site.visitor("sale");
    visitor.join();
    leave_contact(&visitor, "fan-0@example.com");
    for fault in [Fault::Errors, Fault::Hangs] {
        sale.site.world().inject(&[("Notifier", fault)]);
        assert_problem(&visitor.call("GET", "notify"), 503, "unavailable");
    }
    sale.site.world().inject(&[]);
    assert_eq!(visitor.call("GET", "notify").ok(), contact_of(0));
}
