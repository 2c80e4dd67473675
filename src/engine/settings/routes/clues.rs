//! Finds the patterns that a request may match without trying them all, since this runs for every request. Each pattern
//! is filed under one clue: something that every request which it matches has, and that few patterns share.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::path_pattern::Segment;
use super::pattern::{HostPattern, Pattern};
use super::readings::Target;

#[derive(Clone, Copy, Hash)]
enum Clue<'a> {
    Nothing,
    /// The whole host name, or a suffix of it that starts with a dot.
    Host(&'a str),
    /// The path segment at this depth starts with this text.
    Segment(usize, &'a str),
    QueryValue(&'a str),
}

impl Clue<'_> {
    /// Hashes the clue. A collision is harmless: one more pattern is tried, and does not match.
    fn key(self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self)
    }
}

/// Patterns, each with a `T`.
#[derive(Clone, Debug)]
pub struct PatternIndex<T> {
    filed: BTreeMap<u64, Vec<(Pattern, T)>>,
    /// The depths and lengths of the segments that patterns are filed under.
    segments: BTreeSet<(usize, usize)>,
    has_hosts: bool,
    /// The keys of the values that patterns are filed under.
    values: BTreeSet<u64>,
}

fn clues_of(pattern: &Pattern) -> impl Iterator<Item = Clue<'_>> {
    let segments =
        pattern.plainest().segments.iter().enumerate().filter_map(
            |(depth, segment)| match segment {
                Segment::Any => None,
                Segment::Is(text) | Segment::StartsWith(text) => Some(Clue::Segment(depth, text)),
            },
        );
    let host = match &pattern.host {
        HostPattern::Any => None,
        HostPattern::Exactly(name) | HostPattern::Under(name) => Some(Clue::Host(name)),
    };
    segments.chain(host).chain(
        pattern.query.iter().filter_map(|parameter| parameter.loose_value()).map(Clue::QueryValue),
    )
}

impl<T> PatternIndex<T> {
    pub fn of(patterns: Vec<(Pattern, T)>) -> Self {
        let mut counts = BTreeMap::<u64, u32>::new();
        for clue in patterns.iter().flat_map(|(pattern, _)| clues_of(pattern)) {
            *counts.entry(clue.key()).or_default() += 1;
        }
        let (filed, segments, has_hosts, values) = Default::default();
        let mut index = Self { filed, segments, has_hosts, values };
        for (pattern, value) in patterns {
            let rarest = clues_of(&pattern).min_by_key(|clue| counts.get(&clue.key()));
            match rarest {
                Some(Clue::Segment(depth, text)) => index.segments.extend([(depth, text.len())]),
                Some(Clue::Host(_)) => index.has_hosts = true,
                Some(clue @ Clue::QueryValue(_)) => index.values.extend([clue.key()]),
                _ => {}
            }
            let key = rarest.unwrap_or(Clue::Nothing).key();
            index.filed.entry(key).or_default().push((pattern, value));
        }
        index
    }

    /// Every pattern that covers some reading of the request, and perhaps a few others.
    pub fn candidates(&self, target: &Target) -> impl Iterator<Item = &(Pattern, T)> {
        let mut keys = vec![Clue::Nothing.key()];
        for path in target.folded_pages() {
            let deepest = self.segments.last().map_or(0, |(depth, _)| depth + 1);
            for (depth, name) in path.split('/').skip(1).take(deepest).enumerate() {
                let lengths = self.segments.range((depth, 0)..=(depth, name.len()));
                let starts = lengths.filter_map(|(_, length)| name.get(..*length));
                keys.extend(starts.map(|start| Clue::Segment(depth, start).key()));
            }
        }
        if self.has_hosts {
            let host = target.host();
            let ends = host.match_indices('.').map(|(at, _)| &host[at..]);
            keys.extend(ends.chain([host]).map(|name| Clue::Host(name).key()));
        }
        if target.has_unread_body() {
            keys.extend(&self.values);
        } else if !self.values.is_empty() {
            keys.extend(target.query().loose_values().map(|value| Clue::QueryValue(value).key()));
        }
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().filter_map(|key| self.filed.get(&key)).flatten()
    }
}
