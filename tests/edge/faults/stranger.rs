//! Sends the edge whatever a stranger likes, and checks what comes of it. The fuzz target `request` shares this file.

use anteroom::host::RawRequest;
use serde_json::json;

use crate::host::{Reply, Sent, Site};

pub const SECRET: &str = "not-a-real-secret-not-a-real-secret";

/// A site whose event and board have every setting that makes the edge read more of a request.
pub fn site() -> Site {
    let secret = json!({ "secret": SECRET });
    let site = Site::with_sale(json!({
        "ratePerMinute": 600, "routes": ["/tickets/*", "/buy.php?id=7"], "joinsPerMinutePerIp": 1, "originAccess": secret,
        "bypass": { "routes": ["/tickets/img/*"], "cidrs": ["192.0.2.0/24"] },
        "allowedOrigins": ["https://*.shop.test"], "cookie": { "domain": "shop.test" },
        "trustedProxy": { "secret": SECRET, "ipHeader": "x-real-ip", "hostHeader": "x-forwarded-host" },
        "invites": { "secret": SECRET, "loginUrl": "/login?next={return}" },
        "turnstile": { "siteKey": "key", "secret": SECRET },
    }));
    site.admin("PUT", "/boards/club", json!({ "invites": secret })).ok();
    site.world()
        .serve("https://challenges.cloudflare.com/", |_| Reply::new(200, r#"{"success":false}"#));
    site
}

/// `text` is a method and a path, a line for each header, an empty line and a body.
///
/// Nobody can pass the site's bot check or sign an invite, so whatever is sent, nobody gets a ticket or a token.
pub fn send_as_stranger(site: &Site, text: &str) {
    let (head, body) = text.split_once("\n\n").unwrap_or((text, ""));
    let (first, headers) = head.split_once('\n').unwrap_or((head, ""));
    let (method, path) = first.split_once(" /").unwrap_or(("GET", first));
    // The runtime lets no control character into a header, or into a URL.
    let is_clean = |text: &str| !text.contains(char::is_control);
    let headers =
        headers.lines().filter(|line| is_clean(line)).filter_map(|line| line.split_once(": "));
    let headers = headers.map(|(name, value)| (name.into(), value.into())).collect();
    let path: String = path.chars().filter(|character| !character.is_control()).collect();
    let reply =
        site.send(Sent { headers, body: body.into(), ..Sent::new(method, &format!("/{path}")) });

    assert!(reply.status < 500, "whatever is refused is the sender's fault: {reply:?}");
    for (name, value) in &reply.headers {
        // These two give back a header as it came.
        let is_echo = matches!(&**name, "access-control-allow-origin" | "sec-websocket-protocol");
        assert!(is_clean(value) && (value.is_ascii() || is_echo), "{name}: {value:?}");
        let is_credential =
            ["anteroom_ticket_", "anteroom_token_"].iter().any(|kind| value.starts_with(kind));
        assert!(
            name != "set-cookie" || !is_credential || value.contains("=;"),
            "a stranger was given {value}"
        );
    }
    for forwarded in site.world().requests.take() {
        assert_eq!(
            forwarded.header("anteroom-token"),
            None,
            "the origin was shown a stranger's token"
        );
    }
    site.world().calls.take();
    site.world().log.take();
    // A socket would otherwise keep its relay's rounds going for ever.
    if reply.wire.is_some() {
        site.world().restart("BoardRelay");
    }
}
