//! The operator routes of events, and those that are about the whole deployment.

use serde_json::{Value, json};

use super::answer::Answer;
use super::assets::PAGES;
use super::exchange::Edge;
use super::{codes, editing, links, monitoring, sign_in, team};
use crate::engine::base::audit::Act;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::edge::access::Access;
use crate::engine::edge::api::{Admin, Route};
use crate::engine::edge::guard_report::guard_report;
use crate::engine::edge::{admin_input, input};
use crate::engine::protocol::notifier::ToNotifier;
use crate::engine::protocol::room::{MemberAction, MemberReport, Operation, Report, ToRoom};
use crate::engine::protocol::sweeps::SweepAction;
use crate::engine::protocol::visitor_story::VisitorStory;
use crate::engine::settings::catalog::{CatalogItem, check_planned};
use crate::engine::settings::change::Change;
use crate::platform::log::OrLog;
use crate::platform::rpc::call_notifier;
use crate::platform::runtime::now;

pub async fn serve(edge: &Edge, action: Admin, route: &Route<'_>) -> Result<Answer, Failure> {
    let access = &sign_in::access(edge, route).await?;
    access.permit(action, route.event)?;
    if !action.has_dry_run() {
        admin_input::refuse_dry_run(edge.request())?;
    }
    let (catalogs, id) = (edge.catalogs(), route.event);
    let act = |action| access.act(action, route);
    let item = || id.parse().map(CatalogItem::Event).map_err(|_| Problem::unknown_event());
    let event = async || catalogs.find(|catalog| catalog.event(id)).await;
    let latest = async || Ok::<_, Failure>(catalogs.latest().await?.event(id)?.clone());
    let change = async |item, change| editing::change(edge, access, item, change).await;
    let operate = async |operation, act| {
        let (message, room) = (ToRoom::Operate(operation), edge.room(&event().await?));
        Ok(Answer::json(&room.operate(&message, act, |it: &Report| &it.snapshot).await?.stats))
    };
    let sweep = async |action, act| {
        let (message, room) = (ToRoom::Sweep(action), edge.room(&event().await?));
        Ok(Answer::json(
            &room.operate(&message, act, |(_, snapshot): &(Value, _)| snapshot).await?.0,
        ))
    };
    let notify = async |message, act: Option<_>| {
        let answer =
            call_notifier(&edge.invocation.env, &*event().await?, message, act.as_ref()).await?;
        Ok(Answer::json(&answer).status(if act.is_some() { 202 } else { 200 }))
    };
    match action {
        Admin::List => {
            let catalog = catalogs.latest().await?;
            let own = catalog.events().filter(|it| access.covers(it.id.as_str()));
            let events: Vec<_> = own.map(|it| access.may_see(it.view())).collect();
            Ok(Answer::json(&json!({ "events": events })))
        }
        Admin::Get => {
            let event = latest().await?;
            Ok(editing::settings(access, event.view(), Some(event.version)))
        }
        Admin::Put => {
            change(
                CatalogItem::Event(id.parse()?),
                Change::Put(settings_in_body(edge, access).await?),
            )
            .await
        }
        Admin::Patch => {
            let patch = settings_in_body(edge, access).await?;
            change(item()?, Change::Patch(patch)).await
        }
        Admin::Delete => change(item()?, Change::Delete).await,
        Admin::Reset => {
            let changed = change(item()?, Change::Reset).await?;
            Ok(operate(Operation::Stats, None)
                .await
                .or_log("reading stats after a reset")
                .unwrap_or(changed))
        }
        Admin::Stats => operate(Operation::Stats, None).await,
        Admin::Admit => {
            let order = admin_input::admit_order(edge.invocation.body().await?)?;
            let idempotency_key = input::idempotency_key(edge.request())?;
            operate(Operation::Admit { order, idempotency_key }, Some(act("admit"))).await
        }
        Admin::Release => {
            let session = route.session()?;
            operate(Operation::Release(session.generation, session.place), Some(act("release")))
                .await
        }
        Admin::Hold => {
            let session = route.session()?;
            let duration = admin_input::hold_duration(edge.invocation.body().await?)?;
            operate(Operation::Hold(session.generation, session.place, duration), Some(act("hold")))
                .await
        }
        Admin::Member(action) => {
            let unknown = || Code::UnknownSubject.because("that cannot be the `sub` of an invite");
            let message = ToRoom::Manage(route.subject().ok_or_else(unknown)?, action);
            let act = match action {
                MemberAction::LookUp => None,
                MemberAction::Block => Some(act("block")),
                MemberAction::Unblock => Some(act("unblock")),
            };
            let room = edge.room(&event().await?);
            Ok(Answer::json(
                &room.operate(&message, act, |it: &MemberReport| &it.snapshot).await?.member,
            ))
        }
        Admin::LookUpVisitor => {
            let message = ToRoom::LookUp(route.decoded_name());
            Ok(Answer::json(
                &edge.room(&event().await?).call::<VisitorStory>(&message, None).await?,
            ))
        }
        Admin::IssuePass => links::issue_pass(edge, &event().await?, act("pass")).await,
        Admin::AddCodes => codes::add(edge, &*latest().await?, act("importCodes")).await,
        Admin::ExportCodes => codes::export(edge, &*latest().await?, act("exportCodes")).await,
        Admin::CountCodes => codes::count(edge, &*event().await?).await,
        Admin::LookUpCode => codes::look_up(edge, &event().await?, None).await,
        Admin::RevokeCode => codes::look_up(edge, &event().await?, Some(act("revokeCode"))).await,
        Admin::Networks => sweep(SweepAction::List, None).await,
        Admin::Sweep => {
            let network = admin_input::network_to_sweep(edge.invocation.body().await?)?;
            let is_dry_run = admin_input::is_dry_run(edge.request())?;
            sweep(
                if is_dry_run { SweepAction::Try(network) } else { SweepAction::Start(network) },
                Some(act("sweep")),
            )
            .await
        }
        Admin::LiftSweep => {
            let sweep_id = route.name.parse().map_err(|_| Problem::unknown_sweep())?;
            sweep(SweepAction::Lift(sweep_id), Some(Act { target: None, ..act("liftSweep") })).await
        }
        Admin::Deliveries => notify(ToNotifier::List, None).await,
        Admin::TestDelivery => notify(ToNotifier::Test, Some(act("testDelivery"))).await,
        Admin::RetryDelivery => {
            notify(ToNotifier::Retry(route.name.into()), Some(act("retryDelivery"))).await
        }
        Admin::Guard => {
            Ok(Answer::json(&guard_report(&*catalogs.latest().await?, edge.request(), now())?))
        }
        Admin::CheckRoutes => {
            check_planned(&admin_input::planned_routes(edge.invocation.body().await?)?)?;
            Ok(Answer::empty(204))
        }
        Admin::History => monitoring::history(edge, access, id).await,
        Admin::Report => monitoring::report(edge, id).await,
        Admin::AllStats => monitoring::all_stats(edge, access).await,
        Admin::Metrics => monitoring::metrics(edge, access).await,
        Admin::Preview => monitoring::preview(edge, &*event().await?).await,
        Admin::Me => Ok(Answer::json(&access.view())),
        Admin::Tokens => Ok(Answer::json(&catalogs.latest().await?.team().view())),
        Admin::CreateToken => team::create_token(edge, access).await,
        Admin::RevokeToken => team::revoke_token(edge, access, route.decoded_name()).await,
        Admin::Audit => team::audit(edge, access).await,
    }
}

/// Reads settings, or a patch of them, and makes the checks that the Directory cannot.
async fn settings_in_body(edge: &Edge, access: &Access) -> Result<Value, Failure> {
    let body = edge.invocation.body().await?;
    access.permit_patch(&body)?;
    PAGES.with(|it| it.theme.check_template(&body))?;
    Ok(body)
}
