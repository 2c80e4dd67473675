//! Release 0.1.0 kept an event's access codes in an object of the Room's class. They move to their own class on first use.

use anteroom::engine::base::SECOND;
use serde_json::{Value, json};

use crate::host::{ADMIN_TOKEN, API, Fault, Sent, Site};

/// More than two calls can carry.
const COUNT: usize = 45_000;

/// A site whose list is where 0.1.0 left it, in the same rows. Code 7 has been revoked.
fn upgraded_site() -> Site {
    upgraded_site_with(COUNT)
}

fn upgraded_site_with(count: usize) -> Site {
    let site = Site::with_sale(json!({ "codes": { "required": true } }));
    let file = String::from_iter((0..count).map(|index| format!("CODE{index}\n")));
    let import = Sent::new("POST", &format!("{API}/admin/events/sale/codes")).bearer(ADMIN_TOKEN);
    site.send(import.body("text/csv", format!("code\n{file}"))).ok();
    site.admin("POST", "/events/sale/codes/revoke", json!({ "code": "CODE7" })).ok();
    let world = site.world();
    world.restart("CodeList");
    world.restart("Room");
    world
        .home("Room", "sale/codes")
        .table
        .rows
        .replace(world.home("CodeList", "sale").table.rows.take());
    site
}

#[track_caller]
fn assert_moved_whole(site: &Site) {
    assert_eq!(site.admin("GET", "/events/sale/codes/stats", Value::Null).ok()["total"], COUNT);
    assert_eq!(
        site.admin("GET", "/events/sale/codes", Value::Null).body.lines().count(),
        1 + COUNT
    );
    assert_eq!(
        site.visitor("sale").try_join(json!({ "code": "CODE7" })).problem().1,
        "invalid_code"
    );
    assert!(site.world().home("Room", "sale/codes").table.rows.borrow().is_empty());
}

#[test]
fn visitors_who_come_together_during_the_move_all_join_with_their_codes() {
    let site = upgraded_site();
    let join = |index: usize| {
        let visitor = site.visitor("sale");
        site.start(visitor.prepare(
            visitor.request_to("POST", "join").json(json!({ "code": format!("CODE{index}") })),
        ))
    };
    for join in [0, 9_999, 44_999].map(join) {
        assert_eq!(join.wait().ok()["status"], "QUEUED");
    }
    assert_moved_whole(&site);
}

#[test]
fn a_move_that_is_cut_short_at_any_point_refuses_no_good_code_and_goes_on_later() {
    for cut_after in 0..3 {
        let site = upgraded_site();
        let world = site.world();
        world.calls.take();
        let visitor = site.visitor("sale");
        let join = || visitor.request_to("POST", "join").json(json!({ "code": "CODE9999" }));
        let first_try = site.start(join());
        let pages_asked = || {
            world.calls.borrow().iter().filter(|call| call.message.contains("giveCodes")).count()
        };
        assert!(site.run_until(site.now() + 5 * SECOND, || pages_asked() > cut_after));
        world.restart("CodeList");
        world.inject(&[("Room", Fault::Errors)]);
        assert_eq!(first_try.wait().status, 503);
        assert_eq!(site.send(join()).status, 503);

        world.inject(&[]);
        assert_eq!(visitor.send(join()).ok()["status"], "QUEUED");
        assert_moved_whole(&site);
    }
}

#[test]
fn a_long_list_moves_in_several_steps_with_no_more_requests() {
    let site = upgraded_site_with(70_000);
    let home = site.world().home("CodeList", "sale");
    home.most_rows_in_a_step.set(0);
    let stats = || site.admin("GET", "/events/sale/codes/stats", Value::Null);
    assert_eq!(stats().json()["detail"], "the list of codes is being moved; try again");
    site.pass(SECOND);
    assert!(site.world().home("Room", "sale/codes").table.rows.borrow().is_empty());
    assert_eq!(stats().ok()["total"], 70_000);
    assert_eq!(home.most_rows_in_a_step.get(), 50_000);
}

#[test]
fn a_deleted_events_codes_do_not_come_back_for_the_next_event_of_its_name() {
    let site = upgraded_site();
    assert_eq!(site.admin("DELETE", "/events/sale", Value::Null).status, 204);
    site.world().restart("CodeList");
    site.create_event("sale", json!({ "codes": { "required": true } }));
    assert_eq!(
        site.visitor("sale").try_join(json!({ "code": "CODE1" })).problem().1,
        "invalid_code"
    );
    for (class, name) in [("Room", "sale/codes"), ("CodeList", "sale")] {
        assert!(site.world().home(class, name).table.rows.borrow().is_empty());
    }
}
