//! What the waiting page of one lane says of the others on the same URL.

use std::rc::Rc;

use serde::Serialize;

use super::templating::Optional;
use super::words::Words;
use crate::edge::http::Request;
use crate::edge::http::locations::{code_location, login_location};
use crate::engine::base::Code;
use crate::engine::settings::Event;

#[derive(Clone)]
pub struct OtherLane {
    pub event: Rc<Event>,
    pub relation: Relation,
}

/// What another lane is to the visitor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// They have a place there too.
    Kept,
    /// Signing in could get them into it. This and the next come with why their last try has failed, if it has.
    NeedsLogin(Option<Code>),
    NeedsCode(Option<Code>),
    /// It is of no use to them now.
    Passed,
}

/// The template's variables for a lane that is kept or offered.
#[derive(Serialize)]
#[expect(non_snake_case, reason = "Askama knows a variable only by the name of its field")]
pub struct LaneVariables<'a> {
    pub event: &'a str,
    pub kept: bool,
    /// The sentence about it.
    pub text: String,
    pub fault: Optional<&'a str>,
    pub codeUrl: Optional<String>,
    pub loginUrl: Optional<String>,
}

impl OtherLane {
    /// Returns `None` if the page has nothing to say of it. A page that has a form offers no lane, since a change would
    /// lose that.
    pub(super) fn variables<'a>(
        &'a self,
        request: &Request,
        wanted: &str,
        has_form: bool,
        words: &Words<'a>,
    ) -> Option<LaneVariables<'a>> {
        let event = &*self.event;
        let (key, refusal, code_url, login_url) = match self.relation {
            Relation::Kept => ("lane.kept", None, None, None),
            _ if has_form => return None,
            Relation::NeedsLogin(refusal) => {
                ("lane.login", refusal, None, Some(login_location(event, request)?))
            }
            Relation::NeedsCode(refusal) => {
                ("lane.code", refusal, Some(code_location(event, request, wanted)), None)
            }
            Relation::Passed => return None,
        };
        let fault = refusal.map(|code| {
            let own = ["code", "refused"]
                .iter()
                .find_map(|it| words.find(&format!("{it}.{}", code.name())));
            own.unwrap_or(words.get("lane.failed"))
        });
        Some(LaneVariables {
            event: event.id.as_str(),
            kept: self.relation == Relation::Kept,
            text: words.fill(key, [("{lane}", words.name(event.name()))]),
            fault: fault.into(),
            codeUrl: code_url.into(),
            loginUrl: login_url.into(),
        })
    }
}
