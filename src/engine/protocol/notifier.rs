//! Where a visitor wants to be reminded of their turn.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::engine::base::{Code, Generation, Number, Problem, Subject};

/// Long enough for any email address, and not much longer.
const MAX_CONTACT_CHARACTERS: usize = 256;

/// An international number has up to 15 digits, and may be written after a prefix such as 00 or 011.
const PHONE_DIGITS: RangeInclusive<usize> = 6..=18;

/// What people write between the digits of a phone number, on Western and on East Asian keyboards.
const PHONE_PUNCTUATION: &str = "+-./()–‐‑＋－ー−（）";

/// An email address, a phone number or a URI, as the visitor typed it and unverified. Empty withdraws the reminder.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Contact(String);

impl Contact {
    pub fn new(text: &str) -> Result<Self, Problem> {
        let text = text.trim();
        if text.chars().count() > MAX_CONTACT_CHARACTERS || text.contains(char::is_control) {
            let detail =
                format!("contact: must be one line of up to {MAX_CONTACT_CHARACTERS} characters");
            return Code::InvalidRequest.refuse(detail);
        }
        if !(text.is_empty() || is_email_address(text) || is_phone_number(text) || is_uri(text)) {
            return Code::InvalidRequest.refuse(
                "contact: must be an email address, a phone number, or a URI such as member:42",
            );
        }
        Ok(Self(text.into()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it is this member's id, by itself or as a URI such as `member:42`.
    pub fn names(&self, member: &Subject) -> bool {
        self.0
            .strip_suffix(member.as_str())
            .is_some_and(|start| start.is_empty() || start.ends_with(':'))
    }
}

/// A member whose contacts are to be deleted, and the tickets that they have had.
#[derive(Debug, Serialize, Deserialize)]
pub struct ErasedMember {
    pub member: Subject,
    pub generation: Generation,
    pub numbers: Vec<Number>,
}

/// What a visitor asks of the Notifier. It answers with the contact that their ticket then has.
#[derive(Debug, Serialize, Deserialize)]
pub struct ContactRequest {
    pub generation: Generation,
    pub number: Number,
    pub action: ContactAction,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ContactAction {
    Read,
    /// Sets, replaces or withdraws the contact.
    Set(Contact),
    /// Moves the contact, if there is one, from the visitor's earlier ticket with this number.
    TakeFrom(Number),
}

impl ContactRequest {
    /// The numbers of the tickets that it is about.
    pub fn numbers(&self) -> impl Iterator<Item = Number> {
        let earlier = match self.action {
            ContactAction::TakeFrom(earlier) => Some(earlier),
            ContactAction::Read | ContactAction::Set(_) => None,
        };
        earlier.into_iter().chain([self.number])
    }
}

/// This catches slips of the hand, and is no parser: only sending can show whether an address exists.
fn is_email_address(text: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c == '-' || c.is_alphanumeric() || !c.is_ascii())
    };
    text.split_once('@').is_some_and(|(name, domain)| {
        !name.is_empty() && domain.contains('.') && domain.split('.').all(is_label)
    }) && !text.contains(char::is_whitespace)
}

fn is_phone_number(text: &str) -> bool {
    PHONE_DIGITS.contains(&text.chars().filter(|c| c.is_numeric()).count())
        && text
            .chars()
            .all(|c| c.is_numeric() || c.is_whitespace() || PHONE_PUNCTUATION.contains(c))
}

/// A shop's own page may name any other channel in this way.
fn is_uri(text: &str) -> bool {
    url::Url::parse(text).is_ok() && !text.ends_with(':') && !text.contains(char::is_whitespace)
}

impl std::fmt::Debug for Contact {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("Contact")
    }
}
