//! Only the admin token, sent as a bearer token, opens the operator routes.

use anteroom::engine::base::{Code, Problem, SecretDigest};
use anteroom::engine::credentials::bearer_token;
use proptest::prelude::*;

use crate::support::arbitrary::repeatable;

fn check_bearer(expected: &SecretDigest, header: Option<&str>) -> Result<bool, Problem> {
    Ok(expected.matches(bearer_token(header)?))
}

#[test]
fn the_case_of_the_scheme_and_a_newline_after_the_secret_do_not_matter() {
    for header in ["Bearer example", "bearer example", "BEARER  example"] {
        assert_eq!(
            check_bearer(&SecretDigest::new("example\n"), Some(header)),
            Ok(true),
            "{header}"
        );
    }
}

#[test]
fn a_missing_token_or_another_scheme_is_refused() {
    for header in [None, Some(""), Some("Bearer "), Some("example"), Some("Basic example")] {
        assert_eq!(
            check_bearer(&SecretDigest::new("example"), header).unwrap_err().code,
            Code::Unauthorized
        );
    }
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn a_near_miss_is_refused(secret in "[a-zA-Z]{32}", extra in "[!-~]") {
        for guess in [format!("{secret}{extra}"), secret[..31].into(), secret.to_lowercase()] {
            let checked = check_bearer(&SecretDigest::new(&secret), Some(&format!("Bearer {guess}")));
            prop_assert_eq!(checked, Ok(guess == secret));
        }
    }
}
