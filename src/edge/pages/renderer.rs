//! Renders the waiting page, from the built-in template or an operator's.

use super::policy::{Policy, RenderedPage};
use super::shared_parts::{KeptParts, SharedParts};
use super::templating;
use super::theme::Theme;
use super::variables::Variables;
use super::waiting::{Reader, WaitingPage};
use crate::engine::base::Problem;
use crate::engine::settings::Event;

/// A page that has this in it is kept current by Anteroom's script.
const SCRIPT_URL: &str = "/_anteroom/waiting.js";

pub struct PageRenderer {
    pub theme: Theme,
    kept: KeptParts,
}

impl PageRenderer {
    pub fn new(theme: Theme) -> Self {
        Self { theme, kept: KeptParts::default() }
    }

    /// If the operator's template fails, `on_fault` is called and the built-in one stands in, so that a slip
    /// in it stops no sale.
    pub async fn render(
        &self,
        page: &WaitingPage,
        event: &Event,
        reader: &Reader<'_>,
        on_fault: impl FnOnce(),
    ) -> Result<RenderedPage, Problem> {
        let shared = self.kept.get_or_make(&self.theme, event, &reader.languages);
        let variables = || Variables::new(page, event, reader, &self.theme, &shared);
        let finish = |html, policy, has_script| {
            let (html, policy) = self.add_scripts(page, html, policy, has_script);
            RenderedPage { html, policy: policy.header(reader.request.host()) }
        };

        // An operator's template has nowhere to put a form, and may load styles that could read it. Nor can it
        // ask for an access code, unless it uses `codeUrl`.
        if let Some(template) = event.settings.page.template.as_deref().filter(|text| {
            reader.form.is_none() && (page.state() != "code" || text.contains("codeUrl"))
        }) {
            let context = variables().for_own_template(page, event);
            match self.theme.render_own(template, &context).await {
                Ok(html) => {
                    let has_script = html.contains(SCRIPT_URL);
                    return Ok(finish(html, Policy::for_template(), has_script));
                }
                Err(_) => on_fault(),
            }
        }

        let html = templating::render(&variables().with_inline_styles())?;
        Ok(finish(html, shared.policy.clone(), true))
    }

    /// Renders the page for an operator, who is told what is wrong with their template. The settings may not have been
    /// saved, so nothing is kept.
    pub async fn preview(
        &self,
        page: &WaitingPage,
        event: &Event,
        reader: &Reader<'_>,
    ) -> Result<String, Problem> {
        let language = self.theme.phrasebook.language_for(&event.settings.page, &reader.languages);
        let shared = SharedParts::new(&self.theme, event, language);
        let variables = Variables::new(page, event, reader, &self.theme, &shared);
        let Some(template) = &event.settings.page.template else {
            return templating::render(&variables);
        };
        self.theme.render_own(template, &variables.for_own_template(page, event)).await
    }

    /// Allows the challenge. If the page has Anteroom's script, adds the one that reloads it should that never start.
    fn add_scripts(
        &self,
        page: &WaitingPage,
        mut html: String,
        mut policy: Policy,
        has_script: bool,
    ) -> (String, Policy) {
        if matches!(page, WaitingPage::Challenge { .. }) {
            policy.allow_challenge();
        }
        if let Some(seconds) = page.retry_seconds().filter(|_| has_script) {
            let script = &self.theme.fallback_script;
            html += &format!("<script data-seconds=\"{seconds}\">{}</script>", script.text);
            policy.allow_inline_script(script);
        }
        (html, policy)
    }
}
