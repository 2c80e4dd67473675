//! Sweeps: an operator ends the waiting tickets of one network, and `join` gives it no new ones.
//!
//! A ticket names its networks, so the edge can tell that it is swept, and the Room keeps nothing for each
//! ticket. A swept one becomes an ordinary no-show. Sessions that have started go on.

use std::rc::Rc;

use serde_json::{Value, json};

use super::{Caller, Moment, Room, RoomStep};
use crate::engine::base::{Instant, Network, Number, Place, Problem};
use crate::engine::protocol::{Expiry, Joiner, Outcome, Snapshot, SweepAction, SweepView};

impl Room {
    /// Lists the busiest networks, tries a sweep without making it, starts one, or lifts one.
    pub fn sweep(
        &mut self,
        action: SweepAction,
        now: Instant,
    ) -> RoomStep<Result<(Value, Rc<Snapshot>), Problem>> {
        let caller = Caller::operator(action.is_read_only());
        let step = self.run(caller, now, |room, at| room.change_sweeps(action, at));
        step.map(|(view, snapshot)| Ok((view?, snapshot)))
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

    /// This is only a bound, since the Room does not know which of a network's tickets have gone in.
    fn most_waiting_from(&self, network: Network) -> u32 {
        self.sweeps.counts.of(network).at_most.min(self.waiting())
    }

    /// Refuses a ticket that the edge has found to be swept. Its turn ends at once, to free any slot it has.
    pub(super) fn refuse_swept_ticket(&mut self, place: Place, at: &Moment) -> Outcome {
        self.door.end_turn(place, &mut self.line.queue, at);
        Outcome::Expired(Expiry::Blocked)
    }

    /// Whether a member who joins again is refused the live ticket that they have. They are not if it has a
    /// session or a pass.
    pub(super) fn is_member_swept(&self, own: Number, joiner: &Joiner) -> bool {
        let place = self.placing().place_of(own);
        let is_spared = self.door.session(place).is_some() || self.line.queue.has_pass(place);
        self.sweeps.cover(joiner.networks) && !is_spared
    }
}
