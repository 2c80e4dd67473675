//! The visitor routes.

use std::rc::Rc;

use super::Edge;
use super::answer::Answer;
use crate::engine::directory::Event;
use crate::engine::edge::api::{LongPoll, Visitor};
use crate::engine::edge::cookies::Carried;
use crate::engine::edge::standing::Standing;
use crate::engine::edge::summary::summary;
use crate::engine::input;
use crate::engine::message::Op;
use crate::engine::problem::{Code, Problem};
use crate::engine::time::Timestamp;

impl Edge {
    pub(super) async fn serve_visitor(
        self: &Rc<Self>,
        action: Visitor,
        id: &str,
    ) -> Result<Answer, Problem> {
        self.isolate.secrets()?;
        let event = &self.directory().await?.event(id)?.clone();
        match action {
            Visitor::Status => {
                let (ticket, _) = self.ticket(event)?;
                let standing = match LongPoll::from_query(|name| self.request.query(name))? {
                    None => self.poll(event, &ticket).await?,
                    Some(asked) => Box::pin(self.long_poll(event, &ticket, asked)).await?,
                };
                Ok(self.tell(event, &standing))
            }
            Visitor::Stream => Box::pin(self.serve_stream(event)).await,
            Visitor::Socket => Box::pin(self.serve_socket(event)).await,
            Visitor::Join => Box::pin(self.serve_join(event)).await,
            Visitor::Enter => Box::pin(self.serve_enter(event)).await,
            Visitor::Summary => Box::pin(self.serve_summary(event)).await,
            Visitor::Renew | Visitor::Session | Visitor::Leave => {
                Box::pin(self.serve_session(action, event)).await
            }
        }
    }

    async fn serve_join(self: &Rc<Self>, event: &Rc<Event>) -> Result<Answer, Problem> {
        // A form on another site arrives without the ticket cookie, and the new one would replace it.
        if self.request.header("sec-fetch-site").as_deref() == Some("cross-site") {
            return Err(
                Code::OriginNotAllowed.because("another site may not join on a visitor's behalf")
            );
        }
        let application =
            input::fields(input::object(&self.request.text().await?)?, Code::InvalidRequest)?;
        Ok(self.tell(event, &self.arrive(event, &application).await?.standing))
    }

    async fn serve_session(
        self: &Rc<Self>,
        action: Visitor,
        event: &Event,
    ) -> Result<Answer, Problem> {
        let (token, _) = self.token(event).await?;
        match action {
            Visitor::Renew => Ok(self.tell(event, &self.renew(event, &token).await?)),
            Visitor::Leave => {
                self.leave(event, &token).await?;
                Ok(Answer::empty(204).cookies([self.cookie(event, Carried::Token, "")]))
            }
            _ => {
                self.ask_session(event, &token, Op::Check).await?;
                let claims = &token.claims;
                let expires_at = Timestamp(claims.expires_at());
                Ok(Answer::json(
                    &serde_json::json!({ "sid": claims.sid, "sub": claims.sub, "expiresAt": expires_at }),
                ))
            }
        }
    }

    async fn serve_summary(self: &Rc<Self>, event: &Rc<Event>) -> Result<Answer, Problem> {
        let snapshot = self
            .snapshot(event)
            .await
            .ok_or_else(|| Code::Unavailable.because("the room cannot be reached"))?;
        Ok(Answer::json(&summary(event, &snapshot)).public(2))
    }

    fn tell(&self, event: &Event, standing: &Standing) -> Answer {
        Answer::json(standing).cookies(self.cookies_for(event, standing))
    }
}
