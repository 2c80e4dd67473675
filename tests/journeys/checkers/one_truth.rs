//! One truth: the page, the element, the API and the support desk give a visitor the same state and the same reason,
//! and that reason is the real one.

use anteroom::engine::base::{Instant, MINUTE};
use serde_json::Value;

use super::Promise;
use crate::browser::Browser;
use crate::host::START;
use crate::operator::{self, Cause};
use crate::page::{Page, Waiting};
use crate::sale::{EVENT, NEXT_EVENT, UNTIL_KNOWN, name_of};
use crate::tab::Tab;

pub const WRONG_CODE: &str = "NOSUCHCODE";

/// Things change between two questions, so only a difference that lasts through this many rounds counts.
const ROUNDS: usize = 3;

/// Checks that what a page gives as its reason has really happened.
pub fn check_reason(browser: &Browser, page: &Page) {
    let (journey, shopper) = (browser.journey, browser.shopper);
    let now = journey.now();
    if browser.has_met_outage(now) {
        return;
    }
    // A data centre that has been idle gives its first answer by settings of up to a minute old.
    let goes_by_settings = page
        .waiting()
        .is_some_and(|page| !["closed", "expired", "refused"].contains(&&*page.state));
    let lag =
        if goes_by_settings && journey.sale.has_many_isolates { MINUTE } else { 0 } + UNTIL_KNOWN;
    let lately =
        |is_it: fn(Cause) -> bool| journey.causes.has_held_since(now.earlier_by(lag), is_it);
    let ever = |cause| journey.causes.has_ever_held(cause);
    let is_handed_over = journey.sale.handover.is_some_and(|(after, _)| now >= START + after);
    let is_blocked =
        lately(|cause| matches!(cause, Cause::Sweep(_))) || ever(Cause::Block(shopper));
    let is_real = match page {
        Page::Waiting(page) => match (page.state.as_str(), page.reason.as_str()) {
            ("cookies", _) | ("unavailable", "") => false,
            (_, "blocked") => is_blocked,
            (_, "soldOut") => lately(|cause| cause == Cause::SoldOut),
            ("paused", _) | (_, "paused") => {
                lately(|cause| matches!(cause, Cause::Pause | Cause::SoldOut))
            }
            ("closed", _) => is_handed_over || lately(|cause| cause == Cause::Closing),
            (_, "reset") => ever(Cause::Reset),
            (_, "code_revoked") => ever(Cause::RevokedCode(shopper)),
            _ => true,
        },
        Page::Notice(notice) => match notice.name.as_str() {
            "blocked" => is_blocked,
            // After a reset nobody can tell what came of a first tap.
            "over" => browser.has_ordered() || lately(|cause| cause == Cause::Reset),
            "busy" | "cookies" | "setup" | "gone" | "link" | "missing" | "foreign" => false,
            _ => true,
        },
        _ => true,
    };
    if !is_real {
        browser.fail(Promise::OneTruth, format_args!("the page says {page}, and that is not so"));
    }
}

/// Checks that a code is called invalid only if it is, and that no code is refused without a reason.
pub fn check_answer_to_code(tab: &Tab, code: &str, typed_at: Instant) {
    let Some(page) = tab.page.waiting().filter(|page| page.state == "code") else { return };
    let shopper = tab.browser.shopper;
    let is_revoked = code == name_of(shopper)
        && tab.browser.journey.causes.has_ever_held(Cause::RevokedCode(shopper));
    let is_real = match page.reason.as_str() {
        "invalid_code" => code == WRONG_CODE,
        "code_revoked" => is_revoked,
        // A reset can void the place that the code has bought, before the page has loaded.
        "code_required" => {
            tab.browser.journey.causes.has_held_since(typed_at, |cause| cause == Cause::Reset)
        }
        _ => true,
    };
    if !is_real && !tab.browser.has_met_outage(tab.browser.journey.now()) {
        tab.browser
            .fail(Promise::OneTruth, format_args!("the code {code} is met with {}", tab.page));
    }
}

/// Has the shopper call support, who must see what the API tells the shopper.
pub async fn compare_with_desk(browser: &Browser<'_>) {
    let journey = browser.journey;
    let has_ticket =
        |event: &&str| browser.jar.cookie(&format!("anteroom_ticket_{event}")).is_some();
    let Some(event) = [NEXT_EVENT, EVENT, "site"].into_iter().find(has_ticket) else { return };
    browser.tell("calls support");
    let gist = |account: &Value| format!("{} {}", account["status"], account["reason"]);
    let mut differences = Vec::new();
    while differences.len() < ROUNDS {
        let reply = browser.call("GET", event, "status", Value::Null).await;
        let standing = if reply.status == 200 { reply.json() } else { return };
        // The desk speaks of the place, wherever that is now, and knows nobody from before a reset.
        if ["moved", "forked", "reset"].iter().any(|reason| standing["reason"] == *reason) {
            return;
        }
        let Some(reference) = standing["reference"].as_str() else { return };
        let Some(account) = operator::look_up(journey, event, reference).await else { return };
        if gist(&account) == gist(&standing) || browser.has_met_outage(journey.now()) {
            return;
        }
        differences.push(format!(
            "the API says {} and the desk {}",
            gist(&standing),
            gist(&account)
        ));
        journey.sleep(UNTIL_KNOWN).await;
    }
    report_if_lasting(browser, &differences);
}

/// Reloads a waiting page, which must say what the element would.
pub async fn compare_with_element(tab: &mut Tab<'_>) {
    let browser = tab.browser.clone();
    let mut differences = Vec::new();
    while differences.len() < ROUNDS && tab.page.waiting().is_some() && !tab.is_answer_to_form() {
        browser.tell("reloads, and looks at the element too");
        tab.ask_again().await;
        let Some(page) = tab.page.waiting() else { return };
        let reply = browser.call("POST", &page.event, "join", Value::Null).await;
        let mut element = Waiting { form_fate: page.form_fate.clone(), ..Waiting::default() };
        match reply.status {
            200 => element.show(reply.json()),
            _ => element.reason = reply.problem().1,
        }
        let is_same = match (page.state.as_str(), element.reason.as_str()) {
            // The page has shown why the last code would not do, and has forgotten that code.
            ("code", "code_required") | ("challenge", "challenge_required") => true,
            // The API has as its code what the page has as its state.
            ("unavailable", "unavailable") => true,
            // Whoever is in needs no place in an event that has finished, or that has no queue.
            ("admitted", _) if page.standing.is_null() => true,
            _ => {
                element.reason == page.reason
                    && (element.state.is_empty() || element.state == page.state)
            }
        };
        if is_same || browser.has_met_outage(browser.journey.now()) {
            return;
        }
        differences.push(format!(
            "the page says {} and the element {} {}",
            tab.page, element.state, element.reason
        ));
        browser.journey.sleep(UNTIL_KNOWN).await;
    }
    report_if_lasting(&browser, &differences);
}

fn report_if_lasting(browser: &Browser, differences: &[String]) {
    if differences.len() == ROUNDS && differences.iter().all(|one| *one == differences[0]) {
        browser.fail(Promise::OneTruth, &differences[0]);
    }
}
