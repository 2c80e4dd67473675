//! The operator routes.

use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Edge;
use super::answer::Answer;
use super::reporting::log_change;
use crate::engine::base::ids::{EventId, SessionId};
use crate::engine::base::input;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::secret::SecretDigest;
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::credentials::bearer::check_bearer;
use crate::engine::edge::access::{Role, origin_role};
use crate::engine::edge::api::{self, Admin, Route};
use crate::engine::protocol::directory::{CatalogReply, ChangeReply, ToDirectory};
use crate::engine::protocol::notifier::ToNotifier;
use crate::engine::protocol::room::{MemberReport, Operation, Report, ToRoom};
use crate::engine::protocol::snapshot::Snapshot;
use crate::engine::settings::catalog::{Catalog, CatalogItem};
use crate::engine::settings::change::Change;
use crate::engine::settings::event::Event;
use crate::platform::rpc::Object;
use crate::platform::runtime::now;

/// Longer than the Directory waits for the three calls that a change may take.
pub const TIMEOUT: Millis = 10 * SECOND;

impl Edge {
    pub(super) async fn serve_admin(
        self: &Rc<Self>,
        action: Admin,
        route: &Route<'_>,
    ) -> Result<Answer, Problem> {
        let role = self.role(route).await?;
        role.permit(action)?;
        let known_id = || {
            route
                .event
                .parse::<EventId>()
                .map(CatalogItem::Event)
                .map_err(|_| Problem::unknown_event())
        };
        match action {
            Admin::List => {
                let events: Vec<_> =
                    self.latest_directory().await?.events().map(|event| event.view()).collect();
                Ok(Answer::json(&json!({ "events": events })))
            }
            Admin::Get => {
                Ok(Answer::json(&self.latest_directory().await?.event(route.event)?.view()))
            }
            Admin::Put => {
                self.change(
                    CatalogItem::Event(route.event.parse()?),
                    Change::Put(self.body().await?),
                )
                .await
            }
            Admin::Patch => {
                let patch = self.body().await?;
                role.permit_patch(&patch)?;
                self.change(known_id()?, Change::Patch(patch)).await
            }
            Admin::History => self.serve_history(route.event).await,
            Admin::Deliveries | Admin::TestDelivery | Admin::RetryDelivery => {
                let message = match action {
                    Admin::Deliveries => ToNotifier::List,
                    Admin::TestDelivery => ToNotifier::Test,
                    _ => ToNotifier::Retry(route.name.into()),
                };
                self.serve_deliveries(&*self.known_event(route.event).await?, message).await
            }
            Admin::Metrics => self.serve_metrics().await,
            Admin::Preview => self.serve_preview(route.event).await,
            Admin::Delete => self.change(known_id()?, Change::Delete).await,
            Admin::Reset => {
                let changed = self.change(known_id()?, Change::Reset).await?;
                Ok(self.operate(route.event, Operation::Stats).await.unwrap_or(changed))
            }
            Admin::Stats => self.operate(route.event, Operation::Stats).await,
            Admin::Admit => {
                let order = api::admit_order(self.body().await?)?;
                let idempotency_key = api::idempotency_key(self.request.header("idempotency-key"))?;
                self.operate(route.event, Operation::Admit { order, idempotency_key }).await
            }
            Admin::Release => {
                let session = session_in(route)?;
                self.operate(route.event, Operation::Release(session.generation, session.place))
                    .await
            }
            Admin::Hold => {
                let (session, duration) =
                    (session_in(route)?, api::hold_duration(self.body().await?)?);
                self.operate(
                    route.event,
                    Operation::Hold(session.generation, session.place, duration),
                )
                .await
            }
            Admin::Member(action) => {
                let subject = route.subject().ok_or_else(|| {
                    Code::UnknownSubject.because("that cannot be the `sub` of an invite")
                })?;
                let report: MemberReport = self
                    .call_room(route.event, ToRoom::Manage(subject, action), |it: &MemberReport| {
                        &it.snapshot
                    })
                    .await?;
                Ok(Answer::json(&report.member))
            }
        }
    }

    pub(super) async fn role(self: &Rc<Self>, route: &Route<'_>) -> Result<Role, Problem> {
        let (secrets, header) = (self.isolate.secrets()?, self.request.header("authorization"));
        let Err(refusal) = check_bearer(&secrets.admin, header.as_deref()) else {
            return Ok(Role::Admin);
        };
        let is = |token: &SecretDigest| check_bearer(token, header.as_deref()).is_ok();
        if secrets.reader.as_ref().is_some_and(is) {
            return Ok(Role::Reader);
        }
        origin_role(&*self.directory().await?, route, header.as_deref()).unwrap_or(Err(refusal))
    }

    /// An event that was made a moment ago may be missing from this isolate's copy.
    pub(super) async fn known_event(self: &Rc<Self>, id: &str) -> Result<Rc<Event>, Problem> {
        match self.directory().await?.event(id) {
            Ok(event) => Ok(event.clone()),
            Err(_) => self.latest_directory().await?.event(id).cloned(),
        }
    }

    pub(super) async fn body(&self) -> Result<Value, Problem> {
        input::object(&self.request.text().await?)
    }

    /// Operators read what they have just written, from whichever isolate.
    pub(super) async fn latest_directory(&self) -> Result<Rc<Catalog>, Problem> {
        let read = async |known| {
            Object::Directory
                .call::<CatalogReply>(&self.isolate.env, &ToDirectory::Read { known }, TIMEOUT)
                .await
        };
        self.isolate.directory.refresh(read).await?;
        self.isolate.directory.last()
    }

    /// Answers 202 if the change is stored and its object has yet to hear of it.
    pub(super) async fn change(
        self: &Rc<Self>,
        listed: CatalogItem,
        change: Change,
    ) -> Result<Answer, Problem> {
        let action = change.name();
        let (message, sent_at) = (ToDirectory::Change(listed.clone(), change), now());
        let ChangeReply { catalog: directory, in_force } =
            Object::Directory.call(&self.isolate.env, &message, TIMEOUT).await?;
        log_change(&listed, action);
        self.isolate.directory.remember(directory.clone(), sent_at);
        self.share("directory", directory.clone(), sent_at);
        Ok(match directory.view_of(&listed) {
            Some(view) => Answer::json(&view).status(if in_force { 200 } else { 202 }),
            None => Answer::empty(204),
        })
    }

    async fn operate(self: &Rc<Self>, id: &str, operation: Operation) -> Result<Answer, Problem> {
        let report =
            self.call_room(id, ToRoom::Operate(operation), |it: &Report| &it.snapshot).await?;
        Ok(Answer::json(&report.stats))
    }

    /// Keeps the reply's snapshot, so that the operator sees the effect at once.
    async fn call_room<T: DeserializeOwned>(
        self: &Rc<Self>,
        id: &str,
        message: ToRoom,
        snapshot_of: fn(&T) -> &Rc<Snapshot>,
    ) -> Result<T, Problem> {
        let (event, sent_at) = (self.known_event(id).await?, now());
        let report = Object::Room(&event.id).call(&self.isolate.env, &message, TIMEOUT).await?;
        self.isolate.line(&event).link.borrow_mut().remember(snapshot_of(&report).clone(), sent_at);
        Ok(report)
    }
}

fn session_in(route: &Route) -> Result<SessionId, Problem> {
    let session = SessionId::try_from(route.name.to_owned())?;
    if session.event.as_str() != route.event {
        return Err(Code::UnknownSession.because("that `sid` is from another event"));
    }
    Ok(session)
}
