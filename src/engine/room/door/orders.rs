//! The forms that the origin is working on, and the sessions that it has lately released.

use serde::{Deserialize, Serialize};

use super::deadlines::Deadlines;
use crate::engine::base::{Instant, Place, Places, StorageError, Table};
use crate::engine::protocol::{CONFIRMATION_LIFE, FormId, LONGEST_FORM};
use crate::engine::room::changes::RoomChanges;
use crate::engine::room::limits::{MAX_FORMS, MAX_RELEASED};

#[derive(Debug, Default)]
pub struct Orders {
    /// Each session has one at most. They last seconds, so they are not stored.
    forms: Deadlines<Place, FormId>,
    /// Each has the URL of its confirmation, if there is one.
    released: Deadlines<Place, Option<String>>,
    changed: Places,
}

#[derive(Serialize, Deserialize)]
struct Row {
    until: Instant,
    confirmation: Option<String>,
}

impl Orders {
    pub fn form_at_origin(&self, place: Place) -> Option<FormId> {
        self.forms.get(&place).map(|(_, form)| form)
    }

    pub fn has_space_for_form(&self) -> bool {
        self.forms.len() < MAX_FORMS
    }

    pub fn memory(&self) -> usize {
        let urls = self.released.iter().flat_map(|(_, url)| url).map(String::len);
        self.forms.memory() + self.released.memory() + urls.sum::<usize>()
    }

    pub fn note_sent(&mut self, place: Place, form: FormId, now: Instant) {
        self.forms.insert(place, (now + LONGEST_FORM).0, form);
    }

    pub fn note_answered(&mut self, place: Place, form: FormId) {
        if self.form_at_origin(place) == Some(form) {
            self.forms.remove(&place);
        }
    }

    /// Remembers a release. If it is repeated, the first counts.
    pub fn note_released(&mut self, place: Place, confirmation: Option<String>, now: Instant) {
        self.forms.remove(&place);
        if !self.is_released(place) {
            self.released.insert(place, (now + CONFIRMATION_LIFE).0, confirmation);
            self.changed.insert(place);
        }
        if self.released.len() > MAX_RELEASED
            && let Some(oldest) = self.released.pop_due(u64::MAX)
        {
            self.changed.insert(oldest);
        }
    }

    pub fn is_released(&self, place: Place) -> bool {
        self.released.deadline(&place).is_some()
    }

    pub fn confirmation(&self, place: Place) -> Option<String> {
        self.released.get(&place)?.1
    }

    pub fn forget_old(&mut self, now: Instant) {
        while self.forms.pop_due(now.0).is_some() {}
        while let Some(place) = self.released.pop_due(now.0) {
            self.changed.insert(place);
        }
    }

    pub fn next_expiry(&self) -> Option<Instant> {
        self.released.next_deadline().map(Instant)
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        let Self { released, changed, forms: _ } = self;
        for place in std::mem::take(changed).iter() {
            let row = |(until, confirmation)| Row { until: Instant(until), confirmation };
            changes.set(format!("order/{}", place.0), released.get(&place).map(row));
        }
    }

    pub fn restore(&mut self, table: &impl Table) -> Result<(), StorageError> {
        table.visit("order/", |row| {
            let unreadable = |error| StorageError::unreadable(&row.key, error);
            let Row { until, confirmation } = row.read()?;
            let place = Place(row.name().parse().map_err(unreadable)?);
            self.released.insert(place, until.0, confirmation);
            Ok(())
        })
    }
}
