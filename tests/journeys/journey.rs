//! One sale from start to end, and what its actors and checkers share.
//!
//! It has three parts. In the rush, everyone does what they like. Then the operator undoes all that can be undone, and
//! nobody touches their browser. At last each shopper follows what their page offers, and has to get in.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt::Display;

use anteroom::engine::base::{Instant, Millis, SECOND};
use fastrand::Rng;
use futures_util::future::{join, join_all};

use crate::checkers::Promise;
use crate::host::{START, Site};
use crate::operator::{self, Causes};
use crate::sale::Sale;
use crate::shop::Shop;
use crate::shopper::Shopper;

pub const RUSH_ENDS: Instant = Instant(START.0 + 150 * SECOND);

/// Long enough for the slowest page to have asked again twice.
pub const CALM_ENDS: Instant = Instant(RUSH_ENDS.0 + 90 * SECOND);

/// How much of a story a failure prints.
const LINES_TOLD: usize = 30;

/// A rule that is broken on purpose, to show that a checker notices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sabotage {
    ReleasesAreLost,
    ConfirmationIsForgotten,
    DeskSaysQueued,
    PagesBlameTheStock,
    PagesNeverAskAgain,
    PagesDropForms,
}

pub struct Journey {
    seed: u64,
    pub sabotage: Option<Sabotage>,
    pub site: Site,
    pub sale: Sale,
    pub shop: Shop,
    /// What the operator has done, and when.
    pub causes: Causes,
    rng: RefCell<Rng>,
    /// Each line, and the shopper whom it is about. The operator's are about everyone.
    story: RefCell<Vec<(Option<usize>, String)>>,
    pub shown: RefCell<BTreeSet<String>>,
    first_fault: Cell<Option<Fault>>,
}

pub struct Fault {
    pub promise: Promise,
    pub report: String,
}

pub struct Played {
    pub fault: Option<Fault>,
    pub story: Vec<(Option<usize>, String)>,
    /// The kinds of page that anyone saw.
    pub shown: BTreeSet<String>,
}

pub fn play(seed: u64, sabotage: Option<Sabotage>) -> Played {
    let mut rng = Rng::with_seed(seed);
    let sale = Sale::draw(&mut rng);
    let site = sale.set_up(rng.fork());
    let journey = &Journey {
        seed,
        sabotage,
        shop: Shop::open(&site, &sale, sabotage, rng.fork()),
        site,
        sale,
        causes: Causes::default(),
        rng: rng.into(),
        story: RefCell::default(),
        shown: RefCell::default(),
        first_fault: Cell::default(),
    };
    let shoppers = (0..journey.sale.shoppers).map(|id| Shopper::new(journey, id).live());
    journey.site.run(join(operator::interfere(journey), join_all(shoppers)));
    Played {
        fault: journey.first_fault.take(),
        story: journey.story.take(),
        shown: journey.shown.take(),
    }
}

impl Journey {
    pub fn now(&self) -> Instant {
        self.site.now()
    }

    pub async fn sleep(&self, duration: Millis) {
        self.site.world().clock.sleep(duration).await;
    }

    pub fn rng(&self) -> Rng {
        self.rng.borrow_mut().fork()
    }

    pub fn tell(&self, shopper: Option<usize>, what: impl Display) {
        let seconds = (self.now() - START) as f64 / SECOND as f64;
        let who = shopper.map_or("the operator".into(), |id| format!("shopper {id}"));
        self.story.borrow_mut().push((shopper, format!("{seconds:7.2} s  {who} {what}")));
    }

    /// Notes that a promise to a shopper is broken. Only the first fault is reported, since later ones may follow from it.
    pub fn fail(&self, promise: Promise, shopper: usize, what: impl Display) {
        let fault = self.first_fault.take().unwrap_or_else(|| {
            let story = self.story.borrow();
            let theirs = story.iter().filter(|(about, _)| about.is_none_or(|id| id == shopper));
            let lines = Vec::from_iter(theirs.map(|(_, line)| line.as_str()));
            let last = lines[lines.len().saturating_sub(LINES_TOLD)..].join("\n");
            let Self { seed, sale, .. } = self;
            Fault { promise, report: format!("seed {seed}: {promise:?}: {what}\n{sale:?}\n{last}") }
        });
        self.first_fault.set(Some(fault));
    }
}
