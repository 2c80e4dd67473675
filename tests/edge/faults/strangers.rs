//! Nothing that a stranger sends makes the edge panic or fail, gets them in, or gets into a header as anything but text.

use proptest::prelude::*;
use serde_json::json;

use super::stranger::{SECRET, send_as_stranger, site};
use crate::host::Site;
use crate::support::arbitrary::repeatable;

const METHOD: &str = "GET|GET|POST|POST|HEAD|OPTIONS|DELETE";
const PATH: &str = "(tickets/|buy.php|_anteroom/(v1/(keepalive|boards/club(/socket)?|admin/events/sale/(sessions|subjects)/|\
    events/sale/(status|page|join|wait|enter|link|code|socket|stream|renew|notify|move)))?)?";
const QUERY: &str = r"(\?(return|lang|cursor|waitMs|key|page|form)=/?)?";
const HEADER: &str = "accept-language|authorization|cookie|origin|referer|anteroom-(ticket|token|invite)|upgrade|\
    sec-websocket-protocol|sec-fetch-site|last-event-id|cf-connecting-ip|x-real-ip|x-forwarded-(host|proto)|\
    content-type|hx-request|hx-current-url";

/// Pieces that mean something to one parser or another, and anything else.
pub const TEXT: &str = r#"([/\\.;,=:?&#%<>"' \[\]-]|%2[eEf5]|%ff|%0a|q=(nan|0|inf)|en|https://|a\.shop\.test|websocket|Bearer |anteroom_(ticket|token|invite)_sale=|1\.k\.sale\.|e30\.|[0-9]{1,22}|\PC){0,24}"#;

thread_local! {
    static SITE: Site = site();
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4_000, ..repeatable() })]

    #[test]
    fn any_request_is_answered_or_refused(
        (method, path, query, rest) in (METHOD, PATH, QUERY, prop::option::of(TEXT)),
        headers in prop::collection::vec((HEADER, TEXT), 0..8),
        (is_proxied, is_page_load) in any::<(bool, bool)>(),
        (field, value) in ("invite|turnstile|contact|code|return", TEXT),
    ) {
        let usual = [(is_proxied, "anteroom-proxy-secret", SECRET), (is_page_load, "sec-fetch-mode", "navigate")];
        let usual = usual.into_iter().filter(|(is_sent, ..)| *is_sent).map(|(_, name, value)| (name.into(), value.into()));
        let headers = String::from_iter(headers.into_iter().chain(usual).map(|(name, value)| format!("{name}: {value}\n")));
        let rest = rest.unwrap_or_default();
        SITE.with(|site| send_as_stranger(site, &format!("{method} /{path}{query}{rest}\n{headers}\n{}", json!({ field: value }))));
    }
}
