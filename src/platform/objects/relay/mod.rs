//! The Relay object. It stores nothing: it gathers batches for one Room and holds its visitors'
//! connections, or else serves the catalog.

mod connections;
mod object;
mod sink;
mod upstream;
