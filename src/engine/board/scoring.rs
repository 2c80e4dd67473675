//! Changes to one member's score.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::order::Order;
use super::receipts::Claim;
use super::{Board, Entry, MAX_MEMBERS, Move, Score, entry};
use crate::engine::credentials::Subject;
use crate::engine::input;
use crate::engine::problem::{Code, Problem};
use crate::engine::storage::{Table, Writes};
use crate::engine::time::Instant;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub member: Subject,
    /// `None` keeps the name, and an empty one clears it.
    pub name: Option<String>,
    pub scoring: Scoring,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Scoring {
    Add(Score),
    Set(Score),
    Remove,
}

impl Write {
    /// Reads a request's body.
    pub fn parse(body: Value) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Body {
            member: Option<String>,
            name: Option<String>,
            add: Option<i64>,
            set: Option<i64>,
        }
        let Body { member, name, add, set } = input::fields(body, Code::InvalidRequest)?;
        Ok(Self {
            member: entry::member(&member.unwrap_or_default()).map_err(invalid("member"))?,
            name: name.as_deref().map(entry::name).transpose().map_err(invalid("name"))?,
            scoring: match (add, set) {
                (Some(points), None) => Scoring::Add(Score::new(points).map_err(invalid("add"))?),
                (None, Some(points)) => Scoring::Set(Score::new(points).map_err(invalid("set"))?),
                _ => return Err(Code::InvalidRequest.because("send either `add` or `set`")),
            },
        })
    }
}

impl Board {
    /// Answers with the score, the rank and the revision. A retry under `key` gets the same answer.
    pub fn write(
        &mut self,
        write: Write,
        key: Option<&str>,
        table: &impl Table,
        now: Instant,
    ) -> Result<Value, Problem> {
        let claim = key.map(|key| Claim::new(key, &json!(write).to_string()));
        self.writing(claim, table, now, |board| {
            let before = Entry::load(&write.member, table)?;
            board.check_space(usize::from(
                before.is_none() && !matches!(write.scoring, Scoring::Remove),
            ))?;
            let (member, mut writes) = (write.member.clone(), Writes::default());
            let after = board.apply(write, before.as_ref(), &mut writes, table)?;
            let order = board.order(table)?;
            let after = after.map(|entry| order.ranked(entry));
            if !writes.is_empty() {
                board.publish(
                    Some(Move { member, before, after: after.clone() }),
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
        claim: Option<Claim>,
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
        Write { member, name, scoring }: Write,
        before: Option<&Entry>,
        writes: &mut Writes,
        table: &impl Table,
    ) -> Result<Option<Entry>, Problem> {
        let score = match scoring {
            Scoring::Add(more) => {
                let sum = before.map(|it| it.score).unwrap_or_default().plus(more);
                Some(sum.map_err(|fault| invalid("add")(&format!("the sum {fault}")))?)
            }
            Scoring::Set(score) => Some(score),
            Scoring::Remove => None,
        };
        let row = Entry::row_of(&member);
        let after = score.map(|score| Entry {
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
        let mut order = self.order.take().map_or_else(|| Order::restore(table), Ok)?;
        if let Some(key) = before.map(Entry::key) {
            order.remove(key);
            writes.delete.push(key.row());
        }
        if let Some(entry) = &after {
            self.head.reached = self.head.reached.max(entry.reached);
            order.insert(entry.key());
            writes.set(entry.key().row(), Some(&entry.member));
        }
        (self.head.members, self.order) = (order.len(), order.into());
        writes.set(row, after.as_ref().map(Entry::stored).as_ref());
        Ok(after)
    }
}

fn invalid(field: &str) -> impl Fn(&str) -> Problem {
    move |fault| Code::InvalidRequest.because(format!("{field}: {fault}"))
}
