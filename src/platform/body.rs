//! Reads a request's body as it arrives, up to a limit.

use js_sys::{Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{
    ReadableStream, ReadableStreamDefaultReader, Request, TextDecodeOptions, TextDecoder,
    TextDecoderOptions,
};

use super::runtime::{constant, settled, within};
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::edge::body_budget::BodyShare;

/// How long a body that takes some of the budget may stall. A request runs on for 30 seconds after its client has
/// gone, so its share is always given back.
const PATIENCE: Millis = 20 * SECOND;

#[wasm_bindgen]
extern "C" {
    /// Unlike `web_sys`'s reader, it lets a failure be caught.
    type Unlockable;

    #[wasm_bindgen(method, catch, js_name = releaseLock)]
    fn release_lock(this: &Unlockable) -> Result<(), JsValue>;
}

pub fn declared_length(request: &Request) -> Option<u64> {
    request.headers().get("content-length").ok()??.parse().ok()
}

/// Decodes a body that anyone may have sent. It takes memory only for what has arrived.
pub async fn text(request: &Request, limit: usize, share: &BodyShare) -> Result<String, Failure> {
    refuse_declared_excess(request, limit)?;
    let (decoder, mut text) = (TextDecoder::new()?, String::new());
    each_chunk(request.body(), Some(share), |chunk| {
        append(&mut text, &decoder, chunk, limit)?;
        Ok(share.hold(text.len())?)
    })
    .await?;
    Ok(text + &decoder.decode()?)
}

/// Decodes an operator's file, in any charset. It also returns whether any of its bytes were not in that.
pub async fn file(
    request: &Request,
    charset: &str,
    limit: usize,
) -> Result<(String, bool), Failure> {
    let decoder = TextDecoder::new_with_label(charset).map_err(|_| {
        Code::InvalidRequest
            .because(format!("Content-Type: {charset:.40} is not a charset that browsers know"))
    })?;
    let fatal = TextDecoderOptions::new();
    fatal.set_fatal(true);
    let (strict, mut has_bad_bytes) =
        (TextDecoder::new_with_label_and_options(charset, &fatal)?, false);
    refuse_declared_excess(request, limit)?;
    let mut text = String::with_capacity(declared_length(request).unwrap_or(0) as usize);
    each_chunk(request.body(), None, |chunk| {
        has_bad_bytes = has_bad_bytes
            || strict.decode_with_js_u8_array_and_options(chunk, &more_follows()).is_err();
        append(&mut text, &decoder, chunk, limit)
    })
    .await?;
    Ok((text + &decoder.decode()?, has_bad_bytes || strict.decode().is_err()))
}

/// Hands each chunk to `take`, until that fails. Whatever is left of the body can then be read by others.
pub async fn each_chunk(
    body: Option<ReadableStream>,
    share: Option<&BodyShare>,
    mut take: impl FnMut(&Uint8Array) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let Some(body) = body else { return Ok(()) };
    let reader = ReadableStreamDefaultReader::new(&body)?;
    loop {
        let may_stall = !share.is_some_and(BodyShare::is_in_use);
        let Some(chunk) = next_chunk(reader.read(), may_stall).await? else { return Ok(()) };
        if let Err(failure) = take(&chunk) {
            reader.unchecked_ref::<Unlockable>().release_lock()?;
            return Err(failure);
        }
    }
}

async fn next_chunk(read: Promise, may_stall: bool) -> Result<Option<Uint8Array>, Failure> {
    let reading = settled::<JsValue>(Ok(read));
    let read = if may_stall { Some(reading.await) } else { within(PATIENCE, reading).await };
    let cut_short = || Code::InvalidRequest.because("the body was cut short");
    let read = read.and_then(Result::ok).ok_or_else(cut_short)?;
    Ok(Reflect::get(&read, &constant("value"))?.dyn_into().ok())
}

fn append(
    text: &mut String,
    decoder: &TextDecoder,
    chunk: &Uint8Array,
    limit: usize,
) -> Result<(), Failure> {
    let part = decoder.decode_with_js_u8_array_and_options(chunk, &more_follows())?;
    if text.len() + part.len() > limit {
        return Err(too_large(limit).into());
    }
    if text.capacity() < text.len() + part.len() {
        // Doubling a large file would not fit in memory.
        text.reserve_exact(part.len().max(text.len() / 8));
    }
    *text += &part;
    Ok(())
}

fn more_follows() -> TextDecodeOptions {
    let options = TextDecodeOptions::new();
    options.set_stream(true);
    options
}

pub fn refuse_declared_excess(request: &Request, limit: usize) -> Result<(), Problem> {
    if declared_length(request) > Some(limit as u64) { Err(too_large(limit)) } else { Ok(()) }
}

pub fn too_large(limit: usize) -> Problem {
    let (count, unit) = if limit >= 1 << 20 { (limit >> 20, "MiB") } else { (limit >> 10, "KiB") };
    Code::BodyTooLarge.because(format!("a body may be {count} {unit} at most"))
}
