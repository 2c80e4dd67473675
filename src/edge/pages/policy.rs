//! The Content Security Policy of a visitor's pages. Nothing loads from elsewhere but the challenge, and
//! what the operator has asked for.

use super::inline::Inline;
use super::theme;
use crate::edge::http::{Answer, HTML};
use crate::engine::settings::PageSettings;

const TURNSTILE: &str = "https://challenges.cloudflare.com";

/// A page's HTML, and the policy to send with it.
pub struct RenderedPage {
    pub html: String,
    pub policy: String,
}

impl From<RenderedPage> for Answer {
    fn from(RenderedPage { html, policy }: RenderedPage) -> Self {
        Self::text(HTML, html).header("content-security-policy", policy)
    }
}

/// The sources that a page may use beside its own site. Each starts with a space.
#[derive(Clone, Default)]
pub struct Policy {
    scripts: String,
    styles: String,
    images: String,
    frames: String,
}

impl Policy {
    pub fn built_in(page: &PageSettings) -> Self {
        Self {
            styles: theme::css(page).map(|css| Inline::new(css).source).unwrap_or_default(),
            images: page.logo_host().map(|host| format!(" https://{host}")).unwrap_or_default(),
            ..Self::default()
        }
    }

    pub fn for_template() -> Self {
        Self {
            styles: " 'unsafe-inline' https:; font-src 'self' https:".into(),
            images: " https:".into(),
            ..Self::default()
        }
    }

    pub fn allow_challenge(&mut self) {
        for sources in [&mut self.scripts, &mut self.frames] {
            sources.extend([" ", TURNSTILE]);
        }
    }

    pub fn allow_inline_styles(&mut self, styles: &Inline) {
        self.styles += &styles.source;
    }

    pub fn allow_inline_script(&mut self, script: &Inline) {
        self.scripts += &script.source;
    }

    pub fn header(&self, host: &str) -> String {
        let Self { scripts, styles, images, frames } = self;
        // Some browsers do not count a socket to the same host as `'self'`.
        format!(
            "default-src 'none'; base-uri 'none'; connect-src 'self' ws://{host} wss://{host}; \
             img-src 'self' data:{images}; style-src 'self'{styles}; script-src 'self'{scripts}; \
             frame-src 'self'{frames}"
        )
    }
}
