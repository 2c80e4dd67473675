//! The routes that lead to an event's Notifier.

use serde::Deserialize;
use serde_json::Value;

use super::Edge;
use super::admin::TIMEOUT;
use super::answer::Answer;
use crate::engine::base::input;
use crate::engine::base::problem::{Code, Problem};
use crate::engine::protocol::notifier::{Contact, ToNotifier};
use crate::engine::settings::event::Event;
use crate::platform::rpc::Object;

impl Edge {
    pub(super) async fn serve_notify(&self, event: &Event) -> Result<Answer, Problem> {
        #[derive(Deserialize)]
        struct Body {
            contact: Option<String>,
        }
        // With `sameSite: none`, another site's form would arrive with the visitor's ticket.
        self.refuse_other_sites(event)?;
        let (ticket, _) = self.ticket(event)?;
        if ticket.generation() < event.generation {
            return Err(
                Code::InvalidTicket.because("the ticket is from before the event was reset")
            );
        }
        let Body { contact } = input::fields(self.body().await?, Code::InvalidRequest)?;
        let contact = Contact::new(
            &contact.ok_or_else(|| Code::InvalidRequest.because("contact: is required"))?,
        )?;
        self.tell_notifier(
            event,
            ToNotifier::Remind(ticket.generation(), ticket.number(), contact),
        )
        .await?;
        Ok(Answer::empty(204))
    }

    pub(super) async fn serve_deliveries(
        &self,
        event: &Event,
        message: ToNotifier,
    ) -> Result<Answer, Problem> {
        let status = if matches!(message, ToNotifier::List) { 200 } else { 202 };
        Ok(Answer::json(&self.tell_notifier(event, message).await?).status(status))
    }

    async fn tell_notifier(&self, event: &Event, message: ToNotifier) -> Result<Value, Problem> {
        event
            .settings
            .webhook
            .as_ref()
            .ok_or_else(|| Code::NoWebhook.because("this event has no webhook"))?;
        Object::Notifier(&event.id).call(&self.isolate.env, &(&event.id, message), TIMEOUT).await
    }
}
