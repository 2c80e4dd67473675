//! What the edge, the relays, the Room and the Directory say to each other.

use anteroom::engine::base::problem::{Code, Problem};
use anteroom::engine::base::time::{Instant, MINUTE, Timestamp};

use anteroom::engine::base::ids::Version;
use anteroom::engine::protocol::batch::{Batch, Outcome, Reply};
use anteroom::engine::protocol::directory::{CatalogReply, EditReply, ToDirectory};
use anteroom::engine::protocol::history::Minute;
use anteroom::engine::protocol::relay::{Subscription, ToRelay, Transport};
use anteroom::engine::protocol::room::{
    MemberAction, MemberReport, Operation, Report, RoomView, ToRoom,
};
use anteroom::engine::protocol::snapshot::Snapshot;
use anteroom::engine::relay::catalog_link::SharedCatalog;
use anteroom::engine::relay::note::Note;
use serde_json::{Value, json};

use super::assert_stable;
use super::stored::sale_with_every_kind_of_row;
use crate::support::sale::Sale;
use crate::support::{START, catalog_with};

pub fn file(name: &str) -> String {
    format!("protocol-1/{name}")
}

fn batch() -> Value {
    let ops = json!([
        "join", { "poll": [7, 1] }, { "renew": [7, 2] }, { "check": [7, 3] }, { "leave": [7, 4] },
        { "push": [7, 5] },
        { "joinAs": { "subject": "member-7", "address": 3_221_225_985_u32 } },
    ]);
    json!({ "ops": ops, "outage": 1_500 })
}

#[test]
fn a_snapshot_keeps_its_format() {
    let snapshot = sale_with_every_kind_of_row().send([]).snapshot;
    assert_stable::<Snapshot>(&file("snapshot"), json!(snapshot));
}

#[test]
fn messages_to_a_relay_keep_their_format() {
    let setup = json!({ "version": 8, "relays": 5 });
    let messages = json!([
        { "batch": { "event": "sale", "briefing": setup, "batch": batch() } },
        { "directory": { "known": 8 } },
    ]);
    assert_stable::<Vec<ToRelay>>(&file("to-relay"), messages);
}

/// A socket also carries its subscription through hibernation.
#[test]
fn held_connections_keep_their_format() {
    let subscription = json!({
        "id": 1, "event": "sale", "briefing": { "version": 8, "relays": 2 },
        "poll": { "generation": 7, "number": 3 }, "subject": "m-1", "ticket": null,
        "seen": 9, "openedAt": 1_000,
    });
    let site = json!({ "host": "shop.example", "isHttps": true });
    let long_poll = json!({ "longPoll": { "wait": 20_000, "site": site } });
    let messages = json!([subscription, [long_poll, "stream", "socket"]]);
    assert_stable::<(Subscription, Vec<Transport>)>(&file("held"), messages);
}

#[test]
fn messages_to_a_room_keep_their_format() {
    let available = json!({ "available": { "count": 3, "ttl": 5_000 } });
    let messages = json!([
        { "batch": batch() },
        { "configure": catalog_with(json!({})).event("sale").unwrap() },
        { "delete": 8 },
        { "operate": "stats" },
        { "operate": { "admit": { "order": { "count": 3 }, "idempotencyKey": "key" } } },
        { "operate": { "admit": { "order": available } } },
        { "operate": { "release": [7, 1] } },
        { "operate": { "hold": [7, 1, 600_000] } },
        { "manage": ["member-7", "block"] },
    ]);
    assert_stable::<Vec<ToRoom>>(&file("to-room"), messages);
}

#[test]
fn answers_from_a_room_keep_their_format() {
    let mut sale = sale_with_every_kind_of_row();
    let mut reply = json!(sale.send([]));
    reply["outcomes"] = json!([
            { "joined": 2 },
            { "joinedAtFront": 1 },
            "uncalled",
            { "checkedIn": { "eta": 4_000, "sleep": { "shortest": 1_000, "longest": 1_250 } } },
            { "admitted": { "place": 1, "issuedAt": 1_000, "expiresAt": 301_000 } },
            { "expired": "late" },
            { "expired": "sessionEnded" },
            { "expired": "reset" },
            { "closed": "ended" },
            { "expired": "blocked" },
            { "closed": "soldOut" },
            { "returned": 3 },
            "tooEarly",
            { "refused": "full" },
            { "refused": "blocked" },
            { "refused": "sessionLimit" },
            { "refused": "tooManyJoins" },
    { "refused": "ranksPending" },
        ]);
    let answers = json!([{ "Ok": reply }, { "Err": Code::Overloaded.because("too busy") }]);
    assert_stable::<Vec<Result<Reply, Problem>>>(&file("reply"), answers);
    assert_stable::<Report>(&file("report"), json!(sale.operate(Operation::Stats).unwrap()));
}

#[test]
fn questions_about_a_room_keep_their_format() {
    let catalog = catalog_with(json!({}));
    let latency = json!({ "counts": [0, 1, 0, 0, 0, 0, 0, 0, 0], "total": 8 });
    let telemetry = json!({ "refusals": { "blocked": 2 }, "latency": latency, "held": { "9": 3 } });
    let messages = json!([
        { "batch": { "ops": [], "outage": 0, "telemetry": telemetry } },
        { "operate": { "consider": catalog.event("sale").unwrap().settings } },
        { "manage": ["member-7", "lookUp"] },
        { "manage": ["member-7", "unblock"] },
        { "history": 180 },
        { "inspect": [1, 2] },
    ]);
    assert_stable::<Vec<ToRoom>>(&file("to-room-questions"), messages);
}

#[test]
fn what_a_room_tells_the_notifier_and_operators_keeps_its_format() {
    let mut sale = sale_with_every_kind_of_row();
    let mut view = json!(sale.inspect(&[]));
    view["lots"] = json!(["waiting", "absent", "back", "lapsed", "done"]);
    assert_stable::<RoomView>(&file("room-view"), view.clone());

    let member = sale.manage("member-7", MemberAction::LookUp);
    let report = json!({ "member": member, "snapshot": view["snapshot"] });
    assert_stable::<MemberReport>(&file("member-report"), report);

    let minute =
        json!({ "start": 60_000, "refusals": { "blocked": 2 }, "changes": { "stock": 5 } });
    assert_stable::<Vec<Minute>>(&file("history"), json!([minute]));

    let admission = json!({ "place": 1, "issuedAt": 1_000, "expiresAt": 91_000, "pushed": true });
    assert_stable::<Outcome>(&file("pushed"), json!({ "admitted": admission }));
}

#[test]
fn a_snapshot_of_a_draw_keeps_its_format() {
    let [draw, opening] = [1, 2].map(|minutes| Timestamp(START + minutes * MINUTE));
    let mut sale = Sale::new(json!({ "order": "draw", "drawAt": draw, "opensAt": opening }));
    sale.join(3);
    sale.pass(MINUTE);
    let shared = json!([sale.send([]).snapshot, sale.now]);
    assert_stable::<(Snapshot, Instant)>(&file("shared-snapshot"), shared);
}

#[test]
fn messages_to_and_from_the_directory_keep_their_format() {
    let messages = json!([{ "read": { "known": 8 } }]);
    assert_stable::<Vec<ToDirectory>>(&file("to-directory"), messages);

    let catalog = catalog_with(json!({}));
    assert_stable::<CatalogReply>(&file("reading"), json!({ "directory": catalog, "age": 40 }));
}

#[test]
fn changes_to_the_catalog_keep_their_format() {
    let query = json!({ "known": 8, "takesChanges": true });
    let edit = json!({
        "item": { "event": "sale" }, "change": "reset", "actor": "desk", "ownEvents": ["sale"],
        "precondition": { "hasVersion": [8] }, "isDryRun": true,
    });
    let edit = json!([{ "read": query }, { "edit": [edit, query] }]);
    assert_stable::<Vec<ToDirectory>>(&file("to-directory-edit"), edit);
    let reports = json!([{ "reports": [{ "event": "sale" }, { "board": "club" }] }]);
    assert_stable::<Vec<ToRelay>>(&file("to-relay-reports"), reports);
    assert_stable::<ToRelay>(&file("to-relay-catch-up"), json!({ "catchUp": 8 }));

    let catalog = catalog_with(json!({}));
    let read = json!({ "changes": catalog.changes_since(Version(0)), "age": 0 });
    let edited = json!({ "view": { "id": "sale" }, "inForce": true });
    assert_stable::<EditReply>(&file("edited"), json!({ "read": read, "edited": edited }));
}

/// Another format needs another `FORMAT` in `shared_cache.rs`.
#[test]
fn a_data_centres_note_keeps_its_format() {
    let changes = json!({ "since": 7, "version": 8, "events": [["sale", 8, null]], "boards": [] });
    let outage = json!({ "firstSent": 500, "lastSent": 1_000, "lastFailed": 3_000 });
    let note = json!({
        "copy": [{ "whole": 7, "changes": changes }, 900], "askedAt": 1_000,
        "outage": outage, "claim": { "by": 5, "at": 4_000 },
    });
    assert_stable::<Note<SharedCatalog>>("cache-3/note", note);
}

#[test]
fn news_from_the_gate_keeps_its_format() {
    let latency = json!({ "counts": [1, 0, 0, 0, 0, 0, 0, 0, 0], "longer": 1, "total": 6_002 });
    let news = json!({
        "origin": { "byClass": [0, 1, 0, 0, 1], "latency": latency },
        "sample": { "served": { "1000": 1 }, "visitors": { "7": [2, 1, 1] } },
        "walkIns": { "started": 1, "endings": { "1300": 1 } },
    });
    assert_stable::<Batch>(
        &file("gate-news"),
        json!({ "ops": [], "outage": 0, "telemetry": { "gate": news } }),
    );
}
