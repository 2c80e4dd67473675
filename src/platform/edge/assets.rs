//! Serves the files of `public/`, which are built into the Worker.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::answer::Answer;
use super::incoming::Incoming;
use crate::engine::problem::{Code, Problem};

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../public/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "backoff.js",
    "challenge.js",
    "client.js",
    "drop.js",
    "forecast.js",
    "holder.js",
    "poller.js",
    "tabs.js",
    "transports.js",
    "view.js",
    "waiting.css",
    "waiting.js"
];

pub fn serve(name: &str, request: &Incoming) -> Result<Answer, Problem> {
    let found = FILES.iter().find(|(file, _)| *file == name);
    let (_, content) = found.ok_or_else(|| Code::NotFound.because("Anteroom has no such file"))?;
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    let etag = format!("\"{:x}\"", hasher.finish());

    let answer = if request.header("if-none-match").is_some_and(|known| known.contains(&etag)) {
        Answer::empty(304)
    } else if name.ends_with(".css") {
        Answer::text("text/css; charset=utf-8", (*content).into())
    } else {
        Answer::text("text/javascript; charset=utf-8", (*content).into())
    };
    Ok(answer.header("etag", etag).public(300))
}
