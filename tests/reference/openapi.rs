//! The OpenAPI file: `api.yaml` with its shorthands written out, and with what the types and the routes say.

use std::collections::BTreeMap;

use anteroom::edge::admin::access::Permit;
use anteroom::edge::routes::{Kind, ROUTES};
use anteroom::engine::settings::Role;
use serde_json::{Value, json};
use yaml_rust2::yaml::Hash;
use yaml_rust2::{Yaml, YamlEmitter, YamlLoader};

use crate::Result;

const HEADING: &str = "# This file is generated: see \"The generated reference\" in docs/internals/architecture.md.\n";

/// A text that starts with one of these refers to a component.
const COMPONENTS: [&str; 4] = ["schemas/", "responses/", "parameters/", "headers/"];

pub fn document(derived: &BTreeMap<&str, Value>) -> Result<String> {
    let mut source = YamlLoader::load_from_str(include_str!("api.yaml"))?.remove(0);
    let schemas = source["components"]["schemas"].as_mut_hash().ok_or("api.yaml has no schemas")?;
    for (name, schema) in derived {
        // JSON is YAML.
        let schema = YamlLoader::load_from_str(&with_references(schema, derived).to_string())?;
        if schemas.insert(text(name), schema[0].clone()).is_some() {
            return Err(format!("{name} is derived, so api.yaml may not have it too").into());
        }
    }
    add_permits(&mut source["paths"])?;
    let mut document = String::from(HEADING);
    YamlEmitter::new(&mut document).dump(&expand(source))?;
    Ok(document + "\n")
}

/// Says who may call each staff route. It fails unless `paths` has the routes of the table, and no others.
fn add_permits(paths: &mut Yaml) -> Result<()> {
    let mut routes: BTreeMap<_, _> = ROUTES
        .iter()
        .map(|route| (without_names(route.method, &format!("/{}", route.path)), route))
        .collect();
    for (path, item) in paths.as_mut_hash().ok_or("api.yaml has no paths")? {
        for (method, operation) in item.as_mut_hash().into_iter().flatten() {
            let Yaml::Hash(operation) = operation else { continue };
            let name = without_names(method.as_str().unwrap(), path.as_str().unwrap());
            let route = routes.remove(&name).ok_or(format!("the route table has no {name}"))?;
            if let Kind::Staff(permit, _) = route.kind {
                let fields = YamlLoader::load_from_str(&fields_of(permit).to_string())?.remove(0);
                operation.extend(fields.into_hash().unwrap());
            }
        }
    }
    routes.keys().next().map_or(Ok(()), |name| Err(format!("api.yaml has no {name}").into()))
}

/// Gives a route as in `GET /v1/events/{}`, since the two lists name their parameters differently.
fn without_names(method: &str, path: &str) -> String {
    let parts: Vec<_> = path.split(['{', '}']).step_by(2).collect();
    format!("{} {}", method.to_uppercase(), parts.join("{}"))
}

fn fields_of(Permit { role, or_origin, .. }: Permit) -> Value {
    let schemes = [("admin", true), ("reader", role == Role::Reader), ("origin", or_origin)];
    let allowed = schemes.into_iter().filter(|(_, is_allowed)| *is_allowed);
    let security: Vec<_> = allowed.map(|(name, _)| json!({ name: [] })).collect();
    json!({ "security": security, "x-least-role": role })
}

/// Has each list of another component refer to it, so that client generators make one type of it.
fn with_references(schema: &Value, derived: &BTreeMap<&str, Value>) -> Value {
    let mut schema = schema.clone();
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (_, field) in fields.into_iter().flatten() {
        if let Some((name, _)) = derived.iter().find(|(_, other)| **other == field["items"]) {
            field["items"] = json!(format!("schemas/{name}"));
        }
    }
    schema
}

/// Writes out the shorthands that the top of `api.yaml` lists.
fn expand(node: Yaml) -> Yaml {
    match node {
        Yaml::String(name) if COMPONENTS.iter().any(|kind| name.starts_with(kind)) => {
            entry("$ref", text(&format!("#/components/{name}")))
        }
        Yaml::Array(items) => Yaml::Array(items.into_iter().map(expand).collect()),
        Yaml::Hash(mut fields) => {
            if let Some(schema) = fields.remove(&text("json")) {
                let content = entry("application/json", entry("schema", schema));
                fields.insert(text("content"), content);
            }
            if let Some(statuses) = fields.remove(&text("problems"))
                && let Some(Yaml::Hash(responses)) = fields.get_mut(&text("responses"))
            {
                responses.extend(statuses.into_iter().filter_map(Yaml::into_i64).map(problem));
            }
            Yaml::Hash(fields.into_iter().map(|(key, value)| (key, expand(value))).collect())
        }
        other => other,
    }
}

fn problem(status: i64) -> (Yaml, Yaml) {
    let response = if status == 503 { "responses/Unavailable" } else { "responses/Problem" };
    (text(&status.to_string()), text(response))
}

fn text(text: &str) -> Yaml {
    Yaml::String(text.into())
}

fn entry(key: &str, value: Yaml) -> Yaml {
    Yaml::Hash(Hash::from_iter([(text(key), value)]))
}
