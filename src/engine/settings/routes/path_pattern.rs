//! The path of a route pattern: `/tickets/*`, `/checkout`, `/drop*`, `/tour/*/checkout/*`.

use percent_encoding::percent_decode_str;

use super::aliases::{is_default_name, page_stem};
use super::spelling::{canonical, fold};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPattern {
    /// The segments, in the spelling that a request's readings have.
    pub segments: Vec<Segment>,
    /// Whether it also covers every path below those segments.
    is_open_ended: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    Any,
    Is(String),
    StartsWith(String),
}

impl PathPattern {
    /// `path` starts with a slash.
    pub(super) fn parse(path: &str) -> Result<Self, &'static str> {
        let path = &*path.replace("%2F", "/").replace("%2f", "/");
        let stem = path.strip_suffix("/*").or(path.strip_suffix('/')).unwrap_or(path);
        let segments: Vec<_> =
            stem.split('/').skip(1).map(Segment::parse).collect::<Result<_, _>>()?;
        let is_prefix = |segment: &Segment| matches!(segment, Segment::StartsWith(_));
        let may_be_prefix = usize::from(stem == path);
        if segments.iter().rev().skip(may_be_prefix).any(is_prefix) {
            return Err(MISPLACED_STAR);
        }
        Ok(Self { segments, is_open_ended: path.ends_with('*') })
    }

    /// This pattern in lower case.
    pub(super) fn folded(&self) -> Self {
        let fold = |segment: &Segment| match segment {
            Segment::Any => Segment::Any,
            Segment::Is(name) => Segment::Is(fold(name)),
            Segment::StartsWith(start) => Segment::StartsWith(fold(start)),
        };
        Self { segments: self.segments.iter().map(fold).collect(), ..*self }
    }

    /// Returns the pattern without its file names: `/tickets/*` for `/index.php/tickets/*`, and `/buy` for `/buy.html`.
    /// Servers serve the same pages at both. `None` if it has no file names.
    pub(super) fn without_file_names(&self) -> Option<Self> {
        let mut segments = self.segments.clone();
        segments.retain(|segment| !matches!(segment, Segment::Is(name) if is_default_name(name)));
        if let Some(Segment::Is(name)) = segments.last_mut().filter(|_| !self.is_open_ended) {
            name.truncate(page_stem(name).unwrap_or(name).len());
        }
        // `/index.php/*` means a site's pages, and `/*` would mean its files too.
        let is_whole_site = segments.is_empty() && self.is_open_ended;
        (segments != self.segments && !is_whole_site).then_some(Self { segments, ..*self })
    }

    pub(super) fn has_wildcard(&self) -> bool {
        self.is_open_ended || self.segments.contains(&Segment::Any)
    }

    /// Whether the pattern matches `path`. A final slash makes no difference.
    pub(super) fn covers(&self, path: &str) -> bool {
        let mut names = path.strip_suffix('/').unwrap_or(path).split('/').skip(1);
        self.segments.iter().all(|segment| names.next().is_some_and(|name| segment.covers(name)))
            && (self.is_open_ended || names.next().is_none())
    }

    /// Whether it covers every path that `other` does.
    pub(super) fn contains(&self, other: &Self) -> bool {
        let (own, others) = (self.segments.len(), other.segments.len());
        let reaches =
            if self.is_open_ended { own <= others } else { own == others && !other.is_open_ended };
        reaches && self.segments.iter().zip(&other.segments).all(|(a, b)| a.contains(b))
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let reaches = |a: &Self, b: &Self| a.is_open_ended || a.segments.len() >= b.segments.len();
        reaches(self, other)
            && reaches(other, self)
            && self.segments.iter().zip(&other.segments).all(|(a, b)| a.overlaps(b))
    }
}

const MISPLACED_STAR: &str = "may have a * only as a whole segment, or at the end of its path";

impl Segment {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let name = text.strip_suffix('*').unwrap_or(text);
        let decoded = percent_decode_str(name).decode_utf8().map_err(|_| "is not valid UTF-8")?;
        let is_odd = matches!(&*decoded, "" | "." | "..")
            || decoded.contains(['\\', ';'])
            || decoded.contains(char::is_control);
        match canonical(&decoded).into_owned() {
            _ if text == "*" => Ok(Self::Any),
            _ if name.contains('*') => Err(MISPLACED_STAR),
            _ if is_odd => {
                Err("has an empty or dot segment, a backslash, a semicolon or a control character")
            }
            spelled if name == text => Ok(Self::Is(spelled)),
            spelled => Ok(Self::StartsWith(spelled)),
        }
    }

    fn covers(&self, name: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Is(own) => name == own,
            Self::StartsWith(start) => name.starts_with(start),
        }
    }

    fn contains(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any, _) => true,
            (_, Self::Is(name)) | (Self::StartsWith(_), Self::StartsWith(name)) => {
                self.covers(name)
            }
            _ => false,
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let covers = |a: &Self, b: &Self| match b {
            Self::Any => true,
            Self::Is(name) | Self::StartsWith(name) => a.covers(name),
        };
        covers(self, other) || covers(other, self)
    }
}
