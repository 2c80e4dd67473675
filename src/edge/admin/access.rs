//! Whose token or sign-in a request to the admin API carries, and what they may do and see.

use std::collections::BTreeSet;
use std::rc::Rc;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::single_sign_on::signed_in_person;
use crate::edge::exchange::Edge;
use crate::engine::base::{
    Act, Code, EventId, Failure, ORIGIN, Problem, Secret, SecretDigest, Subject, Version,
};
use crate::engine::credentials::bearer_token;
use crate::engine::protocol::MAX_SNAPSHOT_AGE;
use crate::engine::settings::{
    ADMIN_TOKEN, BoardListing, Catalog, Event, Grant, PoolListing, READ_TOKEN, Role, SecretSection,
    Team, staff_address, without_path,
};

/// Who may use a staff route.
#[derive(Clone, Copy, Debug)]
pub struct Permit {
    /// The least role that may.
    pub role: Role,
    /// Whether the `originAccess` secret of the event, the board or the pool in the path may too.
    pub or_origin: bool,
    /// Whether a token that is limited to some events is refused.
    pub for_all_events: bool,
    /// Whether the route heeds `dryRun`. Any other refuses a change with it, which must not be carried out.
    pub has_dry_run: bool,
}

/// The parameters in a path. Those that it lacks are `""`.
#[derive(Clone, Copy)]
pub struct Parameters<'a> {
    pub event: &'a str,
    pub board: &'a str,
    pub pool: &'a str,
    pub name: &'a str,
}

/// Someone who may use the route that they have called, and what its path names.
pub struct Caller {
    access: Access,
    /// The path's parameters. Those that it lacks are `""`.
    pub event_id: String,
    pub board_id: String,
    pub pool_id: String,
    name: String,
}

enum Access {
    AdminToken,
    ReadToken,
    Named(Grant),
    /// Someone who has signed in through Cloudflare Access.
    Person(Grant),
    /// The `originAccess` secret of the event, the board or the pool in the path.
    Origin,
}

impl Caller {
    /// Finds whose token the request carries, and refuses it unless `permit` lets it use the route.
    pub async fn sign_in(
        edge: &Edge,
        permit: Permit,
        path: Parameters<'_>,
    ) -> Result<Self, Failure> {
        let Parameters { event, board, pool, name } = path;
        let [event_id, board_id, pool_id, name] = [event, board, pool, name].map(String::from);
        let access = Access::of(edge, path).await?;
        let caller = Self { access, event_id, board_id, pool_id, name };
        caller.require_role(permit.role, permit.or_origin)?;
        if permit.for_all_events {
            caller.require_all_events()?;
        } else if !event.is_empty() {
            caller.require_event(event)?;
        }
        if !permit.has_dry_run && edge.request().is_write() {
            refuse_dry_run(edge)?;
        }
        Ok(caller)
    }

    /// Returns the event in the path.
    pub async fn event(&self, edge: &Edge) -> Result<Rc<Event>, Failure> {
        edge.catalog().find(|catalog| catalog.event(&self.event_id)).await
    }

    /// Returns it as the Directory has it now.
    pub async fn latest_event(&self, edge: &Edge) -> Result<Rc<Event>, Failure> {
        Ok(edge.catalog().latest().await?.event(&self.event_id)?.clone())
    }

    /// The path's `{name}` as it was sent, with its escapes.
    pub fn raw_name(&self) -> &str {
        &self.name
    }

    pub fn decoded_name(&self) -> String {
        percent_decode_str(&self.name).decode_utf8_lossy().into()
    }

    /// Returns the member whom the path names, if it can be one.
    pub fn member(&self) -> Option<Subject> {
        Subject::new(&percent_decode_str(&self.name).decode_utf8().ok()?)
    }

    /// The caller's name in the audit log.
    pub fn actor(&self) -> String {
        match &self.access {
            Access::AdminToken => ADMIN_TOKEN.into(),
            Access::ReadToken => READ_TOKEN.into(),
            Access::Named(grant) | Access::Person(grant) => grant.name.clone(),
            Access::Origin => ORIGIN.into(),
        }
    }

    /// Returns what the audit log is to say of an action on this route.
    pub fn act(&self, action: &str) -> Act {
        Act {
            actor: self.actor(),
            action: action.into(),
            event: self.event_id.parse().ok(),
            board: self.board_id.parse().ok(),
            pool: None,
            target: Some(self.decoded_name()).filter(|name| !name.is_empty()),
        }
    }

    /// What the caller's named token or sign-in allows, if they have one.
    pub fn grant(&self) -> Option<&Grant> {
        if let Access::Named(grant) | Access::Person(grant) = &self.access {
            Some(grant)
        } else {
            None
        }
    }

    pub fn has_signed_in_through_access(&self) -> bool {
        matches!(self.access, Access::Person(_))
    }

    /// What a refusal calls whatever has let the caller in.
    fn credential(&self) -> &'static str {
        if self.has_signed_in_through_access() { "your role" } else { "this token" }
    }

    /// An origin has no role.
    pub fn role(&self) -> Option<Role> {
        match &self.access {
            Access::AdminToken => Some(Role::Admin),
            Access::ReadToken => Some(Role::Reader),
            Access::Named(grant) | Access::Person(grant) => Some(grant.role),
            Access::Origin => None,
        }
    }

    /// The events to which the caller is limited, if they are.
    pub fn own_events(&self) -> Option<&BTreeSet<EventId>> {
        self.grant()?.events.as_ref()
    }

    pub fn covers(&self, event: &str) -> bool {
        self.own_events().is_none_or(|own| own.contains(event))
    }

    pub fn require_event(&self, event: &str) -> Result<(), Problem> {
        if self.covers(event) { Ok(()) } else { self.require_all_events() }
    }

    pub fn require_all_events(&self) -> Result<(), Problem> {
        let Some(own) = self.own_events() else { return Ok(()) };
        let own = Vec::from_iter(own.iter().map(EventId::as_str)).join(", ");
        Code::Forbidden.refuse(format!("{} is only for these events: {own}", self.credential()))
    }

    pub fn require_role(&self, least: Role, or_origin: bool) -> Result<(), Problem> {
        let allowed = match self.role() {
            None => return if or_origin { Ok(()) } else { Err(origin_only()) },
            Some(role) if role >= least => return Ok(()),
            Some(Role::Reader) => "may only read",
            Some(Role::Support) => {
                "may only read, look visitors and codes up, end sessions, issue passes and revoke codes"
            }
            Some(_) => "may not manage tokens or staff, or erase a member; only an admin may",
        };
        Code::Forbidden.refuse(format!("{} {allowed}", self.credential()))
    }

    /// A webhook's URL may hold a key, so only those who could change it see it.
    pub fn sees_webhook_urls(&self) -> bool {
        self.role() >= Some(Role::Operator)
    }

    /// Cuts settings down to what the caller may read. An origin sees only what it can set.
    pub fn may_see(&self, mut settings: Value) -> Value {
        if let (Access::Origin, Some(fields)) = (&self.access, settings.as_object_mut()) {
            fields.retain(|name, _| matches!(name.as_str(), "id" | "stock"));
        }
        if let Some(url) =
            settings.pointer_mut("/webhook/url").filter(|_| !self.sees_webhook_urls())
        {
            *url = without_path(url);
        }
        settings
    }
}

impl Access {
    /// A token is first looked for in the edge's copy of the catalog, so that wrong ones cannot load the Directory.
    async fn of(edge: &Edge, path: Parameters<'_>) -> Result<Self, Failure> {
        let secrets = edge.secrets()?;
        let header = edge.request().header("authorization");
        // A script behind Access sends both, and then its token says who it is.
        if header.is_none()
            && let Some(email) = signed_in_person(edge).await?
        {
            return Ok(Self::Person(role_of(edge, &email).await?));
        }
        let token = bearer_token(header.as_deref())?;
        if secrets.admin.matches(token) {
            return Ok(Self::AdminToken);
        }
        if secrets.reader.as_ref().is_some_and(|reader| reader.matches(token)) {
            return Ok(Self::ReadToken);
        }
        let catalog = match Team::version_in(token) {
            Some(made_at) => catalog_for_named_token(edge, token, made_at).await?,
            None => edge.catalog().recent().await?,
        };
        if let Some(grant) = catalog.team().grant_for(token) {
            return match grant.expires_at.filter(|time| time.0 <= edge.now()) {
                Some(time) => Code::Unauthorized.refuse(format!("the token expired at {time}")),
                None => Ok(Self::Named(grant.clone())),
            };
        }

        // An origin's secret is recognised on every route, and is of use only on its own.
        let is_token = |secret: &Secret| SecretDigest::new(&secret.0).matches(token);
        let opens = |access: &Option<SecretSection>| access.iter().any(|own| is_token(&own.secret));
        let of_event = |event: &Rc<Event>| opens(&event.settings.origin_access);
        let of_board = |board: &Rc<BoardListing>| opens(&board.settings.origin_access);
        let of_pool = |pool: &Rc<PoolListing>| opens(&pool.settings.origin_access);
        if catalog.event(path.event).is_ok_and(of_event)
            || catalog.board(path.board).is_ok_and(of_board)
            || catalog.pool(path.pool).is_ok_and(of_pool)
        {
            Ok(Self::Origin)
        } else if catalog.events().any(of_event)
            || catalog.boards().any(of_board)
            || catalog.pools().any(of_pool)
        {
            Err(origin_only().into())
        } else {
            Code::Unauthorized.refuse("the bearer token is wrong")
        }
    }
}

/// Returns the role of someone whom Access has signed in. They may have been given it a moment ago, or have just lost it.
async fn role_of(edge: &Edge, email: &str) -> Result<Grant, Failure> {
    let address = staff_address(email).unwrap_or_default();
    let began = edge.now();
    let mut catalog = edge.catalog().usable().await?;
    if !edge.catalog().is_confirmed(began) || !catalog.team().staff().contains_key(&address) {
        catalog = edge.catalog().latest().await?;
    }
    let Some(grant) = catalog.team().staff().get(&address) else {
        return Code::Forbidden.refuse(format!("{email} has no role here; ask an admin for one"));
    };
    match grant.expires_at.filter(|time| time.0 <= edge.now()) {
        Some(time) => Code::Forbidden.refuse(format!("the role of {email} expired at {time}")),
        None => Ok(grant.clone()),
    }
}

/// Returns a catalog that is new enough to list a named token, and to show whether it has been revoked.
async fn catalog_for_named_token(
    edge: &Edge,
    token: &str,
    made_at: Version,
) -> Result<Rc<Catalog>, Failure> {
    let began = edge.now();
    // A token that is newer than the copy was made a moment ago, through another isolate.
    if edge.catalog().usable().await?.version < made_at {
        edge.host().sleep(MAX_SNAPSHOT_AGE).await;
    }
    let catalog = edge.catalog().usable().await?;
    let may_be_revoked =
        !edge.catalog().is_confirmed(began) && catalog.team().grant_for(token).is_some();
    if may_be_revoked { edge.catalog().latest().await } else { Ok(catalog) }
}

/// Refuses a dry run of a change that has none, since it must not be carried out.
pub fn refuse_dry_run(edge: &Edge) -> Result<(), Problem> {
    if edge.request().is_dry_run()? {
        return Code::InvalidRequest.refuse("dryRun: this request has none, so nothing was done");
    }
    Ok(())
}

fn origin_only() -> Problem {
    Code::Forbidden.because(
        "this token may only admit, release, hold, read stats and set stock, in its own event; \
         or read stats and set stock, in its own pool; \
         or read stats and read and write scores, on its own board",
    )
}
