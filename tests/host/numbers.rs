//! ICU4X, in place of the runtime's `Intl`. Both take their rules from CLDR.

use icu_decimal::DecimalFormatter;
use icu_locale::Locale;
use icu_plurals::PluralRules;

use anteroom::host::Numbers;

pub struct Cldr(pub Locale);

impl Numbers for Cldr {
    fn format(&self, number: u64) -> String {
        let formatter = DecimalFormatter::try_new((&self.0).into(), Default::default()).unwrap();
        formatter.format(&number.into()).to_string()
    }

    fn plural_form(&self, count: u64) -> String {
        let rules = PluralRules::try_new_cardinal((&self.0).into()).unwrap();
        format!("{:?}", rules.category_for(count)).to_lowercase()
    }
}
