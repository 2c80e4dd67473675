//! What `anteroom rehearse` does: plays a simulated crowd against the settings of an event or a pool, and reports what the
//! sale would come to.
//!
//! It does no I/O. The command (`cli/rehearse/`) reads the files, passes a [`Request`] to this code as Wasm, and prints the
//! [`Outcome`].

mod bill;
mod figures;
mod month;
mod options;
mod page_loads;
mod played;
mod plot;
mod progress;
mod report;
mod sale;
mod settings_file;
mod warnings;
#[cfg(target_arch = "wasm32")]
mod wasm;
mod words;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::figures::Figures;
use self::options::Options;
use self::played::Played;
pub use self::progress::Progress;
use self::sale::Sale;
use self::settings_file::Source;

#[derive(Deserialize)]
pub struct Request {
    /// An event's file. With a pool, the folder of its events' files.
    settings: Source,
    pool: Option<Source>,
    /// By their names in `cli/rehearse/options.json`, as yet unchecked.
    options: Map<String, Value>,
}

#[derive(Serialize)]
pub struct Outcome {
    pub figures: Figures,
    /// The same figures as text.
    pub report: String,
    /// An SVG document.
    pub plot: String,
}

/// Plays the sale, and calls `watch` at its start and after each simulated second. An error says what is wrong with the
/// request.
pub fn rehearse(request: Request, watch: impl FnMut(Progress)) -> Result<Outcome, String> {
    let options = Options::parse(request.options)?;
    let sale = match &request.pool {
        Some(pool) => Sale::of_pool(pool, &request.settings, &options)?,
        None => Sale::of_event(&request.settings, &options)?,
    };
    let played = Played::play(options, sale, watch);
    let figures = Figures::of(&played);
    let file = request.pool.unwrap_or(request.settings).path;
    let report = report::text(&file, &played, &figures);
    Ok(Outcome { figures, report, plot: plot::draw(&played) })
}
