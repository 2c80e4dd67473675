//! How the edge gets the catalog: from its own copy, else the data centre's, else through a relay.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use serde_json::Value;

use super::invocation::Invocation;
use super::isolate::Isolate;
use super::refreshing::{self, Source};
use super::shared_cache::SharedCache;

use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Problem;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::directory::{CatalogQuery, Edit, EditReply, Edited, ToDirectory};
use crate::engine::protocol::relay::ToRelay;
use crate::engine::protocol::timing::{CATALOG_TIMEOUT, OPERATOR_TIMEOUT};
use crate::engine::relay::cached::{Cached, Need};
use crate::engine::relay::catalog_link::{
    CATALOG_AT_HAND, CatalogLink, DIRECTORY_RELAYS, SharedCatalog,
};
use crate::engine::settings::catalog::Catalog;
use crate::platform::catalog_read::read_catalog;
use crate::platform::log::{self, OrLog};
use crate::platform::rpc::Object;
use crate::platform::runtime::{WaitingList, now, rng};

/// With no copy to trust the whole site is down, so this many relays are tried.
const ATTEMPTS: u32 = 3;

const PATIENCE: Millis = ATTEMPTS as Millis * CATALOG_TIMEOUT + SECOND;

const WHOLE: &str = "catalog/whole";

#[derive(Clone)]
pub struct Catalogs {
    pub invocation: Rc<Invocation>,
    pub isolate: Rc<Isolate>,
}

impl Catalogs {
    /// A copy that may be a moment old, or older if the data centre has been idle.
    pub async fn recent(&self) -> Result<Rc<Catalog>, Problem> {
        refreshing::until_good(self, CATALOG_AT_HAND, PATIENCE).await;
        self.trusted()
    }

    /// A copy that is under 3 seconds old, unless the Directory cannot be reached.
    pub async fn usable(&self) -> Result<Rc<Catalog>, Problem> {
        refreshing::until_good(self, Need::Usable, PATIENCE).await;
        self.trusted()
    }

    /// The copy at hand, however old. The request learns from it which proxies to trust.
    pub fn last(&self) -> Result<Rc<Catalog>, Problem> {
        self.link().borrow().last().cloned().inspect(|it| self.invocation.request.trust_proxies(it))
    }

    /// Whether the copy at hand was the Directory's own at this time, or a moment before.
    pub fn is_confirmed(&self, time: Instant) -> bool {
        self.link().borrow().is_confirmed(time)
    }

    /// The Directory's own, so that operators read what they have just written, from whichever isolate.
    pub async fn latest(&self) -> Result<Rc<Catalog>, Failure> {
        let env = &self.invocation.env;
        let call = async |query| {
            Object::Directory.call(env, &ToDirectory::Read(query), OPERATOR_TIMEOUT).await
        };
        read_catalog(self.link(), call).await?;
        Ok(self.last()?)
    }

    /// Looks up an event or a board for a visitor, who is not told that there is none on an old copy's word.
    pub async fn find_for_visitor<T>(
        &self,
        look_up: impl Fn(&Catalog) -> Result<&Rc<T>, Problem>,
    ) -> Result<Rc<T>, Problem> {
        if let Ok(found) = look_up(&*self.recent().await?) {
            return Ok(found.clone());
        }
        look_up(&*self.usable().await?).cloned()
    }

    /// The same for an operator. One that was made a moment ago may be only in the latest catalog.
    pub async fn find<T>(
        &self,
        look_up: impl Fn(&Catalog) -> Result<&Rc<T>, Problem>,
    ) -> Result<Rc<T>, Failure> {
        if let Ok(found) = look_up(&*self.recent().await?) {
            return Ok(found.clone());
        }
        Ok(look_up(&*self.latest().await?)?.clone())
    }

    /// Has the Directory make a change, and shares it at once.
    pub async fn change(&self, edit: Edit) -> Result<Edited, Failure> {
        let (env, query, sent_at) = (&self.invocation.env, self.link().borrow().query(), now());
        let message = ToDirectory::Edit(edit.clone(), query);
        let EditReply { read, edited } =
            Object::Directory.call(env, &message, OPERATOR_TIMEOUT).await?;
        if !edit.is_dry_run {
            log::changed(&edit.item, edit.change.name());
        }
        self.link().borrow_mut().land(query, Some(read), sent_at, now());
        refreshing::offer(self);
        Ok(edited)
    }

    /// The same for a change of tokens. Returns the Directory's answer.
    pub async fn change_team(&self, message: &ToDirectory) -> Result<Value, Failure> {
        let answer =
            Object::Directory.call(&self.invocation.env, message, OPERATOR_TIMEOUT).await?;
        self.latest().await.or_log("reading the catalog");
        refreshing::offer(self);
        Ok(answer)
    }

    fn trusted(&self) -> Result<Rc<Catalog>, Problem> {
        self.link().borrow().trusted(now())?;
        self.last()
    }

    fn link(&self) -> &RefCell<CatalogLink> {
        &self.isolate.catalog
    }
}

impl Source for Catalogs {
    type Value = Catalog;
    type Shared = SharedCatalog;

    fn cache(&self) -> SharedCache<'_> {
        SharedCache { invocation: &self.invocation, isolate: &self.isolate }
    }

    fn name(&self) -> String {
        "catalog".into()
    }

    fn cached(&self) -> RefMut<'_, Cached<Catalog>> {
        RefMut::map(self.link().borrow_mut(), |link| &mut link.catalog)
    }

    fn waiting_list(&self) -> &WaitingList {
        &self.isolate.waiting_for_catalog
    }

    async fn take(&self, SharedCatalog { changes, .. }: &SharedCatalog, as_of: Instant) -> bool {
        if self.link().borrow().needs_whole(changes)
            && let Some((whole, as_of)) = self.cache().get(WHOLE).await
        {
            self.link().borrow_mut().take_whole(whole, as_of);
        }
        let mut link = self.link().borrow_mut();
        link.take_changes(changes, as_of);
        !link.needs_whole(changes)
    }

    async fn ask_object(&self) {
        let (env, first) = (&self.invocation.env, rng().u32(..DIRECTORY_RELAYS));
        let is_down = self.link().borrow().trusted(now()).is_err();
        let call = async |query: CatalogQuery| {
            let message = &ToRelay::Directory(query);
            let relay = |attempt| Object::DirectoryRelay((first + attempt) % DIRECTORY_RELAYS);
            for attempt in (1..ATTEMPTS).filter(|_| is_down) {
                let reply = relay(attempt).call(env, message, CATALOG_TIMEOUT).await;
                if let Some(reply) = reply.or_log("reading the catalog") {
                    return Ok(reply);
                }
            }
            relay(0).call(env, message, CATALOG_TIMEOUT).await
        };
        read_catalog(self.link(), call).await.or_log("reading the catalog");
    }

    async fn share(&self, last: Option<SharedCatalog>) -> Option<SharedCatalog> {
        let (shared, whole) = self.link().borrow().share(last.as_ref())?;
        let as_of = self.cached().as_of();
        if let Some(whole) = whole.zip(as_of) {
            self.cache().put(WHOLE, &whole).await;
        }
        Some(shared)
    }
}
