//! The waiting page's template, words and colours: the built-in ones, with an event's own on top.

use std::collections::BTreeMap;

use minijinja::{Environment, Error, Value};

use crate::engine::base::json::to_json;
use crate::engine::base::{Code, Problem};
use crate::engine::settings::{Language, MAX_TEMPLATE_BYTES, PageSettings};
use crate::host::{Host, Sandbox};

/// The built-in templates. Their names end in `.html`, which is what turns escaping on.
pub const WAITING: &str = "waiting.html";
pub const NOTICE: &str = "notice.html";

pub type Strings = BTreeMap<String, String>;

pub struct Theme {
    built_in: Result<Environment<'static>, Error>,
    locales: [Strings; Language::ALL.len()],
    sandbox: Sandbox,
    /// Moves a waiting page on if its own script never starts.
    pub fallback_script: String,
    pub styles: String,
}

impl Theme {
    pub fn new(host: &dyn Host) -> Self {
        let file = |name: &str| host.file(name);
        let mut built_in = Environment::new();
        let locale = |language: Language| {
            serde_json::from_str(&file(&format!("locales/{}.json", language.tag()))?).ok()
        };
        Self {
            built_in: [WAITING, NOTICE]
                .into_iter()
                .try_for_each(|name| {
                    built_in.add_template_owned(name, file(name).unwrap_or_default())
                })
                .map(|()| built_in),
            fallback_script: file("fallback.js").unwrap_or_default(),
            styles: file("waiting.css").unwrap_or_default(),
            sandbox: host.sandbox(),
            locales: Language::ALL.map(|language| locale(language).unwrap_or_default()),
        }
    }

    pub fn strings<'a>(
        &'a self,
        page: &'a PageSettings,
        language: Language,
    ) -> BTreeMap<&'a str, &'a str> {
        let (words, keys) =
            (self.words(page, language), self.locales[Language::En as usize].keys());
        let own = page
            .strings
            .iter()
            .filter(|(_, line)| line.text(language).is_some())
            .map(|(key, _)| key);
        keys.chain(own).map(|key| (key.as_str(), words.get(key))).collect()
    }

    pub fn words<'a>(&'a self, page: &'a PageSettings, language: Language) -> Words<'a> {
        Words { theme: self, page, language }
    }

    pub fn render_built_in(&self, name: &str, context: &Value) -> Result<String, Problem> {
        let fault = |error: &Error| Code::Misconfigured.because(format!("{name}: {error}"));
        let templates = self.built_in.as_ref().map_err(fault)?;
        let rendered = templates.get_template(name).and_then(|found| found.render(context));
        rendered.map_err(|error| fault(&error))
    }

    /// Renders an operator's template.
    pub fn render_own(&self, template: &str, context: &Value) -> Result<String, Problem> {
        (self.sandbox)(template, Some(&to_json(context))).map_err(template_fault)
    }

    /// Refuses a `PUT` or a `PATCH` whose template does not compile.
    pub fn check_template(&self, body: &serde_json::Value) -> Result<(), Problem> {
        // One that is too long is refused with the other settings.
        let template =
            body["page"]["template"].as_str().filter(|text| text.len() <= MAX_TEMPLATE_BYTES);
        template.map_or(Ok(()), |text| (self.sandbox)(text, None).map(drop).map_err(template_fault))
    }
}

/// Looks up an event's strings one at a time, in one language.
pub struct Words<'a> {
    theme: &'a Theme,
    page: &'a PageSettings,
    language: Language,
}

impl<'a> Words<'a> {
    pub fn get(&self, key: &str) -> &'a str {
        let own = self.page.strings.get(key).and_then(|wording| wording.text(self.language));
        let built_in = |language: Language| self.theme.locales[language as usize].get(key);
        let found = own.or_else(|| built_in(self.language)).or_else(|| built_in(Language::En));
        found.map_or("", |text| text)
    }

    /// A string, with each name replaced by its value.
    pub fn fill<const N: usize>(&self, key: &str, values: [(&str, impl ToString); N]) -> String {
        let fill = |text: String, (name, value): (_, _)| {
            text.replace::<&str>(name, &ToString::to_string(&value))
        };
        values.into_iter().fold(self.get(key).into(), fill)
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
