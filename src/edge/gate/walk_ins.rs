//! Who goes through an `atPeak` event's gate with no session: everyone while the event is quiet, and at a peak those who
//! were there before. A signed cookie, the visit, shows who was.

use std::rc::Rc;

use crate::edge::exchange::Edge;
use crate::edge::http::cookies::Credential;
use crate::edge::http::{Request, Requester};
use crate::engine::base::{Address, Problem};
use crate::engine::credentials::Visit;
use crate::engine::protocol::{Snapshot, VisitId};
use crate::engine::settings::{Event, Queueing};

/// Whether the gate forwards everyone. It does so if it has no snapshot, so that no quiet site waits for one. Before
/// anyone is sent to a queue, it makes sure that its snapshot is current.
pub async fn is_quiet(edge: &Edge, event: &Rc<Event>) -> bool {
    let says_so =
        |snapshot: Option<Rc<Snapshot>>| snapshot.is_none_or(|snapshot| snapshot.is_quiet);
    event.settings.may_be_quiet(edge.now())
        && (says_so(edge.room(event).snapshot_at_hand().await)
            || says_so(Box::pin(edge.room(event).snapshot()).await))
}

/// Returns the visit that the request is part of, if that is still going on.
pub fn visit_of(edge: &Edge, event: &Event) -> Option<Visit> {
    let keys = edge.keys().ok().filter(|_| event.settings.queueing == Queueing::AtPeak)?;
    let offered = Credential::Visit.find(&event.id, edge.request().cookies());
    offered
        .filter_map(|text| Visit::verify(keys, event, text, edge.now()))
        .max_by_key(|visit| visit.ends_at)
}

/// Returns a new visit, or `current` renewed if that is due. Only a person's page or form starts one. Files,
/// scripts and monitors may keep no cookies, and would each count as a crowd.
pub fn next_visit(edge: &Edge, event: &Event, current: Option<Visit>) -> Option<Visit> {
    match current {
        Some(visit) => visit.renewed(event, edge.now()),
        None => (Requester::is_person(edge.request()) || Requester::loads_page(edge.request()))
            .then(|| Visit::start(new_id(edge, event), event, edge.now())),
    }
}

/// Makes an id for a new visit. A browser that opens several tabs at once has no cookie yet to tell that they are its
/// own, so their ids share a group if the address and the browser's own headers are the same.
fn new_id(edge: &Edge, event: &Event) -> VisitId {
    let request = edge.request();
    let group = request.address().zip(edge.keys().ok()).map(|(address, keys)| {
        let [agent, languages] =
            ["user-agent", "accept-language"].map(|name| request.header(name).unwrap_or_default());
        Visit::group_of(&format!("{address} {agent} {languages}"), keys, event, edge.now())
    });
    let mut rng = edge.rng();
    VisitId::new(group.unwrap_or_else(|| rng.u32(..)), rng.u32(..))
}

/// Tells the Room that a visit has started, been renewed or ended, and returns its `Set-Cookie` value.
pub fn replace_visit(
    edge: &Edge,
    event: &Rc<Event>,
    from: Option<Visit>,
    to: Option<Visit>,
) -> Result<String, Problem> {
    let keys = edge.keys()?;
    edge.room(event).report(|reporter| reporter.note_visit(from, to, edge.now()));
    let text = to.map(|visit| visit.sign(keys, event)).unwrap_or_default();
    Ok(edge.request().set_cookie(Credential::Visit, event, &text))
}

/// Returns what tells a visit's holder from others in pacing. One client can start any number of visits, so its address
/// counts if that is known.
pub fn visitor_of(visit: Visit, request: &Request, event: &Event) -> u32 {
    let address = event.settings.pacing.and_then(|_| request.address());
    address.map_or(visit.id.random_half(), |address| Address::from(address).folded())
}
