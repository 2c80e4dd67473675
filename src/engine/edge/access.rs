//! What each of the operator's credentials may do.

use std::rc::Rc;

use serde_json::Value;

use super::api::{Admin, BoardAdmin, Route};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::secret::{Secret, SecretDigest};
use crate::engine::credentials::bearer::check_bearer;
use crate::engine::protocol::room::MemberAction;
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::catalog::Catalog;
use crate::engine::settings::event::Event;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Admin,
    /// `READ_TOKEN`, for monitoring.
    Reader,
    /// The `originAccess` secret of the event or the board in the path.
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
            (Self::Reader, _) => Err(read_only()),
            (Self::Origin, _) => Err(origin_only()),
        }
    }

    pub fn permit_on_board(self, action: BoardAdmin) -> Result<(), Problem> {
        use BoardAdmin::*;
        match (self, action) {
            (Self::Admin, _)
            | (Self::Reader, List | Get | Stats | Export | Member)
            | (Self::Origin, Stats | Score | Member) => Ok(()),
            (Self::Reader, _) => Err(read_only()),
            (Self::Origin, _) => Err(origin_only()),
        }
    }

    pub fn permit_patch(self, patch: &Value) -> Result<(), Problem> {
        let is_stock_only =
            patch.as_object().is_some_and(|fields| fields.keys().all(|name| name == "stock"));
        if self == Self::Admin || is_stock_only { Ok(()) } else { Err(origin_only()) }
    }

    /// Cuts the answer to a change down to what this role may read. An origin sees only what it can set.
    pub fn may_see(self, mut settings: Value) -> Value {
        if let (Self::Origin, Some(fields)) = (self, settings.as_object_mut()) {
            fields.retain(|name, _| matches!(name.as_str(), "id" | "stock"));
        }
        settings
    }
}

fn read_only() -> Problem {
    Code::Forbidden.because("this token may only read")
}

/// Whose `originAccess` secret a token is. It is recognised everywhere, and of use only on `route`'s own.
pub fn origin_role(
    catalog: &Catalog,
    route: &Route,
    header: Option<&str>,
) -> Option<Result<Role, Problem>> {
    let is = |secret: Option<&Secret>| {
        secret.is_some_and(|it| check_bearer(&SecretDigest::new(&it.0), header).is_ok())
    };
    let of_event = |it: &Rc<Event>| is(it.settings.origin_access.as_ref().map(|it| &it.secret));
    let of_board =
        |it: &Rc<BoardListing>| is(it.settings.origin_access.as_ref().map(|it| &it.secret));
    if catalog.event(route.event).is_ok_and(of_event)
        || catalog.board(route.board).is_ok_and(of_board)
    {
        return Some(Ok(Role::Origin));
    }
    (catalog.events().any(of_event) || catalog.boards().any(of_board)).then(|| Err(origin_only()))
}

fn origin_only() -> Problem {
    Code::Forbidden.because(
        "this token may only admit, release, hold, read stats and set stock, in its own event; \
         or read stats and read and write scores, on its own board",
    )
}
