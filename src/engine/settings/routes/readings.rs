//! Every way in which an origin might read a request's path.
//!
//! Servers disagree about escapes, case, backslashes, `;` parameters, doubled slashes and dot
//! segments. The gate cannot know which server is behind it, so it considers them all. Each
//! reading may also stand for other pages, which are its [`aliases`].

use std::borrow::Cow;
use std::cell::OnceCell;

use super::aliases::{Alias, aliases, is_script};
use super::pattern::Pattern;
use super::query::{Certainty, Posted, Query};
use super::spelling::{canonical, decode, fold};
use crate::engine::base::urls::{host_name, path_of};

/// Ways of normalising a path. Some servers apply each and others skip it, but those that apply them use this order.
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

/// A real link has a handful of readings. Only a path made to confuse has more than this, and it is refused.
const MAX_READINGS: usize = 32;

/// Which readings of a request some patterns cover, as a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    maybe: u32,
    /// The readings that are covered whichever of a parameter's values the origin takes.
    surely: u32,
    /// A pattern names the path as it is written, and not only a page that the path stands for.
    pub is_literal: bool,
    /// The pattern asks for a parameter, which the request's unread body may or may not have.
    pub is_guess: bool,
}

impl Coverage {
    pub fn with(self, other: Self) -> Self {
        Self {
            maybe: self.maybe | other.maybe,
            surely: self.surely | other.surely,
            is_literal: self.is_literal || other.is_literal,
            is_guess: self.is_guess && other.is_guess,
        }
    }
}

/// A request's host, and the readings of its path and query.
#[derive(Debug)]
pub struct Target<'a> {
    host: String,
    readings: Vec<PathReading<'a>>,
    path_and_query: &'a str,
    posted: Posted<'a>,
    query: OnceCell<Query>,
}

#[derive(Debug)]
struct PathReading<'a> {
    exact: Cow<'a, str>,
    folded: String,
    /// The pages that the path may stand for. Each pair is the page in lower case, and the alias as it was found.
    aliases: Vec<(String, Alias)>,
}

impl PathReading<'_> {
    /// In lower case: the path, and then each page that it may stand for.
    fn pages(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.folded)
            .chain(self.aliases.iter().map(|(page, _)| page))
            .map(String::as_str)
    }

    fn page_of_data(&self) -> Option<&str> {
        self.aliases.iter().find(|(_, alias)| alias.is_certain).map(|(_, alias)| &*alias.page)
    }
}

impl<'a> Target<'a> {
    /// For a request that sends nothing. `None` if the path has too many readings to consider.
    pub fn new(host: &str, path_and_query: &'a str) -> Option<Self> {
        Self::with_body(host, path_and_query, Posted::Nothing)
    }

    pub fn with_body(host: &str, path_and_query: &'a str, posted: Posted<'a>) -> Option<Self> {
        let path = Some(path_of(path_and_query)).filter(|path| !path.is_empty()).unwrap_or("/");
        let (_, query) = path_and_query.split_once('?').unwrap_or_default();
        let paths = if is_plain(path) { vec![Cow::Borrowed(path)] } else { variations(path)? };
        let read = |exact: Cow<'a, str>| {
            let found = aliases(&exact, query, posted != Posted::Nothing).into_iter();
            let aliases = found.map(|alias| (fold(&alias.page), alias));
            PathReading { folded: fold(&exact), aliases: aliases.collect(), exact }
        };
        Some(Self {
            host: host_name(host),
            readings: paths.into_iter().map(read).collect(),
            path_and_query,
            posted,
            query: OnceCell::new(),
        })
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    pub fn folded_paths(&self) -> impl Iterator<Item = &str> {
        self.readings.iter().map(|reading| reading.folded.as_str())
    }

    /// Every reading in lower case, and every page that each may stand for.
    pub(super) fn folded_pages(&self) -> impl Iterator<Item = &str> {
        self.readings.iter().flat_map(PathReading::pages)
    }

    pub(super) fn has_unread_body(&self) -> bool {
        self.posted == Posted::Unread
    }

    pub(super) fn query(&self) -> &Query {
        let body = if let Posted::Parameters(body) = self.posted { body } else { "" };
        self.query.get_or_init(|| Query::of(self.path_and_query, body))
    }

    fn has_query_of(&self, pattern: &Pattern) -> Certainty {
        let has = |parameter| {
            if self.has_unread_body() { Certainty::Misspelt } else { self.query().has(parameter) }
        };
        pattern.query.iter().map(has).min().unwrap_or(Certainty::Exact)
    }

    /// Which readings the pattern covers. `None` if it covers none.
    pub fn coverage_by(&self, pattern: &Pattern) -> Option<Coverage> {
        let matches = |reading: &PathReading| {
            reading.pages().any(|page| pattern.matches_page(&self.host, page))
        };
        let maybe =
            self.readings.iter().fold(0, |bits, reading| bits << 1 | u32::from(matches(reading)));
        let certainty = (maybe != 0).then(|| self.has_query_of(pattern))?;
        (certainty != Certainty::Absent).then(|| Coverage {
            maybe,
            surely: if certainty == Certainty::AmongOthers { 0 } else { maybe },
            is_literal: self.folded_paths().any(|path| pattern.matches_folded(&self.host, path)),
            is_guess: self.has_unread_body() && !pattern.query.is_empty(),
        })
    }

    /// Whether the `higher` of two events can guard the request without letting it into a route of the `lower`. It can
    /// if it covers every reading that the lower does, or if the path is only an odd spelling of one that both cover.
    pub fn is_settled(&self, higher: Coverage, lower: Coverage) -> bool {
        let is_inside_lower = lower.surely.count_ones() as usize == self.readings.len();
        let climbs = || {
            self.folded_paths().any(|path| path.split('/').any(|segment| segment.starts_with("..")))
        };
        lower.maybe & !higher.surely == 0
            || (is_inside_lower && higher.maybe == higher.surely && !climbs())
    }

    /// Whether the request stays within `patterns` however it is read.
    pub fn is_always_within(&self, patterns: &[Pattern]) -> bool {
        self.readings
            .iter()
            .all(|reading| patterns.iter().any(|pattern| self.is_exactly(pattern, &reading.exact)))
    }

    /// Whether every reading of the request is exempted from `routes` by the patterns in `bypass`.
    pub fn is_bypassed(&self, routes: &[Pattern], bypass: &[Pattern]) -> bool {
        let is_listed = |path: &str| bypass.iter().any(|route| self.is_exactly(route, path));
        let is_guarded =
            |page: &str| routes.iter().any(|route| route.matches_page(&self.host, page));
        let is_free = |reading @ PathReading { exact, folded, aliases }: &PathReading| {
            match reading.page_of_data() {
                // A bypass for `/_next/*` is meant for files, and would otherwise open every page.
                Some(page) => {
                    is_listed(page)
                        || bypass
                            .iter()
                            .any(|route| !route.has_wildcard() && self.is_exactly(route, exact))
                }
                None if is_listed(exact) => true,
                None => {
                    let mut guarded =
                        aliases.iter().filter(|(page, _)| is_guarded(page)).peekable();
                    !is_guarded(folded)
                        && guarded.peek().is_some()
                        && guarded.all(|(_, alias)| is_listed(&alias.page))
                }
            }
        };
        !bypass.is_empty() && self.readings.iter().all(is_free)
    }

    fn is_exactly(&self, pattern: &Pattern, path: &str) -> bool {
        pattern.matches(&self.host, path) && self.has_query_of(pattern) == Certainty::Exact
    }

    /// Whether every reading names a file whose extension `is_wanted`, which is given the extension in lower case.
    pub fn is_always_a_file(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.readings.iter().all(|reading| {
            let (folders, name) = reading.folded.rsplit_once('/').unwrap_or_default();
            name.rsplit_once('.').is_some_and(|(_, extension)| is_wanted(extension))
                && !folders.split('/').any(is_script)
                && reading.page_of_data().is_none()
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
