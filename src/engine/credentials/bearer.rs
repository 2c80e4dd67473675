//! Bearer tokens, as operators and origins send them.

use crate::engine::base::{Code, Problem};

/// The token in an `Authorization` header.
pub fn bearer_token(authorization: Option<&str>) -> Result<&str, Problem> {
    let offered = authorization
        .and_then(|header| header.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let missing = || Code::Unauthorized.because("send Authorization: Bearer and the admin token");
    offered.map(|(_, token)| token.trim()).filter(|token| !token.is_empty()).ok_or_else(missing)
}
