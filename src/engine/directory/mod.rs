//! The Directory: the authority on events, boards, staff and the audit log.
//!
//! A change is checked (`checking`), stored, and then sent to its Room or Board until that confirms
//! it (`state`). It is stored first so that `state: off` works even when the Room is down. The Directory's
//! relays are told in the same way, and each stores a spare copy of the catalog to serve while the Directory is down.
//!
//! | Key | Holds |
//! |---|---|
//! | `version` | The version of the latest change |
//! | `event/{id}`, `board/{id}` | Settings |
//! | `untold/{event or board}/{id}` | An object that has not confirmed its latest change |
//! | `asked/{id}` | A Room that may be holding joins back for a change that it has consented to |
//! | `unshared` | The version of a change that not every relay has stored |
//! | `jurisdiction` | Where the deployment's data is, if `JURISDICTION` was set |
//! | `erasure/{id}` | A member who has yet to be erased from some objects |
//! | `~team` | The named tokens, and the roles of staff |
//! | `~audit/{kind}/{id}`, `~audit-of/{event or board}/{id}/{kind}/{id}`, `~audit-counts` | The audit log, its index, and its size |

mod audit_log;
mod checking;
mod erasures;
mod state;
mod team;

pub use self::checking::{PendingChange, Question};
pub use self::erasures::{ErasureId, ErasureRound, Erasures};
pub use self::state::{CALLS_AT_ONCE, Directory};
