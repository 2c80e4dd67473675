//! The tables of the settings reference. A page says which setting goes in which row, and the
//! setting's schema gives the rest of that row.

use std::collections::BTreeMap;

use anteroom::engine::base::grouped;
use serde_json::Value;

const HEADER: &str = "| Setting | Default | Meaning |";

/// Rewrites each row under a [`HEADER`]. Fails unless every setting has exactly one.
pub fn fill(page: &str, schema: &Value) -> Result<String, String> {
    let mut rows = BTreeMap::new();
    add_rows(&mut rows, "", "", schema);
    let mut filled = String::new();
    let mut is_in_table = false;
    for line in page.lines() {
        is_in_table = line == HEADER || (is_in_table && line.starts_with('|'));
        match line.split('`').nth(1).filter(|_| is_in_table) {
            Some(name) => {
                let fault = || format!("{name} is not a setting, or has two rows");
                filled += &rows.remove(name).ok_or_else(fault)?;
            }
            None => filled += line,
        }
        filled.push('\n');
    }
    // A section, such as `bypass`, may have a row but needs none.
    let is_section = |name: &str| {
        name.split('.').fold(schema, |outer, part| &outer["properties"][part])["properties"]
            .is_object()
    };
    match rows.keys().find(|name| !is_section(name)) {
        Some(name) => Err(format!("add the row | `{name}` | to a table")),
        None => Ok(filled),
    }
}

/// Adds a row for each field of `section`, by its dotted path. Each meaning starts with `lead`.
fn add_rows(rows: &mut BTreeMap<String, String>, prefix: &str, lead: &str, section: &Value) {
    for (name, field) in section["properties"].as_object().into_iter().flatten() {
        let path = format!("{prefix}{name}");
        let description = field["description"].as_str().unwrap_or_default();
        let meaning = format!("{lead} {description} {}", limits(field));
        let meaning = meaning.trim().trim_end_matches('.');
        let default = field.get("default").map(cell).unwrap_or_default();
        rows.insert(path.clone(), format!("| `{path}` | {default} | {meaning} |"));

        // A section that holds only a secret says what that secret is for.
        let is_only_secret =
            field["properties"].as_object().is_some_and(|inner| inner.keys().eq(["secret"]));
        add_rows(rows, &format!("{path}."), if is_only_secret { description } else { "" }, field);
    }
}

fn limits(field: &Value) -> String {
    let limit = |keyword, unit| Some(bounds(&field["minimum"], field.get(keyword)?, unit));
    let choices = field["enum"]
        .as_array()
        .map(|names| format!("One of {}.", names.iter().map(cell).collect::<Vec<_>>().join(", ")));
    choices
        .or(limit("maximum", ""))
        .or(limit("maxLength", " characters"))
        .or(limit("maxItems", " entries"))
        .unwrap_or_default()
}

/// A range as a sentence. A size with no `least`, or one of 0, has only its upper bound.
pub fn bounds(least: &Value, most: &Value, unit: &str) -> String {
    if least.is_null() || (least == 0 && !unit.is_empty()) {
        format!("Up to {}{unit}.", cell(most))
    } else {
        format!("From {} to {}{unit}.", cell(least), cell(most))
    }
}

/// A value as the docs write it: a number with its digits grouped, and anything else as code.
fn cell(value: &Value) -> String {
    match (value, value.as_f64()) {
        (_, Some(number)) if number.fract() == 0.0 => {
            let sign = if number < 0.0 { "-" } else { "" };
            format!("{sign}{}", grouped(number.abs() as u32))
        }
        (_, Some(number)) => number.to_string(),
        (Value::String(text), _) => format!("`{text}`"),
        _ => format!("`{value}`"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{HEADER, fill};

    fn filled(rows: &str) -> Result<String, String> {
        let top = json!({ "description": "Rows.", "default": 10, "minimum": 1, "maximum": 1000 });
        let schema = json!({ "properties": { "view": { "properties": { "top": top } } } });
        fill(&format!("{HEADER}\n|---|---|---|\n{rows}\n\n| `other` | table |\n"), &schema)
    }

    #[test]
    fn a_row_is_written_from_its_schema_and_other_tables_are_left_alone() {
        let page = filled("| `view.top` | 5 | Stale |").unwrap();
        assert!(page.ends_with("| 10 | Rows. From 1 to 1,000 |\n\n| `other` | table |\n"));
    }

    #[test]
    fn every_setting_needs_one_row_and_every_row_a_setting() {
        assert!(filled("| `view` |").unwrap_err().contains("view.top"));
        assert!(filled("| `view.top` |\n| `view.top` |").unwrap_err().contains("two rows"));
        assert!(filled("| `view.top` |\n| `gone` |").unwrap_err().contains("gone"));
    }
}
