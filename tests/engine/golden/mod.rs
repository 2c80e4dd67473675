//! Formats that outlive a deploy, held against the files in `tests/golden`.
//!
//! A failure here means that running code, stored rows or visitors' cookies may no longer be
//! understood. If the change is safe, `UPDATE_GOLDEN=1 cargo test --test engine golden` rewrites
//! the files. Each file belongs to one test, so that rewriting cannot race with reading.

mod between_builds;
mod boards;
mod credentials;
mod defences;
mod notifier;
mod pools;
mod stored;
mod team;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

use anteroom::engine::base::{MemoryTable, Stored, open_table};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// The file's contents, after replacing them with `fresh` if that was asked for.
fn golden(name: &str, fresh: &Value) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{name}.json"));
    if env::var("UPDATE_GOLDEN").is_ok_and(|value| value == "1") {
        fs::write(&path, format!("{fresh:#}\n")).unwrap();
    }
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

/// Today's code reads the file as a `T` and writes all of it back unchanged, perhaps with new fields.
/// The values in `fresh` matter only to a rewrite, so tuning an estimate fails nothing.
fn assert_stable<T: Serialize + DeserializeOwned>(name: &str, fresh: Value) {
    let rewritten = |value| json!(serde_json::from_value::<T>(value).unwrap());
    let stored = golden(name, &rewritten(fresh));
    assert_eq!(
        within(&rewritten(stored.clone()), &stored),
        stored,
        "the format of {name} has changed"
    );
}

/// `value` without the fields that `known` lacks.
fn within(value: &Value, known: &Value) -> Value {
    match (value, known) {
        (Value::Object(fields), Value::Object(known)) => fields
            .iter()
            .filter_map(|(name, it)| Some((name, within(it, known.get(name)?))))
            .collect(),
        (Value::Array(items), Value::Array(known)) if items.len() == known.len() => {
            items.iter().zip(known).map(|(it, known)| within(it, known)).collect()
        }
        _ => value.clone(),
    }
}

/// The rows in the file. Today's code must still write every key and field that they have once they are migrated.
fn stored_rows<S: Stored>(name: &str, fresh: BTreeMap<String, String>) -> BTreeMap<String, String> {
    let parse = |(key, row): (String, String)| (key, serde_json::from_str::<Value>(&row).unwrap());
    let fresh = Value::from_iter(fresh.into_iter().map(parse));
    let file = golden(name, &fresh);
    let rows: BTreeMap<_, _> =
        file.as_object().unwrap().iter().map(|(key, row)| (key.clone(), row.to_string())).collect();

    let table = MemoryTable::from(rows.clone());
    open_table(&table, &S::migrations()).unwrap();
    let migrated = Value::from_iter(table.rows.take().into_iter().map(parse));
    assert_eq!(fields("", &within(&fresh, &migrated)), fields("", &migrated));
    rows
}

/// The path to every value, without the values.
fn fields(path: &str, value: &Value) -> BTreeSet<String> {
    match value {
        Value::Object(object) => {
            object.iter().flat_map(|(key, value)| fields(&format!("{path}.{key}"), value)).collect()
        }
        _ => BTreeSet::from([path.to_owned()]),
    }
}
