//! The codes that Anteroom makes up.

use crate::engine::base::Seed;
use crate::engine::protocol::AccessCode;

/// No vowels, so that no code spells a word, and no look-alike characters. Twelve of these make 57 bits.
const ALPHABET: &[u8] = b"23456789BCDFGHJKMNPQRSTVWXZ";

pub fn spell(Seed(bytes): Seed) -> String {
    let mut bits = bytes.first_chunk().map_or(0, |first| u128::from_be_bytes(*first));
    let mut next = |_| {
        let letter = ALPHABET[(bits % ALPHABET.len() as u128) as usize];
        bits /= ALPHABET.len() as u128;
        char::from(letter)
    };
    [(); 3].map(|()| (0..4).map(&mut next).collect::<String>()).join("-")
}

pub fn looks_random(code: &AccessCode) -> bool {
    code.as_str().len() == 12 && code.as_str().bytes().all(|byte| ALPHABET.contains(&byte))
}
