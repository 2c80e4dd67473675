//! One order: the origin gets no order from a visit that it has released, and the buyer can reach their confirmation.

use anteroom::engine::base::Instant;

use super::Promise;
use crate::browser::Browser;
use crate::operator::Cause;
use crate::page::Page;
use crate::sale::{Confirmation, UNTIL_KNOWN};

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

    pub fn check(self, page: &Page, was_tapped_twice: bool) {
        let Self { browser, form, began_at, had_ended_visit } = self;
        let fail = |what: &str| browser.fail(Promise::OneOrder, format_args!("{what}: {form}"));
        let orders = browser.journey.shop.orders.borrow();
        let new = Vec::from_iter(
            orders.iter().filter(|order| order.form == form && order.arrived_at >= began_at),
        );
        let Some(first) = new.first() else { return };
        if had_ended_visit {
            return fail("a browser whose visit was over placed another order");
        }
        if let Some(sid) = &first.sid {
            let of_session =
                Vec::from_iter(orders.iter().filter(|order| order.sid.as_ref() == Some(sid)));
            if (of_session.len() > 1 || new.len() > 1)
                && !may_room_have_forgotten(browser, of_session[0].arrived_at)
            {
                return fail("one session placed two orders");
            }
        }

        // The answer to a first tap is lost, and only the Room knows where it led. It keeps nothing of walk-ins.
        let is_redirected = browser.journey.sale.confirmation != Confirmation::InTheAnswer;
        let is_remembered =
            is_redirected && first.sid.is_some() && !may_room_have_forgotten(browser, began_at);
        let is_confirmed = matches!(page, Page::Confirmation(confirmed) if confirmed == form);
        let is_busy = page.is_notice("busy") && browser.has_met_outage(began_at);
        // The second tap may have reached the shop first, and failed there.
        let is_excused = was_tapped_twice && (!is_remembered || page.is_notice("down"));
        if !is_confirmed && !is_busy && !is_excused {
            fail(&format!("the buyer sees {page} in place of the confirmation"));
        }
    }
}

fn may_room_have_forgotten(browser: &Browser, since: Instant) -> bool {
    browser.has_met_outage(since)
        || browser
            .journey
            .causes
            .has_held_since(since.earlier_by(UNTIL_KNOWN), |cause| cause == Cause::Reset)
}
