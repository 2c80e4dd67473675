//! Secrets that are sent as they are: the operator's bearer tokens, and a trusted proxy's.

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::engine::problem::{Code, Problem};

/// Holds a digest, so that comparing takes the same time whatever the length of a guess.
#[derive(Clone, Debug)]
pub struct AdminToken([u8; 32]);

impl AdminToken {
    pub fn new(secret: &str) -> Self {
        Self(Sha256::digest(secret.trim()).into())
    }

    pub fn matches(&self, offered: &str) -> bool {
        Self::new(offered).0.ct_eq(&self.0).into()
    }

    pub fn check(&self, authorization: Option<&str>) -> Result<(), Problem> {
        let offered = authorization
            .and_then(|header| header.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        match offered {
            Some((_, token)) if self.matches(token) => Ok(()),
            Some(_) => Err(Code::Unauthorized.because("the bearer token is wrong")),
            None => {
                Err(Code::Unauthorized.because("send Authorization: Bearer and the admin token"))
            }
        }
    }
}
