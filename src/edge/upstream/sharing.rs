//! Keeps an isolate's copy of something fresh, with one call a second from the whole data centre.
//!
//! The isolates leave notes for each other in the data centre's cache, and the engine's `relay::sharing` decides each
//! step. The cache only saves work or keeps a last good copy, so any failure of it counts as a miss.

use std::cell::RefMut;

use futures_util::FutureExt;
use futures_util::future::{OptionFuture, join};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::clients::LOOK_AGAIN;
use crate::edge::exchange::Edge;
use crate::edge::http::ROOT;
use crate::engine::base::json::to_json;
use crate::engine::base::{Instant, Millis};
use crate::engine::relay::{CACHE_TIMEOUT, Cached, Need, Note, Refresh, RefreshStep};
use crate::host::log::OrLog;
use crate::host::{Task, WaitingList};

/// Builds that write notes in different formats keep apart. Others share them, so a deploy starts with warm copies.
const FORMAT: u32 = 3;

/// Where a copy comes from.
pub trait Source: Clone + 'static {
    type Value;
    /// The copy as a note holds it.
    type Shared: Serialize + DeserializeOwned;

    fn edge(&self) -> &Edge;

    /// The name of its note in the cache.
    fn name(&self) -> String;

    fn cached(&self) -> RefMut<'_, Cached<Self::Value>>;

    /// The requests that wait for the copy.
    fn waiting_list(&self) -> &WaitingList;

    /// Takes a note's copy. Returns false if part of that is missing from the cache.
    async fn take(&self, shared: &Self::Shared, as_of: Instant) -> bool;

    /// Asks the object, and keeps what comes of it.
    async fn ask_object(&self);

    /// Returns the isolate's copy, for a note that replaces one with `last`.
    async fn share(&self, last: Option<Self::Shared>) -> Option<Self::Shared>;
}

/// Starts a refresh if one is due, and waits until the copy meets the need or patience runs out.
pub async fn until_good(source: &impl Source, need: Need, patience: Millis) {
    let edge = source.edge();
    let since = edge.now();
    loop {
        if source.cached().begin_refresh(need, edge.now()) {
            edge.host().spawn(Box::pin(refresh(source.clone())));
        }
        let left = patience.saturating_sub(edge.now() - since);
        if left == 0 || source.cached().will_do(need, since, edge.now()) {
            return;
        }
        source.waiting_list().sleep(edge.host(), left.min(LOOK_AGAIN)).await;
    }
}

/// Offers the data centre a copy that has come by another way. It does so in the background.
pub fn offer(source: &impl Source) {
    let own = source.clone();
    source.edge().spawn(async move |edge| {
        let Note { copy, claim, .. } = read_note(&own).await;
        let shared = own.share(copy.map(|(shared, _)| shared)).await;
        let mut note = own.cached().note(shared);
        note.claim = claim;
        write_cache(edge, &own.name(), &note).await;
    });
}

async fn refresh(source: impl Source) {
    let edge = source.edge();
    let name = &source.name();
    let mut refresh = Refresh::new(edge.rng().u32(..), edge.now());
    loop {
        let mut note = read_note(&source).await;
        let step = refresh.next_step(&mut source.cached(), &note, edge.now());
        source.waiting_list().wake_all();
        match step {
            RefreshStep::Done => break,
            RefreshStep::Wait(duration) => edge.host().sleep(duration).await,
            RefreshStep::Claim(claim) => {
                note.claim = Some(claim);
                write_cache(edge, name, &note).await;
                edge.host().sleep(refresh.pause(edge.now())).await;
            }
            RefreshStep::Call(claim) => {
                note.claim = claim;
                let claiming = claim.map(|_| write_cache(edge, name, &note));
                let call = source.ask_object().map(|()| source.waiting_list().wake_all());
                join(call, OptionFuture::from(claiming)).await;
                let shared = source.share(note.copy.map(|(shared, _)| shared)).await;
                let note = source.cached().note(shared);
                write_cache(edge, name, &note).await;
                break;
            }
        }
    }
    source.cached().end_refresh();
    source.waiting_list().wake_all();
}

/// Reads the data centre's note, and takes its copy. A note whose copy is incomplete keeps only its claim.
async fn read_note<S: Source>(source: &S) -> Note<S::Shared> {
    let note = read_cache(source.edge(), &source.name()).await.unwrap_or(Note::of_claim(None));
    match &note.copy {
        Some((shared, as_of)) if !source.take(shared, *as_of).await => Note::of_claim(note.claim),
        _ => note,
    }
}

pub async fn read_cache<T: DeserializeOwned>(edge: &Edge, name: &str) -> Option<T> {
    let (url, secret) = cache_entry(edge, name)?;
    let text = edge.host().within(CACHE_TIMEOUT, edge.host().read_cache(&url, secret)).await?;
    serde_json::from_str(&text.or_log(edge.host(), "reading the shared cache")??).ok()
}

/// Writes an entry. A write that is slow goes on in the background.
pub async fn write_cache(edge: &Edge, name: &str, value: &impl Serialize) {
    let Some((url, secret)) = cache_entry(edge, name) else { return };
    let writing = edge.host().write_cache(&url, secret, &to_json(value));
    let Task(written) = edge.spawn(async |edge| {
        writing.await.or_log(edge.host(), "writing to the shared cache");
    });
    edge.host().within(CACHE_TIMEOUT, written).await;
}

/// Returns an entry's URL and its secret. With no signing key, nothing is cached.
fn cache_entry<'a>(edge: &'a Edge, name: &str) -> Option<(String, &'a [u8])> {
    let key = edge.keys().ok()?.signer();
    let mut url = format!("{}{ROOT}cache/{FORMAT}/{}/{name}", edge.request().own_site(), key.id());
    // Another jurisdiction has other objects, so it must not take these copies for theirs.
    if let Some(jurisdiction) = edge.isolate().placement.as_ref().ok()?.jurisdiction.name() {
        url.extend(["?in=", jurisdiction]);
    }
    Some((url, key.cache_secret()))
}
