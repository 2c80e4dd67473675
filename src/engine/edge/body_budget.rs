//! The memory that an isolate gives to the bodies of requests, all together.

use std::cell::Cell;
use std::rc::Rc;

use crate::engine::base::problem::{Code, Problem};

/// A sixteenth of an isolate's 128 MB. Buffers grow by doubling, so it can take twice that.
const BUDGET: usize = 8 << 20;

/// This much of each body is not counted, since the runtime spends more than that on any request. So however many
/// large bodies are under way, a join or a pause gets through.
const UNCOUNTED: usize = 16 << 10;

/// It holds how much is in use.
#[derive(Default)]
pub struct BodyBudget(Rc<Cell<usize>>);

/// One request's part of the budget.
pub struct BodyShare {
    in_use: Rc<Cell<usize>>,
    own: Cell<usize>,
}

impl BodyBudget {
    pub fn share(&self) -> BodyShare {
        BodyShare { in_use: self.0.clone(), own: Cell::new(0) }
    }
}

impl BodyShare {
    /// Notes how much of the request's body is in memory now. Fails if the budget has no room for that.
    pub fn hold(&self, bytes: usize) -> Result<(), Problem> {
        let counted = bytes.saturating_sub(UNCOUNTED);
        let in_use = self.in_use.get() - self.own.get() + counted;
        if in_use > BUDGET {
            return Err(Code::Overloaded.because("too many large bodies are arriving at once"));
        }
        self.in_use.set(in_use);
        self.own.set(counted);
        Ok(())
    }

    pub fn is_in_use(&self) -> bool {
        self.own.get() > 0
    }

    pub fn give_back(&self) {
        self.in_use.update(|bytes| bytes - self.own.take());
    }
}
