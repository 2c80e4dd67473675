//! The data centre's cache, through which isolates share the catalog and snapshots.
//!
//! It only ever saves work or keeps a last good copy, so any failure counts as a miss.

use js_sys::{Promise, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use super::invocation::Invocation;
use super::isolate::Isolate;
use crate::engine::base::json::to_json;
use crate::engine::base::time::{Millis, SECOND};
use crate::platform::log::OrLog;
use crate::platform::runtime::{settled, within};

const TIMEOUT: Millis = SECOND / 4;

/// Builds that write different formats keep apart.
const FORMAT: u32 = 3;

#[wasm_bindgen(js_namespace = anteroomSharedCache)]
extern "C" {
    fn read(url: &str, secret: Uint8Array) -> Promise;
    fn write(url: &str, secret: Uint8Array, text: &str) -> Promise;
}

#[derive(Clone, Copy)]
pub struct SharedCache<'a> {
    pub invocation: &'a Invocation,
    pub isolate: &'a Isolate,
}

impl SharedCache<'_> {
    pub async fn get<T: DeserializeOwned>(self, name: &str) -> Option<T> {
        let (url, secret) = self.entry(name)?;
        let text = within(TIMEOUT, settled::<JsValue>(Ok(read(&url, secret)))).await?;
        serde_json::from_str(&text.or_log("reading the shared cache")?.as_string()?).ok()
    }

    /// A write that is slow goes on in the background.
    pub async fn put(self, name: &str, value: &impl Serialize) {
        let Some((url, secret)) = self.entry(name) else { return };
        let writing = settled::<JsValue>(Ok(write(&url, secret, &to_json(value))));
        let logged = async { drop(writing.await.or_log("writing to the shared cache")) };
        self.invocation.spawn(logged).wait_at_most(TIMEOUT).await;
    }

    /// The entry's URL and its secret. With no signing key, nothing is cached.
    fn entry(self, name: &str) -> Option<(String, Uint8Array)> {
        let (key, site) =
            (self.isolate.secrets().ok()?.keys.signer(), self.invocation.request.own_site());
        let url = format!("{site}/_anteroom/cache/{FORMAT}/{}/{name}", key.id());
        Some((url, key.cache_secret().into()))
    }
}
