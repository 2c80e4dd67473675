//! Works out the result of an operator's change, and whether it fits beside the other events and boards.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::bulk::Bulk;
use super::overlap::check_apart;
use super::remit::{Remit, given_routes};
use super::state::Catalog;
use crate::engine::base::{BoardId, Code, EventId, Generation, Problem, Seed, Version};
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::change::Change;
use crate::engine::settings::event::listing::Event;
use crate::engine::settings::event::settings::Settings;
use crate::engine::settings::team::Team;

/// Every edge isolate holds the whole catalog, and each event takes about 2 kB of it besides its `Bulk`.
pub const MAX_EVENTS: usize = 1_000;
const MAX_BOARDS: usize = 1_000;

impl Catalog {
    /// What the event would be after `change`: `None` if it is deleted. A new generation gets `fresh_seed`.
    pub fn plan(
        &self,
        id: &EventId,
        change: Change,
        remit: Option<Remit>,
        version: Version,
        fresh_seed: Seed,
    ) -> Result<Option<Event>, Problem> {
        let current = self.event(id.as_str());
        let fresh = Generation(version.0);
        let generation = current.as_ref().map_or(fresh, |event| event.generation);
        let (generation, settings) = match change.without_id(id)? {
            Change::Put(document) => {
                let blank = Settings::default();
                let settings = current.as_ref().map_or(&blank, |event| &event.settings);
                (generation, settings.replaced(&document)?)
            }
            Change::Patch(patch) => (generation, current?.settings.patched(&patch)?),
            Change::Reset => (fresh, current?.settings.clone()),
            Change::Delete => return current.map(|_| None),
        };
        let same_sale = self.events.get(id).filter(|event| event.generation == generation);
        let seed = same_sale.map_or(fresh_seed, |event| event.seed);
        let made = self.events.get(id).map_or(version, |event| event.made);
        let given_routes = given_routes(self.events.get(id).map(Rc::as_ref), &settings, remit);
        let event =
            Event { id: id.clone(), generation, version, made, seed, given_routes, settings };
        remit.into_iter().try_for_each(|remit| remit.check(self, &event))?;
        self.check_fit(&event, remit.map(|remit| remit.events))?;
        if let Some(board) = self.board_to_copy(&event).filter(|id| !self.boards.contains_key(*id))
        {
            return Code::InvalidSettings.refuse(format!("board: {board} does not exist"));
        }
        Ok(Some(event))
    }

    /// What the board would be after `change`: `None` if it is deleted.
    pub fn plan_board(
        &self,
        id: &BoardId,
        change: Change,
        version: Version,
    ) -> Result<Option<BoardListing>, Problem> {
        let current = self.boards.get(id).map(Rc::as_ref);
        let next = BoardListing::plan(current, id, change, version)?;
        if current.is_none() && self.boards.len() >= MAX_BOARDS {
            let detail = format!("there are already {MAX_BOARDS} boards; delete some");
            return Code::LimitReached.refuse(detail);
        }
        let [before, after] =
            [current, next.as_ref()].map(|board| board.map(Bulk::of_board).unwrap_or_default());
        self.bulk().check_change(before, after).map(|()| next)
    }

    /// Refuses a team whose tokens would not fit beside the events and boards.
    pub fn check_team(&self, next: &Team) -> Result<(), Problem> {
        self.bulk().check_change(Bulk::of_team(self.team()), Bulk::of_team(next))
    }

    /// Returns the board whose ranks `next` would copy, if that is a new copy. Such a board has to have members.
    pub fn board_to_copy<'a>(&self, next: &'a Event) -> Option<&'a BoardId> {
        let is_same = |event: &Rc<Event>| {
            event.generation == next.generation
                && event.settings.ranks_from() == next.settings.ranks_from()
        };
        next.settings.board.as_ref().filter(|_| !self.events.get(&next.id).is_some_and(is_same))
    }

    fn check_fit(&self, event: &Event, own: Option<&BTreeSet<EventId>>) -> Result<(), Problem> {
        let current = self.events.get(&event.id).map(Rc::as_ref);
        if current.is_none() && self.events.len() >= MAX_EVENTS {
            let detail = format!("there are already {MAX_EVENTS} events; delete some");
            return Code::LimitReached.refuse(detail);
        }
        let before = current.map(Bulk::of_event).unwrap_or_default();
        let after = Bulk::of_event(event);
        Bulk::check_event(before, after)?;
        self.bulk().check_change(before, after)?;
        let (routes, priority) = (&event.settings.routes, event.settings.priority);
        if current.is_some_and(|event| {
            event.settings.routes == *routes && event.settings.priority == priority
        }) {
            return Ok(());
        }
        self.check_routes(event, own)
    }

    fn check_routes(&self, event: &Event, own: Option<&BTreeSet<EventId>>) -> Result<(), Problem> {
        let is_rival = |other: &&Rc<Event>| {
            other.id != event.id && other.settings.priority == event.settings.priority
        };
        for other in self.events().filter(is_rival) {
            let rival = Some(&other.id).filter(|id| own.is_none_or(|own| own.contains(*id)));
            check_apart(&event.settings.routes, &other.settings.routes, rival)?;
        }
        Ok(())
    }
}
