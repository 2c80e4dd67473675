//! Route patterns: `/tickets/*`, `/checkout`, `shop.example.com/*`, `*.example.com/drop*`.

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::spelling::{canonical, fold};

const MAX_LENGTH: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern {
    /// As the operator wrote it.
    text: String,
    host: HostPattern,
    /// The path, without its `*` or final slash, spelled as readings are.
    stem: String,
    folded_stem: String,
    reach: Reach,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum HostPattern {
    Any,
    Exactly(String),
    /// Holds the suffix with its leading dot.
    Under(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reach {
    /// `/checkout`: that path, with or without a final slash.
    Page,
    /// `/tickets/*`: `/tickets` and everything below it.
    Folder,
    /// `/drop*`: anything that starts so.
    Prefix,
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// What every lower-cased path that this pattern covers starts with.
    pub fn folded_stem(&self) -> &str {
        &self.folded_stem
    }

    /// For an origin that minds case.
    pub fn matches(&self, host: &str, path: &str) -> bool {
        self.host.matches(host) && self.reach.covers(&self.stem, path)
    }

    /// For an origin that does not; `path` is in lower case.
    pub fn matches_folded(&self, host: &str, path: &str) -> bool {
        self.host.matches(host) && self.reach.covers(&self.folded_stem, path)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let covers = |a: &Self, b: &Self| a.reach.covers(&a.folded_stem, &b.folded_stem);
        self.host.overlaps(&other.host) && (covers(self, other) || covers(other, self))
    }
}

impl Reach {
    fn covers(self, stem: &str, path: &str) -> bool {
        path.strip_prefix(stem).is_some_and(|rest| match self {
            Self::Page => rest.is_empty() || rest == "/",
            Self::Folder => rest.is_empty() || rest.starts_with('/'),
            Self::Prefix => true,
        })
    }
}

impl HostPattern {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim_end_matches('.').to_ascii_lowercase();
        let name = text.strip_prefix("*.").unwrap_or(&text);
        let is_label = |label: &str| {
            !label.is_empty()
                && label.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b))
        };
        if text.is_empty() || text == "*" {
            Ok(Self::Any)
        } else if !name.split('.').all(is_label) {
            Err("needs a plain host name, with no port, and in Punycode if it is not ASCII")
        } else if !name.contains('.') && name != "localhost" {
            Err("starts with neither a slash nor a full host name")
        } else if let Some(suffix) = text.strip_prefix('*') {
            Ok(Self::Under(suffix.into()))
        } else {
            Ok(Self::Exactly(text))
        }
    }

    fn matches(&self, host: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Exactly(name) => host == name,
            Self::Under(suffix) => host.ends_with(suffix),
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => true,
            (Self::Exactly(name), host) | (host, Self::Exactly(name)) => host.matches(name),
            (Self::Under(a), Self::Under(b)) => a.ends_with(b) || b.ends_with(a),
        }
    }
}

fn parse(text: &str) -> Result<Pattern, &'static str> {
    if text.contains("://") {
        return Err("has a scheme; write shop.example.com/tickets/*");
    }
    let slash = text.find('/').ok_or("has no path; write /tickets/* or shop.example.com/*")?;
    let (host, path) = text.split_at(slash);
    let (stem, reach) = match (path.strip_suffix("/*"), path.strip_suffix('*')) {
        (Some(stem), _) => (stem, Reach::Folder),
        (_, Some(stem)) => (stem, Reach::Prefix),
        _ => (path.strip_suffix('/').unwrap_or(path), Reach::Page),
    };
    if stem.contains('*') {
        return Err("may have a * only at the end of its path");
    }
    if stem.contains(['?', '#']) {
        return Err("has a query or a fragment; routes match paths only");
    }
    let decoded = percent_decode_str(stem).decode_utf8().map_err(|_| "is not valid UTF-8")?;
    let odd_segment = decoded.split('/').skip(1).any(|segment| matches!(segment, "" | "." | ".."));
    if odd_segment || decoded.contains(['\\', ';']) || decoded.contains(char::is_control) {
        return Err("has an empty or dot segment, a backslash, a semicolon or a control character");
    }
    let stem = canonical(&decoded).into_owned();
    let folded_stem = fold(&stem);
    if Reach::Folder.covers("/_anteroom", &folded_stem) {
        return Err("is under /_anteroom, which is Anteroom's own");
    }
    Ok(Pattern { text: text.into(), host: HostPattern::parse(host)?, stem, folded_stem, reach })
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.len() > MAX_LENGTH {
            return Err(format!("a route is at most {MAX_LENGTH} bytes long"));
        }
        parse(text.trim()).map_err(|fault| format!("the route {text:?} {fault}"))
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text
    }
}
