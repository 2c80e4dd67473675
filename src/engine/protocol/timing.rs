//! How long the parts wait for each other. Each of these is relied on by both sides.

use crate::engine::base::{Millis, SECOND};

/// The oldest snapshot from which the edge answers while the Room can be reached.
pub const MAX_SNAPSHOT_AGE: Millis = 2_500;

/// An object's relays together call it this often at most: 250 times a second, on average.
pub const OBJECT_CALL_GAP: Millis = 4;

/// How long one object waits for another.
pub const OBJECT_TIMEOUT: Millis = 3 * SECOND;

/// How long the edge waits for a relay. It allows for the relay's queue as well as the relay's call.
pub const RELAY_TIMEOUT: Millis = 4 * SECOND;

/// How long a relay waits for the Directory: short enough that the edge can still be given its last good copy.
pub const DIRECTORY_TIMEOUT: Millis = SECOND;

/// How long the edge waits for a relay's copy of the catalog.
pub const CATALOG_TIMEOUT: Millis = 2 * SECOND;

/// How long the edge waits on an operator's behalf: longer than the three calls that a change may take.
pub const OPERATOR_TIMEOUT: Millis = 10 * SECOND;

/// How long a hibernating relay sleeps, and how soon an evicted one finds its sockets again.
pub const RELAY_NAP: Millis = 20 * SECOND;

/// A relay that cannot reach the Room for this long closes its held connections, and their visitors poll instead.
pub const RELAY_PATIENCE: Millis = 5 * SECOND;

/// How long the edge waits for an import. It includes the time that the file takes to arrive.
pub const TRANSFER_TIMEOUT: Millis = 600 * SECOND;
