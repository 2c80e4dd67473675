//! Whether a token opens the gate, and the renewals that the gate makes for its holder.

use std::cell::RefCell;
use std::iter::once;
use std::rc::Rc;

use crate::edge::exchange::Edge;
use crate::edge::http::Answer;
use crate::edge::http::cookies::Credential;
use crate::edge::secrets::{RoomsWord, Token};
use crate::edge::visitor::identity::{OfferedToken, signed_in};
use crate::edge::visitor::poll::cookies_for;
use crate::edge::visitor::{identity, join, session};
use crate::engine::base::{Code, Failure, Instant, Millis, Network, SECOND, Subject};
use crate::engine::credentials::{Claims, Via};
use crate::engine::protocol::{Snapshot, TokenCookie};
use crate::engine::settings::{CHAINED_TOKEN_LIFE, Event};
use crate::engine::standing::Standing;
use crate::host::Task;
use crate::host::log::OrLog;

/// How long the origin's answer waits for a renewal or a release. They finish without it if need be.
pub const PATIENCE: Millis = SECOND / 2;

/// In a session that rotates, an answer that has taken longer carries no token, as that could overwrite a later one.
const SLOWEST_WITH_TOKEN: Millis = 3 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenState {
    Good,
    /// It may be a copy. The Room is asked, and if that cannot say, the token works until its `exp`.
    Suspect,
    /// It is past its `exp`, but the session may live on. Only the Room knows.
    Lapsed,
    Ended,
}

/// Judges a token whose signature holds, and which has come `from` that network. With no snapshot to be had, a token
/// works until its `exp`.
pub fn token_state(
    claims: &Claims,
    from: Network,
    event: &Event,
    snapshot: Option<&Snapshot>,
    now: Instant,
) -> TokenState {
    let Claims { sid: session, browser, .. } = claims;
    let is_ended = |snapshot: &Snapshot| {
        session.generation < snapshot.generation
            || snapshot.has_ended(session)
            || (session.generation == snapshot.generation
                && snapshot.moved.has_moved_on(session.place, browser.moves))
    };
    let may_be_copy = || {
        if browser.is_chained() {
            now >= browser.made_at + CHAINED_TOKEN_LIFE
        } else {
            (from.is_known() && from != browser.network) || rotates(claims, event, snapshot)
        }
    };
    if claims.via != Via::Queue
        || session.generation < event.generation
        || snapshot.is_some_and(is_ended)
    {
        TokenState::Ended
    } else if now >= claims.expires_at() {
        TokenState::Lapsed
    } else if may_be_copy() {
        TokenState::Suspect
    } else {
        TokenState::Good
    }
}

/// Whether each renewal replaces the session's token. No two requests may then be given the same new token, since they
/// may be from two browsers.
fn rotates(claims: &Claims, event: &Event, snapshot: Option<&Snapshot>) -> bool {
    let is_listed = |snapshot: &Snapshot| {
        snapshot.generation == claims.sid.generation && snapshot.rotating.contains(claims.sid.place)
    };
    event.settings.one_browser || claims.browser.is_chained() || snapshot.is_some_and(is_listed)
}

/// A request whose token opens the gate.
pub struct Admitted {
    pub offered: OfferedToken,
    /// The cookies that its answer has to set.
    pub cookies: Vec<String>,
    pub token_cookie: TokenCookie,
    /// The token that replaces one which came in a header.
    pub next_token: Option<String>,
}

/// What has come of a request that had no token.
pub enum Welcome {
    In(Admitted),
    NotYet(Answer),
}

impl Welcome {
    pub fn with_cookies(self, cookies: Vec<String>) -> Self {
        match self {
            Self::In(admitted) => {
                Self::In(Admitted { cookies: [admitted.cookies, cookies].concat(), ..admitted })
            }
            Self::NotYet(answer) => Self::NotYet(answer.cookies(cookies)),
        }
    }
}

impl Admitted {
    /// Admits a request whose token is in force, or can be renewed.
    pub async fn by_token(edge: &Edge, event: &Rc<Event>) -> Option<Self> {
        let offered = identity::token(edge, event).await.ok()?;
        let claims = &offered.token.claims;
        let snapshot = edge.room(event).snapshot_for_token().await;
        let state =
            token_state(claims, edge.request().network(), event, snapshot.as_deref(), edge.now());
        if state == TokenState::Ended {
            return None;
        }
        if offered.in_cookie
            && claims.member().is_none()
            && let Some(member) = signed_in(edge.request(), event, edge.now())
            && let Some(admitted) = Box::pin(Self::as_member(edge, event, &member)).await.ok()?
            // The member may be inside on another device too. Two taps on a form must not use one session each.
            && (!edge.request().is_write() || admitted.offered.token.claims.sid == claims.sid)
        {
            return Some(admitted);
        }
        match state {
            TokenState::Good => Some(Self::with(offered)),
            // A program can fetch a new token by itself. A browser cannot, and should not lose a form meanwhile.
            TokenState::Lapsed if !offered.in_cookie => None,
            _ => Box::pin(Self::by_renewal(edge, event, offered)).await,
        }
    }

    /// Admits a request that could also walk in, and so never waits for the Room.
    pub async fn on_a_quiet_site(edge: &Edge, event: &Rc<Event>) -> Option<Self> {
        // Most have no token, and returning early spares them two allocations.
        edge.request().offered(Credential::Token, &event.id).values.first()?;
        let offered = Box::pin(identity::token(edge, event)).await.ok()?;
        let snapshot = edge.room(event).snapshot_at_hand().await;
        let from = edge.request().network();
        let state =
            token_state(&offered.token.claims, from, event, snapshot.as_deref(), edge.now());
        matches!(state, TokenState::Good | TokenState::Suspect).then(|| Self::with(offered))
    }

    /// Admits a visitor whose standing has a token. `cookies` are those that give it to their browser.
    pub async fn by_standing(
        edge: &Edge,
        event: &Event,
        standing: &Standing,
        cookies: &[String],
    ) -> Option<Self> {
        let (text, secrets) = (standing.status.token()?, edge.secrets().ok()?);
        // This isolate has just signed it.
        let stamp = secrets.keys.signer().stamp(text);
        let token = secrets.verify(edge.host(), &event.id, text.into(), once(&*stamp)).await;
        let token = token.or_log(edge.host(), "checking a new token")?;
        let offered = OfferedToken { token, in_cookie: true };
        let token_cookie = standing.status.token_cookie();
        Some(Self { offered, cookies: cookies.into(), token_cookie, next_token: None })
    }

    fn with(offered: OfferedToken) -> Self {
        Self { offered, cookies: Vec::new(), token_cookie: TokenCookie::Set, next_token: None }
    }

    /// Has the Room say whether the token's holder goes on. If the Room cannot say, the token works until its `exp`.
    async fn by_renewal(edge: &Edge, event: &Rc<Event>, offered: OfferedToken) -> Option<Self> {
        let OfferedToken { token, in_cookie } = &offered;
        let network = edge.request().network();
        let until_exp =
            || (edge.now() < token.claims.expires_at()).then(|| Self::with(offered.clone()));
        match token.rooms_word.get() {
            Some(RoomsWord::Over { from }) if from == network => return None,
            // A client that sends its token in a header may ignore the next, so the Room's word lasts a while.
            Some(RoomsWord::Live { from, at })
                if from == network && !in_cookie && edge.now() - at < CHAINED_TOKEN_LIFE / 2 =>
            {
                return until_exp();
            }
            _ if edge.room(event).link().is_cut_off(edge.now()) && until_exp().is_some() => {
                return until_exp();
            }
            _ => {}
        }
        let renewal = session::renewed(edge, event, token).await;
        if renewal.as_ref().is_err_and(|failure| failure.code() == Code::SessionEnded) {
            token.rooms_word.set(Some(RoomsWord::Over { from: network }));
            return None;
        }
        let Some(standing) = renewal.or_log(edge.host(), "renewing a token") else {
            return until_exp();
        };
        if *in_cookie {
            return Self::by_standing(edge, event, &standing, &cookies_for(edge, event, &standing))
                .await;
        }
        if standing.status.token_cookie() == TokenCookie::MustComeBack {
            return None;
        }
        token.rooms_word.set(Some(RoomsWord::Live { from: network, at: edge.now() }));
        token.renewed_at.set(Some(edge.now()));
        let next_token = standing.status.new_token().map(String::from);
        until_exp().map(|admitted| Self { next_token, ..admitted })
    }

    /// Makes a guest's session the member's, now that they have signed in. It fails if the member is refused, and
    /// returns `None` if they go on as a guest for now.
    async fn as_member(
        edge: &Edge,
        event: &Rc<Event>,
        member: &Subject,
    ) -> Result<Option<Self>, Failure> {
        let resumed = async {
            join::resume(edge, event, &identity::ticket(edge, event)?, Some(member)).await
        };
        let standing = match resumed.await {
            Err(refusal) if refusal.code().status() == 403 => return Err(refusal),
            standing => standing.or_log(edge.host(), "signing a guest in").flatten(),
        };
        let Some(standing) = standing else { return Ok(None) };
        Ok(Self::by_standing(edge, event, &standing, &cookies_for(edge, event, &standing)).await)
    }
}

/// A renewal that runs beside the origin's request, so that a slow Room delays the answer by half a second at most.
pub struct Renewal {
    task: Task,
    /// The new token, in a session that rotates. In any other, it is the old token's `successor`.
    own_token: Rc<RefCell<Option<String>>>,
}

pub fn renew_if_due(edge: &Edge, event: &Rc<Event>, token: &Rc<Token>) -> Option<Renewal> {
    if edge.now() < token.claims.renewal_due(token.renewed_at.get()) {
        return None;
    }
    token.renewed_at.set(Some(edge.now()));
    let own_token = Rc::new(RefCell::new(None));
    let (event, token, own) = (event.clone(), token.clone(), own_token.clone());
    let task = edge.spawn(async move |edge| {
        let standing = session::renewed(edge, &event, &token).await;
        if let Some(standing) = standing.or_log(edge.host(), "renewing a token") {
            let keeper = if is_rotating(edge, &event, &token) { &*own } else { &token.successor };
            keeper.replace(standing.status.new_token().map(String::from));
        }
    });
    Some(Renewal { task, own_token })
}

/// Waits a moment for a renewal, and returns the client's next token, if there is one.
pub async fn renewed_token(
    edge: &Edge,
    event: &Rc<Event>,
    token: &Token,
    renewal: Option<Renewal>,
) -> Option<String> {
    let mut next = None;
    if let Some(Renewal { task: Task(done), own_token }) = renewal {
        edge.host().within(PATIENCE, done).await;
        next = own_token.take();
    }
    next.or_else(|| successor(edge, event, token))
}

/// Returns the token that an earlier request's renewal has brought, if this request may have it too.
pub fn successor(edge: &Edge, event: &Rc<Event>, token: &Token) -> Option<String> {
    token.successor.borrow().clone().filter(|_| !is_rotating(edge, event, token))
}

/// Whether the origin has been so slow that a new token in its answer could overwrite a still newer one.
pub fn is_too_late_for_token(
    edge: &Edge,
    event: &Rc<Event>,
    token: &Token,
    sent_at: Instant,
) -> bool {
    edge.now() - sent_at > SLOWEST_WITH_TOKEN && is_rotating(edge, event, token)
}

/// Whether the edge can tell by itself that the token's session has ended, or has left this device.
pub fn has_ended(edge: &Edge, event: &Event, token: &Token, snapshot: Option<&Snapshot>) -> bool {
    let from = edge.request().network();
    token_state(&token.claims, from, event, snapshot, edge.now()) == TokenState::Ended
}

fn is_rotating(edge: &Edge, event: &Rc<Event>, token: &Token) -> bool {
    rotates(&token.claims, event, edge.room(event).last_snapshot().as_deref())
}
