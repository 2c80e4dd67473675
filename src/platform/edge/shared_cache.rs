//! The data centre's cache, through which isolates share the Directory and snapshots.
//!
//! It only ever saves work or keeps a last good copy, so any failure counts as a miss.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Cache, Response, WorkerGlobalScope};

use super::Edge;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::PROTOCOL;
use crate::platform::runtime::{settled, within};

const TIMEOUT: Millis = SECOND / 4;

impl Edge {
    /// The shared copy of `name`, and when it was true.
    pub(super) async fn shared<T: DeserializeOwned>(&self, name: &str) -> Option<(Rc<T>, Instant)> {
        let read = async {
            let response: Response =
                settled(Ok(open().await?.match_with_str(&self.cache_key(name)))).await?;
            if response.is_undefined() {
                return Ok(JsValue::UNDEFINED);
            }
            settled::<JsValue>(response.text()).await
        };
        serde_json::from_str(&within(TIMEOUT, read).await?.ok()?.as_string()?).ok()
    }

    pub(super) fn share<T: Serialize + 'static>(
        self: &Rc<Self>,
        name: &str,
        value: Rc<T>,
        as_of: Instant,
    ) {
        let key = self.cache_key(name);
        let write = async move {
            let cache = open().await?;
            let response =
                Response::new_with_opt_str(serde_json::to_string(&(value, as_of)).ok().as_deref())?;
            response.headers().set("cache-control", "max-age=86400")?;
            settled::<JsValue>(Ok(cache.put_with_str(&key, &response))).await
        };
        let _ = self.spawn(async |_| drop(write.await));
    }

    fn cache_key(&self, name: &str) -> String {
        format!("{}/_anteroom/cache/{PROTOCOL}/{name}", self.request.own_site())
    }
}

/// A named cache is apart from the zone's own, so no request from outside can read it.
async fn open() -> Result<Cache, JsValue> {
    let scope: WorkerGlobalScope = js_sys::global().unchecked_into();
    settled(scope.caches().map(|caches| caches.open("anteroom"))).await
}
