//! The crowd that the operator asks for, and the assumptions behind the bill.

use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use crate::engine::base::{DAY, Millis, SECOND, grouped};
use crate::engine::settings::MAX_COUNT;
use crate::sim::ArrivalPattern;

/// Each option's default. The command makes its flags and its help from the same file.
const TABLE: &str = include_str!("../../cli/rehearse/options.json");

/// The simulator keeps figures for every second, and its running time grows with their number.
const LONGEST: Millis = 7 * DAY;

/// Several times as many as Cloudflare has.
const MAX_DATA_CENTRES: u64 = 2_000;

/// These are far beyond any real site, and keep the bill's sums from overflowing.
const MAX_ASSETS: u32 = 1_000;
const MAX_MONTHLY_PAGES: u64 = 100_000_000_000;
const MAX_STORED_GB: u32 = 100_000;

/// In each data centre. Cloudflare does not say, and the load hardly depends on it.
pub const ISOLATES: usize = 20;

/// `cli/rehearse/options.json` says what each means.
pub struct Options {
    pub demand: Vec<(String, u32)>,
    pub visitors: u32,
    pub arrival: ArrivalPattern,
    pub within: Millis,
    pub leave: f64,
    pub patience: Millis,
    pub stay: Millis,
    pub check_out: f64,
    pub capacity: Option<u32>,
    pub page_every: Millis,
    pub assets: f64,
    pub page_loads: bool,
    pub monthly_pages: u64,
    pub stored_gb: f64,
    pub data_centres: u32,
    pub until: Millis,
    pub seed: u64,
}

impl Options {
    pub fn parse(given: Map<String, Value>) -> Result<Self, String> {
        let given = Given::new(given)?;
        let up_to = |most: u64| move |text: &str| whole(text, 1..=most).map(|number| number as u32);
        Ok(Self {
            demand: given.optional("demand", weights)?.unwrap_or_default(),
            visitors: given.get("visitors", up_to(MAX_COUNT.into()))?,
            arrival: given.get("arrival", arrival)?,
            within: given.get("within", duration)?,
            leave: given.get("leave", share)?,
            patience: given.get("patience", duration)?,
            stay: given.get("stay", duration)?,
            check_out: given.get("checkOut", share)?,
            capacity: given.optional("capacity", up_to(u32::MAX.into()))?,
            page_every: given.get("pageEvery", duration)?,
            assets: given.get("assets", |text| amount(text, MAX_ASSETS))?,
            page_loads: given.get("pageLoads", yes_or_no)?,
            monthly_pages: given.get("monthlyPages", |text| whole(text, 0..=MAX_MONTHLY_PAGES))?,
            stored_gb: given.get("storedGb", |text| amount(text, MAX_STORED_GB))?,
            data_centres: given.get("dataCentres", up_to(MAX_DATA_CENTRES))?,
            until: given.get("until", duration)?,
            seed: given.get("seed", |text| whole(text, 0..=u64::MAX))?,
        })
    }
}

/// The values that were given, and the table with the defaults of the others.
struct Given {
    values: Map<String, Value>,
    table: Value,
}

impl Given {
    fn new(values: Map<String, Value>) -> Result<Self, String> {
        let table: Value = serde_json::from_str(TABLE).expect("a table of options");
        match values.keys().find(|name| table.get(name).is_none()) {
            Some(name) => Err(format!("{}: there is no such option", flag(name))),
            None => Ok(Self { values, table }),
        }
    }

    fn get<T>(&self, name: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<T, String> {
        Ok(self.optional(name, parse)?.expect("an option that has a default"))
    }

    fn optional<T>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        let given = self.values.get(name).filter(|value| !value.is_null());
        let Some(value) = given.or(self.table[name].get("default")) else { return Ok(None) };
        let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
        parse(text.trim()).map(Some).map_err(|rule| format!("{} {text}: {rule}", flag(name)))
    }
}

/// Spells `checkOut` as `--check-out`.
fn flag(name: &str) -> String {
    name.chars().fold("--".into(), |mut flag, letter| {
        flag.extend(letter.is_ascii_uppercase().then_some('-'));
        flag.push(letter.to_ascii_lowercase());
        flag
    })
}

fn whole(text: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let (least, most) = (grouped(*range.start()), grouped(*range.end()));
        format!("must be a whole number from {least} to {most}, in digits only")
    })
}

fn amount(text: &str, most: u32) -> Result<f64, String> {
    let amount = text.parse().ok().filter(|amount| (0.0..=f64::from(most)).contains(amount));
    amount.ok_or_else(|| format!("must be a number from 0 to {}", grouped(most)))
}

fn yes_or_no(text: &str) -> Result<bool, String> {
    match text {
        "yes" | "true" => Ok(true),
        "no" | "false" => Ok(false),
        _ => Err("must be yes or no".into()),
    }
}

fn arrival(text: &str) -> Result<ArrivalPattern, String> {
    match text {
        "even" => Ok(ArrivalPattern::Even),
        "rush" => Ok(ArrivalPattern::Rush),
        "peak" => Ok(ArrivalPattern::Peak),
        _ => Err("must be even, rush or peak".into()),
    }
}

fn weights(text: &str) -> Result<Vec<(String, u32)>, String> {
    let weight = |pair: &str| {
        let (id, weight) = pair.split_once('=')?;
        Some((id.trim().into(), weight.trim().parse().ok().filter(|weight| *weight > 0)?))
    };
    let weights: Option<_> = text.split(',').map(weight).collect();
    weights.ok_or("must give events' ids whole numbers from 1, such as london=5,paris=2".into())
}

fn duration(text: &str) -> Result<Millis, String> {
    humantime::parse_duration(text)
        .ok()
        .and_then(|duration| Millis::try_from(duration.as_millis()).ok())
        .filter(|duration| (SECOND..=LONGEST).contains(duration))
        .ok_or("must be a time from 1s to 7d, with its unit, such as 90s, 10m or 2h".into())
}

fn share(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.parse().ok().map(|number: f64| number / whole);
    let share = share.filter(|share| (0.0..=1.0).contains(share));
    share.ok_or("must be from 0% to 100%, or 0 to 1".into())
}
