//! Visitors' contacts: how they are set, read and moved, a batch at a time, and when they are deleted.

use std::collections::BTreeMap;

use super::state::{Notifier, PAGE, key};
use crate::engine::base::json::to_json;
use crate::engine::base::{
    Failure, Instant, Millis, Number, Places, Record, SECOND, Step, StorageError, Table, after,
    under,
};
use crate::engine::protocol::{Contact, ContactAction, ContactRequest, ErasedMember};

/// How long a new reminder waits for others, so that one look serves them all.
const GATHER: Millis = SECOND / 2;

/// A visitor may change their contact this often. Otherwise one ticket could have reminders sent to any
/// number of strangers.
const MAX_CORRECTIONS: u32 = 3;

const VOIDED_KEY: &str = "~voided";

/// What is stored for one ticket. A withdrawn contact is empty and keeps its row, so that withdrawing it does not reset
/// the count of corrections.
#[derive(Default)]
struct Known {
    contact: Option<Contact>,
    corrections: u32,
}

/// The tickets that a batch is about. Its writes are stored only at its end, so later requests see earlier ones here.
#[derive(Default)]
struct Tickets(BTreeMap<Number, Known>);

impl Tickets {
    fn read(numbers: Vec<Number>, table: &impl Table) -> Result<Self, StorageError> {
        let rows =
            |key: fn(Number) -> String| table.each(numbers.iter().copied().map(key).collect());
        let both = rows(contact_key)?.into_iter().zip(rows(corrections_key)?);
        let mut tickets = Self::default();
        for (&number, (contact, corrections)) in numbers.iter().zip(both) {
            *tickets.of(number) = Known {
                contact: contact.as_ref().map(Record::read).transpose()?,
                corrections: corrections.as_ref().map_or(Ok(0), Record::read)?,
            };
        }
        Ok(tickets)
    }

    fn of(&mut self, number: Number) -> &mut Known {
        self.0.entry(number).or_default()
    }
}

impl Notifier {
    /// Carries out visitors' requests in order, and replies with the contact that each one's ticket then has.
    pub fn handle(
        &mut self,
        requests: &[ContactRequest],
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<Vec<Contact>>, Failure> {
        let latest = requests.iter().map(|request| request.generation).max();
        let was_reset = self.follow_generation(latest.unwrap_or_default());
        let numbers = requests.iter().flat_map(ContactRequest::numbers).collect();
        let mut tickets =
            if was_reset { Tickets::default() } else { Tickets::read(numbers, table)? };
        let contacts = requests.iter().map(|request| self.answer(request, &mut tickets)).collect();
        let step = self.step(contacts, None);
        Ok(Step { wake_at: (!step.changes.is_empty()).then(|| now + GATHER), ..step })
    }

    fn answer(&mut self, request: &ContactRequest, tickets: &mut Tickets) -> Contact {
        let &ContactRequest { generation, number, ref action } = request;
        if generation != self.generation {
            return Contact::default();
        }
        match action {
            ContactAction::Read => {}
            ContactAction::Set(contact) => {
                self.replace(number, tickets.of(number), contact.clone())
            }
            &ContactAction::TakeFrom(earlier) => {
                let contact = tickets.of(earlier).contact.clone().unwrap_or_default();
                if !contact.is_empty() && earlier != number {
                    self.replace(number, tickets.of(number), contact);
                    self.replace(earlier, tickets.of(earlier), Contact::default());
                }
            }
        }
        tickets.of(number).contact.clone().unwrap_or_default()
    }

    /// Stores a contact in place of the `known` one. A correction gets its reminders afresh, since the earlier ones may
    /// have gone to a mistyped address.
    fn replace(&mut self, number: Number, known: &mut Known, contact: Contact) {
        if known.contact.as_ref().map_or(contact.is_empty(), |known| *known == contact) {
            return;
        }
        let is_correction =
            known.contact.is_some() && !contact.is_empty() && known.corrections < MAX_CORRECTIONS;
        if is_correction {
            known.corrections += 1;
            self.writes.set(corrections_key(number), Some(&known.corrections));
        }
        if known.contact.is_none() || is_correction {
            self.writes.set(key("new", number.0), Some(&number));
        }
        let had_one = known.contact.as_ref().is_some_and(|known| !known.is_empty());
        self.contacts =
            (self.contacts + u32::from(!contact.is_empty())).saturating_sub(had_one.into());
        self.writes.set(contact_key(number), Some(&contact));
        known.contact = Some(contact);
    }

    /// Deletes the contacts of a member's tickets. So that none is left under a guest's ticket, it also deletes any
    /// other that is the same as one of those, or that is the member's id.
    pub fn erase(
        &mut self,
        ErasedMember { member, generation, numbers }: &ErasedMember,
        table: &impl Table,
    ) -> Result<Step<()>, Failure> {
        // If it has yet to hear of a reset, it still has contacts whose members the Room no longer knows.
        if self.follow_generation(*generation) {
            return Ok(self.step((), None));
        }
        let rows = table.find(&Vec::from_iter(numbers.iter().copied().map(contact_key)))?;
        let mut own: Vec<Contact> = rows.iter().map(Record::read).collect::<Result<_, _>>()?;
        own.retain(|contact| !contact.is_empty());
        let as_uri = format!(":{}", &to_json(member)[1..]);
        let all = under("~contact/");
        for text in own.iter().map(to_json).chain([to_json(member), as_uri]) {
            let mut start = all.start.clone();
            while let Some(row) = table.search(&start..&all.end, &text, 1)?.pop() {
                let contact: Contact = row.read()?;
                let number = row
                    .name()
                    .parse()
                    .map_err(|error| StorageError::unreadable(&row.key, error))?;
                if own.contains(&contact) || contact.names(member) {
                    self.forget(Number(number), table)?;
                }
                start = after(&row.key);
            }
        }
        Ok(self.step((), None))
    }

    pub(super) fn forget(
        &mut self,
        number: Number,
        table: &impl Table,
    ) -> Result<(), StorageError> {
        if self.forgotten.insert(number)
            && let Some(contact) = table.get::<Contact>(&contact_key(number))?
        {
            self.contacts = self.contacts.saturating_sub(u32::from(!contact.is_empty()));
            self.writes.delete.extend([contact_key(number), corrections_key(number)]);
        }
        Ok(())
    }

    /// Deletes the contacts of a page of the tickets that have been voided since it last looked. Returns whether any
    /// are left.
    pub(super) fn forget_voided(
        &mut self,
        voided: &Places,
        table: &impl Table,
    ) -> Result<bool, StorageError> {
        if self.voided == voided.len() {
            return Ok(false);
        }
        let mut done: Places = table.get(VOIDED_KEY)?.unwrap_or_default();
        let fresh = voided.without(&done);
        for number in fresh.iter().take(PAGE) {
            self.forget(Number(number.0), table)?;
            done.insert(number);
        }
        self.voided = voided.count_shared(&done);
        self.writes.set(VOIDED_KEY, Some(&done));
        Ok(fresh.len() as usize > PAGE)
    }
}

pub(super) fn contact_key(number: Number) -> String {
    key("contact", number.0)
}

fn corrections_key(number: Number) -> String {
    key("corrections", number.0)
}
