//! The forms that the origin is working on, and the sessions that it has lately released.

use serde::{Deserialize, Serialize};

use super::deadlines::Deadlines;
use crate::engine::base::{Instant, Place, StorageError, Table};
use crate::engine::protocol::{CONFIRMATION_LIFE, FormId, LONGEST_FORM};
use crate::engine::room::changes::RoomChanges;

/// With their URLs, this many take 10 MB at most. Past it the oldest is forgotten early.
const MAX_RELEASED: u32 = 10_000;

#[derive(Debug, Default)]
pub struct Orders {
    /// Each session has one at most. They last seconds, so they are not stored.
    forms: Deadlines<Place, FormId>,
    /// Each has the URL of its confirmation, if there is one.
    released: Deadlines<Place, Option<String>>,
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
        }
        if self.released.len() > MAX_RELEASED {
            self.released.pop_due(u64::MAX);
        }
    }

    pub fn is_released(&self, place: Place) -> bool {
        self.released.deadline(&place).is_some()
    }

    pub fn confirmation(&self, place: Place) -> Option<String> {
        self.released.get(&place)?.1
    }

    pub fn forget_old(&mut self, now: Instant) {
        while self.forms.pop_due(now.0).or_else(|| self.released.pop_due(now.0)).is_some() {}
    }

    pub fn next_expiry(&self) -> Option<Instant> {
        self.released.next_deadline().map(Instant)
    }

    pub fn store(&mut self, changes: &mut RoomChanges) {
        let Self { forms, released } = self;
        forms.take_changed();
        for place in released.take_changed() {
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
