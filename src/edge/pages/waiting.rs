//! Which waiting page a visitor is to see, and what it has to know of their request.

use fastrand::Rng;

use super::lanes::OtherLane;
use crate::edge::http::form::KeptForm;
use crate::edge::http::locations::wait_location;
use crate::edge::http::{ROOT, Request};
use crate::engine::base::urls::{encode, local_location};
use crate::engine::base::{Code, HOUR, Instant, MINUTE, Millis, Reference, SECOND, TicketId};
use crate::engine::protocol::Expiry;
use crate::engine::settings::Event;
use crate::engine::standing::{Standing, Status};

/// The query parameters of the wait page that hold a [`FormFate`], and the path that a kept form is for.
const FORM_PARAMETER: &str = "form";
const ACTION_PARAMETER: &str = "action";

/// How long a page that has been refused a place waits before it asks again. Most refusals can be undone.
const AFTER_REFUSAL: Millis = 15 * SECOND;

/// What has become of the form that led to a wait page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormFate {
    /// It is on the page before, to which the visitor goes back at their turn.
    LeftBehind,
    /// The page's script has kept it in the tab's history, and puts it back after a reload.
    Held,
    /// It is in the page that frames this one, which has no script to follow the queue with.
    Framing,
    /// It came after the visit was over.
    Stopped,
}

impl FormFate {
    pub fn name(self) -> &'static str {
        match self {
            Self::LeftBehind => "back",
            Self::Held => "held",
            Self::Framing => "framing",
            Self::Stopped => "stopped",
        }
    }

    /// Whether the form is ready to be sent again with one press.
    pub fn is_kept(self) -> bool {
        matches!(self, Self::Held | Self::Framing)
    }

    /// Reads it from a request for the wait page. The site's own pages may mean something else by the parameter.
    pub fn of(request: &Request) -> Option<Self> {
        let name = request.path().starts_with(ROOT).then(|| request.query(FORM_PARAMETER))??;
        [Self::LeftBehind, Self::Held, Self::Framing, Self::Stopped]
            .into_iter()
            .find(|fate| fate.name() == name)
    }

    /// The wait page for it, from which the visitor goes on to the path `wanted`.
    pub fn location(self, event: &Event, wanted: &str) -> String {
        format!("{}&{FORM_PARAMETER}={}", wait_location(event, wanted), self.name())
    }

    /// The wait page for the form in this request, which is to go to the path `action`.
    pub fn location_for(self, event: &Event, request: &Request, action: &str) -> String {
        let page = self.location(event, &request.way_back());
        format!("{page}&{ACTION_PARAMETER}={}", encode(action))
    }

    pub fn action(request: &Request) -> Option<String> {
        Self::of(request)
            .and(request.query(ACTION_PARAMETER))
            .and_then(|path| local_location(&path).ok())
    }
}

/// A form that is still to be sent when the wait is over.
pub enum UnsentForm {
    Kept(KeptForm),
    Elsewhere(FormFate),
}

impl UnsentForm {
    pub fn of_wait_page(request: &Request) -> Option<Self> {
        FormFate::of(request).map(Self::Elsewhere)
    }

    pub(super) fn fate(&self) -> FormFate {
        match self {
            Self::Kept(_) => FormFate::Held,
            Self::Elsewhere(fate) => *fate,
        }
    }
}

/// What a page has to know of the person who reads it.
pub struct Reader<'a> {
    pub(super) request: &'a Request,
    /// The languages that they read, as in `Accept-Language`.
    pub(super) languages: String,
    /// Where the visitor wants to go.
    pub(super) location: String,
    pub(super) form: Option<UnsentForm>,
    /// Whether they were waiting for another event, which has handed the page over to this one.
    pub is_handed_over: bool,
    /// The other events of the pool that are on the same URL.
    pub other_lanes: &'a [OtherLane],
}

impl<'a> Reader<'a> {
    pub fn new(request: &'a Request, location: String, form: Option<UnsentForm>) -> Self {
        let languages = request.header("accept-language").unwrap_or_default();
        Self { request, languages, location, form, is_handed_over: false, other_lanes: &[] }
    }

    /// An operator's look at the page, in the language that they ask for.
    pub fn of_preview(request: &'a Request) -> Self {
        let languages = request.query("lang").unwrap_or_default();
        Self { languages, ..Self::new(request, "/".into(), None) }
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
    Challenge {
        retry: Option<Millis>,
    },
    /// Asks for an access code, and says why the last would not do.
    CodeBox {
        code: Code,
        retry: Option<Millis>,
    },
    Refused {
        code: Code,
        login: Option<String>,
        /// That of the ticket which they have, for support.
        reference: Option<Reference>,
        retry: Millis,
    },
    Unavailable {
        /// Whether they have a session, and the Room cannot tell yet which browser that is in.
        has_session: bool,
        retry: Millis,
    },
}

impl WaitingPage {
    /// The ticket stays in its HttpOnly cookie.
    pub fn of_standing(standing: Standing, rejoined: Option<Expiry>) -> Self {
        Self::Standing { standing: Box::new(Standing { ticket: None, ..standing }), rejoined }
    }

    /// The page for someone whose join failed. `login` is where they could get an invite, and `ticket` is their last.
    pub fn of_refusal(
        code: Code,
        login: Option<String>,
        ticket: Option<TicketId>,
        event: &Event,
        now: Instant,
        rng: &mut Rng,
    ) -> Self {
        let ticket = ticket.filter(|ticket| ticket.generation == event.generation);
        let reference = ticket.map(|ticket| Reference::of(ticket.generation, ticket.number));
        let refused = |retry| Self::Refused { code, login, reference, retry };
        // A reload would interrupt what the visitor is doing, so it waits for the handover. No timer can be set for weeks.
        let until_handover =
            event.settings.guard_until.map(|until| (until.0 - now).min(HOUR) + 2 * SECOND);
        match code.status() {
            _ if code == Code::ChallengeRequired => Self::Challenge { retry: until_handover },
            _ if code.is_about_access_code() => Self::CodeBox { code, retry: until_handover },
            _ if code == Code::TooManyGuesses => Self::CodeBox { code, retry: Some(3 * SECOND) },
            _ if code == Code::TooManyJoins => refused(MINUTE / 2),
            403 | 409 | 429 => refused(event.settings.poll.around(AFTER_REFUSAL as f64).draw(rng)),
            _ => Self::Unavailable {
                has_session: code == Code::TokenReplaced,
                retry: rng.u64(2 * SECOND..=6 * SECOND),
            },
        }
    }

    pub fn status(&self) -> u16 {
        match self {
            Self::Refused { code, .. } | Self::CodeBox { code, .. } => code.status(),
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
                Status::Expired { check_again_ms, .. } => check_again_ms?,
                _ => standing.status.next_poll()?,
            },
            Self::Unavailable { retry, .. } | Self::Refused { retry, .. } => *retry,
            Self::CodeBox { retry, .. } | Self::Challenge { retry } => (*retry)?,
            _ => return None,
        };
        Some((sleep / SECOND).max(1))
    }

    pub(super) fn standing(&self) -> Option<&Standing> {
        if let Self::Standing { standing, .. } = self { Some(standing) } else { None }
    }

    pub(super) fn refusal(&self) -> Option<Code> {
        match self {
            Self::Refused { code, .. } | Self::CodeBox { code, .. } => Some(*code),
            _ => None,
        }
    }

    pub(super) fn rejoined(&self) -> Option<Expiry> {
        if let Self::Standing { rejoined, .. } = self { *rejoined } else { None }
    }

    pub(super) fn state(&self) -> &'static str {
        match self {
            Self::Admitted => "admitted",
            Self::CookiesBlocked => "cookies",
            Self::Challenge { .. } => "challenge",
            Self::CodeBox { .. } => "code",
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
