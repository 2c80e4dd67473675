//! How the edge gets the catalog of events, boards and staff: from its own copy, else the data centre's, else through a
//! relay.

use std::cell::RefMut;
use std::rc::Rc;

use serde::de::DeserializeOwned;

use super::calls::{ReplyTo, Stub};
use super::messages::{ToDirectory, ToRelay};
use super::sharing;
use crate::edge::exchange::Edge;
use crate::engine::base::{Failure, Instant, Millis, Problem, SECOND};
use crate::engine::protocol::{CATALOG_TIMEOUT, Edit, Edited, OPERATOR_TIMEOUT};
use crate::engine::relay::{
    CATALOG_AT_HAND, Cached, CatalogLink, DIRECTORY_RELAYS, Need, SharedCatalog,
};
use crate::engine::settings::Catalog;
use crate::host::log::OrLog;
use crate::host::{WaitingList, log};

/// With no copy to trust, the whole site is down, so this many relays are tried.
const ATTEMPTS: u32 = 3;

const PATIENCE: Millis = ATTEMPTS as Millis * CATALOG_TIMEOUT + SECOND;

/// The cache's entry for the whole catalog. A note has only the changes since.
const WHOLE: &str = "catalog/whole";

/// The ways in which a request can get the catalog, from the fastest to the freshest.
#[derive(Clone)]
pub struct CatalogHandle(Edge);

impl Edge {
    pub fn catalog(&self) -> CatalogHandle {
        CatalogHandle(self.clone())
    }
}

impl CatalogHandle {
    /// Returns the copy at hand, however old. The request learns from it which proxies to trust.
    pub fn at_hand(&self) -> Result<Rc<Catalog>, Problem> {
        let catalog = self.link().last()?.clone();
        self.0.request().trust_proxies(&catalog);
        Ok(catalog)
    }

    /// Returns a copy that may be a moment old, or older if the data centre has been idle.
    pub async fn recent(&self) -> Result<Rc<Catalog>, Problem> {
        self.trusted(CATALOG_AT_HAND).await
    }

    /// Returns a copy that is under 3 seconds old, unless the Directory cannot be reached.
    pub async fn usable(&self) -> Result<Rc<Catalog>, Problem> {
        self.trusted(Need::Usable).await
    }

    /// Returns the Directory's own, so that operators read what they have just written, from whichever isolate.
    pub async fn latest(&self) -> Result<Rc<Catalog>, Failure> {
        self.0.isolate().catalog.read_directory(self.0.host(), OPERATOR_TIMEOUT).await?;
        Ok(self.at_hand()?)
    }

    /// Whether the copy at hand was the Directory's own at this time, or a moment before.
    pub fn is_confirmed(&self, time: Instant) -> bool {
        self.link().is_confirmed(time)
    }

    /// Looks up an event or a board for a visitor. If an old copy lacks it, a newer one is fetched before they are told
    /// that it does not exist.
    pub async fn find_for_visitor<T>(
        &self,
        look_up: impl Fn(&Catalog) -> Result<&Rc<T>, Problem>,
    ) -> Result<Rc<T>, Problem> {
        if let Ok(found) = look_up(&*self.recent().await?) {
            return Ok(found.clone());
        }
        look_up(&*self.usable().await?).cloned()
    }

    /// Does the same for an operator. What they made a moment ago may be only in the latest catalog.
    pub async fn find<T>(
        &self,
        look_up: impl Fn(&Catalog) -> Result<&Rc<T>, Problem>,
    ) -> Result<Rc<T>, Failure> {
        if let Ok(found) = look_up(&*self.recent().await?) {
            return Ok(found.clone());
        }
        Ok(look_up(&*self.latest().await?)?.clone())
    }

    /// Has the Directory change an event or a board, and shares the result with the data centre at once.
    pub async fn change(&self, edit: Edit) -> Result<Edited, Failure> {
        let host = self.0.host();
        let known = self.link().version();
        let sent_at = host.now();
        let message = |reply| ToDirectory::Edit(edit.clone(), known, reply);
        let (edited, catalog) = Stub::directory().call(host, message, OPERATOR_TIMEOUT).await?;
        if !edit.is_dry_run {
            log::changed(host, &edit.item, edit.change.name());
        }
        self.link().land(known, Some(catalog), sent_at, host.now());
        sharing::offer(self);
        Ok(edited)
    }

    /// Does the same for a change of the staff's tokens or roles.
    pub async fn change_team<T: DeserializeOwned>(
        &self,
        message: impl FnOnce(ReplyTo<T>) -> ToDirectory,
    ) -> Result<T, Failure> {
        let reply = Stub::directory().call(self.0.host(), message, OPERATOR_TIMEOUT).await?;
        self.latest().await.or_log(self.0.host(), "reading the catalog");
        sharing::offer(self);
        Ok(reply)
    }

    async fn trusted(&self, need: Need) -> Result<Rc<Catalog>, Problem> {
        sharing::until_good(self, need, PATIENCE).await;
        self.link().trusted(self.0.now())?;
        self.at_hand()
    }

    fn link(&self) -> RefMut<'_, CatalogLink> {
        self.0.isolate().catalog.link.borrow_mut()
    }
}

impl sharing::Source for CatalogHandle {
    type Value = Catalog;
    type Shared = SharedCatalog;

    fn edge(&self) -> &Edge {
        &self.0
    }

    fn name(&self) -> String {
        "catalog".into()
    }

    fn cached(&self) -> RefMut<'_, Cached<Catalog>> {
        RefMut::map(self.link(), |link| &mut link.catalog)
    }

    fn waiting_list(&self) -> &WaitingList {
        &self.0.isolate().catalog.waiting_list
    }

    async fn take(&self, SharedCatalog { changes, .. }: &SharedCatalog, as_of: Instant) -> bool {
        if self.link().needs_whole(changes)
            && let Some((whole, as_of)) = sharing::read_cache(&self.0, WHOLE).await
        {
            self.link().take_whole(whole, as_of);
        }
        self.link().take_changes(changes, as_of);
        !self.link().needs_whole(changes)
    }

    async fn ask_object(&self) {
        let host = self.0.host();
        let first = host.rng().u32(..DIRECTORY_RELAYS);
        let is_down = self.link().trusted(host.now()).is_err();
        let ask = async |attempt, known| {
            let relay = Stub::directory_relay((first + attempt) % DIRECTORY_RELAYS);
            relay.call(host, |reply| ToRelay::Directory { known, reply }, CATALOG_TIMEOUT).await
        };
        let call = async |known| {
            for attempt in (1..ATTEMPTS).filter(|_| is_down) {
                if let Some(reply) = ask(attempt, known).await.or_log(host, "reading the catalog") {
                    return Ok(reply);
                }
            }
            ask(0, known).await
        };
        self.0.isolate().catalog.read(host, call).await.or_log(host, "reading the catalog");
    }

    async fn share(&self, last: Option<SharedCatalog>) -> Option<SharedCatalog> {
        let (shared, whole) = self.link().share(last.as_ref(), self.0.now())?;
        let as_of = self.link().catalog.as_of();
        if let Some(whole) = whole.zip(as_of) {
            sharing::write_cache(&self.0, WHOLE, &whole).await;
        }
        Some(shared)
    }
}
