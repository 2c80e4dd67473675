//! Every way in which an origin might read a request's path.
//!
//! Servers disagree about escapes, case, backslashes, `;` parameters, doubled slashes and dot
//! segments. The gate cannot know which server is behind it, so it considers them all.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::pattern::Pattern;
use super::query::{Certainty, Query};
use super::spelling::{canonical, decode, fold};
use crate::engine::base::urls::{host_name, path_of};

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

/// A server runs a file that ends so, whatever follows it in the path.
const SCRIPTS: [&str; 10] =
    ["php", "phtml", "asp", "aspx", "ashx", "jsp", "do", "cfm", "cgi", "pl"];

/// Which readings of a request some patterns cover, as a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    maybe: u32,
    /// Whichever of a parameter's values the origin takes.
    surely: u32,
}

impl Coverage {
    pub fn with(self, other: Self) -> Self {
        Self { maybe: self.maybe | other.maybe, surely: self.surely | other.surely }
    }
}

/// A request's host, and the readings of its path and query.
#[derive(Debug)]
pub struct Target<'a> {
    host: String,
    readings: Vec<PathReading<'a>>,
    path_and_query: &'a str,
    query: OnceCell<Query>,
}

#[derive(Debug)]
struct PathReading<'a> {
    exact: Cow<'a, str>,
    folded: String,
}

impl<'a> Target<'a> {
    /// `None` if the path has too many readings to consider.
    pub fn new(host: &str, path_and_query: &'a str) -> Option<Self> {
        let (host, path) = (
            host_name(host),
            Some(path_of(path_and_query)).filter(|it| !it.is_empty()).unwrap_or("/"),
        );
        let paths = if is_plain(path) { vec![Cow::Borrowed(path)] } else { variations(path)? };
        let read = |exact: Cow<'a, str>| PathReading { folded: fold(&exact), exact };
        Some(Self {
            host,
            readings: paths.into_iter().map(read).collect(),
            path_and_query,
            query: OnceCell::new(),
        })
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    pub fn folded_paths(&self) -> impl Iterator<Item = &str> {
        self.readings.iter().map(|reading| reading.folded.as_str())
    }

    pub(super) fn query(&self) -> &Query {
        self.query.get_or_init(|| Query::of(self.path_and_query))
    }

    fn has_query_of(&self, pattern: &Pattern) -> Certainty {
        pattern.query.iter().map(|it| self.query().has(it)).min().unwrap_or(Certainty::Exact)
    }

    /// `None` if no reading matches the pattern.
    pub fn coverage_by(&self, pattern: &Pattern) -> Option<Coverage> {
        let matches = self.folded_paths().map(|path| pattern.matches_folded(&self.host, path));
        let maybe = Some(matches.fold(0, |bits, matches| bits << 1 | u32::from(matches)))
            .filter(|it| *it != 0)?;
        match self.has_query_of(pattern) {
            Certainty::Absent => None,
            Certainty::AmongOthers => Some(Coverage { maybe, surely: 0 }),
            _ => Some(Coverage { maybe, surely: maybe }),
        }
    }

    /// Whether the `higher` of two events can guard the request without opening a route of the `lower`. It can if
    /// it covers whatever that does, or if the request is only an odd spelling of a path inside both.
    pub fn is_settled(&self, higher: Coverage, lower: Coverage) -> bool {
        let is_inside_lower = lower.surely.count_ones() as usize == self.readings.len();
        let climbs =
            || self.folded_paths().any(|path| path.split('/').any(|it| it.starts_with("..")));
        lower.maybe & !higher.surely == 0
            || (is_inside_lower && higher.maybe == higher.surely && !climbs())
    }

    /// Whether the request stays within `patterns` however it is read.
    pub fn is_always_within(&self, patterns: &[Pattern]) -> bool {
        let matches = |it: &Pattern, path| {
            it.matches(&self.host, path) && self.has_query_of(it) == Certainty::Exact
        };
        self.readings.iter().all(|reading| patterns.iter().any(|it| matches(it, &reading.exact)))
    }

    /// Whether every reading names a file with such an extension, which is given in lower case.
    pub fn is_always_a_file(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let extension = |name| str::rsplit_once(name, '.').map(|(_, extension)| extension);
        self.folded_paths().all(|path| {
            let mut extensions = path.rsplit('/').map(extension);
            extensions.next().flatten().is_some_and(&is_wanted)
                && !extensions.flatten().any(|it| SCRIPTS.contains(&it))
        })
    }
}

fn is_plain(path: &str) -> bool {
    !path.contains(['%', '\\', ';', ' '])
        && !path.as_bytes().windows(2).any(|pair| matches!(pair, b"//" | b"./"))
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
