//! An answer that names the origin's own address is made to name the public one.

use anteroom::edge::gate::origin::OriginAddress;

use crate::get;

#[test]
fn a_redirect_to_the_origin_is_rewritten_whatever_its_scheme() {
    let (origin, request) =
        (OriginAddress::new("http://app.internal:8080").unwrap(), get("https://shop.test/", &[]));
    for own in [
        "http://app.internal:8080",
        "https://APP.internal:8080",
        "https://app.internal",
        "//app.internal:8080",
    ] {
        let public = origin.public_location(&format!("{own}/a/../b?c"), &request);
        assert_eq!(public.as_deref(), Some("https://shop.test/a/../b?c"), "{own}");
    }
    for other in
        ["/a", "https://pay.test/", "http://app.internal:9000/", "http://app.internal.test/"]
    {
        assert_eq!(origin.public_location(other, &request), None, "{other}");
    }
}

#[test]
fn a_cookie_loses_its_domain_only_if_the_browser_would_drop_it() {
    let (origin, request) =
        (OriginAddress::new("http://app.shop.test").unwrap(), get("https://www.shop.test/", &[]));
    let public = |cookie| origin.public_cookie(cookie, &request);
    assert_eq!(
        public("a=1; domain=.App.shop.test; Priority=High").as_deref(),
        Some("a=1; Priority=High")
    );
    for kept in
        ["a=1", "a=1; Domain=shop.test", "a=1; Domain=pay.test", "domain=app.shop.test; Path=/"]
    {
        assert_eq!(public(kept), None, "{kept}");
    }
}
