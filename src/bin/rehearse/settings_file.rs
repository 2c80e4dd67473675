//! Reads an event's settings as the admin API would, and refuses those with no sale to play.

use std::fs;
use std::path::Path;

use anteroom::engine::base::json;
use anteroom::engine::settings::{Settings, State};

/// Some Windows editors begin a UTF-8 file with this.
const BYTE_ORDER_MARK: char = '\u{feff}';

pub fn read(path: &Path) -> Result<Settings, String> {
    let text = fs::read_to_string(path).map_err(|fault| format!("cannot be read: {fault}"))?;
    let settings = json::object(text.trim_start_matches(BYTE_ORDER_MARK))
        .and_then(|document| Settings::parse(&document))
        .map_err(|problem| problem.detail.replace("the body", "the file"))?;

    if settings.rate() == 0 {
        return Err("ratePerMinute: at 0 only `admit` lets anyone in, and a rehearsal has no \
                    origin to call it; give the rate at which yours would"
            .into());
    }
    if settings.state != State::Open {
        return Err("state: a rehearsal plays an open event; set \"open\" or leave it out".into());
    }
    Ok(settings)
}
