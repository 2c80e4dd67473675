//! The visitor routes.

use std::rc::Rc;

use serde_json::json;

use super::Edge;
use super::answer::Answer;
use super::assets::THEME;
use crate::engine::base::input;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Timestamp;
use crate::engine::edge::api::{LongPoll, Route, Visitor};
use crate::engine::edge::cookies::Credential;
use crate::engine::edge::summary::summary;
use crate::engine::protocol::batch::Op;
use crate::engine::settings::event::Event;
use crate::engine::standing::body::Standing;

impl Edge {
    pub(super) async fn serve_visitor(
        self: &Rc<Self>,
        action: Visitor,
        id: &str,
    ) -> Result<Answer, Problem> {
        self.isolate.secrets()?;
        let event = &self.directory().await?.event(id)?.clone();
        let answer = self.answer_visitor(action, event).await.unwrap_or_else(|problem| {
            self.note_refusal(&problem, Some(event));
            problem.into()
        });
        Ok(answer.shared_with(self.allowed_origin(event)))
    }

    pub(super) async fn serve_preflight(
        self: &Rc<Self>,
        route: &Route<'_>,
    ) -> Result<Answer, Problem> {
        let origin = self.allowed_origin(self.directory().await?.event(route.event)?);
        Ok(Answer::empty(204)
            .shared_with(Some(origin.ok_or_else(origin_not_allowed)?))
            .header("access-control-allow-methods", route.allow())
            .header(
                "access-control-allow-headers",
                "Anteroom-Ticket, Anteroom-Token, Content-Type, Last-Event-ID",
            )
            .header("access-control-max-age", "7200"))
    }

    /// The request's `Origin`, if it is another site that the event allows.
    pub(super) fn allowed_origin(&self, event: &Event) -> Option<String> {
        event.settings.allowed_origins.first()?;
        self.request.header("origin").filter(|origin| event.settings.allows_origin(origin))
    }

    pub(super) fn refuse_other_sites(&self, event: &Event) -> Result<(), Problem> {
        let is_foreign = self.request.header("sec-fetch-site").as_deref() == Some("cross-site");
        if is_foreign && self.allowed_origin(event).is_none() {
            Err(origin_not_allowed())
        } else {
            Ok(())
        }
    }

    async fn answer_visitor(
        self: &Rc<Self>,
        action: Visitor,
        event: &Rc<Event>,
    ) -> Result<Answer, Problem> {
        match action {
            Visitor::Wait => Box::pin(self.serve_wait(event)).await,
            Visitor::Notify => Box::pin(self.serve_notify(event)).await,
            Visitor::Page => Ok(self.serve_look(event)),
            Visitor::Status => {
                let (ticket, _) = self.ticket(event)?;
                match LongPoll::from_query(|name| self.request.query(name))? {
                    None => Ok(self.tell(event, &self.poll(event, &ticket).await?)),
                    Some(asked) => Box::pin(self.serve_long_poll(event, &ticket, asked)).await,
                }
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
        self.refuse_other_sites(event)?;
        let application = input::fields(self.body().await?, Code::InvalidRequest)?;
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
                Ok(Answer::empty(204).cookies([self.cookie(event, Credential::Token, "")]))
            }
            _ => {
                self.ask_session(event, &token, Op::Check).await?;
                let claims = &token.claims;
                let expires_at = Timestamp(claims.expires_at());
                Ok(Answer::json(
                    &json!({ "sid": claims.sid, "sub": claims.sub, "expiresAt": expires_at }),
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

    /// What an embedded queue needs in order to look like the waiting page.
    fn serve_look(&self, event: &Event) -> Answer {
        let page = &event.settings.page;
        let language = page.language(&self.request.query("lang").unwrap_or_default());
        let logo = page.logo_url.as_ref().map(|url| {
            if url.starts_with('/') { [self.request.site(), url].concat() } else { url.clone() }
        });
        let look = THEME.with(|theme| json!({ "lang": language, "strings": theme.strings(page, language), "title": event.settings.title, "logoUrl": logo, "color": page.color }));
        Answer::json(&look).public(10)
    }

    pub(super) fn tell(&self, event: &Event, standing: &Standing) -> Answer {
        Answer::json(standing).cookies(self.cookies_for(event, standing))
    }
}

pub fn origin_not_allowed() -> Problem {
    Code::OriginNotAllowed.because("the page's origin is not in allowedOrigins")
}
