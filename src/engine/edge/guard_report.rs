//! Tells an operator which event guards a URL at some time, and why.

use serde_json::{Value, json};

use super::guards::{Guards, exemption, without_parameters};
use super::request::{RawRequest, Request};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Instant, Timestamp};
use crate::engine::base::urls::web_url;
use crate::engine::settings::catalog::{Catalog, Cover};
use crate::engine::settings::routes::Target;

/// Answers the question in the query of `asked`: a `url` or a path, and perhaps a `time` and a `method`.
pub fn guard_report(catalog: &Catalog, asked: &Request, now: Instant) -> Result<Value, Problem> {
    let invalid = |detail: String| Code::InvalidRequest.because(detail);
    let url = asked.absolute(asked.query("url").unwrap_or_default().trim());
    web_url(&url).ok_or_else(|| invalid("url: must be a path, or an http(s) URL".into()))?;
    let time = match asked.query("time") {
        Some(text) => {
            serde_json::from_value(text.into()).map_err(|it| invalid(format!("time: {it}")))?
        }
        None => Timestamp(now),
    };
    let method = asked.query("method").map_or("GET".into(), |it| it.to_ascii_uppercase());
    let request = &Request::new(PlainRequest { method, url: url.clone() });

    let Guards { current, finished, .. } = Guards::of(catalog, request, time.0)?;
    let target =
        Target::with_body(request.host(), request.path_and_query(), without_parameters(request));
    let describe = |Cover { event, pattern, .. }: Cover| {
        let verdict = match target.as_ref().and_then(|it| exemption(event, it, request, time.0)) {
            Some(exemption) => json!(exemption),
            None if current.as_ref().is_some_and(|it| it.id == event.id) => json!("guards"),
            None => json!("outranked"),
        };
        json!({
            "event": event.id,
            "priority": event.settings.priority,
            "route": pattern.as_str(),
            "verdict": verdict,
            "sessionsGoOn": finished.iter().any(|it| it.id == event.id),
        })
    };
    let covers: Vec<_> = target.iter().flat_map(|it| catalog.covering(it)).map(describe).collect();
    Ok(
        json!({ "url": url, "time": time, "event": current.as_ref().map(|it| &it.id), "covering": covers }),
    )
}

/// A request from nobody in particular.
pub(super) struct PlainRequest {
    pub method: String,
    pub url: String,
}

impl RawRequest for PlainRequest {
    fn method(&self) -> String {
        self.method.clone()
    }

    fn url(&self) -> String {
        self.url.clone()
    }

    fn header(&self, _: &str) -> Option<String> {
        None
    }

    fn bot_category(&self) -> Option<String> {
        None
    }
}
