//! The Worker's secrets and variables, and the tokens that its keys sign.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use crate::engine::base::{
    Code, EventId, Failure, Instant, Network, Problem, SecretDigest, budget,
};
use crate::engine::credentials::{AccessKeys, Claims, Keys, UnverifiedToken};
use crate::host::Host;

/// What remembering a token takes besides its text: its claims, and its entry in a table.
const BESIDES_TEXT: usize = 400;

/// Reads a variable or a secret. A blank value counts as unset.
pub fn variable(host: &dyn Host, name: &str) -> Option<String> {
    Some(host.variable(name)?.trim().to_owned()).filter(|value| !value.is_empty())
}

pub struct Secrets {
    pub admin: SecretDigest,
    pub reader: Option<SecretDigest>,
    pub keys: Keys,
    /// A page load sends one token many times, and those requests have to share what they learn of it.
    checked: Remembered<Rc<Token>>,
}

/// Tokens that an isolate has dealt with lately, by a text. It has two sets, and drops the older when the newer is full.
pub struct Remembered<T> {
    sets: RefCell<[HashMap<String, T>; 2]>,
    /// How much the newer set takes.
    bytes: Cell<usize>,
}

impl<T> Default for Remembered<T> {
    fn default() -> Self {
        Self { sets: RefCell::default(), bytes: Cell::default() }
    }
}

impl<T: Clone> Remembered<T> {
    pub fn get(&self, key: &str) -> Option<T> {
        self.sets.borrow().iter().find_map(|set| set.get(key).cloned())
    }

    /// `text` is how many bytes of text the value may come to hold.
    pub fn insert(&self, key: String, value: T, text: usize) {
        let [recent, older] = &mut *self.sets.borrow_mut();
        if self.bytes.get() >= budget::TOKENS / 2 {
            std::mem::swap(recent, older);
            recent.clear();
            self.bytes.set(0);
        }
        self.bytes.update(|bytes| bytes + key.len() + text + BESIDES_TEXT);
        recent.insert(key, value);
    }
}

/// What an isolate knows of the keys of Cloudflare Access.
#[derive(Default)]
pub struct FetchedKeys {
    pub keys: RefCell<AccessKeys>,
    /// When the fetch that brought them began.
    pub as_of: Cell<Option<Instant>>,
    pub next_fetch_at: Cell<Instant>,
}

/// A token whose signature holds, and what this isolate has learned of it since.
pub struct Token {
    pub text: String,
    pub claims: Claims,
    pub renewed_at: Cell<Option<Instant>>,
    /// The token that a renewal has brought.
    pub successor: RefCell<Option<String>>,
    pub rooms_word: Cell<Option<RoomsWord>>,
}

/// What the Room last said of a token that the edge could not judge alone. It spares asking for each request.
#[derive(Clone, Copy)]
pub enum RoomsWord {
    Live { from: Network, at: Instant },
    Over { from: Network },
}

impl Secrets {
    pub fn read(host: &dyn Host) -> Result<Self, Problem> {
        let missing =
            |names| Code::MissingSecret.because(format!("{names} not set; see `anteroom keys`"));
        match (variable(host, "ADMIN_TOKEN"), variable(host, "SIGNING_KEYS")) {
            (Some(admin), Some(keys)) => Ok(Self {
                admin: SecretDigest::new(&admin),
                reader: variable(host, "READ_TOKEN").as_deref().map(SecretDigest::new),
                keys: Keys::parse(&keys)?,
                checked: Remembered::default(),
            }),
            (None, Some(_)) => Err(missing("the secret ADMIN_TOKEN is")),
            (Some(_), None) => Err(missing("the secret SIGNING_KEYS is")),
            (None, None) => Err(missing("the secrets ADMIN_TOKEN and SIGNING_KEYS are")),
        }
    }

    pub async fn sign(&self, host: &dyn Host, claims: &Claims) -> Result<String, Failure> {
        let input = claims.signing_input(self.keys.signer());
        Ok(Claims::seal(&input, &host.sign(self.keys.signer(), &input).await?))
    }

    /// Checks who signed a token and for which event, but not whether it is still in force.
    ///
    /// If one of `stamps` is the token's, its signature need not be checked.
    pub async fn verify<'a>(
        &self,
        host: &dyn Host,
        event: &EventId,
        text: String,
        mut stamps: impl Iterator<Item = &'a str>,
    ) -> Result<Rc<Token>, Failure> {
        if let Some(token) = self.checked.get(&text).filter(|token| token.claims.aud == *event) {
            return Ok(token);
        }
        let unverified = UnverifiedToken::parse(&self.keys, event, &text)?;
        let is_stamped = stamps.any(|stamp| unverified.key.has_stamped(&text, stamp));
        let is_genuine = is_stamped || host.verify(&unverified).await?;
        let token = Token {
            claims: unverified.accept_if(is_genuine)?,
            text: text.clone(),
            renewed_at: Cell::default(),
            successor: RefCell::default(),
            rooms_word: Cell::default(),
        };
        // Another request may have checked it meanwhile, and both have to share what they learn of it.
        let token = self.checked.get(&text).unwrap_or_else(|| Rc::new(token));
        self.checked.insert(text, token.clone(), 2 * token.text.len());
        Ok(token)
    }
}
