//! Works out the result of an operator's change, and whether it fits beside the rest of the catalog.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::bulk::Bulk;
use super::overlap::check_apart;
use super::remit::{Remit, given_routes};
use super::state::Catalog;
use crate::engine::base::{BoardId, Code, EventId, Generation, PoolId, Problem, Seed, Version};
use crate::engine::settings::board_listing::BoardListing;
use crate::engine::settings::change::Change;
use crate::engine::settings::event::listing::Event;
use crate::engine::settings::event::settings::Settings;
use crate::engine::settings::pool::PoolListing;
use crate::engine::settings::team::Team;

/// Every edge isolate holds the whole catalog, and each event takes about 2 kB of it besides its `Bulk`.
pub const MAX_EVENTS: usize = 1_000;
const MAX_BOARDS: usize = 1_000;
const MAX_POOLS: usize = 200;

/// The more Rooms a Pool hears from, the longer each waits between two reports. With this many, that is a second.
pub const MAX_EVENTS_IN_POOL: usize = 200;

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
        let (generation, mut settings) = match change.without_id(id)? {
            Change::Put(document) => {
                let own = current.map(|event| event.own_settings()).unwrap_or_default();
                (generation, own.replaced(&document)?)
            }
            Change::Patch(patch) => (generation, current?.own_settings().patched(&patch)?),
            Change::Reset => (fresh, current?.own_settings().into_owned()),
            Change::Delete => return current.map(|_| None),
        };
        let same_sale = self.events.get(id).filter(|event| event.generation == generation);
        let seed = same_sale.map_or(fresh_seed, |event| event.seed);
        let made = self.events.get(id).map_or(version, |event| event.made);
        let given_routes = given_routes(self.events.get(id).map(Rc::as_ref), &settings, remit);
        let membership =
            self.pool_for(id, &settings)?.map(|pool| pool.take_in(&mut settings).into());
        let id = id.clone();
        let event =
            Event { id, generation, version, made, seed, given_routes, membership, settings };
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

    /// What the pool would be after `change`, or `None` if it is deleted, and those of its events that would change with it.
    pub fn plan_pool(
        &self,
        id: &PoolId,
        change: Change,
        version: Version,
    ) -> Result<(Option<PoolListing>, Vec<Event>), Problem> {
        let current = self.pools.get(id).map(Rc::as_ref);
        let Some(next) = PoolListing::plan(current, id, change, version)? else {
            let Some(event) = self.events_in(id).next() else { return Ok((None, Vec::new())) };
            let detail =
                format!("the event {} is still in it; take its events out first", event.id);
            return Code::PoolInUse.refuse(detail);
        };
        if current.is_none() && self.pools.len() >= MAX_POOLS {
            let detail = format!("there are already {MAX_POOLS} pools; delete some");
            return Code::LimitReached.refuse(detail);
        }
        let mut before = current.map(Bulk::of_pool).unwrap_or_default();
        let mut after = Bulk::of_pool(&next);
        let mut changed = Vec::new();
        for event in self.events_in(id) {
            let fitted = event.with_settings(event.own_settings().into_owned(), Some(&next));
            if fitted != **event {
                self.check_routes(&fitted, None)?;
                (before, after) = (before + Bulk::of_event(event), after + Bulk::of_event(&fitted));
                changed.push(Event { version, ..fitted });
            }
        }
        self.bulk().check_change(before, after).map(|()| (Some(next), changed))
    }

    /// Returns the pool that these settings put the event in, if they name one. It has to exist, and to have space.
    pub fn pool_for(
        &self,
        id: &EventId,
        settings: &Settings,
    ) -> Result<Option<&PoolListing>, Problem> {
        let Some(name) = &settings.pool else { return Ok(None) };
        let Some(pool) = self.pools.get(name) else {
            return Code::InvalidSettings.refuse(format!("pool: {name} does not exist"));
        };
        let is_new = self.events.get(id).is_none_or(|event| event.settings.pool != settings.pool);
        if is_new && self.events_in(name).count() >= MAX_EVENTS_IN_POOL {
            let detail = format!("pool: {name} has {MAX_EVENTS_IN_POOL} events already");
            return Code::LimitReached.refuse(detail);
        }
        Ok(Some(pool))
    }

    /// Returns the pool that an event would leave by becoming `next`, or by being deleted.
    pub fn pool_left_by(&self, id: &EventId, next: Option<&Event>) -> Option<&Rc<PoolListing>> {
        let pool = self.events.get(id)?.settings.pool.as_ref()?;
        self.pools
            .get(pool)
            .filter(|_| next.is_none_or(|it| it.settings.pool.as_ref() != Some(pool)))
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
        self.check_routes(event, own)
    }

    fn check_routes(&self, event: &Event, own: Option<&BTreeSet<EventId>>) -> Result<(), Problem> {
        let Settings { routes, priority, pool, .. } = &event.settings;
        let is_unchanged = |Event { settings, .. }: &Event| {
            (&settings.routes, &settings.priority, &settings.pool) == (routes, priority, pool)
        };
        if self.events.get(&event.id).is_some_and(|current| is_unchanged(current)) {
            return Ok(());
        }
        let is_rival = |other: &&Rc<Event>| {
            other.id != event.id
                && other.settings.priority == *priority
                && !other.settings.shares_pool_with(&event.settings)
        };
        for other in self.events().filter(is_rival) {
            let rival = Some(&other.id).filter(|id| own.is_none_or(|own| own.contains(*id)));
            check_apart(&event.settings.routes, &other.settings.routes, rival)?;
        }
        Ok(())
    }
}
