//! A copy of the catalog, as the edge and the relays keep it.

use std::cell::RefCell;
use std::rc::Rc;

use super::runtime::{now, sleep};
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::Version;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::time::{Instant, Millis};
use crate::engine::protocol::directory::CatalogReply;
use crate::engine::relay::cached::{CachePolicy, Cached, Lookup};
use crate::engine::settings::catalog::Catalog;

/// How long a request waits for another's refresh: 50 naps of 20 ms.
const NAP: Millis = 20;
const NAPS: u32 = 50;

#[derive(Default)]
pub struct CatalogCopy(RefCell<Cached<Catalog>>);

impl CatalogCopy {
    /// Waits briefly if another request is fetching it. On [`Lookup::Fetch`] and [`Lookup::Refresh`], it
    /// falls to the caller to [`Self::refresh`].
    pub async fn look_up(&self, cache_policy: CachePolicy) -> Lookup<Catalog> {
        for _ in 0..NAPS {
            let lookup = self.0.borrow_mut().look_up(cache_policy, now(), |_| true);
            if !matches!(lookup, Lookup::Fetch) || self.0.borrow_mut().lease(now()) {
                return lookup;
            }
            sleep(NAP).await;
        }
        Lookup::Fetch
    }

    pub async fn refresh(
        &self,
        read: impl AsyncFnOnce(Option<Version>) -> Result<CatalogReply, Failure>,
    ) -> Result<(), Failure> {
        let (sent_at, known) = (now(), self.last().ok());
        match read(known.as_ref().map(|catalog| catalog.version)).await {
            Ok(CatalogReply { catalog, age }) => {
                self.0.borrow_mut().outage.succeeded();
                if let Some(catalog) = catalog.or(known) {
                    self.remember(catalog, sent_at.earlier_by(age));
                }
                Ok(())
            }
            Err(failure) => {
                self.0.borrow_mut().outage.failed(sent_at, now());
                Err(failure)
            }
        }
    }

    pub fn remember(&self, catalog: Rc<Catalog>, as_of: Instant) {
        self.0.borrow_mut().store(catalog, as_of, |catalog| catalog.version);
    }

    pub fn last(&self) -> Result<Rc<Catalog>, Problem> {
        let none = || Code::Unavailable.because("the list of events cannot be reached");
        self.0.borrow().last().cloned().ok_or_else(none)
    }

    pub fn age(&self) -> Millis {
        self.0.borrow().age(now())
    }
}
