//! The operator routes of boards.

use std::rc::Rc;

use serde_json::{Value, json};

use super::Edge;
use super::admin::TIMEOUT;
use super::answer::Answer;
use crate::engine::base::ids::BoardId;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{MINUTE, Millis};
use crate::engine::edge::api::{self, BoardAdmin, Route};
use crate::engine::protocol::board::{ToBoard, Transfer};
use crate::engine::protocol::score_entry::{ScoreWrite, Scoring};
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::catalog::CatalogItem;
use crate::engine::settings::change::Change;
use crate::platform::rpc::{Load, Object};

/// It includes the time that the file takes to arrive.
const TRANSFER_TIMEOUT: Millis = 10 * MINUTE;

impl Edge {
    pub(super) async fn serve_board_admin(
        self: &Rc<Self>,
        action: BoardAdmin,
        route: &Route<'_>,
    ) -> Result<Answer, Problem> {
        self.role(route).await?.permit_on_board(action)?;
        let id = route.board;
        let known =
            || id.parse::<BoardId>().map(CatalogItem::Board).map_err(|_| Problem::unknown_board());
        let member = || {
            route
                .subject()
                .ok_or_else(|| Code::UnknownMember.because("that cannot be a member's id"))
        };
        match action {
            BoardAdmin::List => {
                let boards: Vec<_> =
                    self.latest_directory().await?.boards().map(|it| it.view()).collect();
                Ok(Answer::json(&json!({ "boards": boards })))
            }
            BoardAdmin::Get => Ok(Answer::json(&self.latest_directory().await?.board(id)?.view())),
            BoardAdmin::Put => {
                self.change(CatalogItem::Board(id.parse()?), Change::Put(self.body().await?)).await
            }
            BoardAdmin::Patch => self.change(known()?, Change::Patch(self.body().await?)).await,
            BoardAdmin::Delete => self.change(known()?, Change::Delete).await,
            BoardAdmin::Stats => {
                self.ask_board(id, ToBoard::Stats).await.map(without("writeLatency"))
            }
            BoardAdmin::Member => {
                Ok(Answer::json(&self.ask_board(id, ToBoard::Member(member()?)).await?))
            }
            BoardAdmin::Score => self.serve_score(id).await,
            BoardAdmin::Remove => {
                let write = ScoreWrite { member: member()?, name: None, scoring: Scoring::Remove };
                self.ask_board(id, ToBoard::Write(write, None)).await.map(|_| Answer::empty(204))
            }
            BoardAdmin::Export => Ok(self
                .transfer(id, Transfer::Export, Load::Nothing)
                .await?
                .header("content-type", "text/csv; charset=utf-8")
                .header("content-disposition", format!("attachment; filename=\"{id}.csv\""))),
        }
    }

    async fn serve_score(self: &Rc<Self>, id: &str) -> Result<Answer, Problem> {
        let idempotency_key = api::idempotency_key(self.request.header("idempotency-key"))?;
        if let Some(charset) =
            self.request.header("content-type").as_deref().and_then(api::table_charset)
        {
            let import = Transfer::Import { charset, idempotency_key };
            let answer = self.transfer(id, import, Load::Body(self.request.raw.body())).await?;
            return Ok(answer.header("content-type", "application/json"));
        }
        let write = ScoreWrite::parse(self.body().await?)?;
        Ok(Answer::json(&self.ask_board(id, ToBoard::Write(write, idempotency_key)).await?))
    }

    /// A board that was made a moment ago may be missing from this isolate's copy.
    pub(super) async fn known_board(
        self: &Rc<Self>,
        id: &str,
    ) -> Result<Rc<BoardListing>, Problem> {
        match self.directory().await?.board(id) {
            Ok(board) => Ok(board.clone()),
            Err(_) => self.latest_directory().await?.board(id).cloned(),
        }
    }

    async fn ask_board(self: &Rc<Self>, id: &str, message: ToBoard) -> Result<Value, Problem> {
        Object::Board(&self.known_board(id).await?.id)
            .call(&self.isolate.env, &message, TIMEOUT)
            .await
    }

    async fn transfer(
        self: &Rc<Self>,
        id: &str,
        transfer: Transfer,
        load: Load,
    ) -> Result<Answer, Problem> {
        Object::Board(&self.known_board(id).await?.id)
            .open(&self.isolate.env, &transfer, load, TRANSFER_TIMEOUT)
            .await
            .map(Answer::relayed)
    }
}

fn without(field: &str) -> impl Fn(Value) -> Answer {
    move |mut value| {
        value.as_object_mut().map(|fields| fields.remove(field));
        Answer::json(&value)
    }
}
