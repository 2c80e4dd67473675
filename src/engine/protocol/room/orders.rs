//! What the gate and the Room tell each other of a session's forms, so that no order is placed twice.

use serde::{Deserialize, Serialize};

use crate::engine::base::{MINUTE, Millis, SECOND};

/// A session's next form waits for the origin's answer to the last, but for no longer than this. It is as long as a
/// Worker runs on after its client has gone.
pub const LONGEST_FORM: Millis = 30 * SECOND;

/// For how long a buyer can reach their confirmation without queueing.
pub const CONFIRMATION_LIFE: Millis = 15 * MINUTE;

/// A longer URL would not fit in a cookie beside the others. Its order is remembered without it.
pub const MAX_CONFIRMATION_BYTES: usize = 1_000;

/// A random number for one request that carries a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FormId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum OrderStep {
    /// Only asks how things stand.
    Ask,
    /// The gate will send this form to the origin, if the answer is [`OrderState::Clear`].
    Send(FormId),
    /// The origin has answered that form, or has failed to.
    Answered(FormId),
    /// The origin has released the session. This is the URL that its answer led to, if it led anywhere.
    Released(Option<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum OrderState {
    /// The origin has none of the session's forms, and nothing has ended the session early.
    Clear,
    /// The origin is working on another of the session's forms, which may turn out to be its order.
    Busy,
    /// The origin's answer has released the session. This is the URL of its confirmation, if the Room knows of one.
    Ordered(Option<String>),
    /// The session was ended early in some other way. That may have been for an order too, as by the API.
    Ended,
}
