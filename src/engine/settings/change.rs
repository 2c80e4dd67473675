//! What an operator can do to an event or a board.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::base::{Code, EventId, Problem};

/// What an operator asks of the Directory.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Change {
    Put(Value),
    Patch(Value),
    Reset,
    Delete,
}

impl Change {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Put(_) => "put",
            Self::Patch(_) => "patch",
            Self::Reset => "reset",
            Self::Delete => "delete",
        }
    }

    pub fn is_stock_only(&self) -> bool {
        matches!(self, Self::Patch(patch) if is_stock_only(patch))
    }

    /// Removes `id` from the body, so that what `GET` returned can be sent straight back. Refuses a different id.
    pub fn without_id(mut self, id: &EventId) -> Result<Self, Problem> {
        if let Self::Put(Value::Object(fields)) | Self::Patch(Value::Object(fields)) = &mut self
            && fields.remove("id").is_some_and(|given| given != id.as_str())
        {
            return Code::InvalidSettings.refuse("id: differs from the id in the URL");
        }
        Ok(self)
    }
}

/// Whether the patch changes only `stock`, which is the one patch that an origin may send.
pub fn is_stock_only(patch: &Value) -> bool {
    patch.as_object().is_some_and(|fields| fields.keys().all(|name| name == "stock"))
}
