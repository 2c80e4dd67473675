//! Adding codes, checking one, revoking one, and giving them all back.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::guesses::{Guesser, Guesses};
use super::random::spell;
use super::sheet::{self, CodeSheet};
use crate::engine::base::{
    Code, Failure, Instant, Problem, Record, Seed, Step, StorageError, Stored, Table, Upload,
    Version, Writes, after, count_distinct, under,
};
use crate::engine::protocol::{AccessCode, CodeCheck, CodeVerdict, ListedCode};

/// About 100 MB of storage.
const MAX_CODES: usize = 2_000_000;

/// The most codes that one request can generate, since its answer lists them all.
pub const MAX_GENERATED: u32 = 100_000;

/// Writing many rows together, in key order, means that each page of storage is written fewer times.
const STORED_AT_ONCE: usize = 20_000;
const EXPORTED_AT_ONCE: usize = 5_000;

const HEAD: &str = "codes";
const CODES: &str = "~code/";

#[derive(Debug, Serialize, Deserialize)]
pub struct CodeList {
    /// The version at which its event was created.
    pub made: Version,
    pub count: usize,
    /// Rises with each change.
    revision: u64,
    #[serde(skip)]
    guesses: Guesses,
}

impl CodeList {
    pub fn new(made: Version) -> Self {
        Self { made, count: 0, revision: 0, guesses: Guesses::default() }
    }

    /// Checks visitors' codes, with one read for all of them.
    pub fn check(
        &mut self,
        checks: &[CodeCheck],
        table: &impl Table,
        now: Instant,
    ) -> Result<Vec<CodeVerdict>, Failure> {
        let rows = table.each(checks.iter().map(|CodeCheck(code, _)| key(code)).collect())?;
        let mut verdicts = Vec::new();
        for (check, row) in checks.iter().zip(rows) {
            let listed: Option<ListedCode> = row.as_ref().map(Record::read).transpose()?;
            verdicts.push(self.judge(check, listed, now));
        }
        Ok(verdicts)
    }

    /// A wrong code counts against its address.
    fn judge(
        &mut self,
        CodeCheck(code, from): &CodeCheck,
        listed: Option<ListedCode>,
        now: Instant,
    ) -> CodeVerdict {
        let guesser = Guesser::of(*from, code);
        self.guesses.check(guesser, now)?;
        let refusal = match listed {
            Some(ListedCode { uses: 0, .. }) => Code::CodeRevoked.because("code: has been revoked"),
            Some(listed) => return Ok(listed.uses),
            None => Problem::invalid_code(),
        };
        self.guesses.note_wrong(guesser, now);
        Err(refusal)
    }

    pub fn look_up(code: &AccessCode, table: &impl Table) -> Result<ListedCode, Failure> {
        Ok(table
            .get(&key(code))?
            .ok_or(Code::UnknownCode.because("this event has no such code"))?)
    }

    pub fn revoke(
        &mut self,
        code: &AccessCode,
        table: &impl Table,
    ) -> Result<Step<ListedCode>, Failure> {
        let (revoked, mut writes) =
            (ListedCode { uses: 0, ..Self::look_up(code, table)? }, Writes::default());
        writes.set(key(code), Some(&revoked));
        Ok(Step::new(revoked, writes))
    }

    /// Adds every code in a file, or none. The file is read twice, so that nothing is written until all of it is
    /// known to be good.
    pub fn import(&mut self, upload: Upload, table: &impl Table) -> Result<Step<Value>, Failure> {
        let sheet = CodeSheet::open(upload)?;
        let ids =
            || sheet.lines().map(|line| line.map(|(row, code, _)| (row, code.as_str().into())));
        let imported =
            count_distinct(ids, "code", (MAX_CODES, &format!("an event holds {MAX_CODES} codes")))?;
        let codes = || sheet.lines().flatten().map(|(_, code, listed)| (code, listed));
        if self.count + imported > MAX_CODES {
            let mut newcomers = 0;
            in_batches(codes(), table, |batch| {
                newcomers += batch.iter().filter(|(.., before)| before.is_none()).count();
                Ok(())
            })?;
            self.check_space(newcomers)?;
        }
        self.add(codes(), table)?;
        Ok(Step::new(json!({ "imported": imported, "total": self.count }), Writes::default()))
    }

    /// Adds `count` random codes. `seed` must be secret, and used for nothing else.
    pub fn generate(
        &mut self,
        count: u32,
        uses: u32,
        seed: Seed,
        table: &impl Table,
    ) -> Result<Step<Value>, Failure> {
        self.check_space(count as usize)?;
        let codes: Vec<_> = (0..count).map(|index| spell(seed.for_part(index))).collect();
        let listed = |code: &String| {
            Some((AccessCode::new(code).ok()?, ListedCode { code: code.clone(), uses }))
        };
        self.add(codes.iter().filter_map(listed), table)?;
        Ok(Step::new(json!({ "codes": codes, "total": self.count }), Writes::default()))
    }

    /// Returns the range of every code's key, from which an export starts.
    pub fn all_keys() -> Range<String> {
        under(CODES)
    }

    /// The next page of an export, and the keys that are left after it.
    pub fn export(
        Range { start, end }: Range<String>,
        table: &impl Table,
    ) -> Result<(String, Option<Range<String>>), StorageError> {
        let rows = table.range(&start..&end, EXPORTED_AT_ONCE)?;
        let rest = rows.get(EXPORTED_AT_ONCE - 1).map(|last| after(&last.key)..end);
        Ok((sheet::write(rows.iter().map(Record::read).collect::<Result<_, _>>()?), rest))
    }

    /// Returns the next rows after this key, for a list that is moving to another object. The head comes last, so
    /// that the list does not exist there until it is whole.
    pub fn rows_to_move(
        last: Option<String>,
        table: &impl Table,
    ) -> Result<Vec<Record>, StorageError> {
        let Range { start, end } = Self::all_keys();
        let mut rows = table.range(&last.map_or(start, |key| after(&key))..&end, STORED_AT_ONCE)?;
        if rows.len() < STORED_AT_ONCE {
            rows.extend(table.row(HEAD)?);
        }
        Ok(rows)
    }

    /// Returns the key of the last row that has arrived, in the table that a list is moving to.
    pub fn last_moved(table: &impl Table) -> Result<Option<String>, StorageError> {
        let Range { start, end } = Self::all_keys();
        Ok(table.last_keys(&start..&end, 1)?.pop())
    }

    /// The values that an import changes, for the audit log.
    pub fn audited(&self) -> Value {
        json!({ "codes": self.count, "revision": self.revision })
    }

    /// Stores the codes. One that is already listed gets its new number of uses, unless it has been revoked.
    fn add(
        &mut self,
        codes: impl Iterator<Item = (AccessCode, ListedCode)>,
        table: &impl Table,
    ) -> Result<(), StorageError> {
        table.atomically(|| {
            in_batches(codes, table, |batch| {
                let mut writes = Writes::default();
                for (key, listed, before) in batch {
                    self.count += usize::from(before.is_none());
                    if before.is_none_or(|before| before.uses > 0 && before != listed) {
                        writes.set(key, Some(&listed));
                    }
                }
                self.revision += u64::from(!writes.is_empty());
                writes.set(HEAD, Some(self));
                table.write(&writes).map(drop)
            })
        })
    }

    fn check_space(&self, newcomers: usize) -> Result<(), Problem> {
        let total = self.count + newcomers;
        let detail = || format!("that would make {total} codes, and an event holds {MAX_CODES}");
        (total <= MAX_CODES).then_some(()).ok_or_else(|| Code::LimitReached.because(detail()))
    }
}

impl Stored for CodeList {
    type Changes = Writes;

    fn restore(table: &impl Table) -> Result<Option<Self>, StorageError> {
        table.get(HEAD)
    }

    fn missing() -> Problem {
        Code::Unavailable.because("the list of codes is not set up")
    }

    fn writes(&self, changes: Writes) -> Writes {
        changes
    }
}

fn key(code: &AccessCode) -> String {
    [CODES, code.as_str()].concat()
}

/// Calls `take` with sorted batches of each code's key, its new row, and the row that is stored now, if any.
fn in_batches(
    codes: impl Iterator<Item = (AccessCode, ListedCode)>,
    table: &impl Table,
    mut take: impl FnMut(Vec<(String, ListedCode, Option<ListedCode>)>) -> Result<(), StorageError>,
) -> Result<(), StorageError> {
    let mut codes = codes.map(|(code, listed)| (key(&code), listed)).peekable();
    while codes.peek().is_some() {
        let mut batch: Vec<_> = codes.by_ref().take(STORED_AT_ONCE).collect();
        batch.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let rows = table.each(batch.iter().map(|(key, _)| key.clone()).collect())?;
        let with_row = |((key, listed), row): (_, Option<Record>)| {
            Ok((key, listed, row.map(|row| row.read()).transpose()?))
        };
        take(batch.into_iter().zip(rows).map(with_row).collect::<Result<_, StorageError>>()?)?;
    }
    Ok(())
}
