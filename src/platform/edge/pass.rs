//! The right to go through the gate.

use std::rc::Rc;

use super::exchange::Edge;
use super::{joining, queue};
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Code;
use crate::engine::edge::cookies::Credential;
use crate::engine::edge::gate::{RoomsWord, TokenState, token_state};
use crate::engine::edge::identity::{signed_in, ticket_of};
use crate::engine::protocol::sender::Handover;
use crate::engine::settings::event::Event;
use crate::engine::standing::body::Standing;
use crate::platform::log::OrLog;
use crate::platform::runtime::now;
use crate::platform::tokens::Token;

pub struct Pass {
    pub token: Rc<Token>,
    pub in_cookie: bool,
    /// For the response to set.
    pub cookies: Vec<String>,
    pub handover: Handover,
}

impl Pass {
    pub fn of(token: Rc<Token>, in_cookie: bool) -> Self {
        Self { token, in_cookie, cookies: Vec::new(), handover: Handover::Usual }
    }

    /// For a request whose token is in force, or can be renewed.
    pub async fn by_token(edge: &Edge, event: &Rc<Event>) -> Option<Self> {
        let (token, in_cookie) = queue::token(edge, event).await.ok()?;
        let snapshot = edge.room(event).snapshot_for_token().await;
        let from = edge.request().network();
        let state = token_state(&token.claims, from, event, snapshot.as_deref(), now());
        let has_signed_in =
            || token.claims.member().is_none() && signed_in(edge.request(), event, now()).is_some();
        if state != TokenState::Ended
            && in_cookie
            && has_signed_in()
            && let Some(pass) = Box::pin(Self::as_member(edge, event)).await.ok()?
        {
            return Some(pass);
        }
        match state {
            TokenState::Good => Some(Self::of(token, in_cookie)),
            TokenState::Ended => None,
            // A browser cannot fetch a new token by itself, and its form should not be lost while the session lives.
            TokenState::Lapsed if !in_cookie => None,
            TokenState::Lapsed | TokenState::Suspect => {
                Box::pin(Self::by_renewal(edge, event, token, in_cookie)).await
            }
        }
    }

    /// Has the Room say whether the token's holder goes on.
    async fn by_renewal(
        edge: &Edge,
        event: &Rc<Event>,
        token: Rc<Token>,
        in_cookie: bool,
    ) -> Option<Self> {
        let from = edge.request().network();
        let until_exp =
            || (now() < token.claims.expires_at()).then(|| Self::of(token.clone(), in_cookie));
        match token.rooms_word.get().is_live(from, now()) {
            Some(false) => return None,
            Some(true) if !in_cookie => return until_exp(),
            _ if edge.room(event).link().is_cut_off(now()) && until_exp().is_some() => {
                return until_exp();
            }
            _ => {}
        }
        let renewal = queue::renew(edge, event, &token).await;
        if renewal.as_ref().is_err_and(|it| it.code() == Code::SessionEnded) {
            token.rooms_word.set(RoomsWord::Over { from });
            return None;
        }
        let Some(standing) = renewal.or_log("renewing a token") else { return until_exp() };
        if in_cookie {
            let cookies = queue::cookies_for(edge, event, &standing);
            return Self::by_standing(edge, event, &standing, &cookies).await;
        }
        if standing.status.handover() == Handover::Required {
            return None;
        }
        token.rooms_word.set(RoomsWord::Live { from, at: now() });
        token.renewed_at.set(Some(now()));
        until_exp()
    }

    /// The same where no token is needed, so that the Room is never waited for.
    pub async fn at_hand(edge: &Edge, event: &Rc<Event>) -> Option<Self> {
        // Most have none, and are spared the future and the problem that would say so.
        edge.request().offered(Credential::Token, &event.id).values.first()?;
        let (token, in_cookie) = Box::pin(queue::token(edge, event)).await.ok()?;
        let snapshot = edge.room(event).snapshot_at_hand().await;
        let from = edge.request().network();
        let state = token_state(&token.claims, from, event, snapshot.as_deref(), now());
        matches!(state, TokenState::Good | TokenState::Suspect).then(|| Self::of(token, in_cookie))
    }

    /// For a guest who has signed in during their session, which becomes the member's. It fails if the member is
    /// refused, and gives `None` if they go on as a guest for now.
    async fn as_member(edge: &Edge, event: &Rc<Event>) -> Result<Option<Self>, Failure> {
        let member = signed_in(edge.request(), event, now());
        let resumed = async {
            let (ticket, text) = ticket_of(edge.request(), edge.keys()?, &event.id)?;
            joining::resume(edge, event, &ticket, &text, member.as_ref()).await
        };
        let standing = match resumed.await {
            Err(refusal) if refusal.code().status() == 403 => return Err(refusal),
            standing => standing.or_log("signing a guest in").flatten(),
        };
        let Some(standing) = standing else { return Ok(None) };
        let cookies = queue::cookies_for(edge, event, &standing);
        Ok(Self::by_standing(edge, event, &standing, &cookies).await)
    }

    /// For a visitor who has just been admitted.
    pub async fn by_standing(
        edge: &Edge,
        event: &Event,
        standing: &Standing,
        cookies: &[String],
    ) -> Option<Self> {
        let (keys, text) = (edge.keys().ok()?, standing.status.token()?);
        let token = edge
            .isolate
            .signer
            .verify(keys, &event.id, text.into())
            .await
            .or_log("checking a new token")?;
        Some(Self {
            token,
            in_cookie: true,
            cookies: cookies.into(),
            handover: standing.status.handover(),
        })
    }
}

/// Whether the request's token is of a session that was ended early, and did not just run out.
pub async fn was_released(edge: &Edge, event: &Rc<Event>) -> bool {
    let Ok((token, _)) = queue::token(edge, event).await else { return false };
    edge.room(event).snapshot().await.is_some_and(|it| it.has_ended(&token.claims.sid))
}
