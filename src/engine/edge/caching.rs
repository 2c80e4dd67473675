//! Keeps a guarded response out of shared caches, which would serve it to those who have not queued. How long a
//! browser keeps it stays the origin's choice.

/// What a cache in front heeds in place of `Cache-Control`, besides any header like `CDN-Cache-Control`: Fastly and
/// Varnish, nginx, and Akamai.
const FOR_SHARED_CACHES: [&str; 3] = ["surrogate-control", "x-accel-expires", "edge-control"];

/// Whether a header has to go. Its name is in lower case.
pub fn is_for_shared_caches(name: &str) -> bool {
    name.ends_with("-cache-control") || FOR_SHARED_CACHES.contains(&name)
}

/// The `Cache-Control` to send in place of the origin's, if that will not do.
pub fn private_policy(origins: &str) -> Option<String> {
    let mut is_quoted = false;
    let directives = origins.split(|it| {
        is_quoted ^= it == '"';
        it == ',' && !is_quoted
    });
    let directives = directives.map(str::trim).filter(|it| !it.is_empty());
    let (shared, mut kept): (Vec<_>, Vec<_>) = directives.partition(|it| allows_sharing(it));
    let forbids =
        |it: &&str| it.eq_ignore_ascii_case("private") || it.eq_ignore_ascii_case("no-store");
    if !kept.iter().any(forbids) {
        kept.insert(0, "private");
    } else if shared.is_empty() {
        return None;
    }
    Some(kept.join(", "))
}

/// `private="Set-Cookie"` lets a shared cache keep everything else.
fn allows_sharing(directive: &str) -> bool {
    match directive.split_once('=') {
        Some((name, _)) => {
            ["s-maxage", "private"].iter().any(|it| name.trim().eq_ignore_ascii_case(it))
        }
        None => directive.eq_ignore_ascii_case("public"),
    }
}
