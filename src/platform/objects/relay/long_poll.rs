//! A long poll's request: it sleeps among the held connections, and then answers the visitor.

use std::rc::Rc;

use worker::Response;

use super::Inner;
use super::held::key;
use super::sink::{LongPoll, Sink};
use crate::engine::edge::cookies::{Site, handed_over};
use crate::engine::edge::standing::Standing;
use crate::engine::ids::Revision;
use crate::engine::problem::{Code, Problem};
use crate::engine::snapshot::Snapshot;
use crate::engine::time::Millis;
use crate::engine::watch::{Subscription, Watch};
use crate::platform::runtime::rng;

impl Inner {
    /// Thousands sleep at once, so what runs only at the end is boxed.
    pub(super) async fn long_poll(
        self: &Rc<Self>,
        subscription: Subscription,
        wait: Millis,
        known: Revision,
        site: Site,
    ) -> Result<Response, Problem> {
        let (key, id) = (key(&subscription), subscription.event.clone());
        let poll = Rc::new(LongPoll::default());
        self.hold(subscription, Sink::LongPoll(poll.clone()));
        self.keep_watch();
        poll.bell.sleep(wait).await;

        let unreleased = self.held.borrow_mut().remove(&key);
        let snapshot = self.line.hop.borrow().snapshot.last().cloned();
        let standing = match (poll.standing.take(), unreleased, snapshot) {
            (Some(standing), ..) => *standing,
            (None, Some((watch, _)), Some(snapshot)) if snapshot.revision >= known => {
                Box::pin(self.unchanged(watch, &snapshot)).await?
            }
            (None, Some(_), _) => return Ok(Response::empty()?.with_status(204)),
            (None, None, _) => return Err(Code::Unavailable.because("the room cannot be reached")),
        };

        let event = self.directory.last()?.event(id.as_str())?.clone();
        let standing = standing.after_long_poll(event.settings.poll, &mut rng());
        let response = Response::from_json(&standing)?;
        response.headers().set("cache-control", "no-store")?;
        for cookie in handed_over(&standing, &event, &site.host, site.is_https) {
            response.headers().append("set-cookie", &cookie)?;
        }
        Ok(response)
    }

    async fn unchanged(&self, watch: Watch, snapshot: &Snapshot) -> Result<Standing, Problem> {
        let event = self.event(&watch.subscription.event, snapshot.version).await?;
        let outcome = watch.outcome(snapshot);
        self.standing(watch.subscription, outcome, &event, snapshot).await
    }
}
