//! Which language a visitor reads, and whose lines may stand in for one that it lacks.
//!
//! The rules are CLDR's, from ICU4X. They know that `es-MX` falls back to `es-419` and then to `es`, and that `zh-HK`
//! falls back to `zh-Hant` but never to `zh-Hans`.

use icu_locale::fallback::LocaleFallbacker;
use icu_locale::{
    DataLocale, Locale, LocaleCanonicalizer, LocaleDirectionality, LocaleExpander, locale,
};

use crate::engine::settings::{LanguageTag, PageSettings};

/// For a visitor who reads none of the page's languages, and for a line that has not been translated.
const LAST_RESORT: Locale = locale!("en");

/// No browser asks for more languages than this, and the rest of a longer list is ignored.
const MAX_WANTED: usize = 32;

/// A language, and then each broader one that it falls back to.
struct Lineage(Vec<DataLocale>);

impl Lineage {
    fn of(locale: &Locale) -> Self {
        // This replaces retired codes, such as `iw` for `he`.
        let mut locale = locale.clone();
        LocaleCanonicalizer::new_common().canonicalize(&mut locale);
        let fallbacker = LocaleFallbacker::new().for_config(Default::default());
        let mut steps = fallbacker.fallback_for((&locale.id).into());
        let mut lineage = Vec::new();
        while !steps.get().is_unknown() {
            lineage.push(*steps.get());
            steps.step();
        }
        Self(lineage)
    }

    /// Adds the usual region of a language that was asked for without one, so that `de` also finds lines for `de-DE`.
    fn and_usual_region(&self, locale: &Locale) -> impl Iterator<Item = DataLocale> {
        let mut usual = locale.clone();
        LocaleExpander::new_common().maximize(&mut usual.id);
        self.0.iter().copied().chain(Self::of(&usual).0.first().copied())
    }

    fn starts_at(&self, step: DataLocale) -> bool {
        self.0.first() == Some(&step)
    }

    /// Whether the two differ only in ways that a reader gets past, such as the region.
    fn is_akin_to(&self, other: &Self) -> bool {
        self.0.last().is_some_and(|root| other.0.last() == Some(root))
    }
}

/// A language that there are lines for. `name` is what they are found under.
struct Offer<Name> {
    name: Name,
    locale: Locale,
    lineage: Lineage,
}

impl<Name> Offer<Name> {
    fn new(name: Name, locale: Locale) -> Self {
        Self { name, lineage: Lineage::of(&locale), locale }
    }
}

/// The built-in languages, each with its place in the list of their tags.
pub struct Languages(Vec<Offer<usize>>);

/// Where the lines of one language come from, in the order in which they are tried.
pub struct Sources {
    /// The operator's lines for this language and the broader ones, closest first.
    pub close: Vec<LanguageTag>,
    /// The place of the built-in language that is akin to it, if there is one.
    pub built_in: Option<usize>,
    /// The operator's lines for other regions.
    pub distant: Vec<LanguageTag>,
    pub english: Vec<LanguageTag>,
}

impl Languages {
    pub fn new(tags: &[String]) -> Self {
        let offer = |(place, tag): (_, &String)| Some(Offer::new(place, tag.parse().ok()?));
        Self(tags.iter().enumerate().filter_map(offer).collect())
    }

    /// Returns the language that the operator has set, or else the visitor's favourite among the page's.
    pub fn choose(&self, page: &PageSettings, accept_language: &str) -> Locale {
        if let Some(fixed) = page.lang.as_ref().and_then(LanguageTag::locale) {
            return fixed;
        }
        let own = own_languages(page);
        let best_for = |wanted: Locale| {
            let lineage = Lineage::of(&wanted);
            let starting_at = |step| own.iter().find(|offer| offer.lineage.starts_at(step));
            let close = lineage.and_usual_region(&wanted).find_map(starting_at);
            (close.map(|offer| &offer.locale))
                .or_else(|| akin(&self.0, &lineage).next().map(|offer| &offer.locale))
                .or_else(|| akin(&own, &lineage).next().map(|offer| &offer.locale))
        };
        let best = by_preference(accept_language).chain([LAST_RESORT]).find_map(best_for);
        best.cloned().unwrap_or(LAST_RESORT)
    }

    /// `language` is one that [`Self::choose`] has returned.
    pub fn sources(&self, page: &PageSettings, language: &Locale) -> Sources {
        let own = own_languages(page);
        let lineage = Lineage::of(language);
        let english = Lineage::of(&LAST_RESORT);
        // A language that was chosen for a visitor has taken their region into account. `pt` may stand for `pt-PT`.
        let steps = match page.lang {
            Some(_) => lineage.and_usual_region(language).collect(),
            None => lineage.0.clone(),
        };
        let starting_at = |step| own.iter().filter(move |offer| offer.lineage.starts_at(step));
        let name = |offer: &Offer<&LanguageTag>| offer.name.clone();
        Sources {
            close: steps.into_iter().flat_map(starting_at).map(name).collect(),
            built_in: akin(&self.0, &lineage).next().map(|offer| offer.name),
            distant: akin(&own, &lineage).map(name).collect(),
            english: akin(&own, &english).map(name).collect(),
        }
    }
}

/// Returns the value for HTML's attribute `dir`.
pub fn direction(language: &Locale) -> &'static str {
    if LocaleDirectionality::new_extended().is_right_to_left(&language.id) { "rtl" } else { "ltr" }
}

fn own_languages(page: &PageSettings) -> Vec<Offer<&LanguageTag>> {
    let tags = page.strings.languages().iter();
    tags.filter_map(|tag| Some(Offer::new(tag, tag.locale()?))).collect()
}

fn akin<'a, Name>(
    offers: &'a [Offer<Name>],
    lineage: &Lineage,
) -> impl Iterator<Item = &'a Offer<Name>> {
    offers.iter().filter(|offer| offer.lineage.is_akin_to(lineage))
}

/// Reads `Accept-Language`, best first. An entry with a zero or invalid weight is ignored.
fn by_preference(accept_language: &str) -> impl Iterator<Item = Locale> {
    let weighed = accept_language.split(',').take(MAX_WANTED).filter_map(|entry| {
        let (tag, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
        let weight: f32 =
            weight.trim().strip_prefix(['q', 'Q'])?.strip_prefix('=')?.parse().ok()?;
        (weight > 0.0 && weight <= 1.0).then_some((weight, tag.trim()))
    });
    let mut wanted: Vec<_> = weighed.collect();
    wanted.sort_by(|(first, _), (second, _)| second.total_cmp(first));
    // A page's own `lang` is often written as `pt_BR`.
    wanted.into_iter().filter_map(|(_, tag)| tag.replace('_', "-").parse().ok())
}
