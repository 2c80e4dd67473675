//! Named tokens, and staff who sign in through Cloudflare Access: who may use the admin API, for what, and until when.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::routes::Pattern;
use crate::engine::base::{
    Code, EventId, Instant, ORIGIN, Problem, SecretDigest, Seed, Timestamp, Version, json,
};

/// Every edge isolate holds them all, as part of the catalog.
const MAX_TOKENS: usize = 200;
const MAX_STAFF: usize = 500;
const MAX_EVENTS_EACH: usize = 100;
const MAX_ROUTES_EACH: usize = 20;
const MAX_NAME_CHARACTERS: usize = 64;
const MAX_EMAIL_BYTES: usize = 254;

/// Lets a secret scanner recognise a token.
const PREFIX: &str = "anteroom_";

/// The names under which the audit log records the use of these two Worker secrets.
pub const ADMIN_TOKEN: &str = "ADMIN_TOKEN";
pub const READ_TOKEN: &str = "READ_TOKEN";

/// Each role may do all that the roles before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Reader,
    Support,
    Operator,
    Admin,
}

/// What a token, or a person's sign-in, allows.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    /// The name that the audit log shows for this token or person.
    #[cfg_attr(feature = "schema", schemars(length(min = 1, max = MAX_NAME_CHARACTERS)))]
    pub name: String,
    pub role: Role,
    /// Limits the token to these events. By default, a token covers all events and boards.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<EventId>>", length(min = 1, max = MAX_EVENTS_EACH)))]
    pub events: Option<BTreeSet<EventId>>,
    /// For an operator who is limited to `events`: the routes that they may guard, in addition to the routes that
    /// those events were given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "schema", schemars(length(max = MAX_ROUTES_EACH)))]
    pub routes: Vec<Pattern>,
    pub expires_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct NamedToken {
    grant: Grant,
    digest: SecretDigest,
    created_at: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Team {
    /// The catalog's version when a token or someone's role last changed.
    pub version: Version,
    tokens: BTreeMap<String, NamedToken>,
    /// By e-mail address, which is also each grant's name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    staff: BTreeMap<String, Grant>,
}

impl Grant {
    /// Reads a request for a new token.
    pub fn parse(body: Value, now: Instant) -> Result<Self, Problem> {
        let mut grant: Self = json::fields(body, Code::InvalidRequest)?;
        grant.name = grant.name.trim().into();
        let fault = grant.fault_in_name().or_else(|| grant.fault_in_limits(now));
        fault.map_or(Ok(grant), |fault| Code::InvalidRequest.refuse(fault))
    }

    /// Reads the role that someone with this address is to have. It takes what [`Self::staff_view`] gives, too.
    pub fn parse_for_staff(email: &str, mut body: Value, now: Instant) -> Result<Self, Problem> {
        let email = staff_address(email)?;
        let given = body.as_object_mut().and_then(|fields| fields.remove("email"));
        if given.is_some_and(|given| {
            staff_address(given.as_str().unwrap_or_default()).as_ref() != Ok(&email)
        }) {
            return Code::InvalidRequest.refuse("email: differs from the address in the URL");
        }
        body["name"] = email.into();
        let grant: Self = json::fields(body, Code::InvalidRequest)?;
        grant.fault_in_limits(now).map_or(Ok(grant), |fault| Code::InvalidRequest.refuse(fault))
    }

    /// Someone's role as the admin API shows it.
    pub fn staff_view(&self) -> Value {
        let mut view = json!(self);
        json_patch::merge(&mut view, &json!({ "name": null, "email": self.name }));
        view
    }

    fn fault_in_name(&self) -> Option<String> {
        let name = &self.name;
        let is_plain = (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count())
            && name.starts_with(char::is_alphanumeric)
            && !name.contains(char::is_control);
        Some(if !is_plain {
            format!(
                "name: must be one line of up to {MAX_NAME_CHARACTERS} characters, and start with a letter or a digit"
            )
        } else if [ADMIN_TOKEN, READ_TOKEN, ORIGIN]
            .iter()
            .any(|actor| actor.eq_ignore_ascii_case(name))
        {
            format!("name: {name} already means something in the audit log")
        } else {
            return None;
        })
    }

    fn fault_in_limits(&self, now: Instant) -> Option<String> {
        let Self { name: _, role, events, routes, expires_at } = self;
        Some(if events.is_some() && *role == Role::Admin {
            "events: an admin can make any token, so cannot be limited; use the role operator"
                .into()
        } else if events.as_ref().is_some_and(|ids| !(1..=MAX_EVENTS_EACH).contains(&ids.len())) {
            format!("events: must list 1 to {MAX_EVENTS_EACH} events, or be left out for all")
        } else if !routes.is_empty() && (events.is_none() || *role != Role::Operator) {
            "routes: only an operator who is limited to some events needs them".into()
        } else if routes.len() > MAX_ROUTES_EACH {
            format!("routes: may list {MAX_ROUTES_EACH} at most")
        } else if expires_at.is_some_and(|time| time.0 <= now) {
            "expiresAt: has passed already".into()
        } else {
            return None;
        })
    }
}

/// Returns an e-mail address as the list of staff has it. Identity providers differ in how they spell its capitals.
pub fn staff_address(text: &str) -> Result<String, Problem> {
    let email = text.trim().to_ascii_lowercase();
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || "<>,;*".contains(c);
    let has_both_parts = |(name, domain): (&str, &str)| {
        !name.is_empty() && !domain.is_empty() && !domain.contains('@')
    };
    if email.len() > MAX_EMAIL_BYTES
        || email.contains(is_odd)
        || !email.split_once('@').is_some_and(has_both_parts)
    {
        return Code::InvalidRequest.refuse("email: must be one address, like ana@example.com");
    }
    Ok(email)
}

impl Team {
    pub fn is_unused(&self) -> bool {
        self.version == Version::default()
    }

    /// Adds a token, and returns its text. Only a digest of that is kept.
    pub fn add(&mut self, grant: Grant, secret: Seed, version: Version) -> Result<String, Problem> {
        if self.tokens.keys().any(|name| name.to_lowercase() == grant.name.to_lowercase()) {
            return Code::NameTaken.refuse("name: another token has it; revoke that one first");
        }
        if self.tokens.len() >= MAX_TOKENS {
            let detail = format!("there are already {MAX_TOKENS} tokens; revoke some");
            return Code::LimitReached.refuse(detail);
        }
        let text = format!("{PREFIX}{}_{}", version.0, hex::encode(secret.0));
        let (digest, created_at) = (SecretDigest::new(&text), Timestamp(Instant(version.0)));
        self.tokens.insert(grant.name.clone(), NamedToken { grant, digest, created_at });
        self.version = version;
        Ok(text)
    }

    pub fn revoke(&mut self, name: &str, version: Version) -> Result<Grant, Problem> {
        let unknown = || Code::UnknownToken.because("there is no token with that name");
        let revoked = self.tokens.remove(name).ok_or_else(unknown)?;
        self.version = version;
        Ok(revoked.grant)
    }

    /// Gives the person with this address a role, or with `None` takes theirs away. Returns the one that they had.
    pub fn set_staff(
        &mut self,
        email: &str,
        grant: Option<Grant>,
        version: Version,
    ) -> Result<Option<Grant>, Problem> {
        let before = self.staff.remove(email);
        match grant {
            None if before.is_none() => {
                return Code::UnknownStaff.refuse("nobody with that address has a role");
            }
            Some(_) if self.staff.len() >= MAX_STAFF => {
                return Code::LimitReached
                    .refuse(format!("{MAX_STAFF} people have a role already; remove some"));
            }
            _ => self.staff.extend(grant.map(|grant| (email.into(), grant))),
        }
        self.version = version;
        Ok(before)
    }

    pub fn staff(&self) -> &BTreeMap<String, Grant> {
        &self.staff
    }

    /// If the text has the form of a named token, the version of the catalog that first had it.
    pub fn version_in(text: &str) -> Option<Version> {
        text.strip_prefix(PREFIX)?.split_once('_')?.0.parse().ok().map(Version)
    }

    pub fn grants(&self) -> impl Iterator<Item = &Grant> {
        self.tokens.values().map(|token| &token.grant).chain(self.staff.values())
    }

    pub fn grant_for(&self, text: &str) -> Option<&Grant> {
        let offered = SecretDigest::new(text);
        self.tokens.values().find(|token| token.digest.equals(&offered)).map(|token| &token.grant)
    }

    /// The tokens as the admin API lists them.
    pub fn view(&self) -> Value {
        let view = |token: &NamedToken| {
            let mut view = json!(token.grant);
            view["createdAt"] = json!(token.created_at);
            view
        };
        json!({ "tokens": self.tokens.values().map(view).collect::<Vec<_>>() })
    }
}
