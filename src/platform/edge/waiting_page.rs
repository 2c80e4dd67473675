//! Answers with the waiting page, or with the way to it.

use super::answer::Answer;
use super::assets::PAGES;
use super::exchange::Edge;
use super::forms;
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Code;
use crate::engine::base::urls::local_location;
use crate::engine::edge::arrival::{Arrival, FormFate};
use crate::engine::edge::page::{PageVisit, UnsentForm, WaitingPage};
use crate::platform::log;

/// Shows the waiting page. `wanted` is the path to which the visitor goes on.
pub async fn show(
    edge: &Edge,
    arrival: &Arrival<'_>,
    page: &WaitingPage,
    wanted: &str,
) -> Result<Answer, Failure> {
    let Arrival { request, event, .. } = *arrival;
    let held = if arrival.may_hold_form() { Box::pin(forms::to_hold(edge)).await } else { None };
    let form = match (held, arrival.detour(FormFate::LeftBehind)) {
        (Some(form), _) => Some(UnsentForm::Held(form)),
        (None, Some(full_load)) => return Ok(full_load.into()),
        (None, None) => UnsentForm::of_wait_page(request),
    };
    // The fault itself is for a preview to show, since it can quote anything that the page holds.
    let on_fault = || {
        let detail =
            format!("page.template of the event {} fails; preview it to see why", event.id);
        log::failed("rendering a template", &Code::Misconfigured.because(detail).into());
    };
    let visit = PageVisit::new(request, event, local_location(wanted)?, form);
    let rendered = PAGES.with(|it| it.render(page, event, &visit, on_fault))?;
    Ok(Answer::page(rendered)
        .status(page.status())
        .header("retry-after", page.retry_seconds().unwrap_or(60).to_string()))
}
