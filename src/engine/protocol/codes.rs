//! Access codes: what the edge asks of an event's list of them, and what it then tells the Room.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::engine::base::audit::Act;
use crate::engine::base::ids::{Address, Claimant, Number, Version};

const MAX_CHARACTERS: usize = 64;

/// A code in capitals, without its spaces and hyphens. It is kept out of debug output.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccessCode(String);

/// Names a code in the Room, which never sees one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CodeId(#[serde(with = "hex")] pub [u8; 12]);

/// Each comes with the version at which the event was made, since a list outlives a reset and not a deletion.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ToCodeList {
    /// A visitor's try. Answered with the uses that the code has in all.
    Check(AccessCode, Option<Address>),
    /// These two are answered with a [`ListedCode`].
    LookUp(AccessCode),
    Revoke(AccessCode),
    Generate {
        count: u32,
        uses: u32,
    },
    Count,
    /// Deletes the list of any event that was made earlier.
    Delete,
}

/// A request whose body or answer is a stream of CSV.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum CodeTransfer {
    Import { made: Version, charset: String, act: Act },
    Export { made: Version, act: Act },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedCode {
    /// As it was imported.
    pub code: String,
    /// 0 once it is revoked.
    pub uses: u32,
}

/// A code that is on the list, as part of a join.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoodCode {
    pub id: CodeId,
    pub uses: u32,
    pub claimant: Option<Claimant>,
}

/// What the Room knows of a code.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CodeUse {
    pub used: u32,
    /// The first few tickets that it bought.
    pub numbers: Vec<Number>,
}

impl AccessCode {
    pub fn new(typed: &str) -> Result<Self, &'static str> {
        // Mail programs and phones make dashes of hyphens, and a Japanese keyboard types wide letters.
        let is_ignored = |it: char| {
            it.is_whitespace()
                || matches!(
                    it,
                    '-' | '\u{ad}' | '\u{200b}' | '\u{2010}'..='\u{2015}' | '\u{2212}' | 'ー'
                )
        };
        let narrow = |it: char| {
            if ('！'..='～').contains(&it) { char::from((it as u32 - 0xfee0) as u8) } else { it }
        };
        let kept = typed.chars().map(narrow).filter(|&it| !is_ignored(it));
        let code: String = kept.take(MAX_CHARACTERS + 1).flat_map(char::to_uppercase).collect();
        if !code.contains(char::is_alphanumeric) || typed.trim().contains(char::is_control) {
            Err("must be one line, with a letter or a digit in it")
        } else if code.chars().count() > MAX_CHARACTERS || typed.len() > 4 * MAX_CHARACTERS {
            Err("is longer than 64 characters")
        } else {
            Ok(Self(code))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn id(&self) -> CodeId {
        CodeId(Sha256::digest(&self.0).first_chunk().copied().unwrap_or_default())
    }
}

impl fmt::Debug for AccessCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("AccessCode")
    }
}
