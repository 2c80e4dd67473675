//! How the edge gets the catalog: from its own copy, else the data centre's, else through a relay.

use std::rc::Rc;

use super::invocation::Invocation;
use super::shared_cache;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Problem;
use crate::engine::base::time::{MINUTE, Millis, SECOND};
use crate::engine::protocol::directory::{ChangeReply, ToDirectory};
use crate::engine::protocol::relay::ToRelay;
use crate::engine::protocol::timing::OPERATOR_TIMEOUT;
use crate::engine::relay::cached::{CachePolicy, Lookup};
use crate::engine::settings::catalog::{Catalog, CatalogItem};
use crate::engine::settings::change::Change;
use crate::platform::catalog_copy::CatalogCopy;
use crate::platform::log::{self, OrLog};
use crate::platform::rpc::Object;
use crate::platform::runtime::{now, rng};

/// Every request to the site needs the catalog, so only an isolate that has been idle waits for it.
const CATALOG_CACHE: CachePolicy = CachePolicy { fresh: SECOND, usable: MINUTE };

const DIRECTORY_TIMEOUT: Millis = 2 * SECOND;

/// Each data centre reads about once a second, so each of these relays gets under 100 reads a second.
const DIRECTORY_RELAYS: u32 = 8;

const SHARED_AS: &str = "directory";

#[derive(Clone)]
pub struct Catalogs {
    copy: Rc<CatalogCopy>,
    invocation: Rc<Invocation>,
}

impl Catalogs {
    pub fn new(copy: Rc<CatalogCopy>, invocation: Rc<Invocation>) -> Self {
        Self { copy, invocation }
    }

    /// A copy that may be a moment old.
    pub async fn recent(&self) -> Result<Rc<Catalog>, Problem> {
        match self.copy.look_up(CATALOG_CACHE).await {
            Lookup::Ready(_) => {}
            Lookup::Refresh(_) => drop(self.invocation.spawn(self.clone().refresh())),
            Lookup::Fetch => Box::pin(self.clone().refresh()).await,
        }
        self.last()
    }

    /// The copy at hand, however old. The request learns from it which proxies to trust.
    pub fn last(&self) -> Result<Rc<Catalog>, Problem> {
        self.copy.last().inspect(|catalog| self.invocation.request.trust_proxies(catalog))
    }

    /// The Directory's own, so that operators read what they have just written, from whichever isolate.
    pub async fn latest(&self) -> Result<Rc<Catalog>, Failure> {
        let read = async |known| {
            Object::Directory
                .call(&self.invocation.env, &ToDirectory::Read { known }, OPERATOR_TIMEOUT)
                .await
        };
        self.copy.refresh(read).await?;
        Ok(self.copy.last()?)
    }

    /// Looks up an event or a board for an operator. One that was made a moment ago may be only in the latest catalog.
    pub async fn find<T>(
        &self,
        look_up: impl Fn(&Catalog) -> Result<&Rc<T>, Problem>,
    ) -> Result<Rc<T>, Failure> {
        match look_up(&*self.recent().await?) {
            Ok(found) => Ok(found.clone()),
            Err(_) => Ok(look_up(&*self.latest().await?)?.clone()),
        }
    }

    /// Has the Directory make a change, and shares the new catalog at once.
    pub async fn change(&self, item: &CatalogItem, change: Change) -> Result<ChangeReply, Failure> {
        let (action, sent_at) = (change.name(), now());
        let message = ToDirectory::Change(item.clone(), change);
        let reply: ChangeReply =
            Object::Directory.call(&self.invocation.env, &message, OPERATOR_TIMEOUT).await?;
        log::changed(item, action);
        self.copy.remember(reply.catalog.clone(), sent_at);
        shared_cache::put(&self.invocation, SHARED_AS, reply.catalog.clone(), sent_at);
        Ok(reply)
    }

    async fn refresh(self) {
        let Self { copy, invocation } = &self;
        if let Some((catalog, as_of)) = shared_cache::get(invocation, SHARED_AS).await {
            copy.remember(catalog, as_of);
        }
        if copy.age() <= CATALOG_CACHE.fresh {
            return;
        }
        let relay = Object::DirectoryRelay(rng().u32(..DIRECTORY_RELAYS));
        let read = async |known| {
            relay.call(&invocation.env, &ToRelay::Directory { known }, DIRECTORY_TIMEOUT).await
        };
        if let (Some(()), Ok(catalog)) =
            (copy.refresh(read).await.or_log("reading the catalog"), copy.last())
        {
            shared_cache::put(invocation, SHARED_AS, catalog, now().earlier_by(copy.age()));
        }
    }
}
