//! A script or a stylesheet that goes inside a page, with the hash by which the page's policy allows it.

use base64::prelude::*;
use sha2::{Digest, Sha256};

pub struct Inline {
    pub text: String,
    /// The source to add to a policy. It starts with a space.
    pub source: String,
}

impl Inline {
    pub fn new(text: String) -> Self {
        let source = format!(" 'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(&text)));
        Self { text, source }
    }
}
