//! Reads the forms that come to the gate: to find which event one is for, or to hold it through a wait.

use wasm_bindgen::JsValue;

use super::exchange::Edge;
use super::invocation::Invocation;
use crate::engine::base::failure::Failure;
use crate::engine::edge::form_body::{Encoding, FormReader, MAX_KEPT_BYTES};
use crate::engine::edge::held_form::HeldForm;
use crate::platform::body::{self, too_large};
use crate::platform::runtime::settled;

/// The parameters in the request's body, which can still be forwarded afterwards. `None` if they cannot be read.
pub async fn parameters(edge: &Edge, encoding: &Encoding) -> Option<String> {
    let Invocation { raw, body_share, .. } = &*edge.invocation;
    body::refuse_declared_excess(raw, MAX_KEPT_BYTES).ok()?;
    let (copy, mut bytes) = (web_sys::Request::clone(raw).ok()?.body(), Vec::new());
    let read = body::each_chunk(copy.clone(), Some(body_share), |chunk| {
        bytes.extend(chunk.to_vec());
        if bytes.len() > MAX_KEPT_BYTES {
            return Err(too_large(MAX_KEPT_BYTES).into());
        }
        // The runtime keeps it too, for the origin.
        Ok(body_share.hold(2 * bytes.len())?)
    })
    .await;
    if read.is_ok() {
        return encoding.parameters(&bytes);
    }
    // The copy would gather all that the origin reads from here on.
    let cancelling = settled::<JsValue>(Ok(copy?.cancel()));
    edge.invocation.spawn(async { drop(cancelling.await) });
    None
}

/// `None` if it is too large, or is no form that a page can hold.
pub async fn to_hold(edge: &Edge) -> Option<HeldForm> {
    let Invocation { raw, request, body_share, .. } = &*edge.invocation;
    let length = body::declared_length(raw)?;
    let encoding = Encoding::of(request).filter(|it| HeldForm::may_fit(it, length))?;
    let mut reader = FormReader::new(&encoding)?;
    let take = |chunk: &js_sys::Uint8Array| -> Result<(), Failure> {
        reader.push(&chunk.to_vec()).ok_or_else(|| too_large(MAX_KEPT_BYTES))?;
        Ok(body_share.hold(reader.kept_bytes())?)
    };
    let read = body::each_chunk(raw.body(), Some(body_share), take).await;
    if read.is_err() {
        body_share.give_back();
    }
    HeldForm::new(&encoding, read.ok().and_then(|()| reader.finish())?)
}
