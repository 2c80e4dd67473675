//! Secrets that an operator chooses, and how one that is offered is compared with them.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// The docs of 0.1.0 showed this in settings that could be pasted, so anyone may know it.
pub const EXAMPLE_SECRET: &str = "replace this with 32 or more random bytes";

/// A secret that an operator has set. It is kept out of debug output.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(description = "", extend("writeOnly" = true)))]
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Secret")
    }
}

/// Holds a digest, so that comparing takes the same time whatever the length of a guess.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SecretDigest(#[serde(with = "hex")] [u8; 32]);

impl SecretDigest {
    pub fn new(secret: &str) -> Self {
        Self(Sha256::digest(secret.trim()).into())
    }

    pub fn matches(&self, offered: &str) -> bool {
        self.equals(&Self::new(offered))
    }

    pub fn equals(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}
