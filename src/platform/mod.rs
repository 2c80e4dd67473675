//! The shell around the engine, on the Workers runtime. It decodes, decides, stores and answers.

mod body;
mod directory_copy;
mod edge;
mod line;
mod objects;
mod rpc;
mod runtime;
mod secrets;
mod tokens;
