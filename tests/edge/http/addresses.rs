//! Whose address a request has, behind Cloudflare and perhaps another CDN.

use serde_json::json;

use crate::get;
use crate::support::catalog_with;

const SECRET: &str = "a secret that only the other CDN knows";
const PROXY: &str = "198.51.100.7";

fn address(secret: &str, forwarded: &str) -> Option<String> {
    let proxy = json!({ "secret": SECRET, "ipHeader": "X-Forwarded-For" });
    let headers = [
        ("cf-connecting-ip", PROXY),
        ("anteroom-proxy-secret", secret),
        ("x-forwarded-for", forwarded),
    ];
    let request = get("https://shop.test/", &headers);
    request.trust_proxies(&catalog_with(json!({ "trustedProxy": proxy })));
    request.address().map(|address| address.to_string())
}

#[test]
fn the_proxys_entry_counts_whether_or_not_cloudflare_has_added_the_proxy() {
    for forwarded in ["192.0.2.1", "10.0.0.1, 192.0.2.1", "10.0.0.1, 192.0.2.1,198.51.100.7"] {
        assert_eq!(address(SECRET, forwarded).as_deref(), Some("192.0.2.1"), "{forwarded}");
    }
}

#[test]
fn a_proxy_that_names_no_visitor_does_not_stand_for_them_all() {
    for forwarded in ["", PROXY, "192.0.2.1, unknown", "192.0.2.1, unknown, 198.51.100.7"] {
        assert_eq!(address(SECRET, forwarded), None, "{forwarded}");
    }
}

#[test]
fn without_the_secret_the_header_counts_for_nothing() {
    assert_eq!(address("a guess", "192.0.2.1").as_deref(), Some(PROXY));
}

#[test]
fn pseudo_ipv4_gives_way_to_the_real_address_and_nothing_else_does() {
    let address = |stated, v6| {
        let headers = [("cf-connecting-ip", stated), ("cf-connecting-ipv6", v6)];
        get("https://shop.test/", &headers).address().unwrap().to_string()
    };
    assert_eq!(address("240.16.0.1", "2001:db8::1"), "2001:db8::1");
    assert_eq!(address("240.16.0.1", "unknown"), "240.16.0.1");
    assert_eq!(address("192.0.2.1", "2001:db8::1"), "192.0.2.1");
    assert_eq!(address("2001:db8::2", "2001:db8::1"), "2001:db8::2");
}
