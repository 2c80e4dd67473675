//! A long poll's request: it sleeps among the held connections, and then answers the visitor.

use std::rc::Rc;

use worker::Response;

use super::Inner;
use super::sink::{LongPoll, Sink};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::Millis;
use crate::engine::edge::cookies::handed_over;
use crate::engine::protocol::relay::{Site, Subscription};
use crate::engine::relay::held_connection::HeldConnection;
use crate::platform::runtime::{now, rng};

impl Inner {
    /// The rounds keep its time. A timer of its own would add a tenth to the cost of a release.
    pub(super) async fn long_poll(
        self: &Rc<Self>,
        subscription: Subscription,
        wait: Millis,
        site: Site,
    ) -> Result<Response, Problem> {
        let (id, poll) = (subscription.event.clone(), Rc::new(LongPoll::default()));
        self.hold(
            HeldConnection::for_one_answer(subscription, wait, now()),
            Sink::LongPoll(poll.clone()),
        );
        self.keep_watch();
        poll.wakeup.rung().await;

        let unanswered = || Code::Unavailable.because("the room cannot be reached");
        let event = self.directory.last()?.event(id.as_str())?.clone();
        let standing = poll.standing.take().ok_or_else(unanswered)?;
        let standing = standing.after_long_poll(event.settings.poll, &mut rng());
        let response = Response::from_json(&standing)?;
        response.headers().set("cache-control", "no-store")?;
        for cookie in handed_over(&standing, &event, &site.host, site.is_https) {
            response.headers().append("set-cookie", &cookie)?;
        }
        Ok(response)
    }
}
