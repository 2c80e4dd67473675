//! Access codes at the edge: checking a visitor's, and the waiting page's box for one.

use std::rc::Rc;

use serde_json::json;

use super::identity::{claimant, claimant_cookie};
use crate::edge::exchange::Edge;
use crate::edge::http::locations::return_location;
use crate::edge::http::markers::{self, Marker};
use crate::edge::http::{Answer, Request};
use crate::engine::base::urls::encode;
use crate::engine::base::{Address, Claimant, Code, Failure, Problem};
use crate::engine::codes::Guesser;
use crate::engine::protocol::{AccessCode, CodeCheck, GoodCode};
use crate::engine::settings::Event;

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
    let from = request.address().map(Address::from);

    // The isolate counts wrong codes too, so that a flood from one address does not reach the list.
    let guesser = Guesser::of(from, &code);
    edge.isolate().guesses.borrow().check(guesser, edge.now())?;
    let verdict = edge.room(event).check_code(CodeCheck(code, from)).await;
    if let Err(Code::InvalidCode | Code::CodeRevoked | Code::TooManyGuesses) =
        verdict.as_ref().map_err(Failure::code)
    {
        edge.isolate().guesses.borrow_mut().note_wrong(guesser, edge.now());
    }
    let (id, uses) = verdict?;
    let by_key = request.header("idempotency-key").map(|key| Claimant::of(&key));
    Ok(Some(GoodCode { id, uses, claimant: by_key.or_else(|| claimant(request, event)) }))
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
