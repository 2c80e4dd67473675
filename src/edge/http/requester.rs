//! Who is behind a request, which decides what answer they can use.

use super::request::Request;

/// Browsers and frameworks mark what they fetch in advance with one of these.
const PREFETCH_HEADERS: [&str; 7] = [
    "sec-purpose",
    "purpose",
    "x-purpose",
    "x-moz",
    "x-sec-purpose",
    "hx-preloaded",
    "next-router-prefetch",
];

/// Parts of the user agents with which chat apps and social networks fetch a link's card.
const LINK_PREVIEWERS: [&str; 16] = [
    "facebookexternalhit",
    "twitterbot",
    "slackbot",
    "discordbot",
    "telegrambot",
    "whatsapp/",
    "linkedinbot",
    "skypeuripreview",
    "kakaotalk-scrap",
    "line-poker",
    "pinterestbot",
    "redditbot",
    "mastodon/",
    "cardyb",
    "iframely",
    "embedly",
];

/// A bare "bot" would also match the name of a phone.
const CRAWLERS: [&str; 4] = ["bot/", "spider", "crawler", "+http"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requester {
    /// A browser that loads a page by any method, perhaps through a service worker.
    Person,
    /// A library that fetches a page, or a part of one, in place of the browser.
    Framework(Framework),
    Script,
    /// Nobody is looking at the answers to these, so they never take a place.
    Prefetch,
    LinkPreview,
    Crawler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Htmx,
    Turbo,
    Inertia,
}

impl Framework {
    fn of(request: &Request, accept: &str) -> Option<Self> {
        let has = |name| request.header(name).is_some();
        if has("hx-request") {
            Some(Self::Htmx)
        } else if has("x-turbo-request-id") || has("turbo-frame") || accept.contains("turbo-stream")
        {
            Some(Self::Turbo)
        } else {
            has("x-inertia").then_some(Self::Inertia)
        }
    }
}

impl Requester {
    pub fn of(request: &Request) -> Self {
        let accept = request.header("accept").unwrap_or_default();
        let agent = request.header("user-agent").unwrap_or_default().to_ascii_lowercase();
        let is_one_of = |names: &[&str]| names.iter().any(|name| agent.contains(name));

        if PREFETCH_HEADERS.into_iter().any(|name| request.header(name).is_some()) {
            Self::Prefetch
        } else if let Some(framework) = Framework::of(request, &accept) {
            // One on another site could not follow the way to this site's pages.
            if request.is_from_own_site() { Self::Framework(framework) } else { Self::Script }
        } else if !request.is_write() && is_one_of(&LINK_PREVIEWERS) {
            Self::LinkPreview
        } else if !is_navigation(request, &accept) {
            Self::Script
        } else if is_one_of(&CRAWLERS) {
            Self::Crawler
        } else {
            Self::Person
        }
    }

    /// Whether a person is loading a page. Most requests are not, and it takes few headers to tell.
    pub fn is_person(request: &Request) -> bool {
        is_navigation(request, &request.header("accept").unwrap_or_default())
            && Self::of(request) == Self::Person
    }

    /// Whether it may be for a stylesheet, an image or the like. Some origins serve a page whatever is added to its
    /// path, so a request for a page is not taken for one.
    pub fn may_want_file(request: &Request) -> bool {
        let accept = request.header("accept").unwrap_or_default();
        !request.is_write()
            && !is_navigation(request, &accept)
            && Framework::of(request, &accept).is_none()
    }

    /// Whether a refusal has to be a page. The others get JSON.
    pub fn reads_pages(self) -> bool {
        !matches!(self, Self::Script | Self::Prefetch)
    }
}

fn is_navigation(request: &Request, accept: &str) -> bool {
    let wants_page = accept.starts_with("text/html");
    let looks_like_one = match request.header("sec-fetch-mode").as_deref() {
        Some("navigate") => true,
        // A service worker that passes a navigation on with options of its own changes its mode to
        // this. What it accepts is still the browser's list.
        Some("same-origin") => wants_page && accept.contains("application/xhtml+xml"),
        // Browsers send no Sec-Fetch headers over plain HTTP, and old ones never do.
        _ => match request.header("sec-fetch-dest") {
            Some(destination) => destination == "document",
            None => {
                wants_page
                    && request.header("x-requested-with").as_deref() != Some("XMLHttpRequest")
            }
        },
    };
    looks_like_one && matches!(request.method(), "GET" | "POST")
}
