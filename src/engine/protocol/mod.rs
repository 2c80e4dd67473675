//! Every message between the edge, the relays and the objects.
//!
//! For some minutes after a deploy, new code talks to old. So a new field has a default, unknown
//! fields are ignored, and a new variant is sent only under a new setting. Any other change raises
//! [`PROTOCOL`], and gets a new folder in `tests/golden`.

pub mod batch;
pub mod board;
pub mod board_feed;
pub mod directory;
pub mod history;
pub mod notifier;
pub mod outage;
pub mod relay;
pub mod room;
pub mod score;
pub mod score_entry;
pub mod snapshot;
pub mod telemetry;
pub mod timetable;
pub mod timing;

pub const PROTOCOL: u32 = 1;
