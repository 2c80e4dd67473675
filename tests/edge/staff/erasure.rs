//! Erasing a member: afterwards no object's rows have their id, their name or their contact.

use anteroom::engine::base::{MINUTE, SECOND};
use serde_json::{Value, json};

use crate::host::{Fault, INVITE_SECRET, Sent, Site, Visitor};
use crate::steps::notifying::{Notifying, leave_contact};
use crate::steps::{add_colleague, assert_has, assert_problem, eventually, in_seconds, still};

const MARIA: &str = "maria@example.eu";
const PHONE: &str = "+49 30 901820";
const NAME: &str = "Maria Example";

fn members() -> Value {
    json!({ "invites": { "secret": INVITE_SECRET } })
}

fn join_as(site: &Site, event: &str, member: &str) -> Visitor {
    let visitor = site.visitor(event);
    visitor.try_join(json!({ "invite": site.invite(event, member) })).ok();
    visitor
}

fn add_board(site: &Site, settings: Value) {
    site.admin("PUT", "/boards/club", settings).ok();
    for (member, name, score) in [("ann", "Ann", 3), (MARIA, NAME, 2), ("zoe", "Zoe", 1)] {
        site.admin(
            "POST",
            "/boards/club/scores",
            json!({ "member": member, "name": name, "set": score }),
        )
        .ok();
    }
}

fn erase(site: &Site) -> u16 {
    site.admin("DELETE", "/subjects/maria%40example.eu", Value::Null).status
}

/// Names the objects whose rows have a trace of her.
fn traces(site: &Site) -> Vec<String> {
    let mut objects = site.world().all_rows();
    objects.retain(|_, rows| {
        [MARIA, PHONE, NAME].iter().any(|trace| format!("{rows:?}").contains(trace))
    });
    objects.into_keys().collect()
}

fn actions(site: &Site) -> Vec<String> {
    let log = site.admin("GET", "/audit", Value::Null).ok();
    let describe =
        |entry: &Value| format!("{} {}", entry["action"], entry["target"]).replace('"', "");
    log["entries"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_member_goes_from_every_object_the_log_keeps_the_actions_and_nobody_else_is_touched() {
    let sale = Notifying::start(still(members()));
    let site = &sale.site;
    add_board(site, json!({ "endsAt": in_seconds(site, 5) }));
    let maria = join_as(site, "sale", MARIA);
    leave_contact(&maria, PHONE);
    sale.subscribe(&format!("member:{MARIA}"));
    sale.subscribe(PHONE);
    let other = sale.subscribe("not.maria@example.com");
    site.create_event("gone", json!({ "routes": [] }));
    site.admin("POST", "/events/gone/subjects/maria%40example.eu/block", Value::Null).ok();
    site.admin("DELETE", "/events/gone", Value::Null);
    site.pass(MINUTE);
    assert_eq!(traces(site), ["Board club", "Directory directory", "Notifier sale", "Room sale"]);

    assert_eq!(erase(site), 204);
    assert_eq!(traces(site), [""; 0]);
    assert_eq!(actions(site)[..3], ["erase null", "delete null", "block (erased)"]);
    assert!(actions(site).contains(&"score ann".into()));
    assert_eq!(other.call("GET", "notify").ok()["contact"], "not.maria@example.com");
    assert_eq!(site.admin("GET", "/boards/club/members/zoe", Value::Null).ok()["rank"], 2);
    site.pass(MINUTE);
    assert_has(&maria.poll(), json!({ "status": "EXPIRED" }));
    assert_eq!(traces(site), [""; 0]);
    assert_eq!(erase(site), 204);
}

#[test]
fn a_contact_that_was_left_with_an_earlier_ticket_goes_too() {
    let sale = Notifying::start(members());
    let site = &sale.site;
    let maria = join_as(site, "sale", MARIA);
    leave_contact(&maria, PHONE);
    site.admit("sale", 1);
    eventually(site, || maria.poll()["status"] == "ADMITTED");
    site.run(maria.leave());
    join_as(site, "sale", MARIA);
    assert!(traces(site).contains(&"Notifier sale".into()));
    assert_eq!(erase(site), 204);
    assert_eq!(traces(site), [""; 0]);
}

#[test]
fn it_waits_for_an_object_that_is_down_and_goes_on_after_a_restart() {
    for class in ["Room", "Notifier", "Board"] {
        let site = Notifying::start(still(members())).site;
        add_board(&site, json!({}));
        leave_contact(&join_as(&site, "sale", MARIA), PHONE);
        site.world().inject(&[(class, Fault::Errors)]);
        assert_eq!(erase(&site), 202);
        site.pass(MINUTE);
        site.world().crash();
        assert!(!actions(&site).contains(&"erase null".into()));
        site.world().inject(&[]);
        eventually(&site, || traces(&site).is_empty());
        assert_eq!(actions(&site)[0], "erase null");
    }
}

#[test]
fn an_audit_entry_that_has_yet_to_reach_the_directory_is_not_missed() {
    let site = Site::with_sale(members());
    site.pass(MINUTE);
    site.world().inject(&[("Directory", Fault::Errors)]);
    site.admin("POST", "/events/sale/subjects/maria%40example.eu/block", Value::Null).ok();
    site.world().inject(&[]);
    assert_eq!(erase(&site), 204);
    site.pass(MINUTE);
    assert_eq!(traces(&site), [""; 0]);
}

#[test]
fn a_frozen_copy_forgets_her_and_keeps_the_ranks_of_the_others() {
    let site = Site::new();
    add_board(&site, json!({}));
    let (pre_queue_at, opens_at) = (in_seconds(&site, 10), in_seconds(&site, 600));
    let mut ranked = json!({ "order": "ranked", "board": "club", "preQueueAt": pre_queue_at, "opensAt": opens_at });
    ranked["invites"] = members()["invites"].clone();
    site.create_event("sale", still(ranked));
    // The Board makes the copy, and the Room does not get it.
    site.world().inject(&[("Board", Fault::LosesReplies)]);
    site.pass(15 * SECOND);
    assert!(site.world().all_rows()["Board club"].contains_key("~copy/sale/0"));
    site.world().inject(&[]);
    erase(&site);
    eventually(&site, || site.stats("sale")["ranked"] == 3 && traces(&site).is_empty());
    assert_eq!(site.admin("GET", "/events/sale/subjects/zoe", Value::Null).ok()["rank"], 3);
}

#[test]
fn it_reaches_more_events_and_entries_than_one_request_can() {
    let site = Site::new();
    site.admin("PUT", "/boards/club", json!({ "writesPerMinute": 1_000_000 })).ok();
    for _ in 0..1_100 {
        site.admin("POST", "/boards/club/scores", json!({ "member": MARIA, "add": 1 })).ok();
    }
    for id in (0..100).map(|index| format!("night-{index}")) {
        site.create_event(&id, json!({ "routes": [], "invites": members()["invites"] }));
        join_as(&site, &id, MARIA);
    }
    assert_eq!(erase(&site), 202);
    eventually(&site, || traces(&site).is_empty());
}

#[test]
fn a_deleted_event_or_webhook_takes_its_contacts_along_though_the_notifier_was_down() {
    for (method, change) in [("DELETE", Value::Null), ("PATCH", json!({ "webhook": null }))] {
        let sale = Notifying::start(json!({ "order": "draw", "opensAt": "2030-01-01T00:00:00Z" }));
        sale.subscribe(PHONE);
        sale.site.pass(MINUTE);
        sale.site.world().inject(&[("Notifier", Fault::Errors)]);
        sale.site.admin(method, "/events/sale", change);
        sale.site.world().inject(&[]);
        eventually(&sale.site, || traces(&sale.site).is_empty());
    }
}

#[test]
fn only_an_admin_may_erase() {
    let site = Site::new();
    let token = add_colleague(&site, "ops", "operator");
    assert_problem(
        &site.send(Sent::admin("DELETE", "/subjects/ann").bearer(&token)),
        403,
        "forbidden",
    );
}
