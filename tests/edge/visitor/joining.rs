//! Who may join, and the order in which that is checked.

use serde_json::{Value, json};

use crate::host::{Reply, Site};

/// What a join by a visitor who has no ticket asks of others, and what comes of it. They pass any challenge.
fn steps(settings: Value, body: Value) -> Vec<String> {
    let site = Site::with_sale(settings);
    let passed = json!({ "success": true, "hostname": "shop.test" }).to_string();
    site.world().serve("https://challenges.cloudflare.com/", move |_| Reply::new(200, &passed));
    site.world().calls.take();
    let reply = site.visitor("sale").try_join(body).json();

    let calls = site.world().calls.take();
    let to_room: Vec<_> = calls.iter().filter(|call| call.class == "Room").collect();
    let asked = [
        ("snapshot", to_room.iter().any(|call| call.message.contains(r#""ops":[]"#))),
        ("code", calls.iter().any(|call| call.class == "CodeList")),
        ("challenge", !site.world().requests.borrow().is_empty()),
        ("room", to_room.iter().any(|call| call.message.contains("join"))),
    ];
    let outcome = reply["code"].as_str().or(reply["status"].as_str()).unwrap();
    asked
        .into_iter()
        .filter(|(_, was)| *was)
        .map(|(step, _)| step)
        .chain([outcome])
        .map(String::from)
        .collect()
}

fn guarded(required: bool, state: &str) -> Value {
    let invites = json!({ "secret": "not a real secret ".repeat(2), "required": required });
    json!({ "invites": invites, "turnstile": { "siteKey": "key", "secret": "secret" }, "state": state })
}

#[test]
fn an_open_event_with_no_checks_goes_straight_to_the_room() {
    assert_eq!(steps(json!({}), json!({})), ["room", "QUEUED"]);
}

#[test]
fn a_closed_event_says_so_before_any_check_and_on_a_quiet_site() {
    assert_eq!(
        steps(guarded(true, "closed"), json!({ "turnstile": "solved" })),
        ["snapshot", "CLOSED"]
    );
}

#[test]
fn a_challenge_is_not_spent_on_someone_whose_invite_will_not_do() {
    let solved = json!({ "turnstile": "solved" });
    assert_eq!(steps(guarded(true, "open"), solved.clone()), ["invite_required"]);
    assert_eq!(
        steps(guarded(false, "open"), json!({ "turnstile": "solved", "invite": "a.b.c" })),
        ["invalid_invite"]
    );
    assert_eq!(steps(guarded(false, "open"), solved), ["challenge", "room", "QUEUED"]);
}

#[test]
fn nor_on_someone_whose_code_will_not_do() {
    let settings = json!({ "codes": { "required": true }, "turnstile": { "siteKey": "key", "secret": "secret" } });
    assert_eq!(steps(settings.clone(), json!({ "turnstile": "solved" })), ["code_required"]);
    let steps = steps(settings, json!({ "turnstile": "solved", "code": "WRONG" }));
    assert_eq!(steps, ["code", "invalid_code"]);
}
