//! The operator routes that only look: history, metrics and previews.

use super::assets::THEME;
use futures_util::future::{join, join_all};
use serde_json::json;

use super::answer::Answer;
use super::exchange::Edge;
use crate::engine::base::failure::Failure;
use crate::engine::edge::input::HistoryQuery;
use crate::engine::edge::{metrics, preview};
use crate::engine::protocol::board::ToBoard;
use crate::engine::protocol::history::{self, Minute};
use crate::engine::protocol::room::{Operation, ToRoom};
use crate::engine::protocol::timing::OPERATOR_TIMEOUT;
use crate::engine::settings::event::Event;
use crate::platform::log::OrLog;
use crate::platform::rpc::Object;
use crate::platform::runtime::now;

pub async fn history(edge: &Edge, id: &str) -> Result<Answer, Failure> {
    let query = HistoryQuery::of(edge.request())?;
    let event = edge.catalogs().find(|catalog| catalog.event(id)).await?;
    let minutes: Vec<Minute> = edge.room(&event).call(&ToRoom::History(query.minutes)).await?;
    Ok(if query.is_csv {
        Answer::text("text/csv; charset=utf-8", history::to_csv(&minutes))
    } else {
        Answer::json(&history::view(&minutes))
    })
}

pub async fn metrics(edge: &Edge) -> Result<Answer, Failure> {
    let (catalogs, mut events, mut boards) = (edge.catalogs(), Vec::new(), Vec::new());
    if let Some(id) = edge.request().query("event") {
        events.push(catalogs.find(|catalog| catalog.event(&id)).await?.id.clone());
    }
    if let Some(id) = edge.request().query("board") {
        boards.push(catalogs.find(|catalog| catalog.board(&id)).await?.id.clone());
    }
    if events.is_empty() && boards.is_empty() {
        let catalog = catalogs.recent().await?;
        events.extend(catalog.events().map(|event| event.id.clone()));
        boards.extend(catalog.boards().map(|board| board.id.clone()));
    }
    let env = &edge.invocation.env;
    let rooms = join_all(events.into_iter().map(|id| async move {
        let report =
            Object::Room(&id).call(env, &ToRoom::Operate(Operation::Stats), OPERATOR_TIMEOUT).await;
        (id, report.or_log("reading a Room's metrics"))
    }));
    let boards = join_all(boards.into_iter().map(|id| async move {
        let report = Object::Board(&id).call(env, &ToBoard::Stats, OPERATOR_TIMEOUT).await;
        (id, report.or_log("reading a Board's metrics"))
    }));
    let (rooms, boards) = join(rooms, boards).await;
    Ok(Answer::text(metrics::CONTENT_TYPE, metrics::exposition(&rooms, &boards)))
}

pub async fn preview(edge: &Edge, saved: &Event) -> Result<Answer, Failure> {
    let settings = saved.settings.patched(&edge.invocation.body().await?)?;
    let (event, request) = (Event { settings, ..saved.clone() }, edge.request());
    let page = preview::page(request.query("state").as_deref().unwrap_or("queued"), &event, now())?;
    let language = event.settings.page.language(&request.query("lang").unwrap_or_default());
    let html = THEME.with(|theme| page.preview(theme, &event, language))?;
    Ok(Answer::json(&json!({ "html": html })))
}
