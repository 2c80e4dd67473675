//! Everything in a simulated sale, and what can happen in it.

use std::cell::RefCell;
use std::rc::Rc;

use fastrand::Rng;

use super::agenda::Agenda;
use super::checkers::Checkers;
use super::far_back::FarBack;
use super::machine::Machine;
use super::measures::Measures;
use super::network::{Cloud, Packet};
use super::pool_machine::PoolMachine;
use super::scenario::{Action, Crowd, Sabotage, Scenario, SimulatedOrigin};
use super::visitors::{SimulatedVisitor, Visitors};
use crate::engine::base::{Browser, Instant, Millis, Number};
use crate::engine::settings::{Catalog, Event};

pub enum Happening {
    /// A visitor's next request is due.
    Visit(u32),
    /// A visitor who is set aside, or has a held connection, runs out of patience.
    GiveUp(u32),
    /// The answer to another tab's request reaches the holder of this ticket.
    SetCookie(u32, Box<(Number, Browser)>),
    /// A poll that is only counted reaches this data centre.
    Glance(usize),
    Packet(Box<Packet>),
    /// An alarm that was set for this time rings.
    Alarm(Instant),
    Action(Action),
    Second,
    /// The other events of a tour have their turn.
    Pause,
}

pub struct World<'a> {
    pub scenario: &'a Scenario,
    /// True time. No machine's clock quite agrees with it.
    pub now: Instant,
    pub rng: Rng,
    pub agenda: Agenda<Happening>,
    /// The event as the Directory has it.
    pub event: Rc<Event>,
    /// The Directory's catalog, which lists only that event.
    pub catalog: Rc<Catalog>,
    pub visitors: Visitors,
    pub far_back: FarBack,
    pub network: Cloud,
    pub machine: Machine,
    /// The pool that the event is in, or may join.
    pub pool: Option<&'a RefCell<PoolMachine>>,
    /// The sessions that have started under its limits since the tour last looked.
    pub started_in_pool: u32,
    pub origin: Option<SimulatedOrigin>,
    pub checkers: Checkers,
    pub measures: Measures,
}

impl<'a> World<'a> {
    pub fn after(&mut self, delay: Millis, happening: Happening) {
        self.agenda.push(self.now + delay, happening);
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        probability > 0.0 && self.rng.f64() < probability
    }

    pub fn visitor(&self, id: u32) -> &SimulatedVisitor {
        &self.visitors.all[id as usize]
    }

    pub fn visitor_mut(&mut self, id: u32) -> &mut SimulatedVisitor {
        &mut self.visitors.all[id as usize]
    }

    pub fn crowd(&self, id: u32) -> &'a Crowd {
        &self.scenario.crowds[usize::from(self.visitor(id).crowd)]
    }

    pub fn is_sabotaged(&self, sabotage: Sabotage) -> bool {
        self.scenario.sabotage == Some(sabotage)
    }
}
