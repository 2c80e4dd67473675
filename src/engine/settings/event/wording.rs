//! An operator's own lines for the waiting page, in any language.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use icu_locale::Locale;
use serde::{Deserialize, Serialize, Serializer};

use crate::engine::base::{Problem, all_of};
use crate::engine::settings::limits::{at_most, invalid, require, short};

/// The English wording, which has every key that the page uses.
const ENGLISH: &str = include_str!("../../../../public/locales/en.json");

/// The lines that have a count in them. Each may have a plural form beside it, such as `stock.one`.
const COUNTED: [&str; 5] = ["stock", "countdown.days", "eta.seconds", "eta.minutes", "eta.hours"];

/// CLDR's names for them.
const PLURAL_FORMS: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];

/// Room for every built-in line with all its plural forms, and for some of a template's own.
const MAX_KEYS: usize = 300;

/// Each page load compares the visitor's languages with all of these.
pub const MAX_LANGUAGES: usize = 50;

const MAX_TAG_BYTES: usize = 64;

/// A BCP 47 tag, as the operator has spelled it. A merge patch then finds it under the same spelling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline, description = ""))]
#[serde(transparent)]
pub struct LanguageTag(String);

impl LanguageTag {
    /// Returns `None` if the tag is not well formed. Settings that have been checked have no such tag.
    pub fn locale(&self) -> Option<Locale> {
        self.0.parse().ok().filter(|_| self.0.len() <= MAX_TAG_BYTES)
    }

    pub(super) fn check(&self, field: &str) -> Result<(), Problem> {
        let tag = &self.0;
        let fault = format!("\"{tag:.64}\" is not a language tag like de, pt-BR or zh-Hant");
        require(self.locale().is_some(), field, &fault)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected text, or an object with text for each language")]
pub enum Wording {
    Always(String),
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>"))]
    ByLanguage(BTreeMap<LanguageTag, String>),
}

impl Wording {
    pub fn languages(&self) -> impl Iterator<Item = &LanguageTag> {
        let texts = if let Self::ByLanguage(texts) = self { Some(texts) } else { None };
        texts.into_iter().flat_map(BTreeMap::keys)
    }

    fn check(&self, field: &str) -> Result<(), Problem> {
        let texts = match self {
            Self::Always(text) => return short(field, Some(text), 1_000),
            Self::ByLanguage(texts) => texts,
        };
        let mut seen = BTreeSet::new();
        texts.iter().try_for_each(|(tag, text)| {
            tag.check(field)?;
            let is_new = seen.insert(tag.0.to_ascii_lowercase());
            require(is_new, field, &format!("has {} twice, with different capitals", tag.0))?;
            short(field, Some(text), 1_000)
        })
    }
}

/// The lines by their keys.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "BTreeMap<String, Wording>")]
pub struct Strings {
    by_key: BTreeMap<String, Wording>,
    languages: Vec<LanguageTag>,
}

impl Strings {
    pub fn is_empty(&self) -> bool {
        self.by_key.is_empty()
    }

    /// Every language in which some line is written.
    pub fn languages(&self) -> &[LanguageTag] {
        &self.languages
    }

    /// An operator's own template may have keys of its own.
    pub(super) fn check(&self, has_template: bool, has_one_language: bool) -> Result<(), Problem> {
        at_most("page.strings", self.len(), MAX_KEYS, "keys")?;
        at_most("page.strings", self.languages.len(), MAX_LANGUAGES, "languages")?;
        all_of(self.iter().map(|(key, wording)| {
            let field = format!("page.strings.{key:.80}");
            let line = counted_line(key).unwrap_or(key);
            if !has_template && !ENGLISH.contains(&format!("\"{line}\":")) {
                return Err(invalid(&field, "is not a key of /_anteroom/locales/en.json"));
            }
            let is_for_all = matches!(wording, Wording::Always(_)) && !has_one_language;
            let fault = "needs a language tag, because each language has plural rules of its own";
            require(line == key || !is_for_all, &field, fault)?;
            wording.check(&field)
        }))
    }
}

impl From<BTreeMap<String, Wording>> for Strings {
    fn from(by_key: BTreeMap<String, Wording>) -> Self {
        let languages: BTreeSet<_> = by_key.values().flat_map(Wording::languages).collect();
        Self { languages: languages.into_iter().cloned().collect(), by_key }
    }
}

impl Deref for Strings {
    type Target = BTreeMap<String, Wording>;

    fn deref(&self) -> &Self::Target {
        &self.by_key
    }
}

impl Serialize for Strings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.by_key.serialize(serializer)
    }
}

/// If `key` names a plural form, such as `stock.one`, returns the key of its line.
pub fn counted_line(key: &str) -> Option<&str> {
    let (line, form) = key.rsplit_once('.')?;
    (COUNTED.contains(&line) && PLURAL_FORMS.contains(&form)).then_some(line)
}
