//! Plays a simulated crowd against the settings of an event or a pool, and reports what the sale would come to.

mod bill;
mod options;
mod plot;
mod progress;
mod report;
mod sale;
mod settings_file;
mod warnings;
mod words;

use std::io::{self, Write};
use std::process::ExitCode;

use anteroom::engine::protocol::relays_for;
use anteroom::sim::{Measures, Violation};
use clap::Parser;

use self::options::Options;
use self::progress::Progress;
use self::sale::Sale;

/// With the system's allocator, a fifth of a rehearsal goes on allocating its messages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A sale that has been played.
struct Rehearsal {
    options: Options,
    sale: Sale,
    /// Those of each event, and of all together.
    events: Vec<Measures>,
    measures: Measures,
    violation: Option<Violation>,
    /// If it has an origin: the same sale with pacing if it has none, or else without.
    other_way: Option<Measures>,
}

impl Rehearsal {
    fn play(options: Options, sale: Sale) -> Self {
        let play = |sale: &Sale| {
            let mut progress = Progress::start(options.visitors);
            sale.play(|so_far| progress.show(so_far))
        };
        let (events, violation) = play(&sale);
        let other_way =
            options.capacity.map(|_| Measures::together(&play(&sale.the_other_way()).0));
        Self { options, sale, measures: Measures::together(&events), events, violation, other_way }
    }

    /// The sale without pacing, and with it.
    fn both_ways(&self) -> Option<[&Measures; 2]> {
        let (own, other) = (&self.measures, self.other_way.as_ref()?);
        Some(if self.sale.is_paced() { [other, own] } else { [own, other] })
    }

    /// How many relays the event with the busiest one has.
    fn relays(&self) -> u32 {
        let events = self.sale.events().iter().zip(&self.events);
        let busiest =
            events.max_by_key(|(_, measures)| measures.peak(|second| second.busiest_relay));
        busiest.map_or(1, |(event, _)| relays_for(event.settings.expected_crowd))
    }

    /// Whether the time limit came before the last visitor had been dealt with.
    fn was_cut_short(&self) -> bool {
        let stats = self.measures.stats;
        stats.waiting > 0 || stats.joined < self.options.visitors
    }
}

fn main() -> ExitCode {
    match rehearse(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => {
            eprintln!("error: {fault}");
            ExitCode::FAILURE
        }
    }
}

fn rehearse(options: Options) -> Result<(), String> {
    let path = options.plot.clone();
    let no_plot = |fault: String| format!("cannot write the plot to {}: {fault}", path.display());

    let sale = match &options.pool {
        Some(path) => options.tour(path)?,
        None => options.event()?,
    };
    // Before the sale, so that a bad path does not waste a long run.
    let mut file = plot::create(&path).map_err(|fault| no_plot(fault.to_string()))?;

    let rehearsal = Rehearsal::play(options, sale);
    let svg = plot::draw(&rehearsal).map_err(|fault| no_plot(fault.to_string()))?;
    file.write_all(svg.as_bytes()).map_err(|fault| no_plot(fault.to_string()))?;
    report::write(&mut io::stdout(), &rehearsal)
        .map_err(|fault| format!("cannot print the report: {fault}"))
}
