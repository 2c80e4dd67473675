//! What anyone may know of an event.

use std::rc::Rc;

use serde_json::{Value, json};

use crate::edge::exchange::Edge;
use crate::edge::http::Answer;
use crate::engine::base::{Failure, Placing, Problem};
use crate::engine::settings::{Event, Order, Phase, State};

pub async fn summary(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let snapshot = edge.room(event).snapshot().await.ok_or_else(Problem::room_unreachable)?;
    let settings = &event.settings;
    let public = [
        ("id", json!(event.id)),
        ("title", json!(settings.title)),
        ("message", json!(settings.message)),
        ("order", json!(settings.order)),
        ("stock", json!(settings.stock)),
        ("preQueueAt", json!(settings.pre_queue_at)),
        ("drawAt", json!(settings.draw_at)),
        ("opensAt", json!(settings.opens_at)),
        ("closesAt", json!(settings.closes_at)),
    ];
    let mut summary: Value = public.into_iter().filter(|(_, value)| !value.is_null()).collect();
    summary["state"] = json!(match snapshot.phase {
        _ if settings.state == State::Off => "off",
        Phase::Scheduled => "scheduled",
        Phase::Early => "prequeue",
        Phase::Open => "open",
        Phase::Paused => "paused",
        Phase::Closed(_) => "closed",
    });
    summary["waiting"] = json!(snapshot.waiting);
    summary["etaMs"] = json!(snapshot.newcomers_eta());
    if settings.needs_code() {
        summary["codeRequired"] = json!(true);
    }
    if let Some(turnstile) = &settings.turnstile {
        summary["turnstileSiteKey"] = json!(turnstile.site_key);
    }
    if let Placing::Drawn(draw) = snapshot.placing {
        summary["draw"] =
            json!({ "seedHash": draw.seed.hash(), "seed": draw.seed, "entrants": draw.entrants });
    } else if settings.order == Order::Draw {
        summary["draw"] = json!({ "seedHash": event.seed.hash() });
    }
    Ok(Answer::json(&summary).public(2))
}

/// Answers with what an embedded queue needs in order to look like the waiting page.
pub async fn appearance(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let request = edge.request();
    let page = &event.settings.page;
    let wanted = request.query("lang").unwrap_or_default();
    let language = edge.pages().theme.phrasebook.language_for(page, &wanted);
    let login_url = event.settings.invites.as_ref().and_then(|invites| invites.login_url.as_ref());
    let appearance = json!({
        "lang": language.tag,
        "dir": language.dir,
        "strings": language.words(page),
        "title": event.settings.title,
        "logoUrl": page.logo_url.as_ref().map(|url| request.absolute(url)),
        "color": page.color,
        "loginUrl": login_url.map(|url| request.absolute(url)),
    });
    Ok(Answer::json(&appearance).public(10))
}
