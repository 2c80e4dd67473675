//! Access codes at the edge: checking a visitor's, the waiting page's box for one, and the routes for staff.

use std::rc::Rc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::identity::{claimant, claimant_cookie};
use crate::edge::admin::access::Caller;
use crate::edge::exchange::Edge;
use crate::edge::http::body::table_charset;
use crate::edge::http::locations::return_location;
use crate::edge::http::markers::{self, Marker};
use crate::edge::http::{Answer, Request};
use crate::edge::upstream::{CodeRequest, ReplyTo, Stub, ToCodeList, ToRoom};
use crate::engine::base::urls::encode;
use crate::engine::base::{Act, Address, Claimant, Code, Failure, Millis, Problem, Reference};
use crate::engine::codes::{Guesser, MAX_GENERATED};
use crate::engine::protocol::{
    AccessCode, CodeCheck, CodeUse, GoodCode, ListedCode, OPERATOR_TIMEOUT, TRANSFER_TIMEOUT,
};
use crate::engine::settings::{Event, MAX_COUNT};
use crate::host::CallKind;

/// Longer than any code, and short enough for a cookie.
const MAX_TYPED: usize = 100;

const MAX_FORM_BYTES: usize = 8 << 10;

/// Checks the code in the body of a join, or else the one that was typed into the waiting page.
///
/// A member may offer none, since they may have a place already, which only the Room knows.
pub async fn check(
    edge: &Edge,
    event: &Rc<Event>,
    in_body: Option<&str>,
    is_member: bool,
) -> Result<Option<GoodCode>, Failure> {
    let request = edge.request();
    if let Some(fault) = known_fault(request, event).filter(|_| in_body.is_none()) {
        return fault.refuse("code: has just been refused");
    }
    let typed = in_body.map(String::from).or_else(|| markers::typed_code(request, event));
    let code = match typed.filter(|typed| !typed.trim().is_empty()) {
        Some(typed) => AccessCode::new(&typed).map_err(|_| Problem::invalid_code())?,
        None if is_member => return Ok(None),
        None => return Err(Problem::code_required().into()),
    };
    let id = code.id();
    let from = request.address().map(Address::from);

    // The isolate counts wrong codes too, so that a flood from one address does not reach the list.
    let guesser = Guesser::of(from, &code);
    edge.isolate().guesses.borrow().check(guesser, edge.now())?;
    let uses = edge.room(event).check_code(CodeCheck(code, from)).await;
    if let Err(Code::InvalidCode | Code::CodeRevoked | Code::TooManyGuesses) =
        uses.as_ref().map_err(Failure::code)
    {
        edge.isolate().guesses.borrow_mut().note_wrong(guesser, edge.now());
    }
    let by_key = request.header("idempotency-key").map(|key| Claimant::of(&key));
    Ok(Some(GoodCode { id, uses: uses?, claimant: by_key.or_else(|| claimant(request, event)) }))
}

/// The route to which the waiting page sends a code. It keeps what was typed in a cookie, and sends the visitor back to
/// the gate, which joins them with it.
pub async fn take_form(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let request = edge.request();
    let wanted =
        return_location(&request.query("return").unwrap_or("/".into()), request.site(), event)?;
    let form = edge.text(MAX_FORM_BYTES).await?;
    let mut fields = form_urlencoded::parse(form.as_bytes());
    let (_, typed) = fields.find(|(name, _)| name == "code").unwrap_or_default();
    let typed = String::from_iter(typed.chars().filter(|c| !c.is_whitespace()).take(MAX_TYPED));
    let code = Marker::Code.set(request, event, &encode(&typed));
    Ok(Answer::redirect(wanted)
        .status(303)
        .cookies(claimant_cookie(edge, event)?)
        .cookies([code])
        .cookies(Marker::CodeFault.remove(request, event)))
}

/// Returns the cookies for a page that says why a join was refused. If its code was the cause, they forget the code, and
/// give the browser a name for its next try.
pub fn cookies_after_page(refusal: Code, edge: &Edge, event: &Event) -> Vec<String> {
    if !refusal.is_about_access_code() {
        return Vec::new();
    }
    let claimant = claimant_cookie(edge, event).ok().flatten();
    let forgotten =
        [Marker::Code, Marker::CodeFault].map(|marker| marker.remove(edge.request(), event));
    claimant.into_iter().chain(forgotten.into_iter().flatten()).collect()
}

/// Returns the same for a script's join. The waiting page's script joins with a solved challenge and no code of its own.
/// That page is about to reload, and has to show the box and the reason in place of another challenge.
pub fn cookies_after_join(
    refusal: Code,
    edge: &Edge,
    event: &Event,
    is_from_page: bool,
) -> Vec<String> {
    if is_from_page && refusal.is_about_access_code() {
        return vec![Marker::CodeFault.set(edge.request(), event, &refusal.name())];
    }
    cookies_after_page(refusal, edge, event)
}

fn known_fault(request: &Request, event: &Event) -> Option<Code> {
    let fault = serde_json::from_value(json!(Marker::CodeFault.value(request, &event.id)?)).ok();
    fault.filter(|fault: &Code| fault.is_about_access_code())
}

/// Imports a file, or generates as many codes as a JSON body asks for.
pub async fn add(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    #[derive(Deserialize)]
    struct Body {
        count: Option<u32>,
        uses: Option<u32>,
    }
    let event = &caller.latest_event(edge).await?;
    if let Some(charset) = table_charset(edge.request()) {
        let import = CodeRequest::Import { charset, act: caller.act("importCodes") };
        return transfer(edge, event, import, CallKind::Upload(edge.incoming().body())).await;
    }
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
    let total =
        call(edge, &*caller.event(edge).await?, CodeRequest::Count, OPERATOR_TIMEOUT).await?;
    Ok(Answer::json(&json!({ "total": total })))
}

pub async fn look_up(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    describe(edge, caller, CodeRequest::LookUp, |code, reply| ToRoom::CodeUse(code.id(), reply))
        .await
}

/// Gives a code one of its uses back, for a fan whose visit ended before they had bought.
pub async fn refund(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let refund = |code: &AccessCode, reply| {
        let act = Act { target: Some(code.as_str().into()), ..caller.act("refundCode") };
        ToRoom::RefundCode(code.id(), act, reply)
    };
    describe(edge, caller, CodeRequest::LookUp, refund).await
}

pub async fn revoke(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    let revoke = |code: AccessCode, reply| {
        let act = Act { target: Some(code.as_str().into()), ..caller.act("revokeCode") };
        CodeRequest::Revoke(code, act, reply)
    };
    describe(edge, caller, revoke, |code, reply| ToRoom::CodeUse(code.id(), reply)).await
}

/// Asks the list about the code in the body, and the Room about its uses. A code is a secret, so it is not in the URL.
async fn describe(
    edge: &Edge,
    caller: &Caller,
    to_list: impl FnOnce(AccessCode, ReplyTo<ListedCode>) -> CodeRequest,
    to_room: impl FnOnce(&AccessCode, ReplyTo<CodeUse>) -> ToRoom,
) -> Result<Answer, Failure> {
    #[derive(Deserialize)]
    struct Body {
        code: String,
    }
    let event = &caller.event(edge).await?;
    let Body { code } = edge.fields().await?;
    let code = AccessCode::new(&code)
        .map_err(|fault| Code::InvalidRequest.because(format!("code: {fault}")))?;
    let ListedCode { code: as_listed, uses } =
        call(edge, event, |reply| to_list(code.clone(), reply), OPERATOR_TIMEOUT).await?;
    let CodeUse { used, numbers } = edge.room(event).call(|reply| to_room(&code, reply)).await?;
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
