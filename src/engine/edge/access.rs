//! Whose credential a request to the admin API carries, and what that may do and see.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Value, json};

use super::api::{Admin, BoardAdmin, Route};
use crate::engine::base::audit::{Act, ORIGIN};
use crate::engine::base::ids::EventId;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::secret::{Secret, SecretDigest};
use crate::engine::base::time::Instant;
use crate::engine::protocol::room::MemberAction;
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::catalog::Catalog;
use crate::engine::settings::change::is_stock_only;
use crate::engine::settings::event::Event;
use crate::engine::settings::routes::Pattern;
use crate::engine::settings::team::{ADMIN_TOKEN, Grant, READ_TOKEN, Role};
use crate::engine::settings::webhook::without_path;

#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    AdminToken,
    ReadToken,
    Named(Grant),
    /// The `originAccess` secret of the event or the board in the path.
    Origin,
}

impl Access {
    /// Finds a token in the catalog. An origin's secret is recognised everywhere, and of use only on its own routes.
    pub fn in_catalog(
        catalog: &Catalog,
        route: &Route,
        token: &str,
        now: Instant,
    ) -> Result<Self, Problem> {
        if let Some(grant) = catalog.team().grant_for(token) {
            return match grant.expires_at.filter(|it| it.0 <= now) {
                Some(time) => {
                    Err(Code::Unauthorized.because(format!("the token expired at {time}")))
                }
                None => Ok(Self::Named(grant.clone())),
            };
        }
        let is = |secret: Option<&Secret>| {
            secret.is_some_and(|it| SecretDigest::new(&it.0).matches(token))
        };
        let of_event = |it: &Rc<Event>| is(it.settings.origin_access.as_ref().map(|it| &it.secret));
        let of_board =
            |it: &Rc<BoardListing>| is(it.settings.origin_access.as_ref().map(|it| &it.secret));
        if catalog.event(route.event).is_ok_and(of_event)
            || catalog.board(route.board).is_ok_and(of_board)
        {
            Ok(Self::Origin)
        } else if catalog.events().any(of_event) || catalog.boards().any(of_board) {
            Err(origin_only())
        } else {
            Err(Code::Unauthorized.because("the bearer token is wrong"))
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::AdminToken => ADMIN_TOKEN,
            Self::ReadToken => READ_TOKEN,
            Self::Named(grant) => &grant.name,
            Self::Origin => ORIGIN,
        }
    }

    /// The events to which it is limited, if it is.
    pub fn events(&self) -> Option<&BTreeSet<EventId>> {
        if let Self::Named(grant) = self { grant.events.as_ref() } else { None }
    }

    /// The routes that it was given besides those of its events.
    pub fn routes(&self) -> &[Pattern] {
        if let Self::Named(grant) = self { &grant.routes } else { &[] }
    }

    pub fn covers(&self, event: &str) -> bool {
        self.events().is_none_or(|own| own.contains(event))
    }

    /// Checks an action. `event` is the one in the path, or `""`.
    pub fn permit(&self, action: Admin, event: &str) -> Result<(), Problem> {
        use Admin::*;
        let least = match action {
            Me
            | List
            | Get
            | Stats
            | AllStats
            | History
            | Report
            | Metrics
            | Guard
            | Audit
            | Deliveries
            | CountCodes
            | Networks
            | Member(MemberAction::LookUp) => Role::Reader,
            LookUpVisitor | IssuePass | Release | LookUpCode | RevokeCode => Role::Support,
            Put | Patch | Delete | Reset | Preview | Admit | Hold | Member(_) | TestDelivery
            | RetryDelivery | AddCodes | ExportCodes | Sweep | LiftSweep | CheckRoutes => {
                Role::Operator
            }
            Tokens | CreateToken | RevokeToken => Role::Admin,
        };
        self.require(least, matches!(action, Stats | Admit | Release | Hold | Patch))?;
        match action {
            Guard => self.require_all(),
            _ if event.is_empty() => Ok(()),
            _ => self.require_event(event),
        }
    }

    pub fn permit_on_board(&self, action: BoardAdmin) -> Result<(), Problem> {
        use BoardAdmin::*;
        let least = match action {
            List | Get | Stats | Export | Member => Role::Reader,
            Put | Patch | Delete | Score | Remove => Role::Operator,
        };
        self.require(least, matches!(action, Stats | Score | Member))?;
        self.require_all()
    }

    pub fn permit_patch(&self, patch: &Value) -> Result<(), Problem> {
        self.require(Role::Operator, is_stock_only(patch))
    }

    pub fn require_event(&self, event: &str) -> Result<(), Problem> {
        if self.covers(event) { Ok(()) } else { self.require_all() }
    }

    pub fn require_all(&self) -> Result<(), Problem> {
        let Some(own) = self.events() else { return Ok(()) };
        let own: Vec<_> = own.iter().map(EventId::as_str).collect();
        Err(Code::Forbidden
            .because(format!("this token is only for these events: {}", own.join(", "))))
    }

    /// A webhook's URL may hold a key.
    pub fn sees_webhook_urls(&self) -> bool {
        self.role() >= Some(Role::Operator)
    }

    /// Cuts settings down to what it may read. An origin sees only what it can set.
    pub fn may_see(&self, mut settings: Value) -> Value {
        if let (Self::Origin, Some(fields)) = (self, settings.as_object_mut()) {
            fields.retain(|name, _| matches!(name.as_str(), "id" | "stock"));
        }
        if let Some(url) =
            settings.pointer_mut("/webhook/url").filter(|_| !self.sees_webhook_urls())
        {
            *url = without_path(url);
        }
        settings
    }

    /// What the audit log is to say of an action on `route`.
    pub fn act(&self, action: &str, route: &Route) -> Act {
        Act {
            actor: self.name().into(),
            action: action.into(),
            event: route.event.parse().ok(),
            board: route.board.parse().ok(),
            target: Some(route.decoded_name()).filter(|name| !name.is_empty()),
        }
    }

    /// As `GET /admin/me` shows it.
    pub fn view(&self) -> Value {
        match self {
            Self::Named(grant) => json!(grant),
            _ => json!({ "name": self.name(), "role": self.role() }),
        }
    }

    fn role(&self) -> Option<Role> {
        match self {
            Self::AdminToken => Some(Role::Admin),
            Self::ReadToken => Some(Role::Reader),
            Self::Named(grant) => Some(grant.role),
            Self::Origin => None,
        }
    }

    fn require(&self, least: Role, origin_may: bool) -> Result<(), Problem> {
        let allowed = match self.role() {
            None => return if origin_may { Ok(()) } else { Err(origin_only()) },
            Some(role) if role >= least => return Ok(()),
            Some(Role::Reader) => "this token may only read",
            Some(Role::Support) => {
                "this token may only read, look visitors and codes up, end sessions, issue passes and revoke codes"
            }
            Some(_) => "only an admin may manage tokens",
        };
        Err(Code::Forbidden.because(allowed))
    }
}

fn origin_only() -> Problem {
    Code::Forbidden.because(
        "this token may only admit, release, hold, read stats and set stock, in its own event; \
         or read stats and read and write scores, on its own board",
    )
}
