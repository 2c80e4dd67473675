//! Has Askama, which compiles the built-in templates, treat values as MiniJinja does. An operator's copy of the waiting
//! page then gives the same HTML as the original.

use std::convert::Infallible;
use std::fmt::{self, Display, Write};

use askama::filters::{DefaultFilterable, Escaper};
use askama::{PrimitiveType, Template};
use serde::Serialize;

use crate::engine::base::{Code, Problem};

/// Room for a waiting page in any language, so that it is not copied as it grows.
const PAGE_BYTES: usize = 40 << 10;

pub fn render(template: &impl Template) -> Result<String, Problem> {
    let mut html = String::with_capacity(PAGE_BYTES);
    match template.render_into(&mut html) {
        Ok(()) => Ok(html),
        Err(error) => Code::Misconfigured.refuse(format!("the built-in page: {error}")),
    }
}

/// Escapes every value that a template prints, unless it is marked as safe.
#[derive(Clone, Copy)]
pub struct Escape;

impl Escaper for Escape {
    fn write_escaped_str<W: Write>(&self, mut html: W, text: &str) -> fmt::Result {
        write!(html, "{}", v_htmlescape::escape_fmt(text))
    }
}

/// A variable that may be none. A template can test it, print it and compare it without unwrapping it.
#[derive(Serialize)]
pub struct Optional<T>(Option<T>);

impl<T> From<Option<T>> for Optional<T> {
    fn from(value: Option<T>) -> Self {
        Self(value)
    }
}

/// For `{% if title %}`, which is false for none, for empty text and for zero.
impl<T: Default + PartialEq> PrimitiveType for Optional<T> {
    type Value = bool;

    fn get(&self) -> bool {
        self.0.as_ref().is_some_and(|value| *value != T::default())
    }
}

/// For `{{ title }}`.
impl<T: Display> Display for Optional<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |value| value.fmt(formatter))
    }
}

/// For `{{ title | default("", true) }}`.
impl<T> DefaultFilterable for Optional<T> {
    type Filtered<'a>
        = &'a T
    where
        Self: 'a;
    type Error = Infallible;

    fn as_filtered(&self) -> Result<Option<&T>, Infallible> {
        Ok(self.0.as_ref())
    }
}

/// For `{% if form == "back" %}`.
impl<T: AsRef<str>> PartialEq<&str> for Optional<T> {
    fn eq(&self, text: &&str) -> bool {
        self.0.as_ref().is_some_and(|value| value.as_ref() == *text)
    }
}
