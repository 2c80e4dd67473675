//! The lines of an event's pages in one language: the built-in ones, with the operator's own on top.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::rc::Rc;

use icu_locale::Locale;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::language::{self, Languages, Sources};
use crate::engine::settings::{LanguageTag, PageSettings, Strings, Wording, counted_line};
use crate::host::{Files, Host, Intl, Numbers};

/// The built-in lines of one language, by key. Every language has the same keys, apart from plural forms.
type Lines = BTreeMap<String, String>;

/// The built-in languages, which `public/shared/languages.json` lists with English first.
pub struct Phrasebook {
    files: Files,
    intl: Intl,
    tags: Vec<String>,
    languages: Languages,
    /// Each is read when it is first needed, since most isolates see only a few languages.
    lines: Vec<OnceCell<Rc<Lines>>>,
}

impl Phrasebook {
    pub fn new(host: &dyn Host) -> Self {
        let files = host.files();
        let tags: Vec<String> = read(files, "languages.json");
        let lines = vec![OnceCell::new(); tags.len()];
        Self { files, intl: host.intl(), languages: Languages::new(&tags), tags, lines }
    }

    pub fn choose(&self, page: &PageSettings, accept_language: &str) -> Locale {
        self.languages.choose(page, accept_language)
    }

    /// Gathers what a page needs of the language that has been chosen for it.
    pub fn open(&self, page: &PageSettings, chosen: &Locale) -> Language {
        let sources = self.languages.sources(page, chosen);
        let built_in = self.lines_at(sources.built_in.unwrap_or(0)).unwrap_or_default();
        let tag = chosen.to_string();
        let numbers = (self.intl)(&tag);
        Language { tag, dir: language::direction(chosen), sources, built_in, numbers }
    }

    pub fn language_for(&self, page: &PageSettings, accept_language: &str) -> Language {
        self.open(page, &self.choose(page, accept_language))
    }

    fn lines_at(&self, place: usize) -> Option<Rc<Lines>> {
        let tag = self.tags.get(place)?;
        let load = || read(self.files, &format!("locales/{tag}.json"));
        Some(self.lines.get(place)?.get_or_init(load).clone())
    }
}

fn read<T: DeserializeOwned + Default>(files: Files, name: &str) -> T {
    files(name).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// The language of a page.
pub struct Language {
    pub tag: String,
    pub dir: &'static str,
    sources: Sources,
    /// These are the English lines if the language is not built in.
    built_in: Rc<Lines>,
    numbers: Box<dyn Numbers>,
}

impl Language {
    pub fn words<'a>(&'a self, page: &'a PageSettings) -> Words<'a> {
        Words { language: self, own: &page.strings }
    }
}

/// Where a line has been found, best first. The numbers are places in the lists of [`Sources`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Close(usize),
    EveryLanguage,
    BuiltIn,
    Distant(usize),
    English(usize),
    BuiltInEnglish,
}

#[derive(Clone, Copy)]
pub struct Words<'a> {
    language: &'a Language,
    own: &'a Strings,
}

impl<'a> Words<'a> {
    pub fn find(&self, key: &str) -> Option<&'a str> {
        let (source, text) = self.best(key)?;
        let Some((of_line, _)) = counted_line(key).and_then(|line| self.best(line)) else {
            return Some(text);
        };
        // An operator's `stock` also replaces the built-in `stock.one`. And an English form would be chosen by this
        // language's rules, in which `one` may mean 21.
        (source <= of_line && source < Source::English(0)).then_some(text)
    }

    /// Returns the line with this key, which is empty if there is none.
    pub fn get(&self, key: &str) -> &'a str {
        self.find(key).unwrap_or_default()
    }

    /// Returns a line, with each name replaced by its value.
    pub fn fill<const N: usize>(&self, key: &str, values: [(&str, impl ToString); N]) -> String {
        let fill = |text: String, (name, value): (_, _)| {
            text.replace::<&str>(name, &ToString::to_string(&value))
        };
        values.into_iter().fold(self.get(key).into(), fill)
    }

    /// Fills a line with numbers, in the plural form that the first of them takes.
    pub fn count<const N: usize>(&self, key: &str, counts: [(&str, u64); N]) -> String {
        let form = counts.first().map(|(_, count)| self.language.numbers.plural_form(*count));
        let plural =
            form.map(|form| format!("{key}.{form}")).filter(|key| self.find(key).is_some());
        let values = counts.map(|(name, count)| (name, self.number(count)));
        self.fill(plural.as_deref().unwrap_or(key), values)
    }

    pub fn number(&self, number: impl Into<u64>) -> String {
        self.language.numbers.format(number.into())
    }

    /// Prepares a name to go in a line. In one that runs right to left, the name keeps a direction of its own.
    pub fn name(&self, name: &str) -> String {
        if self.language.dir == "rtl" { format!("\u{2068}{name}\u{2069}") } else { name.into() }
    }

    fn best(&self, key: &str) -> Option<(Source, &'a str)> {
        let Language { sources, built_in, .. } = self.language;
        let own = self.own.get(key).and_then(|wording| match wording {
            Wording::Always(text) => Some((Source::EveryLanguage, text)),
            Wording::ByLanguage(texts) => {
                let first_of = |tags: &[LanguageTag], source: fn(usize) -> Source| {
                    let mut places = tags.iter().enumerate();
                    places.find_map(|(place, tag)| Some((source(place), texts.get(tag)?)))
                };
                first_of(&sources.close, Source::Close)
                    .or_else(|| first_of(&sources.distant, Source::Distant))
                    .or_else(|| first_of(&sources.english, Source::English))
            }
        });
        let source = sources.built_in.map_or(Source::BuiltInEnglish, |_| Source::BuiltIn);
        let found = own.into_iter().chain(built_in.get(key).map(|text| (source, text)));
        found.min_by_key(|(source, _)| *source).map(|(source, text)| (source, text.as_str()))
    }
}

/// Lets a template write `t["hint"]`.
impl Index<&str> for Words<'_> {
    type Output = str;

    fn index(&self, key: &str) -> &str {
        self.get(key)
    }
}

/// Writes every line of the language under its key, and nothing of any other language.
impl Serialize for Words<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys: BTreeSet<_> = self.language.built_in.keys().chain(self.own.keys()).collect();
        serializer.collect_map(keys.into_iter().filter_map(|key| Some((key, self.find(key)?))))
    }
}
