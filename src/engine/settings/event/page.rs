//! How an event's waiting page looks and what it says.

use serde::{Deserialize, Serialize};

use super::wording::{LanguageTag, Strings};
use crate::engine::base::urls::{is_host, web_url};
use crate::engine::base::{Problem, all_of};
use crate::engine::settings::limits::{MAX_URL_BYTES, at_most, require};
use crate::engine::settings::mistakes::Unread;

pub const MAX_TEMPLATE_BYTES: usize = 64 << 10;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct PageSettings {
    /// One [language](page.md#languages) for every visitor, as a BCP 47 tag such as `de` or `pt-BR`. By default each
    /// visitor gets the language that their browser asks for.
    pub lang: Option<LanguageTag>,
    /// Your own wording for the [text on the waiting page](page.md#lines). Each key names one piece of text. Its
    /// value is a string, or an object with a string for each language tag.
    #[serde(skip_serializing_if = "Strings::is_empty")]
    #[cfg_attr(
        feature = "schema",
        schemars(with = "std::collections::BTreeMap<String, super::wording::Wording>")
    )]
    pub strings: Strings,
    /// Your logo, as a path or an `https:` URL.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = 0..=MAX_URL_BYTES)))]
    pub logo_url: Option<String>,
    /// Your colour, as `#rgb` or `#rrggbb`.
    #[cfg_attr(feature = "schema", schemars(pattern("^#([0-9a-fA-F]{3}){1,2}$")))]
    pub color: Option<String>,
    /// A whole page as a MiniJinja [template](page.md#templates), in place of the
    /// built-in one.
    #[cfg_attr(feature = "schema", schemars(extend("bytes" = 0..=MAX_TEMPLATE_BYTES)))]
    pub template: Option<String>,
}

impl PageSettings {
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
            self.lang.as_ref().map_or(Ok(()), |tag| tag.check("page.lang")),
            self.strings
                .check(self.template.is_some() || unread.has("page.template"), self.lang.is_some()),
        ])
    }
}
