//! What a person without a token sees: the waiting page, or the short way round it.

use std::rc::Rc;

use super::Edge;
use super::answer::Answer;
use super::assets::THEME;
use super::gate::Pass;
use super::joining::Arrival;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::edge::api::{JoinBody, V1};
use crate::engine::edge::gate::{
    GateRequest as _, local_location, login_location, return_location,
};
use crate::engine::edge::page::WaitingPage;
use crate::engine::settings::event::Event;
use crate::engine::settings::state::State;
use crate::engine::standing::status::Status;
use crate::platform::runtime::rng;

pub enum Welcome {
    In(Pass),
    NotYet(Answer),
}

impl Edge {
    /// They go on from their place, or take one.
    pub(super) async fn welcome(self: &Rc<Self>, event: &Rc<Event>) -> Result<Welcome, Problem> {
        let wanted = self.request.path_and_query();
        let location = local_location(wanted)?;
        let Arrival { standing, rejoined } = match self.arrive(event, &JoinBody::default()).await {
            Ok(arrival) => arrival,
            Err(problem) => {
                self.note_refusal(&problem, Some(event));
                return self.refuse(problem.code, event, &location).map(Welcome::NotYet);
            }
        };
        if let Some(pass) = self.pass_by_standing(event, &standing).await {
            return Ok(Welcome::In(pass));
        }
        let cookies = self.cookies_for(event, &standing);
        let answer = if standing.status.next_poll() == Some(0) {
            let query = form_urlencoded::Serializer::new(String::new())
                .append_pair("return", wanted)
                .finish();
            Answer::redirect(format!("{V1}/events/{}/enter?{query}", event.id))
        } else {
            self.show(
                &WaitingPage::Standing { standing: Box::new(standing), rejoined },
                event,
                &location,
            )?
        };
        Ok(Welcome::NotYet(answer.cookies(cookies)))
    }

    /// The gate's part, for a site that the Worker does not stand in front of.
    pub(super) async fn serve_wait(self: &Rc<Self>, event: &Rc<Event>) -> Result<Answer, Problem> {
        let wanted = self.request.query("return").unwrap_or_default();
        let onwards = Answer::redirect(return_location(&wanted, self.request.site(), event)?);
        if event.settings.state == State::Off {
            return Ok(onwards);
        }
        let welcome = match self.pass_by_token(event).await {
            Some(pass) => Welcome::In(pass),
            None => self.welcome(event).await?,
        };
        Ok(match welcome {
            Welcome::In(pass) => onwards.cookies(pass.cookies),
            Welcome::NotYet(answer) => answer,
        })
    }

    /// Where the gate sends a visitor for whom a slot is free. Only a client that brings its
    /// ticket back gets the slot, and one that does not stops here instead of looping.
    pub(super) async fn serve_enter(self: &Rc<Self>, event: &Rc<Event>) -> Result<Answer, Problem> {
        let location = local_location(&self.request.query("return").unwrap_or_default())?;
        let Ok((ticket, _)) = self.ticket(event) else {
            return self.show(&WaitingPage::CookiesBlocked, event, &location);
        };
        match self.poll(event, &ticket).await {
            Ok(standing) if matches!(standing.status, Status::Expired { .. }) => {
                self.show(&WaitingPage::CookiesBlocked, event, &location)
            }
            Ok(standing) => {
                Ok(Answer::redirect(location).cookies(self.cookies_for(event, &standing)))
            }
            Err(_) => Ok(Answer::redirect(location)),
        }
    }

    fn refuse(&self, code: Code, event: &Event, location: &str) -> Result<Answer, Problem> {
        let login =
            login_location(event, &[self.request.site(), self.request.path_and_query()].concat());
        match login {
            Some(login) if matches!(code, Code::InviteRequired | Code::ExpiredInvite) => {
                Ok(Answer::redirect(login))
            }
            login => self.show(&WaitingPage::of_refusal(code, login, &mut rng()), event, location),
        }
    }

    fn show(&self, page: &WaitingPage, event: &Event, location: &str) -> Result<Answer, Problem> {
        let look = &event.settings.page;
        let language = look.language(&self.request.header("accept-language").unwrap_or_default());
        let html = THEME.with(|theme| page.render(theme, event, language, location))?;
        Ok(Answer::text("text/html; charset=utf-8", html)
            .status(page.status())
            .header("retry-after", page.retry_seconds().unwrap_or(60).to_string())
            .header(
                "content-security-policy",
                page.content_security_policy(look, self.request.host()),
            ))
    }
}
