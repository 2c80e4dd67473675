//! Reads a request's body as text, up to a limit.

use js_sys::{Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{ReadableStreamDefaultReader, Request, TextDecodeOptions, TextDecoder};

use super::runtime::{constant, settled};
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Code;

pub fn declared_length(request: &Request) -> Option<u64> {
    request.headers().get("content-length").ok()??.parse().ok()
}

/// Decodes the body. It stops reading as soon as the body is known to pass the limit.
pub async fn text(request: &Request, charset: &str, limit: usize) -> Result<String, Failure> {
    let too_large = || {
        let (count, unit) =
            if limit >= 1 << 20 { (limit >> 20, "MiB") } else { (limit >> 10, "KiB") };
        Code::BodyTooLarge.because(format!("a body may be {count} {unit} at most"))
    };
    let decoder = TextDecoder::new_with_label(charset).map_err(|_| {
        Code::InvalidRequest.because("Content-Type: the charset is not one that browsers know")
    })?;
    let length = declared_length(request);
    if length > Some(limit as u64) {
        return Err(too_large().into());
    }
    let Some(body) = request.body() else { return Ok(String::new()) };

    let (reader, more_follows) =
        (ReadableStreamDefaultReader::new(&body)?, TextDecodeOptions::new());
    more_follows.set_stream(true);
    let cut_short = |_| Code::InvalidRequest.because("the body was cut short");
    let mut text = String::with_capacity(length.unwrap_or(0) as usize);
    loop {
        let read: JsValue = settled(Ok(reader.read())).await.map_err(cut_short)?;
        let Ok(chunk) = Reflect::get(&read, &constant("value"))?.dyn_into::<Uint8Array>() else {
            return Ok(text + &decoder.decode()?);
        };
        let part = decoder.decode_with_js_u8_array_and_options(&chunk, &more_follows)?;
        if text.len() + part.len() > limit {
            return Err(too_large().into());
        }
        if text.capacity() < text.len() + part.len() {
            // Doubling a large file would not fit in memory.
            text.reserve_exact(part.len().max(text.len() / 8));
        }
        text += &part;
    }
}
