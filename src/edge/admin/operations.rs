//! What staff and origins do to a running event: admit, hold and release, deal with members, visitors and networks, and
//! look after its webhook.

use serde::Deserialize;
use serde_json::{Value, json};

use super::access::Caller;
use crate::edge::exchange::Edge;
use crate::edge::http::Answer;
use crate::edge::upstream::room::call_notifier;
use crate::edge::upstream::{NotifierRequest, ToRoom};
use crate::engine::base::{Act, Code, Failure, Problem, SessionId, json, seconds};
use crate::engine::protocol::{AdmitRequest, MemberAction, Operation, SweepAction};
use crate::engine::settings::{DURATION_SECONDS, MAX_COUNT, MAX_HOLD_SECONDS};

pub async fn stats(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    operate(edge, caller, Operation::Stats, None).await
}

pub async fn admit(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let request = admit_request(edge.json().await?)?;
    let idempotency_key = edge.request().idempotency_key()?;
    operate(edge, caller, Operation::Admit { request, idempotency_key }, Some("admit")).await
}

pub async fn release(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let SessionId { generation, place, .. } = session_in_path(caller)?;
    operate(edge, caller, Operation::Release(generation, place), Some("release")).await
}

pub async fn hold(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    #[derive(Deserialize)]
    struct Body {
        seconds: Option<u32>,
    }
    let session @ SessionId { generation, place, .. } = &session_in_path(caller)?;
    let Body { seconds: Some(count @ 1..=MAX_HOLD_SECONDS) } = edge.fields().await? else {
        return Code::InvalidRequest
            .refuse(format!("seconds: must be from 1 to {MAX_HOLD_SECONDS}"));
    };
    // Someone who came in without a session has none to lose, and their payment must not fail for that.
    if session.is_made_up() {
        return operate(edge, caller, Operation::Stats, None).await;
    }
    operate(edge, caller, Operation::Hold(*generation, *place, seconds(count)), Some("hold")).await
}

/// Has the Room carry an operation out, and answers with its stats. `action` is what the audit log calls that.
async fn operate(
    edge: &Edge,
    caller: &Caller,
    operation: Operation,
    action: Option<&str>,
) -> Result<Answer, Failure> {
    let room = edge.room(&caller.event(edge).await?);
    let is_read_only = operation.is_read_only();
    let message =
        |reply| ToRoom::Operate(operation, action.map(|action| caller.act(action)), reply);
    Ok(Answer::json(&room.operate(is_read_only, message, |report| &report.snapshot).await?.stats))
}

fn session_in_path(caller: &Caller) -> Result<SessionId, Problem> {
    let session = SessionId::try_from(caller.raw_name().to_owned())?;
    let foreign = || Code::UnknownSession.because("that `sid` is from another event");
    Some(session).filter(|session| session.event.as_str() == caller.event_id).ok_or_else(foreign)
}

pub fn admit_request(body: Value) -> Result<AdmitRequest, Problem> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Body {
        count: Option<u32>,
        available: Option<u32>,
        ttl_seconds: Option<u32>,
    }
    let refuse = |detail: String| Code::InvalidRequest.refuse(detail);
    let Body { count, available, ttl_seconds } = json::fields(body, Code::InvalidRequest)?;
    let longest = *DURATION_SECONDS.end();
    match (count, available, ttl_seconds) {
        (Some(count @ ..=MAX_COUNT), None, None) => Ok(AdmitRequest::Count(count)),
        (Some(_), None, None) => refuse(format!("count: must be at most {MAX_COUNT}")),
        (Some(_), None, Some(_)) => refuse("ttlSeconds: goes with `available`, not `count`".into()),
        (None, Some(count), _) if count > MAX_COUNT => {
            refuse(format!("available: must be at most {MAX_COUNT}"))
        }
        (None, Some(_), Some(ttl)) if !(1..=longest).contains(&ttl) => {
            refuse(format!("ttlSeconds: must be from 1 to {longest}"))
        }
        (None, Some(count), ttl) => Ok(AdmitRequest::Available { count, ttl: ttl.map(seconds) }),
        _ => refuse("send either `count` or `available`".into()),
    }
}

pub async fn member(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    manage(edge, caller, MemberAction::LookUp, None).await
}

pub async fn block(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    manage(edge, caller, MemberAction::Block, Some(caller.act("block"))).await
}

pub async fn unblock(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    manage(edge, caller, MemberAction::Unblock, Some(caller.act("unblock"))).await
}

async fn manage(
    edge: &Edge,
    caller: &Caller,
    action: MemberAction,
    act: Option<Act>,
) -> Result<Answer, Failure> {
    let unknown = || Code::UnknownSubject.because("that cannot be the `sub` of an invite");
    let member = caller.member().ok_or_else(unknown)?;
    let room = edge.room(&caller.event(edge).await?);
    let message = |reply| ToRoom::Manage(member, action, act, reply);
    let report = room.operate(action.is_read_only(), message, |report| &report.snapshot).await?;
    Ok(Answer::json(&report.member))
}

/// Looks a visitor up by the reference on their waiting page.
pub async fn visitor(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let room = edge.room(&caller.event(edge).await?);
    Ok(Answer::json(&room.call(|reply| ToRoom::LookUp(caller.decoded_name(), reply)).await?))
}

pub async fn networks(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    act_on_sweeps(edge, caller, SweepAction::List, None).await
}

pub async fn sweep(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    #[derive(Deserialize)]
    struct Body {
        network: String,
    }
    let network = edge.fields::<Body>().await?.network.parse()?;
    let action = if edge.request().is_dry_run()? { SweepAction::Try } else { SweepAction::Start };
    act_on_sweeps(edge, caller, action(network), Some(caller.act("sweep"))).await
}

pub async fn lift_sweep(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let id = caller.raw_name().parse().map_err(|_| Problem::unknown_sweep())?;
    let act = Act { target: None, ..caller.act("liftSweep") };
    act_on_sweeps(edge, caller, SweepAction::Lift(id), Some(act)).await
}

async fn act_on_sweeps(
    edge: &Edge,
    caller: &Caller,
    action: SweepAction,
    act: Option<Act>,
) -> Result<Answer, Failure> {
    let room = edge.room(&caller.event(edge).await?);
    let message = |reply| ToRoom::Sweep(action, act, reply);
    let (view, _) = room.operate(action.is_read_only(), message, |(_, snapshot)| snapshot).await?;
    Ok(Answer::json(&view))
}

pub async fn deliveries(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let event = &caller.event(edge).await?;
    Ok(Answer::json(&call_notifier(edge, event, NotifierRequest::List).await?))
}

pub async fn test_delivery(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let test = |reply| NotifierRequest::Test(caller.act("testDelivery"), reply);
    let id = call_notifier(edge, &*caller.event(edge).await?, test).await?;
    Ok(Answer::json(&json!({ "id": id })).status(202))
}

pub async fn resume_deliveries(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let resume = |reply| NotifierRequest::Resume(caller.act("resumeDeliveries"), reply);
    call_notifier(edge, &*caller.event(edge).await?, resume).await?;
    Ok(Answer::empty(204))
}

pub async fn retry_delivery(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let id = caller.raw_name();
    let retry = |reply| NotifierRequest::Retry(id.into(), caller.act("retryDelivery"), reply);
    call_notifier(edge, &*caller.event(edge).await?, retry).await?;
    Ok(Answer::json(&json!({ "id": id })).status(202))
}
