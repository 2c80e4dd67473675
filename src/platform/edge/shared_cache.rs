//! The data centre's cache, through which isolates share the catalog and snapshots.
//!
//! It only ever saves work or keeps a last good copy, so any failure counts as a miss.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Cache, Response, WorkerGlobalScope};

use super::invocation::Invocation;
use crate::engine::base::json::to_json;
use crate::engine::base::time::{Instant, Millis, SECOND};
use crate::engine::protocol::PROTOCOL;
use crate::platform::log::OrLog;
use crate::platform::runtime::{settled, text_of, within};

const TIMEOUT: Millis = SECOND / 4;

/// The shared copy of `name`, and when it was true.
pub async fn get<T: DeserializeOwned>(
    invocation: &Invocation,
    name: &str,
) -> Option<(Rc<T>, Instant)> {
    let read = async {
        let response: Response =
            settled(Ok(open().await?.match_with_str(&key(invocation, name)))).await?;
        if response.is_undefined() { Ok(None) } else { text_of(response).await.map(Some) }
    };
    serde_json::from_str(&within(TIMEOUT, read).await?.or_log("reading the shared cache")??).ok()
}

/// Shares a copy, in the background.
pub fn put<T: Serialize + 'static>(
    invocation: &Invocation,
    name: &str,
    value: Rc<T>,
    as_of: Instant,
) {
    let key = key(invocation, name);
    let write = async move {
        let cache = open().await?;
        let response = Response::new_with_opt_str(Some(&to_json(&(value, as_of))))?;
        response.headers().set("cache-control", "max-age=86400")?;
        settled::<JsValue>(Ok(cache.put_with_str(&key, &response))).await
    };
    invocation.spawn(async { drop(write.await.or_log("writing to the shared cache")) });
}

fn key(invocation: &Invocation, name: &str) -> String {
    format!("{}/_anteroom/cache/{PROTOCOL}/{name}", invocation.request.own_site())
}

/// Opens a named cache. That is apart from the zone's own, so no request from outside can read it.
async fn open() -> Result<Cache, JsValue> {
    let scope: WorkerGlobalScope = js_sys::global().unchecked_into();
    settled(scope.caches().map(|caches| caches.open("anteroom"))).await
}
