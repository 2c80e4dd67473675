//! A request that a person has made without a token: whether it may take a place, and how the
//! waiting page can be brought before them.

use std::rc::Rc;

use crate::edge::http::cookies::Credential;
use crate::edge::http::markers::Marker;
use crate::edge::http::{Answer, Request, Requester, Source};
use crate::edge::pages::lanes::OtherLane;
use crate::edge::pages::notice::NoticePage;
use crate::edge::pages::waiting::FormFate;
use crate::engine::base::EventId;
use crate::engine::settings::Event;

pub struct Arrival<'a> {
    pub request: &'a Request,
    pub event: &'a Event,
    pub requester: Requester,
    /// Whether the visitor was waiting for another event, which has handed the page over to this one.
    pub is_handed_over: bool,
    pub other_lanes: &'a [OtherLane],
}

impl<'a> Arrival<'a> {
    pub fn new(request: &'a Request, event: &'a Event) -> Self {
        Self::in_lane(request, event, Requester::of(request), &[])
    }

    pub fn in_lane(
        request: &'a Request,
        event: &'a Event,
        requester: Requester,
        other_lanes: &'a [OtherLane],
    ) -> Self {
        Self { request, event, requester, is_handed_over: false, other_lanes }
    }

    /// Takes account of the events that guarded the request until they `finished`.
    pub fn after(self, finished: &[Rc<Event>]) -> Self {
        let was_waiting = |event: &Rc<Event>| {
            !self.request.offered(Credential::Ticket, &event.id).values.is_empty()
                || Marker::TurnedAway.value(self.request, &event.id) == Some(event.id.as_str())
        };
        Self { is_handed_over: finished.iter().any(was_waiting), ..self }
    }

    /// Returns the notice to show instead, if this request must not take a place.
    pub fn obstacle(&self) -> Option<NoticePage> {
        let Self { request, event, requester, .. } = *self;
        if matches!(requester, Requester::LinkPreview | Requester::Crawler) {
            return Some(NoticePage::Sale { is_preview: requester == Requester::LinkPreview });
        }
        // Such a browser may hold a ticket that it did not send, which a new one would replace.
        let may_have_ticket =
            request.may_withhold_cookies(event) && !has_shown_cookie(request, &event.id);
        let notice =
            if request.is_write() { NoticePage::ForeignForm } else { NoticePage::Arriving };
        may_have_ticket.then_some(notice)
    }

    /// Whether the waiting page may carry the request's form, to be sent again. One from anywhere else
    /// would come back as if this site had made it, and so get past the shop's checks for forgery.
    pub fn may_keep_form(&self) -> bool {
        self.requester == Requester::Person
            && self.request.is_write()
            && self.request.source() == Source::OwnPage
    }

    /// Whether the request is a reload of a page that holds a form. A redirect would make the browser forget that.
    pub fn must_stay(&self) -> bool {
        FormFate::of(self.request) == Some(FormFate::Held)
    }

    /// Whether a form would be lost if the visitor were sent to another site.
    pub fn has_form(&self) -> bool {
        self.may_keep_form() || FormFate::of(self.request).is_some_and(FormFate::is_kept)
    }

    /// Returns the redirect to the wait page, if the request is a form. A browser would send that again at each reload.
    pub fn detour(&self) -> Option<Answer> {
        let location = || FormFate::LeftBehind.location(self.event, &self.request.way_back());
        self.request.is_write().then(|| Answer::redirect(location()).status(303))
    }
}

/// Whether the client is known to keep cookies, and to have sent them.
pub fn has_shown_cookie(request: &Request, event: &EventId) -> bool {
    !request.offered(Credential::Ticket, event).values.is_empty()
        || Marker::Probe.value(request, event).is_some()
}
