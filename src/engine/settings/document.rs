//! Settings as the JSON that operators send and read. Secrets can be written, and are never read back.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::event::webhook::without_path;
use super::limits::invalid;
use super::mistakes::Unread;
use crate::engine::base::{
    Code, Difference, Differences, EXAMPLE_SECRET, Problem, all_of, differences, json,
};

/// Each of these has a field `secret`, which is never shown.
const SECRET_SECTIONS: &[&str] =
    &["/invites", "/turnstile", "/trustedProxy", "/originAccess", "/webhook", "/bypass/header"];

/// The most that an audit entry spends on listing changes of wording one by one, in bytes. There can be 1,200 of them.
const MAX_LISTED_WORDING: usize = 16 << 10;

/// Returns the secrets of `current` that survive when `next` replaces it: those of the sections that both have.
pub fn kept_secrets(current: &Value, next: &Value) -> Value {
    let mut kept = json!({});
    for section in SECRET_SECTIONS {
        if next.pointer(section).is_some_and(Value::is_object)
            && let Some(secret) = current.pointer(&format!("{section}/secret"))
        {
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
    shorten_wording(&mut found);
    for (path, difference) in &mut found {
        let values = [&mut difference.before, &mut difference.after];
        for value in values.into_iter().filter(|value| !value.is_null()) {
            if path.ends_with(".secret") {
                *value = json!("(hidden)");
            } else if path == "webhook.url" {
                *value = without_path(value);
            }
        }
    }
    found
}

/// Puts many changes of wording together as one value, which is cut like any other that is long.
fn shorten_wording(found: &mut Differences) {
    let wording = || {
        found
            .iter()
            .filter_map(|(path, change)| Some((path.strip_prefix("page.strings.")?, change)))
    };
    if wording().map(|change| json::to_json(&change).len()).sum::<usize>() > MAX_LISTED_WORDING {
        let before = wording().map(|(key, change)| (key, change.before.clone())).collect();
        let after = wording().map(|(key, change)| (key, change.after.clone())).collect();
        found.retain(|path, _| !path.starts_with("page.strings."));
        found.insert("page.strings".into(), Difference::new(&before, &after));
    }
}

/// Applies a JSON merge patch to a document, and reads the result as a `T` that passes `check`.
///
/// A refusal has every fault. A field that cannot be read is left out, so that the others can still be checked.
pub(super) fn merged<T: DeserializeOwned>(
    mut document: Value,
    patch: &Value,
    check: impl FnOnce(&T, &Unread) -> Result<(), Problem>,
) -> Result<T, Problem> {
    let of_patch = all_of([
        json::refuse_unknown_nulls::<T>(patch, Code::InvalidSettings),
        refuse_example_secret(patch),
    ]);
    json_patch::merge(&mut document, patch);
    let read = |document| json::fields::<T>(document, Code::InvalidSettings);
    let mut unread = Unread::in_patch(patch);
    let settings = read(document.clone()).or_else(|_| {
        unread.sift(&mut document, &|part| read(part).map(drop));
        read(document)
    });
    let checked = match &settings {
        Ok(settings) if !unread.is_full() => check(settings, &unread),
        _ => Ok(()),
    };
    unread.refuse(of_patch, checked).and(settings)
}

/// Refuses the secret that the docs once showed. Only the patch is checked, so that such a secret in
/// the stored settings cannot block an urgent change, such as a pause.
fn refuse_example_secret(patch: &Value) -> Result<(), Problem> {
    let has_it =
        |path: &&&str| patch.pointer(path).is_some_and(|fields| fields["secret"] == EXAMPLE_SECRET);
    all_of(SECRET_SECTIONS.iter().filter(has_it).map(|section| {
        let field = format!("{}.secret", section[1..].replace('/', "."));
        Err(invalid(&field, "is an example, which anyone may know; use `openssl rand -hex 32`"))
    }))
}
