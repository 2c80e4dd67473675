//! Access codes: what the edge asks of an event's list of them, and what it then tells the Room.

use std::fmt;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::CodePointSetData;
use icu_properties::props::DefaultIgnorableCodePoint;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::engine::base::{Address, Claimant, Number, Problem};

const MAX_CHARACTERS: usize = 64;

/// A code as it is compared. It is kept out of debug output.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccessCode {
    /// In Unicode's compatibility form and in capitals, without spaces, hyphens or invisible characters.
    folded: String,
    /// The same without Unicode's normalisation, if that differs. Lists have codes stored under such keys.
    literal: Option<String>,
}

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

/// A code on the list, and the id by which the Room counts its uses.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FoundCode(pub CodeId, pub ListedCode);

/// A code's id and how many uses it allows in all, or why it will not do.
pub type CodeVerdict = Result<(CodeId, u32), Problem>;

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
        // A Japanese keyboard types wide letters.
        let narrow = |c: char| {
            if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c }
        };
        let kept = typed.chars().map(narrow).filter(|&c| !is_separator(c));
        let literal: String = kept.take(MAX_CHARACTERS + 1).flat_map(char::to_uppercase).collect();
        if !literal.contains(char::is_alphanumeric) || typed.trim().contains(char::is_control) {
            return Err("must be one line, with a letter or a digit in it");
        }
        if literal.chars().count() > MAX_CHARACTERS || typed.len() > 4 * MAX_CHARACTERS {
            return Err("is longer than 64 characters");
        }
        let folded = (!literal.is_ascii()).then(|| fold(typed));
        Ok(match folded.filter(|folded| !folded.is_empty() && *folded != literal) {
            Some(folded) => Self { folded, literal: Some(literal) },
            None => Self { folded: literal, literal: None },
        })
    }

    pub fn as_str(&self) -> &str {
        &self.folded
    }

    pub fn literal(&self) -> Option<&str> {
        self.literal.as_deref()
    }
}

impl CodeId {
    /// Hashes the text under which a list has the code.
    pub fn of(listed_as: &str) -> Self {
        Self(Sha256::digest(listed_as).first_chunk().copied().unwrap_or_default())
    }
}

/// Mail programs and phones make dashes of hyphens, and a Japanese keyboard types a long vowel for one.
fn is_separator(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '-' | '\u{ad}' | '\u{200b}' | '\u{2010}'..='\u{2015}' | '\u{2212}' | 'ー')
}

fn fold(typed: &str) -> String {
    let invisible = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let parts = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(typed.chars());
    let kept = parts.filter(|&c| !is_separator(c) && !invisible.contains(c));
    // A Turkish keyboard's capital of `i` keeps its dot.
    let capitals = String::from_iter(kept.flat_map(char::to_uppercase)).replace("I\u{307}", "I");
    ComposingNormalizerBorrowed::new_nfc().normalize_iter(capitals.chars()).collect()
}

impl fmt::Debug for AccessCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("AccessCode")
    }
}
