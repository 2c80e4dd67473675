//! A deterministic crowd simulator. It drives the real engine, and stands in only for the world:
//! visitors, clocks, the network and storage. One seed always plays one sale.

mod agenda;
mod chance;
mod checkers;
mod club;
mod data_centres;
mod far_back;
mod machine;
mod measures;
mod network;
mod play;
mod pool_machine;
mod random;
mod scenario;
mod visitors;
mod world;

pub use self::checkers::{Promise, Violation};
pub use self::measures::{Measures, Second};
pub use self::play::{play, play_through, play_tour};
pub use self::scenario::{
    Action, ArrivalPattern, CodeHabit, Crowd, Faults, Habit, PoolAction, START, Sabotage, Scenario,
    SimulatedOrigin, Tour,
};
