//! Changes to one member's score.

use serde_json::{Value, json};

use super::member_rows::{load_entry, member_key, row_value};
use super::rank_index::{RankIndex, RankKey};
use super::receipts::IdempotencyKey;
use super::state::Board;
use crate::engine::base::import::{self, Importable};
use crate::engine::base::{Code, Failure, Instant, Step, Subject, Table, Writes};
use crate::engine::protocol::{ScoreChange, ScoreEntry, ScoreWrite, Scoring};

impl Board {
    /// Changes a score, and answers with the score, the rank and the revision. A retry under `key` gets
    /// the same answer.
    pub fn write(
        &mut self,
        write: ScoreWrite,
        key: Option<&str>,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<Value>, Failure> {
        let key = key.map(|key| IdempotencyKey::new(key, &json!(write).to_string()));
        if let Some(answer) = self.begin_write(key.as_ref(), table, now)? {
            return Ok(Step::new(answer, Writes::default()));
        }
        if !self.make_due_copies(table, now)? {
            return Err(Self::busy().into());
        }
        let before = load_entry(&write.member, table)?;
        let is_newcomer = before.is_none() && !matches!(write.scoring, Scoring::Remove);
        self.check_space(usize::from(is_newcomer))?;

        let member = write.member.clone();
        let mut writes = Writes::default();
        let after =
            self.apply(write, self.head.reached + 1, before.as_ref(), &mut writes, table)?;
        let order = self.order(table)?;
        let after = after.map(|entry| order.ranked(entry));
        if !writes.is_empty() {
            self.publish(Some(ScoreChange { member, before, after: after.clone() }), &mut writes);
        }
        let (score, rank) = after.map(|after| (after.entry.score, after.rank)).unzip();
        let answer = json!({ "score": score, "rank": rank, "revision": self.head.revision });
        if let Some(key) = key {
            key.keep(&answer, self.head.revision, &mut writes, table, now)?;
        }
        Ok(Step::new(answer, writes))
    }

    /// Removes every trace of a member, even from a board that has ended or is past its limit on writes.
    pub fn erase(
        &mut self,
        member: &Subject,
        table: &impl Table,
        now: Instant,
    ) -> Result<Step<()>, Failure> {
        self.check_not_importing()?;
        // What is left of a refused file may name them too.
        if import::sweep(table)? || !self.make_due_copies(table, now)? {
            return Err(Self::busy().into());
        }
        self.erase_from_copies(member, table)?;
        let mut writes = Writes::default();
        if let Some(before) = load_entry(member, table)? {
            let removal =
                ScoreWrite { member: member.clone(), name: None, scoring: Scoring::Remove };
            self.apply(removal, self.head.reached, Some(&before), &mut writes, table)?;
            self.publish(None, &mut writes);
        }
        Ok(Step::new((), writes))
    }

    /// Checks that the board takes a write now. If the write has been made before, returns the answer that it had.
    pub(super) fn begin_write(
        &mut self,
        key: Option<&IdempotencyKey>,
        table: &impl Table,
        now: Instant,
    ) -> Result<Option<Value>, Failure> {
        self.check_not_importing()?;
        if let answer @ Some(_) = key.map_or(Ok(None), |key| key.earlier_answer(table))? {
            return Ok(answer);
        }
        let settings = &self.listing.settings;
        let (meter, as_of) = &mut self.allowance;
        if settings.has_ended(now) {
            return Code::BoardEnded.refuse("the board has ended, and is read-only");
        }
        meter.refill(settings.writes_per_minute, settings.write_burst(), now - *as_of);
        *as_of = now.max(*as_of);
        if !meter.try_take() {
            let detail = format!("writesPerMinute: the board takes {}", settings.writes_per_minute);
            return Code::TooManyWrites.refuse(detail);
        }
        Ok(None)
    }

    /// Changes the order, and adds the rows to match. Returns the member's entry. A new score is stamped with
    /// `reached`, which no other entry may have.
    pub(super) fn apply(
        &mut self,
        ScoreWrite { member, name, scoring }: ScoreWrite,
        reached: u64,
        before: Option<&ScoreEntry>,
        writes: &mut Writes,
        table: &impl Table,
    ) -> Result<Option<ScoreEntry>, Failure> {
        let score = match scoring {
            Scoring::Add(more) => {
                let sum = before.map(|before| before.score).unwrap_or_default().plus(more);
                Some(sum.map_err(|fault| {
                    Code::InvalidRequest.because(format!("add: the sum {fault}"))
                })?)
            }
            Scoring::Set(score) => Some(score),
            Scoring::Remove => None,
        };
        let row = member_key(&member);
        let after = score.map(|score| ScoreEntry {
            member,
            name: name.or_else(|| before?.name.clone()).filter(|name| !name.is_empty()),
            score,
            reached: before
                .filter(|before| before.score == score)
                .map_or(reached, |before| before.reached),
        });
        if after.as_ref() == before {
            return Ok(after);
        }
        let mut order = self.order.take().map_or_else(|| RankIndex::restore(table), Ok)?;
        if let Some(key) = before.map(RankKey::of) {
            order.remove(key);
            writes.delete.push(key.row());
        }
        if let Some(entry) = &after {
            self.head.reached = self.head.reached.max(entry.reached);
            order.insert(RankKey::of(entry));
            writes.set(RankKey::of(entry).row(), Some(&entry.member));
        }
        self.head.members = order.len();
        self.order = order.into();
        writes.set(row, after.as_ref().map(row_value).as_ref());
        Ok(after)
    }
}
