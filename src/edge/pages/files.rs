//! Serves the files of `public/`, which the build puts into the Worker's script.

use super::policy::RenderedPage;
use crate::edge::exchange::Edge;
use crate::edge::http::{Answer, Content, ROOT};
use crate::engine::base::{Failure, Problem};

const A_YEAR: u32 = 365 * 24 * 60 * 60;

const DASHBOARD_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self' data:; frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// A preview inherits this, so it has to allow what an operator's own template may use.
const PREVIEW_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline' https:; \
    img-src 'self' data: https:; font-src 'self' https:; base-uri 'none'; frame-ancestors 'self'";

/// Any site may frame it.
const BOARD_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self' data:; base-uri 'none'; form-action 'none'";

pub async fn serve(edge: &Edge, name: &str) -> Result<Answer, Failure> {
    let request = edge.request();
    let content_type = match (name, name.rsplit('.').next()) {
        ("admin", _) => return Ok(Answer::redirect(format!("{ROOT}admin/"))),
        ("admin/", _) => return Ok(staff_page(edge, "admin/index.html", DASHBOARD_POLICY)?),
        ("admin/preview.html", _) => return Ok(staff_page(edge, name, PREVIEW_POLICY)?),
        (_, Some("js")) => "text/javascript; charset=utf-8",
        (_, Some("css")) => "text/css; charset=utf-8",
        (_, Some("json" | "ts")) => "text/plain; charset=utf-8",
        _ => return Err(Problem::no_such_route().into()),
    };
    let version = edge.host().file_version(name).ok_or_else(Problem::no_such_route)?;
    let etag = format!("\"{version}\"");
    let is_known = request.header("if-none-match").is_some_and(|known| known.contains(&etag));
    let file = Content::File(name.into());
    let answer = if is_known { Answer::empty(304) } else { Answer::of(content_type, file) };
    // During a deploy, a page may ask an isolate of another build for its version.
    let seconds = if request.query("v") == Some(version) { A_YEAR } else { 300 };
    Ok(answer.header("etag", etag).public(seconds))
}

pub fn board_page(edge: &Edge) -> Result<Answer, Problem> {
    page(edge, "board.html", BOARD_POLICY)
}

fn page(edge: &Edge, name: &str, policy: &str) -> Result<Answer, Problem> {
    let html = edge.host().files()(name).ok_or_else(Problem::no_such_route)?;
    Ok(RenderedPage { html, policy: policy.into() }.into())
}

/// Answers with a page whose window the shop's pages cannot reach into, although they share a host.
///
/// Firefox does not know `noopener-allow-popups`. `same-origin` alone would let in a shop that sends the same, as
/// Django does.
fn staff_page(edge: &Edge, name: &str, policy: &str) -> Result<Answer, Problem> {
    const OPENER: &str = "cross-origin-opener-policy";
    let page = page(edge, name, policy)?;
    Ok(if edge.request().header("user-agent").is_some_and(|agent| agent.contains("Firefox/")) {
        page.header(OPENER, "same-origin").header("cross-origin-embedder-policy", "credentialless")
    } else {
        page.header(OPENER, "noopener-allow-popups")
    })
}
