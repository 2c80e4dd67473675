//! The Notifier: what an event's webhook is to be told, and when.
//!
//! It runs apart from the Room, so no receiver can slow a visitor. Its queues are ranges of keys, so
//! it reads only the rows that are due. A *look* is one call to the Room, to find out what has changed.
//!
//! | Key | Holds |
//! |---|---|
//! | `notifier` | What has been announced, counters, any 410, and the latest finished deliveries |
//! | `~contact/{number}` | A visitor's contact |
//! | `~corrections/{number}` | How often they have changed it |
//! | `~voided` | The voided tickets whose contacts have been deleted |
//! | `~new/{number}` | A reminder that has no place yet |
//! | `~far/{place}`, `~near/{place}` | A reminder that waits until the visitor's turn is soon, or until it has come |
//! | `~due/{time}/{serial}` | A delivery, by when it is next to be tried. One that is held has the last time that there is |

mod announcements;
mod commands;
mod contacts;
mod delivery;
mod relevance;
mod reminders;
mod state;
mod switch;
mod waves;

pub use self::delivery::{Attempt, Delivery, Notice, WebhookRequest};
pub use self::state::Notifier;
pub use self::waves::{RETRY, SEND_TIMEOUT, Wave, next_wave_at};
