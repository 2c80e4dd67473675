//! Who a standing is for.

use crate::engine::base::{EventId, Subject, TicketId};
use crate::engine::credentials::{Claims, Keys, Ticket};
use crate::engine::protocol::Subscription;

/// The default is someone who has no ticket.
#[derive(Clone, Debug, Default)]
pub struct Recipient {
    pub ticket: Option<TicketId>,
    /// The `sub` for their token. With `None`, they get a guest's `sub`.
    pub subject: Option<Subject>,
    /// A ticket to hand them: their first, or the same one under a newer key.
    pub new_ticket: Option<String>,
}

impl Recipient {
    pub fn of_ticket(ticket: &Ticket, keys: &Keys, event: &EventId) -> Self {
        let (subject, new_ticket) = (ticket.subject().cloned(), ticket.reissue(keys, event));
        Self { ticket: Some(ticket.id()), subject, new_ticket }
    }

    /// Signs a ticket for someone who has just been given a number.
    pub fn of_newcomer(
        id: TicketId,
        subject: Option<Subject>,
        keys: &Keys,
        event: &EventId,
    ) -> Self {
        let ticket = Ticket::sign(keys, event, id, subject.as_ref());
        Self { ticket: Some(id), subject, new_ticket: Some(ticket) }
    }

    pub fn of_subscription(
        Subscription { ticket_id, subject, new_ticket, .. }: &Subscription,
    ) -> Self {
        Self { ticket: Some(*ticket_id), subject: subject.clone(), new_ticket: new_ticket.clone() }
    }

    pub fn of_token(claims: &Claims) -> Self {
        Self { subject: Subject::new(&claims.sub), ..Self::default() }
    }
}
