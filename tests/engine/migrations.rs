//! Numbered migrations bring an object's rows up to date when it opens them.

use std::collections::BTreeMap;

use anteroom::engine::base::{
    MemoryTable, Migration, StorageError, Stored, Table, Writes, open_table,
};
use anteroom::engine::room::Room;
use serde_json::{Value, json};

/// Each adds the number of the format that it makes to the row `log`.
const MIGRATIONS: [Migration<MemoryTable>; 2] = [|table| log(table, 2), |table| log(table, 3)];

fn log(table: &MemoryTable, format: u32) -> Result<(), StorageError> {
    let mut writes = Writes::default();
    writes.set("log", Some(&[logged(table), vec![format]].concat()));
    table.write(&writes).map(drop)
}

fn logged(table: &MemoryTable) -> Vec<u32> {
    table.get("log").unwrap().unwrap_or_default()
}

fn table_in_format(format: usize) -> MemoryTable {
    let table = MemoryTable::from(BTreeMap::from([("log".into(), "[]".into())]));
    table.set_format(format).unwrap();
    table
}

#[test]
fn each_migration_that_is_due_runs_once_and_in_order() {
    for (format, due) in [(1, vec![2, 3]), (2, vec![3]), (3, vec![])] {
        let table = table_in_format(format);
        open_table(&table, &MIGRATIONS).unwrap();
        open_table(&table, &MIGRATIONS).unwrap();
        assert_eq!((logged(&table), table.format.get()), (due, 3));
    }
}

#[test]
fn a_new_object_starts_in_the_latest_format() {
    let table = MemoryTable::default();
    open_table(&table, &MIGRATIONS).unwrap();
    assert_eq!((table.rows.borrow().len(), table.format.get()), (0, 3));
}

#[test]
fn a_migration_that_fails_changes_nothing_and_is_tried_again() {
    let table = table_in_format(1);
    table.writes_left.set(Some(1));
    assert!(open_table(&table, &MIGRATIONS).is_err());
    assert_eq!((logged(&table), table.format.get()), (vec![], 1));

    table.writes_left.set(None);
    open_table(&table, &MIGRATIONS).unwrap();
    assert_eq!(logged(&table), [2, 3]);
}

#[test]
fn rows_from_a_later_release_are_refused_and_left_alone() {
    let table = table_in_format(4);
    assert_eq!(open_table(&table, &MIGRATIONS), Err(StorageError::NewerSchema(4)));
    assert_eq!((logged(&table), table.format.get()), (vec![], 4));
}

#[test]
fn format_2_of_a_room_drops_the_step_of_its_arrivals_and_keeps_their_marks() {
    let row = json!({ "marks": [[1, 1_000], [9, 2_000]], "step": 250 }).to_string();
    let table = MemoryTable::from(BTreeMap::from([("arrivals".into(), row)]));
    open_table(&table, &Room::migrations()[..1]).unwrap();
    let migrated = table.get::<Value>("arrivals").unwrap();
    assert_eq!(migrated, Some(json!({ "marks": [[1, 1_000], [9, 2_000]] })));
}
