//! Renders the waiting page.

use std::sync::LazyLock;

use fastrand::Rng;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};

use super::standing::{Standing, Status};
use crate::engine::directory::Event;
use crate::engine::message::Expiry;
use crate::engine::problem::{Code, Problem};
use crate::engine::time::{MINUTE, Millis, SECOND};

const TEMPLATE: &str = include_str!("../../../public/waiting.html");
const STRINGS: &str = include_str!("../../../public/locales/en.json");

const TURNSTILE: &str = "https://challenges.cloudflare.com";

/// The name ends in `.html`, which is what turns escaping on.
const NAME: &str = "waiting.html";

static TEMPLATES: LazyLock<Result<Environment, minijinja::Error>> = LazyLock::new(|| {
    let mut templates = Environment::new();
    let strings: serde_json::Value = serde_json::from_str(STRINGS).unwrap_or_default();
    templates.add_global("lang", "en");
    templates.add_global("strings", strings.to_string());
    templates.add_global("t", Value::from(Serde(strings)));
    templates.add_template(NAME, TEMPLATE).map(|()| templates)
});

pub enum Page {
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

impl Page {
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

    /// Only the challenge loads anything from elsewhere.
    /// Some browsers do not count a socket to `host` as `'self'`.
    pub fn content_security_policy(&self, host: &str) -> String {
        let widget = if matches!(self, Self::Challenge) {
            format!(" {TURNSTILE}; frame-src {TURNSTILE}")
        } else {
            String::new()
        };
        format!(
            "default-src 'none'; base-uri 'none'; style-src 'self'; connect-src 'self' ws://{host} wss://{host}; img-src 'self' data:; script-src 'self'{widget}"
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

    /// `location` is the page that the visitor wants.
    pub fn render(&self, event: &Event, location: &str) -> Result<String, Problem> {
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
        let context = context! {
            opensInMinutes => opens_in.map(|wait| wait.div_ceil(MINUTE)),
            refusal => Serde(refusal),
            loginUrl => login,
            siteKey => turnstile.map(|turnstile| turnstile.site_key.clone()),
            event => event.id.as_str(),
            title => event.settings.title.clone(),
            state => self.state(),
            standingJson => serde_json::to_string(&standing).unwrap_or_default(),
            standing => Serde(standing),
            position,
            etaMinutes => eta.map(|eta| eta.div_ceil(MINUTE)),
            refreshSeconds => self.retry_seconds(),
            refreshUrl => location,
            rejoined => Serde(rejoined),
            returnTo => matches!(self, Self::CookiesBlocked).then_some(location),
        };
        let broken = |error: &minijinja::Error| {
            Code::Misconfigured.because(format!("the waiting page: {error}"))
        };
        let template = TEMPLATES.as_ref().map_err(broken)?.get_template(NAME);
        template.and_then(|template| template.render(context)).map_err(|error| broken(&error))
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
                Status::Admitted { .. } => "admitted",
                Status::Expired { .. } => "expired",
                Status::Closed { .. } => "closed",
            },
        }
    }
}

fn grouped(number: u32) -> String {
    match number {
        ..1_000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1_000), number % 1_000),
    }
}
