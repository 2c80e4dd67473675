//! Where a visitor wants to be reminded of their turn.

use serde::{Deserialize, Serialize};

use crate::engine::base::{Code, Problem};

/// Long enough for any email address, and not much longer.
const MAX_CONTACT_CHARACTERS: usize = 256;

/// Whatever the visitor typed, unverified. Empty withdraws the reminder.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Contact(String);

impl Contact {
    pub fn new(text: &str) -> Result<Self, Problem> {
        let text = text.trim();
        if text.chars().count() > MAX_CONTACT_CHARACTERS || text.contains(char::is_control) {
            let detail =
                format!("contact: must be one line of up to {MAX_CONTACT_CHARACTERS} characters");
            return Code::InvalidRequest.refuse(detail);
        }
        Ok(Self(text.into()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl std::fmt::Debug for Contact {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Contact")
    }
}
