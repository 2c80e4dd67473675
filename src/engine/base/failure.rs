//! Why something could not be done: it was refused, or storage or a call failed.
//!
//! Only a refusal is meant for whoever asked. The others keep their cause for the log.

use super::problem::{Code, Problem};
use super::storage::table::StorageError;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Problem),
    #[error(transparent)]
    Storage(#[from] StorageError),
    #[error(transparent)]
    Call(#[from] CallError),
    /// An exception from the runtime that no caller can do anything about.
    #[error("the runtime failed: {0}")]
    Runtime(String),
}

/// A call to an object that brought no usable answer. The object may or may not have acted on it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error("the {object} did not answer in time")]
    TimedOut { object: &'static str },
    #[error("the {object} cannot be reached")]
    Unreachable { object: &'static str, cause: String },
    #[error("the {object} gave an answer that cannot be read")]
    BadAnswer { object: &'static str, cause: String },
}

impl Failure {
    pub fn code(&self) -> Code {
        match self {
            Self::Refused(problem) => problem.code,
            Self::Storage(StorageError::NewerSchema(_)) => Code::Misconfigured,
            Self::Storage(_) | Self::Call(_) | Self::Runtime(_) => Code::Unavailable,
        }
    }

    /// What to tell whoever asked. It leaves out [`Self::cause`].
    pub fn to_problem(&self) -> Problem {
        match self {
            Self::Refused(problem) => problem.clone(),
            _ => self.code().because(self.to_string()),
        }
    }

    /// What the runtime or the parser said of a failed call.
    pub fn cause(&self) -> Option<&str> {
        match self {
            Self::Call(
                CallError::Unreachable { cause, .. } | CallError::BadAnswer { cause, .. },
            ) => Some(cause),
            _ => None,
        }
    }
}
