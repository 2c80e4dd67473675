//! A sale with a Notifier beside it, and a receiver that answers as the test says.

use anteroom::engine::base::{Failure, Instant, MemoryTable, Millis, Number, Step};
use anteroom::engine::notifier::{Attempt, Notifier, Wave, WebhookRequest};
use anteroom::engine::protocol::{Contact, ContactAction, ContactRequest, RoomView};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::id;
use crate::support::object::Object;
use crate::support::sale::Sale;

pub struct Webhooks {
    pub sale: Sale,
    pub notifier: Object<Notifier>,
    pub status: u16,
    pub retry_after: Option<&'static str>,
    /// The id and the body of every request that the receiver has had.
    pub received: Vec<(String, Value)>,
}

impl Webhooks {
    pub fn new(mut settings: Value) -> Self {
        let secret = format!("whsec_{}", "fake".repeat(8));
        let webhook = json!({ "url": "https://shop.example/hook", "secret": secret });
        json_patch::merge(&mut settings, &json!({ "webhook": webhook }));
        let (sale, notifier) =
            (Sale::new(settings), Object::starting_as(Notifier::new(id("sale"))));
        Self { sale, notifier, status: 204, retry_after: None, received: Vec::new() }
    }

    pub fn remind(&mut self, visitor: u32, contact: &str) {
        self.ask([(visitor, ContactAction::Set(Contact::new(contact).unwrap()))]);
    }

    /// Sends these visitors' requests in one batch, and returns the answers.
    pub fn ask(&mut self, actions: impl IntoIterator<Item = (u32, ContactAction)>) -> Value {
        let generation = self.sale.generation();
        let request =
            |(visitor, action)| ContactRequest { generation, number: Number(visitor), action };
        let requests = Vec::from_iter(actions.into_iter().map(request));
        json!(self.run(|notifier, table, now| notifier.handle(&requests, table, now)))
    }

    /// Runs the alarm: one look at the Room, and one wave of what is due.
    pub fn work(&mut self) {
        self.notifier.alarm = None;
        let view = self.inspect(&[]);
        let next_look = self.run(|it, table, now| it.look(&view, table, now));
        if let Some(wave) = Wave::due(&self.notifier.table, self.sale.now).unwrap() {
            let view = self.inspect(&wave.visitors());
            let requests = self.run(|it, table, now| it.prepare(wave, &view, table, now));
            for (delivery, request) in requests {
                let attempt = self.receive(request);
                self.run(|it, _, now| {
                    Ok(it.record(delivery, attempt, now, &mut Rng::with_seed(0)))
                });
            }
        }
        self.run(|it, table, now| it.sleep(next_look, table, now));
    }

    /// Time passes, and the Notifier works whenever it has asked to. Returns the types that were sent.
    pub fn pass(&mut self, duration: Millis) -> Vec<String> {
        let (until, known) = (self.sale.now + duration, self.received.len());
        self.work();
        while let Some(at) = self.notifier.alarm.filter(|at| *at <= until) {
            self.sale.pass(at - self.sale.now);
            self.work();
        }
        self.sale.pass(until - self.sale.now);
        self.received[known..]
            .iter()
            .map(|(_, body)| body["type"].as_str().unwrap().into())
            .collect()
    }

    pub fn list(&mut self) -> Value {
        self.notifier.read(|it, table, now| it.list(table, now).unwrap())
    }

    pub fn run<T>(
        &mut self,
        command: impl FnOnce(&mut Notifier, &MemoryTable, Instant) -> Result<Step<T>, Failure>,
    ) -> T {
        self.notifier.now = self.sale.now;
        self.notifier.run(command).unwrap()
    }

    fn inspect(&mut self, visitors: &[Number]) -> RoomView {
        let off_since = self.notifier.read(|notifier, _, _| notifier.off_since());
        self.sale.run(|room, _, now| room.hear_notifier(off_since, visitors, now))
    }

    fn receive(&mut self, request: WebhookRequest) -> Attempt {
        let (_, id) = request.headers.iter().find(|(name, _)| *name == "webhook-id").unwrap();
        self.received.push((id.clone(), serde_json::from_str(&request.body).unwrap()));
        Attempt::Answered { status: self.status, retry_after: self.retry_after.map(String::from) }
    }
}
