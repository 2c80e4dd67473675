//! The stateless edge. `serve` is the Worker's entry point, and leads to the handlers, which are plain
//! functions of an `Edge`: one request, with the parts through which it reaches everything else.

mod admin;
mod answer;
mod assets;
mod board_admin;
mod catalogs;
mod challenge;
mod exchange;
mod gate;
mod held;
mod invocation;
mod isolate;
mod monitoring;
mod pass;
mod proxy;
mod queue;
mod rooms;
mod serve;
mod shared_cache;
mod streaming;
mod viewer;
mod visitor;
mod welcome;
