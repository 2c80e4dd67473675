//! A page that is rendered once, with blanks that are filled in for each visitor. Running the template
//! takes ten times as long as all the rest of a join.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::Write;
use std::rc::Rc;

use minijinja::{HtmlEscape, Value};

use super::policy::Policy;
use crate::engine::base::Problem;

/// Goes on both sides of a blank's index. No text of a user's can hold it, since that is escaped.
const MARK: &str = "<?>";
/// A crowd sees a few looks in each language, and a stencil takes about 25 kB.
const KEPT: usize = 64;

pub const BLANKS: usize = 15;

/// The names and values of a template's variables that differ between visitors.
pub type Blanks = [(&'static str, Value); BLANKS];

pub struct Stencil {
    /// Each piece of markup, and the index of the blank that follows it.
    pieces: Vec<(String, Option<usize>)>,
    pub policy: Policy,
}

impl Stencil {
    /// What the template is given in place of `blanks`. Those that are none stay so.
    pub fn marks(blanks: &Blanks) -> Value {
        let mark = |index| Value::from_safe_string(format!("{MARK}{index}{MARK}"));
        let marks = blanks.iter().enumerate().map(|(index, (name, value))| {
            (*name, if value.is_none() { value.clone() } else { mark(index) })
        });
        Value::from_pairs(marks)
    }

    /// `html` was rendered with [`Self::marks`].
    pub fn new(html: &str, policy: Policy) -> Self {
        let parts: Vec<_> = html.split(MARK).collect();
        let piece =
            |pair: &[&str]| (pair[0].into(), pair.get(1).and_then(|index| index.parse().ok()));
        Self { pieces: parts.chunks(2).map(piece).collect(), policy }
    }

    pub fn fill(&self, blanks: &Blanks) -> String {
        let markup: usize = self.pieces.iter().map(|(markup, _)| markup.len()).sum();
        let mut html = String::with_capacity(markup + markup / 8);
        for (markup, blank) in &self.pieces {
            html += markup;
            if let Some((_, value)) = blank.and_then(|index| blanks.get(index)) {
                let _ = match value.as_str() {
                    Some(text) => write!(html, "{}", HtmlEscape(text)),
                    None => write!(html, "{value}"),
                };
            }
        }
        html
    }
}

/// The latest stencils, each under a key that says all that went into it.
pub struct Stencils<K>(RefCell<VecDeque<(K, Rc<Stencil>)>>);

impl<K: PartialEq> Stencils<K> {
    pub fn none() -> Self {
        Self(RefCell::default())
    }

    pub fn get_or_make(
        &self,
        key: K,
        make: impl FnOnce() -> Result<Stencil, Problem>,
    ) -> Result<Rc<Stencil>, Problem> {
        let mut kept = self.0.borrow_mut();
        if let Some((_, stencil)) = kept.iter().find(|(index, _)| *index == key) {
            return Ok(stencil.clone());
        }
        let stencil = Rc::new(make()?);
        kept.truncate(KEPT - 1);
        kept.push_front((key, stencil.clone()));
        Ok(stencil)
    }
}
