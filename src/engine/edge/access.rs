//! What each of the operator's credentials may do.

use serde_json::Value;

use super::api::Admin;
use crate::engine::message::MemberAction;
use crate::engine::problem::{Code, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Admin,
    /// `READ_TOKEN`, for monitoring.
    Reader,
    /// The `originAccess` secret of the event in the path.
    Origin,
}

impl Role {
    pub fn permit(self, action: Admin) -> Result<(), Problem> {
        use Admin::*;
        match (self, action) {
            (Self::Admin, _)
            | (
                Self::Reader,
                List | Get | Stats | History | Metrics | Deliveries | Member(MemberAction::LookUp),
            )
            | (Self::Origin, Stats | Admit | Release | Hold | Patch) => Ok(()),
            (Self::Reader, _) => Err(Code::Forbidden.because("this token may only read")),
            (Self::Origin, _) => Err(origin_only()),
        }
    }

    pub fn permit_patch(self, patch: &Value) -> Result<(), Problem> {
        let is_stock_only =
            patch.as_object().is_some_and(|fields| fields.keys().all(|name| name == "stock"));
        if self == Self::Admin || is_stock_only { Ok(()) } else { Err(origin_only()) }
    }
}

pub fn origin_only() -> Problem {
    Code::Forbidden.because(
        "this token may only admit, release, hold, read stats and set stock, in its own event",
    )
}
