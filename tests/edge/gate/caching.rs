//! No shared cache may keep a guarded response, and the origin's other rules are left alone.

use anteroom::edge::gate::origin::{is_for_shared_caches, private_policy};

#[test]
fn only_shared_caching_is_taken_away() {
    for (origins, sent) in [
        ("", "private"),
        ("public, max-age=600", "private, max-age=600"),
        ("PUBLIC,S-MaxAge=60 , stale-while-revalidate=5", "private, stale-while-revalidate=5"),
        ("no-cache", "private, no-cache"),
        ("private, s-maxage=60", "private"),
        ("no-store, public", "no-store"),
        (r#"private="Set-Cookie, X-User", max-age=5"#, "private, max-age=5"),
        (r#"no-cache="a, private""#, r#"private, no-cache="a, private""#),
    ] {
        assert_eq!(private_policy(origins).as_deref(), Some(sent), "{origins}");
    }
    for kept in ["private, no-cache", "no-store", "max-age=60, Private"] {
        assert_eq!(private_policy(kept), None, "{kept}");
    }
}

#[test]
fn headers_that_a_cdn_would_prefer_are_dropped() {
    for name in
        ["cdn-cache-control", "vercel-cdn-cache-control", "surrogate-control", "x-accel-expires"]
    {
        assert!(is_for_shared_caches(name), "{name}");
    }
    for name in ["cache-control", "etag", "expires", "access-control-max-age"] {
        assert!(!is_for_shared_caches(name), "{name}");
    }
}
