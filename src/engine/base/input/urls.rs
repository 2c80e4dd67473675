//! URLs and hosts.

use url::{Host, Url};

use crate::engine::base::problem::{Code, Problem};

/// Parses an `http` or `https` URL. One with a user name or a password is refused.
pub fn web_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    // Parsers forgive `https:host`, which a browser may take for a relative URL.
    let is_web = matches!(url.scheme(), "http" | "https") && text.contains("://");
    (is_web && url.username().is_empty() && url.password().is_none()).then_some(url)
}

/// Returns a URL's origin as a browser writes it. `None` if the URL has a path, a query or a fragment.
pub fn bare_origin(text: &str) -> Option<String> {
    let url = web_url(text)?;
    let has_more = url.query().or(url.fragment()).is_some() || url.path().contains(|c| c != '/');
    (!has_more).then(|| url.origin().ascii_serialization())
}

/// Parses a URL whose scheme can only be a native app's own. A scheme that starts with `ht` is taken for a mistyped `https`.
pub fn app_url(text: &str) -> Option<Url> {
    const BROWSERS_OWN: [&str; 8] =
        ["about", "blob", "data", "filesystem", "intent", "javascript", "vbscript", "view-source"];
    let url = Url::parse(text).ok()?;
    let is_known = url.is_special() || BROWSERS_OWN.contains(&url.scheme());
    (!is_known && !url.scheme().starts_with("ht")).then_some(url)
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.') == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Splits an absolute URL after its scheme, host and port. The rest stays exactly as it was written.
pub fn split_site(url: &str) -> (&str, &str) {
    let host_at = url.find("://").map_or(0, |at| at + 3);
    url.split_at(url[host_at..].find(['/', '?', '#']).map_or(url.len(), |at| host_at + at))
}

/// What comes before any query or fragment, exactly as it was written.
///
/// A URL parser would resolve dot segments, and the gate has to see those.
pub fn path_of(path_and_query: &str) -> &str {
    path_and_query.split(['?', '#']).next().unwrap_or_default()
}

/// Escapes a value for a query or a cookie.
pub fn encode(value: &str) -> String {
    form_urlencoded::byte_serialize(value.as_bytes()).collect()
}

/// A host without its port, final dot or capitals.
pub fn host_name(host: &str) -> String {
    let name = host.rsplit_once(':').filter(|(_, port)| !port.contains(']'));
    name.map_or(host, |(name, _)| name).trim_end_matches('.').to_ascii_lowercase()
}

/// Whether `text` is a host name or an address, with an optional port, and has no character such as `/` or `@` that
/// could make a URL point at another host.
pub fn is_host(text: &str) -> bool {
    (1..=260).contains(&text.len())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b".-_:[]".contains(&b))
}

/// Whether a host name is `domain` or lies under it, as a browser judges for a cookie.
pub fn is_within(host: &str, domain: &str) -> bool {
    let domain = domain.trim_start_matches('.').to_ascii_lowercase();
    host.strip_suffix(&domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// A `Location` for a path on this site, spelled so that no browser can take it for another site.
pub fn local_location(path: &str) -> Result<String, Problem> {
    let is_path = path.starts_with('/') && !path.contains(char::is_control);
    if !is_path {
        return Code::InvalidRequest.refuse("return: must be a path on this site");
    }
    let guard = if path[1..].starts_with(['/', '\\']) { "/." } else { "" };
    let path = percent_encoding::utf8_percent_encode(path, percent_encoding::CONTROLS);
    Ok(format!("{guard}{path}"))
}
