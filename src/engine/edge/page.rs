//! Renders the waiting page.

use std::sync::LazyLock;

use minijinja::value::Serde;
use minijinja::{Environment, Value, context};

use super::standing::{Standing, Status};
use crate::engine::directory::Event;
use crate::engine::message::Expiry;
use crate::engine::problem::{Code, Problem};
use crate::engine::time::{MINUTE, Millis, SECOND};

const TEMPLATE: &str = include_str!("../../../public/waiting.html");
const STRINGS: &str = include_str!("../../../public/locales/en.json");

pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; img-src 'self' data:; base-uri 'none'";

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
        standing: Standing,
        /// Why the visitor's last ticket expired, if they have just been given a new one.
        rejoined: Option<Expiry>,
    },
    CookiesBlocked,
    Unavailable {
        retry: Millis,
    },
}

impl Page {
    /// When to ask again, in whole seconds. Rounded down, as polling late can cost a visitor their turn.
    pub fn retry_seconds(&self) -> Option<u64> {
        let sleep = match self {
            Self::Standing { standing, .. } => standing.status.next_poll()?,
            Self::Unavailable { retry } => *retry,
            Self::CookiesBlocked => return None,
        };
        Some((sleep / SECOND).max(1))
    }

    /// `location` is the page that the visitor wants.
    pub fn render(&self, event: &Event, location: &str) -> Result<String, Problem> {
        // The ticket stays in its HttpOnly cookie.
        let (standing, rejoined) = match self {
            Self::Standing { standing, rejoined } => {
                (Some(Standing { ticket: None, ..standing.clone() }), *rejoined)
            }
            _ => (None, None),
        };
        let (position, eta) = match standing.as_ref().map(|standing| &standing.status) {
            Some(&Status::Queued { position, eta_ms, .. }) => (Some(grouped(position)), eta_ms),
            _ => (None, None),
        };
        let context = context! {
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
            Self::Unavailable { .. } => "unavailable",
            Self::Standing { standing, .. } => match standing.status {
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
