//! Checks files of settings as the admin API would, and refuses those with no sale to play.

use std::collections::BTreeMap;
use std::fmt::Display;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::engine::base::{PoolId, json};
use crate::engine::settings::{Settings, State};

/// What the command has found at one path, which is that of a file or a folder.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub path: String,
    files: Vec<File>,
    /// The text that the command has put in place of each variable that is not set.
    unset: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    path: String,
    id: String,
    /// Whether `apply` would take it for a pool's.
    #[serde(default)]
    is_pool: bool,
    /// The JSON that `apply` would send.
    text: String,
}

impl Source {
    pub fn event(&self) -> Result<Settings, String> {
        const FOR_A_POOL: &str = "give its file as --pool, and name the folder of its events";
        let file = self.only_file()?;
        if file.is_pool {
            return Err(file.fault(format!("is a pool's; {FOR_A_POOL}")));
        }
        let settings = self.playable(file)?;
        if settings.pool.is_some() {
            return Err(file.fault(format!("pool: {FOR_A_POOL}")));
        }
        Ok(settings)
    }

    /// Returns a pool's id and its settings, which are yet to be checked in full.
    pub fn pool(&self) -> Result<(PoolId, Value), String> {
        let file = self.only_file()?;
        let id = file.id.parse().map_err(|problem| file.fault(problem))?;
        let (document, _) = self.document(file)?;
        file.require_open(&document).map(|()| (id, document))
    }

    /// Returns the events in a folder that are in this pool, by id.
    pub fn events_in(&self, pool: &PoolId) -> Result<BTreeMap<String, Settings>, String> {
        let mut events = BTreeMap::new();
        for file in &self.files {
            if file.path == self.path {
                return Err(file.fault("must be the folder of the pool's events"));
            }
            if self.document(file)?.0["pool"] == pool.as_str() {
                events.insert(file.id.clone(), self.playable(file)?);
            }
        }
        if events.is_empty() {
            return Err(format!("{}: has no event whose pool is {pool}", self.path));
        }
        Ok(events)
    }

    fn only_file(&self) -> Result<&File, String> {
        match &self.files[..] {
            [file] => Ok(file),
            files => Err(format!("{}: has {} files; name one of them", self.path, files.len())),
        }
    }

    fn playable(&self, file: &File) -> Result<Settings, String> {
        let (document, unset) = self.document(file)?;
        let explain = |fault: &str| match unset.iter().find(|field| fault.starts_with(*field)) {
            Some(field) => format!("{fault} ({field} has a variable that is not set)"),
            None => fault.into(),
        };
        let settings = Settings::parse(&document).map_err(|problem| {
            file.fault(Vec::from_iter(problem.faults().map(explain)).join("\n"))
        })?;
        file.require_open(&document).map(|()| settings)
    }

    /// Returns a file's settings, and the fields that have a stand-in for a variable that is not set.
    fn document(&self, file: &File) -> Result<(Value, Vec<String>), String> {
        let mut document = json::object(&file.text)
            .map_err(|problem| file.fault(problem.detail.replace("the body", "the file")))?;
        let mut fields = Vec::new();
        self.fill_in(&mut document, "", &mut fields);
        Ok((document, fields))
    }

    fn fill_in(&self, value: &mut Value, field: &str, filled: &mut Vec<String>) {
        match value {
            Value::String(text) if Some(&*text) == self.unset.as_ref() => {
                *text = stand_in(field, filled.len());
                filled.push(field.into());
            }
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.fill_in(item, field, filled))
            }
            Value::Object(members) => {
                for (name, member) in members {
                    self.fill_in(member, format!("{field}.{name}").trim_start_matches('.'), filled);
                }
            }
            _ => {}
        }
    }
}

impl File {
    fn require_open(&self, document: &Value) -> Result<(), String> {
        let is_open = |state: &Value| state.is_null() || *state == serde_json::json!(State::Open);
        if document["ratePerMinute"].as_f64() == Some(0.0) {
            let why = "ratePerMinute: at 0 only `admit` lets anyone in, and a rehearsal has no \
                       origin to call it; give the rate at which yours would";
            Err(self.fault(why))
        } else if !is_open(&document["state"]) {
            Err(self.fault("state: a rehearsal plays an open event; set \"open\" or leave it out"))
        } else {
            Ok(())
        }
    }

    fn fault(&self, cause: impl Display) -> String {
        faults_in(&self.path, cause)
    }
}

/// Puts a file's path before each line, since each is a mistake of its own.
pub fn faults_in(path: &str, faults: impl Display) -> String {
    Vec::from_iter(faults.to_string().lines().map(|fault| format!("{path}: {fault}"))).join("\n")
}

/// Returns a text that a URL's field accepts, or else one that every secret's does. A rehearsal calls no server and signs
/// nothing. Each `nth` gives a different text.
fn stand_in(field: &str, nth: usize) -> String {
    let field = field.to_ascii_lowercase();
    if field.ends_with("url") || field.ends_with("origins") {
        format!("https://{nth}.example.com")
    } else {
        format!("whsec_{}", BASE64_STANDARD.encode(Sha256::digest(nth.to_string())))
    }
}
