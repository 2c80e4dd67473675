//! Taking a place: the schedule, the invite and the bot check come first.

use std::rc::Rc;

use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Request, RequestInit, Response, WorkerGlobalScope};

use super::Edge;
use crate::engine::base::ids::Subject;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::base::urls::host_name;
use crate::engine::credentials::invite::invited_member;
use crate::engine::credentials::ticket::Ticket;
use crate::engine::edge::api::JoinBody;
use crate::engine::edge::cookies::Credential;
use crate::engine::edge::gate::GateRequest as _;
use crate::engine::edge::turnstile;
use crate::engine::protocol::batch::{Expiry, Op};
use crate::engine::settings::event::Event;
use crate::engine::settings::joining::Turnstile;
use crate::engine::standing::body::Standing;
use crate::engine::standing::status::Status;
use crate::platform::runtime::{fetch, now, rng, settled, within};

const VERIFY_TIMEOUT: Millis = 3 * SECOND;

pub struct Arrival {
    pub standing: Standing,
    /// Why the visitor's last ticket expired, if this place replaces it.
    pub rejoined: Option<Expiry>,
}

impl Edge {
    /// The request's own place if it has a live one, and otherwise a new one.
    pub(super) async fn arrive(
        self: &Rc<Self>,
        event: &Rc<Event>,
        application: &JoinBody,
    ) -> Result<Arrival, Problem> {
        let member = self.member(event, application);
        // On a shared computer, the ticket left behind may be another member's.
        let is_theirs = |ticket: &Ticket| match (&member, ticket.subject()) {
            (Ok(Some(member)), Some(holder)) => member == holder,
            _ => true,
        };
        let mut rejoined = None;
        if let Some((ticket, text)) =
            self.ticket(event).ok().filter(|(ticket, _)| is_theirs(ticket))
        {
            let mut standing = self.poll(event, &ticket).await?;
            let Status::Expired { reason } = standing.status else {
                standing.ticket.get_or_insert(text);
                return Ok(Arrival { standing, rejoined });
            };
            rejoined = Some(reason);
        }
        let standing = match self.turned_away(event).await {
            Some(standing) => standing,
            None => self.join(event, member?, application).await?,
        };
        Ok(Arrival { rejoined: rejoined.filter(|_| standing.ticket.is_some()), standing })
    }

    /// A crowd that comes too early or too late is answered from the snapshot.
    async fn turned_away(self: &Rc<Self>, event: &Rc<Event>) -> Option<Standing> {
        if event.settings.phase(now()).takes_joins() {
            return None;
        }
        let snapshot = self.snapshot(event).await?;
        Some(Standing::new(Status::turned_away(&snapshot, &mut rng())?, event, &snapshot, now()))
    }

    async fn join(
        &self,
        event: &Event,
        member: Option<Subject>,
        application: &JoinBody,
    ) -> Result<Standing, Problem> {
        let keys = self.isolate.keys()?;
        if let Some(turnstile) = &event.settings.turnstile {
            Box::pin(self.check_challenge(turnstile, application.turnstile.as_deref())).await?;
        }
        let address = event.settings.joins_per_minute_per_ip.map(|_| self.request.address().into());
        let (outcome, snapshot) = self.ask(event, Op::join(member.clone(), address)).await?;
        let status = Status::from_outcome(
            &outcome,
            outcome.number().unwrap_or_default(),
            &snapshot,
            &mut rng(),
        )?;
        let standing = Standing::new(status, event, &snapshot, now());
        let Some(number) = outcome.number() else { return Ok(standing) };
        let ticket = Ticket::sign(keys, &event.id, snapshot.generation, number, member.as_ref());
        Ok(Standing { ticket: Some(ticket), ..standing.for_entrant(number, event, &snapshot) })
    }

    fn member(&self, event: &Event, application: &JoinBody) -> Result<Option<Subject>, Problem> {
        let Some(invites) = &event.settings.invites else { return Ok(None) };
        let in_cookie =
            || self.request.offered(Credential::Invite, &event.id).values.into_iter().next();
        let read = |invite: &str| invited_member(invite, &invites.secret, event.id.as_str(), now());
        match (application.invite.as_deref().map(read), invites.required) {
            (Some(member), _) => member.map(Some),
            (None, required) => match in_cookie().as_deref().map(read) {
                None if required => {
                    Err(Code::InviteRequired.because("invite: this event is for invited members"))
                }
                // A visitor cannot see a stale cookie, and it should not bar them where none is needed.
                Some(Err(problem)) if !required && problem.code == Code::ExpiredInvite => Ok(None),
                member => member.transpose(),
            },
        }
    }

    async fn check_challenge(
        &self,
        turnstile: &Turnstile,
        response: Option<&str>,
    ) -> Result<(), Problem> {
        let retry_key =
            js_sys::global().unchecked_into::<WorkerGlobalScope>().crypto()?.random_uuid();
        let question =
            turnstile::question(turnstile, response, self.request.address(), &retry_key)?;
        let verdict = async || {
            let answer = within(VERIFY_TIMEOUT, self.siteverify(&question))
                .await
                .and_then(Result::ok)
                .flatten();
            turnstile::verdict(turnstile, &host_name(self.request.host()), answer.as_deref())
        };
        match verdict().await {
            Err(problem) if problem.code == Code::Unavailable => verdict().await,
            verdict => verdict,
        }
    }

    /// `None` if the service failed.
    async fn siteverify(&self, question: &str) -> Result<Option<String>, JsValue> {
        let init = RequestInit::new();
        init.set_method("POST");
        init.set_body(&question.into());
        let url = self.isolate.turnstile_url.as_deref().unwrap_or(turnstile::VERIFY_URL);
        let request = Request::new_with_str_and_init(url, &init)?;
        request.headers().set("content-type", "application/x-www-form-urlencoded")?;
        let response: Response = settled(fetch(&request)).await?;
        Ok(settled::<JsValue>(response.text())
            .await?
            .as_string()
            .filter(|_| response.status() < 500))
    }
}
