//! The files of `public/`, which the build puts into the Worker's script.

use std::hash::{DefaultHasher, Hash, Hasher};

use wasm_bindgen::prelude::*;

use super::answer::Answer;
use crate::engine::base::problem::Problem;
use crate::engine::edge::request::Request;
use crate::engine::edge::theme::Theme;
use crate::platform::runtime::message_of;

const DASHBOARD_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self' data:; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// A preview inherits this, so it has to allow what an operator's own template may use.
const PREVIEW_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline' https:; \
    img-src 'self' data: https:; font-src 'self' https:; base-uri 'none'; frame-ancestors 'self'";

/// Any site may frame it.
const BOARD_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self' data:; base-uri 'none'; form-action 'none'";

#[wasm_bindgen]
extern "C" {
    /// Set by `entry.js`.
    #[wasm_bindgen(js_name = anteroomFile)]
    fn file(path: &str) -> Option<String>;

    /// Set by `entry.js`.
    #[wasm_bindgen(catch, js_name = anteroomRunTemplate)]
    fn run_template(template: &str, context: Option<&str>) -> Result<String, JsValue>;
}

thread_local! {
    pub static THEME: Theme = Theme::new(file, sandbox);
}

fn sandbox(template: &str, context: Option<&str>) -> Result<String, String> {
    run_template(template, context).map_err(|exception| message_of(&exception))
}

pub fn board_page() -> Result<Answer, Problem> {
    page("board.html", BOARD_POLICY)
}

fn page(path: &str, policy: &str) -> Result<Answer, Problem> {
    let html = file(path).ok_or_else(Problem::no_such_route)?;
    Ok(Answer::text("text/html; charset=utf-8", html).header("content-security-policy", policy))
}

pub fn serve(path: &str, request: &Request) -> Result<Answer, Problem> {
    let content_type = match (path, path.rsplit('.').next()) {
        ("admin", _) => return Ok(Answer::redirect("/_anteroom/admin/".into())),
        ("admin/", _) => return page("admin/index.html", DASHBOARD_POLICY),
        ("admin/preview.html", _) => return page(path, PREVIEW_POLICY),
        (_, Some("js")) => "text/javascript; charset=utf-8",
        (_, Some("css")) => "text/css; charset=utf-8",
        (_, Some("json" | "ts")) => "text/plain; charset=utf-8",
        _ => return Err(Problem::no_such_route()),
    };
    let content = file(path).ok_or_else(Problem::no_such_route)?;
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    let etag = format!("\"{:x}\"", hasher.finish());
    let is_known = request.header("if-none-match").is_some_and(|known| known.contains(&etag));
    let answer = if is_known { Answer::empty(304) } else { Answer::text(content_type, content) };
    Ok(answer.header("etag", etag).public(300))
}
