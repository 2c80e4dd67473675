//! Adding codes, checking one, revoking one, and giving them all back.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::guesses::{Guesser, Guesses};
use super::random::spell;
use super::sheet::{self, CodeSheet, DEFAULT_USES, HEADER};
use crate::engine::base::import::{Effect, Importable, Line, LineOf, Plan};
use crate::engine::base::{
    Code, Failure, Instant, Problem, Record, Seed, Step, StorageError, Stored, Table, Version,
    Writes, after, under,
};
use crate::engine::protocol::{AccessCode, CodeCheck, CodeId, CodeVerdict, FoundCode, ListedCode};

/// About 130 MB of storage, if they are generated ones.
const MAX_CODES: usize = 2_000_000;

/// The most codes that one request can generate, since its answer lists them all.
pub const MAX_GENERATED: u32 = 100_000;

/// Moves and exports go in pages of this many rows, which take 2 MB at most.
const PAGE: usize = 5_000;

const HEAD: &str = "codes";
const CODES: &str = "~code/";

#[derive(Debug, Serialize, Deserialize)]
pub struct CodeList {
    /// The version at which its event was created.
    pub made: Version,
    pub count: usize,
    /// Rises with each import that changes anything.
    revision: u64,
    #[serde(skip)]
    guesses: Guesses,
}

/// A code as it is stored. An import writes its rows for the list's next revision, and so they all take effect at the
/// moment when the revision rises.
#[derive(Serialize, Deserialize)]
struct CodeRow {
    code: String,
    uses: u32,
    /// The revision from which the row holds. It is 0 if staff have set its uses, which they do by storing a bare
    /// [`ListedCode`], and in the rows of release 0.1.0, where every revocation was for good.
    #[serde(default)]
    since: u64,
    /// What holds before that, if the code was listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    was: Option<ListedCode>,
}

impl CodeRow {
    /// Says what a line with this spelling and these uses does to the code.
    fn effect_of(&self, (code, given): &(String, Option<u32>)) -> Effect {
        let uses = given.unwrap_or(DEFAULT_USES);
        match (self.uses, uses) {
            (0, 0) => Effect::Unchanged,
            // The code may have leaked. So a file undoes only another file's revocation, and only with a number.
            (0, _) if self.since == 0 || given.is_none() => Effect::StillRevoked,
            (0, _) => Effect::Restored,
            (_, 0) => Effect::Revoked,
            _ if (&self.code, self.uses) == (code, uses) => Effect::Unchanged,
            _ => Effect::Changed,
        }
    }

    fn at_revision(self, revision: u64) -> Option<ListedCode> {
        let Self { code, uses, since, was } = self;
        if since <= revision { Some(ListedCode { code, uses }) } else { was }
    }
}

/// What is left of an export, which shows the list as it was at one revision.
pub struct Export {
    revision: u64,
    keys: Range<String>,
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
        let found =
            self.find(&Vec::from_iter(checks.iter().map(|CodeCheck(code, _)| code)), table)?;
        Ok(checks.iter().zip(found).map(|(check, found)| self.judge(check, found, now)).collect())
    }

    /// A wrong code counts against its address.
    fn judge(
        &mut self,
        CodeCheck(code, from): &CodeCheck,
        found: Option<(String, ListedCode)>,
        now: Instant,
    ) -> CodeVerdict {
        let guesser = Guesser::of(*from, code);
        self.guesses.check(guesser, now)?;
        let refusal = match found {
            Some((_, ListedCode { uses: 0, .. })) => {
                Code::CodeRevoked.because("code: has been revoked")
            }
            Some((id, listed)) => return Ok((CodeId::of(&id), listed.uses)),
            None => Problem::invalid_code(),
        };
        self.guesses.note_wrong(guesser, now);
        Err(refusal)
    }

    pub fn look_up(&self, code: &AccessCode, table: &impl Table) -> Result<FoundCode, Failure> {
        self.find_one(code, table).map(|(id, listed)| FoundCode(CodeId::of(&id), listed))
    }

    /// Gives a listed code this many uses in all. With 0 it is revoked, and no import undoes that.
    pub fn set_uses(
        &mut self,
        code: &AccessCode,
        uses: u32,
        table: &impl Table,
    ) -> Result<Step<FoundCode>, Failure> {
        let (id, listed) = self.find_one(code, table)?;
        let listed = ListedCode { uses, ..listed };
        let mut writes = Writes::default();
        writes.set(key(&id), Some(&listed));
        Ok(Step::new(FoundCode(CodeId::of(&id), listed), writes))
    }

    /// Stores the list even if it has no codes, so that it outlasts an import that takes many steps.
    pub fn keep(&self) -> Step<()> {
        let mut writes = Writes::default();
        writes.set(HEAD, Some(self));
        Step::new((), writes)
    }

    /// Makes up `count` random codes, and returns them with the file that imports them. `seed` must be secret, and used
    /// for nothing else.
    pub fn generate(count: u32, uses: u32, seed: Seed) -> (Vec<String>, String) {
        let codes: Vec<_> = (0..count).map(|index| spell(seed.for_part(index))).collect();
        let rows = sheet::write(codes.iter().map(|code| ListedCode { code: code.clone(), uses }));
        (codes, [HEADER, &rows].concat())
    }

    pub fn begin_export(&self) -> Export {
        Export { revision: self.revision, keys: under(CODES) }
    }

    /// Writes the next page of an export, and says what is left after it.
    pub fn export(
        Export { revision, keys }: Export,
        table: &impl Table,
    ) -> Result<(String, Option<Export>), StorageError> {
        let rows = table.range(&keys.start..&keys.end, PAGE)?;
        let rest = rows.get(PAGE - 1).map(|last| after(&last.key)..keys.end);
        let rows: Vec<CodeRow> = rows.iter().map(Record::read).collect::<Result<_, _>>()?;
        let page = sheet::write(rows.into_iter().filter_map(|row| row.at_revision(revision)));
        Ok((page, rest.map(|keys| Export { revision, keys })))
    }

    /// Returns the next rows after this key, for a list that is moving to another object. The head comes last, so
    /// that the list does not exist there until it is whole.
    pub fn rows_to_move(
        last: Option<String>,
        table: &impl Table,
    ) -> Result<Vec<Record>, StorageError> {
        let Range { start, end } = under(CODES);
        let mut rows = table.range(&last.map_or(start, |key| after(&key))..&end, PAGE)?;
        if rows.len() < PAGE {
            rows.extend(table.row(HEAD)?);
        }
        Ok(rows)
    }

    /// Returns the key of the last row that has arrived, in the table that a list is moving to.
    pub fn last_moved(table: &impl Table) -> Result<Option<String>, StorageError> {
        let Range { start, end } = under(CODES);
        Ok(table.last_keys(&start..&end, 1)?.pop())
    }

    /// Finds each code with one read, and returns the id under which it is listed. Its literal spelling comes first.
    fn find(
        &self,
        codes: &[&AccessCode],
        table: &impl Table,
    ) -> Result<Vec<Option<(String, ListedCode)>>, StorageError> {
        let keys = Vec::from_iter(codes.iter().flat_map(|code| ids_of(code)).map(key));
        let mut listed = BTreeMap::new();
        for row in table.find(&keys)? {
            let found = row.read::<CodeRow>()?.at_revision(self.revision);
            listed.extend(found.map(|found| (row.name().to_owned(), found)));
        }
        let find = |code| ids_of(code).find_map(|id| Some((id.into(), listed.get(id)?.clone())));
        Ok(codes.iter().copied().map(find).collect())
    }

    fn find_one(
        &self,
        code: &AccessCode,
        table: &impl Table,
    ) -> Result<(String, ListedCode), Failure> {
        let found = self.find(&[code], table)?.pop().flatten();
        Ok(found.ok_or_else(|| Code::UnknownCode.because("this event has no such code"))?)
    }
}

impl Importable for CodeList {
    type Sheet = CodeSheet;
    type Notes = ();

    const PREFIX: &str = CODES;
    const LIMIT: usize = MAX_CODES;

    fn describe_limit() -> String {
        format!("an event holds {MAX_CODES} codes")
    }

    fn lifetime(&self) -> u64 {
        self.made.0
    }

    fn count(&self) -> usize {
        self.count
    }

    fn check_space(&self, newcomers: usize) -> Result<(), Problem> {
        let total = self.count + newcomers;
        let detail = || format!("that would make {total} codes, and an event holds {MAX_CODES}");
        (total <= MAX_CODES).then_some(()).ok_or_else(|| Code::LimitReached.because(detail()))
    }

    fn audited_size(&self) -> Value {
        json!({ "codes": self.count, "revision": self.revision })
    }

    fn other_id(Line { values: (code, _), .. }: &LineOf<Self>) -> Option<String> {
        AccessCode::new(Some(code).filter(|code| !code.is_ascii())?)
            .ok()?
            .literal()
            .map(String::from)
    }

    fn effect(
        Line { values, .. }: &LineOf<Self>,
        row: Option<&Record>,
    ) -> Result<Effect, StorageError> {
        Ok(match row {
            Some(row) => row.read::<CodeRow>()?.effect_of(values),
            None if values.1 == Some(0) => Effect::Revoked,
            None => Effect::Added,
        })
    }

    fn apply_batch(
        &mut self,
        lines: impl Iterator<Item = (LineOf<Self>, Option<Record>)>,
        plan: &mut Plan<Self>,
        _: &impl Table,
    ) -> Result<Writes, Failure> {
        let mut writes = Writes::default();
        for (line, row) in lines {
            let effect = Self::effect(&line, row.as_ref())?;
            plan.summary.count(effect);
            if !matches!(effect, Effect::Unchanged | Effect::StillRevoked) {
                let Line { id, values: (code, uses), .. } = line;
                let was = row.as_ref().map(Record::read).transpose()?;
                let uses = uses.unwrap_or(DEFAULT_USES);
                let next = CodeRow { code, uses, since: self.revision + 1, was };
                writes.set(row.map_or_else(|| key(&id), |row| row.key), Some(&next));
            }
        }
        Ok(writes)
    }

    fn finish_import(
        &mut self,
        plan: Plan<Self>,
        _: &impl Table,
        _: Instant,
    ) -> Result<Step<Value>, Failure> {
        self.count += plan.newcomers;
        self.revision += u64::from(plan.has_changed);
        Ok(self.keep().map(|()| plan.summary.answer(plan.lines, self.count)))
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

fn key(id: &str) -> String {
    [CODES, id].concat()
}

fn ids_of(code: &AccessCode) -> impl Iterator<Item = &str> {
    code.literal().into_iter().chain([code.as_str()])
}
