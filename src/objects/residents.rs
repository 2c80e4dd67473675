//! The objects in one isolate, and when each has to give its memory back.
//!
//! The runtime does not say when it evicts an object, and its garbage collector cannot see how much Wasm memory the object
//! holds. So instances are dropped here. That does to an object just what an eviction does: its next call starts it again.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::object::Running;
use crate::engine::base::{Instant, Millis, SECOND, budget};

/// Cloudflare evicts any object that has been idle for 140 seconds.
const LONGEST_IDLE: Millis = 150 * SECOND;

/// Cloudflare may hibernate an object that has been idle for this long. One that is in use is never dropped sooner.
const SHORTEST_IDLE: Millis = 10 * SECOND;

/// The other half is for the object that is being called, which may be about to load the largest Room or Board.
const KEPT: usize = budget::OBJECTS / 2;

/// How often the others are looked at while no object starts.
const BETWEEN_LOOKS: Millis = SECOND;

#[derive(Default)]
pub struct Residents {
    /// By the runtime's id of each object.
    instances: RefCell<BTreeMap<String, Instance>>,
    looked_at: Cell<Instant>,
}

struct Instance {
    object: Rc<dyn Running>,
    used_at: Instant,
}

impl Residents {
    /// Drops an object's instance. The runtime is making a new one, so it has evicted that.
    pub fn note_evicted(&self, id: &str) {
        self.instances.borrow_mut().remove(id);
    }

    /// Returns the instance that is to handle a call or an alarm, and makes room for it.
    pub fn instance(
        &self,
        id: &str,
        now: Instant,
        start: impl FnOnce() -> Option<Rc<dyn Running>>,
    ) -> Option<Rc<dyn Running>> {
        let running = self.instances.borrow_mut().get_mut(id).map(|instance| {
            instance.used_at = now;
            instance.object.clone()
        });
        if running.is_none() || now - self.looked_at.get() >= BETWEEN_LOOKS {
            self.looked_at.set(now);
            self.make_room(now);
        }
        running.or_else(|| {
            let object = start()?;
            let instance = Instance { object: object.clone(), used_at: now };
            self.instances.borrow_mut().insert(id.into(), instance);
            Some(object)
        })
    }

    /// Drops those that have surely been evicted. While the rest do not fit, it drops the largest that may have been.
    fn make_room(&self, now: Instant) {
        let mut instances = self.instances.borrow_mut();
        instances.retain(|_, instance| instance.idle(now) < LONGEST_IDLE);
        while instances.values().map(|instance| instance.object.memory()).sum::<usize>() > KEPT {
            let idle = instances.iter().filter(|(_, instance)| instance.idle(now) >= SHORTEST_IDLE);
            let largest = idle.map(|(id, instance)| (instance.object.memory(), id)).max();
            let Some((1.., id)) = largest.map(|(memory, id)| (memory, id.clone())) else { break };
            instances.remove(&id);
        }
    }
}

impl Instance {
    /// For how long it has had nothing to do. A call, an alarm or a download that is under way holds the object too.
    fn idle(&self, now: Instant) -> Millis {
        if Rc::strong_count(&self.object) > 1 { 0 } else { now - self.used_at }
    }
}
