//! The waiting page's template, words and colours: the built-in ones, with an event's own on top.

use std::collections::BTreeMap;

use minijinja::{Environment, Error, Value};

use crate::engine::settings::page::{Language, PageSettings};

/// It ends in `.html`, which is what turns escaping on.
const NAME: &str = "waiting.html";

/// Many times what the built-in page needs. A template that loops for longer is given up on.
const FUEL: u64 = 50_000;

pub type Strings = BTreeMap<String, String>;

pub struct Theme {
    built_in: Result<Environment<'static>, Error>,
    locales: [Strings; Language::ALL.len()],
}

impl Theme {
    /// `file` gives the text of a file of `public/`.
    pub fn new(file: impl Fn(&str) -> Option<String>) -> Self {
        let locale = |language: Language| {
            serde_json::from_str(&file(&format!("locales/{}.json", language.tag()))?).ok()
        };
        Self {
            built_in: compile(file(NAME).unwrap_or_default()),
            locales: Language::ALL.map(|language| locale(language).unwrap_or_default()),
        }
    }

    pub fn strings<'a>(
        &'a self,
        page: &'a PageSettings,
        language: Language,
    ) -> BTreeMap<&'a str, &'a str> {
        let built_in =
            [Language::En, language].into_iter().flat_map(|it| &self.locales[it as usize]);
        let own =
            page.strings.iter().filter_map(|(key, wording)| Some((key, wording.text(language)?)));
        built_in.chain(own).map(|(key, text)| (key.as_str(), text.as_str())).collect()
    }

    pub fn render(&self, template: Option<&String>, context: Value) -> Result<String, String> {
        let own = template.cloned().map(compile);
        let templates =
            own.as_ref().unwrap_or(&self.built_in).as_ref().map_err(Error::to_string)?;
        templates
            .get_template(NAME)
            .and_then(|it| it.render(context))
            .map_err(|error| error.to_string())
    }
}

pub fn compile(template: String) -> Result<Environment<'static>, Error> {
    let mut templates = Environment::new();
    templates.set_fuel(Some(FUEL));
    templates.add_template_owned(NAME, template).map(|()| templates)
}

/// The event's colour, and black or white to go on it, whichever has more contrast by WCAG.
pub fn css(page: &PageSettings) -> Option<String> {
    let rgb = page.rgb()?;
    let [red, green, blue] =
        rgb.map(|channel| ((f64::from(channel) / 255.0 + 0.055) / 1.055).powf(2.4));
    let is_light = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179;
    Some(format!(
        ":root{{--brand:#{};--on-brand:#{}}}",
        hex::encode(rgb),
        if is_light { "000" } else { "fff" }
    ))
}
