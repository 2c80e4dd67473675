//! Finds the patterns that a request may match without trying them all, since this runs for every request. Each pattern
//! is filed under one clue: something that every request which it matches has, and that few patterns share.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::pattern::{HostPattern, Pattern};
use super::readings::Target;

/// How many of a pattern's segments may serve as its clue. This bounds the memory that filing takes.
const DEEPEST: usize = 12;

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

/// Finds patterns by what their owner calls them, which is a `T`. It does not hold the patterns themselves.
#[derive(Clone, Debug)]
pub struct PatternIndex<T> {
    /// In the order of their clues' keys.
    filed: Vec<(u64, T)>,
    /// The depths and lengths of the segments that patterns are filed under.
    segments: BTreeSet<(usize, usize)>,
    has_hosts: bool,
    /// The keys of the values that patterns are filed under.
    values: BTreeSet<u64>,
}

fn clues_of(pattern: &Pattern) -> impl Iterator<Item = Clue<'_>> {
    let named = pattern.plain.segments().take(DEEPEST).enumerate();
    let named = named.filter(|(_, segment)| !segment.name.is_empty());
    let segments = named.map(|(depth, segment)| Clue::Segment(depth, segment.name));
    let host = match &pattern.host {
        HostPattern::Any => None,
        HostPattern::Exactly(name) | HostPattern::Under(name) => Some(Clue::Host(name)),
    };
    segments.chain(host).chain(
        pattern.query.iter().filter_map(|parameter| parameter.loose_value()).map(Clue::QueryValue),
    )
}

impl<T: Copy + Ord> PatternIndex<T> {
    pub fn of(patterns: &[(&Pattern, T)]) -> Self {
        let clues = patterns.iter().flat_map(|(pattern, _)| clues_of(pattern));
        let mut keys = Vec::from_iter(clues.map(Clue::key));
        keys.sort_unstable();
        let count = |clue: &Clue| with_key(&keys, clue.key(), |key| *key).len();
        let (filed, segments, has_hosts, values) = Default::default();
        let mut index = Self { filed, segments, has_hosts, values };
        for &(pattern, name) in patterns {
            let rarest = clues_of(pattern).min_by_key(count);
            match rarest {
                Some(Clue::Segment(depth, text)) => index.segments.extend([(depth, text.len())]),
                Some(Clue::Host(_)) => index.has_hosts = true,
                Some(clue @ Clue::QueryValue(_)) => index.values.extend([clue.key()]),
                _ => {}
            }
            index.filed.push((rarest.unwrap_or(Clue::Nothing).key(), name));
        }
        index.filed.sort_unstable();
        index
    }

    /// Every pattern that covers some reading of the request, and perhaps a few others.
    pub fn candidates(&self, target: &Target) -> impl Iterator<Item = T> {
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
        let filed = keys.into_iter().flat_map(|key| with_key(&self.filed, key, |(key, _)| *key));
        filed.map(|(_, name)| *name)
    }
}

/// Returns the part of a sorted list that has this key.
fn with_key<T>(sorted: &[T], key: u64, key_of: impl Fn(&T) -> u64) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key_of(item) < key)..];
    &rest[..rest.partition_point(|item| key_of(item) == key)]
}
