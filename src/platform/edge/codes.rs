//! Access codes: checking a visitor's, the waiting page's form, and the operator routes.

use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::answer::Answer;
use super::exchange::Edge;
use crate::engine::base::audit::Act;
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::Address;
use crate::engine::base::problem::Code;
use crate::engine::base::time::Millis;
use crate::engine::codes::Guesser;
use crate::engine::edge::codes::{OfferedCode, keep_typed_code, named_code, order_for_codes, view};
use crate::engine::edge::input;
use crate::engine::edge::locations::return_location;
use crate::engine::edge::markers::{self, Marker};
use crate::engine::protocol::codes::{CodeTransfer, GoodCode, ToCodeList};
use crate::engine::protocol::room::ToRoom;
use crate::engine::protocol::timing::{OBJECT_TIMEOUT, OPERATOR_TIMEOUT, TRANSFER_TIMEOUT};
use crate::engine::settings::event::Event;
use crate::platform::rpc::{Object, Payload};
use crate::platform::runtime::{now, random_seed};

const MAX_FORM_BYTES: usize = 8 << 10;

/// The isolate counts wrong codes too, so that a flood from one address does not reach the list.
pub async fn check(
    edge: &Edge,
    event: &Event,
    OfferedCode { code, claimant }: OfferedCode,
) -> Result<GoodCode, Failure> {
    let (id, from, guesses) =
        (code.id(), edge.request().address().map(Address::from), &edge.isolate.guesses);
    let guesser = Guesser::of(from, &code);
    guesses.borrow().check(guesser, now())?;
    let answer = call(edge, event, ToCodeList::Check(code, from), None, OBJECT_TIMEOUT).await;
    if answer
        .as_ref()
        .is_err_and(|it| matches!(it.code(), Code::InvalidCode | Code::TooManyGuesses))
    {
        guesses.borrow_mut().note_wrong(guesser, now());
    }
    Ok(GoodCode { id, uses: answer?, claimant })
}

/// Keeps what was typed in a cookie, and sends the visitor back to the gate, which joins them with it.
pub async fn take_form(edge: &Edge, event: &Event) -> Result<Answer, Failure> {
    let request = edge.request();
    let wanted =
        return_location(&request.query("return").unwrap_or("/".into()), request.site(), event)?;
    let form = edge.invocation.text(MAX_FORM_BYTES).await?;
    let cookies =
        claimant_cookie(edge, event)?.into_iter().chain([keep_typed_code(request, event, &form)]);
    Ok(Answer::redirect(wanted).status(303).cookies(cookies))
}

/// The `Set-Cookie` value that gives a browser its name as a claimant, if it has none.
pub fn claimant_cookie(edge: &Edge, event: &Event) -> Result<Option<String>, Failure> {
    let new = || Ok(Marker::Claimant.set(edge.request(), event, &random_seed()?.hash()[..32]));
    markers::claimant(edge.request(), event).is_none().then(new).transpose()
}

/// The cookies for a join that has been refused: one to know the browser by, and no more of a code that will not do.
pub fn cookies_after(refusal: Code, edge: &Edge, event: &Event) -> Vec<String> {
    if !refusal.is_about_access_code() {
        return Vec::new();
    }
    let claimant = claimant_cookie(edge, event).ok().flatten();
    claimant.into_iter().chain(Marker::Code.remove(edge.request(), event)).collect()
}

/// Imports a file, or generates as many as a JSON body asks for.
pub async fn add(edge: &Edge, event: &Event, act: Act) -> Result<Answer, Failure> {
    let Some(charset) =
        edge.request().header("content-type").as_deref().and_then(input::table_charset)
    else {
        let (order, act) = (
            order_for_codes(edge.invocation.body().await?)?,
            Act { action: "generateCodes".into(), ..act },
        );
        return Ok(Answer::json(
            &call::<Value>(edge, event, order, Some(act), TRANSFER_TIMEOUT).await?,
        ));
    };
    let import = CodeTransfer::Import { made: event.made, charset, act };
    Ok(transfer(edge, event, import, Payload::Body(edge.invocation.raw.body()))
        .await?
        .header("content-type", "application/json"))
}

pub async fn export(edge: &Edge, event: &Event, act: Act) -> Result<Answer, Failure> {
    let file =
        transfer(edge, event, CodeTransfer::Export { made: event.made, act }, Payload::Nothing)
            .await?;
    Ok(file.csv_file(&format!("{}-codes", event.id)))
}

pub async fn count(edge: &Edge, event: &Event) -> Result<Answer, Failure> {
    Ok(Answer::json(&call::<Value>(edge, event, ToCodeList::Count, None, OPERATOR_TIMEOUT).await?))
}

/// Looks a code up. With an act, it revokes it first.
pub async fn look_up(
    edge: &Edge,
    event: &Rc<Event>,
    revocation: Option<Act>,
) -> Result<Answer, Failure> {
    let code = named_code(edge.invocation.body().await?)?;
    let (id, act) =
        (code.id(), revocation.map(|act| Act { target: Some(code.as_str().into()), ..act }));
    let message = if act.is_some() { ToCodeList::Revoke(code) } else { ToCodeList::LookUp(code) };
    let listed = call(edge, event, message, act, OPERATOR_TIMEOUT).await?;
    Ok(Answer::json(&view(event, listed, edge.room(event).call(&ToRoom::CodeUse(id), None).await?)))
}

async fn call<T: DeserializeOwned>(
    edge: &Edge,
    event: &Event,
    message: ToCodeList,
    act: Option<Act>,
    timeout: Millis,
) -> Result<T, Failure> {
    let message = ToRoom::CodeList(event.made, message);
    Object::CodeList(&event.id)
        .call_for(act.as_ref(), &edge.invocation.env, &message, timeout)
        .await
}

async fn transfer(
    edge: &Edge,
    event: &Event,
    transfer: CodeTransfer,
    payload: Payload,
) -> Result<Answer, Failure> {
    Object::CodeList(&event.id)
        .open(&edge.invocation.env, &transfer, payload, TRANSFER_TIMEOUT)
        .await
        .map(Answer::relayed)
}
