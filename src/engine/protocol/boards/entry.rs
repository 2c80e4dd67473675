//! One member's entry on a board, and a change to it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::score::Score;
use crate::engine::base::{Code, Problem, Subject, json};

const MAX_NAME_CHARACTERS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoreEntry {
    pub member: Subject,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub score: Score,
    /// A board-wide counter's value when this score was reached. Of two equal scores, the lower value ranks first.
    pub reached: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankedEntry {
    pub rank: u32,
    pub entry: ScoreEntry,
}

impl ScoreEntry {
    pub fn is_ahead_of(&self, other: &Self) -> bool {
        (self.score, other.reached) > (other.score, self.reached)
    }
}

impl RankedEntry {
    /// The entry as viewers see it: without the member's id, which is never public.
    pub fn view(&self) -> Value {
        json!({ "rank": self.rank, "name": self.entry.name, "score": self.entry.score })
    }
}

/// Checks a member's id. Spaces at its ends are refused: they are invisible, and an export and import would lose them.
pub fn check_member_id(text: &str) -> Result<Subject, &'static str> {
    Subject::new(text)
        .filter(|_| text.trim() == text)
        .ok_or("must be 1 to 256 bytes, with no control characters and no spaces at its ends")
}

/// Checks and trims a member's name. A tab, which often comes with a pasted name, counts as a space.
pub fn check_member_name(text: &str) -> Result<String, &'static str> {
    let text = text.trim().replace('\t', " ");
    if text.contains(char::is_control) {
        return Err("must be on one line, with no control characters");
    }
    (text.chars().count() <= MAX_NAME_CHARACTERS)
        .then_some(text)
        .ok_or("must be at most 100 characters")
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScoreWrite {
    pub member: Subject,
    /// `None` keeps the name, and an empty one clears it.
    pub name: Option<String>,
    pub scoring: Scoring,
}

impl ScoreWrite {
    /// Reads a request's body.
    pub fn parse(body: Value) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Body {
            member: Option<String>,
            name: Option<String>,
            add: Option<i64>,
            set: Option<i64>,
        }
        let Body { member, name, add, set } = json::fields(body, Code::InvalidRequest)?;
        Ok(Self {
            member: check_member_id(&member.unwrap_or_default())
                .map_err(invalid_field("member"))?,
            name: name
                .as_deref()
                .map(check_member_name)
                .transpose()
                .map_err(invalid_field("name"))?,
            scoring: match (add, set) {
                (Some(points), None) => {
                    Scoring::Add(Score::new(points).map_err(invalid_field("add"))?)
                }
                (None, Some(points)) => {
                    Scoring::Set(Score::new(points).map_err(invalid_field("set"))?)
                }
                _ => return Code::InvalidRequest.refuse("send either `add` or `set`"),
            },
        })
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Scoring {
    Add(Score),
    Set(Score),
    Remove,
}

fn invalid_field(field: &str) -> impl Fn(&str) -> Problem {
    move |fault| Code::InvalidRequest.because(format!("{field}: {fault}"))
}
