//! The gate: every request that is not for Anteroom itself.

use std::rc::Rc;

use js_sys::Promise;
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::{Request, Response};
use worker::Env;
use worker::worker_sys::Context;

use super::Edge;
use super::answer::Answer;
use super::proxy::{Forwarded, Origin, pass_on};
use super::welcome::Welcome;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::edge::api::V1;
use crate::engine::edge::cookies::Credential;
use crate::engine::edge::gate::{TokenState, guard, is_navigation, token_state};
use crate::engine::settings::event::Event;
use crate::engine::standing::body::Standing;
use crate::platform::runtime::{now, settled, sleep, within};
use crate::platform::tokens::Token;

const RELEASE_HEADER: &str = "anteroom-release";

/// How long the origin's answer waits for a renewal or a release. They finish without it if need be.
const PATIENCE: Millis = SECOND / 2;

/// Nobody else will repeat a release, so it is tried again for as long as a request may run on.
const RELEASE_DELAYS: [Millis; 4] = [0, SECOND, 3 * SECOND, 8 * SECOND];

/// A request that may go through, and the cookies that its response is to set.
pub struct Pass {
    token: Rc<Token>,
    in_cookie: bool,
    pub cookies: Vec<String>,
}

impl Edge {
    /// A response, or the promise of one.
    pub(super) async fn serve_site(self: &Rc<Self>) -> Result<JsValue, Problem> {
        let Some(event) = guard(&*self.directory().await?, &self.request)? else {
            return self.pass_on(None);
        };
        self.isolate.secrets()?;
        if let Some(pass) = self.pass_by_token(&event).await {
            self.let_through(&event, pass).await
        } else if is_navigation(&self.request) {
            match Box::pin(self.welcome(&event)).await? {
                Welcome::In(pass) => Box::pin(self.let_through(&event, pass)).await,
                Welcome::NotYet(answer) => Ok(answer.into_response()?),
            }
        } else {
            let problem = Code::AdmissionRequired
                .because("this needs an admission token; join the queue for one");
            let extra =
                json!({ "event": event.id, "join": format!("{V1}/events/{}/join", event.id) });
            self.note_refusal(&problem, Some(&event));
            Ok(Answer::problem(problem, extra)
                .shared_with(self.allowed_origin(&event))
                .into_response()?)
        }
    }

    pub(super) async fn pass_by_token(self: &Rc<Self>, event: &Rc<Event>) -> Option<Pass> {
        let (token, in_cookie) = self.token(event).await.ok()?;
        match token_state(
            &token.claims,
            event,
            self.snapshot_in_haste(event).await.as_deref(),
            now(),
        ) {
            TokenState::Good => Some(Pass { token, in_cookie, cookies: Vec::new() }),
            // A browser cannot renew by itself, and its form should not be lost while the session lives.
            TokenState::Lapsed if in_cookie => {
                let standing = Box::pin(self.renew(event, &token)).await.ok()?;
                self.pass_by_standing(event, &standing).await
            }
            _ => None,
        }
    }

    pub(super) async fn pass_by_standing(
        &self,
        event: &Event,
        standing: &Standing,
    ) -> Option<Pass> {
        let (keys, text) = (self.isolate.keys().ok()?, standing.status.token()?);
        let token = self.isolate.signer.verify(keys, &event.id, text.into()).await.ok()?;
        Some(Pass { token, in_cookie: true, cookies: self.cookies_for(event, standing) })
    }

    async fn let_through(
        self: &Rc<Self>,
        event: &Rc<Event>,
        pass: Pass,
    ) -> Result<JsValue, Problem> {
        let renewal = self.renew_if_due(event, &pass.token);
        let has_successor = pass.in_cookie && pass.token.successor.borrow().is_some();
        if renewal.is_none() && pass.cookies.is_empty() && !has_successor {
            return self.pass_on(Some(&pass.token.text));
        }
        let response =
            settled(Ok(self.origin()?.send(&self.request, Some(&pass.token.text))?)).await;
        let forwarded = self.origin()?.receive(&self.request, response.ok())?;
        Box::pin(self.send_back(event, pass, renewal, forwarded)).await
    }

    /// Most requests need nothing more once they are on their way. For the rest, the response
    /// comes back to [`Self::finish`] as if it were a new request.
    fn pass_on(&self, token: Option<&str>) -> Result<JsValue, Problem> {
        type Finish = dyn Fn(Option<Response>, Request, Env, Context) -> Result<JsValue, JsValue>;
        thread_local! {
            static FINISH: Closure<Finish> = Closure::new(|response, request, env, context| {
                Edge::run(request, env, context, async |edge| edge.finish(response).await)
            });
        }
        let pending = self.origin()?.send(&self.request, token)?;
        let (request, env) = (&self.request.raw, &self.isolate.env);
        Ok(FINISH
            .with(|finish| pass_on(&pending, finish.as_ref(), request, env, &self.context))
            .into())
    }

    async fn finish(self: &Rc<Self>, response: Option<Response>) -> Result<JsValue, Problem> {
        let directory = self.isolate.directory.last()?;
        self.request.trust_proxies(&directory);
        let mut forwarded = self.origin()?.receive(&self.request, response)?;
        if let Ok(Some(event)) = guard(&directory, &self.request)
            && let Ok((token, in_cookie)) = self.token(&event).await
        {
            let pass = Pass { token, in_cookie, cookies: Vec::new() };
            return self.send_back(&event, pass, None, forwarded).await;
        }
        forwarded.edit()?.delete(RELEASE_HEADER)?;
        Ok(forwarded.response.into())
    }

    /// Acts on the origin's response to an admitted visitor.
    async fn send_back(
        self: &Rc<Self>,
        event: &Rc<Event>,
        pass: Pass,
        renewal: Option<Promise>,
        mut forwarded: Forwarded,
    ) -> Result<JsValue, Problem> {
        let Pass { token, in_cookie, mut cookies } = pass;
        let mut new_token = None;
        if let Some(value) = forwarded.header(RELEASE_HEADER) {
            forwarded.edit()?.delete(RELEASE_HEADER)?;
            if value == "1" {
                briefly(self.release(event, &token)).await;
                new_token = Some(String::new());
            }
        } else if let Some(renewal) = renewal {
            briefly(renewal).await;
        }
        let new_token =
            new_token.or_else(|| token.successor.borrow().clone()).filter(|_| in_cookie);
        cookies.extend(new_token.map(|text| self.cookie(event, Credential::Token, &text)));
        for cookie in cookies {
            forwarded.set_cookie(&cookie)?;
        }
        Ok(forwarded.response.into())
    }

    /// Runs beside the origin's request, so that a slow Room never slows the shop.
    fn renew_if_due(self: &Rc<Self>, event: &Rc<Event>, token: &Rc<Token>) -> Option<Promise> {
        if now() < token.claims.renewal_due(token.renewed_at.get()) {
            return None;
        }
        token.renewed_at.set(Some(now()));
        let (event, token) = (event.clone(), token.clone());
        Some(self.spawn(async move |edge| {
            if let Ok(standing) = edge.renew(&event, &token).await {
                token.successor.replace(standing.status.token().map(String::from));
            }
        }))
    }

    fn release(self: &Rc<Self>, event: &Rc<Event>, token: &Rc<Token>) -> Promise {
        let (event, token) = (event.clone(), token.clone());
        self.spawn(async move |edge| {
            for delay in RELEASE_DELAYS {
                sleep(delay).await;
                if edge.leave(&event, &token).await.is_ok() {
                    break;
                }
            }
        })
    }

    fn origin(&self) -> Result<&Origin, Problem> {
        self.isolate.origin.as_ref().map_err(Problem::clone)
    }
}

async fn briefly(work: Promise) {
    within(PATIENCE, settled::<JsValue>(Ok(work))).await;
}
