//! The pages' words, styles and colours: the built-in ones, with an event's own on top.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Index;

use serde::{Serialize, Serializer};

use super::inline::Inline;
use crate::engine::base::{Code, Problem};
use crate::engine::settings::{Language, MAX_TEMPLATE_BYTES, PageSettings};
use crate::host::{Files, Host, Sandbox};

/// The built-in strings of one language, by key. Every language has the same keys.
type Locale = BTreeMap<String, String>;

pub struct Theme {
    files: Files,
    sandbox: Sandbox,
    /// Each is read when it is first needed, since most isolates see one or two languages.
    locales: [OnceCell<Locale>; Language::ALL.len()],
    pub(super) styles: Inline,
    /// Moves a waiting page on if its own script never starts.
    pub(super) fallback_script: Inline,
    /// A page names the version of each file that it loads, so that browsers keep those for good.
    pub(super) styles_version: String,
    pub(super) waiting_script_version: String,
    pub(super) notice_script_version: String,
}

impl Theme {
    pub fn new(host: &dyn Host) -> Self {
        let files = host.files();
        let inline = |name| Inline::new(files(name).unwrap_or_default());
        let version = |name| host.file_version(name).unwrap_or_default();
        Self {
            files,
            sandbox: host.sandbox(),
            locales: Default::default(),
            styles: inline("waiting.css"),
            fallback_script: inline("fallback.js"),
            styles_version: version("waiting.css"),
            waiting_script_version: version("waiting.js"),
            notice_script_version: version("notice.js"),
        }
    }

    pub fn words<'a>(&'a self, page: &'a PageSettings, language: Language) -> Words<'a> {
        let locale = self.locales[language as usize].get_or_init(|| {
            let text = (self.files)(&format!("locales/{}.json", language.tag()));
            text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
        });
        Words { locale, page, language }
    }

    /// Renders an operator's template, with variables that are written as JSON.
    pub async fn render_own(&self, template: &str, context: &str) -> Result<String, Problem> {
        (self.sandbox)(template, Some(context)).await.map_err(template_fault)
    }

    /// Refuses a `PUT` or a `PATCH` whose template does not compile.
    pub async fn check_template(&self, body: &serde_json::Value) -> Result<(), Problem> {
        // One that is too long is refused with the other settings.
        match body["page"]["template"].as_str().filter(|text| text.len() <= MAX_TEMPLATE_BYTES) {
            Some(text) => (self.sandbox)(text, None).await.map(drop).map_err(template_fault),
            None => Ok(()),
        }
    }
}

/// An event's strings in one language.
#[derive(Clone, Copy)]
pub struct Words<'a> {
    locale: &'a Locale,
    page: &'a PageSettings,
    language: Language,
}

impl<'a> Words<'a> {
    pub fn find(&self, key: &str) -> Option<&'a str> {
        let own = self.page.strings.get(key).and_then(|wording| wording.text(self.language));
        own.or_else(|| self.locale.get(key)).map(String::as_str)
    }

    /// Returns the string with this key, which is empty if there is none.
    pub fn get(&self, key: &str) -> &'a str {
        self.find(key).unwrap_or_default()
    }

    /// A string, with each name replaced by its value.
    pub fn fill<const N: usize>(&self, key: &str, values: [(&str, impl ToString); N]) -> String {
        let fill = |text: String, (name, value): (_, _)| {
            text.replace::<&str>(name, &ToString::to_string(&value))
        };
        values.into_iter().fold(self.get(key).into(), fill)
    }
}

/// Lets a template write `t["hint"]`.
impl Index<&str> for Words<'_> {
    type Output = str;

    fn index(&self, key: &str) -> &str {
        self.get(key)
    }
}

/// Writes every string under its key: the built-in keys, and then those that only this event has.
impl Serialize for Words<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let added = self.page.strings.keys().filter(|key| !self.locale.contains_key(*key));
        let keys = self.locale.keys().chain(added);
        serializer.collect_map(keys.filter_map(|key| Some((key, self.find(key)?))))
    }
}

/// The event's colour, and black or white to go on it, whichever has more contrast by WCAG.
pub fn css(page: &PageSettings) -> Option<String> {
    let rgb = page.rgb()?;
    let [red, green, blue] =
        rgb.map(|channel| ((f64::from(channel) / 255.0 + 0.055) / 1.055).powf(2.4));
    let is_light = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179;
    let on_brand = if is_light { "000" } else { "fff" };
    Some(format!(":root{{--brand:#{};--on-brand:#{on_brand}}}", hex::encode(rgb)))
}

fn template_fault(cause: String) -> Problem {
    Code::InvalidSettings.because(format!("page.template: {cause}"))
}
