//! Settings as the JSON that operators send and read, in which secrets go one way only.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::engine::base::json;
use crate::engine::base::problem::{Code, Problem};

/// Each of these has a field `secret`, which is never shown.
const SECRET_SECTIONS: &[&str] =
    &["invites", "turnstile", "trustedProxy", "originAccess", "webhook"];

/// What is left of `current` when `next` replaces it: the secrets of the sections that both have.
pub fn kept_secrets(current: &Value, next: &Value) -> Value {
    SECRET_SECTIONS
        .iter()
        .filter(|section| next[section].is_object() && current[section].is_object())
        .map(|&section| (section, json!({ "secret": current[section]["secret"] })))
        .collect()
}

pub fn without_secrets(mut view: Value) -> Value {
    for section in SECRET_SECTIONS {
        if let Some(Value::Object(fields)) = view.get_mut(section) {
            fields.remove("secret");
        }
    }
    view
}

/// Applies a JSON merge patch to the fields of a `T`.
pub fn patch<T: DeserializeOwned>(mut document: Value, patch: &Value) -> Result<Value, Problem> {
    json::refuse_unknown_nulls::<T>(patch, Code::InvalidSettings)?;
    json_patch::merge(&mut document, patch);
    Ok(document)
}
