//! Which waiting page a visitor is to see, and what it has to know of their request.

use fastrand::Rng;

use crate::edge::http::Request;
use crate::edge::http::form::KeptForm;
use crate::edge::http::locations::{ROOT, wait_location};
use crate::engine::base::{Code, MINUTE, Millis, SECOND};
use crate::engine::protocol::Expiry;
use crate::engine::settings::{Event, Language};
use crate::engine::standing::{Standing, Status};

/// The query parameter of the wait page that holds a [`FormFate`].
const FORM_PARAMETER: &str = "form";

/// What has become of the form that led to a wait page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormFate {
    /// It is on the page before, to which the visitor goes back at their turn.
    LeftBehind,
    /// It is in the page that frames this one, which has no script to follow the queue with.
    Framing,
    /// It came after the visit was over.
    Stopped,
}

impl FormFate {
    pub fn name(self) -> &'static str {
        match self {
            Self::LeftBehind => "back",
            Self::Framing => "framing",
            Self::Stopped => "stopped",
        }
    }

    pub fn of(request: &Request) -> Option<Self> {
        let name = request.query(FORM_PARAMETER)?;
        [Self::LeftBehind, Self::Framing, Self::Stopped]
            .into_iter()
            .find(|fate| fate.name() == name)
    }

    /// The wait page for it, from which the visitor goes on to the path `wanted`.
    pub fn location(self, event: &Event, wanted: &str) -> String {
        format!("{}&{FORM_PARAMETER}={}", wait_location(event, wanted), self.name())
    }
}

/// A form that is still to be sent when the wait is over.
pub enum UnsentForm {
    Kept(KeptForm),
    Elsewhere(FormFate),
}

impl UnsentForm {
    pub fn of_wait_page(request: &Request) -> Option<Self> {
        FormFate::of(request).filter(|_| request.path().starts_with(ROOT)).map(Self::Elsewhere)
    }
}

/// What a page has to know of the person who reads it.
pub struct Reader<'a> {
    pub(super) request: &'a Request,
    pub(super) language: Language,
    /// Where the visitor wants to go.
    pub(super) location: String,
    pub(super) form: Option<UnsentForm>,
}

impl<'a> Reader<'a> {
    pub fn new(
        request: &'a Request,
        event: &Event,
        location: String,
        form: Option<UnsentForm>,
    ) -> Self {
        let language =
            event.settings.page.language(&request.header("accept-language").unwrap_or_default());
        Self { request, language, location, form }
    }

    /// An operator's look at the page.
    pub fn of_preview(request: &'a Request, language: Language) -> Self {
        Self { request, language, location: "/".into(), form: None }
    }
}

pub enum WaitingPage {
    Standing {
        standing: Box<Standing>,
        /// Why the visitor's last ticket expired, if they have just been given a new one.
        rejoined: Option<Expiry>,
    },
    /// For someone who is in, and has a form to return to.
    Admitted,
    CookiesBlocked,
    Challenge,
    /// Asks for an access code, and says why the last would not do.
    CodeBox(Code),
    Refused {
        code: Code,
        login: Option<String>,
    },
    Unavailable {
        retry: Millis,
    },
}

impl WaitingPage {
    /// The ticket stays in its HttpOnly cookie.
    pub fn of_standing(standing: Standing, rejoined: Option<Expiry>) -> Self {
        Self::Standing { standing: Box::new(Standing { ticket: None, ..standing }), rejoined }
    }

    /// The page for someone whose join failed. `login` is where they could get an invite.
    pub fn of_refusal(code: Code, login: Option<String>, rng: &mut Rng) -> Self {
        match code.status() {
            _ if code == Code::ChallengeRequired => Self::Challenge,
            _ if code.is_about_access_code() || code == Code::TooManyGuesses => Self::CodeBox(code),
            403 | 409 | 429 => Self::Refused { code, login },
            _ => Self::Unavailable { retry: rng.u64(2 * SECOND..=6 * SECOND) },
        }
    }

    pub fn status(&self) -> u16 {
        match self {
            Self::Refused { code, .. } | Self::CodeBox(code) => code.status(),
            Self::Unavailable { .. } => 503,
            Self::Admitted => 200,
            _ => 429,
        }
    }

    /// When to ask again, in whole seconds. Rounded down, as polling late can cost a visitor their turn.
    pub fn retry_seconds(&self) -> Option<u64> {
        let sleep = match self {
            Self::Standing { standing, .. } => match standing.status {
                Status::Closed { check_again_ms, .. } => check_again_ms,
                _ => standing.status.next_poll()?,
            },
            Self::Unavailable { retry } => *retry,
            Self::Refused { code: Code::TooManyJoins, .. } => MINUTE / 2,
            Self::CodeBox(Code::TooManyGuesses) => 3 * SECOND,
            _ => return None,
        };
        Some((sleep / SECOND).max(1))
    }

    pub(super) fn standing(&self) -> Option<&Standing> {
        if let Self::Standing { standing, .. } = self { Some(standing) } else { None }
    }

    pub(super) fn rejoined(&self) -> Option<Expiry> {
        if let Self::Standing { rejoined, .. } = self { *rejoined } else { None }
    }

    pub(super) fn state(&self) -> &'static str {
        match self {
            Self::Admitted => "admitted",
            Self::CookiesBlocked => "cookies",
            Self::Challenge => "challenge",
            Self::CodeBox(_) => "code",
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
