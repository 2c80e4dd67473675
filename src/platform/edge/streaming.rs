//! The functions of `streaming.js`, which `entry.js` makes global.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::{Request, Response, ResponseInit};

#[wasm_bindgen(js_namespace = anteroomStreaming)]
extern "C" {
    #[wasm_bindgen(catch)]
    pub fn forward(
        incoming: &Request,
        url: &str,
        token: Option<&str>,
        host: Option<&str>,
        is_https: bool,
        has_proxy_secret: bool,
    ) -> Result<Promise, JsValue>;

    #[wasm_bindgen(js_name = keepPrivate)]
    pub fn keep_private(response: Response) -> Response;

    #[wasm_bindgen(js_name = passOn)]
    pub fn pass_on(
        pending: &Promise,
        is_guarded: bool,
        finish: &JsValue,
        incoming: &Request,
        env: &JsValue,
        context: &JsValue,
    ) -> Promise;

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
