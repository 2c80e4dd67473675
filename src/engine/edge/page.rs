//! Renders the waiting page.

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use minijinja::value::Serde;
use minijinja::{Value, context};
use sha2::{Digest, Sha256};

use super::theme::{self, Theme, template_fault};
use crate::engine::base::json::to_json;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{MINUTE, Millis, SECOND};
use crate::engine::protocol::batch::Expiry;
use crate::engine::settings::event::Event;
use crate::engine::settings::page::{Language, PageSettings};
use crate::engine::standing::body::Standing;
use crate::engine::standing::status::Status;

const TURNSTILE: &str = "https://challenges.cloudflare.com";

pub enum WaitingPage {
    Standing {
        standing: Box<Standing>,
        /// Why the visitor's last ticket expired, if they have just been given a new one.
        rejoined: Option<Expiry>,
    },
    CookiesBlocked,
    Challenge,
    Refused {
        code: Code,
        login: Option<String>,
    },
    Unavailable {
        retry: Millis,
    },
}

impl WaitingPage {
    /// The page for someone whose join failed. `login` is where they could get an invite.
    pub fn of_refusal(code: Code, login: Option<String>, rng: &mut Rng) -> Self {
        match code.status() {
            _ if code == Code::ChallengeRequired => Self::Challenge,
            403 | 429 => Self::Refused { code, login },
            _ => Self::Unavailable { retry: rng.u64(2 * SECOND..=6 * SECOND) },
        }
    }

    pub fn status(&self) -> u16 {
        match self {
            Self::Refused { code, .. } => code.status(),
            Self::Unavailable { .. } => 503,
            _ => 429,
        }
    }

    /// The policy to send. It lets nothing load from elsewhere but the challenge, and what the operator
    /// has asked for.
    pub fn content_security_policy(&self, page: &PageSettings, host: &str) -> String {
        let widget =
            matches!(self, Self::Challenge).then(|| format!(" {TURNSTILE}; frame-src {TURNSTILE}"));
        let (styles, images) = if page.template.is_some() {
            (Some(" 'unsafe-inline' https:; font-src 'self' https:".into()), Some(" https:".into()))
        } else {
            let hash = |css| format!(" 'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(css)));
            (theme::css(page).map(hash), page.logo_host().map(|host| format!(" https://{host}")))
        };
        let [widget, styles, images] = [widget, styles, images].map(Option::unwrap_or_default);
        // Some browsers do not count a socket to the same host as `'self'`.
        format!(
            "default-src 'none'; base-uri 'none'; connect-src 'self' ws://{host} wss://{host}; \
             img-src 'self' data:{images}; style-src 'self'{styles}; script-src 'self'{widget}"
        )
    }

    /// When to ask again, in whole seconds. Rounded down, as polling late can cost a visitor their turn.
    pub fn retry_seconds(&self) -> Option<u64> {
        let sleep = match self {
            Self::Standing { standing, .. } => standing.status.next_poll()?,
            Self::Unavailable { retry } => *retry,
            Self::Refused { code: Code::TooManyJoins, .. } => MINUTE / 2,
            _ => return None,
        };
        Some((sleep / SECOND).max(1))
    }

    /// Renders the page. `location` is where the visitor wants to go.
    ///
    /// If the operator's template fails, `on_fault` is called and the built-in one stands in, so that
    /// a slip in it stops no sale.
    pub fn render(
        &self,
        theme: &Theme,
        event: &Event,
        language: Language,
        location: &str,
        on_fault: impl FnOnce(),
    ) -> Result<String, Problem> {
        let context = self.context(theme, event, language, location);
        let own =
            event.settings.page.template.as_deref().map(|it| theme.render(Some(it), &context));
        let own = own.and_then(|html| html.map_err(|_| on_fault()).ok());
        let html = own.map_or_else(|| theme.render(None, &context), Ok);
        html.map_err(|error| Code::Misconfigured.because(format!("the waiting page: {error}")))
    }

    /// Renders the page for an operator, who is told what is wrong with their template.
    pub fn preview(
        &self,
        theme: &Theme,
        event: &Event,
        language: Language,
    ) -> Result<String, Problem> {
        let context = self.context(theme, event, language, "/");
        theme.render(event.settings.page.template.as_deref(), &context).map_err(template_fault)
    }

    fn context(&self, theme: &Theme, event: &Event, language: Language, location: &str) -> Value {
        let page = &event.settings.page;
        let strings = theme.strings(page, language);
        let grouped = |number| grouped(number, language.thousands_separator());
        // The ticket stays in its HttpOnly cookie.
        let (standing, rejoined) = match self {
            Self::Standing { standing, rejoined } => {
                (Some(Standing { ticket: None, ..Standing::clone(standing) }), *rejoined)
            }
            _ => (None, None),
        };
        let (position, eta) = match standing.as_ref().map(|standing| &standing.status) {
            Some(&Status::Queued { position, eta_ms, .. }) => (Some(grouped(position)), eta_ms),
            _ => (None, None),
        };
        let opens_in = standing.as_ref().and_then(|it| Some(it.opens_at?.0 - it.server_time.0));
        let (refusal, login) = match self {
            Self::Refused { code, login } => (Some(*code), login.clone()),
            _ => (None, None),
        };
        let turnstile =
            event.settings.turnstile.as_ref().filter(|_| matches!(self, Self::Challenge));
        context! {
                    lang => language.tag(),
                    strings => to_json(&strings),
                    t => Serde(strings),
                    logoUrl => page.logo_url.clone(),
                    color => page.color.clone(),
                    themeCss => theme::css(page),
                    stock => event.settings.stock.map(grouped),
                    opensInMinutes => opens_in.map(|wait| wait.div_ceil(MINUTE)),
                    refusal => Serde(refusal),
                    loginUrl => login,
                    siteKey => turnstile.map(|turnstile| turnstile.site_key.clone()),
                    event => event.id.as_str(),
                    title => event.settings.title.clone(),
                    state => self.state(),
                    standingJson => to_json(&standing),
                    standing => Serde(standing),
                    position,
                    etaMinutes => eta.map(|eta| eta.div_ceil(MINUTE)),
                    refreshSeconds => self.retry_seconds(),
                    refreshUrl => location,
                    rejoined => Serde(rejoined),
                    returnTo => matches!(self, Self::CookiesBlocked).then_some(location),
        }
    }

    fn state(&self) -> &'static str {
        match self {
            Self::CookiesBlocked => "cookies",
            Self::Challenge => "challenge",
            Self::Refused { .. } => "refused",
            Self::Unavailable { .. } => "unavailable",
            Self::Standing { standing, .. } => match standing.status {
                Status::Scheduled { .. } => "scheduled",
                Status::Prequeue { .. } => "prequeue",
                Status::Queued { .. } if standing.paused => "paused",
                Status::Queued { .. } => "queued",
                Status::Admitted(_) => "admitted",
                Status::Expired { .. } => "expired",
                Status::Closed { .. } => "closed",
            },
        }
    }
}

fn grouped(number: u32, separator: char) -> String {
    match number {
        ..1_000 => number.to_string(),
        _ => format!("{}{separator}{:03}", grouped(number / 1_000, separator), number % 1_000),
    }
}
