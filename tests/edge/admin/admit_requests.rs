//! The body of `admit` is one clear order, or it is refused.

use anteroom::edge::admin::operations::admit_request;
use anteroom::engine::base::Code;
use anteroom::engine::protocol::AdmitRequest;
use proptest::prelude::*;
use serde_json::json;

use crate::get;
use crate::support::arbitrary::{self, repeatable};

#[test]
fn an_order_is_a_count_or_what_is_available() {
    assert_eq!(admit_request(json!({ "count": 3 })), Ok(AdmitRequest::Count(3)));
    let order = admit_request(json!({ "available": 0, "ttlSeconds": 5 }));
    assert_eq!(order, Ok(AdmitRequest::Available { count: 0, ttl: Some(5_000) }));
}

#[test]
fn an_unclear_or_oversized_order_is_refused_by_the_name_of_its_field() {
    for (body, field) in [
        (json!({}), "count"),
        (json!({ "count": 1, "available": 1 }), "available"),
        (json!({ "count": -1 }), "count"),
        (json!({ "count": 10_000_001 }), "count"),
        (json!({ "available": 10_000_001 }), "available"),
        (json!({ "count": 1, "ttlSeconds": 5 }), "ttlSeconds"),
        (json!({ "available": 1, "ttlSeconds": 0 }), "ttlSeconds"),
        (json!({ "available": 1, "ttl": 5 }), "ttl"),
    ] {
        let detail = admit_request(body).unwrap_err().detail;
        assert!(detail.contains(field), "{detail}");
    }
}

#[test]
fn an_idempotency_key_is_1_to_255_bytes() {
    let accepted = [0, 1, 255, 256].map(|length| {
        get("https://shop.test/", &[("idempotency-key", &"k".repeat(length))])
            .idempotency_key()
            .is_ok()
    });
    assert_eq!(accepted, [false, true, true, false]);
}

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn any_json_gives_the_number_that_it_names_or_is_refused(body in arbitrary::json()) {
        let named = |field: &str| body[field].as_f64();
        match admit_request(body.clone()) {
            Ok(AdmitRequest::Count(count)) => prop_assert_eq!(named("count"), Some(count.into())),
            Ok(AdmitRequest::Available { count, .. }) => {
                prop_assert_eq!(named("available"), Some(count.into()));
            }
            Err(problem) => prop_assert_eq!(problem.code, Code::InvalidRequest),
        }
    }
}
