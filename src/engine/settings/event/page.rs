//! How an event's waiting page looks and what it says.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::base::urls::{is_host, web_url};
use crate::engine::base::{Problem, all_of};
use crate::engine::settings::limits::{MAX_URL_BYTES, at_most, invalid, require, short};
use crate::engine::settings::mistakes::Unread;

pub const MAX_TEMPLATE_BYTES: usize = 64 << 10;

/// The English wording, which has every key that the page uses.
const ENGLISH: &str = include_str!("../../../../public/locales/en.json");

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct PageSettings {
    /// The page's language. By default, `Accept-Language` decides.
    pub lang: Option<Language>,
    /// Your own wording. Each key maps to one text, or to a text for each language.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub strings: BTreeMap<String, Wording>,
    /// A path or an `https:` URL.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = 0..=MAX_URL_BYTES)))]
    pub logo_url: Option<String>,
    /// `#rgb` or `#rrggbb`.
    #[cfg_attr(feature = "schema", schemars(pattern("^#([0-9a-fA-F]{3}){1,2}$")))]
    pub color: Option<String>,
    /// A whole page as a MiniJinja [template](../guides/branding.md#templates), in place of the
    /// built-in one.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = 0..=MAX_TEMPLATE_BYTES)))]
    pub template: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Language {
    En,
    Ko,
    Ja,
    Es,
    Fr,
    De,
}

impl Language {
    pub const ALL: [Self; 6] = [Self::En, Self::Ko, Self::Ja, Self::Es, Self::Fr, Self::De];

    pub fn tag(self) -> &'static str {
        ["en", "ko", "ja", "es", "fr", "de"][self as usize]
    }

    /// Picks the page language that `Accept-Language` prefers. An entry with a zero or invalid weight is ignored.
    fn best_for(accept_language: &str) -> Option<Self> {
        let weighed = accept_language.split(',').filter_map(|entry| {
            let (tag, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
            let weight: f32 =
                weight.trim().strip_prefix(['q', 'Q'])?.strip_prefix('=')?.parse().ok()?;
            let primary = tag.trim().split('-').next()?;
            let language =
                Self::ALL.into_iter().find(|known| known.tag().eq_ignore_ascii_case(primary))?;
            (weight > 0.0 && weight <= 1.0).then_some((weight, language))
        });
        weighed.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
    }

    /// A number with its digits in groups of three.
    pub fn grouped(self, number: u32) -> String {
        match number {
            ..1_000 => number.to_string(),
            _ => format!(
                "{}{}{:03}",
                self.grouped(number / 1_000),
                self.thousands_separator(),
                number % 1_000
            ),
        }
    }

    fn thousands_separator(self) -> char {
        match self {
            Self::En | Self::Ko | Self::Ja => ',',
            Self::Es | Self::De => '.',
            Self::Fr => '\u{202f}',
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected text, or text for each of en, ko, ja, es, fr and de")]
pub enum Wording {
    Always(String),
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>"))]
    ByLanguage(BTreeMap<Language, String>),
}

impl Wording {
    pub fn text(&self, language: Language) -> Option<&String> {
        match self {
            Self::Always(text) => Some(text),
            Self::ByLanguage(texts) => texts.get(&language),
        }
    }
}

impl PageSettings {
    /// The language that the operator has set, or else the visitor's favourite among the page's.
    pub fn language(&self, accept_language: &str) -> Language {
        self.lang.or_else(|| Language::best_for(accept_language)).unwrap_or(Language::En)
    }

    /// Red, green and blue, if the colour is `#rgb` or `#rrggbb`.
    pub fn rgb(&self) -> Option<[u8; 3]> {
        let digits = self.color.as_ref()?.strip_prefix('#')?;
        let doubled = (digits.len() == 3)
            .then(|| digits.chars().flat_map(|digit| [digit; 2]).collect::<String>());
        hex::FromHex::from_hex(doubled.as_deref().unwrap_or(digits)).ok()
    }

    /// The host of the logo, with any port, if it is on another site.
    pub fn logo_host(&self) -> Option<String> {
        let url = web_url(self.logo_url.as_ref()?).filter(|url| url.scheme() == "https")?;
        is_host(url.authority()).then(|| url.authority().into())
    }

    pub(super) fn check(&self, unread: &Unread) -> Result<(), Problem> {
        let check_logo = |url: &String| {
            at_most("page.logoUrl", url.len(), MAX_URL_BYTES, "bytes")?;
            let is_path = url.starts_with('/') && !url.starts_with("//");
            require(
                is_path || self.logo_host().is_some(),
                "page.logoUrl",
                "must be a path or an https URL",
            )
        };
        all_of([
            require(
                self.color.is_none() || self.rgb().is_some(),
                "page.color",
                "must be like #0d8a78 or #087",
            ),
            self.logo_url.iter().try_for_each(check_logo),
            at_most(
                "page.template",
                self.template.as_ref().map_or(0, String::len),
                MAX_TEMPLATE_BYTES,
                "bytes",
            ),
            self.check_strings(self.template.is_some() || unread.has("page.template")),
        ])
    }

    fn check_strings(&self, has_template: bool) -> Result<(), Problem> {
        at_most("page.strings", self.strings.len(), 200, "keys")?;
        all_of(self.strings.iter().map(|(key, wording)| {
            let field = format!("page.strings.{key:.80}");
            // An operator's own template may have words of its own.
            if !has_template && !ENGLISH.contains(&format!("\"{key}\":")) {
                return Err(invalid(&field, "is not a key of /_anteroom/locales/en.json"));
            }
            let mut texts = Language::ALL.into_iter().filter_map(|language| wording.text(language));
            texts.try_for_each(|text| short(&field, Some(text), 1_000))
        }))
    }
}
