//! Sweeps: an operator withdraws the waiting tickets of one network, and `join` gives it no new ones.
//!
//! A swept ticket becomes a no-show. A sweep can be lifted, so one that goes on asking does not become late.

use std::rc::Rc;

use serde_json::{Value, json};

use super::{Caller, Moment, Room, RoomStep};
use crate::engine::base::{Failure, Instant, Millis, Network, Place, Problem, Table};
use crate::engine::protocol::{NEAR, Outcome, Snapshot, SweepAction, SweepView};

/// Past this many missed turns, a swept ticket that the door passes becomes late like any other. Each one that is kept
/// costs a row every half of `lateSeconds`, and its polls go to the Room.
const MAX_KEPT: u32 = 20_000;

/// The tickets that are kept sleep for this long each, so that together they poll about 100 times a second.
const SLEEP_PER_KEPT: Millis = 10;

/// What an operator is shown, and the snapshot after their action.
type Swept = Result<(Value, Rc<Snapshot>), Problem>;

impl Room {
    /// Lists the busiest networks, tries a sweep without making it, starts one, or lifts one.
    pub fn sweep(
        &mut self,
        action: SweepAction,
        table: &impl Table,
        now: Instant,
    ) -> Result<RoomStep<Swept>, Failure> {
        let found = self.sweeps.find_tickets_after(action, table)?;
        let step = self.run(Caller::operator(action.is_read_only()), now, |room, at| {
            let view = room.change_sweeps(action, at)?;
            if let Some(found) = found {
                room.sweeps.tickets.replace(found);
            }
            Ok(view)
        });
        Ok(step.map(|(view, snapshot)| view.map(|view| (view, snapshot))))
    }

    fn change_sweeps(&mut self, action: SweepAction, at: &Moment) -> Result<Value, Problem> {
        Ok(match action {
            SweepAction::List => json!(self.sweeps.list()),
            SweepAction::Try(network) => {
                let tickets = self.most_waiting_from(network);
                json!(SweepView { id: None, time: None, network: network.to_string(), tickets })
            }
            SweepAction::Start(network) => {
                json!(self.sweeps.start(network, self.most_waiting_from(network), at.now)?)
            }
            SweepAction::Lift(id) => json!(self.sweeps.lift(id)?),
        })
    }

    /// This is only a bound, since the counts include the network's tickets that have gone in.
    fn most_waiting_from(&self, network: Network) -> u32 {
        self.sweeps.counts.of(network).at_most.min(self.waiting())
    }

    /// Answers a swept ticket's poll. If the door has passed its place, its late window starts afresh, and it is told
    /// to ask again well within that.
    pub(super) fn keep_swept_ticket(&mut self, place: Place, at: &Moment) -> Outcome {
        if !self.line.queue.is_served(place) {
            return Outcome::Swept(None);
        }
        let kept = self.door.admissions().missed_turns();
        if kept < MAX_KEPT || self.door.state(place).is_some() {
            self.door.renew_late_window(place, at);
        }
        let wanted = (Millis::from(kept) * SLEEP_PER_KEPT).max(NEAR).min(at.late_window() / 4);
        Outcome::Swept(Some(at.settings().poll.around(wanted as f64)))
    }
}
