//! The functions of `streaming.js` and `pass-on.js`, which `entry.js` makes global.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::{Request, Response, ResponseInit};

#[wasm_bindgen(js_namespace = anteroomStreaming)]
extern "C" {
    #[wasm_bindgen(catch, js_name = copyForOrigin)]
    pub fn copy_for_origin(
        incoming: &Request,
        url: &str,
        token: Option<&str>,
        host: Option<&str>,
        is_https: bool,
    ) -> Result<Request, JsValue>;

    #[wasm_bindgen(js_name = cookiesSetBy)]
    pub fn cookies_set_by(response: &Response) -> Vec<String>;

    #[wasm_bindgen(js_name = discardBody)]
    pub fn discard_body(request: &Request) -> Promise;

    #[wasm_bindgen(js_name = headerNames)]
    pub fn header_names(response: &Response) -> String;

    #[wasm_bindgen(js_name = passOn)]
    #[allow(clippy::too_many_arguments, reason = "an object would cost a call for each field")]
    pub fn pass_on(
        pending: &Promise,
        is_private: bool,
        event: &JsValue,
        id: u32,
        visitor: Option<u32>,
        sent_at: f64,
        incoming: &Request,
        env: &JsValue,
        context: &JsValue,
    ) -> JsValue;

    #[wasm_bindgen(js_name = orElse)]
    pub fn or_else(
        pending: &Promise,
        timeout: f64,
        fallback: &JsValue,
        incoming: &Request,
        env: &JsValue,
        context: &JsValue,
    ) -> Promise;

    #[wasm_bindgen(js_name = withHeaders)]
    pub fn with_headers(pending: &JsValue, init: &ResponseInit) -> JsValue;
}
