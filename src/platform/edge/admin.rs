//! The operator routes of events.

use super::assets::THEME;
use serde_json::{Value, json};

use super::answer::Answer;
use super::exchange::Edge;
use super::monitoring;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::credentials::bearer::check_bearer;
use crate::engine::edge::access::{Role, origin_role};
use crate::engine::edge::api::{Admin, Route};
use crate::engine::edge::input;
use crate::engine::protocol::directory::ChangeReply;
use crate::engine::protocol::notifier::ToNotifier;
use crate::engine::protocol::room::{MemberReport, Operation, Report, ToRoom};
use crate::engine::settings::catalog::CatalogItem;
use crate::engine::settings::change::Change;
use crate::platform::log::OrLog;
use crate::platform::rpc::call_notifier;

pub async fn serve(edge: &Edge, action: Admin, route: &Route<'_>) -> Result<Answer, Failure> {
    let role = role(edge, route).await?;
    role.permit(action)?;
    let (catalogs, id) = (edge.catalogs(), route.event);
    let item = || id.parse().map(CatalogItem::Event).map_err(|_| Problem::unknown_event());
    let event = async || catalogs.find(|catalog| catalog.event(id)).await;
    let operate = async |operation| {
        let message = ToRoom::Operate(operation);
        let report =
            edge.room(&event().await?).operate(&message, |it: &Report| &it.snapshot).await?;
        Ok(Answer::json(&report.stats))
    };
    let notify = async |message, status| {
        let answer = call_notifier(&edge.invocation.env, &*event().await?, message).await?;
        Ok(Answer::json(&answer).status(status))
    };
    match action {
        Admin::List => {
            let events: Vec<_> = catalogs.latest().await?.events().map(|it| it.view()).collect();
            Ok(Answer::json(&json!({ "events": events })))
        }
        Admin::Get => Ok(Answer::json(&catalogs.latest().await?.event(id)?.view())),
        Admin::Put => {
            change(
                edge,
                role,
                CatalogItem::Event(id.parse()?),
                Change::Put(settings_in_body(edge, role).await?),
            )
            .await
        }
        Admin::Patch => {
            let patch = settings_in_body(edge, role).await?;
            change(edge, role, item()?, Change::Patch(patch)).await
        }
        Admin::Delete => change(edge, role, item()?, Change::Delete).await,
        Admin::Reset => {
            let changed = change(edge, role, item()?, Change::Reset).await?;
            Ok(operate(Operation::Stats)
                .await
                .or_log("reading stats after a reset")
                .unwrap_or(changed))
        }
        Admin::Stats => operate(Operation::Stats).await,
        Admin::Admit => {
            let order = input::admit_order(edge.invocation.body().await?)?;
            let idempotency_key = input::idempotency_key(edge.request())?;
            operate(Operation::Admit { order, idempotency_key }).await
        }
        Admin::Release => {
            let session = route.session()?;
            operate(Operation::Release(session.generation, session.place)).await
        }
        Admin::Hold => {
            let session = route.session()?;
            let duration = input::hold_duration(edge.invocation.body().await?)?;
            operate(Operation::Hold(session.generation, session.place, duration)).await
        }
        Admin::Member(action) => {
            let unknown = || Code::UnknownSubject.because("that cannot be the `sub` of an invite");
            let message = ToRoom::Manage(route.subject().ok_or_else(unknown)?, action);
            let report = edge
                .room(&event().await?)
                .operate(&message, |it: &MemberReport| &it.snapshot)
                .await?;
            Ok(Answer::json(&report.member))
        }
        Admin::Deliveries => notify(ToNotifier::List, 200).await,
        Admin::TestDelivery => notify(ToNotifier::Test, 202).await,
        Admin::RetryDelivery => notify(ToNotifier::Retry(route.name.into()), 202).await,
        Admin::History => monitoring::history(edge, id).await,
        Admin::Metrics => monitoring::metrics(edge).await,
        Admin::Preview => monitoring::preview(edge, &*event().await?).await,
    }
}

/// Finds whose credential the request carries.
pub async fn role(edge: &Edge, route: &Route<'_>) -> Result<Role, Problem> {
    let (secrets, header) = (edge.isolate.secrets()?, edge.request().header("authorization"));
    let Err(refusal) = check_bearer(&secrets.admin, header.as_deref()) else {
        return Ok(Role::Admin);
    };
    if secrets.reader.as_ref().is_some_and(|it| check_bearer(it, header.as_deref()).is_ok()) {
        return Ok(Role::Reader);
    }
    origin_role(&*edge.catalogs().recent().await?, route, header.as_deref()).unwrap_or(Err(refusal))
}

/// Changes an event or a board. Answers 202 if the change is stored and its object has yet to hear of it.
pub async fn change(
    edge: &Edge,
    role: Role,
    item: CatalogItem,
    change: Change,
) -> Result<Answer, Failure> {
    let ChangeReply { catalog, in_force } = edge.catalogs().change(&item, change).await?;
    Ok(match catalog.view_of(&item) {
        Some(view) => Answer::json(&role.may_see(view)).status(if in_force { 200 } else { 202 }),
        None => Answer::empty(204),
    })
}

/// Reads settings, or a patch of them, and makes the checks that the Directory cannot.
async fn settings_in_body(edge: &Edge, role: Role) -> Result<Value, Failure> {
    let body = edge.invocation.body().await?;
    role.permit_patch(&body)?;
    THEME.with(|theme| theme.check_template(&body))?;
    Ok(body)
}
