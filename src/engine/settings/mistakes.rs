//! Finds every mistake in some settings, and names each of them once.
//!
//! The parser stops at the first field that it cannot read. So those fields are found one by one and left out, and the
//! rest is checked as usual. The checks then complain of what was left out too, and such complaints are dropped.

use serde_json::{Value, json};

use crate::engine::base::{Code, MAX_FAULTS, Problem, all_of, json};

/// A name that differs from a field's in a run of no more than this many letters is taken for a misspelling of it.
const MAX_SLIP: usize = 2;

/// Says whether a value could be read, at one place in settings that have nothing else.
pub type Probe<'a> = &'a dyn Fn(Value) -> Result<(), Problem>;

/// The fields that could not be read, because their names are unknown or their values are of the wrong kind.
pub struct Unread<'a> {
    patch: &'a Value,
    faults: Vec<Problem>,
}

impl<'a> Unread<'a> {
    pub fn in_patch(patch: &'a Value) -> Self {
        Self { patch, faults: Vec::new() }
    }

    /// Takes out of `value` whatever cannot be read. Returns whether the rest of it can.
    ///
    /// Each part is probed by itself, so the work grows with the size of the settings and not with their mistakes.
    pub fn sift(&mut self, value: &mut Value, probe: Probe) -> bool {
        if self.is_full() {
            return false;
        }
        let Err(fault) = probe(value.clone()) else { return true };
        let known = self.faults.len();
        match value {
            Value::Object(fields) if probe(json!({})).is_ok() => {
                fields
                    .retain(|name, field| self.sift(field, &|field| probe(json!({ name: field }))));
            }
            Value::Array(items) if probe(json!([])).is_ok() => self.sift_list(items, probe),
            _ => {}
        }
        let is_mended = self.faults.len() > known;
        if !is_mended {
            self.faults.push(fault);
        }
        is_mended
    }

    fn sift_list(&mut self, items: &mut Vec<Value>, probe: Probe) {
        // Later checks name a text by its index, so an empty one keeps the place of what is left out.
        let takes_any_text = probe(json!([""])).is_ok();
        let mut index = 0;
        items.retain_mut(|item| {
            let renumber = |fault: Problem| {
                fault.code.because(fault.detail.replacen("[0]", &format!("[{index}]"), 1))
            };
            let is_read = self.sift(item, &|item| probe(json!([item])).map_err(renumber));
            index += 1;
            if !is_read {
                *item = json!("");
            }
            is_read || takes_any_text
        });
    }

    /// Whether no more would be listed. The search has then stopped, so what is left of the settings means nothing.
    pub fn is_full(&self) -> bool {
        self.faults.len() >= MAX_FAULTS
    }

    /// Whether the value that was meant for this field is unknown. A rule that depends on it cannot be checked.
    pub fn has(&self, field: &str) -> bool {
        let is_given = self.patch.pointer(&format!("/{}", field.replace('.', "/"))).is_some();
        self.faults.iter().any(|fault| {
            let unread = field_of(&fault.detail);
            let is_in_it = field.strip_prefix(unread).is_some_and(starts_a_part);
            let is_its_item = unread.strip_prefix(field).is_some_and(|rest| rest.starts_with('['));
            let is_misspelt = !is_given && json::is_unknown(fault) && resembles(unread, field);
            is_in_it || is_its_item || is_misspelt
        })
    }

    /// Refuses with one line for each field at fault: those in `first`, then the unread ones, then those in `checked`.
    pub fn refuse(
        &self,
        first: Result<(), Problem>,
        checked: Result<(), Problem>,
    ) -> Result<(), Problem> {
        let certain =
            first.as_ref().err().into_iter().chain(&self.faults).flat_map(Problem::faults);
        let checked = checked.as_ref().err().into_iter().flat_map(Problem::faults);
        let mut faults: Vec<&str> = Vec::new();
        for fault in certain.chain(checked.filter(|fault| !self.has(field_of(fault)))) {
            if faults.iter().all(|listed| field_of(listed) != field_of(fault)) {
                faults.push(fault);
            }
        }
        all_of(faults.into_iter().map(|fault| Code::InvalidSettings.refuse(fault)))
    }
}

fn field_of(fault: &str) -> &str {
    fault.split_once(": ").map_or(fault, |(field, _)| field)
}

/// Whether this, after the path of a field, makes it that of the same field or of a part of it.
fn starts_a_part(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(['.', '['])
}

/// Whether someone who wrote one path may have meant the other, as with `rate`, `rate_per_minute` or `ratePerMinuet`.
fn resembles(written: &str, field: &str) -> bool {
    let letters = |path: &str| {
        Vec::from_iter(path.to_ascii_lowercase().bytes().filter(|byte| !b"_- ".contains(byte)))
    };
    let (written, field) = (letters(written), letters(field));
    let start = written.iter().zip(&field).take_while(|(a, b)| a == b).count();
    let (written, field) = (&written[start..], &field[start..]);
    let end = written.iter().rev().zip(field.iter().rev()).take_while(|(a, b)| a == b).count();
    let (extra, missing) = (&written[..written.len() - end], &field[..field.len() - end]);
    let is_slip =
        extra.is_empty() || missing.is_empty() || extra.len().max(missing.len()) <= MAX_SLIP;
    // A dot or an index in the difference makes it another field, and no other spelling.
    is_slip && !extra.iter().chain(missing).any(|byte| b".[".contains(byte))
}
