//! What pages on other sites may do with an event's routes.

use super::request::Request;
use crate::engine::base::{Code, Problem};
use crate::engine::settings::Event;

/// The request's `Origin`, if it is another site that the event allows.
pub fn allowed_origin(request: &Request, event: &Event) -> Option<String> {
    event.settings.allowed_origins.first()?;
    request.header("origin").filter(|origin| event.settings.allows_origin(origin))
}

/// The same, for a request that only another site makes.
pub fn require_allowed_origin(request: &Request, event: &Event) -> Result<String, Problem> {
    let refusal = || Code::OriginNotAllowed.because("the page's origin is not in allowedOrigins");
    allowed_origin(request, event).ok_or_else(refusal)
}

/// Which other sites may send a visitor's browser to a route. The route table has one for each route that heeds cookies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrossSite {
    /// Any, since it does no more than a link to a guarded page would. Only allowed sites can read the answer.
    Any,
    /// Only those in `allowedOrigins`. Another could act in the visitor's name with `sameSite: none`, or have a new
    /// ticket replace theirs without it. Browsers also let any site read its socket.
    Allowed,
}

impl CrossSite {
    pub fn check(self, request: &Request, event: &Event) -> Result<(), Problem> {
        let needs_leave = self != Self::Any && !is_own(request);
        if needs_leave { require_allowed_origin(request, event).map(drop) } else { Ok(()) }
    }
}

/// Browsers leave `Sec-Fetch-Site` out of sockets, and out of everything over plain HTTP.
fn is_own(request: &Request) -> bool {
    match request.header("sec-fetch-site").as_deref() {
        Some("same-origin" | "none") => true,
        Some("cross-site") => false,
        _ => request.is_from_own_site(),
    }
}
