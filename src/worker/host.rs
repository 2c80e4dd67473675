//! The runtime's clock, timers, calls, cache and cryptography.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use futures_util::FutureExt;
use js_sys::{Function, Promise, Reflect, Uint8Array};
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::{
    CryptoKey, Request, RequestInit, RequestRedirect, SubtleCrypto, TextDecodeOptions, TextDecoder,
    TextDecoderOptions, WorkerGlobalScope,
};
use worker::worker_sys::DurableObjectNamespace;

use super::http::{RuntimeBody, Sent, own};
use super::js::{self, Context, constant, field, message_of, settled};
use crate::engine::base::{Code, Failure, Instant, Millis, Seed};
use crate::engine::credentials::{SigningKey, UnverifiedAssertion, UnverifiedToken};
use crate::host::log::OrLog;
use crate::host::{
    Call, CallKind, Decoder, Files, Host, InFlight, Intl, Numbers, ObjectAddress, Pending, Sandbox,
    Task, Timer,
};

/// A call's URL is this, and then the caller's build.
pub const CALL_URL: &str = "https://anteroom.internal/";

/// Holds the message, as base64, of a call whose response is relayed. A socket's handshake has no body, and an upload's
/// body is the file.
pub const MESSAGE_HEADER: &str = "anteroom-opening";

thread_local! {
    static LAST_READING: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub struct Runtime {
    pub env: JsValue,
    pub context: Context,
    /// A timer that is no longer than this is never cleared. A request's timers end with it, which costs less.
    pub leaves_timers_of: Millis,
}

/// Runs `work`, and reads the clock once for each stretch of it. The runtime's clock moves only across I/O.
pub async fn on_one_clock_reading<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    poll_fn(|context| {
        let outer = LAST_READING.replace(Some(now()));
        let progress = work.as_mut().poll(context);
        LAST_READING.set(outer);
        progress
    })
    .await
}

fn now() -> Instant {
    LAST_READING.get().unwrap_or_else(|| Instant(js_sys::Date::now() as u64))
}

impl Runtime {
    /// Keeps a promise's work running if the client hangs up. It may be making a call for others, and its future would
    /// leak.
    pub fn outlive_client(&self, promise: Promise) -> Promise {
        self.context.wait_until(&promise).or_log(self, "keeping a request alive");
        promise
    }
}

impl Host for Runtime {
    fn now(&self) -> Instant {
        now()
    }

    /// A Rust waker would run the sleeper inside the request that woke it, where the sleeper's I/O is forbidden.
    /// Resolving a promise has the runtime resume it in its own request.
    fn timer(&self, duration: Option<Millis>) -> Timer {
        let resolve = JsValue::UNDEFINED.unchecked_into();
        let mut alarm = PendingTimer { id: None, resolve, has_rung: false };
        let promise = Promise::new(&mut |resolve, _| {
            let id = duration.and_then(|duration| js::set_timeout(&resolve, duration as f64).ok());
            alarm.id = id.filter(|_| duration > Some(self.leaves_timers_of));
            alarm.resolve = resolve;
        });
        let resolve = alarm.resolve.clone();
        let rung = async move {
            let _ = JsFuture::from(promise).await;
            alarm.note_rung();
        };
        let ring = move || drop(resolve.call0(&JsValue::UNDEFINED));
        Timer { rung: Box::pin(rung), ring: Box::new(ring) }
    }

    fn spawn(&self, work: Pending<'static, ()>) -> Task {
        let promise = self.outlive_client(future_to_promise(work.map(|()| Ok(JsValue::UNDEFINED))));
        Task(Box::pin(async { drop(JsFuture::from(promise).await) }))
    }

    fn rng(&self) -> Rng {
        thread_local! {
            static SOURCE: RefCell<Rng> = RefCell::new(Rng::with_seed(getrandom::u64().unwrap_or_else(|_| now().0)));
        }
        SOURCE.with_borrow_mut(Rng::fork)
    }

    fn random_seed(&self) -> Result<Seed, Failure> {
        let mut seed = Seed::default();
        getrandom::fill(&mut seed.0).map_err(|error| Failure::Runtime(error.to_string()))?;
        Ok(seed)
    }

    fn variable(&self, name: &str) -> Option<String> {
        field(&self.env, name)?.as_string()
    }

    fn build(&self) -> &str {
        static BUILD: LazyLock<String> = LazyLock::new(js::build);
        &BUILD
    }

    fn log(&self, line: &str) {
        web_sys::console::log_1(&line.into());
    }

    fn call(
        &self,
        to: &ObjectAddress,
        Call { build, message, kind }: Call,
    ) -> Result<Box<dyn InFlight>, Failure> {
        let missing = || {
            Code::Misconfigured
                .because(format!("wrangler.toml has no binding {}; see the changelog", to.binding))
        };
        let namespace =
            field(&self.env, to.binding).filter(JsValue::is_object).ok_or_else(missing)?;
        let options = js_sys::Object::new();
        if let Some(region) = to.region {
            Reflect::set(&options, &constant("locationHint"), &constant(region))?;
        }
        let namespace: DurableObjectNamespace = match to.jurisdiction {
            None => namespace.unchecked_into(),
            Some(name) => namespace
                .unchecked_into::<js::Namespace>()
                .jurisdiction(name)
                .map_err(|error| {
                    Code::Misconfigured.because(format!("JURISDICTION: {}", message_of(&error)))
                })?
                .unchecked_into(),
        };
        let stub = namespace.get_by_name_with_options(&to.name, &options)?;
        let send = |request: &Request| stub.fetch_with_request(request);

        let url = format!("{CALL_URL}{build}");
        let init = RequestInit::new();
        let mut headers = Vec::new();
        match kind {
            CallKind::Plain => {
                return Sent::cancellable(&url, &init, &headers, Some(&message), send);
            }
            CallKind::Relayed => {}
            CallKind::Socket => headers.push(("upgrade", "websocket".into())),
            CallKind::Upload(body) => {
                init.set_method("POST");
                init.set_body(&own::<RuntimeBody>(body)?.stream().into());
            }
        }
        headers.push((MESSAGE_HEADER, BASE64_STANDARD.encode(message)));
        Ok(Sent::of(send(&Sent::request(&url, &init, &headers)?)?))
    }

    fn get(&self, url: &str) -> Result<Box<dyn InFlight>, Failure> {
        Sent::cancellable(url, &without_redirects(), &[], None, js::fetch)
    }

    fn post(
        &self,
        url: &str,
        headers: &[(&str, String)],
        body: &str,
    ) -> Result<Box<dyn InFlight>, Failure> {
        Sent::cancellable(url, &without_redirects(), headers, Some(body), js::fetch)
    }

    fn read_cache(
        &self,
        url: &str,
        secret: &[u8],
    ) -> Pending<'static, Result<Option<String>, Failure>> {
        let reading = js::read_cache(url, secret.into());
        Box::pin(async { Ok(settled::<JsValue>(reading).await?.as_string()) })
    }

    fn write_cache(
        &self,
        url: &str,
        secret: &[u8],
        text: &str,
    ) -> Pending<'static, Result<(), Failure>> {
        let writing = js::write_cache(url, secret.into(), text);
        Box::pin(async { Ok(settled::<JsValue>(writing).await.map(drop)?) })
    }

    fn sign<'a>(
        &'a self,
        key: &'a SigningKey,
        input: &'a str,
    ) -> Pending<'a, Result<Vec<u8>, Failure>> {
        Box::pin(async {
            let key = import(key, "sign").await?;
            let signing =
                subtle()?.sign_with_object_and_u8_array(&es256()?, &key, input.as_bytes())?;
            Ok(Uint8Array::new(&settled::<JsValue>(signing).await?).to_vec())
        })
    }

    fn verify<'a>(&'a self, token: &'a UnverifiedToken) -> Pending<'a, Result<bool, Failure>> {
        Box::pin(async {
            let key = import(token.key, "verify").await?;
            is_signed(&es256()?, &key, token.signing_input, &token.signature).await
        })
    }

    fn verify_assertion<'a>(
        &'a self,
        key: &'a Value,
        assertion: &'a UnverifiedAssertion,
    ) -> Pending<'a, Result<bool, Failure>> {
        Box::pin(async {
            let rs256 = js_sys::JSON::parse(r#"{"name":"RSASSA-PKCS1-v1_5","hash":"SHA-256"}"#)?
                .unchecked_into();
            let key = settled(import_jwk(key, &rs256, "verify")?).await?;
            is_signed(&rs256, &key, assertion.signing_input, &assertion.signature).await
        })
    }

    fn decoder(&self, charset: &str) -> Option<Box<dyn Decoder>> {
        let fatal = TextDecoderOptions::new();
        fatal.set_fatal(true);
        let strict = TextDecoder::new_with_label_and_options(charset, &fatal).ok();
        Some(Box::new(Decoders { lenient: TextDecoder::new_with_label(charset).ok()?, strict }))
    }

    fn intl(&self) -> Intl {
        |tag| Box::new(js::numbers(tag))
    }

    fn files(&self) -> Files {
        |name| js::file(name)?.text().as_string()
    }

    fn file_version(&self, name: &str) -> Option<String> {
        Some(js::file(name)?.version())
    }

    fn sandbox(&self) -> Sandbox {
        |template, context| {
            Box::pin(async move {
                let page = settled::<JsValue>(js::run_template(template, context)).await;
                Ok(page.map_err(|error| message_of(&error))?.as_string().unwrap_or_default())
            })
        }
    }
}

fn without_redirects() -> RequestInit {
    let init = RequestInit::new();
    init.set_redirect(RequestRedirect::Manual);
    init
}

struct PendingTimer {
    id: Option<JsValue>,
    resolve: Function,
    has_rung: bool,
}

impl PendingTimer {
    fn note_rung(&mut self) {
        self.has_rung = true;
    }
}

impl Drop for PendingTimer {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            js::clear_timeout(id);
        }
        // A promise that never settles would keep its Rust callbacks for ever.
        if !self.has_rung {
            let _ = self.resolve.call0(&JsValue::UNDEFINED);
        }
    }
}

/// The strict one runs only to find out whether any bytes are bad, and is dropped once some are.
struct Decoders {
    lenient: TextDecoder,
    strict: Option<TextDecoder>,
}

impl Decoder for Decoders {
    fn decode(&mut self, bytes: Option<&[u8]>) -> Result<String, Failure> {
        let options = TextDecodeOptions::new();
        options.set_stream(bytes.is_some());
        let bytes = Uint8Array::from(bytes.unwrap_or_default());
        let decode =
            |decoder: &TextDecoder| decoder.decode_with_js_u8_array_and_options(&bytes, &options);
        self.strict.take_if(|strict| decode(strict).is_err());
        Ok(decode(&self.lenient)?)
    }

    fn has_bad_bytes(&self) -> bool {
        self.strict.is_none()
    }
}

/// Imports a key once for each use. Its cache secret is made from its private part, and so tells it from any other.
async fn import(key: &SigningKey, usage: &'static str) -> Result<CryptoKey, Failure> {
    thread_local! {
        static IMPORTED: RefCell<BTreeMap<(Vec<u8>, &'static str), CryptoKey>> = RefCell::default();
    }
    let slot = (key.cache_secret().to_vec(), usage);
    if let Some(imported) = IMPORTED.with_borrow(|all| all.get(&slot).cloned()) {
        return Ok(imported);
    }
    let jwk = if usage == "sign" { key.private_jwk() } else { key.public_jwk() };
    let importing = import_jwk(&jwk, &es256()?, usage)?;
    let unusable =
        |_| Code::Misconfigured.because(format!("SIGNING_KEYS: the key {} is not valid", key.id()));
    let imported: CryptoKey = settled(importing).await.map_err(unusable)?;
    IMPORTED.with_borrow_mut(|all| all.insert(slot, imported.clone()));
    Ok(imported)
}

fn import_jwk(jwk: &Value, algorithm: &js_sys::Object, usage: &str) -> Result<Promise, JsValue> {
    let jwk = js_sys::JSON::parse(&jwk.to_string())?.unchecked_into();
    subtle()?.import_key_with_object(
        "jwk",
        &jwk,
        algorithm,
        false,
        &js_sys::Array::of1(&usage.into()),
    )
}

async fn is_signed(
    algorithm: &js_sys::Object,
    key: &CryptoKey,
    input: &str,
    signature: &[u8],
) -> Result<bool, Failure> {
    let checking = subtle()?.verify_with_object_and_u8_array_and_u8_array(
        algorithm,
        key,
        signature,
        input.as_bytes(),
    )?;
    Ok(settled::<JsValue>(checking).await.is_ok_and(|holds| holds.is_truthy()))
}

fn subtle() -> Result<SubtleCrypto, JsValue> {
    Ok(js_sys::global().unchecked_into::<WorkerGlobalScope>().crypto()?.subtle())
}

fn es256() -> Result<js_sys::Object, JsValue> {
    thread_local! {
        static ES256: Result<JsValue, JsValue> =
            js_sys::JSON::parse(r#"{"name":"ECDSA","namedCurve":"P-256","hash":"SHA-256"}"#);
    }
    ES256.with(Clone::clone).map(JsCast::unchecked_into)
}

impl Numbers for js::Numbers {
    fn format(&self, number: u64) -> String {
        self.written(number as f64)
    }

    fn plural_form(&self, count: u64) -> String {
        self.form_of(count as f64)
    }
}
