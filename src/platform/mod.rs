//! The shell around the engine, on the Workers runtime. It decodes, decides, stores and answers.

mod body;
mod catalog_copy;
mod edge;
mod objects;
mod room_client;
mod rpc;
mod runtime;
mod secrets;
mod tokens;
