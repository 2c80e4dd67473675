//! The variables of the waiting page's template. `docs/reference/page.md` lists those that operators can rely on.

// Askama knows a variable only by the name of its field.
#![expect(non_snake_case)]

use askama::Template;
use askama::filters::Safe;
use serde::Serialize;

use super::lanes::{LaneVariables, OtherLane};
use super::shared_parts::SharedParts;
use super::templating::Optional;
use super::theme::Theme;
use super::waiting::{FormFate, Reader, UnsentForm, WaitingPage};
use super::words::Words;
use crate::edge::http::form::FormField;
use crate::edge::http::locations::{code_location, login_location, return_location};
use crate::edge::http::markers;
use crate::engine::base::json::to_json;
use crate::engine::base::{Code, LostRank, MINUTE, Millis};
use crate::engine::settings::Event;
use crate::engine::standing::{Standing, Status};

/// What the built-in template uses. An operator's template is given the same as JSON, apart from the skipped fields.
#[derive(Template, Serialize)]
#[template(path = "waiting.html", config = "src/edge/pages/askama.toml")]
pub struct Variables<'a> {
    // The event.
    event: &'a str,
    title: Optional<&'a str>,
    logoUrl: Optional<&'a str>,
    imageUrl: Optional<String>,
    themeCss: Optional<&'a str>,
    siteKey: Optional<&'a str>,

    // The language.
    lang: &'a str,
    dir: &'static str,
    t: Words<'a>,
    #[serde(skip)]
    strings: Safe<&'a str>,

    // The files.
    scriptVersion: &'a str,
    stylesVersion: &'a str,
    #[serde(skip)]
    hasInlineStyles: bool,
    #[serde(skip)]
    styles: Safe<&'a str>,

    // What the page says.
    state: &'static str,
    reason: String,
    refusal: Optional<String>,
    heading: &'a str,
    detail: &'a str,
    rejoined: Optional<String>,
    rejoinedText: &'a str,
    handedOver: bool,

    // Where the visitor stands.
    standingJson: String,
    position: Optional<String>,
    etaText: String,
    opensInText: Optional<String>,
    placeText: Optional<String>,
    stockText: Optional<String>,
    message: Optional<&'a str>,
    reference: Optional<String>,
    ranked: bool,
    guest: bool,

    // The other lanes of its pool.
    laneText: Optional<String>,
    lanes: Vec<LaneVariables<'a>>,

    // The ways on.
    refreshSeconds: Optional<u64>,
    refreshUrl: &'a str,
    /// Whether the page reloads itself when scripts are off. One that holds a form would lose it.
    refreshesItself: bool,
    returnTo: Optional<String>,
    /// Where the links that try again lead. If it is empty, they reload the page.
    retryUrl: String,
    codeUrl: Optional<String>,
    typedCode: Optional<String>,
    loginUrl: Optional<String>,
    /// Whether signing in could give the visitor a rank.
    offersRank: bool,
    /// Whether signing in could give them the invite that they lack.
    offersInvite: bool,
    /// Whether they sign in in another tab, because leaving this page would lose their form.
    signsInApart: bool,

    // The form that is still to be sent.
    form: Optional<&'static str>,
    #[serde(skip)]
    holdsForm: bool,
    #[serde(skip)]
    heldForm: HeldForm<'a>,
}

/// A form that the page carries. It is empty on a page that carries none.
#[derive(Default)]
struct HeldForm<'a> {
    enctype: &'static str,
    fields: &'a [FormField],
    /// The wait page that puts the form back after a reload.
    kept_at: String,
    /// The wait page that follows the queue in a frame, when scripts are off.
    frame_url: String,
}

/// What an operator's template is given. The further variables let it word things for itself.
#[derive(Serialize)]
struct OwnVariables<'a> {
    #[serde(flatten)]
    built_in: &'a Variables<'a>,
    strings: String,
    color: Option<&'a str>,
    stock: Option<String>,
    standing: Option<&'a Standing>,
    etaMinutes: Option<u64>,
    opensInMinutes: Option<u64>,
}

impl<'a> Variables<'a> {
    pub fn new(
        page: &'a WaitingPage,
        event: &'a Event,
        reader: &'a Reader,
        theme: &'a Theme,
        shared: &'a SharedParts,
    ) -> Self {
        let Reader { request, ref location, .. } = *reader;
        let (settings, state, standing) = (&event.settings, page.state(), page.standing());
        let words = shared.language.words(&settings.page);
        let logo = settings.page.logo_url.as_deref();
        let turnstile = settings.turnstile.as_ref().filter(|_| state == "challenge");

        let form = reader.form.as_ref().map(UnsentForm::fate);
        let held_form = held_form(event, reader);
        let reason = reason(page, form).unwrap_or_default();
        let wording = |for_reason: &str, otherwise: &str| {
            let specific = words.find(&[state, ".", &reason, for_reason].concat());
            specific.unwrap_or_else(|| words.get(&[state, otherwise].concat()))
        };
        let rejoined = page.rejoined().as_ref().map(name_of);

        let (position, eta) = standing.and_then(in_line).unzip();
        let eta = eta.flatten().filter(|_| state != "paused");
        let stock = standing.and_then(|standing| standing.stock).filter(|stock| *stock > 0);
        let stock_text = |stock: u32| words.count("stock", [("{stock}", stock.into())]);
        let ranked = standing.is_some_and(|standing| standing.ranked);

        let lane_text = || words.fill("lane", [("{lane}", words.name(event.name()))]);
        let of_lane =
            |lane: &'a OtherLane| lane.variables(request, location, form.is_some(), &words);

        let return_to = return_to(event, reader);
        let asks_for_code = matches!(page, WaitingPage::CodeBox { .. });
        let (login, reference) = match page {
            WaitingPage::Refused { login, reference, .. } => (login.clone(), *reference),
            _ => (login_location(event, request), standing.and_then(|standing| standing.reference)),
        };
        let lacks_invite = matches!(
            page.refusal(),
            Some(Code::InviteRequired | Code::InvalidInvite | Code::ExpiredInvite)
        );

        Self {
            event: event.id.as_str(),
            title: settings.title.as_deref().into(),
            logoUrl: logo.into(),
            imageUrl: logo.map(|url| request.absolute(url)).into(),
            themeCss: shared.theme_css.as_deref().into(),
            siteKey: turnstile.map(|turnstile| turnstile.site_key.as_str()).into(),

            lang: &shared.language.tag,
            dir: shared.language.dir,
            t: words,
            strings: Safe(&shared.escaped_strings),

            scriptVersion: &theme.waiting_script_version,
            stylesVersion: &theme.styles_version,
            hasInlineStyles: false,
            styles: Safe(&theme.styles.text),

            state,
            refusal: page.refusal().map(|_| reason.clone()).into(),
            heading: wording(".heading", ".heading"),
            detail: wording("", ".detail"),
            reason,
            rejoinedText: rejoined.as_ref().map_or("", |why| words.get(&format!("rejoined.{why}"))),
            rejoined: rejoined.into(),
            handedOver: reader.is_handed_over,

            standingJson: to_json(&standing),
            position: position.map(|position| words.number(position)).into(),
            etaText: eta.map_or_else(|| words["eta.unknown"].into(), |eta| wait_text(eta, &words)),
            opensInText: standing.and_then(opens_in).map(|wait| wait_text(wait, &words)).into(),
            placeText: standing.and_then(|standing| place_text(standing, &words)).into(),
            stockText: stock.map(stock_text).into(),
            message: standing.and_then(|standing| standing.message.as_deref()).into(),
            reference: reference.map(|reference| reference.to_string()).into(),
            ranked,
            guest: standing.is_some_and(|standing| standing.guest),

            laneText: reader.other_lanes.first().map(|_| lane_text()).into(),
            lanes: reader.other_lanes.iter().filter_map(of_lane).collect(),

            refreshSeconds: page.retry_seconds().into(),
            refreshUrl: location,
            refreshesItself: page.retry_seconds().is_some() && held_form.is_none(),
            retryUrl: return_to.clone().filter(|_| form.is_none()).unwrap_or_default(),
            returnTo: return_to.into(),
            codeUrl: asks_for_code.then(|| code_location(event, request, location)).into(),
            typedCode: asks_for_code.then(|| markers::typed_code(request, event)).flatten().into(),
            offersRank: login.is_some() && ranked,
            offersInvite: login.is_some() && lacks_invite,
            signsInApart: form.is_some_and(|fate| fate != FormFate::LeftBehind),
            loginUrl: login.into(),

            form: form.map(FormFate::name).into(),
            holdsForm: held_form.is_some(),
            heldForm: held_form.unwrap_or_default(),
        }
    }

    /// Puts the styles inside the page, which then costs one request less.
    pub fn with_inline_styles(self) -> Self {
        Self { hasInlineStyles: true, ..self }
    }

    /// Returns the JSON that an operator's template is given.
    pub fn for_own_template(&self, page: &WaitingPage, event: &Event) -> String {
        let standing = page.standing();
        let minutes = |wait: Millis| wait.div_ceil(MINUTE);
        to_json(&OwnVariables {
            built_in: self,
            strings: to_json(&self.t),
            color: event.settings.page.color.as_deref(),
            stock: event.settings.stock.map(|stock| self.t.number(stock)),
            standing,
            etaMinutes: standing.and_then(|standing| in_line(standing)?.1).map(minutes),
            opensInMinutes: standing.and_then(opens_in).map(minutes),
        })
    }
}

/// Says why the page is in its state, which picks among that state's wordings.
fn reason(page: &WaitingPage, form: Option<FormFate>) -> Option<String> {
    let (standing, state) = (page.standing(), page.state());
    let is_sold_out = standing.is_some_and(|standing| standing.stock == Some(0));
    let is_paused = standing.is_some_and(|standing| standing.paused);
    Some(match (page, standing.map(|standing| &standing.status), form) {
        (WaitingPage::Refused { code, .. } | WaitingPage::CodeBox { code, .. }, ..) => {
            name_of(code)
        }
        (WaitingPage::Unavailable { has_session: true, .. }, ..) => "session".into(),
        (_, Some(Status::Expired { reason, .. }), _) => name_of(reason),
        (_, Some(Status::Closed { reason, .. }), _) => name_of(reason),
        (_, _, Some(fate)) if state == "admitted" => fate.name().into(),
        _ if is_sold_out => "soldOut".into(),
        _ if is_paused && state != "paused" => "paused".into(),
        _ => return None,
    })
}

/// Returns the name that a variant has in the API.
fn name_of(variant: &impl Serialize) -> String {
    to_json(variant).trim_matches('"').into()
}

/// Returns the URL that the visitor wants, unless a reload would take them there.
fn return_to(event: &Event, reader: &Reader) -> Option<String> {
    let Reader { request, ref location, ref form, .. } = *reader;
    match form {
        Some(UnsentForm::Elsewhere(_)) => {
            return_location(&request.query("return")?, request.site(), event).ok()
        }
        _ => (*location != request.own_location()).then(|| location.clone()),
    }
}

fn held_form<'a>(event: &Event, reader: &'a Reader) -> Option<HeldForm<'a>> {
    let Some(UnsentForm::Kept(form)) = &reader.form else { return None };
    let url = |fate: FormFate| fate.location_for(event, reader.request, &reader.location);
    Some(HeldForm {
        enctype: form.enctype,
        fields: &form.fields,
        kept_at: url(FormFate::Held),
        frame_url: url(FormFate::Framing),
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
        minutes @ ..60 => words.count("eta.minutes", [("{minutes}", minutes)]),
        minutes => {
            words.count("eta.hours", [("{hours}", minutes / 60), ("{minutes}", minutes % 60)])
        }
    }
}

/// Says what the visitor will need for a place, and how that is decided.
fn place_text(standing: &Standing, words: &Words) -> Option<String> {
    let code = standing.code_required.then(|| String::from(words.get("code.ahead")));
    code.into_iter().chain(order_text(standing, words)).reduce(|code, order| code + " " + &order)
}

/// Says how the visitor's place is decided, if not by arrival.
fn order_text(standing: &Standing, words: &Words) -> Option<String> {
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
