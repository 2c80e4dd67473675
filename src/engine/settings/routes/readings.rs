//! Every way in which an origin might read a request's path.
//!
//! Servers disagree about escapes, case, backslashes, `;` parameters, doubled slashes and dot
//! segments. The gate cannot know which server is behind it, so it considers them all.

use std::borrow::Cow;

use super::pattern::Pattern;
use super::spelling::{canonical, decode, fold};
use crate::engine::base::urls::host_name;

/// Each step is one that some servers take and others skip, in the order that they take them.
const STEPS: [fn(&str) -> String; 9] = [
    as_url_parsers_do,
    drop_parameters,
    decode,
    decode,
    straighten_backslashes,
    drop_parameters,
    trim_segments,
    merge_slashes,
    resolve_dots,
];

/// Real links have a handful. Only a path made to confuse has more, and it is refused.
const MAX_READINGS: usize = 32;

/// A request's host, and the readings of its path.
#[derive(Debug)]
pub struct Target<'a> {
    host: String,
    readings: Vec<PathReading<'a>>,
}

#[derive(Debug)]
struct PathReading<'a> {
    exact: Cow<'a, str>,
    folded: String,
}

impl<'a> Target<'a> {
    /// `None` if the path has too many readings to consider.
    pub fn new(host: &str, path: &'a str) -> Option<Self> {
        let host = host_name(host);
        let paths = if is_plain(path) { vec![Cow::Borrowed(path)] } else { variations(path)? };
        let read = |exact: Cow<'a, str>| PathReading { folded: fold(&exact), exact };
        Some(Self { host, readings: paths.into_iter().map(read).collect() })
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    pub fn folded_paths(&self) -> impl Iterator<Item = &str> {
        self.readings.iter().map(|reading| reading.folded.as_str())
    }

    /// Whether the request stays within `patterns` however it is read.
    pub fn is_always_within(&self, patterns: &[Pattern]) -> bool {
        let within = |path| patterns.iter().any(|pattern| pattern.matches(&self.host, path));
        self.readings.iter().all(|reading| within(&reading.exact))
    }
}

fn is_plain(path: &str) -> bool {
    !path.contains(['%', '\\', ';', ' '])
        && !path.contains("//")
        && !path.contains("./")
        && !path.ends_with('.')
}

fn variations(path: &str) -> Option<Vec<Cow<'static, str>>> {
    let mut paths = vec![path.to_owned()];
    for step in STEPS {
        for index in 0..paths.len() {
            let changed = step(&paths[index]);
            if !paths.contains(&changed) {
                paths.push(changed);
            }
        }
        if paths.len() > MAX_READINGS {
            return None;
        }
    }
    Some(paths.iter().map(|path| Cow::Owned(canonical(path).into_owned())).collect())
}

/// What the runtime's own `fetch` does to a path on its way to the origin.
fn as_url_parsers_do(path: &str) -> String {
    let spelled_out = map_segments(&straighten_backslashes(path), |segment| {
        match segment.to_ascii_lowercase().replace("%2e", ".").as_str() {
            "." => ".",
            ".." => "..",
            _ => segment,
        }
    });
    resolve_dots(&spelled_out)
}

fn straighten_backslashes(path: &str) -> String {
    path.replace('\\', "/")
}

/// Drops what follows a `;` in each segment, as Java servers do.
fn drop_parameters(path: &str) -> String {
    map_segments(path, |segment| segment.split(';').next().unwrap_or_default())
}

/// Cuts segments short as some servers do: C strings stop at NUL, rewrites stop at a decoded `?` or
/// `#`, and Windows ignores final dots.
fn trim_segments(path: &str) -> String {
    let path = path.split(['\0', '?', '#']).next().unwrap_or_default();
    map_segments(path, |segment| match segment.trim() {
        dots @ ("." | "..") => dots,
        name => name.trim_end_matches(['.', ' ']),
    })
}

fn merge_slashes(path: &str) -> String {
    let mut characters: Vec<char> = path.chars().collect();
    characters.dedup_by(|a, b| *a == '/' && *b == '/');
    characters.into_iter().collect()
}

fn resolve_dots(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => drop(kept.pop()),
            name => kept.push(name),
        }
    }
    format!("/{}", kept.join("/"))
}

fn map_segments<'a>(path: &'a str, change: impl Fn(&'a str) -> &'a str) -> String {
    path.split('/').map(change).collect::<Vec<_>>().join("/")
}
