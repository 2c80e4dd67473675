//! The operator routes that only look: history, metrics and previews.

use std::rc::Rc;

use futures_util::future::{join, join_all};
use serde_json::json;

use super::Edge;
use super::admin::TIMEOUT;
use super::answer::Answer;
use super::assets::THEME;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::edge::metrics;
use crate::engine::edge::preview;
use crate::engine::protocol::board::ToBoard;
use crate::engine::protocol::history::{self, MINUTES_KEPT, Minute};
use crate::engine::protocol::room::{Operation, ToRoom};
use crate::engine::settings::event::Event;
use crate::platform::rpc::Object;
use crate::platform::runtime::now;

impl Edge {
    pub(super) async fn serve_history(self: &Rc<Self>, id: &str) -> Result<Answer, Problem> {
        let count = self.request.query("minutes").map_or(Some(180), |text| text.parse().ok());
        let invalid =
            || Code::InvalidRequest.because(format!("minutes: must be from 1 to {MINUTES_KEPT}"));
        let message = ToRoom::History(
            count.filter(|count| (1..=MINUTES_KEPT).contains(count)).ok_or_else(invalid)?,
        );
        let minutes: Vec<Minute> = Object::Room(&self.known_event(id).await?.id)
            .call(&self.isolate.env, &message, TIMEOUT)
            .await?;
        let accepts_csv =
            self.request.header("accept").is_some_and(|accept| accept.contains("text/csv"));
        match self.request.query("format").as_deref().unwrap_or(if accepts_csv {
            "csv"
        } else {
            "json"
        }) {
            "csv" => Ok(Answer::text("text/csv; charset=utf-8", history::to_csv(&minutes))),
            "json" => Ok(Answer::json(&history::to_json(&minutes))),
            _ => Err(Code::InvalidRequest.because("format: must be json or csv")),
        }
    }

    pub(super) async fn serve_metrics(self: &Rc<Self>) -> Result<Answer, Problem> {
        let (mut events, mut boards) = (Vec::new(), Vec::new());
        if let Some(id) = self.request.query("event") {
            events.push(self.known_event(&id).await?.id.clone());
        }
        if let Some(id) = self.request.query("board") {
            boards.push(self.known_board(&id).await?.id.clone());
        }
        if events.is_empty() && boards.is_empty() {
            let directory = self.directory().await?;
            events.extend(directory.events().map(|event| event.id.clone()));
            boards.extend(directory.boards().map(|board| board.id.clone()));
        }
        let env = &self.isolate.env;
        let rooms = join_all(events.into_iter().map(async |id| {
            let report =
                Object::Room(&id).call(env, &ToRoom::Operate(Operation::Stats), TIMEOUT).await;
            (id, report.ok())
        }));
        let boards = join_all(boards.into_iter().map(async |id| {
            let stats = Object::Board(&id).call(env, &ToBoard::Stats, TIMEOUT).await;
            (id, stats.ok())
        }));
        let (rooms, boards) = join(rooms, boards).await;
        Ok(Answer::text(metrics::CONTENT_TYPE, metrics::exposition(&rooms, &boards)))
    }

    pub(super) async fn serve_preview(self: &Rc<Self>, id: &str) -> Result<Answer, Problem> {
        let saved = self.known_event(id).await?;
        let event = Event {
            settings: saved.settings.patched(&self.body().await?)?,
            ..Event::clone(&saved)
        };
        let page = preview::page(
            self.request.query("state").as_deref().unwrap_or("queued"),
            &event,
            now(),
        )?;
        let language =
            event.settings.page.language(&self.request.query("lang").unwrap_or_default());
        let html = THEME.with(|theme| page.preview(theme, &event, language))?;
        Ok(Answer::json(&json!({ "html": html })))
    }
}
