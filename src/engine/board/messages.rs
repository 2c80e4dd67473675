//! What a viewer is told: all of a board at first, and then what has changed.

use std::rc::Rc;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::engine::base::Revision;
use crate::engine::base::json::to_json;
use crate::engine::protocol::{BoardTop, RankedEntry};

/// What one viewer knows.
pub(super) struct LastSent {
    revision: Revision,
    top: Rc<BoardTop>,
    me: Option<Value>,
}

/// The board at one revision, for any number of viewers.
pub(super) struct ViewerMessages {
    revision: Revision,
    top: Rc<BoardTop>,
    /// The shared fields, for each top of the board that viewers last saw. Nearly all saw the same one, so
    /// the fields are written once for them all.
    written: Vec<(Option<Rc<BoardTop>>, Rc<SharedFields>)>,
}

/// A message's fields that do not depend on who the viewer is.
struct SharedFields {
    /// The fields as a JSON object, which is never empty.
    json: String,
    is_news: bool,
}

impl SharedFields {
    /// Makes one object of a viewer's own fields and these, without writing these again.
    fn after(&self, own: OwnFields) -> String {
        let own = to_json(&own);
        [&own[..own.len() - 1], ",", &self.json[1..]].concat()
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OwnFields<'a> {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<&'static str>,
    revision: Revision,
    #[serde(skip_serializing_if = "Option::is_none")]
    board_revision: Option<Revision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    me: Option<&'a Value>,
}

impl ViewerMessages {
    pub fn new(revision: Revision, top: Rc<BoardTop>) -> Self {
        Self { revision, top, written: Vec::new() }
    }

    /// The answer to a plain request. `me` is for a viewer with an invite.
    pub fn answer(&mut self, me: Option<&Value>) -> String {
        self.since(None).after(OwnFields {
            kind: None,
            revision: self.revision,
            board_revision: None,
            me,
        })
    }

    /// Writes a socket's next message and notes it as sent, unless nothing that it shows has changed.
    pub fn message(&mut self, last: &mut Option<LastSent>, me: Option<Value>) -> Option<String> {
        let shared = self.since(last.as_ref().map(|last| &last.top));
        let (kind, revision, new_me) = match last {
            None => ("snapshot", self.revision, me.as_ref()),
            Some(last) => {
                last.top = self.top.clone();
                ("update", Revision(last.revision.0 + 1), me.as_ref().filter(|_| me != last.me))
            }
        };
        if new_me.is_none() && !shared.is_news {
            return None;
        }
        let board_revision = Some(self.revision);
        let text =
            shared.after(OwnFields { kind: Some(kind), revision, board_revision, me: new_me });
        *last = Some(LastSent { revision, top: self.top.clone(), me });
        Some(text)
    }

    fn since(&mut self, known: Option<&Rc<BoardTop>>) -> Rc<SharedFields> {
        let address = |top: Option<&Rc<BoardTop>>| top.map(Rc::as_ptr);
        if let Some((_, shared)) =
            self.written.iter().find(|(top, _)| address(top.as_ref()) == address(known))
        {
            return shared.clone();
        }
        let fields = known.map_or_else(|| all(&self.top), |known| changed(known, &self.top));
        let is_news = fields.len() > 1 || fields.get("changes") != Some(&json!([]));
        let shared = Rc::new(SharedFields { json: to_json(&fields), is_news });
        self.written.push((known.cloned(), shared.clone()));
        shared
    }
}

fn heading(top: &BoardTop) -> Map<String, Value> {
    let fields =
        [("title", json!(top.title)), ("endsAt", json!(top.ends_at)), ("ended", json!(top.ended))];
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

fn all(top: &BoardTop) -> Map<String, Value> {
    let mut fields = heading(top);
    fields.insert("top".into(), top.entries.iter().map(RankedEntry::view).collect());
    fields
}

fn changed(known: &BoardTop, top: &BoardTop) -> Map<String, Value> {
    let before = heading(known);
    let mut fields = heading(top);
    fields.retain(|name, value| before[name] != *value);
    let mut known_rows = known.entries.iter().map(RankedEntry::view);
    let rows = top.entries.iter().map(RankedEntry::view);
    fields.insert(
        "changes".into(),
        rows.filter(|row| known_rows.next().as_ref() != Some(row)).collect(),
    );
    if top.entries.len() < known.entries.len() {
        fields.insert("length".into(), json!(top.entries.len()));
    }
    fields
}
