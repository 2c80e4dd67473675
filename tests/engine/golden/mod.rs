//! Formats that outlive a deploy, held against the files in `tests/golden`.
//!
//! A failure here means that running code, stored rows or visitors' cookies may no longer be
//! understood. If the change is safe, `UPDATE_GOLDEN=1 cargo test --test engine golden` rewrites
//! the files. Each file belongs to one test, so that rewriting cannot race with reading.

mod credentials;
mod messages;
mod stored;

use std::path::Path;
use std::{env, fs};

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

/// Today's code reads the file as a `T` and writes it back unchanged. The values in `fresh` matter
/// only to a rewrite, so tuning an estimate fails nothing.
fn assert_stable<T: Serialize + DeserializeOwned>(name: &str, fresh: Value) {
    let rewritten = |value| json!(serde_json::from_value::<T>(value).unwrap());
    let stored = golden(name, &rewritten(fresh));
    assert_eq!(rewritten(stored.clone()), stored, "the format of {name} has changed");
}
