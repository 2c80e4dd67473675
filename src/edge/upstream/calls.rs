//! Calls to objects: a message goes as JSON, and a JSON `Result` comes back.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::placement::Placement;
use crate::edge::http::Answer;
use crate::engine::base::json::to_json;
use crate::engine::base::{CallError, Failure, Millis, Problem};
use crate::host::{Call, CallKind, Host, InFlight, ObjectAddress};

/// The status of an object's refusal.
pub const REFUSED: u16 = 503;

/// All that can be asked of one class of object.
pub trait Message: Serialize + DeserializeOwned {
    /// The class's binding in `wrangler.toml`.
    const BINDING: &str;
    /// What errors call an object of the class.
    const NAME: &str;

    /// Whether an object on another build answers it all the same. It refuses any other message as unavailable, since
    /// two builds need not agree on what one means.
    fn crosses_builds(&self) -> bool {
        false
    }
}

/// The part of a message that says what type its reply has. The caller is given a `T`, and the object can reply with
/// nothing else, so a mismatch does not compile.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct ReplyTo<T>(PhantomData<T>);

impl<T> Default for ReplyTo<T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<T: Serialize> ReplyTo<T> {
    pub fn with(self, reply: T) -> Answer {
        Answer::json(&Ok::<T, Problem>(reply))
    }
}

/// An object that takes the messages `M`.
pub struct Stub<M> {
    name: String,
    /// Whether it is the object of that name in no jurisdiction, whatever `JURISDICTION` says.
    is_outside: bool,
    messages: PhantomData<M>,
}

impl<M: Message> Stub<M> {
    pub(super) fn named(name: String) -> Self {
        Self { name, is_outside: false, messages: PhantomData }
    }

    pub(super) fn outside_any_jurisdiction(self) -> Self {
        Self { is_outside: true, ..self }
    }

    /// Sends a message, and reads the reply. It never retries, because an overloaded object needs fewer calls, and a
    /// visitor polls again anyway.
    pub async fn call<T: DeserializeOwned>(
        &self,
        host: &dyn Host,
        message: impl FnOnce(ReplyTo<T>) -> M,
        timeout: Millis,
    ) -> Result<T, Failure> {
        let message = message(ReplyTo::default());
        let exchange =
            async { self.send(host, &message, CallKind::Plain)?.response().await?.text().await };
        Self::read(&Self::in_time(host, timeout, exchange).await?)
    }

    /// Sends a message, and returns an answer that passes the object's response on to the client unread.
    pub async fn relay(
        &self,
        host: &dyn Host,
        message: &M,
        kind: CallKind,
        timeout: Millis,
    ) -> Result<Answer, Failure> {
        let exchange = async {
            let response = self.send(host, message, kind)?.response().await?;
            let is_refused = response.status() == REFUSED;
            Ok(if is_refused { Err(response.text().await?) } else { Ok(response) })
        };
        match Self::in_time(host, timeout, exchange).await? {
            Ok(response) => Ok(Answer::relayed(response)),
            Err(refusal) => match Self::read::<NoReply>(&refusal)? {},
        }
    }

    /// Sends a message, and leaves the waiting, the timeout and any refusal to the caller.
    pub fn send(
        &self,
        host: &dyn Host,
        message: &M,
        kind: CallKind,
    ) -> Result<Box<dyn InFlight>, Failure> {
        let Placement { region, jurisdiction } = Placement::read(host)?;
        let jurisdiction = jurisdiction.name().filter(|_| !self.is_outside);
        let to =
            ObjectAddress { binding: M::BINDING, name: self.name.clone(), region, jurisdiction };
        host.call(&to, Call { build: host.build().into(), message: to_json(message), kind })
    }

    async fn in_time<T>(
        host: &dyn Host,
        timeout: Millis,
        exchange: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let object = M::NAME;
        match if timeout > 0 { host.within(timeout, exchange).await } else { None } {
            None => Err(CallError::TimedOut { object }.into()),
            Some(Err(Failure::Runtime(cause))) => {
                Err(CallError::Unreachable { object, cause }.into())
            }
            Some(result) => result,
        }
    }

    fn read<T: DeserializeOwned>(text: &str) -> Result<T, Failure> {
        let reply: Result<T, Problem> = serde_json::from_str(text)
            .map_err(|error| CallError::BadAnswer { object: M::NAME, cause: error.to_string() })?;
        Ok(reply?)
    }
}

/// What a refusal holds in place of a reply.
#[derive(Deserialize)]
enum NoReply {}
