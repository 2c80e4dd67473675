//! The right to go through the gate.

use std::rc::Rc;

use super::exchange::Edge;
use super::queue;
use crate::engine::edge::gate::{TokenState, token_state};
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
}

impl Pass {
    /// For a request whose token is in force, or can be renewed.
    pub async fn by_token(edge: &Edge, event: &Rc<Event>) -> Option<Self> {
        let (token, in_cookie) = queue::token(edge, event).await.ok()?;
        let snapshot = edge.room(event).snapshot_in_haste().await;
        match token_state(&token.claims, event, snapshot.as_deref(), now()) {
            TokenState::Good => Some(Self { token, in_cookie, cookies: Vec::new() }),
            // A browser cannot renew by itself, and its form should not be lost while the session lives.
            TokenState::Lapsed if in_cookie => {
                let standing =
                    Box::pin(queue::renew(edge, event, &token)).await.or_log("renewing a token")?;
                Self::by_standing(edge, event, &standing).await
            }
            _ => None,
        }
    }

    /// For a visitor who has just been admitted.
    pub async fn by_standing(edge: &Edge, event: &Event, standing: &Standing) -> Option<Self> {
        let (keys, text) = (edge.keys().ok()?, standing.status.token()?);
        let token = edge
            .isolate
            .signer
            .verify(keys, &event.id, text.into())
            .await
            .or_log("checking a new token")?;
        Some(Self { token, in_cookie: true, cookies: queue::cookies_for(edge, event, standing) })
    }
}
