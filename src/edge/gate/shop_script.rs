//! Adds `shop.js` to the pages of an event that has `addScript`.

use crate::edge::exchange::Edge;
use crate::edge::http::{ROOT, Requester};
use crate::host::Received;
use crate::host::log::OrLog;

/// The runtime undoes these, and leaves any other encoding as it is.
const READABLE_ENCODINGS: [&str; 3] = ["identity", "gzip", "br"];

/// Adds the script to the origin's answer, if that is a page which someone will see.
pub fn add(edge: &Edge, response: &mut dyn Received) {
    let request = edge.request();
    if !is_page(response) || !(Requester::is_person(request) || Requester::loads_page(request)) {
        return;
    }
    let version = edge.host().file_version("shop.js").unwrap_or_default();
    let policy = response.header("content-security-policy").unwrap_or_default();
    let nonce = nonce_in(&policy).map(|nonce| format!(r#" nonce="{nonce}""#)).unwrap_or_default();
    let tag = format!(r#"<script src="{ROOT}shop.js?v={version}"{nonce}></script>"#);
    // A page without the script is better than none.
    response.add_to_head(&tag).or_log(edge.host(), "adding shop.js to a page");
}

fn is_page(response: &dyn Received) -> bool {
    let header = |name| response.header(name).map(|value| value.to_ascii_lowercase());
    header("content-type").is_some_and(|kind| kind.starts_with("text/html"))
        && !matches!(response.status(), 204..=399)
        && header("content-encoding").is_none_or(|name| READABLE_ENCODINGS.contains(&&*name))
        && !header("content-disposition").is_some_and(|purpose| purpose.starts_with("attachment"))
}

/// Returns the nonce that a Content Security Policy asks of scripts.
fn nonce_in(policy: &str) -> Option<&str> {
    let sources_of = |name| {
        let mut directives = policy.split([';', ',']).map(str::split_whitespace);
        directives.find_map(|mut words| words.next()?.eq_ignore_ascii_case(name).then_some(words))
    };
    let mut sources =
        ["script-src-elem", "script-src", "default-src"].into_iter().find_map(sources_of)?;
    let nonce = sources.find_map(|source| source.strip_prefix("'nonce-")?.strip_suffix('\''))?;
    nonce
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"+/-_=".contains(&byte))
        .then_some(nonce)
}
