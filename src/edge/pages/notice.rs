//! The pages that say why a person cannot go on as they asked, and offer them another way.

use std::rc::Rc;

use askama::Template;
use fastrand::Rng;

use super::policy::{Policy, RenderedPage};
use super::templating;
use super::theme::{self, Theme};
use super::words::Words;
use crate::edge::http::locations::{enter_location, home_location, nearby_return, wait_location};
use crate::edge::http::{ROOT, Request};
use crate::engine::base::{Code, Problem};
use crate::engine::settings::{Event, PageSettings};

pub enum NoticePage {
    Problem(Problem),
    /// A form came after the session had been ended early. This is the URL of its order's confirmation, if that is known.
    SessionOver(Option<String>),
    /// A form came from another site, and so without the visitor's cookies.
    ForeignForm,
    /// The way from another site to this one, on which a browser starts to send its strict cookies.
    Arriving,
    /// The pages of the two links that work once. Each has a button that uses it.
    Pass,
    Move,
    /// The session was copied, and is in another browser. This link would bring it here.
    Elsewhere(String),
    /// The visitor is on a pool's route, and has to say in which of these events they want to queue for `wanted`.
    Choice {
        title: Option<String>,
        events: Vec<Rc<Event>>,
        wanted: String,
    },
    /// All that a machine needs to know of the sale.
    Sale {
        is_preview: bool,
    },
}

/// A way on. `action` ends the key of its label, and is its id in the page.
struct WayOn {
    action: &'static str,
    href: String,
}

impl WayOn {
    fn label<'a>(&self, words: &Words<'a>) -> &'a str {
        words.get(&format!("action.{}", self.action))
    }
}

#[derive(Template)]
#[template(path = "notice.html", config = "src/edge/pages/askama.toml")]
struct Variables<'a> {
    theme: &'a Theme,
    t: Words<'a>,
    lang: &'a str,
    dir: &'static str,
    name: &'static str,
    heading: &'a str,
    detail: &'a str,
    cause: Option<&'a str>,
    title: Option<&'a str>,
    logo_url: Option<&'a str>,
    image_url: Option<String>,
    theme_css: Option<String>,
    /// The label of the button that uses a link which works once.
    button: Option<&'a str>,
    /// The name and the wait page of each event to choose from.
    choices: Vec<(&'a str, String)>,
    links: Vec<WayOn>,
    refresh_seconds: Option<u32>,
}

impl NoticePage {
    pub fn status(&self) -> u16 {
        match self {
            Self::Problem(problem) => problem.code.status(),
            Self::SessionOver(_) | Self::Elsewhere(_) => 409,
            Self::ForeignForm => 403,
            // Chat apps show no card for an error, and a search engine must not take this for the page.
            Self::Arriving | Self::Pass | Self::Move | Self::Sale { is_preview: true } => 200,
            Self::Sale { is_preview: false } | Self::Choice { .. } => 429,
        }
    }

    /// What its strings' keys have after `notice.`.
    fn name(&self) -> &'static str {
        match self {
            Self::SessionOver(_) => "over",
            Self::ForeignForm => "foreign",
            Self::Arriving => "arriving",
            Self::Sale { .. } => "sale",
            Self::Choice { .. } => "choice",
            Self::Pass => "pass",
            Self::Move => "move",
            Self::Elsewhere(_) => "elsewhere",
            Self::Problem(problem) => match problem.code {
                Code::OriginUnreachable => "down",
                Code::Unavailable
                | Code::Overloaded
                | Code::TooManyConnections
                | Code::TokenReplaced => "busy",
                Code::MissingSecret | Code::Misconfigured => "setup",
                Code::UnknownEvent => "gone",
                Code::LinkUsed => "used",
                Code::LinkExpired => "expired",
                Code::Blocked => "blocked",
                Code::TooEarly => "early",
                Code::CookieRequired => "cookies",
                Code::NotFound | Code::UnknownBoard => "missing",
                _ => "link",
            },
        }
    }

    /// The ways on, best first. None of them sends a form again.
    fn links(&self, request: &Request, event: Option<&Event>) -> Vec<WayOn> {
        let link = |action, href| Some(WayOn { action, href });
        let before = request.way_back();
        let (back, home) = (link("back", before.clone()), link("home", home_location(event)));
        if let Self::Elsewhere(url) = self {
            return [link("here", url.clone()), home].into_iter().flatten().collect();
        }
        if let (Self::SessionOver(confirmation), Some(event)) = (self, event) {
            let wanted = request.query("return").filter(|_| request.path().starts_with(ROOT));
            let new_visit = link("newVisit", wait_location(event, &wanted.unwrap_or(before)));
            let confirmation = confirmation.clone().and_then(|page| link("confirmation", page));
            return [confirmation, home, new_visit].into_iter().flatten().collect();
        }
        let links = match (self.name(), event) {
            ("arriving", Some(event)) => {
                [link("continue", enter_location(event, request.path_and_query())), None]
            }
            ("pass" | "move" | "choice", _) => [None, None],
            ("blocked" | "early" | "cookies", _) => [link("reopen", request.own_location()), home],
            ("used" | "expired", _) => [home, None],
            ("foreign" | "sale", _) => [link("continue", request.own_location()), home],
            ("down" | "busy" | "setup", _) if !request.is_write() => {
                [link("retry", request.own_location()), back]
            }
            ("gone", _) => {
                [nearby_return(request).map_or(home, |href| link("continue", href)), back]
            }
            _ => [back, home],
        };
        links.into_iter().flatten().collect()
    }

    /// Renders it, with the event's words and branding if the request has come as far as an event.
    pub fn render(
        &self,
        theme: &Theme,
        request: &Request,
        event: Option<&Event>,
        rng: &mut Rng,
    ) -> Result<RenderedPage, Problem> {
        let plain = PageSettings::default();
        let page = event.map_or(&plain, |event| &event.settings.page);
        let wanted = request.header("accept-language").unwrap_or_default();
        let language = theme.phrasebook.language_for(page, &wanted);
        let name = self.name();
        let refresh_seconds = match name {
            "arriving" => Some(1),
            "down" | "busy" if !request.is_write() => Some(rng.u32(10..=30)),
            _ => None,
        };
        let words = language.words(page);
        let (title, choices) = match self {
            Self::Choice { title, events, wanted } => {
                let choices =
                    events.iter().map(|event| (event.name(), wait_location(event, wanted)));
                (title.as_deref(), choices.collect())
            }
            _ => (event.and_then(|event| event.settings.title.as_deref()), Vec::new()),
        };
        let has_button = matches!(self, Self::Pass | Self::Move);
        let variables = Variables {
            theme,
            t: words,
            lang: &language.tag,
            dir: language.dir,
            name,
            heading: words.get(&format!("notice.{name}.heading")),
            detail: words.get(&format!("notice.{name}")),
            cause: if let Self::Problem(why) = self { Some(&why.detail) } else { None },
            title: title.filter(|title| !title.is_empty()),
            logo_url: page.logo_url.as_deref(),
            image_url: page.logo_url.as_ref().map(|url| request.absolute(url)),
            theme_css: theme::css(page),
            button: has_button.then(|| words.get(&format!("action.{name}"))),
            choices,
            links: self.links(request, event),
            refresh_seconds,
        };
        Ok(RenderedPage {
            html: templating::render(&variables)?,
            policy: Policy::built_in(page).header(request.host()),
        })
    }
}
