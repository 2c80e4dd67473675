//! Plays a simulated crowd against an event's settings, and reports what the sale would come to.

mod bill;
mod options;
mod plot;
mod progress;
mod report;
mod settings_file;
mod warnings;
mod words;

use std::io::{self, Write};
use std::process::ExitCode;

use anteroom::engine::protocol::relays_for;
use anteroom::engine::settings::Pacing;
use anteroom::sim::{self, Measures, Scenario, Violation};
use clap::Parser;

use self::options::Options;
use self::progress::Progress;

/// With the system's allocator, a fifth of a rehearsal goes on allocating its messages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A sale that has been played.
struct Rehearsal {
    options: Options,
    scenario: Scenario,
    measures: Measures,
    violation: Option<Violation>,
    /// If it has an origin: the same sale with pacing if it has none, or else without.
    other_way: Option<Measures>,
}

impl Rehearsal {
    fn play(options: Options, scenario: Scenario) -> Self {
        let mut progress = Progress::start(options.visitors);
        let (measures, violation) = sim::play_through(&scenario, |so_far| progress.show(so_far));
        let other_way = scenario.origin.map(|_| {
            let mut other = scenario.clone();
            other.settings.pacing = other.settings.pacing.xor(Some(Pacing::default()));
            let mut progress = Progress::start(options.visitors);
            sim::play_through(&other, |so_far| progress.show(so_far)).0
        });
        Self { options, scenario, measures, violation, other_way }
    }

    /// The sale without pacing, and with it.
    fn both_ways(&self) -> Option<[&Measures; 2]> {
        let (own, other) = (&self.measures, self.other_way.as_ref()?);
        Some(if self.scenario.settings.pacing.is_some() { [other, own] } else { [own, other] })
    }

    fn relays(&self) -> u32 {
        relays_for(self.scenario.settings.expected_crowd)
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

    let settings = settings_file::read(&options.settings)
        .map_err(|fault| format!("{}: {fault}", options.settings.display()))?;
    // Before the sale, so that a bad path does not waste a long run.
    let mut file = plot::create(&path).map_err(|fault| no_plot(fault.to_string()))?;

    let scenario = options.scenario(settings);
    let rehearsal = Rehearsal::play(options, scenario);
    let svg = plot::draw(&rehearsal).map_err(|fault| no_plot(fault.to_string()))?;
    file.write_all(svg.as_bytes()).map_err(|fault| no_plot(fault.to_string()))?;
    report::write(&mut io::stdout(), &rehearsal)
        .map_err(|fault| format!("cannot print the report: {fault}"))
}
