//! Settings as the JSON that operators send and read, in which secrets go one way only.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::limits::invalid;
use super::webhook::without_path;
use crate::engine::base::audit::{Differences, differences};
use crate::engine::base::json;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::secret::EXAMPLE_SECRET;

/// Each of these has a field `secret`, which is never shown.
const SECRET_SECTIONS: &[&str] =
    &["/invites", "/turnstile", "/trustedProxy", "/originAccess", "/webhook", "/bypass/header"];

/// What is left of `current` when `next` replaces it: the secrets of the sections that both have.
pub fn kept_secrets(current: &Value, next: &Value) -> Value {
    let mut kept = json!({});
    for section in
        SECRET_SECTIONS.iter().filter(|it| next.pointer(it).is_some_and(Value::is_object))
    {
        if let Some(secret) = current.pointer(section).and_then(|it| it.get("secret")) {
            section.split('/').skip(1).fold(&mut kept, |parent, name| &mut parent[name])["secret"] =
                secret.clone();
        }
    }
    kept
}

pub fn without_secrets(mut view: Value) -> Value {
    for section in SECRET_SECTIONS {
        if let Some(Value::Object(fields)) = view.pointer_mut(section) {
            fields.remove("secret");
        }
    }
    view
}

/// What the audit log says of a change. It shows that a secret or a webhook's path has changed, and not how.
pub fn audited_differences(before: &Value, after: &Value) -> Differences {
    let mut found = differences(before, after);
    for (path, difference) in &mut found {
        for value in
            [&mut difference.before, &mut difference.after].into_iter().filter(|it| !it.is_null())
        {
            if path.ends_with(".secret") {
                *value = json!("(hidden)");
            } else if path == "webhook.url" {
                *value = without_path(value);
            }
        }
    }
    found
}

/// Applies a JSON merge patch to the fields of a `T`.
pub fn patch<T: DeserializeOwned>(mut document: Value, patch: &Value) -> Result<Value, Problem> {
    json::refuse_unknown_nulls::<T>(patch, Code::InvalidSettings)?;
    refuse_example_secret(patch)?;
    json_patch::merge(&mut document, patch);
    Ok(document)
}

/// Only a secret that is being set is checked, so that one that is stored already stands in no pause's way.
fn refuse_example_secret(patch: &Value) -> Result<(), Problem> {
    let has_it =
        |section: &&&str| patch.pointer(section).is_some_and(|it| it["secret"] == EXAMPLE_SECRET);
    SECRET_SECTIONS.iter().find(has_it).map_or(Ok(()), |section| {
        let field = format!("{}.secret", section[1..].replace('/', "."));
        Err(invalid(&field, "is an example, which anyone may know; use `openssl rand -hex 32`"))
    })
}
