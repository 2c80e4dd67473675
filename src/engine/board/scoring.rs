//! Changes to one member's score.

use serde_json::{Value, json};

use super::member_rows::{load_entry, member_key, row_value};
use super::rank_index::{RankIndex, RankKey};
use super::receipts::IdempotencyKey;
use super::{Board, MAX_MEMBERS};
use crate::engine::base::problem::{Code, Problem};
use crate::engine::base::storage::{Table, Writes};
use crate::engine::base::time::Instant;
use crate::engine::protocol::board_feed::ScoreChange;
use crate::engine::protocol::score_entry::{ScoreEntry, ScoreWrite, Scoring};

impl Board {
    /// Answers with the score, the rank and the revision. A retry under `key` gets the same answer.
    pub fn write(
        &mut self,
        write: ScoreWrite,
        key: Option<&str>,
        table: &impl Table,
        now: Instant,
    ) -> Result<Value, Problem> {
        let claim = key.map(|key| IdempotencyKey::new(key, &json!(write).to_string()));
        self.writing(claim, table, now, |board| {
            let before = load_entry(&write.member, table)?;
            board.check_space(usize::from(
                before.is_none() && !matches!(write.scoring, Scoring::Remove),
            ))?;
            let (member, mut writes) = (write.member.clone(), Writes::default());
            let after = board.apply(write, before.as_ref(), &mut writes, table)?;
            let order = board.order(table)?;
            let after = after.map(|entry| order.ranked(entry));
            if !writes.is_empty() {
                board.publish(
                    Some(ScoreChange { member, before, after: after.clone() }),
                    writes,
                    table,
                )?;
            }
            let (score, rank) = after.map(|it| (it.entry.score, it.rank)).unzip();
            Ok(json!({ "score": score, "rank": rank, "revision": board.head.revision }))
        })
    }

    /// What comes before and after every write.
    pub(super) fn writing(
        &mut self,
        claim: Option<IdempotencyKey>,
        table: &impl Table,
        now: Instant,
        write: impl FnOnce(&mut Self) -> Result<Value, Problem>,
    ) -> Result<Value, Problem> {
        if let Some(answer) =
            claim.as_ref().map_or(Ok(None), |claim| claim.earlier_answer(table))?
        {
            return Ok(answer);
        }
        let (settings, (meter, as_of)) = (&self.listing.settings, &mut self.allowance);
        if settings.has_ended(now) {
            return Err(Code::BoardEnded.because("the board has ended, and is read-only"));
        }
        meter.refill(settings.writes_per_minute, settings.write_burst(), now - *as_of);
        *as_of = now.max(*as_of);
        if !meter.try_take() {
            let detail = format!("writesPerMinute: the board takes {}", settings.writes_per_minute);
            return Err(Code::TooManyWrites.because(detail));
        }
        self.freeze_due(table, now)?;
        let answer = write(self)?;
        if let Some(claim) = claim {
            self.store(&claim.settle(&answer, self.head.revision, table, now)?, table)?;
        }
        Ok(answer)
    }

    pub(super) fn check_space(&self, newcomers: usize) -> Result<(), Problem> {
        let members = self.head.members + newcomers;
        let detail =
            || format!("that would make {members} members, and a board holds {MAX_MEMBERS}");
        (members <= MAX_MEMBERS).then_some(()).ok_or_else(|| Code::LimitReached.because(detail()))
    }

    /// Changes the order, and adds the rows to match. Returns the member's entry.
    pub(super) fn apply(
        &mut self,
        ScoreWrite { member, name, scoring }: ScoreWrite,
        before: Option<&ScoreEntry>,
        writes: &mut Writes,
        table: &impl Table,
    ) -> Result<Option<ScoreEntry>, Problem> {
        let score = match scoring {
            Scoring::Add(more) => {
                let sum = before.map(|it| it.score).unwrap_or_default().plus(more);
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
                .filter(|it| it.score == score)
                .map_or(self.head.reached + 1, |it| it.reached),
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
        (self.head.members, self.order) = (order.len(), order.into());
        writes.set(row, after.as_ref().map(row_value).as_ref());
        Ok(after)
    }
}
