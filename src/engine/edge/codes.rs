//! The access code that a request offers, and what operators send and are told about codes.

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Value, json};

use super::markers::{self, Marker};
use super::request::Request;
use crate::engine::base::ids::Claimant;
use crate::engine::base::json;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::reference::Reference;
use crate::engine::base::urls::encode;
use crate::engine::codes::MAX_GENERATED;
use crate::engine::protocol::codes::{AccessCode, CodeUse, ListedCode, ToCodeList};
use crate::engine::settings::event::Event;
use crate::engine::settings::limits::MAX_COUNT;

/// Longer than any code, and short enough for a cookie.
const MAX_TYPED: usize = 100;

#[derive(Clone, Debug)]
pub struct OfferedCode {
    pub code: AccessCode,
    pub claimant: Option<Claimant>,
}

/// The code in the body of a join, or else the one that was typed into the waiting page.
pub fn offered_code(
    request: &Request,
    in_body: Option<&str>,
    event: &Event,
) -> Result<OfferedCode, Problem> {
    let in_cookie = || {
        Some(percent_decode_str(Marker::Code.value(request, &event.id)?).decode_utf8_lossy().into())
    };
    let typed: Option<String> = in_body.map(String::from).or_else(in_cookie);
    let typed = typed.filter(|it| !it.trim().is_empty()).ok_or_else(Problem::code_required)?;
    let by_key = request.header("idempotency-key").map(|key| Claimant::of(&key));
    let claimant = by_key.or_else(|| markers::claimant(request, event));
    Ok(OfferedCode {
        code: AccessCode::new(&typed).map_err(|_| Problem::invalid_code())?,
        claimant,
    })
}

/// The cookie that carries what the waiting page's form has sent to the join that follows.
pub fn keep_typed_code(request: &Request, event: &Event, form: &str) -> String {
    let typed = form_urlencoded::parse(form.as_bytes())
        .find(|(name, _)| name == "code")
        .unwrap_or_default()
        .1;
    let typed: String = typed.chars().filter(|it| !it.is_whitespace()).take(MAX_TYPED).collect();
    Marker::Code.set(request, event, &encode(&typed))
}

/// The code in an operator's request. It is a secret, so it does not go in a URL.
pub fn named_code(body: Value) -> Result<AccessCode, Problem> {
    #[derive(Deserialize)]
    struct Body {
        code: String,
    }
    let Body { code } = json::fields(body, Code::InvalidRequest)?;
    AccessCode::new(&code).map_err(|fault| Code::InvalidRequest.because(format!("code: {fault}")))
}

pub fn order_for_codes(body: Value) -> Result<ToCodeList, Problem> {
    #[derive(Deserialize)]
    struct Body {
        count: Option<u32>,
        uses: Option<u32>,
    }
    let Body { count, uses } = json::fields(body, Code::InvalidRequest)?;
    let fault = match (count, uses.unwrap_or(1)) {
        (Some(count @ 1..=MAX_GENERATED), uses @ 1..=MAX_COUNT) => {
            return Ok(ToCodeList::Generate { count, uses });
        }
        (Some(1..=MAX_GENERATED), _) => format!("uses: must be from 1 to {MAX_COUNT}"),
        _ => format!("count: must be from 1 to {MAX_GENERATED}; or send a file as text/csv"),
    };
    Err(Code::InvalidRequest.because(fault))
}

/// A code as the admin API shows it.
pub fn view(
    event: &Event,
    ListedCode { code, uses }: ListedCode,
    CodeUse { used, numbers }: CodeUse,
) -> Value {
    let references: Vec<_> =
        numbers.into_iter().map(|it| Reference::of(event.generation, it)).collect();
    json!({ "code": code, "uses": uses, "used": used, "revoked": uses == 0, "references": references })
}
