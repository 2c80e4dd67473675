//! The waiting page's template, words and colours: the built-in ones, with an event's own on top.

use std::collections::BTreeMap;

use minijinja::{Environment, Error, Value};

use crate::engine::base::json::to_json;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::settings::page::{Language, MAX_TEMPLATE_BYTES, PageSettings};

/// It ends in `.html`, which is what turns escaping on.
const NAME: &str = "waiting.html";

pub type Strings = BTreeMap<String, String>;

/// Compiles an operator's template, and renders it if there is a context, which is JSON.
///
/// A template can overflow the stack or fill memory, so this runs apart from everything else.
pub type Sandbox = fn(template: &str, context: Option<&str>) -> Result<String, String>;

pub struct Theme {
    built_in: Result<Environment<'static>, Error>,
    locales: [Strings; Language::ALL.len()],
    sandbox: Sandbox,
}

impl Theme {
    /// `file` gives the text of a file of `public/`.
    pub fn new(file: impl Fn(&str) -> Option<String>, sandbox: Sandbox) -> Self {
        let mut built_in = Environment::new();
        let locale = |language: Language| {
            serde_json::from_str(&file(&format!("locales/{}.json", language.tag()))?).ok()
        };
        Self {
            built_in: built_in
                .add_template_owned(NAME, file(NAME).unwrap_or_default())
                .map(|()| built_in),
            sandbox,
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

    /// Renders an operator's template, or with `None` the built-in one.
    pub fn render(&self, template: Option<&str>, context: &Value) -> Result<String, String> {
        if let Some(template) = template {
            return (self.sandbox)(template, Some(&to_json(context)));
        }
        let templates = self.built_in.as_ref().map_err(Error::to_string)?;
        let html = templates.get_template(NAME).and_then(|it| it.render(context));
        html.map_err(|error| error.to_string())
    }

    /// Refuses a `PUT` or a `PATCH` whose template does not compile.
    pub fn check_template(&self, body: &serde_json::Value) -> Result<(), Problem> {
        // One that is too long is refused with the other settings.
        let template =
            body["page"]["template"].as_str().filter(|it| it.len() <= MAX_TEMPLATE_BYTES);
        template.map_or(Ok(()), |it| (self.sandbox)(it, None).map(drop).map_err(template_fault))
    }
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

pub fn template_fault(cause: String) -> Problem {
    Code::InvalidSettings.because(format!("page.template: {cause}"))
}
