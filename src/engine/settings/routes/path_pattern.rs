//! The path of a route pattern: `/tickets/*`, `/checkout`, `/drop*`, `/tour/*/checkout/*`.

use std::rc::Rc;

use percent_encoding::percent_decode_str;

use super::aliases::{is_default_name, page_stem};
use super::spelling::{canonical, fold};

/// Follows a name that only has to start a segment. No name has a control character of its own.
const AND_MORE: char = '\0';

const MISPLACED_STAR: &str = "may have a * only as a whole segment, or at the end of its path";

/// Every isolate holds every route, so the segments are kept in one text, and not in one each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPattern {
    /// Each segment with a slash after it, in the spelling that a request's readings have.
    text: Rc<str>,
    /// Whether it also covers every path below those segments.
    is_open_ended: bool,
}

/// A lone `*` is a prefix with no name.
#[derive(Clone, Copy)]
pub struct Segment<'a> {
    pub name: &'a str,
    is_prefix: bool,
}

impl PathPattern {
    /// `path` starts with a slash.
    pub(super) fn parse(path: &str) -> Result<Self, &'static str> {
        let path = &*path.replace("%2F", "/").replace("%2f", "/");
        let stem = path.strip_suffix("/*").or(path.strip_suffix('/')).unwrap_or(path);
        let written = Vec::from_iter(stem.split('/').skip(1));
        let text: String = written.iter().copied().map(spell).collect::<Result<_, _>>()?;
        let is_prefix = |segment: &&str| segment.len() > 1 && segment.ends_with('*');
        let may_be_prefix = usize::from(stem == path);
        if written.iter().rev().skip(may_be_prefix).any(is_prefix) {
            return Err(MISPLACED_STAR);
        }
        Ok(Self { text: text.into(), is_open_ended: path.ends_with('*') })
    }

    pub(super) fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        self.text.split_terminator('/').map(|text| match text.strip_suffix(AND_MORE) {
            Some(name) => Segment { name, is_prefix: true },
            None => Segment { name: text, is_prefix: false },
        })
    }

    /// This pattern in lower case.
    pub(super) fn folded(&self) -> Self {
        self.with_text(fold(&self.text))
    }

    /// Returns the pattern without its file names: `/tickets/*` for `/index.php/tickets/*`, and `/buy` for `/buy.html`.
    /// Servers serve the same pages at both.
    pub(super) fn without_file_names(&self) -> Self {
        let is_kept = |text: &&str| text.ends_with(AND_MORE) || !is_default_name(text);
        let mut kept = Vec::from_iter(self.text.split_terminator('/').filter(is_kept));
        match kept.last_mut() {
            Some(name) if !self.is_open_ended => *name = page_stem(name).unwrap_or(name),
            // `/index.php/*` means a site's pages, and `/*` would mean its files too.
            None if self.is_open_ended => return self.clone(),
            _ => {}
        }
        self.with_text(kept.into_iter().flat_map(|name| [name, "/"]).collect())
    }

    pub(super) fn has_wildcard(&self) -> bool {
        self.is_open_ended || self.text.contains(AND_MORE)
    }

    /// Whether the pattern matches `path`. A final slash makes no difference.
    pub(super) fn covers(&self, path: &str) -> bool {
        let mut names = path.strip_suffix('/').unwrap_or(path).split('/').skip(1);
        self.segments().all(|segment| names.next().is_some_and(|name| segment.covers(name)))
            && (self.is_open_ended || names.next().is_none())
    }

    /// Whether it covers every path that `other` does.
    pub(super) fn contains(&self, other: &Self) -> bool {
        let mut others = other.segments();
        self.segments().all(|own| others.next().is_some_and(|other| own.contains(other)))
            && (self.is_open_ended || (others.next().is_none() && !other.is_open_ended))
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let (mut ours, mut theirs) = (self.segments(), other.segments());
        loop {
            match (ours.next(), theirs.next()) {
                (Some(a), Some(b)) if a.covers(b.name) || b.covers(a.name) => {}
                (Some(_), Some(_)) => return false,
                (Some(_), None) => return other.is_open_ended,
                (None, Some(_)) => return self.is_open_ended,
                (None, None) => return true,
            }
        }
    }

    /// Makes a pattern like this one with another text. Most often the text is the same, and is then shared.
    fn with_text(&self, text: String) -> Self {
        Self { text: if *self.text == text { self.text.clone() } else { text.into() }, ..*self }
    }
}

/// Returns a segment that an operator has written as [`PathPattern::text`] has it.
fn spell(written: &str) -> Result<String, &'static str> {
    let name = written.strip_suffix('*').unwrap_or(written);
    let decoded = percent_decode_str(name).decode_utf8().map_err(|_| "is not valid UTF-8")?;
    let is_odd = matches!(&*decoded, "" | "." | "..")
        || decoded.contains(['\\', ';'])
        || decoded.contains(char::is_control);
    match canonical(&decoded) {
        _ if name.contains('*') => Err(MISPLACED_STAR),
        _ if is_odd && written != "*" => {
            Err("has an empty or dot segment, a backslash, a semicolon or a control character")
        }
        spelled if name == written => Ok(format!("{spelled}/")),
        spelled => Ok(format!("{spelled}{AND_MORE}/")),
    }
}

impl Segment<'_> {
    fn covers(self, name: &str) -> bool {
        if self.is_prefix { name.starts_with(self.name) } else { name == self.name }
    }

    fn contains(self, other: Self) -> bool {
        self.covers(other.name) && (self.is_prefix || !other.is_prefix)
    }
}
