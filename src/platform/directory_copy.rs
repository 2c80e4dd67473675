//! A copy of the Directory, as the edge and the relays keep it.

use std::cell::RefCell;
use std::rc::Rc;

use super::runtime::{now, sleep};
use crate::engine::cached::{Cached, Lookup, Shelf};
use crate::engine::directory::{Directory, Reading};
use crate::engine::ids::Version;
use crate::engine::problem::{Code, Problem};
use crate::engine::time::{Instant, Millis};

/// How long a request waits for another's refresh: 50 naps of 20 ms.
const NAP: Millis = 20;
const NAPS: u32 = 50;

#[derive(Default)]
pub struct DirectoryCopy(RefCell<Cached<Directory>>);

impl DirectoryCopy {
    /// On [`Lookup::Fetch`] and [`Lookup::Refresh`], it falls to the caller to [`Self::refresh`].
    pub async fn look_up(&self, shelf: Shelf) -> Lookup<Directory> {
        for _ in 0..NAPS {
            let lookup = self.0.borrow_mut().look_up(shelf, now(), |_| true);
            if !matches!(lookup, Lookup::Fetch) || self.0.borrow_mut().lease(now()) {
                return lookup;
            }
            sleep(NAP).await;
        }
        Lookup::Fetch
    }

    pub async fn refresh(
        &self,
        read: impl AsyncFnOnce(Option<Version>) -> Result<Reading, Problem>,
    ) -> Result<(), Problem> {
        let (sent_at, known) = (now(), self.last().ok());
        match read(known.as_ref().map(|directory| directory.version)).await {
            Ok(Reading { directory, age }) => {
                self.0.borrow_mut().outage.succeeded();
                if let Some(directory) = directory.or(known) {
                    self.remember(directory, sent_at.earlier_by(age));
                }
                Ok(())
            }
            Err(problem) => {
                self.0.borrow_mut().outage.failed(sent_at, now());
                Err(problem)
            }
        }
    }

    pub fn remember(&self, directory: Rc<Directory>, as_of: Instant) {
        self.0.borrow_mut().store(directory, as_of, |directory| directory.version);
    }

    pub fn last(&self) -> Result<Rc<Directory>, Problem> {
        let none = || Code::Unavailable.because("the list of events cannot be reached");
        self.0.borrow().last().cloned().ok_or_else(none)
    }

    pub fn age(&self) -> Millis {
        self.0.borrow().age(now())
    }
}
