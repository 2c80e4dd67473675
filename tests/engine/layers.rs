//! Imports point one way: down the engine's layers, and never in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. The modules of one layer know nothing of each other.
const LAYERS: &[&[&str]] = &[
    &["base"],
    &["settings"],
    &["protocol"],
    &["credentials", "pacer"],
    &["readiness", "standing"],
    &["board", "codes", "directory", "notifier", "pool", "room"],
    &["relay"],
];

/// A path from the crate's root.
type Module = Vec<String>;

fn files(folder: PathBuf) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = entries.flat_map(|path| if path.is_dir() { files(path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|it| it == "rs")).collect()
}

/// Every module of the library, with its code less comments and unit tests.
fn modules() -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().with_extension("");
        let parts = name.iter().map(|it| it.to_string_lossy().into_owned());
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
        let code =
            lines.filter(|line| !line.trim().starts_with("//")).collect::<Vec<_>>().join("\n");
        (parts.filter(|it| it != "mod").collect(), code)
    };
    ["engine", "host", "edge", "objects", "worker", "sim", "rehearsal"]
        .into_iter()
        .flat_map(|it| files(root.join(it)))
        .map(read)
        .collect()
}

/// The paths in `code` that start with `crate`, `super` or `self`, with `a::{b, c}` as two.
fn paths(code: &str) -> Vec<Vec<&str>> {
    let starts = ["crate::", "super::", "self::"].into_iter().flat_map(|it| code.match_indices(it));
    let starts = starts.filter(|(at, _)| !code[..*at].ends_with(':'));
    let expand = starts.flat_map(|(at, _)| {
        let end = code[at..].find(|it: char| !it.is_alphanumeric() && !"_:".contains(it)).unwrap();
        let (path, rest) = code[at..].split_at(end);
        let group = rest.strip_prefix('{').map_or("", |it| it.split('}').next().unwrap());
        group.split(',').map(move |last| path.split("::").chain([last.trim()]).collect())
    });
    expand.collect()
}

/// For each module, the others that it names.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let modules = modules();
    let resolve = |from: &Module, path: Vec<&str>| {
        let mut module = from.clone();
        for part in path {
            match part {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" | "" => {}
                name => module.push(name.into()),
            }
        }
        while !modules.contains_key(&module) {
            module.pop().expect("a path into the library");
        }
        module
    };
    let named = |(from, code): (&Module, &String)| {
        let all = paths(code).into_iter().map(|path| resolve(from, path));
        (from.clone(), all.filter(|it| it != from).collect())
    };
    modules.iter().map(named).collect()
}

#[test]
fn the_engine_imports_only_from_its_lower_layers() {
    let layer = |module: &Module| {
        let found = LAYERS.iter().position(|layer| layer.contains(&&*module[1]));
        found
            .filter(|_| module[0] == "engine")
            .unwrap_or_else(|| panic!("{module:?} is in no layer"))
    };
    let imports = imports().into_iter().filter(|(from, _)| from[0] == "engine");
    let pairs: Vec<_> =
        imports.flat_map(|(from, all)| all.into_iter().map(move |to| (from.clone(), to))).collect();
    assert!(pairs.len() > 300, "only {} imports were found", pairs.len());
    for (from, to) in pairs {
        assert!(from[..2] == to[..2] || layer(&to) < layer(&from), "{from:?} imports {to:?}");
    }
}

#[test]
fn no_modules_import_each_other_however_indirectly() {
    let mut left = imports();
    // What imports nothing that is left, or is imported by nothing that is, is in no circle.
    while let Some(free) = left.iter().find_map(|(module, imported)| {
        let is_between = imported.iter().any(|it| left.contains_key(it))
            && left.values().any(|it| it.contains(module));
        (!is_between).then(|| module.clone())
    }) {
        left.remove(&free);
    }
    assert!(left.is_empty(), "these are in a circle: {:?}", left.keys());
}

#[test]
fn the_edge_and_the_objects_know_no_runtime() {
    const ORDER: [&str; 6] = ["engine", "host", "edge", "objects", "worker", "sim"];
    let rank =
        |module: &Module| ORDER.iter().position(|name| *name == module[0]).unwrap_or(ORDER.len());
    for (from, imported) in imports() {
        assert!(
            imported.iter().all(|to| rank(to) <= rank(&from)),
            "{from:?} imports one of {imported:?}"
        );
    }
}
