//! Calls to objects: how they travel, how they fail, and the record of them.

use std::cell::Cell;
use std::rc::Rc;

use anteroom::engine::base::{Failure, Millis, SECOND};
use anteroom::host::{Call, Pending};
use futures_channel::oneshot;
use futures_util::FutureExt;

use super::http::Reply;
use super::world::{HOP, Place, World};

/// What happens to the calls to a class of object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Errors,
    /// A call arrives once the fault is lifted, however long ago its caller gave up.
    Hangs,
    /// A call is carried out, and then fails.
    LosesReplies,
    /// A call is carried out, and its reply takes this much longer, even if the fault is lifted meanwhile.
    DelaysReplies(Millis),
}

/// A call that has reached an object.
#[derive(Clone, Debug)]
pub struct SeenCall {
    pub class: String,
    pub name: String,
    pub message: String,
    /// The isolate that made it, or `None` if an object did.
    pub from: Option<Place>,
    /// How many calls that isolate had open, with this one.
    pub open_calls: usize,
    /// It is zero until the object has answered.
    pub reply_length: Rc<Cell<usize>>,
}

impl World {
    /// Sets the faults, by class, and lifts all others.
    pub fn inject(&self, faults: &[(&str, Fault)]) {
        self.faults.replace(faults.iter().map(|&(class, fault)| (class.into(), fault)).collect());
    }

    /// Sends an object a call, from an isolate or else from another object.
    pub(super) fn call(
        self: &Rc<Self>,
        from: Option<Place>,
        class: &str,
        name: &str,
        call: Call,
    ) -> Pending<'static, Result<Reply, Failure>> {
        let seen = SeenCall {
            class: class.into(),
            name: name.into(),
            message: call.message.clone(),
            from,
            open_calls: self.count_open_calls(from, 1),
            reply_length: Rc::default(),
        };
        let (world, (reply, replied)) = (self.clone(), oneshot::channel());
        self.spawn(async move {
            let answer = world.carry(seen, call).await;
            world.count_open_calls(from, -1);
            if let Some(answer) = answer {
                let _ = reply.send(answer);
            }
        });
        Box::pin(replied.map(|reply| reply.map_err(|_| Failure::Runtime("injected fault".into()))))
    }

    /// Takes a call there and its answer back, unless a fault or a restart gets in the way.
    async fn carry(self: &Rc<Self>, seen: SeenCall, call: Call) -> Option<Reply> {
        let SeenCall { class, name, from, reply_length, .. } = seen.clone();
        let distance = from.map_or(HOP, |_| self.network.get().distance);
        let fault = || self.faults.borrow().get(&class).copied();
        self.clock.sleep(distance).await;
        while fault() == Some(Fault::Hangs) {
            self.clock.sleep(SECOND / 20).await;
        }
        if fault() == Some(Fault::Errors) {
            return None;
        }
        self.calls.borrow_mut().push(seen);
        let is_lost = fault() == Some(Fault::LosesReplies);
        let delay = if let Some(Fault::DelaysReplies(delay)) = fault() { delay } else { 0 };
        let serving = self.instance(&class, &name).serve(call);
        let answer = self.run_in(&self.home(&class, &name), serving.map(Reply::of)).await;
        reply_length.set(answer.as_ref().map_or(0, |answer| answer.body.len()));
        self.clock.sleep(distance + delay).await;
        answer.filter(|_| !is_lost)
    }

    fn count_open_calls(&self, from: Option<Place>, change: isize) -> usize {
        let Some(place) = from else { return 0 };
        let mut counts = self.open_calls.borrow_mut();
        let count = counts.entry(place).or_default();
        *count = count.saturating_add_signed(change);
        *count
    }
}
