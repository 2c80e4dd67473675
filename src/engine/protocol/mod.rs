//! The values that travel between the edge, the relays and the objects.
//!
//! An object refuses a call from another build, so these may change freely, with three exceptions that `tests/golden`
//! pins: whatever is also stored, the snapshot in a data centre's cache, and the reply to a read of the catalog.

mod audit;
mod boards;
mod codes;
mod directory;
mod figures;
mod jurisdiction;
mod notifier;
mod outage;
mod pool;
mod relay;
mod room;
mod timing;

pub use self::boards::{copies::*, entry::*, feed::*, score::*};
pub use self::figures::history;
pub use self::figures::{
    conditions::*, latency::*, origin_news::*, reports::*, sale_totals::*, telemetry::*,
};
pub use self::room::{
    account::*, batch::*, collection::*, moved::*, operations::*, orders::*, outline::*, sender::*,
    snapshot::*, sweeps::*, timetable::*, turnover::*, vacancies::*, visitor_story::*, walk_ins::*,
};
pub use self::{
    audit::*, codes::*, directory::*, jurisdiction::*, notifier::*, outage::*, pool::*, relay::*,
    timing::*,
};
