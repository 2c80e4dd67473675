//! What the Room remembers of its event's webhook, besides the settings. A reset keeps it.

use serde::{Deserialize, Serialize};

use crate::engine::base::{DAY, Instant, Millis, Secret, Timestamp};
use crate::engine::settings::Webhook;

/// How long a secret goes on signing once it has been replaced, so that the receiver can change over at leisure.
const OVERLAP: Millis = DAY;

/// Each one adds a signature to every message. Past this many, the oldest stops signing early.
const MAX_FORMER_SECRETS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct WebhookState {
    /// When a 410 switched it off. The Notifier decides that, and the Room tells visitors and operators.
    pub off_since: Option<Timestamp>,
    /// The secrets that have been replaced, the latest first, and when each stops signing.
    former_secrets: Vec<(Secret, Instant)>,
}

impl WebhookState {
    /// Follows a change of settings. Removing the webhook ends all of its secrets at once.
    pub fn follow(&mut self, current: Option<&Webhook>, next: Option<&Webhook>, now: Instant) {
        let Some((current, next)) = current.zip(next) else {
            *self = Self::default();
            return;
        };
        self.former_secrets.insert(0, (current.secret.clone(), now + OVERLAP));
        self.former_secrets.retain(|(secret, until)| *secret != next.secret && now < *until);
        self.former_secrets.truncate(MAX_FORMER_SECRETS);
    }

    /// Returns the replaced secrets that still sign, with when each stops.
    pub fn former_secrets(&self, now: Instant) -> impl Iterator<Item = &(Secret, Instant)> {
        self.former_secrets.iter().filter(move |(_, until)| now < *until)
    }
}
