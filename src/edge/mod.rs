//! The edge: the stateless code that answers every request to the site. It runs on any [`Host`](crate::host::Host).
//!
//! Start at [`serve`]. A request for one of Anteroom's own routes finds its handler in [`routes`], and any other goes to
//! the [`gate`]. Each handler is a plain function of an [`Edge`], which is one request with its surroundings.
//!
//! | Module | Job |
//! |---|---|
//! | [`gate`] | Lets a request through to the origin, or shows the waiting page |
//! | [`visitor`] | Joining, polling and sessions, for the API and the gate alike |
//! | [`admin`], [`boards`] | The routes for staff and origins, and those of boards |
//! | [`upstream`] | Calls to the objects, and the copies that spare most requests a call |
//! | [`pages`], [`http`] | Rendering pages, reading requests and writing answers |

pub mod admin;
pub mod boards;
pub mod exchange;
pub mod gate;
pub mod http;
pub mod pages;
pub mod refusals;
pub mod routes;
pub mod secrets;
pub mod upstream;
pub mod visitor;

use self::exchange::Edge;
use self::gate::{Response, Trip};
use self::http::{Answer, ROOT};
use self::refusals::refuse;
use self::visitor::held;
use crate::host::Received;

/// Answers a request.
pub async fn serve(edge: &Edge) -> Response {
    let response = async {
        // A mistyped variable must fail before any object is made in the wrong place, or any page is served there.
        edge.isolate().placement.clone()?;
        edge.hosts()?;
        if edge.request().path().starts_with(ROOT) {
            routes::serve(edge).await.map(Response::Own)
        } else if edge.is_on_admin_host() {
            // A page of the shop on this host could act with the staff's sign-in.
            Ok(Answer::redirect(format!("{ROOT}admin/")).into())
        } else {
            // Large futures are boxed, here and in the handlers, so that a poll's stays small.
            Box::pin(gate::serve(edge)).await
        }
    };
    let response = response.await;
    edge.body_share().give_back();
    response.unwrap_or_else(|failure| refuse(edge, failure, None).into())
}

/// Goes on with a request that ended in [`Response::Forwarded`], once the origin has answered or failed.
pub async fn resume_trip(
    edge: &Edge,
    trip: Trip,
    from_origin: Option<Box<dyn Received>>,
) -> Response {
    gate::bring_home(edge, trip, Default::default(), from_origin).await
}

/// Goes on with a long poll whose relay has refused it or failed.
pub async fn resume_long_poll(edge: &Edge) -> Response {
    let answer = async {
        let catalog = edge.catalog().recent().await?;
        let event = catalog.event(routes::find(edge.request().path())?.1.event)?;
        held::answer_at_once(edge, event).await
    };
    answer.await.unwrap_or_else(|failure| refuse(edge, failure, None)).into()
}
