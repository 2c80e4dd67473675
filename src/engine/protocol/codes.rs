//! Access codes: what the edge asks of an event's list of them, and what it then tells the Room.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::engine::base::{Address, Claimant, Number, Problem};

const MAX_CHARACTERS: usize = 64;

/// A code in capitals, without its spaces and hyphens. It is kept out of debug output.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccessCode(String);

/// A hash of a code. The Room counts uses by it, and never sees the code itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CodeId(#[serde(with = "hex")] pub [u8; 12]);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedCode {
    /// As it was imported.
    pub code: String,
    /// 0 once it is revoked.
    pub uses: u32,
}

/// A visitor's code, and the address that it counts against if it is wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CodeCheck(pub AccessCode, pub Option<Address>);

/// How many uses a code allows in all, or why it will not do.
pub type CodeVerdict = Result<u32, Problem>;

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
    /// The numbers of the first few tickets that were issued for this code.
    pub numbers: Vec<Number>,
}

impl AccessCode {
    pub fn new(typed: &str) -> Result<Self, &'static str> {
        // Mail programs and phones make dashes of hyphens, and a Japanese keyboard types wide letters.
        let is_ignored = |c: char| {
            c.is_whitespace()
                || matches!(
                    c,
                    '-' | '\u{ad}' | '\u{200b}' | '\u{2010}'..='\u{2015}' | '\u{2212}' | 'ー'
                )
        };
        let narrow = |c: char| {
            if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c }
        };
        let kept = typed.chars().map(narrow).filter(|&c| !is_ignored(c));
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
