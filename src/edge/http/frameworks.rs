//! The libraries that fetch pages in the browser's place, and how to make each of them load a page in full.
//!
//! No request needs to be known here in order to get through the gate. The table is for when one is refused, since a
//! framework would show its own error page in place of the waiting page, and for telling a link from any other fetch.

use serde_json::json;

use super::answer::{Answer, HTML, JSON};
use super::request::{ROOT, Request, Source};
use crate::engine::base::urls::local_location;
use crate::engine::settings::routes::page_of_data;

/// What routers add to the query of a page's data.
const ROUTERS_PARAMETERS: [&str; 4] =
    ["_rsc", "_routes", "x-sveltekit-invalidated", "x-sveltekit-trailing-slash"];

/// Turbo loads a URL in full when it finds this there.
const TURBO_RELOAD: &str = r#"<!doctype html><meta name="turbo-visit-control" content="reload">"#;

/// Livewire puts this into the open page, whose URL it has changed by then.
const LIVEWIRE_RELOAD: &str = r#"<!doctype html><meta http-equiv="refresh" content="0">"#;

/// Nuxt takes this for an empty payload of a newer build, and so loads the page in full.
const NUXT_RELOAD: &str = r#"[{"data":1,"buildId":2},{},"anteroom"]"#;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Htmx,
    Turbo,
    Inertia,
    Livewire,
    Next,
    ReactRouter,
    SvelteKit,
    Nuxt,
}

use Framework::*;

const BY_HEADER: [(&str, Framework); 10] = [
    ("hx-request", Htmx),
    ("x-turbo-request-id", Turbo),
    ("turbo-frame", Turbo),
    ("x-inertia", Inertia),
    ("x-livewire", Livewire),
    ("x-livewire-navigate", Livewire),
    ("rsc", Next),
    ("next-action", Next),
    ("x-nextjs-data", Next),
    ("x-sveltekit-action", SvelteKit),
];

const BY_PATH_ENDING: [(&str, Framework); 4] = [
    (".data", ReactRouter),
    ("/__manifest", ReactRouter),
    ("__data.json", SvelteKit),
    ("/_payload.json", Nuxt),
];

impl Framework {
    pub fn of(request: &Request) -> Option<Self> {
        // Most requests are for files, and are spared the table.
        if request.header("sec-fetch-dest").is_some_and(|destination| destination != "empty") {
            return None;
        }
        let by_header = BY_HEADER.into_iter().find(|(name, _)| request.header(name).is_some());
        // Anyone may ask for such a path, and only a page of this site is likely to be the router.
        let by_path = || {
            let found = BY_PATH_ENDING.into_iter().find(|(end, _)| request.path().ends_with(end));
            found.filter(|_| request.source() == Source::OwnPage)
        };
        let by_type = || request.header("accept")?.contains("turbo-stream").then_some(Turbo);
        by_header.or_else(by_path).map(|(_, framework)| framework).or_else(by_type)
    }

    /// Whether it shows the HTML that it is sent. The others fetch data.
    pub fn shows_html(self) -> bool {
        matches!(self, Htmx | Turbo | Inertia | Livewire)
    }

    /// Whether the request may be redirected and still count as answered. Livewire takes any redirect of an update for
    /// an order to leave the page.
    pub fn follows_redirects(self, request: &Request) -> bool {
        self != Livewire || !request.is_write()
    }

    /// Returns the `Location` of the page that the request fetches, or fetches the data of.
    pub fn page(self, request: &Request) -> String {
        if self.shows_html() {
            return request.own_location();
        }
        let (_, query) = request.path_and_query().split_once('?').unwrap_or_default();
        let mut page = page_of_data(request.path()).unwrap_or(request.path().into());
        let had_slash =
            request.path().ends_with("/_.data") || query.contains("x-sveltekit-trailing-slash");
        page.extend((had_slash && !page.ends_with('/')).then_some('/'));
        // Nuxt's query is only the build's id.
        let is_pages_own = |pair: &&str| {
            let name = pair.split('=').next().unwrap_or_default();
            self != Nuxt && !pair.is_empty() && !ROUTERS_PARAMETERS.contains(&name)
        };
        let query = Vec::from_iter(query.split('&').filter(is_pages_own)).join("&");
        let mark = if query.is_empty() { "" } else { "?" };
        local_location(&[&page, mark, &query].concat()).unwrap_or("/".into())
    }

    /// Whether the request follows a link. Otherwise it sends a form, or fetches something for the page that is open.
    pub fn follows_link(self, request: &Request) -> bool {
        let has = |name| request.header(name).is_some();
        match self {
            _ if request.is_write() => false,
            _ if request.path().starts_with(ROOT) => true,
            Htmx => has("hx-boosted") || has("hx-history-restore-request"),
            Turbo => !has("turbo-frame"),
            Livewire | Nuxt => true,
            ReactRouter if request.path().ends_with("/__manifest") => false,
            // A router fetches the open page's data again after each form, and whenever the app asks it to.
            _ => request.referring_page() != Some(self.page(request)),
        }
    }

    /// Whether what seems to follow a link may be for the open page. A strict `Referrer-Policy` hides which that is.
    pub fn may_be_refreshing(self, request: &Request) -> bool {
        matches!(self, Inertia | Next | ReactRouter | SvelteKit) && request.way_back() == "/"
    }

    /// Returns the answer that makes the browser load `location`, which is a guarded page or the wait page. `None` if
    /// any error will do, as for a link in Next.js.
    pub fn full_load(self, request: &Request, location: String) -> Option<Answer> {
        let is_here = !request.is_write() && location == request.own_location();
        Some(match self {
            Htmx => Answer::empty(429).header("hx-redirect", location),
            Inertia => Answer::empty(409).header("x-inertia-location", location),
            // These two heed the tag only in a page that has loaded well.
            Turbo if is_here => Answer::text(HTML, TURBO_RELOAD.into()),
            Livewire if is_here => Answer::text(HTML, LIVEWIRE_RELOAD.into()),
            Turbo | Livewire => Answer::redirect(location).status(303),
            Next if request.is_write() => {
                Answer::empty(429).header("x-action-redirect", location + ";push")
            }
            ReactRouter => Answer::empty(204)
                .header("x-remix-redirect", location)
                .header("x-remix-reload-document", "true"),
            SvelteKit => {
                Answer::json(&json!({ "type": "redirect", "status": 303, "location": location }))
            }
            Nuxt => Answer::text(JSON, NUXT_RELOAD.into()),
            Next => return None,
        })
    }

    /// Whether the answer that makes it leave the page is a redirect, which it follows by itself.
    pub fn leaves_by_redirect(self) -> bool {
        matches!(self, Turbo | Livewire)
    }

    /// Whether it would fetch one of the site's own pages again in place of loading it. It then has to be sent to the
    /// wait page, for which it has no route.
    pub fn needs_wait_page(self) -> bool {
        self == SvelteKit
    }
}
