//! The query parameters that a pattern requires, and the ways in which an origin might read a request's.
//!
//! Servers disagree about case, `;`, names like `id[]`, and which of two values counts. Many take
//! `07` and `7abc` for the number 7, and many mix the parameters of a form's body with those of its URL.

use std::collections::BTreeSet;

use super::spelling::{decode, fold};
use crate::engine::base::urls::path_of;

/// Of a value's characters, this many are tried as a decimal number.
const LONGEST_NUMBER: usize = 64;

/// What a request sends besides its URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Posted<'a> {
    /// It is a `GET` or a `HEAD`.
    Nothing,
    /// A body with these parameters, written as a query.
    Parameters(&'a str),
    /// A body that was not read, and so may have any parameters.
    Unread,
}

/// How surely a request has a parameter, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Absent,
    /// Some origins would read the wanted value, and others a different one.
    AmongOthers,
    /// It is not spelled exactly, but some origins would read the wanted value and none would read a different one.
    Misspelt,
    Exact,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequiredParameter {
    name: String,
    /// `None` allows any value.
    value: Option<String>,
    /// Whether anything may follow the value.
    is_prefix: bool,
    loose_name: String,
    loose_value: Option<String>,
    /// The [`spellings`] of its value. Every route is compared with many others, so they are worked out once.
    spellings: Option<Box<[String]>>,
}

/// A request's query.
#[derive(Debug)]
pub struct Query {
    /// The names and values, as a standard parser reads them.
    pairs: Vec<(String, String)>,
    /// Each parameter's normalised name, with every value that an origin might read from it.
    readings: Vec<(String, Vec<String>)>,
}

impl RequiredParameter {
    /// Reads `id=7`, `path=/shop/*` for a prefix, or `id` or `id=*` for any value.
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        let (name, value) = text.split_once('=').unwrap_or((text, "*"));
        let value = Some(value).filter(|value| *value != "*");
        let prefix = value.and_then(|value| value.strip_suffix('*'));
        let (value, is_prefix) = (prefix.or(value), prefix.is_some());
        if name.is_empty()
            || text.contains(';')
            || [name, value.unwrap_or("")].concat().contains('*')
        {
            return Err(
                "needs a query like ?id=7, ?id=* or ?path=/shop/*, with no ; and no other *",
            );
        }
        let (name, value) = (decode_form(name), value.map(decode_form));
        let number = value.as_deref().and_then(|value| as_number(value.trim()));
        let loose_value = number.filter(|_| !is_prefix).or(value.as_deref().map(loose));
        let spellings = value.as_deref().map(|value| spellings(value).into());
        Ok(Self { loose_name: loose_name(&name), loose_value, spellings, name, value, is_prefix })
    }

    /// The one value that it asks for, if it does.
    pub fn loose_value(&self) -> Option<&str> {
        self.loose_value.as_deref().filter(|_| !self.is_prefix)
    }

    /// Whether a value is the wanted one, exactly as it is written.
    fn takes(&self, value: &str) -> bool {
        self.value.iter().all(|wanted| self.is_met(wanted, value))
    }

    /// Whether one of a value's [`spellings`] is the wanted one.
    fn may_take(&self, spellings: &[String]) -> bool {
        self.loose_value
            .iter()
            .all(|wanted| spellings.iter().any(|value| self.is_met(wanted, value)))
    }

    fn is_met(&self, wanted: &str, value: &str) -> bool {
        value.strip_prefix(wanted).is_some_and(|rest| self.is_prefix || rest.is_empty())
    }

    /// Whether every request with the parameter that `other` asks for has this one too.
    pub(super) fn allows(&self, other: &Self) -> bool {
        let takes_all = |value: &String| self.takes(value) && (self.is_prefix || !other.is_prefix);
        self.name == other.name
            && (self.value.is_none() || other.value.as_ref().is_some_and(takes_all))
    }

    /// Whether the two ask for different values of one parameter.
    pub(super) fn excludes(&self, other: &Self) -> bool {
        let may_be = |a: &Self, b: &Self| a.spellings.iter().all(|value| b.may_take(value));
        self.loose_name == other.loose_name && !may_be(self, other) && !may_be(other, self)
    }
}

impl Query {
    pub(super) fn of(path_and_query: &str, body: &str) -> Self {
        let query = path_and_query.split_once('?').map_or("", |(_, query)| query);
        // A rewrite can make a query of an escaped `?` in the path.
        let path = decode(path_of(path_and_query));
        let in_url = || query.split(['&', ';']);
        // A form often repeats the parameters of its URL.
        let known: BTreeSet<_> = in_url().filter(|_| !body.is_empty()).collect();
        let in_body =
            body.split(['&', ';']).filter(|part| !part.is_empty() && !known.contains(part));
        let parts = in_url().chain(path.split(['?', '&']).skip(1)).chain(in_body);
        let read = |part: &str| {
            let (name, value) = part.split_once('=').unwrap_or((part, ""));
            (loose_name(&decode_form(name)), spellings(&decode_form(value)))
        };
        Self {
            pairs: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            readings: parts.map(read).collect(),
        }
    }

    /// Every spelling of every value.
    pub fn loose_values(&self) -> impl Iterator<Item = &str> {
        self.readings.iter().flat_map(|(_, spellings)| spellings).map(String::as_str)
    }

    pub(super) fn has(&self, required: &RequiredParameter) -> Certainty {
        let RequiredParameter { name, loose_name, loose_value, is_prefix, .. } = required;
        let namesakes = || self.readings.iter().filter(|(read, _)| read == loose_name);
        let fits = |(_, spellings): &(_, Vec<_>)| required.may_take(spellings);
        // A prefix is often a path's, and some origins would let `..` climb out of it.
        let climbs = |value: &str| *is_prefix && decode(value).contains("..");
        let is_exact = |pair: &(String, String)| {
            pair.0 == *name && required.takes(&pair.1) && !climbs(&pair.1)
        };
        let is_one_value = |reading: &(_, Vec<_>)| {
            fits(reading) && (loose_value.is_none() || reading.1.len() <= 2)
        };
        if !namesakes().any(fits) {
            Certainty::Absent
        } else if namesakes().count() == 1 && self.pairs.iter().any(is_exact) {
            Certainty::Exact
        } else if namesakes().all(is_one_value) {
            Certainty::Misspelt
        } else {
            Certainty::AmongOthers
        }
    }
}

fn decode_form(text: &str) -> String {
    decode(&text.replace('+', " "))
}

fn loose(text: &str) -> String {
    fold(text.split(['\0', '#']).next().unwrap_or_default().trim())
}

/// Normalises a name as PHP does: drops an index in brackets, and turns `[`, `.` and a space into an underscore.
fn loose_name(name: &str) -> String {
    let indexed = name.split_once('[').filter(|(_, rest)| rest.contains(']'));
    loose(indexed.map_or(name, |(name, _)| name)).replace(['.', ' ', '['], "_")
}

/// The numbers that the value might be taken for, and then the value as text.
fn spellings(value: &str) -> Vec<String> {
    let text = loose(value);
    let unsigned = text.trim_start_matches('+');
    let start =
        |allowed: fn(char) -> bool| unsigned.split(|c| !allowed(c)).next().unwrap_or_default();
    let decimal = start(|c| c.is_ascii_digit() || ".e+-".contains(c));
    let longest_decimal = (1..=decimal.len().min(LONGEST_NUMBER))
        .rev()
        .find_map(|end| decimal[..end].parse::<f64>().ok());
    let in_base = |(prefix, base)| u128::from_str_radix(unsigned.strip_prefix(prefix)?, base).ok();
    let mut all: Vec<_> = [
        as_number(start(|c| c.is_ascii_digit())),
        // A larger float may have been rounded, and the leading digits above already cover it.
        longest_decimal
            .filter(|number| *number < 1e15)
            .and_then(|number| as_number(&number.trunc().to_string())),
        [("0x", 16), ("0o", 8), ("0b", 2)]
            .into_iter()
            .find_map(in_base)
            .map(|number| number.to_string()),
    ]
    .into_iter()
    .flatten()
    .collect();
    all.dedup();
    all.push(text);
    all
}

fn as_number(text: &str) -> Option<String> {
    text.parse::<u128>().ok().map(|number| number.to_string())
}
