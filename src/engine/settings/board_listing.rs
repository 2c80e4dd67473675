//! A board as the Directory lists it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::board::BoardSettings;
use super::change::Change;
use crate::engine::base::{BoardId, Code, Generation, Instant, Problem, Version};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoardListing {
    pub id: BoardId,
    pub generation: Generation,
    pub version: Version,
    pub settings: BoardSettings,
}

impl BoardListing {
    /// What the board would be after `change`: `None` if it is deleted.
    pub fn plan(
        current: Option<&Self>,
        id: &BoardId,
        change: Change,
        version: Version,
    ) -> Result<Option<Self>, Problem> {
        let (blank, known) = (BoardSettings::default(), current.ok_or_else(Problem::unknown_board));
        let before = current.map_or(&blank, |board| &board.settings);
        let settings = match change.without_id(id)? {
            Change::Put(document) => before.replaced(&document)?,
            Change::Patch(patch) => known?.settings.patched(&patch)?,
            Change::Reset => return Code::InvalidRequest.refuse("a board cannot be reset"),
            Change::Delete => return known.map(|_| None),
        };
        if before.has_ended(Instant(version.0)) && settings.ends_at != before.ends_at {
            return Code::BoardEnded.refuse(
                "endsAt: the board has ended and cannot reopen; import its export into a new one",
            );
        }
        let generation = current.map_or(Generation(version.0), |board| board.generation);
        Ok(Some(Self { id: id.clone(), generation, version, settings }))
    }

    /// The board as the admin API shows it.
    pub fn view(&self) -> Value {
        let mut view = self.settings.view();
        view["id"] = json!(self.id);
        view
    }
}
