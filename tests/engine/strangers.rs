//! Nothing that a stranger sends makes the edge panic, or gets into a page or a header as anything but text.

use proptest::prelude::*;
use serde_json::json;

use crate::support::arbitrary::repeatable;
use crate::support::stranger::{SECRET, read_as_the_edge_does};

const PATH: &str =
    r"(tickets/|_anteroom/v1/(events/sale/(status|page)|admin/events/sale/(sessions|subjects)/))?";
const HEADER: &str = "accept-language|authorization|cookie|origin|anteroom-(ticket|token|invite)|upgrade|\
    sec-websocket-protocol|sec-fetch-site|last-event-id|cf-connecting-ip|x-real-ip|x-forwarded-(host|proto)";

/// Pieces that mean something to one parser or another, and anything else.
const TEXT: &str = r#"([/\\.;,=:?&#%<>"' \[\]-]|%2[eEf5]|%ff|%0a|q=(nan|0|inf)|en|https://|a\.shop\.test|websocket|Bearer |anteroom_(ticket|token|invite)_sale=|1\.k\.sale\.|e30\.|[0-9]{1,22}|\PC){0,24}"#;

proptest! {
    #![proptest_config(repeatable())]

    #[test]
    fn any_request_is_read_or_refused(
        path in PATH,
        query in r"(\?(return|lang|cursor|waitMs)=/?)?",
        rest in TEXT,
        headers in prop::collection::vec((HEADER, TEXT), 0..8),
        is_proxied: bool,
        body in ("invite|turnstile|contact", TEXT),
    ) {
        let proxy = is_proxied.then(|| ("anteroom-proxy-secret".to_owned(), SECRET.to_owned()));
        let headers = String::from_iter(headers.iter().chain(&proxy).map(|(name, value)| format!("{name}: {value}\n")));
        read_as_the_edge_does(&format!("GET /{path}{query}{rest}\n{headers}\n{}", json!({ body.0: body.1 })));
    }
}
