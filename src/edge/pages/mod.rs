//! The pages that people see: the waiting page, the notices, and the files of `public/`.

pub mod files;
pub mod inline;
pub mod lanes;
mod language;
pub mod notice;
pub mod policy;
pub mod preview;
pub mod renderer;
pub mod shared_parts;
mod templating;
pub mod theme;
mod variables;
pub mod waiting;
pub mod words;
