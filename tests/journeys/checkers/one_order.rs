//! One order: the origin gets no order from a visit that it has released, and the buyer can reach their confirmation.

use std::cell::Cell;

use anteroom::engine::base::Instant;

use super::Promise;
use crate::browser::Browser;
use crate::host::Sent;
use crate::operator::Cause;
use crate::page::Page;
use crate::sale::{Confirmation, UNTIL_KNOWN};
use crate::shop::Order;

/// How a form was sent. After two taps, the browser shows the answer to the second.
#[derive(Clone, Copy, PartialEq)]
pub enum Taps {
    One,
    AnsweredInTurn,
    SecondAnsweredFirst,
}

/// Watches one form, from the first tap until its page has loaded.
pub struct Watch<'a> {
    browser: &'a Browser<'a>,
    form: &'a str,
    began_at: Instant,
    had_ended_visit: bool,
}

impl<'a> Watch<'a> {
    pub fn begin(browser: &'a Browser<'a>, form: &'a str) -> Self {
        let had_ended_visit = browser.has_ended_visit.get();
        Self { browser, form, began_at: browser.journey.now(), had_ended_visit }
    }

    pub async fn check(self, page: &Page, taps: Taps) {
        let Some(order) = self.check_orders() else { return };
        let Self { browser, form, began_at, .. } = self;

        // The answer to a first tap is lost, and only the Room knows where it led. It keeps nothing of walk-ins.
        let is_redirected = browser.journey.sale.confirmation != Confirmation::InTheAnswer;
        let is_remembered =
            is_redirected && order.sid.is_some() && !may_room_have_forgotten(browser, began_at);
        let is_confirmed = matches!(page, Page::Confirmation(confirmed) if confirmed == form);
        let is_busy = page.is_notice("busy") && browser.has_met_outage(began_at);
        // The second tap may have reached the shop first, and failed there.
        let is_excused = taps != Taps::One && (!is_remembered || page.is_notice("down"));
        if is_confirmed || is_busy || is_excused {
            return;
        }
        if taps != Taps::SecondAnsweredFirst || !self.leads_to_confirmation(page).await {
            self.fail(&format!("the buyer sees {page} in place of the confirmation"));
        }
    }

    /// Checks the orders that the form has placed, and returns the first.
    fn check_orders(&self) -> Option<Order> {
        let orders = self.browser.journey.shop.orders.borrow();
        let is_new = |order: &&Order| order.form == self.form && order.arrived_at >= self.began_at;
        let new = Vec::from_iter(orders.iter().filter(is_new));
        let first = *new.first()?;
        if self.had_ended_visit {
            self.fail("a browser whose visit was over placed another order");
            return None;
        }
        if first.sid.is_some() {
            let of_session = Vec::from_iter(orders.iter().filter(|order| order.sid == first.sid));
            if (of_session.len() > 1 || new.len() > 1)
                && !may_room_have_forgotten(self.browser, of_session[0].arrived_at)
            {
                self.fail("one session placed two orders");
                return None;
            }
        }
        Some(first.clone())
    }

    /// A second tap can overtake the first, and be queued just before the first is let in. Its page was true, and has to
    /// offer the confirmation when it is next loaded.
    async fn leads_to_confirmation(&self, page: &Page) -> bool {
        let Some(held) = page.waiting().and_then(|page| page.form.as_ref()) else { return false };
        let url = held.kept_at.as_ref().filter(|_| self.browser.runs_scripts);
        let reload = Sent::page(url.unwrap_or(&held.frame_url));
        let Some((_, Page::Notice(notice))) =
            self.browser.navigate(reload, &Cell::new(false)).await
        else {
            return false;
        };
        notice.links.iter().any(|(_, url)| url.ends_with(&format!("/thanks/{}", self.form)))
    }

    fn fail(&self, what: &str) {
        self.browser.fail(Promise::OneOrder, format_args!("{what}: {}", self.form));
    }
}

fn may_room_have_forgotten(browser: &Browser, since: Instant) -> bool {
    browser.has_met_outage(since)
        || browser
            .journey
            .causes
            .has_held_since(since.earlier_by(UNTIL_KNOWN), |cause| cause == Cause::Reset)
}
