//! The routes by which staff add an event's access codes, and deal with one of them.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::access::{Caller, refuse_dry_run};
use crate::edge::exchange::Edge;
use crate::edge::http::Answer;
use crate::edge::http::body::table_charset;
use crate::edge::upstream::{CodeRequest, ReplyTo, Stub, ToCodeList, ToRoom};
use crate::engine::base::{Act, Code, Failure, Millis, Problem, Reference};
use crate::engine::codes::MAX_GENERATED;
use crate::engine::protocol::{
    AccessCode, CodeId, CodeUse, FoundCode, ListedCode, OPERATOR_TIMEOUT, TRANSFER_TIMEOUT,
};
use crate::engine::settings::{Event, MAX_COUNT};
use crate::host::CallKind;

/// Imports a file, or generates as many codes as a JSON body asks for.
pub async fn add(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    #[derive(Deserialize)]
    struct Body {
        count: Option<u32>,
        uses: Option<u32>,
    }
    let event = &caller.latest_event(edge).await?;
    if let Some(charset) = table_charset(edge.request()) {
        let is_dry_run = edge.request().is_dry_run()?;
        let import = CodeRequest::Import { charset, is_dry_run, act: caller.act("importCodes") };
        return transfer(edge, event, import, CallKind::Upload(edge.incoming().body())).await;
    }
    refuse_dry_run(edge)?;
    let Body { count, uses } = edge.fields().await?;
    let fault = match (count, uses.unwrap_or(1)) {
        (Some(count @ 1..=MAX_GENERATED), uses @ 1..=MAX_COUNT) => {
            let act = caller.act("generateCodes");
            let request = |reply| CodeRequest::Generate { count, uses, act, reply };
            return Ok(Answer::json(&call(edge, event, request, TRANSFER_TIMEOUT).await?));
        }
        (Some(1..=MAX_GENERATED), _) => format!("uses: must be from 1 to {MAX_COUNT}"),
        _ => format!("count: must be from 1 to {MAX_GENERATED}; or send a file as text/csv"),
    };
    Code::InvalidRequest.refuse(fault)
}

pub async fn export(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let event = &caller.latest_event(edge).await?;
    let export = CodeRequest::Export(caller.act("exportCodes"));
    let file = transfer(edge, event, export, CallKind::Relayed).await?;
    Ok(file.saved_as_csv(&format!("{}-codes", event.id)))
}

pub async fn count(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    Ok(Answer::json(&json!({ "total": total(edge, &*caller.event(edge).await?).await? })))
}

pub async fn total(edge: &Edge, event: &Event) -> Result<usize, Failure> {
    call(edge, event, CodeRequest::Count, OPERATOR_TIMEOUT).await
}

pub async fn look_up(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let code = code_in_body(edge).await?;
    describe(edge, caller, |reply| CodeRequest::LookUp(code, reply), ToRoom::CodeUse).await
}

/// Gives a code one of its uses back, for a fan whose visit ended before they had bought.
pub async fn refund(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let code = code_in_body(edge).await?;
    let act = act_on(&code, caller, "refundCode");
    let refund = |id, reply| ToRoom::RefundCode(id, act, reply);
    describe(edge, caller, |reply| CodeRequest::LookUp(code, reply), refund).await
}

pub async fn revoke(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let code = code_in_body(edge).await?;
    let act = act_on(&code, caller, "revokeCode");
    describe(edge, caller, |reply| CodeRequest::SetUses(code, 0, act, reply), ToRoom::CodeUse).await
}

/// Undoes a revocation, by giving the code this many uses in all.
pub async fn restore(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    #[derive(Deserialize)]
    struct Body {
        code: String,
        uses: Option<u32>,
    }
    let Body { code, uses } = edge.fields().await?;
    let uses @ 1..=MAX_COUNT = uses.unwrap_or(1) else {
        return Code::InvalidRequest.refuse(format!("uses: must be from 1 to {MAX_COUNT}"));
    };
    let code = parse(&code)?;
    let act = act_on(&code, caller, "restoreCode");
    describe(edge, caller, |reply| CodeRequest::SetUses(code, uses, act, reply), ToRoom::CodeUse)
        .await
}

/// A code is a secret, so it is not in the URL.
async fn code_in_body(edge: &Edge) -> Result<AccessCode, Problem> {
    #[derive(Deserialize)]
    struct Body {
        code: String,
    }
    parse(&edge.fields::<Body>().await?.code)
}

fn parse(code: &str) -> Result<AccessCode, Problem> {
    AccessCode::new(code).map_err(|fault| Code::InvalidRequest.because(format!("code: {fault}")))
}

fn act_on(code: &AccessCode, caller: &Caller, action: &str) -> Act {
    Act { target: Some(code.as_str().into()), ..caller.act(action) }
}

/// Asks the list about a code, and then the Room about its uses.
async fn describe(
    edge: &Edge,
    caller: &Caller,
    to_list: impl FnOnce(ReplyTo<FoundCode>) -> CodeRequest,
    to_room: impl FnOnce(CodeId, ReplyTo<CodeUse>) -> ToRoom,
) -> Result<Answer, Failure> {
    let event = &caller.event(edge).await?;
    let FoundCode(id, ListedCode { code: as_listed, uses }) =
        call(edge, event, to_list, OPERATOR_TIMEOUT).await?;
    let CodeUse { used, numbers } = edge.room(event).call(|reply| to_room(id, reply)).await?;
    let references =
        Vec::from_iter(numbers.into_iter().map(|number| Reference::of(event.generation, number)));
    let view = json!({ "code": as_listed, "uses": uses, "used": used, "revoked": uses == 0, "references": references });
    Ok(Answer::json(&view))
}

async fn call<T: DeserializeOwned>(
    edge: &Edge,
    event: &Event,
    request: impl FnOnce(ReplyTo<T>) -> CodeRequest,
    timeout: Millis,
) -> Result<T, Failure> {
    let message =
        |reply| ToCodeList { event: event.id.clone(), made: event.made, request: request(reply) };
    Stub::code_list(&event.id).call(edge.host(), message, timeout).await
}

async fn transfer(
    edge: &Edge,
    event: &Event,
    request: CodeRequest,
    kind: CallKind,
) -> Result<Answer, Failure> {
    let message = ToCodeList { event: event.id.clone(), made: event.made, request };
    Stub::code_list(&event.id).relay(edge.host(), &message, kind, TRANSFER_TIMEOUT).await
}
