//! Everything that can be refused, and the HTTP status of each refusal.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error("{detail}")]
pub struct Problem {
    pub code: Code,
    /// Names the field or the cause. Never holds a secret, a ticket or a token.
    pub detail: String,
}

/// Programs match on these names, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    AmbiguousPath,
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
    NotFound,
    UnknownEvent,
    UnknownBoard,
    UnknownMember,
    UnknownSession,
    UnknownSubject,
    UnknownDelivery,
    MethodNotAllowed,
    NoWebhook,
    RoutesOverlap,
    WouldReorder,
    BoardEnded,
    BoardInUse,
    LimitReached,
    BodyTooLarge,
    InvalidSettings,
    InvalidCsv,
    IdempotencyKeyReused,
    UpgradeRequired,
    AdmissionRequired,
    TooManyJoins,
    TooManyWrites,
    OriginUnreachable,
    MissingSecret,
    Misconfigured,
    Overloaded,
    TooManyConnections,
    Unavailable,
}

impl Code {
    pub fn because(self, detail: impl Into<String>) -> Problem {
        Problem { code: self, detail: detail.into() }
    }

    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    /// The HTTP status. It also decides what a person is shown: the waiting page and the client module
    /// take a 403 or a 429 as a refusal to explain, and a 5xx as an outage to wait out.
    pub fn status(self) -> u16 {
        use Code::*;
        match self {
            InvalidRequest | AmbiguousPath => 400,
            InvalidTicket | InvalidToken | SessionEnded | Unauthorized => 401,
            Forbidden | OriginNotAllowed | InviteRequired | InvalidInvite | ExpiredInvite
            | Blocked | SessionLimit | ChallengeRequired | ChallengeFailed => 403,
            NotFound | UnknownEvent | UnknownBoard | UnknownMember | UnknownSession
            | UnknownSubject | UnknownDelivery => 404,
            MethodNotAllowed => 405,
            NoWebhook | RoutesOverlap | WouldReorder | BoardEnded | BoardInUse | LimitReached => {
                409
            }
            BodyTooLarge => 413,
            InvalidSettings | InvalidCsv | IdempotencyKeyReused => 422,
            UpgradeRequired => 426,
            AdmissionRequired | TooManyJoins | TooManyWrites => 429,
            OriginUnreachable => 502,
            MissingSecret | Misconfigured | Overloaded | TooManyConnections | Unavailable => 503,
        }
    }
}

impl Problem {
    pub fn unknown_event() -> Self {
        Code::UnknownEvent.because("there is no event with that id")
    }

    pub fn unknown_board() -> Self {
        Code::UnknownBoard.because("there is no board with that id")
    }

    pub fn room_unreachable() -> Self {
        Code::Unavailable.because("the room cannot be reached")
    }

    pub fn no_such_route() -> Self {
        Code::NotFound.because("Anteroom has no such route")
    }

    pub fn session_ended() -> Self {
        Code::SessionEnded.because("the session has ended; join again")
    }
}
