//! The audit log: what gets an entry, what an entry shows, and what may push one out.

use std::collections::BTreeMap;

use anteroom::engine::base::{
    Act, AuditEntry, Code, DAY, Differences, Durable, ORIGIN, Problem, Record, Seed, Table,
    Timestamp,
};
use anteroom::engine::directory::{Directory, PendingChange};
use anteroom::engine::protocol::{AdmitRequest, AuditPage, AuditQuery, Audited, Edit, Operation};
use anteroom::engine::room::Room;
use anteroom::engine::settings::{CatalogItem, Change, Precondition};
use serde_json::{Value, json};

use crate::support::object::Object;
use crate::support::sale::Sale;
use crate::support::{START, id, plain_edit};

pub fn edit(actor: &str, event: &str, change: Change) -> Edit {
    Edit { actor: actor.into(), ..plain_edit(CatalogItem::Event(id(event)), change) }
}

pub fn make(directory: &mut Object<Directory>, edit: Edit) -> Result<Option<Value>, Problem> {
    let mut pending = PendingChange::new(edit);
    let question =
        directory.run(|it, _, now| Ok(it.advance(&mut pending, Seed::default(), now)?))?;
    assert!(question.is_none());
    Ok(pending.view)
}

pub fn directory_with(settings: Value) -> Object<Directory> {
    let mut directory = Object::from_rows(BTreeMap::new(), START);
    make(&mut directory, edit("first", "sale", Change::Put(settings))).unwrap();
    directory
}

fn everything() -> AuditQuery {
    AuditQuery { items: None, with_origins: true, since: None, before: None, limit: 1_000 }
}

fn read(directory: &mut Object<Directory>, query: AuditQuery) -> AuditPage {
    directory.read(|it, table, now| it.audit(&query, table, now).unwrap())
}

fn trim(directory: &mut Object<Directory>) {
    loop {
        directory.alarm = None;
        directory.run(|it, table, now| Ok(it.trim_audit(table, now)?)).unwrap();
        if directory.alarm != Some(directory.now) {
            return;
        }
    }
}

fn entry(actor: &str, action: &str, serial: u32) -> AuditEntry {
    let act = Act {
        actor: actor.into(),
        action: action.into(),
        event: Some(id("sale")),
        ..Act::default()
    };
    AuditEntry::new(act, Differences::new(), Timestamp(START + 1_000), serial)
}

#[test]
fn an_entry_has_the_values_before_and_after_and_no_secret() {
    let webhook = |key: &str| json!({ "url": format!("https://example.com/{key}"), "secret": format!("whsec_{}", key.repeat(8)) });
    let mut directory = directory_with(json!({ "ratePerMinute": 60, "webhook": webhook("AAAA") }));
    let patch = json!({ "ratePerMinute": 30, "webhook": webhook("BBBB") });
    make(&mut directory, edit("second", "sale", Change::Patch(patch))).unwrap();
    make(&mut directory, edit("third", "sale", Change::Delete)).unwrap();

    let entries = json!(read(&mut directory, everything()).entries);
    assert_eq!((&entries[1]["actor"], &entries[1]["action"]), (&json!("second"), &json!("patch")));
    assert_eq!(
        entries[1]["changes"],
        json!({
            "ratePerMinute": { "before": 60, "after": 30 },
            "webhook.secret": { "before": "(hidden)", "after": "(hidden)" },
            "webhook.url": { "before": "https://example.com", "after": "https://example.com" },
        })
    );
    assert_eq!(entries[0]["changes"]["ratePerMinute"], json!({ "before": 30, "after": null }));
    assert!(!["AAAA", "BBBB"].iter().any(|key| entries.to_string().contains(key)));
}

#[test]
fn a_dry_run_a_stale_edit_and_a_failed_write_leave_no_trace() {
    let mut directory = directory_with(json!({ "ratePerMinute": 60 }));
    let (rows, pause) =
        (directory.rows(), edit("second", "sale", Change::Patch(json!({ "state": "paused" }))));

    let view = make(&mut directory, Edit { is_dry_run: true, ..pause.clone() }).unwrap();
    assert_eq!(view.unwrap()["state"], "paused");
    let stale = Edit { precondition: Precondition::of(Some("\"1\""), None), ..pause.clone() };
    assert_eq!(make(&mut directory, stale).unwrap_err().code, Code::PreconditionFailed);
    directory.table.writes_left.set(Some(0));
    make(&mut directory, pause).unwrap_err();

    assert_eq!(directory.rows(), rows);
    assert!(directory.read(|it, _, _| !it.catalog().event("sale").unwrap().settings.is_paused()));
}

#[test]
fn a_rooms_action_and_its_entry_are_stored_together_or_not_at_all() {
    let (sale, mut room) = (Sale::new(json!({})), Durable::<Room>::default());
    let operation =
        Operation::Admit { request: AdmitRequest::Count(3), idempotency_key: Some("key".into()) };
    let mut admit = |serial| {
        let watch =
            |it: &Room| Ok(it.audited(Audited::Operation(&operation), &sale.table, START)?);
        room.run_audited(&sale.table, entry("first", "admit", serial), watch, |it| {
            Ok(it.operate(operation.clone(), START))
        })
    };
    let rows = sale.rows();
    sale.table.writes_left.set(Some(1));
    admit(1).unwrap_err();
    assert_eq!(sale.rows(), rows);

    sale.table.writes_left.set(None);
    for serial in [2, 3] {
        assert_eq!(admit(serial).unwrap().0.unwrap().stats.available, 3);
    }
    let mut sale = Sale::from_rows(sale.rows(), START);
    sale.change(Change::Reset);
    let unsent: Vec<AuditEntry> = sale.table.all(Record::UNSENT).unwrap();
    assert_eq!(
        json!(unsent.iter().map(|it| &it.changes).collect::<Vec<_>>()),
        json!([{ "available": { "before": 0, "after": 3 } }])
    );
}

#[test]
fn pages_give_each_entry_once_though_it_was_sent_twice() {
    let mut directory = directory_with(json!({ "ratePerMinute": 60 }));
    make(&mut directory, edit("first", "sale-2", Change::Put(json!({ "ratePerMinute": 1 }))))
        .unwrap();
    let sent: Vec<_> = (0..25)
        .map(|serial| {
            entry(
                [ORIGIN, "first"][serial as usize % 2],
                ["hold", "block", "admit"][serial as usize % 3],
                serial,
            )
        })
        .collect();
    for _ in 0..2 {
        directory.run(|it, table, now| Ok(it.record(&sent, table, now)?)).unwrap();
    }
    let (mut query, mut seen) = (
        AuditQuery { items: Some(vec![CatalogItem::Event(id("sale"))]), limit: 4, ..everything() },
        Vec::new(),
    );
    loop {
        let page = read(&mut directory, query.clone());
        seen.extend(page.entries);
        query.before = page.next;
        if query.before.is_none() {
            break;
        }
    }
    assert_eq!(seen.pop().unwrap().act.action, "put");
    assert_eq!(seen, Vec::from_iter(sent.into_iter().rev()));
}

#[test]
fn an_origins_updates_push_out_only_each_other() {
    let mut directory = directory_with(json!({ "ratePerMinute": 60 }));
    make(&mut directory, edit("second", "sale", Change::Patch(json!({ "stock": 0 })))).unwrap();
    let flood: Vec<_> = (0..21_000).map(|serial| entry(ORIGIN, "patch", serial)).collect();
    directory.run(|it, table, now| Ok(it.record(&flood, table, now)?)).unwrap();
    directory.restart();
    trim(&mut directory);

    assert_eq!(directory.rows().keys().filter(|key| key.starts_with("~audit/")).count(), 20_002);
    assert_eq!(directory.rows().keys().filter(|key| key.starts_with("~audit-of/")).count(), 20_002);
    assert_eq!(read(&mut directory, everything()).entries[0], flood[20_999]);
    let of_people = read(&mut directory, AuditQuery { with_origins: false, ..everything() });
    assert_eq!(
        Vec::from_iter(of_people.entries.into_iter().map(|it| it.act.actor)),
        ["second", "first"]
    );
}

#[test]
fn an_entry_is_kept_for_400_days() {
    let mut directory = directory_with(json!({ "ratePerMinute": 60 }));
    directory.now = START + (400 * DAY - 1);
    trim(&mut directory);
    assert_eq!(read(&mut directory, everything()).entries.len(), 1);

    directory.now = directory.alarm.unwrap();
    trim(&mut directory);
    assert!(
        !directory
            .rows()
            .keys()
            .any(|key| key.starts_with("~audit/") || key.starts_with("~audit-of/"))
    );
    assert_eq!(directory.alarm, None);
}
