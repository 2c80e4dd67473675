//! Reads and changes the settings of an event or a board, for an operator.

use super::answer::Answer;
use super::exchange::Edge;
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::Version;
use crate::engine::edge::access::Access;
use crate::engine::edge::admin_input;
use crate::engine::protocol::directory::{Edit, Edited};
use crate::engine::settings::catalog::CatalogItem;
use crate::engine::settings::change::Change;
use crate::engine::settings::precondition::etag;

pub fn settings(access: &Access, view: serde_json::Value, version: Option<Version>) -> Answer {
    let answer = Answer::json(&access.may_see(view));
    version.into_iter().fold(answer, |it, version| it.header("etag", etag(version)))
}

/// Answers 202 if the change is stored and its object has yet to hear of it.
pub async fn change(
    edge: &Edge,
    access: &Access,
    item: CatalogItem,
    change: Change,
) -> Result<Answer, Failure> {
    let edit = Edit {
        item,
        change,
        actor: access.name().into(),
        own_events: access.events().cloned(),
        own_routes: access.routes().into(),
        precondition: admin_input::precondition(edge.request()),
        is_dry_run: admin_input::is_dry_run(edge.request())?,
    };
    let Edited { view, version, in_force } = edge.catalogs().change(edit).await?;
    Ok(match view {
        Some(view) => settings(access, view, version).status(if in_force { 200 } else { 202 }),
        None => Answer::empty(204),
    })
}
