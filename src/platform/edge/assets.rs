//! The files of `public/`, which the build puts into the Worker's script.

use wasm_bindgen::prelude::*;

use super::answer::Answer;
use crate::engine::base::problem::Problem;
use crate::engine::edge::page_renderer::PageRenderer;
use crate::engine::edge::policy::{RenderedPage, isolation};
use crate::engine::edge::request::Request;
use crate::engine::edge::theme::Theme;
use crate::platform::runtime::message_of;

const A_YEAR: u32 = 365 * 24 * 60 * 60;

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
    type PublicFile;

    #[wasm_bindgen(method, getter)]
    fn text(this: &PublicFile) -> JsValue;

    /// A hash of the text.
    #[wasm_bindgen(method, getter)]
    fn version(this: &PublicFile) -> String;

    /// Set by `entry.js`.
    #[wasm_bindgen(js_name = anteroomFile)]
    fn file(path: &str) -> Option<PublicFile>;

    /// Set by `entry.js`.
    #[wasm_bindgen(catch, js_name = anteroomRunTemplate)]
    fn run_template(template: &str, context: Option<&str>) -> Result<String, JsValue>;
}

thread_local! {
    pub static PAGES: PageRenderer = PageRenderer::new(Theme::new(text_of, sandbox));
}

fn text_of(path: &str) -> Option<String> {
    file(path)?.text().as_string()
}

fn sandbox(template: &str, context: Option<&str>) -> Result<String, String> {
    run_template(template, context).map_err(|exception| message_of(&exception))
}

pub fn board_page() -> Result<Answer, Problem> {
    page("board.html", BOARD_POLICY)
}

fn page(path: &str, policy: &str) -> Result<Answer, Problem> {
    let html = text_of(path).ok_or_else(Problem::no_such_route)?;
    Ok(Answer::page(RenderedPage { html, policy: policy.into() }))
}

fn staff_page(path: &str, policy: &str, request: &Request) -> Result<Answer, Problem> {
    let headers = isolation(request).iter();
    Ok(headers.fold(page(path, policy)?, |it, &(name, value)| it.header(name, value)))
}

pub fn serve(path: &str, request: &Request) -> Result<Answer, Problem> {
    let content_type = match (path, path.rsplit('.').next()) {
        ("admin", _) => return Ok(Answer::redirect("/_anteroom/admin/".into())),
        ("admin/", _) => return staff_page("admin/index.html", DASHBOARD_POLICY, request),
        ("admin/preview.html", _) => return staff_page(path, PREVIEW_POLICY, request),
        (_, Some("js")) => "text/javascript; charset=utf-8",
        (_, Some("css")) => "text/css; charset=utf-8",
        (_, Some("json" | "ts")) => "text/plain; charset=utf-8",
        _ => return Err(Problem::no_such_route()),
    };
    let file = file(path).ok_or_else(Problem::no_such_route)?;
    let version = file.version();
    let etag = format!("\"{version}\"");
    let is_known = request.header("if-none-match").is_some_and(|known| known.contains(&etag));
    let answer = if is_known { Answer::empty(304) } else { Answer::of(content_type, file.text()) };
    // During a deploy, a page may ask an isolate of another build for its version.
    let seconds = if request.query("v") == Some(version) { A_YEAR } else { 300 };
    Ok(answer.header("etag", etag).public(seconds))
}
