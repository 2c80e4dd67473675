//! A sale with a Notifier beside it, and a receiver that answers as the test says.

use anteroom::engine::base::ids::Number;
use anteroom::engine::base::storage::Table;
use anteroom::engine::notifier::{Attempt, Notifier};
use anteroom::engine::protocol::notifier::Contact;
use fastrand::Rng;
use serde_json::{Value, json};

use super::id;
use super::league::Memory;
use super::sale::Sale;

pub struct Webhooks {
    pub sale: Sale,
    pub table: Memory,
    notifier: Notifier,
    pub status: u16,
}

impl Webhooks {
    pub fn new(mut settings: Value) -> Self {
        let secret = format!("whsec_{}", "fake".repeat(8));
        let webhook = json!({ "url": "https://shop.example/hook", "secret": secret });
        json_patch::merge(&mut settings, &json!({ "webhook": webhook }));
        let (sale, notifier) = (Sale::new(settings), Notifier::new(id("sale")));
        Self { sale, table: Memory::default(), notifier, status: 204 }
    }

    pub fn remind(&mut self, visitor: u32, contact: &str) {
        let (generation, contact) = (self.sale.generation(), Contact::new(contact).unwrap());
        self.notifier.remind(generation, Number(visitor), &contact, &self.table).unwrap();
        self.save();
    }

    /// One look at the Room, and one attempt at each delivery that is due.
    pub fn work(&mut self) {
        let (now, view) = (self.sale.now, self.sale.inspect(&[]));
        self.notifier.look(&view, &self.table, now).unwrap();
        self.save();
        let due = Notifier::due(&self.table, now, 100).unwrap();
        let visitors: Vec<_> = due.iter().filter_map(|it| it.notice.visitor()).collect();
        let view = self.sale.inspect(&visitors);
        let requests = self.notifier.prepare(due, &view, &self.table, 6, now).unwrap();
        self.save();
        for (delivery, _) in requests {
            let attempt = Attempt::Answered { status: self.status, retry_after: None };
            self.notifier.record(delivery, attempt, now, &mut Rng::with_seed(0));
        }
        self.save();
    }

    fn save(&mut self) {
        let mut writes = self.notifier.take_writes();
        writes.set(Notifier::KEY, Some(&self.notifier));
        self.table.write(&writes).unwrap();
    }
}
