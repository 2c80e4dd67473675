//! Tells an operator which event guards a URL at some time, and why.

use serde_json::{Value, json};

use crate::edge::gate::guards::{Guards, exemption, without_parameters};
use crate::edge::http::Request;
use crate::engine::base::urls::web_url;
use crate::engine::base::{Code, Instant, Problem, Timestamp};
use crate::engine::settings::routes::Target;
use crate::engine::settings::{Catalog, Cover};

/// Answers the question in the query of `asked`: a `url` or a path, and perhaps a `time` and a `method`.
pub fn guard_report(catalog: &Catalog, asked: &Request, now: Instant) -> Result<Value, Problem> {
    let invalid = |detail: String| Code::InvalidRequest.because(detail);
    let url = asked.absolute(asked.query("url").unwrap_or_default().trim());
    web_url(&url).ok_or_else(|| invalid("url: must be a path, or an http(s) URL".into()))?;
    let time = match asked.query("time") {
        Some(text) => serde_json::from_value(text.into())
            .map_err(|error| invalid(format!("time: {error}")))?,
        None => Timestamp(now),
    };
    let method = asked.query("method").map_or("GET".into(), |name| name.to_ascii_uppercase());
    let request = &Request::bare(&method, url.clone());

    let guards = Guards::of(catalog, request, time.0)?;
    let target =
        Target::with_body(request.host(), request.path_and_query(), without_parameters(request));
    let describe = |Cover { event, pattern, .. }: Cover| {
        let exempt = target.as_ref().and_then(|target| exemption(event, target, request, time.0));
        let verdict = match exempt {
            Some(exemption) => json!(exemption),
            None if guards.in_pool().any(|guard| guard.id == event.id) => json!("guards"),
            None => json!("outranked"),
        };
        json!({
            "event": event.id,
            "priority": event.settings.priority,
            "route": pattern.as_str(),
            "verdict": verdict,
            "sessionsGoOn": guards.finished.iter().any(|other| other.id == event.id),
        })
    };
    let covers = target.iter().flat_map(|target| catalog.covering(target));
    let covers: Vec<_> = covers.map(describe).collect();
    let event = guards.current.as_ref().map(|event| &event.id);
    Ok(json!({ "url": url, "time": time, "event": event, "covering": covers }))
}
