//! The Durable Objects. Each reads a message, has its part of the [engine](crate::engine) decide, stores what has
//! changed, and replies. They run on any [`Host`], and never hold a borrow across an `await`.
//!
//! | Class | There is one for each | It keeps |
//! |---|---|---|
//! | `Directory` | Deployment | Settings, the staff's tokens and the audit log |
//! | `Room` | Event | The queue and the sessions |
//! | `Pool` | Pool | Its rate, and what each of its events has been granted |
//! | `Relay` | Share of an event's crowd, of its checks of codes, or of the catalog's readers | Batches and held connections |
//! | `CodeList` | Event | Its access codes |
//! | `Notifier` | Event with a webhook | Reminders and deliveries |
//! | `Board` | Board | Scores |
//! | `BoardRelay` | Share of a board's viewers | Their sockets |

mod board;
mod board_relay;
mod code_list;
mod directory;
mod importer;
mod notifier;
mod object;
mod pool;
mod pool_client;
mod relay;
mod residents;
mod room;
mod store;
mod upload;

use std::rc::Rc;

use self::board::BoardObject;
use self::board_relay::BoardRelayObject;
use self::code_list::CodeListObject;
use self::directory::DirectoryObject;
use self::notifier::NotifierObject;
use self::pool::PoolObject;
use self::relay::RelayObject;
use self::room::RoomObject;
use crate::host::{Host, ObjectState};

pub use self::object::Running;
pub use self::residents::Residents;

/// Starts an object of the class with this name.
pub fn start(class: &str, host: Rc<dyn Host>, state: impl ObjectState) -> Option<Rc<dyn Running>> {
    Some(match class {
        "Board" => BoardObject::start(host, state),
        "BoardRelay" => BoardRelayObject::start(host, state),
        "CodeList" => CodeListObject::start(host, state),
        "Directory" => DirectoryObject::start(host, state),
        "Notifier" => NotifierObject::start(host, state),
        "Pool" => PoolObject::start(host, state),
        "Relay" => RelayObject::start(host, state),
        "Room" => RoomObject::start(host, state),
        _ => return None,
    })
}
