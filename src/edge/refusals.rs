//! Tells a client why they cannot go on: a person with a page, and a program with JSON.

use std::rc::Rc;

use serde_json::json;

use super::exchange::Edge;
use super::http::{Answer, Requester};
use super::pages::notice::NoticePage;
use crate::engine::base::{Failure, Problem};
use crate::engine::settings::Event;
use crate::host::log::{self, OrLog};

/// Logs a failure, counts it in the event's figures, and answers with it.
pub fn refuse(edge: &Edge, failure: impl Into<Failure>, event: Option<&Rc<Event>>) -> Answer {
    let problem = record_refusal(edge, failure, event);
    explain(edge, problem, event.map(Rc::as_ref))
}

/// Logs a failure and counts it in the event's figures. Returns what the client may be told of it.
pub fn record_refusal(
    edge: &Edge,
    failure: impl Into<Failure>,
    event: Option<&Rc<Event>>,
) -> Problem {
    let failure = failure.into();
    log::refused(edge.host(), &failure, event.map(|event| &event.id));
    if let Some(event) = event {
        edge.room(event).report(|reporter| reporter.note_refusal(failure.code(), edge.now()));
    }
    failure.to_problem()
}

/// Says what is wrong, in the form that the requester can use.
pub fn explain(edge: &Edge, problem: Problem, event: Option<&Event>) -> Answer {
    let as_json = match problem.code.wider() {
        Some(wider) => {
            let reason = json!({ "reason": problem.code });
            Answer::problem(wider.because(&problem.detail), reason, &mut edge.rng())
        }
        None => Answer::problem(problem.clone(), json!({}), &mut edge.rng()),
    };
    if !Requester::of(edge.request()).reads_pages() {
        return as_json;
    }
    let page = show_notice(edge, &NoticePage::Problem(problem), event);
    let Some(mut page) = page.or_log(edge.host(), "rendering a notice") else { return as_json };
    page.head.added.extend(as_json.head.added);
    page
}

pub fn show_notice(
    edge: &Edge,
    notice: &NoticePage,
    event: Option<&Event>,
) -> Result<Answer, Problem> {
    let page = notice.render(&edge.pages().theme, edge.request(), event, &mut edge.rng())?;
    Ok(Answer::from(page).status(notice.status()))
}
