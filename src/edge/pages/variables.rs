//! The variables of the waiting page's template: those that a crowd shares, and each visitor's own.

use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;

use super::stencil::Blanks;
use super::theme::{self, Theme, Words};
use super::waiting::{FormFate, Reader, UnsentForm, WaitingPage};
use crate::edge::http::locations::{code_location, login_location, return_location};
use crate::edge::http::markers;
use crate::engine::base::json::to_json;
use crate::engine::base::{Code, LostRank, MINUTE, Millis};
use crate::engine::protocol::Expiry;
use crate::engine::settings::{Closure, Event, Language};
use crate::engine::standing::{Standing, Status};

/// All that tells one page of an event from another, apart from its blanks.
#[derive(Clone, Copy, PartialEq)]
pub struct Look {
    language: Language,
    state: &'static str,
    reason: Option<Reason>,
    rejoined: Option<Expiry>,
    form: Option<&'static str>,
    is_handed_over: bool,
    is_ranked: bool,
    is_guest: bool,
}

/// Why the page is in its state. It picks among that state's wordings.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
enum Reason {
    Refused(Code),
    Expired(Expiry),
    Closed(Closure),
    Other(&'static str),
}

impl Look {
    pub fn of(page: &WaitingPage, reader: &Reader) -> Self {
        let (standing, state) = (page.standing(), page.state());
        let form = reader.form.as_ref().map(|form| match form {
            UnsentForm::Kept(_) => "held",
            UnsentForm::Elsewhere(fate) => fate.name(),
        });
        let is_sold_out = standing.is_some_and(|standing| standing.stock == Some(0));
        let is_paused = standing.is_some_and(|standing| standing.paused);
        let reason = match (page, standing.map(|standing| &standing.status)) {
            (WaitingPage::Refused { code, .. } | WaitingPage::CodeBox { code, .. }, _) => {
                Some(Reason::Refused(*code))
            }
            (WaitingPage::Unavailable { has_session: true, .. }, _) => {
                Some(Reason::Other("session"))
            }
            (_, Some(Status::Expired { reason, .. })) => Some(Reason::Expired(*reason)),
            (_, Some(Status::Closed { reason, .. })) => Some(Reason::Closed(*reason)),
            _ if state == "admitted" && form.is_some() => form.map(Reason::Other),
            _ if is_sold_out => Some(Reason::Other("soldOut")),
            _ if is_paused && state != "paused" => Some(Reason::Other("paused")),
            _ => None,
        };
        Self {
            language: reader.language,
            state,
            reason,
            rejoined: page.rejoined(),
            form,
            is_handed_over: reader.is_handed_over,
            is_ranked: standing.is_some_and(|standing| standing.ranked),
            is_guest: standing.is_some_and(|standing| standing.guest),
        }
    }

    pub fn variables(self, theme: &Theme, event: &Event) -> Value {
        let (settings, page) = (&event.settings, &event.settings.page);
        let strings = theme.strings(page, self.language);
        let turnstile = settings.turnstile.as_ref().filter(|_| self.state == "challenge");
        context! {
            event => event.id.as_str(),
            title => settings.title.clone(),
            logoUrl => page.logo_url.clone(),
            color => page.color.clone(),
            themeCss => theme::css(page),
            stock => settings.stock.map(|stock| self.language.grouped(stock)),
            siteKey => turnstile.map(|turnstile| turnstile.site_key.clone()),
            lang => self.language.tag(),
            strings => to_json(&strings),
            t => Serde(strings),
            state => self.state,
            reason => self.reason.map_or("".into(), |reason| Value::from(Serde(reason))),
            refusal => Serde(self.reason.filter(|reason| matches!(reason, Reason::Refused(_)))),
            rejoined => Serde(self.rejoined),
            form => self.form,
            handedOver => self.is_handed_over,
            ranked => self.is_ranked,
            guest => self.is_guest,
        }
    }
}

/// Returns the variables that differ from visitor to visitor. The built-in template prints these, and only asks whether they are none.
pub fn blanks(page: &WaitingPage, theme: &Theme, event: &Event, reader: &Reader) -> Blanks {
    let Reader { request, language, ref location, ref form, .. } = *reader;
    let (standing, words) = (page.standing(), theme.words(&event.settings.page, language));
    let (position, eta) = standing.and_then(in_line).unzip();
    let login = match page {
        WaitingPage::Refused { login, .. } => login.clone(),
        _ => login_location(event, request),
    };
    let return_to = match form {
        Some(UnsentForm::Elsewhere(_)) => request
            .query("return")
            .and_then(|url| return_location(&url, request.site(), event).ok()),
        // The page is not at the URL that the visitor wants, so a reload would not take them there.
        _ => (*location != request.own_location()).then(|| location.clone()),
    };
    let eta = eta.flatten().filter(|_| page.state() != "paused");
    let stock = standing.and_then(|standing| standing.stock).filter(|stock| *stock > 0);
    let logo = event.settings.page.logo_url.as_ref();
    let eta = eta.map_or(words.get("eta.unknown").into(), |eta| wait_text(eta, &words));
    let stock = stock.map(|stock| words.fill("stock", [("{stock}", language.grouped(stock))]));
    let reference = match page {
        WaitingPage::Refused { reference, .. } => *reference,
        _ => standing.and_then(|standing| standing.reference),
    };
    let asks_for_code = matches!(page, WaitingPage::CodeBox { .. });
    let typed_code = asks_for_code.then(|| markers::typed_code(request, event)).flatten();
    [
        ("standingJson", to_json(&standing).into()),
        ("position", position.map(|position| language.grouped(position)).into()),
        ("etaText", eta.into()),
        ("opensInText", standing.and_then(opens_in).map(|wait| wait_text(wait, &words)).into()),
        ("placeText", standing.and_then(|standing| place_text(standing, &words)).into()),
        ("stockText", stock.into()),
        ("reference", reference.map(|reference| reference.to_string()).into()),
        ("message", standing.and_then(|standing| standing.message.clone()).into()),
        ("refreshSeconds", page.retry_seconds().into()),
        ("refreshUrl", location.as_str().into()),
        ("loginUrl", login.into()),
        ("returnTo", return_to.into()),
        ("codeUrl", asks_for_code.then(|| code_location(event, request, location)).into()),
        ("typedCode", typed_code.into()),
        ("imageUrl", logo.map(|url| request.absolute(url)).into()),
    ]
}

/// Returns the variables that only an operator's template needs, in order to word things itself.
pub fn figures(page: &WaitingPage) -> Value {
    let (standing, minutes) = (page.standing(), |wait: Millis| wait.div_ceil(MINUTE));
    context! {
        standing => Serde(standing),
        etaMinutes => standing.and_then(|standing| in_line(standing)?.1).map(minutes),
        opensInMinutes => standing.and_then(opens_in).map(minutes),
    }
}

/// Returns the variables of the form that the page carries, if it carries one.
pub fn kept_form(event: &Event, reader: &Reader) -> Option<Value> {
    let Some(UnsentForm::Kept(form)) = &reader.form else { return None };
    let url = |fate: FormFate| fate.location_for(event, reader.request, &reader.location);
    Some(context! {
        heldForm => Serde(form),
        keptAt => url(FormFate::Held),
        frameUrl => url(FormFate::Framing),
    })
}

/// Returns a queued visitor's position and ETA.
fn in_line(standing: &Standing) -> Option<(u32, Option<Millis>)> {
    let Status::Queued { position, eta_ms, .. } = standing.status else { return None };
    Some((position, eta_ms))
}

fn opens_in(standing: &Standing) -> Option<Millis> {
    Some(standing.opens_at?.0 - standing.server_time.0)
}

fn wait_text(wait: Millis, words: &Words) -> String {
    match wait.div_ceil(MINUTE).max(1) {
        minutes @ ..60 => words.fill("eta.minutes", [("{minutes}", minutes)]),
        minutes => {
            words.fill("eta.hours", [("{hours}", minutes / 60), ("{minutes}", minutes % 60)])
        }
    }
}

/// Says how the visitor's place is decided, if not by arrival.
fn place_text(standing: &Standing, words: &Words) -> Option<String> {
    Some(match *standing {
        Standing { rank: Some(rank), .. } => words.fill("ranked.member", [("{rank}", rank)]),
        Standing { lost_rank: Some(LostRank::Late), .. } => words.get("ranked.late").into(),
        Standing { lost_rank: Some(LostRank::Used), .. } => words.get("ranked.used").into(),
        Standing { guest: true, .. } => words.get("ranked.guest").into(),
        Standing { ranked: true, .. } => words.get("ranked").into(),
        Standing { after_draw: true, .. } => words.get("draw.missed").into(),
        Standing { number: Some(number), place: Some(place), .. } => {
            words.fill("draw.made", [("{number}", number.0), ("{place}", place.0)])
        }
        Standing { draw_at: Some(_), number: Some(number), .. } => {
            words.fill("draw.entered", [("{number}", number.0)])
        }
        Standing { draw_at: Some(_), .. } => words.get("draw.ahead").into(),
        _ => return None,
    })
}
