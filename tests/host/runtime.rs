//! The [`Host`] that a request or an object is given, and the way from a request to its reply.

use std::rc::Rc;

use anteroom::edge;
use anteroom::edge::exchange::{Edge, Isolate};
use anteroom::edge::gate::Response;
use anteroom::edge::http::{Answer, Content};
use anteroom::engine::base::{Failure, Instant, Millis, Seed};
use anteroom::engine::credentials::{SigningKey, UnverifiedAssertion, UnverifiedToken};
use anteroom::host::{
    BodyStream, Call, Decoder, Files, Host, InFlight, Incoming, Intl, ObjectAddress, Pending,
    RawRequest, RequestChanges, Sandbox, Task, Timer,
};
use fastrand::Rng;
use futures_util::FutureExt;
use hmac::{Hmac, KeyInit, Mac};
use minijinja::value::Serde;
use sha2::{Digest, Sha256, Sha512};

use super::files::public_file;
use super::http::{Awaited, Reply, Sent};
use super::numbers::Cldr;
use super::objects::Home;
use super::world::{HOP, Place, World};

struct Runtime {
    world: Rc<World>,
    build: String,
    /// Its isolate, if it is at the edge.
    place: Option<Place>,
    /// Where its work runs.
    home: Rc<Home>,
}

pub fn edge_host(world: &Rc<World>, place: Place) -> Rc<dyn Host> {
    Rc::new(Runtime {
        world: world.clone(),
        build: world.build_of("edge"),
        place: Some(place),
        home: world.edge_home.clone(),
    })
}

pub fn object_host(world: &Rc<World>, class: &str, home: Rc<Home>) -> Rc<dyn Host> {
    Rc::new(Runtime { world: world.clone(), build: world.build_of(class), place: None, home })
}

/// Does for a request what the Worker's `fetch` does. Each time that it resumes the edge, that starts from nothing.
pub async fn serve(world: Rc<World>, request: Sent) -> Reply {
    let place = request.place.unwrap_or_else(|| world.any_place());
    let incoming = Rc::new(Arrived { world: world.clone(), request });
    let host = edge_host(&world, place);
    let new_edge = || {
        let mut isolates = world.isolates.borrow_mut();
        let isolate = isolates.entry(place).or_insert_with(|| Rc::new(Isolate::new(&*host)));
        Edge::new(host.clone(), isolate.clone(), incoming.clone())
    };
    let mut response = edge::serve(&new_edge()).await;
    loop {
        response = match response {
            Response::Own(Answer { content: Content::LongPoll(sent, patience), head, cookies }) => {
                let relayed = match host.within(patience, sent.response()).await {
                    Some(Ok(relayed)) if relayed.status() == 200 => relayed,
                    _ => match edge::resume_long_poll(&new_edge()).await {
                        Response::Own(answer) => Box::new(Reply::of(answer)),
                        _ => panic!("a long poll does not go to the origin"),
                    },
                };
                Answer { content: Content::Relayed(relayed), head, cookies }.into()
            }
            Response::Own(answer) => return Reply::of(answer),
            Response::FromOrigin(received) => return Reply::of_received(received),
            Response::Forwarded(sent, trip, lookout) => match (sent.response().await.ok(), lookout)
            {
                (Some(plain), Some(lookout))
                    if plain.status() < lookout.least_status
                        && lookout.headers.split(',').all(|name| plain.header(name).is_none()) =>
                {
                    Response::FromOrigin(plain)
                }
                (from_origin, _) => edge::resume_trip(&new_edge(), trip, from_origin).await,
            },
        };
    }
}

struct Arrived {
    world: Rc<World>,
    request: Sent,
}

impl RawRequest for Arrived {
    fn method(&self) -> String {
        self.request.method()
    }

    fn url(&self) -> String {
        self.request.url()
    }

    fn header(&self, name: &str) -> Option<String> {
        self.request.header(name)
    }

    fn bot_category(&self) -> Option<String> {
        self.request.bot_category()
    }
}

impl Incoming for Arrived {
    fn body(&self) -> Box<dyn BodyStream> {
        self.request.stream()
    }

    fn copy_of_body(&self) -> Result<Box<dyn BodyStream>, Failure> {
        Ok(self.body())
    }

    fn discard_body(&self) -> Pending<'static, ()> {
        Box::pin(async {})
    }

    fn forward(&self, changes: &RequestChanges) -> Result<Box<dyn InFlight>, Failure> {
        let mut request = changes
            .set
            .iter()
            .fold(self.request.clone(), |request, (name, value)| request.with(name, value));
        request.headers.retain(|(name, _)| {
            !changes.removed.iter().any(|removed| removed.eq_ignore_ascii_case(name))
        });
        request.url = changes.url.clone().unwrap_or(request.url);
        Ok(Box::new(Awaited(self.world.fetch(request))))
    }
}

fn signature(key: &SigningKey, input: &str) -> Vec<u8> {
    let mac = Hmac::<Sha512>::new_from_slice(key.cache_secret()).unwrap();
    mac.chain_update(input).finalize().into_bytes().to_vec()
}

/// Stands in for an RS256 signature by the key with this modulus.
pub fn assertion_signature(modulus: &str, input: &str) -> Vec<u8> {
    Sha256::digest([modulus, input].concat()).to_vec()
}

impl Host for Runtime {
    fn now(&self) -> Instant {
        self.world.clock.now()
    }

    fn timer(&self, duration: Option<Millis>) -> Timer {
        self.world.clock.timer(duration)
    }

    fn spawn(&self, work: Pending<'static, ()>) -> Task {
        Task(Box::pin(self.world.run_in(&self.home, work).map(drop)))
    }

    fn rng(&self) -> Rng {
        self.world.rng.borrow_mut().fork()
    }

    fn random_seed(&self) -> Result<Seed, Failure> {
        let mut seed = Seed::default();
        self.rng().fill(&mut seed.0);
        Ok(seed)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.world.variables.borrow().get(name).cloned()
    }

    fn build(&self) -> &str {
        &self.build
    }

    fn log(&self, line: &str) {
        self.world.log.borrow_mut().push(line.into());
    }

    fn call(&self, to: &ObjectAddress, call: Call) -> Result<Box<dyn InFlight>, Failure> {
        // Each binding is its class's name in capitals, as in `BOARD_RELAY`.
        let words =
            to.binding.split('_').map(|word| [&word[..1], &word[1..].to_lowercase()].concat());
        // One name gives another object in each jurisdiction.
        let name =
            to.jurisdiction.map_or(to.name.clone(), |within| format!("{within}:{}", to.name));
        Ok(Box::new(Awaited(self.world.call(self.place, &String::from_iter(words), &name, call))))
    }

    fn get(&self, url: &str) -> Result<Box<dyn InFlight>, Failure> {
        Ok(Box::new(Awaited(self.world.fetch(Sent::new("GET", url)))))
    }

    fn post(
        &self,
        url: &str,
        headers: &[(&str, String)],
        body: &str,
    ) -> Result<Box<dyn InFlight>, Failure> {
        let request = Sent { body: body.into(), ..Sent::new("POST", url) };
        let request =
            headers.iter().fold(request, |request, (name, value)| request.with(name, value));
        Ok(Box::new(Awaited(self.world.fetch(request))))
    }

    fn read_cache(&self, url: &str, _: &[u8]) -> Pending<'static, Result<Option<String>, Failure>> {
        let (world, key) =
            (self.world.clone(), (self.place.unwrap_or_default().centre, url.to_owned()));
        Box::pin(
            self.world
                .clock
                .sleep(world.cache_time())
                .map(move |()| Ok(world.caches.borrow().get(&key).cloned())),
        )
    }

    fn write_cache(
        &self,
        url: &str,
        _: &[u8],
        text: &str,
    ) -> Pending<'static, Result<(), Failure>> {
        let (world, key, text) = (
            self.world.clone(),
            (self.place.unwrap_or_default().centre, url.to_owned()),
            text.to_owned(),
        );
        Box::pin(self.world.clock.sleep(world.cache_time()).map(move |()| {
            world.store_in_cache(key, text);
            Ok(())
        }))
    }

    fn sign<'a>(
        &'a self,
        key: &'a SigningKey,
        input: &'a str,
    ) -> Pending<'a, Result<Vec<u8>, Failure>> {
        Box::pin(async { Ok(signature(key, input)) })
    }

    fn verify<'a>(&'a self, token: &'a UnverifiedToken) -> Pending<'a, Result<bool, Failure>> {
        self.world.signatures_checked.update(|count| count + 1);
        Box::pin(async { Ok(signature(token.key, token.signing_input) == token.signature) })
    }

    fn verify_assertion<'a>(
        &'a self,
        key: &'a serde_json::Value,
        assertion: &'a UnverifiedAssertion,
    ) -> Pending<'a, Result<bool, Failure>> {
        let expected = assertion_signature(key["n"].as_str().unwrap(), assertion.signing_input);
        Box::pin(async move { Ok(expected == assertion.signature) })
    }

    fn decoder(&self, charset: &str) -> Option<Box<dyn Decoder>> {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(charset.as_bytes())?;
        Some(Box::new(Decoding {
            decoder: encoding.new_decoder_with_bom_removal(),
            has_bad_bytes: false,
        }))
    }

    fn intl(&self) -> Intl {
        |tag| Box::new(Cldr(tag.parse().unwrap()))
    }

    fn files(&self) -> Files {
        public_file
    }

    fn file_version(&self, name: &str) -> Option<String> {
        Some(
            Sha256::digest(public_file(name)?)[..6]
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect(),
        )
    }

    fn sandbox(&self) -> Sandbox {
        |template, context| {
            Box::pin(async move {
                let environment = minijinja::Environment::new();
                let template = environment
                    .template_from_named_str("page.html", template)
                    .map_err(|error| error.to_string())?;
                let Some(context) = context else { return Ok(String::new()) };
                let context: serde_json::Value = serde_json::from_str(context).unwrap();
                template.render(Serde(context)).map_err(|error| error.to_string())
            })
        }
    }
}

struct Decoding {
    decoder: encoding_rs::Decoder,
    has_bad_bytes: bool,
}

impl Decoder for Decoding {
    fn decode(&mut self, bytes: Option<&[u8]>) -> Result<String, Failure> {
        let given = bytes.unwrap_or_default();
        let mut text =
            String::with_capacity(self.decoder.max_utf8_buffer_length(given.len()).unwrap());
        self.has_bad_bytes |= self.decoder.decode_to_string(given, &mut text, bytes.is_none()).2;
        Ok(text)
    }

    fn has_bad_bytes(&self) -> bool {
        self.has_bad_bytes
    }
}
