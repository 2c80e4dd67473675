//! What pages on other sites may do with an event's routes.

use super::request::Request;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::settings::event::Event;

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

/// Refuses a post from a site that is not allowed. It would come without the ticket's cookie, which a
/// new ticket would then replace, or with `sameSite: none` it would act in the visitor's name.
pub fn check_post(request: &Request, event: &Event) -> Result<(), Problem> {
    let is_foreign = request.header("sec-fetch-site").as_deref() == Some("cross-site");
    if is_foreign { require_allowed_origin(request, event).map(drop) } else { Ok(()) }
}

/// Refuses a socket from a site that is not allowed. Browsers send cookies with any site's socket,
/// and let that site read it.
pub fn check_socket(request: &Request, event: &Event) -> Result<(), Problem> {
    if request.is_from_own_site() {
        Ok(())
    } else {
        require_allowed_origin(request, event).map(drop)
    }
}
