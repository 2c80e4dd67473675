//! The JSON Schemas of the API's types.
//!
//! The first paragraph of a doc comment becomes the description, and its links are relative to
//! `docs/reference/`. A field names the constant that its check uses: with `length(max = …)`, with
//! `extend("range" = …)` for a number, or with `extend("bytes" = …)` for a text's size in bytes.

use std::collections::BTreeMap;

use anteroom::engine::{base, protocol, readiness, settings, standing};
use schemars::generate::SchemaSettings;
use schemars::transform::transform_subschemas;
use schemars::{JsonSchema, Schema};
use serde_json::{Map, Value, json};

use crate::tables::bounds;

/// The schemas by their names in the OpenAPI file.
pub fn components() -> BTreeMap<&'static str, Value> {
    BTreeMap::from([
        ("Id", request::<base::EventId>()),
        ("Instant", request::<base::Timestamp>()),
        ("Score", request::<protocol::Score>()),
        ("Settings", request::<settings::Settings>()),
        ("PoolSettings", request::<settings::PoolSettings>()),
        ("BoardSettings", request::<settings::BoardSettings>()),
        ("Grant", request::<settings::Grant>()),
        ("PlannedRoutes", request::<settings::PlannedRoutes>()),
        ("Standing", answer::<standing::Standing>()),
        ("Stats", answer::<protocol::Stats>()),
        ("Readiness", answer::<readiness::Readiness>()),
        ("PoolStats", answer::<protocol::PoolStats>()),
        ("Member", answer::<protocol::MemberStatus>()),
        ("Visitor", answer::<protocol::VisitorStory>()),
        ("Audit", answer::<protocol::AuditPage>()),
        ("AuditEntry", answer::<base::AuditEntry>()),
        ("Networks", answer::<protocol::NetworkList>()),
        ("Sweep", answer::<protocol::SweepView>()),
        ("BoardStats", answer::<protocol::BoardStats>()),
    ])
}

/// The schema of a `T` that is read. A field with a default may be left out.
fn request<T: JsonSchema>() -> Value {
    derive::<T>(SchemaSettings::draft2020_12().for_deserialize())
}

/// The schema of a `T` that is written. A field that is always there is required.
fn answer<T: JsonSchema>() -> Value {
    derive::<T>(SchemaSettings::draft2020_12().for_serialize())
}

fn derive<T: JsonSchema>(mut settings: SchemaSettings) -> Value {
    let is_request = settings.contract.is_deserialize();
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().subschema_for::<T>();
    tidy(&mut schema, is_request);
    schema.to_value()
}

/// Turns a schema of Rust's types into one of the API, from the leaves up.
fn tidy(schema: &mut Schema, is_request: bool) {
    transform_subschemas(&mut |inner: &mut Schema| tidy(inner, is_request), schema);
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|keyword, value| match keyword.as_str() {
        // The others name Rust's number types.
        "format" => value == "date-time",
        // An empty text stands for a field that must be given, and a section's fields have their own.
        "default" => is_request && !(value.is_null() || value == "" || value.is_object()),
        _ => true,
    });
    if let Some(range) = schema.remove("range") {
        schema.insert("minimum".into(), range["start"].clone());
        schema.insert("maximum".into(), range["end"].clone());
    }
    describe(schema);
    join_variants(schema);
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (name, field) in fields.into_iter().flatten() {
        if !required.contains(&json!(name)) {
            forbid_null(field);
        }
    }
}

/// Keeps the doc comment's first paragraph, and adds what JSON Schema has no keyword for.
fn describe(schema: &mut Map<String, Value>) {
    let comment = schema.remove("description").unwrap_or_default();
    let lines = comment.as_str().unwrap_or_default().lines().take_while(|line| !line.is_empty());
    let mut parts: Vec<_> = lines.map(String::from).collect();
    if let Some(bytes) = schema.remove("bytes") {
        parts.push(bounds(&bytes["start"], &bytes["end"], " bytes"));
    }
    if schema.contains_key("writeOnly") {
        parts.push(
            "The API never returns this secret. A change that leaves it out keeps it.".into(),
        );
    }
    if !parts.is_empty() {
        schema.insert("description".into(), json!(parts.join(" ")));
    }
}

/// Makes one `enum` again of plain variants, which `schemars` parts if any has a doc comment.
fn join_variants(schema: &mut Map<String, Value>) {
    let Some(Value::Array(variants)) = schema.get("oneOf") else { return };
    let names = variants.iter().map(|variant| match variant.get("const") {
        Some(name) => Some(vec![name.clone()]),
        None => variant["enum"].as_array().cloned(),
    });
    if let Some(names) = names.collect::<Option<Vec<_>>>() {
        schema.remove("oneOf");
        schema.extend([("type".into(), json!("string")), ("enum".into(), json!(names.concat()))]);
    }
}

/// An optional field is left out when it has no value, so its schema need not allow null.
fn forbid_null(field: &mut Value) {
    if field["type"][1] == "null" {
        field["type"] = field["type"][0].take();
    }
    if let Some(Value::Array(names)) = field.get_mut("enum") {
        names.retain(|name| !name.is_null());
    }
}

/// The schema of a file that `anteroom apply` reads.
pub fn event_file(settings: &Value) -> Value {
    let mut schema = settings.clone();
    allow_environment(&mut schema);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["anyOf"] = json!([{ "required": ["ratePerMinute"] }, { "required": ["pool"] }]);
    schema["properties"]["$schema"] = json!({ "type": "string" });
    schema
}

/// In a file, a secret must come from the environment, any other free text may, and no field is unknown.
fn allow_environment(schema: &mut Value) {
    let mut variable = json!({
        "type": "object",
        "required": ["env"],
        "properties": { "env": { "type": "string", "description": "The name of an environment variable." } },
        "additionalProperties": false,
    });
    if schema["writeOnly"] == true {
        variable["description"] = schema["description"].take();
        *schema = variable;
    } else if schema["type"] == "string" && schema["enum"].is_null() {
        *schema = json!({ "anyOf": [schema, variable] });
    } else if let Some(item) = schema.get_mut("items") {
        allow_environment(item);
    } else if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        fields.values_mut().for_each(allow_environment);
        schema["additionalProperties"] = json!(false);
    }
}
