//! Who is behind a request, which decides what answer they can use.

use super::frameworks::Framework;
use super::request::{Request, Source};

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
    /// Any other request that one of the site's own pages makes.
    OwnPage,
    /// A program, or a script on another site.
    Script,
    /// Nobody is looking at the answers to these, so they never take a place.
    Prefetch,
    LinkPreview,
    Crawler,
}

impl Requester {
    pub fn of(request: &Request) -> Self {
        let accept = request.header("accept").unwrap_or_default();
        let agent = request.header("user-agent").unwrap_or_default().to_ascii_lowercase();
        let is_one_of = |names: &[&str]| names.iter().any(|name| agent.contains(name));

        if PREFETCH_HEADERS.into_iter().any(|name| request.header(name).is_some()) {
            Self::Prefetch
        } else if !request.is_write() && is_one_of(&LINK_PREVIEWERS) {
            Self::LinkPreview
        } else if is_one_of(&CRAWLERS) {
            // Some crawlers run a page's scripts.
            if is_navigation(request, &accept) { Self::Crawler } else { Self::Script }
        } else if let Some(framework) = Framework::of(request) {
            // One on another site could not follow the way to this site's pages.
            if request.is_from_own_site() { Self::Framework(framework) } else { Self::Script }
        } else if is_navigation(request, &accept) {
            Self::Person
        } else if request.source() == Source::OwnPage && request.header("upgrade").is_none() {
            // A socket is left out, as its handshake follows no redirect.
            Self::OwnPage
        } else {
            Self::Script
        }
    }

    /// Whether a person is loading a page. Most requests are not, and it takes few headers to tell.
    pub fn is_person(request: &Request) -> bool {
        is_navigation(request, &request.header("accept").unwrap_or_default())
            && Self::of(request) == Self::Person
    }

    /// Whether the request loads a whole page for a person, by the browser or by a framework.
    pub fn loads_page(request: &Request) -> bool {
        match Self::of(request) {
            Self::Framework(framework) => framework.follows_link(request),
            requester => requester == Self::Person && !request.is_write(),
        }
    }

    /// Whether the request is from a script on one of the site's own pages, and not from a client that queues by itself.
    pub fn may_use_door(request: &Request) -> bool {
        matches!(Self::of(request), Self::OwnPage | Self::Framework(_))
            && request.header("anteroom-token").is_none_or(|token| token.is_empty())
            && request.header("anteroom-joins").is_none()
    }

    /// Whether a browser says that it is for a file, such as an image, or is a beacon. Over plain HTTP only what it
    /// accepts can tell.
    pub fn wants_file(request: &Request) -> bool {
        let starts = |name, start| request.header(name).is_some_and(|text| text.starts_with(start));
        request.header("sec-fetch-dest").is_some_and(|destination| destination != "empty")
            || starts("sec-fetch-mode", "no-cors")
            || starts("accept", "image/")
            || starts("accept", "text/css")
    }

    /// Whether it may be for a stylesheet, an image or the like. Some origins serve a page whatever is added to its
    /// path, so a request for a page is not taken for one.
    pub fn may_want_file(request: &Request) -> bool {
        let accept = request.header("accept").unwrap_or_default();
        !request.is_write() && !is_navigation(request, &accept) && Framework::of(request).is_none()
    }

    /// Whether a refusal has to be a page. The others get JSON.
    pub fn reads_pages(self) -> bool {
        match self {
            Self::Framework(framework) => framework.shows_html(),
            _ => self.navigates(),
        }
    }

    /// Whether the answer is shown as a page of its own.
    pub fn navigates(self) -> bool {
        matches!(self, Self::Person | Self::LinkPreview | Self::Crawler)
    }

    /// Whether it is a person's browser on this site, which keeps the cookies that it is given.
    pub fn is_shopper(self) -> bool {
        matches!(self, Self::Person | Self::Framework(_) | Self::OwnPage)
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
