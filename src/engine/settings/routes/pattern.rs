//! Route patterns: `/tickets/*`, `*.example.com/drop*`, `/tour/*/checkout`, `/event.php?id=7`.

use serde::{Deserialize, Serialize};

use super::path_pattern::PathPattern;
use super::query::RequiredParameter;

const MAX_LENGTH: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "schema", schemars(with = "String", extend("examples" = ["/tickets/*", "shop.example.com/*"])))]
pub struct Pattern {
    /// As the operator wrote it.
    text: Box<str>,
    pub(super) host: HostPattern,
    path: PathPattern,
    folded: PathPattern,
    /// See [`PathPattern::without_file_names`].
    pub(super) plain: PathPattern,
    pub(super) query: Box<[RequiredParameter]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum HostPattern {
    Any,
    Exactly(String),
    /// Holds the suffix with its leading dot.
    Under(String),
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it covers a path, for an origin that minds case. The query is not looked at.
    pub fn matches(&self, host: &str, path: &str) -> bool {
        self.host.matches(host) && self.path.covers(path)
    }

    /// Whether it covers a path, for an origin that ignores case. `path` is in lower case.
    pub fn matches_folded(&self, host: &str, path: &str) -> bool {
        self.host.matches(host) && self.folded.covers(path)
    }

    /// Like [`Self::matches_folded`], but the path may also leave out the names of the pattern's files.
    pub(super) fn matches_page(&self, host: &str, path: &str) -> bool {
        self.host.matches(host) && (self.folded.covers(path) || self.plain.covers(path))
    }

    /// The most bytes that it takes in memory besides its text, which it keeps in several more spellings.
    pub fn memory(&self) -> usize {
        let query = self.text.split_once('?').map_or("", |(_, query)| query);
        160 + 3 * self.text.len() + 200 * self.query.len() + 2 * query.len()
    }

    pub(super) fn has_wildcard(&self) -> bool {
        self.path.has_wildcard()
    }

    /// Whether it covers every request that `other` does.
    pub fn contains(&self, other: &Self) -> bool {
        self.host.contains(&other.host)
            && self.folded.contains(&other.folded)
            && self.query.iter().all(|ours| other.query.iter().any(|theirs| ours.allows(theirs)))
    }

    pub fn covers_host(&self, host: &str) -> bool {
        self.host.matches(host)
    }

    pub fn only_host(&self) -> Option<&str> {
        if let HostPattern::Exactly(name) = &self.host { Some(name) } else { None }
    }

    /// Whether `text` looks like several routes typed as one, in which case it would guard none of them.
    pub fn is_like_a_list(text: &str) -> bool {
        let mut later_words = text.trim().split([',', ';', ' ', '\t', '\n']).skip(1);
        later_words.any(|word| word.starts_with('/') && word.len() > 1) && !text.contains('?')
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.host.overlaps(&other.host)
            && self.folded.overlaps(&other.folded)
            && !self.query.iter().any(|ours| other.query.iter().any(|theirs| ours.excludes(theirs)))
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

    fn contains(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any, _) => true,
            (_, Self::Exactly(name)) | (Self::Under(_), Self::Under(name)) => self.matches(name),
            _ => false,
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
    let (place, query) =
        text.split_once('?').map_or((text, None), |(place, query)| (place, Some(query)));
    if place.contains("://") {
        return Err("has a scheme; write shop.example.com/tickets/*");
    }
    if text.contains('#') {
        return Err("has a fragment, which browsers do not send");
    }
    let slash = place.find('/').ok_or("has no path; write /tickets/* or shop.example.com/*")?;
    let (host, path) = (HostPattern::parse(&place[..slash])?, PathPattern::parse(&place[slash..])?);
    let folded = path.folded();
    if folded.segments().next().is_some_and(|first| first.name == "_anteroom") {
        return Err("is under /_anteroom, which is Anteroom's own");
    }
    let query = query.iter().flat_map(|query| query.split('&')).map(RequiredParameter::parse);
    let query = query.collect::<Result<_, _>>()?;
    let plain = folded.without_file_names();
    Ok(Pattern { text: text.into(), host, path, folded, plain, query })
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
        pattern.text.into()
    }
}
