//! Renders the waiting page, from the built-in template or an operator's.

use minijinja::value::merge_maps;
use minijinja::{Value, context};

use super::policy::{Policy, RenderedPage};
use super::stencil::{BLANKS, Blanks, Stencil, Stencils};
use super::theme::{Theme, WAITING};
use super::variables::{Look, blanks, figures, kept_form};
use super::waiting::{Reader, WaitingPage};
use crate::engine::base::{EventId, Problem, Version};
use crate::engine::settings::Event;

/// A page that has this in it is kept current by Anteroom's script.
const SCRIPT_URL: &str = "/_anteroom/waiting.js";

/// What a rendered page is kept under: the settings' version, the event, the page's variant, and which blanks are empty.
type StencilKey = (Version, EventId, Look, [bool; BLANKS]);

pub struct PageRenderer {
    pub theme: Theme,
    stencils: Stencils<StencilKey>,
}

impl PageRenderer {
    pub fn new(theme: Theme) -> Self {
        Self { theme, stencils: Stencils::none() }
    }

    /// If the operator's template fails, `on_fault` is called and the built-in one stands in, so that a slip
    /// in it stops no sale.
    pub fn render(
        &self,
        page: &WaitingPage,
        event: &Event,
        reader: &Reader,
        on_fault: impl FnOnce(),
    ) -> Result<RenderedPage, Problem> {
        let (look, host) = (Look::of(page, reader), reader.request.host());
        // An operator's template has nowhere to put a form, and may load styles that could read it. Nor can it
        // ask for an access code, unless it uses `codeUrl`.
        if let Some(template) = event.settings.page.template.as_deref().filter(|text| {
            reader.form.is_none() && (page.state() != "code" || text.contains("codeUrl"))
        }) {
            match self.theme.render_own(template, &self.variables(page, event, reader)) {
                Ok(mut html) => {
                    let mut policy = Policy::for_template();
                    self.add_scripts(page, page.retry_seconds().into(), &mut html, &mut policy);
                    return Ok(RenderedPage { html, policy: policy.header(host) });
                }
                Err(_) => on_fault(),
            }
        }

        let blanks = blanks(page, &self.theme, event, reader);
        let make = |form| self.stencil(page, look, event, &blanks, form);
        let stencil = match kept_form(event, reader) {
            Some(form) => make(form)?.into(),
            None => {
                let nones = blanks.each_ref().map(|(_, value)| value.is_none());
                let key = (event.version, event.id.clone(), look, nones);
                self.stencils.get_or_make(key, || make(context! {}))?
            }
        };
        Ok(RenderedPage { html: stencil.fill(&blanks), policy: stencil.policy.header(host) })
    }

    /// Renders the page for an operator, who is told what is wrong with their template.
    pub fn preview(
        &self,
        page: &WaitingPage,
        event: &Event,
        reader: &Reader,
    ) -> Result<String, Problem> {
        let variables = self.variables(page, event, reader);
        match &event.settings.page.template {
            Some(template) => self.theme.render_own(template, &variables),
            None => self.theme.render_built_in(WAITING, &variables),
        }
    }

    fn variables(&self, page: &WaitingPage, event: &Event, reader: &Reader) -> Value {
        merge_maps([
            Look::of(page, reader).variables(&self.theme, event),
            Value::from_pairs(blanks(page, &self.theme, event, reader)),
            figures(page),
        ])
    }

    fn stencil(
        &self,
        page: &WaitingPage,
        look: Look,
        event: &Event,
        blanks: &Blanks,
        form: Value,
    ) -> Result<Stencil, Problem> {
        let (theme, marks) = (&self.theme, Stencil::marks(blanks));
        let seconds = marks.get_attr("refreshSeconds").unwrap_or_default();
        // With its styles inside, the page costs one request less.
        let styles = context! { styles => Value::from_safe_string(theme.styles.clone()) };
        let variables = merge_maps([look.variables(theme, event), marks, styles, form]);
        let mut html = theme.render_built_in(WAITING, &variables)?;
        let mut policy = Policy::built_in(&event.settings.page);
        policy.allow_inline_styles(&theme.styles);
        self.add_scripts(page, seconds, &mut html, &mut policy);
        Ok(Stencil::new(&html, policy))
    }

    /// Allows the challenge, and adds the script that reloads the page after `seconds` if the main one never starts.
    fn add_scripts(
        &self,
        page: &WaitingPage,
        seconds: Value,
        html: &mut String,
        policy: &mut Policy,
    ) {
        if matches!(page, WaitingPage::Challenge { .. }) {
            policy.allow_challenge();
        }
        if !seconds.is_none() && html.contains(SCRIPT_URL) {
            let script = &self.theme.fallback_script;
            *html += &format!("<script data-seconds=\"{seconds}\">{script}</script>");
            policy.allow_inline_script(script);
        }
    }
}
