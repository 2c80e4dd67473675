//! A shopper: what they do during the rush, and how they follow what a page offers.

use std::cell::Cell;
use std::rc::Rc;

use anteroom::engine::base::{DAY, Instant, MINUTE, Millis, SECOND};
use fastrand::Rng;
use futures_util::future::join;
use serde_json::{Value, json};

use crate::browser::{Browser, form};
use crate::checkers::one_order::{self, Taps};
use crate::checkers::{no_dead_end, one_truth};
use crate::host::{SITE, Sent};
use crate::journey::{CALM_ENDS, Journey, RUSH_ENDS};
use crate::operator::{self, NETWORKS, address};
use crate::page::{Page, Waiting};
use crate::sale::{EVENT, Members, name_of};
use crate::shop::{CHECKOUT, PAY};
use crate::tab::Tab;

const MAX_TABS: usize = 3;

/// With the door wide open, following a page's ways on has to lead into the shop within this time.
const TIME_TO_GET_IN: Millis = 2 * MINUTE;

pub struct Shopper<'a> {
    journey: &'a Journey,
    id: usize,
    rng: Rng,
    /// The tabs of all their devices. They are looking at the first.
    tabs: Vec<Tab<'a>>,
    code: String,
    forms_typed: u32,
}

impl<'a> Shopper<'a> {
    pub fn new(journey: &'a Journey, id: usize) -> Self {
        Self {
            journey,
            id,
            rng: journey.rng(),
            tabs: Vec::new(),
            code: name_of(id),
            forms_typed: 0,
        }
    }

    pub async fn live(mut self) {
        let journey = self.journey;
        journey.sleep(self.rng.u64(..20 * SECOND)).await;
        let device = self.new_device();
        self.open_tab(device, CHECKOUT).await;
        while journey.now() < RUSH_ENDS {
            self.rng.shuffle(&mut self.tabs);
            self.do_something().await;
            let pause = self.rng.u64(100..6 * SECOND);
            self.watch_until(journey.now() + pause).await;
        }

        self.watch_until(CALM_ENDS.max(journey.now() + MINUTE)).await;
        self.tabs.iter().for_each(no_dead_end::check_has_recovered);

        self.tabs.truncate(1);
        let deadline = journey.now() + TIME_TO_GET_IN;
        while !matches!(self.tabs[0].page, Page::Shop | Page::Confirmation(_)) {
            if journey.now() > deadline {
                return no_dead_end::report_stuck(&self.tabs[0]);
            }
            self.follow_way_on().await;
            self.watch_until(journey.now() + 3 * SECOND).await;
        }
    }

    /// Leaves the pages to themselves.
    async fn watch_until(&mut self, end: Instant) {
        let journey = self.journey;
        let is_due = |tab: &&mut Tab| tab.due_at.is_some_and(|due| due < end);
        while journey.now() < end
            && let Some(tab) = self.tabs.iter_mut().filter(is_due).min_by_key(|tab| tab.due_at)
        {
            journey.sleep(tab.due_at.take().unwrap() - journey.now()).await;
            tab.act_by_itself().await;
        }
        journey.sleep(end - journey.now()).await;
    }

    async fn do_something(&mut self) {
        let browser = self.tabs[0].browser.clone();
        match self.rng.u8(..28) {
            0 | 1 => self.open_tab(browser, CHECKOUT).await,
            2 if self.tabs[0].is_answer_to_form() => {}
            2 => {
                browser.tell("reloads");
                self.tabs[0].reload().await;
            }
            3 | 4 => {
                browser.tell("goes back");
                self.tabs[0].go_back().await;
            }
            5 => {
                browser.tell("falls asleep");
                self.journey.sleep(self.rng.u64(10 * SECOND..50 * SECOND)).await;
            }
            6 => {
                let address = address(self.rng.u8(..NETWORKS), self.id);
                browser.tell(format_args!("changes network, to {address}"));
                browser.jar.address.replace(address);
            }
            7 => self.sign_in(&browser),
            8 => self.move_to_another_device().await,
            9 => self.ask_for_pass().await,
            10 | 11 => one_truth::compare_with_desk(&browser).await,
            12 => one_truth::compare_with_element(&mut self.tabs[0]).await,
            13..18 => {}
            _ => self.follow_way_on().await,
        }
    }

    /// Does what the page in front of them invites them to.
    async fn follow_way_on(&mut self) {
        let tab = &mut self.tabs[0];
        let browser = tab.browser.clone();
        match tab.page.clone() {
            Page::Shop => {
                self.forms_typed += 1;
                self.send(PAY, format!("{}-{}", self.id, self.forms_typed)).await;
            }
            Page::Login(next) => {
                self.sign_in(&browser);
                self.tabs[0].go(Sent::page(&next)).await;
            }
            Page::Notice(notice) if notice.has_button => {
                browser.tell("presses the button");
                tab.go(form(tab.url(), String::new())).await;
            }
            Page::Notice(notice) => {
                let (id, url) = &notice.links[self.rng.usize(..notice.links.len())];
                browser.tell(format_args!("follows the link `{id}`"));
                let before = tab.url().to_owned();
                if id == "back" && browser.runs_scripts {
                    tab.go_back().await;
                }
                if tab.url() == before {
                    tab.go(Sent::page(url)).await;
                }
            }
            Page::Waiting(page) => self.answer_waiting_page(&page).await,
            Page::Blank | Page::Confirmation(_) | Page::Broken(_) => {
                browser.tell("goes on shopping");
                tab.go(Sent::page(CHECKOUT)).await;
            }
        }
    }

    async fn answer_waiting_page(&mut self, page: &Waiting) {
        let journey = self.journey;
        let browser = self.tabs[0].browser.clone();
        match (page.state.as_str(), page.reason.as_str()) {
            ("admitted", _) => match self.tabs[0].held.clone() {
                Some(held) => self.send(&held.action, held.text).await,
                None => {
                    self.tabs[0].go(Sent::page(page.return_to.as_deref().unwrap_or(CHECKOUT))).await
                }
            },
            ("code", reason) => {
                if reason == "code_revoked" {
                    self.code = operator::new_code(journey).await.unwrap_or(self.code.clone());
                } else if matches!(reason, "code_spent" | "code_used_up") {
                    operator::refund_code(journey, &self.code).await;
                }
                let is_slip = journey.now() < RUSH_ENDS && self.rng.u8(..5) == 0;
                let code = if is_slip { one_truth::WRONG_CODE } else { &self.code };
                browser.tell(format_args!("types the code {code}"));
                let typed_at = journey.now();
                self.tabs[0].type_code(page.code_url.as_ref().unwrap(), code).await;
                one_truth::check_answer_to_code(&self.tabs[0], code, typed_at);
            }
            // The page says that the check needs JavaScript.
            ("challenge", _) if !browser.runs_scripts => {
                browser.tell("turns scripts on");
                browser.call("POST", &page.event, "join", json!({ "turnstile": "solved" })).await;
                self.tabs[0].reload().await;
            }
            ("expired" | "closed" | "refused" | "cookies", _) => {
                if page.login_url.is_some() {
                    self.sign_in(&browser);
                }
                browser.tell("tries again");
                self.tabs[0].ask_again().await;
            }
            _ => {}
        }
    }

    /// Sends a form with one tap or two. The second cancels the first's load, if that is still going on.
    async fn send(&mut self, action: &str, text: String) {
        let (journey, tab) = (self.journey, &mut self.tabs[0]);
        let browser = tab.browser.clone();
        let request =
            form(action, format!("note={text}")).with("referer", &format!("{SITE}{CHECKOUT}"));
        let gap = self.rng.bool().then(|| self.rng.u64(20..1_500));
        let watch = one_order::Watch::begin(&browser, &text);
        browser.tell(format_args!("sends the form {text}"));

        let (is_cancelled, has_loaded) = (Cell::new(false), Cell::new(false));
        let first = async {
            let loaded = browser.navigate(request.clone(), &is_cancelled).await;
            has_loaded.set(true);
            loaded
        };
        let second = async {
            journey.sleep(gap?).await;
            (!has_loaded.get()).then(|| is_cancelled.set(true))?;
            browser.tell("taps again");
            let loaded = browser.navigate(request.clone(), &Cell::new(false)).await?;
            let taps =
                if has_loaded.get() { Taps::AnsweredInTurn } else { Taps::SecondAnsweredFirst };
            Some((loaded, taps))
        };
        let (first, second) = join(first, second).await;
        let ((request, page), taps) = second.unwrap_or_else(|| (first.unwrap(), Taps::One));

        watch.check(&page, taps).await;
        no_dead_end::check_form_sent(&browser, &text, &page);
        tab.arrive((request, page)).await;
    }

    fn sign_in(&self, browser: &Browser) {
        if self.journey.sale.members != Members::None {
            browser.tell("signs in");
            let invite = self.journey.site.invite(EVENT, &name_of(self.id));
            let cookie = (invite, self.journey.now() + DAY);
            browser.jar.jar.borrow_mut().insert(format!("anteroom_invite_{EVENT}"), cookie);
        }
    }

    async fn move_to_another_device(&mut self) {
        let tab = &self.tabs[0];
        let event = tab.page.waiting().map_or(EVENT, |page| &page.event);
        let offer = tab.browser.call("POST", event, "move", json!({ "return": CHECKOUT })).await;
        if offer.status == 200 {
            tab.browser.tell("makes a link for another device");
            let link: Value = offer.json();
            self.open_link(link["url"].as_str().unwrap()).await;
        }
    }

    async fn ask_for_pass(&mut self) {
        let Some(page) = self.tabs[0].page.waiting() else { return };
        let link = operator::issue_pass(self.journey, &page.event, page.reference.as_deref()).await;
        if let Some(link) = link {
            self.tabs[0].browser.tell("is given a pass");
            self.open_link(&link).await;
        }
    }

    /// Opens a link on any of their devices, or on a new one, and presses its button.
    async fn open_link(&mut self, link: &str) {
        let known = self.tabs[self.rng.usize(..self.tabs.len())].browser.clone();
        let device = if self.rng.bool() { known } else { self.new_device() };
        self.open_tab(device, link).await;
        self.follow_way_on().await;
    }

    fn new_device(&mut self) -> Rc<Browser<'a>> {
        let address = address(self.rng.u8(..NETWORKS), self.id);
        let browser = Browser::new(self.journey, self.id, address.clone());
        let scripts = if browser.runs_scripts { "with" } else { "without" };
        browser.tell(format_args!("takes a new device at {address}, {scripts} scripts"));
        if self.rng.bool() {
            self.sign_in(&browser);
        }
        Rc::new(browser)
    }

    async fn open_tab(&mut self, browser: Rc<Browser<'a>>, url: &str) {
        browser.tell("opens a tab");
        self.tabs.truncate(MAX_TABS - 1);
        self.tabs.insert(0, Tab::new(browser));
        self.tabs[0].go(Sent::page(url)).await;
    }
}
