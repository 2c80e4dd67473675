//! Bearer tokens, as operators and origins send them.

use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::secret::SecretDigest;

/// Checks that an `Authorization` header holds the `expected` secret.
pub fn check_bearer(expected: &SecretDigest, authorization: Option<&str>) -> Result<(), Problem> {
    let offered = authorization
        .and_then(|header| header.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    match offered {
        Some((_, token)) if expected.matches(token) => Ok(()),
        Some(_) => Err(Code::Unauthorized.because("the bearer token is wrong")),
        None => Err(Code::Unauthorized.because("send Authorization: Bearer and the admin token")),
    }
}
