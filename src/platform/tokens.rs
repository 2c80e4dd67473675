//! Signs and verifies tokens with the runtime's WebCrypto.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use js_sys::{Array, ArrayBuffer, JSON, Object, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CryptoKey, SubtleCrypto, WorkerGlobalScope};

use super::runtime::settled;
use crate::engine::base::failure::Failure;
use crate::engine::base::ids::EventId;
use crate::engine::base::problem::Code;
use crate::engine::base::time::Instant;
use crate::engine::credentials::keys::{Keys, SigningKey};
use crate::engine::credentials::token::{Claims, UnverifiedToken};
use crate::engine::edge::gate::RoomsWord;

/// Two generations of this many checked tokens take about 15 MB. Past it, the older one is dropped.
const REMEMBERED: usize = 10_000;

/// A token whose signature holds, and what this isolate has done about renewing it.
pub struct Token {
    pub text: String,
    pub claims: Claims,
    pub renewed_at: Cell<Option<Instant>>,
    pub successor: RefCell<Option<String>>,
    pub rooms_word: Cell<RoomsWord>,
}

#[derive(Default)]
pub struct TokenSigner {
    imported: RefCell<BTreeMap<(String, &'static str), CryptoKey>>,
    /// A page load sends one token many times, and checking it costs more than forwarding it.
    checked: RefCell<[HashMap<String, Rc<Token>>; 2]>,
}

impl TokenSigner {
    pub async fn sign(&self, keys: &Keys, claims: &Claims) -> Result<String, Failure> {
        let key = self.import(keys.signer(), "sign").await?;
        let input = claims.signing_input(keys.signer());
        let signing = subtle()?.sign_with_object_and_u8_array(&es256()?, &key, input.as_bytes());
        let signature: ArrayBuffer = settled(signing).await?;
        Ok(Claims::seal(&input, &Uint8Array::new(&signature).to_vec()))
    }

    /// Checks who signed it and for which event, but not whether it is still in force.
    pub async fn verify(
        &self,
        keys: &Keys,
        event: &EventId,
        text: String,
    ) -> Result<Rc<Token>, Failure> {
        let known = self.checked.borrow().iter().find_map(|checked| checked.get(&text).cloned());
        if let Some(token) = known.filter(|token| token.claims.aud == *event) {
            return Ok(token);
        }
        let unverified = UnverifiedToken::parse(keys, event, &text)?;
        let key = self.import(unverified.key, "verify").await?;
        let (signature, input) = (&unverified.signature, unverified.signing_input.as_bytes());
        let checking = subtle()?.verify_with_object_and_u8_array_and_u8_array(
            &es256()?,
            &key,
            signature,
            input,
        );
        let holds = settled::<JsValue>(checking).await.is_ok_and(|holds| holds.is_truthy());
        let claims = unverified.accept_if(holds)?;

        let renewed_at = Cell::new(None);
        let token = Rc::new(Token {
            text: text.clone(),
            claims,
            renewed_at,
            successor: RefCell::default(),
            rooms_word: Cell::default(),
        });
        let [recent, older] = &mut *self.checked.borrow_mut();
        if recent.len() >= REMEMBERED {
            *older = std::mem::take(recent);
        }
        Ok(recent.entry(text).or_insert(token).clone())
    }

    async fn import(&self, key: &SigningKey, usage: &'static str) -> Result<CryptoKey, Failure> {
        let slot = (key.id().to_owned(), usage);
        if let Some(imported) = self.imported.borrow().get(&slot) {
            return Ok(imported.clone());
        }
        let jwk = if usage == "sign" { key.private_jwk() } else { key.public_jwk() };
        let jwk: Object = JSON::parse(&jwk.to_string())?.unchecked_into();
        let importing = subtle()?.import_key_with_object(
            "jwk",
            &jwk,
            &es256()?,
            false,
            &Array::of1(&usage.into()),
        );
        let unusable = |_| {
            Code::Misconfigured.because(format!("SIGNING_KEYS: the key {} is not valid", key.id()))
        };
        let imported: CryptoKey = settled(importing).await.map_err(unusable)?;
        self.imported.borrow_mut().insert(slot, imported.clone());
        Ok(imported)
    }
}

fn subtle() -> Result<SubtleCrypto, JsValue> {
    Ok(js_sys::global().unchecked_into::<WorkerGlobalScope>().crypto()?.subtle())
}

fn es256() -> Result<Object, JsValue> {
    thread_local! {
        static ES256: Result<JsValue, JsValue> =
            JSON::parse(r#"{"name":"ECDSA","namedCurve":"P-256","hash":"SHA-256"}"#);
    }
    ES256.with(Clone::clone).map(JsCast::unchecked_into)
}
