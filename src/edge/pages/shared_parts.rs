//! The parts that all of an event's waiting pages in one language have in common. They are kept, because making them
//! takes longer than all the rest of a join.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use icu_locale::Locale;

use super::policy::Policy;
use super::theme::{self, Theme};
use super::words::Language;
use crate::engine::base::json::to_json;
use crate::engine::base::{EventId, Version};
use crate::engine::settings::Event;

/// An isolate keeps this much, and drops the oldest parts to make room. The built-in strings take about 20 kB, and an
/// event's own can take over 1 MB.
pub const MAX_KEPT_BYTES: usize = 2 << 20;

pub struct SharedParts {
    pub(super) language: Language,
    /// Every string as JSON, escaped to go in an attribute.
    pub(super) escaped_strings: String,
    pub(super) theme_css: Option<String>,
    /// The policy of the built-in page, before its scripts are added.
    pub(super) policy: Policy,
}

impl SharedParts {
    pub fn new(theme: &Theme, event: &Event, language: Language) -> Self {
        let page = &event.settings.page;
        let strings = to_json(&language.words(page));
        let mut escaped_strings = v_htmlescape::escape_fmt(&strings).to_string();
        escaped_strings.shrink_to_fit();
        let mut policy = Policy::built_in(page);
        policy.allow_inline_styles(&theme.styles);
        Self { language, escaped_strings, theme_css: theme::css(page), policy }
    }

    /// The memory that it takes. All but the strings are too small to count.
    fn bytes(&self) -> usize {
        self.escaped_strings.capacity()
    }
}

/// The latest parts, newest first.
#[derive(Default)]
pub struct KeptParts(RefCell<VecDeque<(Key, Rc<SharedParts>)>>);

type Key = (Version, Locale, EventId);

impl KeptParts {
    pub fn get_or_make(
        &self,
        theme: &Theme,
        event: &Event,
        accept_language: &str,
    ) -> Rc<SharedParts> {
        let page = &event.settings.page;
        let chosen = theme.phrasebook.choose(page, accept_language);
        let key = (event.version, chosen.clone(), event.id.clone());
        if let Some((_, parts)) = self.0.borrow().iter().find(|(known, _)| *known == key) {
            return parts.clone();
        }
        let parts = Rc::new(SharedParts::new(theme, event, theme.phrasebook.open(page, &chosen)));
        self.0.borrow_mut().push_front((key, parts.clone()));
        while self.bytes() > MAX_KEPT_BYTES {
            self.0.borrow_mut().pop_back();
        }
        parts
    }

    pub fn bytes(&self) -> usize {
        self.0.borrow().iter().map(|(_, parts)| parts.bytes()).sum()
    }
}
