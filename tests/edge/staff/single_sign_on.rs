//! Sign-in through Cloudflare Access, against a stand-in for the team's keys.

use anteroom::engine::base::{HOUR, MINUTE, SECOND};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use crate::host::{ADMIN_TOKEN, API, Reply, SITE, Sent, Site, assertion_signature};
use crate::steps::{assert_has, assert_problem, at, location};

const TEAM: &str = "https://team.cloudflareaccess.test";
const STAFF: &str = "https://staff.shop.test";
const ANA: &str = "ana@example.com";

fn set(site: &Site, name: &str, value: &str) {
    site.world().variables.borrow_mut().insert(name.into(), value.into());
    site.world().restart("edge");
}

/// Ana is an operator of the site.
fn behind_access(site: Site) -> Site {
    for (name, value) in
        [("ACCESS_ISSUER", TEAM), ("ACCESS_AUD", "the-app"), ("ADMIN_HOST", "staff.shop.test")]
    {
        set(&site, name, value);
    }
    publish(&site, &["first"]);
    site.create_event("sale", json!({}));
    site.admin("PUT", "/staff/Ana%40Example.com", json!({ "role": "operator" })).ok();
    site
}

fn publish(site: &Site, ids: &[&str]) {
    let keys = Vec::from_iter(
        ids.iter().map(|id| json!({ "kid": id, "kty": "RSA", "n": id, "e": "AQAB" })),
    );
    site.world().serve(&format!("{TEAM}/cdn-cgi/access/certs"), move |_| {
        Reply::new(200, &json!({ "keys": keys }).to_string())
    });
}

fn fetches(site: &Site) -> usize {
    site.world().requests.borrow().iter().filter(|request| request.url.starts_with(TEAM)).count()
}

fn signed(site: &Site, header: Value, key: &str, changes: Value) -> String {
    let mut claims =
        json!({ "iss": TEAM, "aud": ["the-app"], "email": ANA, "exp": (site.now() + HOUR).unix() });
    json_patch::merge(&mut claims, &changes);
    let input =
        [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{input}.{}", BASE64_URL_SAFE_NO_PAD.encode(assertion_signature(key, &input)))
}

fn assertion(site: &Site, key: &str, changes: Value) -> String {
    signed(site, json!({ "alg": "RS256", "kid": key }), key, changes)
}

fn with(assertion: &str, method: &str, path: &str) -> Sent {
    Sent::new(method, &format!("{STAFF}{API}/admin{path}"))
        .with("cf-access-jwt-assertion", assertion)
}

fn as_ana(site: &Site, method: &str, path: &str) -> Sent {
    with(&assertion(site, "first", json!({})), method, path)
}

#[test]
fn a_person_has_the_role_of_their_address_and_the_log_names_them() {
    let site = behind_access(Site::new());
    let me = site
        .send(with(&assertion(&site, "first", json!({ "email": "ANA@example.com" })), "GET", "/me"))
        .ok();
    assert_has(
        &me,
        json!({ "name": ANA, "role": "operator", "access": { "signedIn": true }, "version": env!("CARGO_PKG_VERSION") }),
    );
    site.send(as_ana(&site, "PATCH", "/events/sale").json(json!({ "state": "paused" }))).ok();
    assert_eq!(site.admin("GET", "/audit", Value::Null).ok()["entries"][0]["actor"], ANA);
    assert_problem(&site.send(as_ana(&site, "GET", "/staff")), 403, "forbidden");

    let stranger = assertion(&site, "first", json!({ "email": "bo@example.com" }));
    assert_problem(&site.send(with(&stranger, "GET", "/events")), 403, "forbidden");
    assert_eq!(
        site.send(with(&stranger, "GET", "/me").bearer(ADMIN_TOKEN)).ok()["name"],
        "ADMIN_TOKEN"
    );
}

#[test]
fn a_role_starts_at_once_in_another_isolate_keeps_to_its_events_and_ends_within_seconds() {
    let site = behind_access(Site::on_network(2, 1));
    let bo = assertion(&site, "first", json!({ "email": "bo@example.com" }));
    let read = |event: &str| {
        site.send(with(&bo, "GET", &format!("/events/{event}/stats")).at(at(1, 0))).status
    };
    assert_eq!(read("sale"), 403);
    let role = json!({ "email": "bo@example.com", "role": "reader", "events": ["sale"] });
    site.send(Sent::admin("PUT", "/staff/bo@example.com").json(role.clone()).at(at(0, 0))).ok();
    assert_eq!([read("sale"), read("other")], [200, 403]);
    assert_eq!(site.admin("GET", "/staff", Value::Null).ok()["staff"][1], role);

    site.world().crash();
    assert_eq!(read("sale"), 200);
    site.send(Sent::admin("DELETE", "/staff/BO@example.com").at(at(0, 0)));
    site.pass(3 * SECOND);
    assert_eq!(read("sale"), 403);
    assert_problem(
        &site.admin("DELETE", "/staff/bo@example.com", Value::Null),
        404,
        "unknown_staff",
    );
    assert_problem(
        &site.admin("PUT", "/staff/bo", json!({ "role": "reader" })),
        400,
        "invalid_request",
    );
}

#[test]
fn an_assertion_counts_only_if_all_of_it_holds_and_only_on_the_staffs_host() {
    let site = behind_access(Site::new());
    let changed = |changes| assertion(&site, "first", changes);
    for wrong in [
        changed(json!({ "iss": "https://other.cloudflareaccess.test" })),
        changed(json!({ "aud": ["another-app"] })),
        changed(json!({ "exp": site.now().unix() - 1 })),
        changed(json!({ "exp": null })),
        changed(json!({ "nbf": (site.now() + HOUR).unix() })),
        changed(json!({ "email": null, "common_name": "a-service.access" })),
        signed(&site, json!({ "alg": "RS256", "kid": "first" }), "forged", json!({})),
        signed(&site, json!({ "alg": "none", "kid": "first" }), "first", json!({})),
        assertion(&site, "unknown", json!({})),
        "not.a.jwt".into(),
    ] {
        assert_problem(&site.send(with(&wrong, "GET", "/me")), 401, "unauthorized");
    }
    let on_shop = Sent::get(&format!("{SITE}{API}/admin/me"))
        .with("cf-access-jwt-assertion", &changed(json!({})));
    assert_problem(&site.send(on_shop), 401, "unauthorized");
    set(&site, "ACCESS_AUD", "");
    assert_problem(&site.send(as_ana(&site, "GET", "/me")), 503, "misconfigured");
}

#[test]
fn a_new_key_works_at_once_a_withdrawn_one_stops_and_made_up_ones_cause_no_flood() {
    let site = behind_access(Site::new());
    let status =
        |key: &str| site.send(with(&assertion(&site, key, json!({})), "GET", "/me")).status;
    assert_eq!([status("first"), status("first")], [200, 200]);
    assert_eq!(fetches(&site), 1);
    publish(&site, &["second", "first"]);
    assert_eq!([status("second"), status("first")], [200, 200]);

    let made_up =
        |index| site.fetch(with(&assertion(&site, &format!("k{index}"), json!({})), "GET", "/me"));
    assert!(site.together((0..200).map(made_up)).iter().all(|reply| reply.status == 401));
    assert_eq!(fetches(&site), 3);

    publish(&site, &["second"]);
    site.pass(5 * MINUTE);
    assert_eq!([status("first"), status("second")], [401, 200]);

    site.world().serve(&format!("{TEAM}/cdn-cgi/access/certs"), |_| Reply::new(502, "Bad gateway"));
    site.pass(10 * MINUTE);
    assert_eq!(status("second"), 200);
    site.pass(HOUR);
    assert_eq!(status("second"), 503);
}

#[test]
fn no_other_site_can_act_with_the_sign_in() {
    let site = behind_access(Site::new());
    let reset = || as_ana(&site, "POST", "/events/sale/reset");
    let export = || as_ana(&site, "GET", "/events/sale/codes");
    for request in [
        reset().with("sec-fetch-site", "cross-site"),
        reset().with("sec-fetch-site", "same-site").with("origin", SITE),
        reset().with("origin", SITE),
        reset().with("origin", "null"),
        reset().with("sec-fetch-site", "none"),
        export().with("sec-fetch-site", "same-site"),
    ] {
        assert_problem(&site.send(request), 403, "forbidden");
    }
    site.send(reset().with("sec-fetch-site", "same-origin").with("origin", STAFF)).ok();
}

#[test]
fn the_staffs_host_serves_no_page_of_the_shop_and_none_for_visitors() {
    let site = behind_access(Site::new());
    assert_eq!(location(&site.send(Sent::page(&format!("{STAFF}/about")))), "/_anteroom/admin/");
    assert!(site.world().requests.borrow().is_empty());
    assert_eq!(site.send(Sent::page(&format!("{STAFF}{API}/events/sale/wait"))).status, 404);
}

#[test]
fn a_pass_leads_to_the_shop_or_is_not_issued() {
    let site = behind_access(Site::new());
    let issue = |body: Value| site.send(as_ana(&site, "POST", "/events/sale/passes").json(body));
    let assert_leads_to = |body: Value, shop: &str| {
        let url = issue(body).ok()["url"].clone();
        assert!(url.as_str().unwrap().starts_with(&format!("{shop}{API}/")), "{url}");
    };
    assert_problem(&issue(json!({})), 400, "invalid_request");
    assert_problem(
        &issue(json!({ "return": format!("{STAFF}/tickets/a") })),
        400,
        "invalid_request",
    );
    assert_leads_to(json!({ "return": "https://shop.test/tickets/a" }), SITE);
    set(&site, "SHOP_URL", "shop.test");
    assert_leads_to(json!({}), SITE);
    site.patch("sale", json!({ "routes": ["tickets.test/*"] }));
    assert_leads_to(json!({}), "https://tickets.test");
    site.patch("sale", json!({ "routes": ["shop.test/*", "tickets.test/*"] }));
    assert_leads_to(json!({ "return": "https://tickets.test/a" }), "https://tickets.test");
}
