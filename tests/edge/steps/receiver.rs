//! A shop's webhook receiver, which checks the signature of every request.

use std::cell::RefCell;
use std::rc::Rc;

use anteroom::engine::base::{HOUR, Instant, Millis};
use anteroom::host::RawRequest;
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{eventually, instant};
use crate::host::{HOP, Reply, Sent, Site};

const URL: &str = "https://receiver.test/hook";
const KEY: &[u8] = b"not a real secret, only for tests";

#[derive(Clone, Default)]
pub enum Manner {
    #[default]
    Accepts,
    Refuses(u16),
    /// Refuses with this status and this `Retry-After`.
    Defers(u16, String),
    /// Accepts after this long.
    Takes(Millis),
    Hangs,
    IsDown,
}

/// One attempt at a delivery.
#[derive(Clone, Debug)]
pub struct Message {
    pub id: String,
    pub kind: String,
    pub data: Value,
    /// When it happened, as the message says.
    pub timestamp: Instant,
    /// When it was received.
    pub at: Instant,
    /// The number of the secret behind each of its signatures.
    pub signers: Vec<u8>,
}

pub struct Receiver {
    site: Site,
    manner: Rc<RefCell<Manner>>,
    pub messages: Rc<RefCell<Vec<Message>>>,
}

impl Receiver {
    pub fn start(site: &Site) -> Self {
        let receiver = Self { site: site.clone(), manner: Rc::default(), messages: Rc::default() };
        let (manner, messages) = (receiver.manner.clone(), receiver.messages.clone());
        let clock = site.world().clock.clone();
        site.world().serve_slowly(URL, move |request| {
            messages.borrow_mut().push(verified(request, clock.now()));
            manner.borrow().answer()
        });
        receiver
    }

    pub fn secret() -> String {
        Self::nth_secret(0)
    }

    /// The receiver knows every one of these.
    pub fn nth_secret(number: u8) -> String {
        format!("whsec_{}", BASE64_STANDARD.encode(key(number)))
    }

    /// An event's `webhook` setting.
    pub fn webhook() -> Value {
        json!({ "url": URL, "secret": Self::secret() })
    }

    pub fn behave(&self, manner: Manner) {
        self.manner.replace(manner);
    }

    pub fn all(&self) -> Vec<Message> {
        self.messages.borrow().clone()
    }

    pub fn kinds(&self) -> Vec<String> {
        self.all().into_iter().map(|message| message.kind).collect()
    }

    pub fn of(&self, kind: &str) -> Vec<Message> {
        self.all().into_iter().filter(|message| message.kind == kind).collect()
    }

    #[track_caller]
    pub fn until(&self, kind: &str) -> Message {
        self.until_nth(kind, 1)
    }

    /// Waits for the `nth` attempt of a kind, counting from one.
    #[track_caller]
    pub fn until_nth(&self, kind: &str, nth: usize) -> Message {
        eventually(&self.site, || self.of(kind).len() >= nth);
        self.of(kind).remove(nth - 1)
    }
}

impl Manner {
    fn answer(&self) -> (Millis, Option<Reply>) {
        match self {
            Self::Accepts => (HOP, Some(Reply::new(204, ""))),
            Self::Refuses(status) => (HOP, Some(Reply::new(*status, ""))),
            Self::Defers(status, until) => {
                (HOP, Some(Reply::new(*status, "").with("retry-after", until)))
            }
            Self::Takes(time) => (*time, Some(Reply::new(204, ""))),
            Self::Hangs => (HOUR, None),
            Self::IsDown => (HOP, None),
        }
    }
}

fn key(number: u8) -> Vec<u8> {
    [KEY, &[number]].concat()
}

/// Reads a request, which has to be signed as Standard Webhooks says.
fn verified(request: &Sent, now: Instant) -> Message {
    let [id, sent_at, signature] = ["id", "timestamp", "signature"]
        .map(|name| request.header(&format!("webhook-{name}")).unwrap());
    let signature_by = |number| {
        let mac = Hmac::<Sha256>::new_from_slice(&key(number)).unwrap();
        let mac = mac.chain_update(format!("{id}.{sent_at}.")).chain_update(&request.body);
        format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
    };
    let signer = |given| (0..=u8::MAX).find(|&number| signature_by(number) == given).unwrap();
    let signers = signature.split(' ').map(signer).collect();
    assert_eq!(sent_at, now.unix().to_string());

    let body: Value = serde_json::from_slice(&request.body).unwrap();
    let (kind, data) = (body["type"].as_str().unwrap().into(), body["data"].clone());
    Message { id, kind, data, timestamp: instant(&body["timestamp"]), at: now, signers }
}
