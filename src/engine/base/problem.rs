//! Everything that can be refused, and the HTTP status of each refusal.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{detail}")]
pub struct Problem {
    pub code: Code,
    /// Names the field or the cause. Several faults in one input have a line each. Never holds a secret, a ticket or a
    /// token.
    pub detail: String,
}

/// A refusal lists no more faults than this, and the search for them stops there.
pub const MAX_FAULTS: usize = 30;

/// Refuses with every fault that these checks have found, so that someone can put them all right at once.
pub fn all_of(checks: impl IntoIterator<Item = Result<(), Problem>>) -> Result<(), Problem> {
    let problems = checks.into_iter().filter_map(Result::err).take(MAX_FAULTS);
    problems.reduce(Problem::followed_by).map_or(Ok(()), Err)
}

/// Programs match on these names, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    AmbiguousPath,
    InvalidLink,
    CookieRequired,
    InvalidTicket,
    InvalidToken,
    SessionEnded,
    Unauthorized,
    Forbidden,
    OriginNotAllowed,
    InviteRequired,
    InvalidInvite,
    ExpiredInvite,
    Blocked,
    SessionLimit,
    ChallengeRequired,
    ChallengeFailed,
    CodeRequired,
    InvalidCode,
    CodeUsedUp,
    CodeRevoked,
    CodeSpent,
    NotFound,
    UnknownEvent,
    UnknownBoard,
    UnknownPool,
    UnknownMember,
    UnknownSession,
    UnknownSubject,
    UnknownDelivery,
    UnknownVisitor,
    UnknownToken,
    UnknownStaff,
    UnknownCode,
    UnknownSweep,
    MethodNotAllowed,
    NoWebhook,
    RoutesOverlap,
    WouldReorder,
    BoardEnded,
    BoardInUse,
    PoolInUse,
    LimitReached,
    NameTaken,
    TooEarly,
    LinkUsed,
    LinkExpired,
    PreconditionFailed,
    BodyTooLarge,
    InvalidSettings,
    InvalidCsv,
    IdempotencyKeyReused,
    UpgradeRequired,
    AdmissionRequired,
    TooManyJoins,
    TooManyWrites,
    TooManyGuesses,
    OriginUnreachable,
    MissingSecret,
    Misconfigured,
    Overloaded,
    TooManyConnections,
    Unavailable,
    TokenReplaced,
}

impl Code {
    /// Makes a problem with one fault. That may quote a line break from the input, which is spelled out.
    pub fn because(self, detail: impl Into<String>) -> Problem {
        Problem { code: self, detail: on_one_line(detail.into()) }
    }

    /// Like [`Self::because`], but returns the problem as an `Err`, of any error type that can hold one.
    pub fn refuse<T, E: From<Problem>>(self, detail: impl Into<String>) -> Result<T, E> {
        Err(self.because(detail).into())
    }

    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    /// Returns the wider code that this is a case of, if it is one. Programs match on that, and get this as its `reason`.
    pub fn wider(self) -> Option<Self> {
        match self {
            Self::CodeRevoked => Some(Self::InvalidCode),
            Self::CodeSpent => Some(Self::CodeUsedUp),
            Self::TokenReplaced => Some(Self::Unavailable),
            _ => None,
        }
    }

    pub fn is_about_access_code(self) -> bool {
        matches!(
            self,
            Self::CodeRequired
                | Self::InvalidCode
                | Self::CodeUsedUp
                | Self::CodeRevoked
                | Self::CodeSpent
        )
    }

    /// The HTTP status. The client module takes a 403 as a refusal, and a 429 or a 5xx as something to wait out.
    pub fn status(self) -> u16 {
        use Code::*;
        match self {
            InvalidRequest | AmbiguousPath | InvalidLink | CookieRequired => 400,
            InvalidTicket | InvalidToken | SessionEnded | Unauthorized => 401,
            Forbidden | OriginNotAllowed | InviteRequired | InvalidInvite | ExpiredInvite
            | Blocked | SessionLimit | ChallengeRequired | ChallengeFailed | CodeRequired
            | InvalidCode | CodeUsedUp | CodeRevoked | CodeSpent => 403,
            NotFound | UnknownEvent | UnknownBoard | UnknownPool | UnknownMember
            | UnknownSession | UnknownSubject | UnknownDelivery | UnknownVisitor | UnknownToken
            | UnknownStaff | UnknownCode | UnknownSweep => 404,
            MethodNotAllowed => 405,
            NoWebhook | RoutesOverlap | WouldReorder | BoardEnded | BoardInUse | PoolInUse
            | LimitReached | NameTaken | TooEarly => 409,
            LinkUsed | LinkExpired => 410,
            PreconditionFailed => 412,
            BodyTooLarge => 413,
            InvalidSettings | InvalidCsv | IdempotencyKeyReused => 422,
            UpgradeRequired => 426,
            AdmissionRequired | TooManyJoins | TooManyWrites | TooManyGuesses => 429,
            OriginUnreachable => 502,
            MissingSecret | Misconfigured | Overloaded | TooManyConnections | Unavailable
            | TokenReplaced => 503,
        }
    }
}

fn on_one_line(text: String) -> String {
    if text.contains('\n') { text.replace('\n', "\\n") } else { text }
}

impl Problem {
    pub fn faults(&self) -> impl Iterator<Item = &str> {
        self.detail.split('\n')
    }

    fn followed_by(self, next: Self) -> Self {
        let faults = Vec::from_iter(self.faults().chain(next.faults()).take(MAX_FAULTS));
        Self { code: self.code, detail: faults.join("\n") }
    }

    pub fn unknown_event() -> Self {
        Code::UnknownEvent.because("there is no event with that id")
    }

    pub fn unknown_board() -> Self {
        Code::UnknownBoard.because("there is no board with that id")
    }

    pub fn unknown_pool() -> Self {
        Code::UnknownPool.because("there is no pool with that id")
    }

    pub fn room_unreachable() -> Self {
        Code::Unavailable.because("the room cannot be reached")
    }

    pub fn no_such_route() -> Self {
        Code::NotFound.because("Anteroom has no such route")
    }

    pub fn admission_required() -> Self {
        Code::AdmissionRequired.because("this needs an admission token; join the queue for one")
    }

    pub fn code_required() -> Self {
        Code::CodeRequired.because("code: a new place needs an access code")
    }

    pub fn invalid_code() -> Self {
        Code::InvalidCode.because("code: is not one of this event's")
    }

    pub fn unknown_sweep() -> Self {
        Code::UnknownSweep.because("there is no sweep with that id")
    }

    pub fn link_expired() -> Self {
        Code::LinkExpired.because("the link has expired, or its place has")
    }

    pub fn session_ended() -> Self {
        Code::SessionEnded.because("the session has ended; join again")
    }
}
