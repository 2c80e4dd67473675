//! Named tokens, where the isolate that checks one is not the one that made or revoked it.

use anteroom::engine::base::SECOND;
use serde_json::json;

use crate::host::{Sent, Site};
use crate::steps::{assert_problem, at};

#[test]
fn a_token_works_everywhere_at_once_and_nowhere_3_seconds_after_it_is_revoked() {
    let site = Site::on_network(3, 1);
    let [here, busy, idle] = [0, 1, 2].map(|centre| at(centre, 0));
    for place in [busy, idle] {
        site.send(Sent::get("/about").at(place));
    }
    let grant = json!({ "name": "desk", "role": "reader" });
    let made = site.send(Sent::admin("POST", "/tokens").json(grant).at(here)).ok();
    let ask = |place| Sent::admin("GET", "/me").bearer(made["token"].as_str().unwrap()).at(place);
    for place in [busy, idle] {
        assert_eq!(site.send(ask(place)).status, 200);
    }

    site.send(Sent::admin("DELETE", "/tokens/desk").at(here));
    site.start(ask(busy));
    site.pass(3 * SECOND);
    site.world().calls.take();
    let guesses = [idle, busy].repeat(50).into_iter().map(|place| site.fetch(ask(place)));
    for reply in site.together(guesses) {
        assert_problem(&reply, 401, "unauthorized");
    }
    assert!(site.world().calls.borrow().len() < 20);
}
