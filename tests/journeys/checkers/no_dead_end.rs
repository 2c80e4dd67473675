//! No dead end: every page has a way on that works, and a page whose cause has been undone recovers by itself. A form
//! that was typed is never lost or sent twice.

use super::Promise;
use crate::browser::Browser;
use crate::host::START;
use crate::operator::Cause;
use crate::page::Page;
use crate::sale::EVENT;
use crate::tab::Tab;

pub fn check_is_page(browser: &Browser, page: &Page) {
    let is_dead_end = match page {
        Page::Broken(_) => true,
        Page::Notice(notice) => notice.links.is_empty() && !notice.has_button,
        _ => false,
    };
    if is_dead_end {
        browser.fail(Promise::NoDeadEnd, format_args!("there is no way on from {page}"));
    }
}

/// Checks that a form has been ordered once, or is held, or that its page says what has become of it.
pub fn check_form_sent(browser: &Browser, form: &str, page: &Page) {
    let shop = &browser.journey.shop;
    let is_accounted_for = match page {
        Page::Waiting(page) => page.form.as_ref().is_some_and(|held| held.text == form),
        // It is the confirmation of an earlier order, if the shopper has yet to see that.
        Page::Confirmation(confirmed) => shop.has_order(confirmed),
        // These say that nothing was sent, and the form is on the page before.
        Page::Notice(notice) => {
            ["over", "down", "busy", "elsewhere"].contains(&notice.name.as_str())
        }
        _ => false,
    };
    if !is_accounted_for && !shop.has_order(form) {
        browser.fail(
            Promise::NoDeadEnd,
            format_args!("the form {form} is lost, on the way to {page}"),
        );
    }
}

/// A reload has been redirected, so the tab no longer has the form that it held.
pub fn check_form_left(browser: &Browser, form: &str, page: &Page) {
    // A frame may go where it likes, since the form is in the page around it.
    if browser.runs_scripts && !browser.journey.shop.has_order(form) {
        browser.fail(
            Promise::NoDeadEnd,
            format_args!("the held form {form} is lost, on the way to {page}"),
        );
    }
}

/// Checks a tab that has been left alone since the operator undid everything.
pub fn check_has_recovered(tab: &Tab) {
    let (browser, journey) = (&tab.browser, tab.browser.journey);
    let is_stale = match &tab.page {
        Page::Waiting(page) => {
            let is_finished = page.event == EVENT
                && journey.sale.handover.is_some_and(|(after, _)| journey.now() > START + after);
            match (page.state.as_str(), page.reason.as_str()) {
                ("paused" | "closed" | "unavailable" | "queued" | "prequeue" | "scheduled", _) => {
                    // It may have come to this just now, on its way in.
                    tab.due_at.is_none() || page.state == "closed" || page.state == "paused"
                }
                // A block ends a member's ticket for good.
                ("expired", "blocked") => {
                    !journey.causes.has_ever_held(Cause::Block(browser.shopper))
                }
                ("refused", "blocked") => true,
                ("code" | "challenge" | "refused", _) => is_finished,
                _ => false,
            }
        }
        Page::Notice(notice) => notice.name == "busy" && !tab.is_answer_to_form(),
        _ => false,
    };
    if is_stale {
        browser.fail(
            Promise::NoDeadEnd,
            format_args!("its cause is gone, and the page still says {}", tab.page),
        );
    }
}

pub fn report_stuck(tab: &Tab) {
    tab.browser
        .fail(Promise::NoDeadEnd, format_args!("no way on leads into the shop from {}", tab.page));
}
