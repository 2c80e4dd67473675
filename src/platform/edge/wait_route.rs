//! The wait page, which plays the gate's part for a site that the Worker does not stand in front of.
//! The gate also sends people here whose request it cannot answer with a page.

use std::rc::Rc;

use crate::platform::runtime::now;

use super::answer::Answer;
use super::exchange::Edge;
use super::pass::Pass;
use super::welcome::{Welcome, welcome};
use super::{notices, queue, waiting_page};
use crate::engine::base::failure::Failure;
use crate::engine::base::problem::Problem;
use crate::engine::edge::arrival::{Arrival, FormFate};
use crate::engine::edge::locations::return_location;
use crate::engine::edge::markers;
use crate::engine::edge::notice::NoticePage;
use crate::engine::edge::page::WaitingPage;
use crate::engine::edge::requester::Requester;
use crate::engine::settings::event::Event;

pub async fn serve(edge: &Edge, event: &Rc<Event>) -> Result<Answer, Failure> {
    let request = edge.request();
    let location =
        return_location(&request.query("return").unwrap_or_default(), request.site(), event)?;
    let (arrival, fate) = (Arrival::new(request, event), FormFate::of(request));
    if let Some(full_load) = arrival.detour(FormFate::LeftBehind) {
        return Ok(full_load.into());
    }
    if fate == Some(FormFate::Stopped) {
        return Ok(notices::show(request, &NoticePage::VisitOver, Some(event))?);
    }

    let cookies = if let Some(pass) = Pass::by_token(edge, event).await {
        pass.cookies
    } else if queue::has_open_door(edge, event) {
        let last = queue::token(edge, event).await.ok().map(|(token, _)| token);
        queue::cookies_for(edge, event, &queue::open_door(edge, event, last.as_deref()).await?)
    } else if event.settings.has_stood_down(now()) {
        // Another event has its routes, and the gate will have the visitor queue for that.
        Vec::new()
    } else if arrival.requester == Requester::Prefetch {
        return Err(Problem::admission_required().into());
    } else {
        match welcome(edge, event, &arrival).await? {
            Welcome::In(pass) => pass.cookies,
            Welcome::NotYet(answer) => return Ok(answer),
        }
    };
    let answer = if fate.is_some() {
        waiting_page::show(edge, &arrival, &WaitingPage::Admitted, request.path_and_query()).await?
    } else {
        let round = markers::count_round(request, event, &location)?;
        Answer::redirect(location).cookies([round])
    };
    Ok(answer.cookies(cookies))
}
