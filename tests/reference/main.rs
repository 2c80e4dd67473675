//! The generated files of `docs/reference/` are what the Rust types and the route table give.
//!
//! With `UPDATE_GOLDEN=1`, as in `make fmt`, the test rewrites them first.

mod openapi;
mod schemas;
mod tables;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[test]
fn the_committed_files_are_what_the_types_give() -> Result<()> {
    for (path, text) in files()? {
        if env::var("UPDATE_GOLDEN").is_ok_and(|value| value == "1") {
            fs::write(&path, &text)?;
        }
        let is_current = fs::read_to_string(&path)? == text;
        assert!(is_current, "{} is out of date. Run make fmt.", path.display());
    }
    Ok(())
}

/// Each file, with the text that it should have.
fn files() -> Result<[(PathBuf, String); 5]> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference");
    let schemas = schemas::components();
    let page = |name: &str, schema| -> Result<_> {
        let text = fs::read_to_string(folder.join(name))?;
        let filled = tables::fill(&text, schema);
        Ok((folder.join(name), filled.map_err(|fault| format!("{name}: {fault}"))?))
    };
    // `applied` is the command's own state, so it has no row and no place in an event's file.
    let [settings, pool] = ["Settings", "PoolSettings"].map(|name| {
        let mut schema = schemas[name].clone();
        schema["properties"].as_object_mut().and_then(|fields| fields.remove("applied"));
        schema
    });
    let event_file = schemas::event_file(&settings);
    Ok([
        (folder.join("openapi.yaml"), openapi::document(&schemas)?),
        (folder.join("event.schema.json"), format!("{event_file:#}\n")),
        page("settings.md", &settings)?,
        page("pools.md", &pool)?,
        page("boards.md", &schemas["BoardSettings"])?,
    ])
}
