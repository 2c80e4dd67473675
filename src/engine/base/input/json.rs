//! Reads the JSON that people send, with errors that name the field, and writes JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::engine::base::problem::{Code, Problem, all_of};

/// Far below the parser's own limit, because a body is parsed again when it is nested in a message to an object.
const MAX_DEPTH: usize = 32;

const UNKNOWN: &str = "there is no such field";

/// Writes a value as JSON. That fails only for a map whose keys are not text, and no type here has one.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// Writes an object whose one field is a list. It makes one item at a time, since as values they take ten times the space.
pub fn list_to_json(name: &str, items: impl Iterator<Item = Value>) -> String {
    let items = Vec::from_iter(items.map(|item| item.to_string()));
    format!("{{{}:[{}]}}", json!(name), items.join(","))
}

/// For `skip_serializing_if`, to leave out a field that has its default value.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A request body as a JSON object. No body counts as `{}`.
pub fn object(body: &str) -> Result<Value, Problem> {
    if body.trim().is_empty() {
        return Ok(json!({}));
    }
    match serde_json::from_str(body) {
        Ok(value) if depth(&value) > MAX_DEPTH => {
            Code::InvalidRequest.refuse(format!("the body is nested more than {MAX_DEPTH} deep"))
        }
        Ok(value @ Value::Object(_)) => Ok(value),
        Ok(_) => Code::InvalidRequest.refuse("the body must be a JSON object"),
        Err(error) => Code::InvalidRequest.refuse(format!("the body is not JSON: {error}")),
    }
}

/// Deserialises a document, and refuses any unknown field. The types themselves accept unknown fields, so that they can
/// still read what newer code has stored.
pub fn fields<T: DeserializeOwned>(mut document: Value, code: Code) -> Result<T, Problem> {
    make_whole(&mut document);
    let mut unknown = None;
    let mut note = |path: serde_ignored::Path| {
        unknown.get_or_insert_with(|| path.to_string().replace("?.", ""));
    };
    let parsed =
        serde_path_to_error::deserialize(serde_ignored::Deserializer::new(document, &mut note));
    if let Some(field) = unknown {
        return Err(code.because(format!("{field}: {UNKNOWN}")));
    }
    parsed.map_err(|error| {
        let fault = error.inner().to_string();
        let whole = "expected a whole number, not negative and within its limit";
        let fault = fault.replace("expected u32", whole).replace("expected u64", whole);
        let signed = "expected a whole number within its limit";
        let fault = fault.replace("expected i64", signed).replace("expected i32", signed);
        code.because(format!("{}: {fault}", error.path()))
    })
}

/// Refuses a merge patch that sets an unknown field to null. Merging drops nulls, so a misspelt field would otherwise
/// seem to have been cleared.
pub fn refuse_unknown_nulls<T: DeserializeOwned>(patch: &Value, code: Code) -> Result<(), Problem> {
    let problems = each_null(patch).filter_map(|probe| fields::<T>(probe, code).err());
    all_of(problems.filter(is_unknown).map(Err))
}

/// Whether [`fields`] has refused a field for its name.
pub fn is_unknown(problem: &Problem) -> bool {
    problem.detail.ends_with(UNKNOWN)
}

/// Returns one document for each null in `value`, which has only that null, at the same path.
fn each_null(value: &Value) -> Box<dyn Iterator<Item = Value> + '_> {
    match value {
        Value::Null => Box::new(std::iter::once(Value::Null)),
        Value::Object(fields) => {
            Box::new(fields.iter().flat_map(|(name, field)| {
                each_null(field).map(move |inner| json!({ name: inner }))
            }))
        }
        _ => Box::new(std::iter::empty()),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// Turns whole floats into integers, since in JSON `600.0` and `6e2` are both the number 600.
fn make_whole(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        Value::Number(number) if number.is_f64() => {
            if let Some(float) =
                number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 1e15)
            {
                *value = json!(float as i64);
            }
        }
        _ => {}
    }
}

/// A parser's message, up to where it quotes its input.
pub fn without_quotes(message: &str) -> &str {
    message.split('"').next().unwrap_or_default()
}
