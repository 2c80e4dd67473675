//! The two links that work once: support's pass, which skips the line, and a visitor's move to another device.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use qrcode::render::svg;
use qrcode::{EcLevel, QrCode};
use serde::Deserialize;
use serde_json::json;

use super::identity::{self, Owner, claimant, claimant_cookie, signed_in};
use super::poll;
use crate::edge::admin::access::Caller;
use crate::edge::exchange::Edge;
use crate::edge::http::cookies::Credential;
use crate::edge::http::locations::{
    home_location, link_location, return_location, wait_location, with_parameter,
};
use crate::edge::http::{Answer, markers};
use crate::edge::pages::notice::NoticePage;
use crate::edge::refusals::show_notice;
use crate::edge::upstream::ToRoom;
use crate::engine::base::urls::{host_name, web_url};
use crate::engine::base::{
    Act, Claimant, Code, Failure, HOUR, Instant, MINUTE, Millis, Networks, Problem, TicketId,
    Timestamp, seconds,
};
use crate::engine::credentials::{Keys, Link, Ticket};
use crate::engine::protocol::{Expiry, Op, Outcome, PassHolder};
use crate::engine::settings::{DURATION_SECONDS, Event};
use crate::engine::standing::{Draft, Recipient};

const PASS_LIFE: Millis = HOUR;

/// Time enough to find the other device.
const MOVE_LIFE: Millis = 5 * MINUTE;

/// The route by which support issues a pass.
pub async fn issue_pass(edge: &Edge, caller: &Caller) -> Result<Answer, Failure> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Body {
        reference: Option<String>,
        r#return: Option<String>,
        ttl_seconds: Option<u32>,
    }
    let event = &caller.event(edge).await?;
    let Body { reference, r#return, ttl_seconds } = edge.fields().await?;
    if ttl_seconds.is_some_and(|seconds| !DURATION_SECONDS.contains(&seconds)) {
        let (least, most) = DURATION_SECONDS.into_inner();
        return Code::InvalidRequest.refuse(format!("ttlSeconds: must be from {least} to {most}"));
    }
    if reference.as_ref().is_some_and(|reference| reference.len() > 64) {
        return Code::InvalidRequest.refuse("reference: is too long to be one");
    }
    let target =
        LinkTarget::new(shoppers_site(edge, event, r#return.as_deref())?, event, r#return)?;
    let act = Act { target: reference.clone(), ..caller.act("pass") };
    let message = |reply| ToRoom::IssuePass(reference, act, reply);
    let (generation, pass) = edge.room(event).call(message).await?;
    let life = ttl_seconds.map_or(PASS_LIFE, seconds);
    Ok(target.issue(edge, event, &Link::Pass(generation, pass), life)?)
}

/// The `move` route. Nothing changes until the link is used, so the Room is not asked.
pub async fn offer_move(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    #[derive(Deserialize)]
    struct Body {
        r#return: Option<String>,
    }
    let link = Link::Move(identity::ticket(edge, event)?.ticket);
    let Body { r#return } = edge.fields().await?;
    Ok(LinkTarget::new(edge.request().site().into(), event, r#return)?
        .issue(edge, event, &link, MOVE_LIFE)?)
}

/// Returns the notice for a browser whose session has gone on in another. Its link is a move, which ends the session
/// there, so that it is still in only one browser.
pub fn offer_to_bring_here(edge: &Edge, event: &Event) -> Result<NoticePage, Problem> {
    let request = edge.request();
    let wanted =
        if request.is_write() { request.referring_page() } else { Some(request.own_location()) };
    let target = LinkTarget::new(request.site().into(), event, wanted)?;
    let link = Link::Move(identity::ticket(edge, event)?.ticket);
    Ok(NoticePage::Elsewhere(target.url(&link, edge.keys()?, event, edge.now() + MOVE_LIFE)))
}

/// The page that a link opens. A `GET` only shows a button, since mail scanners and chat apps fetch every link that they
/// see. Pressing the button uses the link up.
pub async fn open(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let request = edge.request();
    let key = request.query("key").unwrap_or_default();
    let link = Link::verify(edge.keys()?, &event.id, &key, edge.now())?;
    let wanted = request.query("return").unwrap_or("/".into());
    let wanted = return_location(&wanted, request.site(), event)?;
    if !request.is_write() {
        let notice =
            if matches!(link, Link::Pass(..)) { NoticePage::Pass } else { NoticePage::Move };
        return Ok(show_notice(edge, &notice, Some(event))?
            .cookies(claimant_cookie(edge, event)?)
            .header("referrer-policy", "strict-origin"));
    }
    edge.discard_body().await;
    // A browser that keeps no cookies would use the link up, and lose the ticket.
    let Some(claimant) = claimant(request, event) else {
        if request.query("again").is_some() {
            return Code::CookieRequired.refuse("the link needs cookies, and has not been used");
        }
        let again = Answer::redirect_same_method(request, with_parameter(request, "again", "1"));
        return Ok(again.cookies(claimant_cookie(edge, event)?));
    };
    let onwards = Answer::redirect(wait_location(event, &wanted)).status(303);
    let Some(text) = redeem(edge, event, &link, claimant).await? else { return Ok(onwards) };
    let token = collect_session(edge, event, &text).await?;
    Ok(onwards
        .cookies([request.set_cookie(Credential::Ticket, event, &text)])
        .cookies(markers::at_new_place(request, event, token.is_empty()))
        .cookies(token))
}

/// Returns the cookie with the token of a session that has just moved, if its event has stood down. The wait page does
/// this for any other event, but it looks at no ticket once the queue is over.
async fn collect_session(
    edge: &Edge,
    event: &Rc<Event>,
    text: &str,
) -> Result<Vec<String>, Failure> {
    if !event.settings.has_stood_down(edge.now()) {
        return Ok(Vec::new());
    }
    let keys = edge.keys()?;
    let ticket = Ticket::verify(keys, &event.id, text)?;
    let room = edge.room(event);
    let sent = poll::Poll::new(ticket.id()).sent_with(None, edge.request().network(), edge.now());
    // If this fails, so does the request, and the visitor presses the button again.
    let op = sent.op(&room.link());
    let answer = room.ask(op).await?;
    let draft = Draft::of(answer.outcome, ticket.id().number, answer.snapshot, &mut edge.rng())?;
    let recipient = Recipient::of_ticket(&ticket, keys, &event.id);
    Ok(poll::cookies_for(edge, event, &poll::finish(edge, event, draft, recipient).await?))
}

/// Uses a link up, and returns the ticket that it yields, unless the browser has that already. A closed event leaves the
/// link unused, and yields none.
async fn redeem(
    edge: &Edge,
    event: &Rc<Event>,
    link: &Link,
    claimant: Claimant,
) -> Result<Option<String>, Failure> {
    let in_browser = identity::ticket(edge, event).ok().map(|offered| offered.ticket);
    // A move keeps the ticket's networks, and a pass frees its holder from them.
    let (op, subject, networks) = match link {
        Link::Move(ticket) => {
            (Op::Move(ticket.id(), claimant), ticket.subject().cloned(), ticket.id().networks)
        }
        &Link::Pass(generation, pass) => {
            let member = signed_in(edge.request(), event, edge.now());
            let own = in_browser
                .as_ref()
                .filter(|ticket| Owner::of_ticket(member.as_ref(), ticket) != Owner::AnotherMember);
            let subject = member.or(own.and_then(Ticket::subject).cloned());
            let ticket = own.map(Ticket::id);
            let holder =
                PassHolder { generation, pass, claimant, subject: subject.clone(), ticket };
            (Op::UsePass(Box::new(holder)), subject, Networks::default())
        }
    };
    let yielded = match edge.room(event).ask(op).await?.outcome {
        Outcome::Returned(ticket) => Ok(TicketId { networks, ..ticket }),
        Outcome::Closed(_) => return Ok(None),
        Outcome::TooEarly => {
            Code::TooEarly.refuse("a pass works once places are fixed; it has not been used")
        }
        Outcome::Refused(refusal) => Err(refusal.into()),
        Outcome::Expired(Expiry::Late) => dead_link("its place's turn went by"),
        Outcome::Expired(Expiry::SessionEnded) => dead_link("its session has ended"),
        Outcome::Expired(Expiry::Reset) => dead_link("the event has been reset"),
        Outcome::Expired(Expiry::Blocked) => dead_link("its place has been withdrawn"),
        Outcome::Swept(_) => dead_link("its place was taken from a network that is swept"),
        _ => Err(Problem::link_expired()),
    }?;
    let is_new = in_browser.is_none_or(|ticket| TicketId { networks, ..ticket.id() } != yielded);
    let keys = edge.keys()?;
    Ok(is_new.then(|| Ticket::sign(keys, &event.id, yielded, subject.as_ref())))
}

fn dead_link(reason: &str) -> Result<TicketId, Problem> {
    Code::LinkExpired.refuse(format!("the link leads nowhere, because {reason}"))
}

/// Returns the site for a link that support has asked for, which leads to the page `wanted`. Their dashboard may be on a
/// host where the link would be used up for nothing.
fn shoppers_site(edge: &Edge, event: &Event, wanted: Option<&str>) -> Result<String, Problem> {
    let (request, routes) = (edge.request(), &event.settings.routes);
    let is_guarded = |host: &str| routes.iter().any(|route| route.covers_host(&host_name(host)));
    let is_for_shoppers = !edge.is_on_admin_host();
    let shop = edge.hosts()?.shop.clone();
    let hosts = routes.iter().filter_map(|route| route.only_host());
    let named = Vec::from_iter(hosts.map(|host| format!("https://{host}")));
    if is_for_shoppers && shop.is_none() && (named.is_empty() || is_guarded(request.host())) {
        return Ok(request.site().into());
    }
    let serves = |site: &String| web_url(site).is_some_and(|url| is_guarded(url.authority()));
    let of_wanted = wanted.and_then(web_url).map(|url| url.origin().ascii_serialization());
    let of_wanted = of_wanted.filter(|site| !request.is_own_url(site));
    // A route with no host covers any, so it does not show that the Worker serves the wanted page.
    let wanted_if_named = of_wanted.iter().filter(|site| named.contains(site));
    let guarded = wanted_if_named.chain(&shop).chain(&of_wanted).find(|site| serves(site));
    guarded.or(named.first()).or(shop.as_ref()).cloned().ok_or_else(|| {
        Code::InvalidRequest.because(
            "return: must be the whole URL of a page in the shop, since neither the event's routes nor the \
             variable SHOP_URL say which host that is on",
        )
    })
}

/// Where a link is opened, and where its holder goes once they are in.
struct LinkTarget {
    site: String,
    wanted: String,
}

impl LinkTarget {
    fn new(site: String, event: &Event, wanted: Option<String>) -> Result<Self, Problem> {
        let wanted = wanted.map(|wanted| return_location(&wanted, &site, event)).transpose()?;
        Ok(Self { site, wanted: wanted.unwrap_or_else(|| home_location(Some(event))) })
    }

    fn url(self, link: &Link, keys: &Keys, event: &Event, expires_at: Instant) -> String {
        self.site + &link_location(event, &link.sign(keys, &event.id, expires_at), &self.wanted)
    }

    /// Answers with the link, and with an image of it as a `data:` URL. A link with a very long `return` has no image.
    fn issue(
        self,
        edge: &Edge,
        event: &Event,
        link: &Link,
        life: Millis,
    ) -> Result<Answer, Problem> {
        let expires_at = edge.now() + life;
        let url = self.url(link, edge.keys()?, event, expires_at);
        let image = QrCode::with_error_correction_level(&url, EcLevel::L).ok();
        let image = image.map(|code| code.render::<svg::Color>().module_dimensions(1, 1).build());
        let qr =
            image.map(|svg| format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(svg)));
        let expires_at = Timestamp(Instant::from_unix(expires_at.unix()));
        Ok(Answer::json(&json!({ "url": url, "expiresAt": expires_at, "qr": qr })))
    }
}
