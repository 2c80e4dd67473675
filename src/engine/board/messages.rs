//! What a viewer is told: all of a board at first, and then what has changed.

use std::rc::Rc;

use serde_json::{Map, Value, json};

use crate::engine::base::ids::Revision;
use crate::engine::protocol::board_feed::BoardTop;
use crate::engine::protocol::score_entry::RankedEntry;

/// What one viewer knows.
pub(super) struct LastSent {
    revision: Revision,
    front: Rc<BoardTop>,
    me: Option<Value>,
}

/// The board at one revision, for any number of viewers.
pub(super) struct ViewerMessages {
    revision: Revision,
    front: Rc<BoardTop>,
    /// Nearly all viewers were last told the same, so the fields that they share are written once.
    written: Vec<(Option<Rc<BoardTop>>, String)>,
}

impl ViewerMessages {
    pub fn new(revision: Revision, front: Rc<BoardTop>) -> Self {
        Self { revision, front, written: Vec::new() }
    }

    /// For a plain request. `me` is for a viewer with an invite.
    pub fn answer(&mut self, me: Option<&Value>) -> String {
        let revision = self.revision.0;
        format!(r#"{{"revision":{revision}{}{}}}"#, field_for(me), self.since(None))
    }

    /// A socket's next message, unless nothing that it shows has changed. It counts as told.
    pub fn message(&mut self, told: &mut Option<LastSent>, me: Option<Value>) -> Option<String> {
        let (front, board) = (self.front.clone(), self.revision.0);
        let (kind, revision, own, shared) = match told {
            None => ("snapshot", board, field_for(me.as_ref()), self.since(None)),
            Some(told) => {
                let own = field_for(me.as_ref().filter(|_| me != told.me));
                ("update", told.revision.0 + 1, own, self.since(Some(&told.front)))
            }
        };
        if own.is_empty() && shared == NO_CHANGES {
            told.iter_mut().for_each(|told| told.front = front.clone());
            return None;
        }
        *told = Some(LastSent { revision: Revision(revision), front, me });
        Some(format!(
            r#"{{"type":"{kind}","revision":{revision},"boardRevision":{board}{own}{shared}}}"#
        ))
    }

    /// JSON fields, each after a comma.
    fn since(&mut self, known: Option<&Rc<BoardTop>>) -> &str {
        let address = |front: Option<&Rc<BoardTop>>| front.map(Rc::as_ptr);
        let found = self.written.iter().position(|(it, _)| address(it.as_ref()) == address(known));
        let at = found.unwrap_or_else(|| {
            let fields =
                known.map_or_else(|| all(&self.front), |known| changed(known, &self.front));
            let text = fields.iter().map(|(name, value)| format!(r#","{name}":{value}"#)).collect();
            self.written.push((known.cloned(), text));
            self.written.len() - 1
        });
        &self.written[at].1
    }
}

const NO_CHANGES: &str = r#","changes":[]"#;

fn field_for(me: Option<&Value>) -> String {
    me.map(|me| format!(r#","me":{me}"#)).unwrap_or_default()
}

fn heading(front: &BoardTop) -> Map<String, Value> {
    let fields = [
        ("title", json!(front.title)),
        ("endsAt", json!(front.ends_at)),
        ("ended", json!(front.ended)),
    ];
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

fn all(front: &BoardTop) -> Map<String, Value> {
    let mut fields = heading(front);
    fields.insert("top".into(), front.top.iter().map(RankedEntry::view).collect());
    fields
}

fn changed(known: &BoardTop, front: &BoardTop) -> Map<String, Value> {
    let (before, mut fields) = (heading(known), heading(front));
    fields.retain(|name, value| before[name] != *value);
    let mut known_rows = known.top.iter().map(RankedEntry::view);
    let rows = front.top.iter().map(RankedEntry::view);
    fields.insert(
        "changes".into(),
        rows.filter(|row| known_rows.next().as_ref() != Some(row)).collect(),
    );
    if front.top.len() < known.top.len() {
        fields.insert("length".into(), json!(front.top.len()));
    }
    fields
}
