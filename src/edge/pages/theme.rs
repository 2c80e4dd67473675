//! What the pages are made from: the built-in words and styles, an event's colour and an operator's template.

use super::inline::Inline;
use super::words::Phrasebook;
use crate::engine::base::{Code, Problem};
use crate::engine::settings::{MAX_TEMPLATE_BYTES, PageSettings};
use crate::host::{Host, Sandbox};

pub struct Theme {
    sandbox: Sandbox,
    pub phrasebook: Phrasebook,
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
            sandbox: host.sandbox(),
            phrasebook: Phrasebook::new(host),
            styles: inline("waiting.css"),
            fallback_script: inline("fallback.js"),
            styles_version: version("waiting.css"),
            waiting_script_version: version("waiting.js"),
            notice_script_version: version("notice.js"),
        }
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
