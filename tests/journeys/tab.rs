//! One tab, and what its page does by itself. This is a model of `public/waiting/`, which `tests/browser` runs for real.

use std::cell::Cell;
use std::rc::Rc;

use anteroom::engine::base::{Instant, Millis, SECOND};
use serde_json::{Value, json};

use crate::browser::{Browser, form};
use crate::checkers::{no_dead_end, one_truth};
use crate::host::{API, Sent};
use crate::page::{HeldForm, Page, Waiting};

/// How soon a script tries again after a failure, and how often it looks at a session or an event that it is watching.
const RETRY: Millis = 3 * SECOND;
const WATCH: Millis = 6 * SECOND;

pub struct Tab<'a> {
    pub browser: Rc<Browser<'a>>,
    pub page: Page,
    /// What a reload sends.
    request: Sent,
    /// The form that waits here. It outlasts a reload, but not a way to another page.
    pub held: Option<HeldForm>,
    /// The page before, its request and its form.
    before: Option<(Page, Sent, Option<HeldForm>)>,
    /// When the page next does something by itself.
    pub due_at: Option<Instant>,
}

impl<'a> Tab<'a> {
    pub fn new(browser: Rc<Browser<'a>>) -> Self {
        let (page, request, held, before, due_at) = Default::default();
        Self { browser, page, request, held, before, due_at }
    }

    /// Follows a link, or sends a form.
    pub async fn go(&mut self, request: Sent) {
        let loaded = self.browser.navigate(request, &Cell::new(false)).await;
        self.arrive(loaded.unwrap()).await;
    }

    /// Leaves this page for one that has loaded.
    pub async fn arrive(&mut self, (request, page): (Sent, Page)) {
        self.before =
            Some((std::mem::take(&mut self.page), self.request.clone(), self.held.take()));
        self.show(request, page).await;
    }

    /// A page of the shop's comes back from the browser's memory, and any other is loaded again.
    pub async fn go_back(&mut self) {
        match self.before.take() {
            Some((Page::Shop, request, _)) => {
                self.held = None;
                self.show(request, Page::Shop).await;
            }
            // A browser asks before it sends a form again, and this shopper declines.
            Some((_, request, held)) if request.method == "GET" && !request.url.is_empty() => {
                (self.request, self.held) = (request, held);
                self.reload().await;
            }
            _ => {}
        }
    }

    pub async fn reload(&mut self) {
        let loaded = self.browser.navigate(self.request.clone(), &Cell::new(false)).await;
        let (request, page) = loaded.unwrap();
        if request.url != self.request.url
            && let Some(held) = self.held.take()
        {
            no_dead_end::check_form_left(&self.browser, &held.text, &page);
        }
        Box::pin(self.show(request, page)).await;
    }

    /// Whether a reload would send a form again.
    pub fn is_answer_to_form(&self) -> bool {
        self.request.method == "POST"
    }

    pub fn url(&self) -> &str {
        &self.request.url
    }

    async fn show(&mut self, request: Sent, page: Page) {
        let form = page.waiting().and_then(|waiting| waiting.form.clone());
        (self.request, self.page) = (request, page);
        self.note_change();
        if let Some(form) = form {
            self.held = Some(form.clone());
            if !self.browser.runs_scripts {
                self.request = Sent::page(&form.frame_url);
                return self.reload().await;
            }
            self.request = form.kept_at.map_or(self.request.clone(), |url| Sent::page(&url));
        }
        self.plan();
    }

    fn note_change(&self) {
        let event = self.page.waiting().map_or("", |waiting| &waiting.event);
        self.browser.tell(format_args!("  sees {} {event}", self.page));
        self.browser.journey.shown.borrow_mut().insert(self.page.to_string());
        no_dead_end::check_is_page(&self.browser, &self.page);
        one_truth::check_reason(&self.browser, &self.page);
    }

    fn plan(&mut self) {
        let delay = match &self.page {
            Page::Notice(notice) => notice.refresh,
            Page::Waiting(page) if !self.browser.runs_scripts => page.refresh,
            Page::Waiting(page) => match page.state.as_str() {
                "admitted" if self.held.is_some() => Some(WATCH),
                "admitted" => Some(0),
                "code" if page.reason != "too_many_guesses" => Some(WATCH),
                "challenge" => Some(SECOND),
                _ if page.standing.is_null() => page.refresh.map(|delay| delay * 3 / 2),
                _ if page.standing["finished"] == true => Some(RETRY),
                _ => {
                    page.standing["nextPollMs"].as_u64().or(page.standing["checkAgainMs"].as_u64())
                }
            },
            _ => None,
        };
        self.due_at = delay.map(|delay| self.browser.journey.now() + delay);
    }

    /// Does what the page has planned.
    pub async fn act_by_itself(&mut self) {
        let page = match &self.page {
            Page::Notice(notice) => {
                self.request = Sent::page(&notice.links[0].1);
                return self.reload().await;
            }
            Page::Waiting(page) => page.clone(),
            _ => return,
        };
        if !self.browser.runs_scripts {
            self.request = page.refresh_url.as_deref().map_or(self.request.clone(), Sent::page);
            return self.reload().await;
        }
        match page.state.as_str() {
            "admitted" if self.held.is_some() => self.watch_session(&page).await,
            "admitted" if page.form_fate == "back" => {
                self.go(Sent::page(&page.return_to.unwrap())).await
            }
            "code" if page.reason != "too_many_guesses" => self.watch_event(&page).await,
            "challenge" => self.pass_challenge(&page).await,
            "refused" => self.watch_refusal(&page).await,
            _ if page.state == "admitted" || page.standing.is_null() => self.ask_again().await,
            _ if page.standing["finished"] == true => self.ask_again().await,
            _ if page.reference.is_none() => self.follow(&page.event, "POST", "join").await,
            _ => self.follow(&page.event, "GET", "status").await,
        }
    }

    /// What the script does for Join again and Try again too.
    pub async fn ask_again(&mut self) {
        let page = self.page.waiting().filter(|page| page.form_fate.is_empty());
        if let Some(wanted) = page.and_then(|page| page.return_to.as_deref()) {
            self.request = Sent::page(wanted);
        }
        self.reload().await;
    }

    async fn follow(&mut self, event: &str, method: &str, route: &str) {
        let reply = self.browser.call(method, event, route, Value::Null).await;
        match reply.status {
            200 => self.show_standing(reply.json()),
            401 | 403 | 404 => self.ask_again().await,
            _ => self.due_at = Some(self.browser.journey.now() + RETRY),
        }
    }

    async fn watch_session(&mut self, page: &Waiting) {
        let reply = self.browser.call("GET", &page.event, "status", Value::Null).await;
        let standing = (reply.status == 200).then(|| reply.json());
        match standing {
            Some(standing) if !page.standing.is_null() || standing["status"] == "ADMITTED" => {
                self.show_standing(standing)
            }
            _ if page.standing.is_null() => {}
            _ => self.plan(),
        }
    }

    async fn watch_event(&mut self, page: &Waiting) {
        let reply = self.browser.fetch(Sent::get(&format!("{API}/events/{}", page.event))).await;
        let has_changed =
            |summary: Value| summary["state"] == "closed" || summary["codeRequired"] != true;
        if reply.status == 200 && has_changed(reply.json()) {
            self.ask_again().await
        } else {
            self.plan()
        }
    }

    async fn watch_refusal(&mut self, page: &Waiting) {
        let reply = self.browser.call("POST", &page.event, "join", Value::Null).await;
        if reply.status < 500 && reply.json()["code"] != page.reason {
            self.ask_again().await
        } else {
            self.plan()
        }
    }

    async fn pass_challenge(&mut self, page: &Waiting) {
        let solved = json!({ "turnstile": "solved" });
        let reply = self.browser.call("POST", &page.event, "join", solved).await;
        if matches!(reply.status, 200 | 403) {
            self.browser.journey.sleep(if reply.status == 403 { RETRY } else { 0 }).await;
            self.ask_again().await;
        } else {
            self.due_at = Some(self.browser.journey.now() + RETRY);
        }
    }

    fn show_standing(&mut self, standing: Value) {
        let before = self.page.to_string();
        if let Page::Waiting(page) = &mut self.page {
            page.show(standing);
        }
        if self.page.to_string() != before {
            self.note_change();
        }
        self.plan();
    }

    /// Types an access code. A page that holds a form has its script or its frame send that, and so stays.
    pub async fn type_code(&mut self, code_url: &str, code: &str) {
        let request = form(code_url, format!("code={code}"));
        if self.held.is_some() {
            if self.browser.fetch(request).await.status == 303 {
                self.reload().await;
            }
        } else {
            self.go(request).await;
        }
    }
}
