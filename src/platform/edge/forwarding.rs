//! A request on its way to the origin, timed if an event has let it through.

use std::rc::Rc;

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use web_sys::Response;

use super::answer::Answer;
use super::exchange::Edge;
use super::invocation::Invocation;
use super::isolate::Isolate;
use super::proxy::{Forwarded, keep_private};
use super::streaming;
use crate::engine::base::failure::Failure;
use crate::engine::base::time::Instant;
use crate::engine::edge::origin::{RequestChanges, failure_behind};
use crate::engine::relay::reporter::Forwarding;
use crate::engine::settings::event::Event;
use crate::platform::runtime::{constant, now, settled};

/// What the origin's figures count for a request that got no response.
const UNREACHABLE: u16 = 502;

pub struct Sent {
    pending: Promise,
    /// Whether the response has to be kept out of shared caches.
    pub is_private: bool,
    timed: Option<(Rc<Event>, Forwarding)>,
}

impl Sent {
    /// `through` is the event that lets the request through, and what tells its visitor from others.
    pub fn new(
        edge: &Edge,
        changes: RequestChanges,
        through: Option<(&Rc<Event>, Option<u32>)>,
    ) -> Result<Self, Failure> {
        let is_private = through.is_some();
        let pending =
            edge.isolate.origin()?.send(&edge.invocation, changes, &*edge.catalogs().last()?)?;
        let timed = through.map(|(event, visitor)| {
            (event.clone(), edge.room(event).report(|it| it.note_forwarding(visitor, now())))
        });
        Ok(Self { pending, is_private, timed })
    }

    /// Leaves the response to JavaScript. One that needs more comes back to the gate's `finish`.
    pub fn pass_on(self, edge: &Edge) -> JsValue {
        let Invocation { raw, env, context, .. } = &*edge.invocation;
        let (event, forwarding) = self.timed.unzip();
        let event = event.map_or(JsValue::UNDEFINED, |it| constant(it.id.as_str()));
        let Forwarding { id, visitor, sent_at } = forwarding.unwrap_or_default();
        let sent_at = sent_at.0 as f64;
        streaming::pass_on(
            &self.pending,
            self.is_private,
            &event,
            id,
            visitor,
            sent_at,
            raw,
            env,
            context,
        )
    }

    /// Waits for the response. The error is the answer to give in its place.
    pub async fn response(self, edge: &Edge) -> Result<Forwarded, Answer> {
        let response = settled::<Response>(Ok(self.pending)).await.ok();
        if let Some((event, forwarding)) = &self.timed {
            let status = response.as_ref().map_or(UNREACHABLE, Response::status);
            edge.room(event).report(|it| it.note_response(*forwarding, status, now()));
        }
        let response =
            response.and_then(|it| if self.is_private { keep_private(it).ok() } else { Some(it) });
        receive(edge, self.timed.as_ref().map(|(event, _)| event), response)
    }
}

/// Takes the origin's response, and counts it as a refusal if it stands for a failure.
pub fn receive(
    edge: &Edge,
    event: Option<&Rc<Event>>,
    response: Option<Response>,
) -> Result<Forwarded, Answer> {
    if let Some(problem) = response.as_ref().and_then(|it| failure_behind(it.status())) {
        edge.refuse(problem.into(), event);
    }
    let received = || edge.isolate.origin()?.receive(edge.request(), response);
    received().map_err(|failure| edge.explain(failure, event))
}

/// Counts a response that `pass-on.js` has seen. Returns whether a report has yet to be planned for it.
#[wasm_bindgen]
pub fn measure(
    event: &str,
    id: u32,
    visitor: Option<u32>,
    sent_at: f64,
    status: Option<u16>,
) -> bool {
    let status = status.unwrap_or(UNREACHABLE);
    let Some(client) = Isolate::known_room_client(event) else { return false };
    let (reporter, now) = (&mut client.link.borrow_mut().reporter, now());
    reporter.note_response(
        Forwarding { id, visitor, sent_at: Instant(sent_at as u64) },
        status,
        now,
    );
    reporter.needs_plan(now)
}
