//! Lets each session's forms go to the origin one at a time, and none once the origin has released the session.

use super::{Moment, Room};
use crate::engine::base::Place;
use crate::engine::protocol::{OrderState, OrderStep, Sender};

impl Room {
    /// Takes in what the origin has answered. This comes before any form of the same batch is judged.
    pub(super) fn see_order(&mut self, place: Place, step: &OrderStep, at: &Moment) {
        match step {
            OrderStep::Answered(form) => self.door.orders.note_answered(place, *form),
            // It counts even if the place has moved to another device while the origin was working.
            OrderStep::Released(confirmation) => {
                self.door.release(place, at);
                self.door.orders.note_released(place, confirmation.clone(), at.now);
            }
            OrderStep::Ask | OrderStep::Send(_) => {}
        }
    }

    pub(super) fn answer_order(
        &mut self,
        place: Place,
        sender: Sender,
        step: &OrderStep,
        at: &Moment,
    ) -> OrderState {
        let orders = &self.door.orders;
        if orders.is_released(place) {
            // A confirmation's URL can be a secret, so a device that the place has left is not given it.
            let has_place = sender.browser.moves >= self.moves.times(place);
            return OrderState::Ordered(orders.confirmation(place).filter(|_| has_place));
        }
        match (orders.form_at_origin(place), step) {
            (Some(other), _) if *step != OrderStep::Send(other) => return OrderState::Busy,
            _ if self.door.admissions().ended().contains(place) => return OrderState::Ended,
            (None, OrderStep::Send(_)) if !orders.has_space_for_form() => return OrderState::Busy,
            // A session that has just run out counts too, since the gate has let its form through.
            (None, &OrderStep::Send(form)) => {
                self.door.orders.note_sent(place, form, at.now);
            }
            _ => {}
        }
        OrderState::Clear
    }
}
