//! Reads settings as the admin API would, and refuses those with no sale to play.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;
use std::{env, fs};

use anteroom::engine::base::{PoolId, json};
use anteroom::engine::settings::{Settings, State};
use serde_json::Value;

/// Some Windows editors begin a UTF-8 file with this.
const BYTE_ORDER_MARK: char = '\u{feff}';

/// It stands in for a secret whose variable is not set. A rehearsal signs nothing.
const ANY_SECRET: &str = "a secret that the rehearsal never uses";

pub fn event(path: &Path) -> Result<Settings, String> {
    let settings = playable(path, &read(path)?)?;
    if settings.pool.is_some() {
        return Err(fault(
            path,
            "pool: give its file as POOL, and the folder of its events as SETTINGS",
        ));
    }
    Ok(settings)
}

/// Returns a pool's id and its settings, which are yet to be checked in full.
pub fn pool(path: &Path) -> Result<(PoolId, Value), String> {
    let id = id_of(path).parse().map_err(|problem| fault(path, problem))?;
    let document = read(path)?;
    require_open(path, &document).map(|()| (id, document))
}

/// Returns the events in a folder that are in this pool, by id.
pub fn events_in(pool: &PoolId, folder: &Path) -> Result<BTreeMap<String, Settings>, String> {
    let unreadable =
        |cause| fault(folder, format!("must be the folder of the pool's events: {cause}"));
    let mut events = BTreeMap::new();
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        if is_json && !id_of(&path).starts_with('.') {
            let document = read(&path)?;
            if document["pool"] == pool.as_str() {
                events.insert(id_of(&path), playable(&path, &document)?);
            }
        }
    }
    if events.is_empty() {
        return Err(fault(folder, format!("has no event whose pool is {pool}")));
    }
    Ok(events)
}

/// Reads a file as `anteroom apply` does.
fn read(path: &Path) -> Result<Value, String> {
    let text = fs::read_to_string(path)
        .map_err(|cause| fault(path, format!("cannot be read: {cause}")))?;
    let mut document = json::object(text.trim_start_matches(BYTE_ORDER_MARK))
        .map_err(|problem| fault(path, problem.detail.replace("the body", "the file")))?;
    if let Some(fields) = document.as_object_mut() {
        fields.remove("$schema");
        fields.values_mut().for_each(fill_in);
    }
    Ok(document)
}

fn fill_in(value: &mut Value) {
    if let Some(variable) = value["env"].as_str() {
        *value = env::var(variable).unwrap_or(ANY_SECRET.into()).into();
    } else if let Some(fields) = value.as_object_mut() {
        fields.values_mut().for_each(fill_in);
    }
}

fn playable(path: &Path, document: &Value) -> Result<Settings, String> {
    let settings = Settings::parse(document).map_err(|problem| fault(path, problem))?;
    require_open(path, document).map(|()| settings)
}

fn require_open(path: &Path, document: &Value) -> Result<(), String> {
    let is_open = |state: &Value| state.is_null() || *state == serde_json::json!(State::Open);
    if document["ratePerMinute"].as_f64() == Some(0.0) {
        let why = "ratePerMinute: at 0 only `admit` lets anyone in, and a rehearsal has no \
                   origin to call it; give the rate at which yours would";
        Err(fault(path, why))
    } else if !is_open(&document["state"]) {
        Err(fault(path, "state: a rehearsal plays an open event; set \"open\" or leave it out"))
    } else {
        Ok(())
    }
}

fn id_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn fault(path: &Path, cause: impl Display) -> String {
    format!("{}: {cause}", path.display())
}
