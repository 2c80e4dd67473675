//! Has Turnstile's siteverify service check a visitor's response.

use crate::platform::runtime::fetch;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Request, RequestInit, Response, WorkerGlobalScope};

use super::exchange::Edge;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Code;
use crate::engine::base::time::{Millis, SECOND};
use crate::engine::base::urls::host_name;
use crate::engine::edge::turnstile;
use crate::engine::settings::event::Event;
use crate::platform::log::OrLog;
use crate::platform::runtime::{settled, text_of, within};

const VERIFY_TIMEOUT: Millis = 3 * SECOND;

/// Refuses a response that is not good. If the service fails, it is asked once more.
pub async fn check(edge: &Edge, event: &Event, response: Option<&str>) -> Result<(), Failure> {
    let Some(settings) = &event.settings.turnstile else { return Ok(()) };
    let retry_key = js_sys::global().unchecked_into::<WorkerGlobalScope>().crypto()?.random_uuid();
    let question = turnstile::question(settings, response, edge.request().address(), &retry_key)?;
    let url = edge.isolate.turnstile_url.as_deref().unwrap_or(turnstile::VERIFY_URL);
    let verdict = async || {
        let answer = within(VERIFY_TIMEOUT, post(url, &question)).await;
        let answer = answer.and_then(|it| it.or_log("checking a challenge")).flatten();
        turnstile::verdict(settings, &host_name(edge.request().host()), answer.as_deref())
    };
    Ok(match verdict().await {
        Err(problem) if problem.code == Code::Unavailable => verdict().await,
        verdict => verdict,
    }?)
}

/// `None` if the service failed.
async fn post(url: &str, question: &str) -> Result<Option<String>, JsValue> {
    let init = RequestInit::new();
    init.set_method("POST");
    init.set_body(&question.into());
    let request = Request::new_with_str_and_init(url, &init)?;
    request.headers().set("content-type", "application/x-www-form-urlencoded")?;
    let response: Response = settled(fetch(&request)).await?;
    let has_worked = response.status() < 500;
    Ok(has_worked.then_some(text_of(response).await?))
}
